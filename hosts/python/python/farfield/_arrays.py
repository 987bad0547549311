"""Frames and tables of forces, as arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield._values import Id, id_text
from farfield.errors import InputError

_COUNTS = ["strength", "agents", "token"]
_FLAGS = ["physical", "eliminated", "driven"]
_ROW = np.dtype(
    [("number", np.uint64)]
    + [(name, np.float64) for name in ["x", "y", "z", "heading", "speed"]]
    + [(name, np.int64) for name in _COUNTS + _FLAGS]
)


def table(ids: list[str], rows: bytearray) -> dict[str, NDArray[Any]]:
    cells = np.frombuffer(rows, dtype=_ROW)
    columns = {name: cells[name].astype(bool if name in _FLAGS else _ROW[name]) for name in _ROW.names or ()}
    return {"id": np.array(ids, dtype=object)} | columns


def names(ids: Iterable[Id]) -> list[str]:
    if isinstance(ids, str):
        raise TypeError(f"ids are a list, not the one name {ids!r}")
    return [id_text(id) for id in ids]


def placed(ids: Iterable[Id], positions: ArrayLike, noun: str) -> tuple[bytes | list[str], bytes]:
    """Ids, and x, y and z for each."""
    given: bytes | list[str]
    if isinstance(ids, np.ndarray) and ids.dtype == np.uint64 and ids.ndim == 1:
        given, count = ids.tobytes(), len(ids)
    else:
        given = names(ids)
        count = len(given)
    points = np.asarray(positions, dtype=np.float64)
    if points.shape == (count, 2):
        points = np.insert(points, 1, 0, axis=1)
    if points.shape != (count, 3) and (count or points.size):
        raise InputError(
            f"{count} {noun} need positions of shape ({count}, 3) or ({count}, 2), not {points.shape}"
        )
    return given, points.tobytes()


def _column(values: ArrayLike, count: int, noun: str) -> NDArray[np.float64]:
    column = np.asarray(values, dtype=np.float64)
    if column.shape != (count,):
        raise InputError(f"{count} forces need {count} {noun}, not an array of shape {column.shape}")
    return column


def headings(values: ArrayLike | None, count: int) -> bytes:
    return b"" if values is None else _column(values, count, "headings").tobytes()


def tokens(values: ArrayLike | None, count: int) -> bytes:
    if values is None:
        return b""
    column = _column(values, count, "tokens")
    if count and not 0 <= column.min() <= column.max() < 2**32:
        raise InputError("a token is a whole number from 0 to 2**32 - 1")
    return column.tobytes()
