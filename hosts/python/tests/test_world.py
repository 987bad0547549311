import _thread
import copy
import json
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import farfield
from farfield import World


def camp(*, record: bool = False) -> World:
    world = World(seed=42, settings={"dwell": timedelta(seconds=10)}, record=record)
    world.define(
        route=[{"id": "beat", "points": np.array([[0, 0], [400, 0], [400, 300]]), "loop": True}],
        force=[
            {"id": "guards", "kind": "patrol", "strength": np.int64(4), "route": "beat"},
            {"id": 7, "kind": "garrison", "strength": 6, "at": (9000, 5, 20)},
        ],
    )
    world.observe("player", (0, 400))
    return world


@pytest.mark.parametrize("name", ["island", "scale", "standby", "strait", "town", "trade", "war"])
def test_a_fixture_gives_its_golden_checksums_facts_and_bytes(name: str, fixtures: Path) -> None:
    golden = fixtures / "golden" / name
    expected = dict(line.split() for line in golden.with_suffix(".txt").read_text().splitlines())
    world = World.open(fixtures / f"{name}.toml", record=True)
    assert world.advance(int(expected["tick"])).jobs == int(expected["jobs"])
    assert (world.checksum(), world.world_checksum()) == (expected["checksum"], expected["world_checksum"])
    lines = golden.with_suffix(".snap").read_text().splitlines()
    assert world.drain_facts() == [json.loads(line) for line in lines if line.startswith("{")]
    assert world.to_bytes() == golden.with_suffix(".farfield").read_bytes()
    assert farfield.replay(golden.with_suffix(".farfield"), budget=8).checksum() == expected["checksum"]


def test_a_recording_replays_on_the_command_line(tmp_path: Path, command_line: Callable[..., str]) -> None:
    world = camp(record=True)
    for step in range(200):
        world.observe("player", np.array([step * 50.0, 0.0]), velocity=(50, 0))
        if step == 5:
            world.submit("casualties", id="guards", count=1, tag=2**64 - 1)
        if step == 100:
            world = pickle.loads(pickle.dumps(world))
        world.advance_by("1s", budget=3)
    world.advance_by(0)
    world.save(tmp_path / "walk.farfield")
    replayed = json.loads(command_line("replay", tmp_path / "walk.farfield", "--budget", "1", "--json"))
    assert replayed["checksum"] == world.checksum()
    assert (world.force("guards")["strength"], world.force_ids(physical=True)) == (3, [])
    assert [fact["tag"] for fact in world.drain_facts() if "tag" in fact] == [str(2**64 - 1)]


def test_positions_are_an_array() -> None:
    world = camp()
    assert world.positions().shape == (0, 3)
    world.advance(timedelta(seconds=10))
    assert world.force_ids() == ["7", "guards"]
    np.testing.assert_array_equal(world.positions(), [[9000, 5, 20], [14, 0, 0]])
    np.testing.assert_array_equal(world.positions(["guards", np.uint64(7)]), world.positions()[::-1])
    np.testing.assert_array_equal(world.positions(physical=True), [[14, 0, 0]])
    assert world.positions().flags.writeable


def test_facts_are_rows_of_a_data_frame() -> None:
    world = camp()
    world.run_commands()
    spawns = pd.DataFrame(world.drain_facts()).query("fact == 'materialised'")
    assert spawns[["tick", "id", "strength"]].to_numpy().tolist() == [[0, "guards", 4]]
    assert world.drain_facts() == []


def test_time_is_skipped_to_a_fact_and_a_budget_leaves_a_backlog() -> None:
    world = camp()
    assert world.advance(0, budget=1) == farfield.Progress(jobs=1, backlog=True, facts_full=False)
    world.submit("order", id=7, to=[9014, 5, 20], time="1s")
    arrival = world.skip_until("arrived", limit="1h")
    assert arrival is not None
    assert (arrival["id"], arrival["tick"], world.horizon) == ("7", 11_000, 11_000)
    assert (world.skip_until("arrived", limit="1h"), world.now) == (None, 3_600_000)


def test_a_skip_is_not_cut_short_by_the_amount_of_work() -> None:
    world = camp()
    world.submit("timer", id=7, name="bell", every="1ms")
    world.submit("casualties", id=7, count=1, time="70s")
    assert (world.skip_until("casualties", limit="2m") or {})["tick"] == 70_000


def test_a_budget_of_no_time_leaves_a_backlog_and_still_gets_there() -> None:
    hurried, patient = busy(), busy()
    first = hurried.advance("1s", time_budget=0)
    assert first.backlog
    assert 0 < first.jobs <= 16
    assert hurried.advance_by(0, budget=40, time_budget="1h").jobs == 40
    while hurried.advance_by(0, time_budget=timedelta(microseconds=1)).backlog:
        pass
    patient.advance("1s")
    assert hurried.checksum() == patient.checksum()


def test_a_force_that_starts_in_standby_is_described_without_a_fact() -> None:
    world = World()
    world.define(
        class_=[{"id": "air"}],
        profile=[{"id": "standby", "standby_m": 500}],
        force=[
            {"id": "ark", "kind": "convoy", "strength": 7, "at": (3, 4), "profile": "standby", "data": "oak"}
        ],
    )
    world.run_commands()
    assert [fact["fact"] for fact in world.drain_facts()] == ["defined"]
    assert world.force_ids(physical=True) == ["ark"]
    spawn = world.query("as_materialised", "ark")
    assert (spawn["strength"], spawn["at"], spawn["token"], spawn["data"]) == (7, [3, 0, 4], 0, "oak")


def test_a_restage_announces_what_was_physical_in_a_save() -> None:
    world = camp()
    world.advance("1s")
    world.drain_facts()
    world = World.load(world.to_bytes())
    world.submit("restage")
    world.observe("player", (0, 400))
    world.run_commands()
    flips = [(fact["fact"], fact.get("token")) for fact in world.drain_facts() if fact["id"] == "guards"]
    assert flips == [("dematerialised", None), ("materialised", 2)]


def test_a_pickle_names_nothing_private() -> None:
    assert b"farfield._" not in pickle.dumps([camp(), camp().advance(0)])


def test_the_commands_in_the_manual_of_c_are_taken(manual: Callable[[str, str], list[str]]) -> None:
    world = World(settings={"agent_budget": 7})
    world.define(
        settlement=[{"id": "harbour", "at": (90, 0)}],
        force=[{"id": "supply", "kind": "convoy", "strength": 3, "at": (0, 0)}],
        roads=[{"lines": [[(0, 0), (90, 0)]]}],
    )
    world.run_commands()
    world.submit_all(json.loads(manual("c", "json")[0]))
    world.advance("90s")
    assert (world.force("supply")["at"], world.status()["agent_budget"]) == ([90, 0, 0], 40)


def test_the_campaign_is_there() -> None:
    world = World.parse({"polity": [{"id": "red"}, {"id": "blue"}], "until": "1s"})
    world.submit("relate", id="red", with_="blue", stance="war")
    world.define(force=[{"id": 1, "kind": "garrison", "strength": 6, "at": [0, 0]}])
    world.submit("enlist", id=1, polity="red")
    world.advance()
    assert {"related", "enlisted"} <= {fact["fact"] for fact in world.drain_facts()}


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_or_a_pickle_goes_on_alone_and_alike(
    duplicate: Callable[[World], World], fixtures: Path
) -> None:
    world = World.open(fixtures / "island.toml")
    world.advance("20m", budget=5)
    twin = duplicate(world)
    twin.advance()
    assert world.now < twin.now
    world.advance()
    assert (twin.checksum(), twin.drain_facts()) == (world.checksum(), world.drain_facts())


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda it: it.submit("casualties", id=7, cuont=1), farfield.InputError, 'did you mean "count"'),
        (
            lambda it: it.submit_all([{"do": "restage"}, {"do": "restage", "time": 5}]),
            farfield.LateCommandError,
            "5ms",
        ),
        (lambda it: it.observe(1, (float("nan"), 0)), farfield.InputError, "float"),
        (lambda it: it.observe(1, {0, 1}), TypeError, "set"),
        (lambda it: it.advance(-1), farfield.InputError, "a time"),
        (lambda it: it.advance(1.5), TypeError, "float"),
        (lambda it: it.advance("soon"), farfield.InputError, "soon"),
        (lambda it: it.advance(9, time_budget=timedelta(-1)), farfield.InputError, "time_budget"),
        (lambda it: it.advance(), farfield.InputError, "until"),
        (lambda it: it.skip_until("arived", limit="1h"), farfield.InputError, "arived"),
        (lambda it: it.force("nobody"), farfield.UnknownIdError, "nobody"),
        (lambda it: it.positions([7, 8]), farfield.UnknownIdError, "force 8"),
        (lambda it: it.save("no/such/folder/a.farfield"), FileNotFoundError, "folder"),
        (lambda it: World.load(it.to_bytes()[:-9]), farfield.DamagedSaveError, "damaged"),
        (lambda it: farfield.replay(it.to_bytes()), farfield.InputError, "no recording"),
        (lambda it: World(settings={"dwel": 1}), farfield.InputError, "dwell"),
        (lambda it: World.open("nowhere.toml"), FileNotFoundError, "nowhere"),
        (lambda it: World.parse("\n[[force]]\nid = 1", name="a.toml"), farfield.InputError, "a.toml:2"),
    ],
)
def test_bad_input_raises_and_changes_nothing(
    call: Callable[[World], object], error: type[Exception], cause: str
) -> None:
    world = camp()
    world.advance("1s")
    before = world.to_bytes()
    with pytest.raises(error, match=cause):
        call(world)
    assert world.to_bytes() == before


def test_a_scenarios_doubts_are_warnings() -> None:
    with pytest.warns(farfield.ScenarioWarning, match="ghost"):
        World.parse({"command": [{"time": "1s", "do": "remove", "id": "ghost"}]})


def busy() -> World:
    world = World(settings={"max_undrained_facts": 1_000_000})
    world.define(polity=[{"id": 1}])
    world.submit("timer", id=1, name="bell", every="1ms")
    return world


@contextmanager
def when_the_gil_is_released(action: Callable[[], object]) -> Iterator[None]:
    """Python is kept from switching threads by itself, so only native code can let `action` run."""
    ready, interval = threading.Event(), sys.getswitchinterval()
    other = threading.Thread(target=lambda: ready.wait() and action())
    sys.setswitchinterval(1000)
    try:
        other.start()
        ready.set()
        yield
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_other_threads_run_while_a_world_does() -> None:
    world, ran = busy(), threading.Event()
    with when_the_gil_is_released(ran.set):
        for _ in range(15):
            if not ran.is_set():
                world.advance("1h", budget=60_000)
        assert ran.is_set()


def test_ctrl_c_stops_a_long_advance_and_leaves_a_sound_world() -> None:
    world = busy()
    with when_the_gil_is_released(_thread.interrupt_main), pytest.raises(KeyboardInterrupt):
        world.advance("1y")
    assert 0 < world.now < 990_000
    assert World.load(world.to_bytes()).checksum() == world.checksum()


def test_a_question_takes_keys(fixtures: Path) -> None:
    world = World.open(fixtures / "strait.toml")
    world.advance("10m")
    assert world.ask("in_zone", zone="land", kind="truck") == ["supply"]
    assert world.force("supply")["blocked"] == "closed"
    assert world.ask("way", kind="truck", from_=(0, 0), to=(4000, 0))["obstacle"] == "closed"
    assert world.ask("nearest_road", at=(500, -7)) == {"at": [500, 0, 0], "distance_m": 7, "class": "track"}


def test_units_ride_and_meters_count(fixtures: Path) -> None:
    world = World.open(fixtures / "outpost.toml")
    world.advance("3m")
    assert (world.force("squad")["carrier"], world.force("truck")["passengers"]) == ("truck", ["squad"])
    world.submit("casualties", id="squad", units={"rifleman": 2})
    world.submit("meter", id="rebels", name="support", set=7, per_hour=0)
    world.advance("4m")
    assert world.force("squad")["units"] == {"rifleman": 8}
    assert world.query("polity", "rebels")["meters"] == {"support": 7}
