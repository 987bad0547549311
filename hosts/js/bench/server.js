// A server's frame, which fixtures/hosts/README.md describes. Its one argument is the scenario.

import { World, init } from "../dist/node.js";

await init();
const world = World.open(process.argv[2], { record: true });
const players = Array.from({ length: 20 }, (_, id) => ({ id, at: [0, 0, 1200 * Math.floor(id / 5) + 1200] }));
let [driven, best] = [[], Infinity];
for (let turn = 0; turn < 11; turn++) {
  const start = performance.now();
  for (let frame = turn * 2000; frame < (turn + 1) * 2000; frame++) {
    const moved = Math.abs((frame % 2000) - 1000) / 25;
    for (const player of players) player.at[0] = 1000 * (player.id % 5) + 1000 + moved;
    for (const report of driven) {
      report.at[0] = report.x + moved;
      report.heading = moved;
    }
    world.frame(players, driven);
    world.advance((frame * 1000) / 30);
    for (const { fact, id, token, at } of world.drainFacts()) {
      if (fact === "materialised") driven.push({ id, token, at, x: at[0], heading: 0.5 });
      else if (fact === "dematerialised") driven = driven.filter((report) => report.id !== id);
    }
  }
  if (turn > 0) best = Math.min(best, (performance.now() - start) / 2);
}
console.log(best.toFixed(1), driven.length, world.checksum());
