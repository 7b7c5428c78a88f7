"""Linear algebra on a model's columns, as they are or transformed, from one pass over the data.

Any linear combination of the columns, such as a fitted value or a residual, is a vector of *loadings* on
them. A matrix of loadings stands for several variables. Only a sandwich reads the data again.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.storage import NUMERIC_TYPES
from interp.data.variable import Variable
from interp.estimation.collinearity import with_omitted
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.design import Regressors
from interp.estimation.linear import is_rounding
from interp.estimation.sample import Sample
from interp.estimation.variance import Meat, Vce, score_products
from interp.stats.arrays import Floats, rows_within
from interp.stats.grouping import narrow_codes
from interp.stats.least_squares import (
    COLLINEARITY_TOLERANCE,
    Fill,
    factorize,
    independent_columns,
    sums_of_squares,
    triangle_of,
)
from interp.stats.wald import wald_statistic


class Regression(NamedTuple):
    b: Floats
    bread: Floats  # the variance of b for errors of variance 1
    influence: Floats  # loadings: what a unit of a row's residual adds to b
    residual: Floats  # loadings, in one column
    rss: float


class Span(NamedTuple):
    columns: tuple[Column, ...]  # distinct, and _cons first
    root: Floats  # triangular R, with R'R their weighted cross products
    block_at: Callable[[slice], Floats]  # a row for each column, for a block of the sample
    sample: Sample

    @classmethod
    def filled(cls, columns: Sequence[Column], fill: Fill, sample: Sample) -> "Span":
        """Of _cons and the columns that `fill` writes."""
        factor = factorize(fill, sample.size, len(columns), sample.block_weights)
        root = np.zeros((len(columns) + 1,) * 2)
        root[0], root[1:, 1:] = np.append(1, factor.means) * math.sqrt(factor.total_weight), factor.triangle

        def block_at(part: slice) -> Floats:
            block = np.empty((len(root), part.stop - part.start))
            block[0] = 1
            fill(part, block[1:])
            return block

        return cls((CONSTANT, *columns), root, block_at, sample)

    @classmethod
    def plain(cls, data: Dataset, columns: Sequence[Column], sample: Sample) -> "Span":
        regressors = Regressors(data, distinct_columns(columns))
        return cls.filled(
            regressors.columns, lambda part, out: regressors.fill(rows_within(sample.rows, part), out), sample
        )

    def flattened(self, squares: Floats) -> "Span":
        """With no variation in the columns after _cons that have kept next to none of their `squares`."""
        root = self.root.copy()
        root[1:, 1:] *= sums_of_squares(root[1:, 1:]) > COLLINEARITY_TOLERANCE * squares
        return self._replace(root=root)

    def of(self, *columns: Column) -> Floats:
        """The loadings of those columns that have no status."""
        return np.eye(len(self.columns))[:, [self.columns.index(each) for each in columns if not each.status]]

    def omitting(
        self, columns: Sequence[Column], *, constant: bool = True, in_order: bool = True
    ) -> list[Column]:
        """The columns, with those that repeat earlier ones, or else larger ones, marked omitted."""
        triangle = triangle_of(self.root[int(constant) :] @ self.of(*columns))
        return with_omitted(columns, independent_columns(triangle, in_order=in_order))

    def products(self, first: Floats, second: Floats) -> Floats:
        return (self.root @ first).T @ (self.root @ second)

    def squares(self, loadings: Floats) -> float:
        return float(np.sum((self.root @ loadings) ** 2))

    def centred_squares(self, loadings: Floats) -> float:
        return float(np.sum((self.root[1:] @ loadings) ** 2))

    def whitener(self, x: Floats) -> Floats:
        """T, with xT orthonormal."""
        return np.linalg.inv(triangle_of(self.root @ x)).astype(float, copy=False)

    def orthonormal(self, x: Floats) -> Floats:
        return x @ self.whitener(x)

    def fitted(self, y: Floats, x: Floats) -> Floats:
        basis = self.orthonormal(x)
        return basis @ self.products(basis, y)

    def residual(self, y: Floats, x: Floats) -> Floats:
        return y - self.fitted(y, x)

    def regress(self, y: Floats, x: Floats, z: Floats | None = None, kappa: float = 1.0) -> Regression:
        """Least squares, or with instruments `z` the k-class estimator, which is 2SLS at a `kappa` of 1."""
        explained = x if z is None else self.fitted(x, z)
        whitener = self.whitener(explained)
        rest = (x - explained) @ whitener
        inverse = whitener @ np.linalg.inv(np.eye(len(whitener)) + (1 - kappa) * self.products(rest, rest))
        b = inverse @ self.products(explained @ whitener + (1 - kappa) * rest, y)
        bread = inverse @ whitener.T
        return self.regression(y, x, b, bread, explained @ bread)

    def regression(self, y: Floats, x: Floats, b: Floats, bread: Floats, influence: Floats) -> Regression:
        """Where nothing but rounding is left, there is no error, and so no variance of any kind."""
        residual = y - x @ b
        has_error = not is_rounding(self.squares(residual), self.squares(y))
        return Regression(b[:, 0], bread, influence * has_error, residual, self.squares(residual) * has_error)

    def meat(self, z: Floats, residual: Floats, vce: Vce) -> Meat:
        """The variance of the sum of z times the residual, with no small-sample factor."""
        if vce.kind not in ("robust", "cluster"):
            return Meat(self.products(z, z) * self.squares(residual) / self.sample.nobs, None)

        def scores(part: slice) -> Floats:
            block = self.block_at(part)
            products: Floats = (z.T @ block) * (residual.T @ block)
            return products

        return score_products(scores, z.shape[1], self.sample, self.sample.block_weights, vce.cluster)

    def multiway_meat(self, z: Floats, residual: Floats, clusters: Sequence[Variable]) -> Floats:
        """By inclusion and exclusion. It need not be positive."""
        total = np.zeros((z.shape[1],) * 2)
        for size in range(1, len(clusters) + 1):
            for subset in combinations(clusters, size):
                cells = crossed_variable("", subset)
                total -= (-1) ** size * self.meat(z, residual, Vce("cluster", cells)).matrix
        return total


def crossed_variable(name: str, variables: Sequence[Variable]) -> Variable:
    """It tells apart the combinations of the variables' values, and is missing where any of them is."""
    if len(variables) == 1:
        return variables[0]
    codes = narrow_codes([each.sort_key() for each in variables])[0].astype(np.int32, copy=False)
    for each in variables:
        codes[each.missing()] = NUMERIC_TYPES["long"].missing
    return Variable(name, "long", codes, NUMERIC_TYPES["long"].format)


def distinct_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that a span needs, besides _cons."""
    return list(dict.fromkeys(each for each in columns if not each.status and each != CONSTANT))


def padded(columns: Sequence[Column], b: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """With zeros for the columns that have a status."""
    places = np.eye(len(columns))[:, [not column.status for column in columns]]
    whole = np.zeros((len(columns),) * 2)
    whole[np.ix_(places.any(axis=1), places.any(axis=1))] = (variance + variance.T) / 2
    return places @ b, whole


def joint_chi2(b: Floats, variance: Floats) -> float:
    """The Wald statistic that all of b are zero; missing unless all can be tested."""
    chi2, testable = wald_statistic(b, variance)
    return chi2 if testable.all() else math.nan


def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.nan
