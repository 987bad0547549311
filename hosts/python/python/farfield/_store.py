"""Slots in one file, with autosave, a journal of commands and archived history."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, cast

from farfield import _native
from farfield._values import File, Time, ticks, to_json, whole_or_none
from farfield._world import World
from farfield.errors import DamageWarning


def _warn(damage: str | None) -> None:
    if damage is not None:
        warnings.warn(damage, DamageWarning, stacklevel=3)


class Store:
    """A file of named slots, each with its last generations. It is made if there is none.

    Use it in a ``with`` block or call ``close``, so that a last autosave which fails is heard of.
    """

    __slots__ = ("_slots",)

    def __init__(self, path: File) -> None:
        self._slots = _native.Slots.open(path)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Waits for any autosave, and closes the file even if that has failed."""
        self._slots.close()

    def commit(self, slot: str, world: World) -> int:
        """Adds a generation to a slot, and returns its number once it is on disk."""
        return self._slots.commit(slot, world._engine)

    def autosave(self, slot: str, world: World) -> bool:
        """The same on another thread. While the last one is being written it does nothing, and is false.

        If the last one has failed, this raises its error.
        """
        return self._slots.autosave(slot, world._engine)

    def wait(self) -> None:
        """Waits for any autosave, and raises its error if it has one."""
        self._slots.wait()

    def submit(self, slot: str, world: World, commands: Iterable[Mapping[str, object]]) -> None:
        """Does ``world.submit_all`` once the commands are in the slot's journal, where a crash leaves them.

        The world must be the one that was last committed to the slot, or loaded from it.
        """
        self._slots.submit(slot, world._engine, to_json(commands))

    def load(self, slot: str, *, record: bool | None = None) -> World:
        """The latest whole generation, run on through the journal. By default a recording goes on."""
        engine, damage = self._slots.load(slot, record)
        _warn(damage)
        return World._of(engine)

    def export(self, slot: str) -> bytes:
        """The same as a save, with its whole recording if it has one."""
        save, damage = self._slots.export(slot)
        _warn(damage)
        return save

    def slots(self) -> list[dict[str, Any]]:
        """Each ``"slot"`` with its ``"generations"``, the latest first."""
        return cast("list[dict[str, Any]]", json.loads(self._slots.slots()))

    def history(
        self, slot: str, world: World, *, first: Time = 0, last: Time | None = None
    ) -> list[dict[str, Any]]:
        """A slot's facts, archived ones included, by default up to the world's time. It names their ids."""
        span = ticks(first), world.now if last is None else ticks(last)
        return cast("list[dict[str, Any]]", json.loads(self._slots.history(slot, world._engine, *span)))

    def keep(self, generations: int | None) -> None:
        """Sets how many generations of a slot each commit leaves: 20 in a new store, and all for ``None``."""
        self._slots.keep(whole_or_none(generations, "generations", least=1))

    def prune_history(self, slot: str, before: Time) -> None:
        """Drops a slot's archived facts from before a time. They go in whole segments, so some may stay."""
        self._slots.prune_history(slot, ticks(before))

    def remove(self, slot: str) -> None:
        """Removes a slot, with its generations, its journal and its archive."""
        self._slots.remove(slot)
