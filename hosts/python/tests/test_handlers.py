from typing import Any

import pytest

import farfield
from farfield import World

DAY = 86_400_000


def runner(*, record: bool = False) -> World:
    """It turns about wherever it arrives, and goes twice as far the other way."""
    world = World(record=record)
    world.define(
        force=[{"id": "it", "kind": "patrol", "strength": 1, "speed": 1, "at": (0, 0), "to": (5, 0)}]
    )

    def turn(fact: dict[str, Any]) -> None:
        assert world.force("it")["at"] == fact["at"]
        assert world.submit("order", id="it", to=(-2 * fact["at"][0], 0)) == fact["tick"] + 1

    world.on("arrived", turn)
    return world


def test_a_handler_gives_one_result_at_any_frame_length_and_any_budget() -> None:
    checksums = set()
    for frame in (16, 33, 1000, DAY):
        for budget in (1, None):
            world = runner(record=True)
            for tick in (*range(0, 60_000, frame), DAY):
                while world.advance(tick, budget=budget).backlog:
                    pass
            checksums.add(world.checksum())
    arrivals = [fact["tick"] for fact in world.drain_facts() if fact["fact"] == "arrived"]
    assert arrivals == [15_000 * 2**turn - 10_000 + turn for turn in range(13)]
    assert checksums == {farfield.replay(world.to_bytes()).checksum()}


def test_a_skip_runs_the_handlers_of_the_fact_that_it_stops_at() -> None:
    world = runner()
    arrivals = [world.skip_until("arrived", limit="1d") for _ in range(2)]
    assert [fact and fact["tick"] for fact in arrivals] == [5_000, 20_001]


def test_an_exception_ends_the_advance_and_the_next_goes_on() -> None:
    world = runner()
    world.on("ordered", lambda fact: world.advance(DAY))
    with pytest.raises(farfield.FarfieldError, match="a handler cannot advance"):
        world.advance(30_000)
    world.off("ordered")
    assert not world.advance(30_000).backlog
    assert world.force("it")["at"] == [-0.002, 0, 0]


def test_a_copy_has_no_handlers_and_a_misspelt_fact_is_refused() -> None:
    world = runner().copy()
    world.advance(DAY)
    assert world.force("it")["at"] == [5, 0, 0]
    with pytest.raises(farfield.InputError, match="arived"):
        world.on("arived", print)


def test_a_plan_is_a_list_of_dicts() -> None:
    world = runner().copy()
    world.submit("order", id="it", steps=[{"wait_until": "00:01"}, {"to": (9, 0)}], label="errand")
    world.advance("1m1s")
    assert [world.force("it")[key] for key in ("step", "label", "at")] == [1, "errand", [1, 0, 0]]
