"""A world, and replays of its recordings."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arrays, _native
from farfield._values import (
    File,
    Id,
    Save,
    Time,
    id_text,
    microseconds,
    read_save,
    settings_json,
    ticks,
    to_json,
    unreserved,
    whole,
    whole_or_none,
)
from farfield.errors import InputError, ScenarioWarning
from farfield.types import Fact

# One byte over the engine's limit, which is enough for it to refuse the file.
_MOST_SCENARIO_BYTES = (128 << 20) + 1


def _scenario_text(path: File) -> bytes:
    with Path(path).open("rb") as file:
        text = file.read(_MOST_SCENARIO_BYTES)
    if _native.is_save(text):
        raise InputError(f"{path} is a save; open it with World.load")
    return text


@dataclass(frozen=True, kw_only=True)
class Progress:
    """What a call that advances a world did."""

    jobs: int
    """How many jobs ran, commands included."""
    backlog: bool
    """Whether work that is due was left for the next call."""
    facts_full: bool
    """Whether it stopped because ``max_undrained_facts`` are waiting to be drained."""


class World:
    """A simulated world, with the standard mechanics and the campaign's.

    Times are ticks (milliseconds), strings such as ``"1h30m"``, ``timedelta`` or ``timedelta64``. Ids
    are names or whole numbers, and come back as strings. With ``record``, a save is a recording that can be
    replayed.
    """

    __slots__ = ("__weakref__", "_engine", "_handlers")
    _handlers: dict[str, list[Callable[[dict[str, Any]], object]]]

    def __init__(
        self, *, seed: int = 0, settings: Mapping[str, object] | None = None, record: bool = False
    ) -> None:
        self._engine = _native.Engine.empty(whole(seed, "seed"), settings_json(settings), record)
        self._handlers = {}

    @classmethod
    def _of(cls, engine: _native.Engine) -> World:
        world = cls.__new__(cls)
        world._engine, world._handlers = engine, {}
        return world

    @classmethod
    def _read(
        cls, name: File, text: bytes, seed: int | None, settings: Mapping[str, object] | None, record: bool
    ) -> World:
        seed = whole_or_none(seed, "seed")
        engine, doubts = _native.Engine.parse(name, text, seed, settings_json(settings), record)
        for doubt in doubts:
            warnings.warn(doubt, ScenarioWarning, stacklevel=3)
        return cls._of(engine)

    @classmethod
    def open(
        cls,
        path: File,
        *,
        seed: int | None = None,
        settings: Mapping[str, object] | None = None,
        record: bool = False,
    ) -> World:
        """Reads a scenario file, with its commands waiting. ``seed`` and ``settings`` replace its own."""
        return cls._read(path, _scenario_text(path), seed, settings, record)

    @classmethod
    def parse(
        cls,
        scenario: str | Mapping[str, object],
        *,
        name: File = "scenario",
        seed: int | None = None,
        settings: Mapping[str, object] | None = None,
        record: bool = False,
    ) -> World:
        """The same from TOML, JSON or a dict. Errors call it ``name``, and its paths are relative to that."""
        text = scenario if isinstance(scenario, str) else to_json(scenario)
        return cls._read(name, text.encode(), seed, settings, record)

    @classmethod
    def load(cls, save: Save, *, record: bool | None = None) -> World:
        """Opens a save or its file. By default it goes on recording if the save is a recording."""
        return cls._of(_native.Engine.load(read_save(save), record, None))

    def to_bytes(self) -> bytes:
        """The world as a save: its recording if it has one, and else its state."""
        return self._engine.save()

    def save(self, path: File) -> None:
        """Writes that to a file, which is replaced whole or not at all."""
        self._engine.save_file(path)

    def keep_last(self, time: Time | None = None, *, size: int | None = None) -> None:
        """Keeps only so much time of its recording, or so many bytes of commands, whichever is less.

        A save does not hold the limit, so call this again after a load.
        """
        self._engine.keep_last(None if time is None else ticks(time), whole_or_none(size, "size"))

    def copy(self) -> World:
        """A cheap snapshot that is a world of its own, with no handlers."""
        engine = self._engine.copy()
        for fact in self._handlers:
            engine.heed(fact, False)
        return self._of(engine)

    def __copy__(self) -> World:
        return self.copy()

    def __deepcopy__(self, memo: object) -> World:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {"save": self.to_bytes(), "until": self.until}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._engine = _native.Engine.load(state["save"], None, state["until"])
        self._handlers = {}

    def __repr__(self) -> str:
        return f"<farfield.World at tick {self.now}, seed {self.seed}, {self.status()['forces']} forces>"

    def define(self, **records: Iterable[Mapping[str, object]]) -> int:
        """Submits lists of records as one batch, as in ``force=[{...}]``, and returns its tick."""
        return self._engine.define(to_json(unreserved(records)))

    def revise(self, path: File, *, dry_run: bool = False) -> list[dict[str, Any]]:
        """Submits the content of a scenario file as a patch, and returns what it adds and changes.

        If the world would refuse it, this raises and nothing changes.
        """
        changes, doubts = self._engine.revise(path, _scenario_text(path), dry_run)
        for doubt in doubts:
            warnings.warn(doubt, ScenarioWarning, stacklevel=2)
        return cast("list[dict[str, Any]]", json.loads(changes))

    def submit(self, do: str, /, **keys: object) -> int:
        """Submits any command with the keys that it has in a scenario, and returns its tick.

        ``time``, ``tag`` and ``source`` are optional. Write ``from_`` and ``with_`` for the keys that are
        words of Python's.
        """
        return self.submit_all([unreserved(keys) | {"do": do}])

    def submit_all(self, commands: Iterable[Mapping[str, object]]) -> int:
        """Submits dicts that each have ``"do"``: all of them, or none. It returns the tick of the first."""
        return self._engine.submit(to_json(commands))

    def observe(self, id: Id, at: ArrayLike, **keys: object) -> int:
        """Puts an observer at a position. It takes ``velocity``, ``location`` and ``class_`` too."""
        return self.submit("observe", id=id, at=at, **keys)

    def frame(
        self,
        observers: Iterable[Id] = (),
        observer_positions: ArrayLike = (),
        forces: Iterable[Id] = (),
        positions: ArrayLike = (),
        *,
        headings: ArrayLike | None = None,
        tokens: ArrayLike | None = None,
    ) -> int:
        """Submits where the observers and the driven forces are, a row for each, as one command.

        Forces are quickest as an array of their ``numbers``.
        """
        reported = _arrays.placed(forces, positions, "forces")
        count = len(reported[1]) // 24
        return self._engine.frame(
            _arrays.placed(observers, observer_positions, "observers"),
            reported,
            _arrays.headings(headings, count),
            _arrays.tokens(tokens, count),
        )

    def numbers(self, ids: Iterable[Id]) -> NDArray[np.uint64]:
        """The numbers that these ids are stored as, which pass wherever ids do."""
        return np.array(self._engine.numbers(_arrays.names(ids)), dtype=np.uint64)

    def on(self, fact: str, handler: Callable[[dict[str, Any]], object]) -> None:
        """Has advancing call ``handler`` with each fact of this kind, at the end of the fact's tick.

        It may query the world and submit to it. Its commands run on the next tick, so the result is the same
        at any frame length and any budget. Facts are drained as usual. Saves and copies have no handlers.
        """
        if not callable(handler):
            raise TypeError(f"a handler is a function of one fact, not {handler!r}")
        self._engine.heed(fact, True)
        self._handlers.setdefault(fact, []).append(handler)

    def off(self, fact: str) -> None:
        """Takes away the handlers of this kind of fact."""
        self._engine.heed(fact, False)
        self._handlers.pop(fact, None)

    def _handle(self, fact: str) -> None:
        for handler in tuple(self._handlers.get(json.loads(fact)["fact"], ())):
            handler(json.loads(fact))

    def advance(
        self, to: Time | None = None, *, budget: int | None = None, time_budget: Time | None = None
    ) -> Progress:
        """Runs what is due up to a time, by default the scenario's ``until``.

        It stops after ``budget`` jobs, or after about ``time_budget`` of real time, and leaves a backlog.
        """
        end = self.until if to is None else ticks(to)
        if end is None:
            raise InputError("the world has no `until`, so advance needs a time")
        micros = None if time_budget is None else microseconds(time_budget)
        jobs, backlog, facts_full = self._engine.advance(
            end, whole_or_none(budget, "budget"), micros, self._handle
        )
        return Progress(jobs=jobs, backlog=backlog, facts_full=facts_full)

    def advance_by(
        self, interval: Time, *, budget: int | None = None, time_budget: Time | None = None
    ) -> Progress:
        """Advances to so long after the horizon."""
        return self.advance((self.horizon or 0) + ticks(interval), budget=budget, time_budget=time_budget)

    def run_commands(self, *, budget: int | None = None) -> Progress:
        """Runs the commands that are waiting for the next tick, at the cost of that one tick."""
        tick = self._engine.tick_for_commands()
        return (
            Progress(jobs=0, backlog=False, facts_full=False)
            if tick is None
            else self.advance(tick, budget=budget)
        )

    def skip_until(self, fact: str, *, limit: Time) -> dict[str, Any] | None:
        """Skips time to the first new fact of this kind, which stays undrained, or else to ``limit``."""
        found = self._engine.skip_until(fact, ticks(limit), self._handle)
        return None if found is None else cast("dict[str, Any]", json.loads(found))

    def drain_facts(self) -> list[Fact]:
        """Takes the facts since the last call, in order, as rows for a data frame."""
        return cast("list[Fact]", json.loads(self._engine.drain_facts()))

    def force_ids(self, *, physical: bool = False) -> list[str]:
        """Every force, live or eliminated, or only those on stage, in the order of ``positions``."""
        return self._engine.force_ids(physical)

    def force_table(self, *, physical: bool = False) -> dict[str, NDArray[Any]]:
        """An array for each column, in the order of ``force_ids``, as a data frame takes them."""
        return _arrays.table(*self._engine.force_table(physical))

    def positions(self, ids: Iterable[Id] | None = None, *, physical: bool = False) -> NDArray[np.float64]:
        """A row of x, y and z in metres for each of these forces, or else for each of ``force_ids``."""
        if isinstance(ids, str) or (ids is not None and physical):
            raise TypeError("positions takes a list of ids, or physical=True, or neither")
        names = None if ids is None else [id_text(id) for id in ids]
        return np.frombuffer(self._engine.positions(names, physical), dtype=np.float64).reshape(-1, 3)

    def query(self, topic: str, id: Id | None = None) -> Any:
        """Answers any question by name, such as ``"settlements"``, or ``"history"`` with an id."""
        return json.loads(self._engine.query(topic, None if id is None else id_text(id)))

    def ask(self, topic: str, /, **keys: object) -> Any:
        """Answers a question that has keys, such as ``"near"`` or ``"way"``.

        Write ``from_`` for the key that is a word of Python's.
        """
        return json.loads(self._engine.ask(topic, to_json(unreserved(keys))))

    def status(self) -> dict[str, Any]:
        """Counts of forces, agents, waits and observers."""
        return cast("dict[str, Any]", self.query("status"))

    def forces(self) -> list[dict[str, Any]]:
        """All that there is to say of every force. ``force_table`` is far quicker."""
        return cast("list[dict[str, Any]]", self.query("forces"))

    def force(self, id: Id) -> dict[str, Any]:
        """One force."""
        return cast("dict[str, Any]", self.query("force", id))

    def explain(self, id: Id) -> dict[str, Any]:
        """Where a record is and what it will do next. ``"why"`` says why a force is or is not on stage."""
        return cast("dict[str, Any]", self.query("explain", id))

    def checksum(self) -> str:
        """The checksum of everything, in hex."""
        return self._engine.checksum(True)

    def world_checksum(self) -> str:
        """The checksum of all but observers, pins and presence."""
        return self._engine.checksum(False)

    @property
    def now(self) -> int:
        """The tick that questions are answered as of. It is behind ``horizon`` while there is a backlog."""
        return self._engine.clock()[0]

    @property
    def horizon(self) -> int | None:
        """The highest tick that it has been asked to reach."""
        return self._engine.clock()[1]

    @property
    def next_due(self) -> int | None:
        """When work is next due."""
        return self._engine.clock()[2]

    @property
    def until(self) -> int | None:
        """The end of its scenario. Nothing stops there."""
        return self._engine.until

    @property
    def seed(self) -> int:
        """The seed that it was made with."""
        return self._engine.seed()

    @property
    def is_recorded(self) -> bool:
        """Whether its saves are recordings."""
        return self._engine.is_recorded()


def replay(recording: Save, *, budget: int | None = None, max_work: int | None = None) -> World:
    """Runs a recording again and returns its world at the end, or raises ``DivergenceError``."""
    limits = whole_or_none(budget, "budget", least=1), whole_or_none(max_work, "max_work")
    return World._of(_native.replay(read_save(recording), *limits))
