"""Run from the root of the repository."""

import pandas as pd

import farfield

world = farfield.World.open("fixtures/island.toml", record=True)
world.submit("casualties", id="supply-convoy", count=2, time="10m")
world.advance("30m")

facts = pd.DataFrame(world.drain_facts())
print(facts.query("fact == 'materialised'")[["tick", "id", "strength"]])
print(pd.DataFrame(world.positions(), index=world.force_ids(), columns=["x", "y", "z"]))
print(world.explain("supply-convoy")["why"])

recording = world.to_bytes()
assert farfield.replay(recording).checksum() == world.checksum()

rows = farfield.sweep(recording, {"agent_budget": [10, 20, 40], "spawn_m": [400, 600]})
print(pd.DataFrame(rows).pivot(index="agent_budget", columns="spawn_m", values="wait_s"))
