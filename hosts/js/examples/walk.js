// A player walks past a patrol, shoots one of its men, and saves.
import { writeFileSync } from "node:fs";

import { World, init } from "farfield";

await init();
const world = new World({ seed: 42, settings: { agent_budget: 60 }, record: true });
// prettier-ignore
world.define({
  route: [{ id: "beat", points: [[0, 0], [400, 0], [400, 300]], loop: true }],
  force: [{ id: "guards", kind: "patrol", strength: 4, route: "beat" }],
});

for (let frame = 0; frame < 4000; frame++) {
  world.frame([{ id: "player", at: [frame - 1500, 0, 0] }]);
  world.advance(frame * 100, { jobs: 200 });
  for (const fact of world.drainFacts()) {
    if (fact.fact === "materialised") {
      console.log(`spawn ${fact.strength} of ${fact.id}`);
      world.submit({ do: "casualties", id: fact.id, count: 1 });
    } else if (fact.fact === "dematerialised") {
      console.log(`despawn ${fact.strength}`);
    }
  }
}

writeFileSync("walk.farfield", world.save());
console.log(world.checksum());
