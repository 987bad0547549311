"""Python's values in the forms that the engine takes."""

import json
import math
import operator
import os
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from farfield import _native
from farfield.errors import InputError

Time: TypeAlias = SupportsIndex | str | timedelta | np.timedelta64
Id: TypeAlias = str | SupportsIndex
File: TypeAlias = str | os.PathLike[str]
Save: TypeAlias = bytes | bytearray | memoryview | File

# Under these keys a row's labels do not matter, since they take a position or a list.
_LIST_KEYS = frozenset(
    {"at", "to", "search", "home", "near", "velocity", "points", "via", "members", "who", "people", "between"}
)
# Under these they do, even if they are numbers.
_AMOUNT_KEYS = frozenset({"cargo", "load", "unload", "goods", "stock", "storage", "works", "takes", "makes"})
# A row with one of these labels is never taken for metres.
_DEGREES = frozenset({"lon", "lng", "long", "longitude", "lat", "latitude"})
_DEEPEST = 64
_NANOSECONDS = {
    unit: int(np.timedelta64(1, unit) // np.timedelta64(1, "ns"))
    for unit in ("W", "D", "h", "m", "s", "ms", "us", "ns")
}


def whole(value: SupportsIndex, name: str, least: int = 0) -> int:
    if _is_missing(value) or isinstance(value, date | np.datetime64 | np.timedelta64):
        raise InputError(f"{name} cannot be {value!r}")
    number = operator.index(value)
    if not least <= number < 2**64:
        raise InputError(f"{name} must be from {least} to 2**64 - 1, not {number}")
    return number


def whole_or_none(value: SupportsIndex | None, name: str, least: int = 0) -> int | None:
    return None if value is None else whole(value, name, least)


def _timedelta(time: timedelta | np.timedelta64) -> timedelta:
    if isinstance(time, timedelta):
        return time
    unit, step = np.datetime_data(time.dtype)
    if np.isnat(time) or unit not in _NANOSECONDS:
        raise InputError(f"{time!r} is no length of time; give one in a unit from ns to W")
    # NumPy's own conversions overflow without a word.
    try:
        return timedelta(microseconds=int(time.astype(np.int64)) * step * _NANOSECONDS[unit] // 1000)
    except OverflowError:
        raise InputError(f"{time!r} is too long") from None


def ticks(time: Time) -> int:
    if isinstance(time, str):
        return _native.parse_time(time)
    if isinstance(time, timedelta | np.timedelta64):
        return whole(round(_timedelta(time) / timedelta(milliseconds=1)), "a time")
    return whole(time, "a time")


def microseconds(time: Time) -> int:
    if isinstance(time, timedelta | np.timedelta64):
        return whole(_timedelta(time) // timedelta(microseconds=1), "time_budget in microseconds")
    return whole(1000 * ticks(time), "time_budget in microseconds")


def unreserved(keys: Mapping[str, object]) -> dict[str, object]:
    """Keyword arguments, with ``class_`` as ``class`` and so on."""
    return {key.removesuffix("_"): value for key, value in keys.items()}


def id_text(id: Id) -> str:
    if isinstance(id, str):
        return id
    # A row of a data frame turns whole numbers into floats if any of its cells is one.
    exact: object = id
    if isinstance(exact, float) and exact.is_integer() and exact < 2**53:
        id = int(exact)
    return str(whole(id, "an id"))


def _is_missing(value: object) -> bool:
    """Whether it is NaN or pandas' NA. pandas is no dependency, so that is known by its name."""
    return type(value).__name__ == "NAType" or (isinstance(value, float | np.floating) and math.isnan(value))


def _cells(value: Any) -> list[tuple[Any, object]] | None:
    """The labels and cells of a row: a named tuple, a record of NumPy's, or a Series."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return [cell for cell in zip(value._fields, value, strict=True) if cell[0] != "Index"]
    if isinstance(value, np.void) and value.dtype.names:
        return [(label, value[label]) for label in value.dtype.names if label != "index"]
    if hasattr(value, "items") and not isinstance(value, Mapping):
        return list(value.items())
    return None


def _row(cells: list[tuple[Any, object]], key: object, depth: int) -> object:
    labels = [label for label, _ in cells]
    words = {label.lower() for label in labels if isinstance(label, str)}
    if key in _AMOUNT_KEYS or words & _DEGREES or not (key in _LIST_KEYS or words <= {"x", "y", "z"}):
        if len(set(labels)) < len(labels):
            raise InputError(f"a row has the same label twice: {labels}")
        return _plain({label: cell for label, cell in cells if not _is_missing(cell)}, key, depth)
    return _plain([cell for _, cell in cells], key, depth)


def _plain(value: Any, key: object, depth: int) -> object:
    """The value as JSON has it. ``key`` is the one that it stands under."""
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if depth > _DEEPEST:
        raise InputError(f"the value of {key!r} is nested too deeply, or holds itself")
    if type(value) is list or type(value) is tuple:
        return [_plain(item, key, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {id_text(name): _plain(item, name, depth + 1) for name, item in value.items()}
    if isinstance(value, timedelta | np.timedelta64):
        return f"{ticks(value)}ms"
    if isinstance(value, np.floating) and math.isfinite(value):
        return float(value)
    if isinstance(value, float | np.floating | date | np.datetime64) or _is_missing(value):
        raise InputError(
            f"{key!r} cannot be {value!r}: give a finite float or a length of time, or leave the key out. "
            "The empty cells of a data frame are left out if you pass the frame itself"
        )
    if hasattr(value, "columns"):
        # Column by column, so that each keeps its type.
        labels = list(value.columns)
        if len(set(labels)) < len(labels):
            raise InputError(f"a data frame has the same column twice: {labels}")
        rows = zip(*(value[label] for label in labels), strict=True)
        return [_row(list(zip(labels, row, strict=True)), key, depth + 1) for row in rows]
    if (cells := _cells(value)) is not None:
        return _row(cells, key, depth + 1)
    if isinstance(value, np.ndarray | np.generic):
        # `tolist` would make times into bare numbers, and records into tuples.
        if value.dtype.kind not in "mMV":
            return _plain(value.tolist(), key, depth + 1)
        array = np.asarray(value)
        return _plain(list(array) if array.ndim else array[()], key, depth + 1)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | set | frozenset):
        return _plain(list(value), key, depth + 1)
    # The order of a set differs from one process to the next, and so would the checksum.
    raise TypeError(f"Farfield takes no {type(value).__name__}")


def to_json(value: object) -> str:
    return json.dumps(_plain(value, None, 0))


def settings_json(settings: Mapping[str, object] | None) -> str:
    return to_json({} if settings is None else settings)


def read_save(source: Save) -> bytes:
    return Path(source).read_bytes() if isinstance(source, str | os.PathLike) else bytes(source)
