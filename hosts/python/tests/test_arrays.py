from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import farfield


def test_the_game_of_every_host_gives_its_golden_save_and_that_opens(fixtures: Path) -> None:
    world = farfield.World.open(fixtures / "living-island.toml")
    world.on("road_closed", lambda _: world.submit("order", id="west-supply-1", to="quarry"))
    driven: dict[str, int] = {}
    for step in range(600):
        x = 2000 + 10 * step
        world.frame(["player"], [[x, 0, 5000]], driven, [[x, 5020]] * len(driven), tokens=[*driven.values()])
        if step == 300:
            world.submit("casualties", id=next(iter(driven)), count=1)
        world.advance(500 * step)
        for fact in world.drain_facts():
            if fact["fact"] == "materialised":
                driven = {fact["id"]: fact["token"]}
            elif fact["fact"] in ("dematerialised", "eliminated"):
                driven.pop(fact["id"], None)
    assert world.to_bytes() == (fixtures / "hosts/game.farfield").read_bytes()
    loaded = farfield.World.load(fixtures / "hosts/game.farfield")
    assert [loaded.checksum(), loaded.world_checksum()] == (fixtures / "hosts/game.txt").read_text().split()


def test_the_table_says_what_the_rows_do_and_its_numbers_drive_a_frame(fixtures: Path) -> None:
    world = farfield.World.open(fixtures / "living-island.toml")
    world.advance("40m")
    table, rows = pd.DataFrame(world.force_table()), pd.DataFrame(world.forces())
    for column in ["id", "heading", "speed", "strength", "agents", "token", "physical", "eliminated"]:
        assert table[column].tolist() == rows[column].tolist()
    assert table[["x", "y", "z"]].to_numpy().tolist() == rows["at"].tolist()
    assert table["number"].tolist() == world.numbers(table["id"]).tolist()

    before = world.force_table(physical=True)
    positions = world.positions(physical=True) + np.array([1, 2, 3])
    world.frame(
        forces=before["number"], positions=positions, headings=[45] * len(positions), tokens=before["token"]
    )
    world.run_commands()
    after = world.force_table(physical=True)
    assert len(positions) > 1
    assert after["x"] == pytest.approx(before["x"] + 1)
    assert (after["driven"].all(), before["driven"].any(), set(after["heading"])) == (True, False, {45})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"forces": [1, 2], "positions": [[0, 0, 0]]}, "shape"),
        ({"positions": [[0, 0, 0]]}, "0 forces"),
        ({"forces": [1], "positions": [[0, 0]], "headings": [1, 2]}, "headings"),
        ({"forces": [1], "positions": [[0, 0]], "tokens": [-1]}, "token"),
        ({"observers": [1], "observer_positions": [[np.nan, 0]]}, "coordinate"),
    ],
)
def test_a_malformed_frame_is_refused_whole(keys: dict[str, list[object]], words: str) -> None:
    world = farfield.World()
    before = world.to_bytes()
    with pytest.raises(farfield.InputError, match=words):
        world.frame(**keys)
    assert world.to_bytes() == before
