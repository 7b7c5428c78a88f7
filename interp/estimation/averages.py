"""Averages of a quantity and of its slopes over rows, with their derivatives in the coefficients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.collinearity import factor_columns
from interp.estimation.columns import Column
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates
from interp.estimation.quantity import Design, Quantity, Setting, offset_at
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Mask, Rows, row_numbers
from interp.stats.blockwise import part_of, whole
from interp.stats.differences import Derivatives, LogDerivatives

_NEGLIGIBLE = 1e-7


class Averages(NamedTuple):
    """Each has a row for each average."""

    values: Floats
    jacobian: Floats
    gaps: Floats  # how far each moves in the directions that the data do not determine

    @classmethod
    def stacked(cls, parts: Sequence["Averages"]) -> "Averages":
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    @property
    def estimable(self) -> Mask:
        return np.isfinite(self.values) & ~self.gaps.any(axis=1)

    def take(self, rows: Sequence[int]) -> "Averages":
        return Averages(*(array[list(rows)] for array in self))

    def combined(self, weights: Floats) -> "Averages":
        """Linear combinations, a row of weights for each."""
        known = np.isfinite(self.values)
        values = np.where(
            weights[:, ~known].any(axis=1), np.nan, _product(weights[:, known], self.values[known], 1e-14)
        )
        return Averages(
            values, _product(weights, np.nan_to_num(self.jacobian), 1e-14), _product(weights, self.gaps)
        )


class Population:
    """The rows that margins average over. `directions` come from `undetermined_directions`."""

    def __init__(self, fit: Estimates, data: Dataset, sample: Sample, directions: Floats) -> None:
        self.fit, self.data, self.sample = fit, data, sample
        self._shares = sample.shares
        self._directions = directions
        self._means: dict[Column, float] = {}

    def within(self, members: Mask) -> "Population":
        return Population(self.fit, self.data, self.sample.where(members), self._directions)

    def average(
        self,
        quantity: Quantity,
        setting: Setting,
        varied: Sequence[str] = (),
        *,
        logarithm: bool = False,
        proportional: bool = False,
    ) -> Averages:
        """The mean of the quantity or its logarithm, or else of its slope in each of `varied`."""
        design = Design(self.fit, self.data, quantity, setting, varied, proportional=proportional)
        rows, regressors = self.sample.rows, design.regressors
        offset = offset_at(self.fit, self.data, quantity, rows)
        is_linear = quantity.function is None and not logarithm and not design.generated
        if is_linear or (len(regressors.columns) == 1 and not isinstance(offset, np.ndarray)):
            # One row stands for them all.
            offset = float(whole(self._shares) @ offset) if isinstance(offset, np.ndarray) else offset
            products = self.means(regressors.columns)[:, None]
            totals = _totals(design, products, offset, np.ones(1), design.steps(products, offset), logarithm)
        else:
            spread = slice(None, None, max(self.sample.size // 64, 1))
            steps = design.steps(regressors.matrix(_spread(rows, spread)), part_of(offset, spread))

            def total(block: Floats, part: slice) -> Floats:
                return _totals(design, block, part_of(offset, part), self._shares[part], steps, logarithm)

            totals = regressors.add_up(total, rows)
        jacobian = totals[:, 1:]
        return Averages(totals[:, 0], jacobian, _product(np.nan_to_num(jacobian), self._directions))

    def means(self, columns: Sequence[Column]) -> Floats:
        new = [column for column in columns if column not in self._means and not column.is_constant]
        if new:
            sums = Regressors(self.data, new).add_up(lambda x, part: x @ self._shares[part], self.sample.rows)
            self._means |= zip(new, sums.tolist(), strict=True)
        return np.array([self._means.get(column, 1.0) for column in columns])


def undetermined_directions(fit: Estimates, data: Dataset, sample: Sample) -> Floats:
    """A column for each change in b that omitted levels and empty cells leave without effect on the fit."""
    directions = []
    for positions in fit.equations.values():
        constants = [each for each in positions if fit.columns[each].is_constant]
        live = [each for each in positions if not fit.columns[each].status and each not in constants]
        dead = [
            each
            for each in positions
            if fit.columns[each].status in ("omitted", "empty") and fit.columns[each].is_categorical
        ]
        if not dead or any(fit.columns[each].status for each in constants):
            continue
        factor = factor_columns(
            data, [fit.columns[each] for each in live + dead], sample, centre=bool(constants)
        )
        count, norms = len(live), np.linalg.norm(factor.triangle, axis=0)
        slopes = np.linalg.lstsq(
            factor.triangle[:, :count] / norms[:count].clip(1e-300), factor.triangle[:, count:]
        )[0]
        slopes = np.where(abs(slopes) > _NEGLIGIBLE * norms[count:], slopes, 0) / norms[:count, None].clip(
            1e-300
        )
        block = np.zeros((len(fit.b), len(dead)))
        block[live], block[dead] = -slopes, np.eye(len(dead))
        if constants:
            block[constants[0]] = -_product(factor.means, block[live + dead])
        directions.append(block)
    return np.hstack([np.zeros((len(fit.b), 0)), *directions])


def _product(left: Floats, right: Floats, tolerance: float = _NEGLIGIBLE) -> Floats:
    """A matrix product in which terms that cancel leave exactly zero."""
    product = left @ right
    return np.where(abs(product) > tolerance * (abs(left) @ abs(right)), product, 0.0)


def _spread(rows: Rows, every: slice) -> Rows:
    return (
        np.arange(rows.start, rows.stop, every.step) if isinstance(rows, slice) else row_numbers(rows)[every]
    )


def _totals(
    design: Design, products: Floats, offset: Floats | float, shares: Floats, steps: Floats, logarithm: bool
) -> Floats:
    """A block's part of each average, and then of its derivatives in b."""
    fit, indexes = design.fit, design.quantity.indexes
    kind = LogDerivatives if logarithm else Derivatives
    derivatives = kind(design.quantity.function, design.point(products, offset), steps)
    count = len(design.slopes[0])
    totals = np.zeros((max(count, 1), 1 + len(fit.b)))
    fixed = [all(column.status for column in index.columns) for index in indexes]  # as is mlogit's base
    estimated = [
        (number, np.add(index.positions, 1))
        for number, index in enumerate(indexes)
        if index.positions and not fixed[number]
    ]
    if not count:
        totals[0, 0] = shares @ (np.log(derivatives.value) if logarithm else derivatives.value)
        for number, places in estimated:
            totals[0, places] += design.levels[number] @ (products @ (shares * derivatives.first(number)))
        return totals
    for moved, index in enumerate(indexes):
        if fixed[moved] or not design.slopes[moved].any():
            continue
        # The slope is the sum, over indexes, of the function's derivative times the index's own slope.
        weights = index.weights(fit) @ design.slopes[moved]
        sums, index_slopes = products @ (shares * derivatives.first(moved)), weights @ products
        totals[:, 0] += weights @ sums
        if index.positions:
            totals[:, np.add(index.positions, 1)] += design.slopes[moved] @ sums
        for number, places in estimated:
            curved = index_slopes * (shares * derivatives.second(moved, number))
            totals[:, places] += curved @ products.T @ design.levels[number].T
    return totals
