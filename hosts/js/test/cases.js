// What the package must do anywhere. Each case is given the package, and the fixtures by their paths.

function same(found, expected) {
  const [a, b] = [found, expected].map((it) => JSON.stringify(ArrayBuffer.isView(it) ? [...it] : it));
  if (a !== b) throw new Error(`found ${a?.slice(0, 300)}, expected ${b?.slice(0, 300)}`);
}

function fails(call, code, words) {
  try {
    call();
  } catch (error) {
    return same(
      [error.name, error.code, error.message.includes(words) || error.message],
      ["FarfieldError", code, true],
    );
  }
  throw new Error(`no error with "${words}"`);
}

/** `scouts` reach [140, 0] in 100 s, and `gate` stands 5 km north. */
function camp(World, options) {
  const world = new World(options);
  const scouts = { id: "scöuts 🐎", kind: "patrol", strength: 3, at: [0, 0], to: new Float32Array([140, 0]) };
  world.define({ force: [scouts, { id: 7, kind: "garrison", strength: 6, at: [0, 5000] }] });
  return world;
}

export const cases = {
  "the game of every host gives its golden save, and that opens"({ World }, files) {
    const world = World.open("living-island.toml", { files });
    world.on("road_closed", () => world.submit({ do: "order", id: "west-supply-1", to: "quarry" }));
    let driven;
    for (let step = 0; step < 600; step++) {
      const x = 2000 + 10 * step;
      const reports = driven ? [{ id: driven.id, token: driven.token, at: [x, 5020] }] : [];
      world.frame([{ id: "player", at: [x, 0, 5000] }], reports);
      if (step === 300) world.submit({ do: "casualties", id: driven.id, count: 1 });
      world.advance(500 * step);
      for (const fact of world.drainFacts()) {
        if (fact.fact === "materialised") driven = fact;
        else if (["dematerialised", "eliminated"].includes(fact.fact) && fact.id === driven?.id) driven = undefined;
      }
    }
    same(world.save(), files["hosts/game.farfield"]);
    const loaded = World.load(files["hosts/game.farfield"]);
    same(`${loaded.checksum()}\n${loaded.worldChecksum()}\n`, new TextDecoder().decode(files["hosts/game.txt"]));
  },

  "a frame is the same as its commands"({ World }) {
    const observer = { id: "eye", at: [1, 2, 3], velocity: [4, 0, 5], class: "pilot", location: "default" };
    const report = { id: "scöuts 🐎", token: 1, at: [9, 1, 8], heading: 45, in_combat: true, has_player: false };
    const [framed, written] = [true, false].map((isFrame) => {
      const world = camp(World);
      world.define({ class: [{ id: "pilot" }] });
      for (const reports of [[], [report], [{ id: report.id, arrived: true, has_player: true, in_combat: false }]]) {
        if (isFrame) world.frame([observer], reports);
        else world.submit({ do: "frame", observers: [observer], reports });
        world.advanceBy(10_000);
      }
      return world;
    });
    same(framed.checksum(), written.checksum());
    same(framed.query("observers")[0].id, "eye");
    const table = framed.forceTable({ physical: true });
    same(table.ids, ["scöuts 🐎"]);
    same([...table.positions, ...table.headings, ...table.strengths, ...table.tokens], [9, 1, 8, 45, 3, 1]);
    same([...framed.forceTable().physical], [0, 1]);
  },

  "budgets and frame lengths change nothing"({ World }, files) {
    const plays = [
      (world) => world.advance(60_000),
      (world) => Array.from({ length: 3840 }, () => world.advanceBy(15.625)),
      (world) => same(world.advance(60_000, { jobs: 1 }), { jobs: 1, backlog: true, factsFull: false, found: false }),
      (world) => same(world.advance(60_000, { milliseconds: 0 }).backlog, true),
    ];
    const checksums = plays.map((play) => {
      const world = World.open("living-island.toml", { files });
      play(world);
      same([world.advanceBy(0, { milliseconds: 1e6 }).backlog, world.clock.now], [false, 60_000]);
      return world.checksum();
    });
    same(new Set(checksums).size, 1);
  },

  "a skip stops at its fact, and questions are answered"({ World }) {
    const world = camp(World);
    same([world.skipUntil("arrived", 1e6).found, world.clock.now, world.clock.until], [true, 100_000, null]);
    same(world.drainFacts().at(-1).at, [140, 0, 0]);
    same(world.ask("near", { at: [0, 5000], radius_m: 10 }), ["7"]);
    same([world.query("force", 7).strength, world.query("fights"), world.query("members", 7).unnamed], [6, [], 6]);
  },

  "a handler's exception comes after the advance, and the world goes on"({ World }) {
    const world = camp(World);
    world.on("arrived", () => world.free());
    world.on("arrived", ({ id }) => world.submit({ do: "casualties", id, count: 1 }));
    fails(() => world.advance(200_000), "invalid", "cannot free");
    same(world.query("force", "scöuts 🐎").strength, 2);
    world.off("arrived");
    world.submit({ do: "order", id: "scöuts 🐎", duty: "return" });
    world.advance(400_000);
  },

  "a patch is read from the world's files, and a copy is its own"({ World }) {
    const files = { "./patch.toml": "kind = [{ id = 'ox', speed = 1 }]" };
    const world = camp(World, { files, record: true, seed: 2n ** 63n });
    world.advance(0);
    const [copy, before] = [world.clone(), world.checksum()];
    same([copy.revise("patch.toml").length, copy.runCommands().jobs, world.checksum()], [1, 1, before]);
    same(World.load(copy.save().buffer, { record: true }).checksum(), copy.checksum());
    same(world.query("summary").seed, "9223372036854775808");
    fails(() => world.revise("constructor"), "invalid", "no such file");
    same(World.parse({ command: [{ time: "1s", do: "remove", id: "x" }] }).warnings.includes("rejected"), true);
  },

  "mistakes are named, and change nothing"({ World }) {
    const world = camp(World);
    const before = world.checksum();
    fails(() => world.submit({ do: "place", id: 7, at: [NaN, 0] }), "invalid", "NaN");
    fails(() => world.submit({ do: "casualties", id: 7, cout: 1 }), "invalid", "cout");
    fails(() => world.frame([{ id: "eye", at: [0, undefined] }]), "invalid", "");
    fails(() => world.frame([{ id: "eye", at: { x: 0, z: 0 } }]), "invalid", "[x, y, z]");
    fails(() => world.frame([], [{ token: 1 }]), "invalid", "undefined");
    fails(() => World.open(new URL("file:///a.toml")), "invalid", "is a string");
    fails(() => world.advance("1h"), "invalid", "1h");
    fails(() => world.on("arived", () => {}), "invalid", "arived");
    fails(() => world.query("force", "nobody"), "not_found", "nobody");
    fails(() => World.load(world.save().slice(0, 99)), "damaged", "");
    same(world.checksum(), before);
    world.free();
    world.free();
    fails(() => world.checksum(), "null", "freed");
  },

  "it goes on when its memory has grown"({ World }) {
    const world = World.parse("[settings]\nmax_forces = 20000");
    world.define({
      scatter: [{ id: "p", count: 2e4, kind: "patrol", strength: 1, over: "area", near: [0, 0], within_m: 9e3 }],
    });
    world.advance(0);
    const { ids } = world.forceTable();
    world.frame(
      [],
      ids.map((id) => ({ id, at: [0, 0] })),
    );
    world.advance(1);
    same(new Set(world.drainFacts().flatMap((fact) => (fact.reason === "dormant" ? fact.id : []))).size, 2e4);
  },
};
