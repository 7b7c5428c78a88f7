"""An index with a factor of many levels, whose dummies are replaced by sums over its groups."""

from collections.abc import Sequence

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.collinearity import omit_collinear
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.design import Regressors
from interp.estimation.dummies import Dummies, many_levelled
from interp.estimation.likelihood import Equation
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Rows, rows_within


def equation_for(
    data: Dataset, columns: Sequence[Column], sample: Sample, name: str, *, constant: bool
) -> Equation:
    """The kind that is quickest for these columns."""
    if key := many_levelled(columns, sample.size):
        return FactorEquation(data, columns, sample, name, key, constant=constant)
    return Equation(data, columns, sample, name, constant=constant)


class FactorEquation(Equation):
    """Its parameters are the dummies' coefficients, and then those of an equation in the other columns."""

    def __init__(
        self, data: Dataset, columns: Sequence[Column], sample: Sample, name: str, key: str, *, constant: bool
    ) -> None:
        marked = omit_collinear(data, columns, sample, constant=constant) + [CONSTANT] * constant
        self.columns = [column._replace(equation=name) for column in marked]
        live = [column for column in marked if not column.status]
        dummies = Dummies(live, key)
        is_dummy = dummies.flags
        self.regressors = Regressors(data, live[: len(live) - constant])
        others = [column for column in dummies.others if column != CONSTANT]
        self._rest = Equation(data, others, sample, name, constant=constant)
        self._count, self.width, self.block_width = dummies.count, len(live), self._rest.width
        self.root = np.zeros((self.width, self.width))
        self.root[is_dummy, : self._count] = np.eye(self._count)
        self.root[~is_dummy, self._count :] = self._rest.root
        factor = Regressors(data, columns).variables[key]
        parts = (rows_within(sample.rows, part) for part in self.regressors.parts(sample.rows))
        self._codes = np.concatenate([dummies.codes(factor.numbers(rows)).astype(np.int16) for rows in parts])

    def basis(self, part: slice) -> Floats:
        return self.basis_at(part)

    def basis_at(self, places: Rows) -> Floats:
        return np.vstack(
            [np.arange(self._count)[:, None] == self._codes[places], self._rest.basis_at(places)]
        )

    def index(self, theta: Floats, part: slice) -> Floats:
        effects: Floats = np.append(theta[: self._count], 0)[self._codes[part]]
        return effects + self._rest.index(theta[self._count :], part)

    def times(self, values: Floats, part: slice) -> Floats:
        return np.hstack([self._by_dummy(values, part), self._rest.times(values, part)])

    def products(self, weights: Floats, part: slice) -> Floats:
        rest = self.times(self._rest.basis(part) * weights, part)
        dummies = np.hstack([np.diag(self._by_dummy(weights[None], part)[0]), rest[:, : self._count].T])
        return np.vstack([dummies, rest])

    def _by_dummy(self, values: Floats, part: slice) -> Floats:
        codes = self._codes[part].astype(np.intp)
        sums = [np.bincount(codes, row, self._count + 1)[:-1] for row in values]
        return np.array(sums, float).reshape(len(values), self._count)
