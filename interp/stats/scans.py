"""Plain passes over long arrays, where numpy's obvious spelling is several times slower."""

from typing import Any

import numpy as np

from interp.stats.arrays import Array, Floats, Mask, Rows, blocks
from interp.stats.blockwise import Computed
from interp.stats.threads import map_threads

_BLOCK_BYTES = 1 << 22
_KEEP_OR_BLANK = np.array([1.0, np.nan])


def extreme(pick: np.ufunc, values: Array) -> Any:
    """`np.minimum` or `np.maximum` of at least one value, on threads. NaN prevails."""
    if values.nbytes > _BLOCK_BYTES:
        parts = blocks(len(values), _BLOCK_BYTES // values.itemsize)
        values = np.array(map_threads(lambda part: pick.reduce(values[part]), parts, least=4))
    return pick.reduce(values)


def extremes(values: Array) -> tuple[Any, Any]:
    """Both, reading the values from memory once."""
    parts = blocks(len(values), _BLOCK_BYTES // 4 // values.itemsize)
    found = np.array(map_threads(lambda part: (values[part].min(), values[part].max()), parts, least=16))
    return found[:, 0].min(), found[:, 1].max()


def select(values: Array, rows: Rows | Mask) -> Array:
    """As `values[rows]`, which is a quarter slower for row numbers and many times slower for flags."""
    if not isinstance(rows, np.ndarray):
        return values[rows]
    return values.compress(rows) if rows.dtype == bool else values.take(rows)


def blanked(values: Array, flags: Mask) -> Floats:
    """Doubles, with NaN at the flags. `np.where` would mispredict a branch at each scattered flag."""
    result: Floats = _KEEP_OR_BLANK.take(flags.view(np.uint8))
    result *= values
    return result


def has_fraction(values: Array | Computed) -> bool:
    """Whether a number is not whole. NaN counts as whole."""
    if isinstance(values, np.ndarray) and values.dtype.kind != "f":
        return False
    return any((np.floor(block := values[part]) < block).any() for part in blocks(len(values), 1 << 16))
