"""Numbers that are computed a block of rows at a time, so that a model never holds them whole."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias, TypeVar

import numpy as np

from interp.stats.arrays import Array, Floats, Rows, blocks
from interp.stats.threads import map_threads

BLOCK_CELLS = 1 << 18
_ROWS_WORTH_HOLDING = 1 << 18
_CELLS_WORTH_HOLDING = 1 << 21
_VECTOR_WIDTH = 8  # about how many temporaries a formula in vectors has
_RUNS = 24  # fixed, so that sums do not depend on the number of cores

Sums = TypeVar("Sums")
# Gives the numbers at some places among the rows, which are its last axis. They are read only.
Reader: TypeAlias = Callable[[Rows], Array]


class Computed:
    """Stands for a long vector."""

    def __init__(self, count: int, at: Reader) -> None:
        self._count, self._at = count, at

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: Rows) -> Floats:
        return self._at(places)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return assembled(self._count, self._at, dtype or float)

    def sum(self) -> float:
        return total(self._count, lambda part: float(self._at(part).sum()))

    def mean(self) -> float:
        return self.sum() / self._count

    def min(self) -> float:
        return float(np.min(map_threads(lambda part: self._at(part).min(), parts_of(self._count))))

    def max(self) -> float:
        return float(np.max(map_threads(lambda part: self._at(part).max(), parts_of(self._count))))


Values: TypeAlias = Floats | Computed


def block_size(width: int) -> int:
    """Rows to a block: few enough to stay in cache, yet so many that threads seldom wait for each other."""
    return max(BLOCK_CELLS // width, 8 * width)


def parts_of(count: int, width: int = _VECTOR_WIDTH) -> list[slice]:
    return blocks(count, block_size(width))


def is_worth_holding(count: int, width: int = 1) -> bool:
    return count <= _ROWS_WORTH_HOLDING and count * width <= _CELLS_WORTH_HOLDING


def computed(count: int, at: Reader) -> Values:
    """A short vector is computed now, and a long one whenever it is read."""
    return at(slice(0, count)) if is_worth_holding(count) else Computed(count, at)


def holding(count: int, width: int, at: Reader) -> Reader:
    """As `computed`, for a matrix."""
    return reader_of(at(slice(0, count))) if is_worth_holding(count, width) else at


def reader_of(matrix: Floats) -> Reader:
    return lambda places: matrix[:, places]


def assembled(count: int, at: Callable[[slice], Array], dtype: Any = float) -> Array:
    """The whole vector, without whole temporaries."""
    result = np.empty(count, dtype)

    def fill(part: slice) -> None:
        result[part] = at(part)

    map_threads(fill, parts_of(count))
    return result


def whole(values: Values) -> Floats:
    """Read only."""
    return np.asarray(values)


def part_of(values: Values | float, part: Rows) -> Floats | float:
    """A number stands for every row."""
    return values[part] if isinstance(values, np.ndarray | Computed) else values


def total(count: int, of_block: Callable[[slice], Sums], width: int = _VECTOR_WIDTH) -> Sums:
    """`add_up` over blocks that suit arrays of so many rows."""
    return add_up(parts_of(count, width) or [slice(0, 0)], of_block)


def add_up(parts: list[slice], of_block: Callable[[slice], Sums]) -> Sums:
    """The sum of numbers, arrays or tuples of them, of which few are held at once."""
    if len(parts) == 1:
        return of_block(parts[0])
    runs = blocks(len(parts), -(-len(parts) // _RUNS))
    sums: Sums = reduce(_add, map_threads(lambda run: reduce(_add, map(of_block, parts[run])), runs))
    return sums


def variance_of(values: Values) -> float:
    """With the divisor n."""
    mean = values.mean()
    return total(len(values), lambda part: float(np.sum((values[part] - mean) ** 2))) / len(values)


def _add(first: Any, second: Any) -> Any:
    return tuple(map(operator.add, first, second)) if isinstance(first, tuple) else first + second
