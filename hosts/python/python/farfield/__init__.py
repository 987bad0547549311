"""Farfield simulates the part of a game world that nobody is looking at."""

from farfield import _native
from farfield._sweep import sweep
from farfield._world import Progress, World, replay
from farfield.errors import (
    DamagedSaveError,
    DivergenceError,
    FarfieldError,
    InputError,
    LateCommandError,
    ScenarioWarning,
    UnknownIdError,
    UnsupportedSaveError,
)

__version__ = _native.VERSION

__all__ = [
    "DamagedSaveError",
    "DivergenceError",
    "FarfieldError",
    "InputError",
    "LateCommandError",
    "Progress",
    "ScenarioWarning",
    "UnknownIdError",
    "UnsupportedSaveError",
    "World",
    "replay",
    "sweep",
]

# A pickle names a class by its module, and only this one is promised.
World.__module__ = Progress.__module__ = __name__
