import io
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import farfield
from farfield import World, sweep

GRID: dict[str, list[object]] = {"agent_budget": [8, 16], "spawn_m": [400, 800, 1000]}
SCATTERED = """
until = "20m"
route = [{ id = "walk", points = [[-1500, 0], [1500, 0]] }]
observer = [{ id = "player", route = "walk", speed = 3 }]

[[scatter]]
id = "g"
count = 30
kind = "garrison"
strength = [2, 6]
over = "area"
near = [0, 0]
within_m = 1500
"""


class InThisThread(Executor):
    def submit(self, call: Callable[..., Any], /, *args: Any, **keys: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(call(*args, **keys))
        return future


@pytest.fixture
def scenario(tmp_path: Path) -> Path:
    file = tmp_path / "scattered.toml"
    file.write_text(SCATTERED)
    return file


@pytest.fixture(scope="module")
def dask() -> Iterator[Client]:
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("recorded", [False, True])
def test_rows_are_those_of_the_command_line(
    recorded: bool, scenario: Path, fixtures: Path, command_line: Callable[..., str]
) -> None:
    source = fixtures / "golden/island.farfield" if recorded else scenario
    csv = command_line(
        "sweep", source, "--set", "agent_budget=8,16", "--set", "spawn_m=400,800,1000", "--seeds", "1,2"
    )
    expected = pd.read_csv(io.StringIO(csv))
    rows = pd.read_csv(io.StringIO(pd.DataFrame(sweep(source, GRID, seeds=[1, 2])).to_csv(index=False)))
    pd.testing.assert_frame_equal(rows.drop(columns="error"), expected.drop(columns="error"))
    assert rows["error"].notna().tolist() == (expected["spawn_m"] == 1000).tolist()
    assert expected["wait_s"].nunique() >= 4


def test_a_world_is_run_on_from_where_it_is(fixtures: Path) -> None:
    world = World.open(fixtures / "island.toml")
    world.advance("10m")
    (row,) = sweep(world, measure=lambda end: {"checksum": end.checksum()})
    world.advance()
    assert row["checksum"] == world.checksum()


def test_a_bad_grid_is_refused_before_any_run(scenario: Path) -> None:
    with pytest.raises(farfield.InputError, match="agent_budget"):
        sweep(scenario, {"agent_bugdet": [1]})
    with pytest.raises(TypeError, match="list"):
        sweep(scenario, {"dwell": "30s"})
    with pytest.raises(farfield.DamagedSaveError):
        sweep(bytearray(b"no save"))
    assert "limit" in sweep(scenario, max_work=5)[0]["error"]


def test_processes_give_what_one_does(scenario: Path) -> None:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert sweep(scenario, GRID, executor=pool) == sweep(scenario, GRID, executor=InThisThread())


def test_dask_gives_what_one_process_does(dask: Client, scenario: Path) -> None:
    expected = sweep(scenario, GRID, seeds=range(4), executor=InThisThread())
    assert sweep(scenario, GRID, seeds=range(4), executor=dask.get_executor()) == expected


def test_the_study_in_the_manual_runs(
    dask: Client, fixtures: Path, manual: Callable[[str, str], list[str]], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(fixtures.parent)
    names: dict[str, Any] = {"farfield": farfield, "client": dask}
    exec(manual("python", "python")[1], names)
    assert [row["error"] for row in names["rows"]] == [None] * 6


def test_dask_gives_the_same_when_a_worker_is_killed(dask: Client, scenario: Path, tmp_path: Path) -> None:
    victim, caller = tmp_path / "victim", os.getpid()

    def measure(world: World) -> dict[str, object]:
        """The first worker to finish a run of seed 2 dies with it, and with the results that it holds."""
        if world.seed == 2 and os.getpid() != caller:
            try:
                with victim.open("x") as file:
                    file.write(str(os.getpid()))
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        return {"checksum": world.checksum()}

    workers = set(dask.run(os.getpid).values())
    rows = sweep(scenario, GRID, seeds=range(4), executor=dask.get_executor(), measure=measure)
    assert int(victim.read_text()) in workers - set(dask.run(os.getpid).values())
    assert rows == sweep(scenario, GRID, seeds=range(4), executor=InThisThread(), measure=measure)
