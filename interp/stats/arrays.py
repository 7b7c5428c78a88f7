"""Array types, and selections of rows."""

from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# Ascending row numbers. A slice always has a start and a stop, and selects without copying.
Rows: TypeAlias = slice | Ints


def count_rows(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


def row_numbers(rows: Rows) -> Ints:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


def rows_where(rows: Rows, keep: Mask) -> Rows:
    """Those of `rows` at which `keep`, one flag for each of them, is true."""
    if (count := int(np.count_nonzero(keep))) == len(keep):
        return rows
    if not isinstance(rows, slice):
        return rows[keep]
    if count and keep[(first := int(keep.argmax())) :][:count].all():  # as when lags lose the first rows
        return rows_within(rows, slice(first, first + count))
    chosen = np.flatnonzero(keep)
    chosen += int(rows.start)
    return chosen


@overload
def rows_within(rows: Rows, part: Ints) -> Ints: ...
@overload
def rows_within(rows: Rows, part: slice) -> Rows: ...
def rows_within(rows: Rows, part: Rows) -> Rows:
    """Some of `rows`, by position among them."""
    if not isinstance(rows, slice):
        return rows[part]
    return (
        slice(rows.start + part.start, rows.start + part.stop)
        if isinstance(part, slice)
        else part + int(rows.start)
    )


def row_mask(rows: Rows, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count` positions."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
