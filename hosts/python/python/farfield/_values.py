"""Python's values in the forms that the engine takes."""

import json
import operator
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import SupportsIndex, TypeAlias

import numpy as np

from farfield import _native
from farfield.errors import InputError

Time: TypeAlias = SupportsIndex | str | timedelta
Id: TypeAlias = str | SupportsIndex
File: TypeAlias = str | os.PathLike[str]
Save: TypeAlias = bytes | bytearray | memoryview | File


def whole(value: SupportsIndex, name: str, least: int = 0) -> int:
    number = operator.index(value)
    if not least <= number < 2**64:
        raise InputError(f"{name} must be from {least} to 2**64 - 1, not {number}")
    return number


def whole_or_none(value: SupportsIndex | None, name: str, least: int = 0) -> int | None:
    return None if value is None else whole(value, name, least)


def ticks(time: Time) -> int:
    if isinstance(time, str):
        return _native.parse_time(time)
    return whole(round(time / timedelta(milliseconds=1)) if isinstance(time, timedelta) else time, "a time")


def microseconds(time: Time) -> int:
    exact = time // timedelta(microseconds=1) if isinstance(time, timedelta) else 1000 * ticks(time)
    return whole(exact, "time_budget in microseconds")


def unreserved(keys: Mapping[str, object]) -> dict[str, object]:
    """Keyword arguments, with ``class_`` as ``class`` and so on."""
    return {key.removesuffix("_"): value for key, value in keys.items()}


def id_text(id: Id) -> str:
    return id if isinstance(id, str) else str(whole(id, "an id"))


def _plain(value: object) -> object:
    if isinstance(value, timedelta):
        return f"{ticks(value)}ms"
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | set | frozenset):
        return list(value)
    # The order of a set differs from one process to the next, and so would the checksum.
    raise TypeError(f"Farfield takes no {type(value).__name__}")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except ValueError as error:
        raise InputError(str(error)) from None


def read_save(source: Save) -> bytes:
    return Path(source).read_bytes() if isinstance(source, str | os.PathLike) else bytes(source)
