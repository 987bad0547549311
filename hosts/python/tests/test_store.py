"""The store, patches and short recordings."""

from pathlib import Path

import pytest

import farfield

FIRST = """
kind = [{ id = "scout", speed = 2 }]
force = [{ id = "eyes", kind = "scout", strength = 9, at = [0, 0], to = [9000, 0] }]
"""
LOSS = [{"do": "casualties", "id": "eyes", "count": 1}]


def test_a_slot_gives_back_its_autosave_and_its_journal(tmp_path: Path) -> None:
    world = farfield.World.parse(FIRST, record=True)
    world.advance("10s")
    with farfield.Store(tmp_path / "game.store") as store:
        store.keep(2)
        assert [store.commit("auto", world) for _ in range(3)] == [1, 2, 3]
        world.submit_all(LOSS)
        world.advance("20s")
        assert store.autosave("auto", world)
        store.submit("auto", world, LOSS)
    with pytest.raises(farfield.FarfieldError, match="closed"):
        store.slots()

    with farfield.Store(tmp_path / "game.store") as store:
        (slot,) = store.slots()
        assert [(it["number"], it["tick"]) for it in slot["generations"]] == [(4, 20_000), (3, 10_000)]
        loaded = store.load("auto")
        for each in (world, loaded):
            each.run_commands()
        assert (loaded.force("eyes")["strength"], loaded.is_recorded) == (7, True)
        assert loaded.checksum() == world.checksum()
        assert [(it["fact"], it["id"]) for it in store.history("auto", loaded, first=1)] == [
            ("casualties", "eyes")
        ]
        assert farfield.replay(store.export("auto")).now == 20_000
        store.remove("auto")
        with pytest.raises(farfield.UnknownSlotError):
            store.load("auto")


def test_archived_facts_are_dropped_by_their_age(tmp_path: Path) -> None:
    world = farfield.World.parse(
        """
        settings = { history_kb = 32 }
        route = [{ id = "beat", points = [[0, 0], [1, 0], [1, 1], [0, 1]], loop = true }]
        force = [{ id = "guard", kind = "patrol", strength = 1, route = "beat", speed = 4, announce = true }]
        """
    )
    with farfield.Store(tmp_path / "game.store") as store:
        for minute in range(1, 31):
            world.advance(f"{minute}m")
            world.drain_facts()
            store.commit("auto", world)
        before = store.history("auto", world)
        store.prune_history("auto", "10m")
        after = store.history("auto", world)
    assert (before[0]["tick"], before[-len(after) :]) == (0, after)
    assert 0 < after[0]["tick"] <= 600_000


def test_another_file_is_refused_and_left_alone(tmp_path: Path) -> None:
    (tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(farfield.DamagedSaveError, match="not a Farfield store"):
        farfield.Store(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "my notes"
    with pytest.raises(OSError, match="cannot be used"):
        farfield.Store(tmp_path / "no/such/folder.store")


def test_a_patch_reaches_a_played_world_once(tmp_path: Path) -> None:
    world, patch = farfield.World.parse(FIRST), tmp_path / "2.toml"
    patch.write_text(FIRST.replace("speed = 2", "speed = 5"))
    world.advance("10s")
    changes = [{"kind": "kind", "id": "scout", "added": False}]
    assert world.revise(patch, dry_run=True) == world.revise(patch) == changes
    assert world.revise(patch) == []
    world.advance(20_001)
    assert world.positions()[0][0] == pytest.approx(20 + 50, abs=0.01)

    patch.write_text("settlement = [{ id = 'eyes', at = [0, 0] }]")
    with pytest.raises(farfield.InputError, match='"eyes"'):
        world.revise(patch)


def test_a_recording_keeps_only_its_last_part() -> None:
    sizes = []
    for keep in (None, "1m"):
        world = farfield.World.parse(FIRST, record=True)
        world.keep_last(keep)
        for second in range(2000):
            world.observe("player", (second**3 % 7919 + 10_000.5, second**2 % 7907))
            world.advance(1000 * second)
        assert farfield.replay(world.to_bytes()).checksum() == world.checksum()
        sizes.append(len(world.to_bytes()))
    assert sizes[1] < sizes[0] - 8_000
