"""Farfield simulates the part of a game world that nobody is looking at."""

from farfield import _native
from farfield._store import Store
from farfield._sweep import sweep
from farfield._world import Progress, World, replay
from farfield.errors import (
    DamagedSaveError,
    DamageWarning,
    DivergenceError,
    FarfieldError,
    InputError,
    LateCommandError,
    ScenarioWarning,
    UnknownIdError,
    UnknownSlotError,
    UnsupportedSaveError,
)

__version__ = _native.VERSION

__all__ = [
    "DamageWarning",
    "DamagedSaveError",
    "DivergenceError",
    "FarfieldError",
    "InputError",
    "LateCommandError",
    "Progress",
    "ScenarioWarning",
    "Store",
    "UnknownIdError",
    "UnknownSlotError",
    "UnsupportedSaveError",
    "World",
    "replay",
    "sweep",
]

# A pickle names a class by its module, and only this one is promised.
World.__module__ = Progress.__module__ = __name__
