"""Finds a factor of so many levels that its dummies are better looked up or summed by group than built."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from interp.estimation.columns import Column
from interp.stats.arrays import Floats, Ints, Mask

_ROWS_WORTH_GROUPING = 5000
_DUMMIES_WORTH_GROUPING = 16


def dummy_of(column: Column) -> str | None:
    """The key of the factor, if the column is one of its plain indicators."""
    return column.factors[0].key if len(column.factors) == 1 and column.is_categorical else None


def many_levelled(columns: Sequence[Column], rows: int) -> str | None:
    """In long data, the factor whose dummies are many, and most of the columns."""
    if rows < _ROWS_WORTH_GROUPING:
        return None
    least = max(_DUMMIES_WORTH_GROUPING, len(columns) // 2)
    counts = Counter(filter(None, map(dummy_of, columns)))
    return next((key for key, count in counts.most_common(1) if count >= least), None)


class Dummies:
    """One factor's dummies among some columns."""

    def __init__(self, columns: Sequence[Column], key: str) -> None:
        self.key = key
        self.flags: Mask = np.array([dummy_of(column) == key for column in columns])
        self.others = [column for column in columns if dummy_of(column) != key]
        levels = np.array([column.factors[0].level for column in columns if dummy_of(column) == key], float)
        self.count = len(levels)
        self._order = np.append(np.argsort(levels), self.count)
        self._sorted = np.append(np.sort(levels), np.inf)
        self.own_codes = self.codes(levels)  # a dummy that is there twice has one code

    def codes(self, values: Floats) -> Ints:
        """Which dummy is 1 at each value: `count` if none is, and one more if the value is missing."""
        places = self._sorted[:-1].searchsorted(values)
        return np.where(self._sorted[places] == values, self._order[places], self.count + np.isnan(values))

    def among(self, others: Floats, values: Floats) -> Any:
        """All the columns as a sparse matrix, from those of `others` and the factor's values."""
        from scipy.sparse import csc_array

        codes, shape = self.codes(values), (len(values), len(others) + 1)
        cells, places = np.empty(shape), np.empty(shape, np.int32)
        cells[:, :-1], places[:, :-1] = others.T, np.flatnonzero(~self.flags)
        cells[:, -1] = np.append(np.ones(self.count), [0, np.nan])[codes]
        places[:, -1] = np.flatnonzero(self.flags).take(codes, mode="clip")
        bounds = np.arange(0, cells.size + 1, shape[1], dtype=np.int32)
        return csc_array((cells.ravel(), places.ravel(), bounds), (len(self.flags), len(values)))
