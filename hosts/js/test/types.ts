// What the types must accept and refuse. It is compiled against the installed package, and never run.

import { type Fact, World } from "farfield";

const world = new World({ settings: { agent_budget: 9, dwell: "5s", "pool.civilians": 3 } });
world.submit({ do: "order", id: "supply", steps: [{ to: "mill" }, { wait: "5m" }, { unload: "all" }], repeat: true });
world.submit([{ do: "treat", id: "north", with: "south", terms: { truce: "2y" } }]);
world.on("arrived", (fact) => fact.at[2].toFixed());
export const strengths = world.drainFacts().map((fact: Fact) => (fact.fact === "materialised" ? fact.strength : 0));

// @ts-expect-error There is no such command.
world.submit({ do: "nap", id: 1 });
// @ts-expect-error An order has no count.
world.submit({ do: "order", id: 1, count: 2 });
// @ts-expect-error An arrival has no strength.
world.on("arrived", (fact) => fact.strength);
// @ts-expect-error The topic needs an id.
world.query("explain");
