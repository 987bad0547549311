// The pages of `farfield view` and `farfield sweep`, in a browser, against the command line's own answers.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";

import { ROOT, goTo, openDesk, press, settle } from "./desk.js";

/** @typedef {import("playwright-core").Page} Page */

const desk = await openDesk();
after(() => desk.close());
afterEach(() => assert.deepEqual(desk.faults.splice(0), []));

const everything = desk.record("everything", join(import.meta.dirname, "everything.toml"));

/** Ticks spread over a run, and those on both sides of some of its facts. @param {{ tick: number }[]} facts @param {number} count */
function ticksOf(facts, count) {
  const busy = [...new Set(facts.map((fact) => fact.tick))];
  const edges = busy
    .filter((_, index) => index % Math.ceil(busy.length / count) === 0)
    .flatMap((tick) => [Math.max(0, tick - 1), tick]);
  return [
    ...edges,
    ...Array.from({ length: count }, (_, index) => Math.floor(((index + 0.618) / count) * busy[busy.length - 1])),
  ];
}

/** @param {Page} page @param {string} save @param {number} tick */
async function equalsInspect(page, save, tick) {
  const expected = desk.json("inspect", save, "--at", `${tick}ms`);
  /** @type {any} */
  const shown = await page.evaluate(`JSON.parse(JSON.stringify(farfield.inspect(${tick})))`);
  const fields = {
    forces: {
      id: "",
      kind: "",
      duty: "",
      at: [],
      strength: 0,
      casualties: 0,
      importance: 0,
      location: "",
      cargo: {},
      physical: false,
      waiting: false,
      parked: false,
      eliminated: false,
      pins: [],
      profile: null,
      fleet: null,
    },
    settlements: { id: "", at: [], population: 0, polity: null, stock: {} },
    observers: { id: "", at: [] },
  };
  for (const [list, blanks] of Object.entries(fields)) {
    const pick = (/** @type {any} */ record) =>
      Object.entries(blanks).map(([key, blank]) => [key, record[key] ?? blank]);
    assert.deepEqual(shown[list].map(pick), expected[list].map(pick), `${list} of ${save} at ${tick}`);
  }
  const {
    active_agents: agents,
    agent_budget: budget,
    peak_agents: peak,
    physical,
    waiting,
    forces,
    refusals,
    late,
  } = expected.status;
  assert.deepEqual(
    shown.status,
    { agents, budget, peak, physical, waiting, forces, refusals, late },
    `${save} at ${tick}`,
  );
  return expected;
}

test("what it shows at a tick is what inspect gives", async () => {
  const runs = {
    everything,
    island: desk.record("island", join(ROOT, "fixtures/island.toml")),
    standby: desk.record("standby", join(ROOT, "fixtures/standby.toml")),
    town: desk.record("town", join(ROOT, "fixtures/town.toml")),
    trade: desk.record("trade", join(ROOT, "fixtures/trade.toml"), "--until", "40d"),
  };
  for (const [name, facts] of Object.entries(runs)) {
    const page = await desk.open(`${name}.html`, "#t=0s");
    for (const tick of ticksOf(facts, name === "everything" ? 60 : 12))
      await equalsInspect(page, `${name}.farfield`, tick);
    const listed = await page.evaluate(
      "Array.from({ length: farfield.recording.facts.count }, (_, at) => farfield.recording.facts.get(at))",
    );
    assert.deepEqual(
      /** @type {any[]} */ (listed).map((it) => [it.tick, it.kind, it.subject, it.n, it.cause]),
      facts.map((it) => [it.tick, it.fact, it.id, it.n, it.cause]),
    );
    await page.close();
  }
});

test("a part of a run shows the same", async () => {
  desk.run("view", "everything.farfield", "--from", "6m30s", "--until", "14m", "-o", "part.html");
  const page = await desk.open("part.html", "#t=0s");
  assert.equal(await page.inputValue("#clock"), "6m30s");
  for (const tick of [390_000, 500_001, 840_000]) await equalsInspect(page, "everything.farfield", tick);
  await page.close();
});

test("it says why a force is or is not on stage as explain does", async () => {
  const page = await desk.open("everything.html", "#t=0s");
  const reasons = new Set();
  for (const tick of [
    ...ticksOf(everything, 16),
    61_000,
    140_000,
    200_000,
    370_000,
    430_000,
    490_000,
    541_000,
    1_030_000,
    1_150_000,
  ]) {
    for (const { id } of desk.json("inspect", "everything.farfield", "--at", `${tick}ms`).forces) {
      const shown = /** @type {(string | undefined)[]} */ (
        await page.evaluate(`farfield.time = ${tick}; farfield.selected = { family: "force", name: ${JSON.stringify(id)} };
        farfield.writeText(); ["#why", "[data-key=at]", "[data-key=observer]"].map((it) => document.querySelector(it)?.textContent)`)
      );
      const explain = (/** @type {number} */ at) => desk.json("explain", "everything.farfield", id, "--at", `${at}ms`);
      // Between two reviews the page has the engine's word from the first, or from the force's last change.
      const judged = Number(
        await page.evaluate(`farfield.recording.why(${JSON.stringify(id)}, ${tick})?.judged ?? ${tick}`),
      );
      const now = explain(tick);
      const { why, presence } = judged === tick ? now : explain(judged);
      assert.ok(tick - judged < 2000);
      assert.equal(shown[1], `[${now.at.join(", ")}]`);
      if (shown[2] === undefined) assert.equal(shown[0], why, `${id} at ${tick}`);
      else {
        assert.ok(
          [now, explain(tick - (tick % 2000))].some((it) => it.presence.reason === "out_of_band"),
          `${id} at ${tick}`,
        );
        assert.equal(shown[0], "dormant: it is in no observer's spawn band");
        if (!presence.nearest) assert.match(shown[2], /^none/);
        else if (!presence.nearest.ahead && !presence.nearest.member)
          assert.ok(shown[2].startsWith(`${presence.nearest.observer}, ${presence.nearest.distance} m`), shown[2]);
      }
      reasons.add(typeof presence.reason === "string" ? presence.reason : Object.keys(presence.reason)[0]);
    }
  }
  const all = "cleared dwelling eliminated has_player in_band in_combat out_of_band pinned refused undecided";
  assert.deepEqual(
    all.split(" ").filter((reason) => !reasons.has(reason)),
    [],
  );
  await page.close();
});

test("a name that looks like markup stays text", async () => {
  const page = await desk.open("everything.html", "#t=3m");
  await page.fill("#find", "</script>");
  await page.press("#find", "Enter");
  await settle(page);
  assert.equal(await page.textContent("#details h2"), "</script><b>");
  await page.click("[data-act=its-facts]");
  await settle(page);
  assert.equal(await page.locator("#facts .fact").count(), everything.filter((it) => it.id === "</script><b>").length);
  await page.click("[data-plot=stocks]");
  await settle(page);
  assert.match((await page.textContent("#plot-key")) ?? "", /<i>bread/);

  const camp = {
    until: "1m",
    force: [{ id: "</script><b>", kind: "garrison", strength: 9, at: [0, 0] }],
    observer: [{ id: 1, at: [0, 0] }],
  };
  writeFileSync(join(desk.folder, "camp.json"), JSON.stringify(camp));
  desk.run("sweep", "camp.json", "--set", "agent_budget=6,11", "--set", "dwell=5s,1m", "-o", "sweep.html");
  const sweep = await desk.open("sweep.html");
  assert.deepEqual([await sweep.locator("b, script").count(), await sweep.locator("figure").count()], [0, 14]);
  assert.ok((await sweep.locator("td.text").allTextContents()).some((name) => name.trim() === "</script><b>"));
  await Promise.all([page.close(), sweep.close()]);
});

test("a pointer selects, pans, zooms and scrubs", async () => {
  const page = await desk.open("island.html", "#t=12m");
  const [map, timeline] = await Promise.all(["#map", "#timeline"].map((it) => page.locator(it).boundingBox()));
  assert.ok(map && timeline);
  /** @param {string} name @returns {Promise<{ x: number, y: number }>} */
  const spot = (name) =>
    page.evaluate(`farfield.map.spots.filter((it) => it.name === "${name}").map(({ x, y }) => ({ x, y }))[0]`);
  const before = await spot("bridge-checkpoint");
  await page.mouse.click(map.x + before.x, map.y + before.y);
  await settle(page);
  assert.equal(await page.textContent("#details h2"), "bridge-checkpoint");

  await page.mouse.down();
  await page.mouse.move(map.x + before.x - 100, map.y + before.y + 30, { steps: 2 });
  await page.mouse.up();
  const scale = Number(await page.evaluate("farfield.map.camera.scale"));
  await page.mouse.wheel(0, -300);
  await page.waitForFunction((least) => Reflect.get(window, "farfield").map.camera.scale > least, scale * 1.5);
  await settle(page);
  const moved = await spot("bridge-checkpoint");
  assert.ok(Math.hypot(moved.x - (before.x - 100), moved.y - (before.y + 30)) < 3, JSON.stringify([before, moved]));

  await page.mouse.click(timeline.x + timeline.width * 0.4, timeline.y + 20);
  await settle(page);
  assert.ok(Math.abs(Number(await page.getAttribute("#timeline", "aria-valuenow")) - 1_800_000) < 10_000);
  await page.close();
});

test("the keyboard does it all", async () => {
  const page = await desk.open("island.html", "#t=0s");
  await press(page, "/");
  await page.keyboard.type("refused");
  await press(page, "Enter");
  const refusal = desk.json("inspect", "island.farfield").status.refusals;
  assert.match((await page.textContent("#fact-count")) ?? "", new RegExp(`^${refusal} of `));
  await press(page, ".");
  assert.notEqual(await page.inputValue("#clock"), "0s");
  await press(page, "Escape");
  await press(page, "n");
  assert.equal(await page.textContent("#details h2"), "player");
  await press(page, "n");
  assert.match((await page.textContent("#why")) ?? "", /^physical: /);

  await page.focus("#timeline");
  await press(page, "End");
  assert.equal(await page.inputValue("#clock"), "1h15m");
  await press(page, "Shift+ArrowLeft");
  assert.equal(await page.inputValue("#clock"), "1h14m58s");
  await page.focus("#map");
  const camera = async () =>
    /** @type {{ x: number, scale: number }} */ (await page.evaluate("({ ...farfield.map.camera })"));
  const before = await camera();
  await press(page, "ArrowRight");
  await press(page, "+");
  assert.ok((await camera()).x > before.x && (await camera()).scale > before.scale);
  await press(page, "Space");
  await page.waitForSelector("#play[aria-label=Play]");
  assert.equal(await page.getAttribute("#timeline", "aria-valuenow"), "4500000");
  await page.close();
});

test("a fact opens its chain of causes", async () => {
  const page = await desk.open("everything.html", "#t=0s");
  await page.fill("#search", "cargo_deposited");
  await settle(page);
  await page.click("#facts .fact");
  await settle(page);
  assert.deepEqual(await page.locator(".kin .fact b").allTextContents(), ["arrived", "departed", "cargo_loaded"]);
  assert.deepEqual([await page.inputValue("#clock"), await page.textContent("#details h2")], ["7m30s1ms", "carts"]);
  await page.close();
});

test("its states differ in shape, and its text and marks stand out in light and dark", async () => {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    const page = await desk.open("everything.html", "#t=3m", { colorScheme });
    await goTo(page, { t: "7m10s", force: "far" });
    const shapes = await page.locator("#legend path").evaluateAll((all) => all.map((it) => it.getAttribute("d")));
    assert.deepEqual([shapes.length, new Set(shapes).size], [9, 9]);
    /** The luminance of a colour of the theme, as WCAG defines it. @param {string} name */
    const luminance = async (name) => {
      const colour = await page
        .locator("h1")
        .evaluate((it, name) => ((it.style.color = `var(--${name})`), getComputedStyle(it).color), name);
      const linear = (colour.match(/\d+/g) ?? [])
        .map((it) => Number(it) / 255)
        .map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4));
      return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
    };
    const paper = await luminance("paper");
    assert.equal(paper > 0.5, colorScheme === "light");
    for (const name of "text faint observer physical refused dormant pinned fighting eliminated settlement".split(
      " ",
    )) {
      const ratio = ((await luminance(name)) + 0.05) / (paper + 0.05);
      assert.ok(
        Math.max(ratio, 1 / ratio) >= (["text", "faint"].includes(name) ? 4.5 : 3),
        `${name} in ${colorScheme}`,
      );
    }
    await page.close();
  }
});

test("a day of ten thousand forces on roads is under 20 MB", async () => {
  const crossing = (/** @type {number} */ x, /** @type {number} */ z) => [
    x * 400 + ((x * z * 37) % 170),
    z * 400 + (((x + 3) * z * 53) % 190),
  ];
  const streets = Array.from({ length: 60 }, (_, a) =>
    [0, 1].map((way) => Array.from({ length: 60 }, (_, b) => (way ? crossing(a, b) : crossing(b, a)))),
  );
  writeFileSync(
    join(desk.folder, "roads.geojson"),
    JSON.stringify({ type: "MultiLineString", coordinates: streets.flat() }),
  );
  desk.run("new", "day.toml", "--roads", "roads.geojson");
  const text = readFileSync(join(desk.folder, "day.toml"), "utf8");
  writeFileSync(
    join(desk.folder, "day.toml"),
    text
      .replace(/count = \d+/, "count = 10000\neliminate_when_reached = false")
      .replace(/max_forces = \d+/, "max_forces = 11000"),
  );
  desk.run("run", "day.toml", "--until", "1d", "--save", "day.farfield");
  desk.run("view", "day.farfield");
  assert.ok(statSync(join(desk.folder, "day.html")).size < 20e6);
  const page = await desk.open("day.html", "#t=0s");
  const { status } = await equalsInspect(page, "day.farfield", 77_777_777);
  assert.ok(status.forces > 10_000 && status.refusals > 1000);
  // Playing lets dots lag and skips what is out of view. Neither may show once it has stopped.
  for (const zooms of [0, 3]) {
    for (let zoom = 0; zoom < zooms; zoom++) await press(page, "+");
    await press(page, "Space");
    for (let frame = 0; frame < 5; frame++) await settle(page);
    await press(page, "Space");
    /** @type {string[][]} */
    const [drawn, exact] = await page.evaluate(`{
      const { map, tick } = farfield;
      const inView = ({ x, y }) => x >= -20 && y >= -20 && x <= map.width + 20 && y <= map.height + 20;
      const all = farfield.inspect(tick).forces.map(({ id, at }) => (
        { name: id, x: map.screenX(Math.round(at[0] * 1000)), y: map.screenY(Math.round(at[2] * 1000)) }));
      [map.spots.filter((it) => it.family === "force"), all.filter(inView)]
        .map((spots) => spots.map(({ name, x, y }) => [name, x, y].join()));
    }`);
    assert.ok(exact.length > 500);
    assert.deepEqual(drawn, exact);
  }
  // However many are in view, the keyboard comes to the player and then to each force on stage.
  await page.evaluate("farfield.seek(77_777_777)");
  await press(page, "0");
  await press(page, "n");
  assert.ok(status.physical > 2);
  for (let force = 0; force < status.physical; force++) {
    await press(page, "n");
    assert.match((await page.textContent("#why")) ?? "", /^physical: /);
  }
  await page.close();
});

test("fights and sieges show from their first fact to their last", async () => {
  const facts = desk.record("campaign", join(ROOT, "fixtures/campaign.toml"), "--until", "3y");
  const page = await desk.open("campaign.html", "#t=0s");
  const met = facts.find((it) => it.fact === "met");
  const ended = facts.find((it) => it.fact === "fight_ended");
  const siege = facts.find((it) => it.fact === "siege_began");
  assert.ok(met && ended && siege);
  for (const [tick, fighting] of /** @type {const} */ ([
    [met.tick - 1, false],
    [met.tick, true],
    [ended.tick - 1, true],
    [ended.tick, false],
  ])) {
    await goTo(page, { t: `${tick}ms`, force: met.id });
    assert.equal(await page.locator("#details h2 [style*=fighting]").count(), Number(fighting), `${met.id} at ${tick}`);
    await equalsInspect(page, "campaign.farfield", tick);
  }
  for (const tick of [siege.tick - 1, siege.tick]) {
    await goTo(page, { t: `${tick}ms`, settlement: siege.id });
    assert.equal(await page.locator("[data-key=besieger]").count(), Number(tick === siege.tick));
  }
  await page.close();
});
