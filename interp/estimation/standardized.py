"""A constant and standardised regressors, computed for the rows that are asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.columns import Column
from interp.estimation.design import Regressors
from interp.stats.arrays import Floats, Ints, Rows, count_rows, rows_within
from interp.stats.blockwise import Values
from interp.stats.threads import map_threads

_CELLS_WORTH_HOLDING = 1 << 22


class Standardized(NamedTuple):
    """A `stats.penalized.Source`."""

    data: Dataset
    columns: tuple[Column, ...]
    rows: Rows
    means: Floats
    scales: Floats
    held: Floats | None = None  # all of it, if it is small

    @classmethod
    def of(cls, data: Dataset, columns: Sequence[Column], rows: Rows, weights: Values) -> "Standardized":
        """`weights` sum to 1. A constant column has a scale of 0."""
        regressors = Regressors(data, columns)
        is_small = len(columns) * len(weights) <= _CELLS_WORTH_HOLDING
        held = np.ones((len(columns) + 1, len(weights))) if is_small else None
        if held is not None:
            regressors.fill(rows, held[1:])
        parts = [slice(0, len(weights))] if is_small else regressors.parts(rows)

        def block(part: slice) -> Floats:
            return regressors.matrix(rows_within(rows, part)) if held is None else held[1:]

        def squares(part: slice) -> Floats:
            x = block(part)
            x -= means[:, None]
            return np.asarray(np.einsum("jn,jn,n->j", x, x, weights[part]))

        means = np.sum(map_threads(lambda part: block(part) @ weights[part], parts), axis=0)
        scales = np.sqrt(np.sum(map_threads(squares, parts), axis=0))
        scales[scales <= 1e-11 * abs(means)] = 0
        if held is not None:
            held[1:] /= np.where(scales, scales, 1)[:, None]
        return cls(data, tuple(columns), rows, means, scales, held)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns) + 1, count_rows(self.rows)

    def only(self, chosen: Ints) -> "Standardized":
        """The constant and some others, which count from 1."""
        if np.array_equal(chosen - 1, np.arange(len(self.columns))):
            return self
        columns = tuple(self.columns[index - 1] for index in chosen.tolist())
        held = None if self.held is None else self.held[np.append(0, chosen)]
        return Standardized(
            self.data, columns, self.rows, self.means[chosen - 1], self.scales[chosen - 1], held
        )

    def at(self, places: Rows) -> Floats:
        if self.held is not None:
            return self.held[:, places] if isinstance(places, slice) else self.held.take(places, 1)
        z = np.ones((len(self.columns) + 1, count_rows(places)))
        Regressors(self.data, self.columns).fill(rows_within(self.rows, places), z[1:])
        z[1:] -= self.means[:, None]
        z[1:] /= self.scales[:, None]
        return z
