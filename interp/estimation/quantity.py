"""A function of the coefficients and the data, in the form that the delta method needs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.columns import CONSTANT, Column, Factor
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates
from interp.stats.arrays import Floats, Rows, count_rows, rows_within
from interp.stats.blockwise import part_of
from interp.stats.differences import Derivatives, Function, best_steps

# What stands in for variables, by `Factor.key`: a number, a share for each level, or a value for every row.
Setting: TypeAlias = Mapping[str, float | Mapping[int, float] | Floats]

_PROBED_ROWS = 64


class Index(NamedTuple):
    """A linear combination of columns: an equation's index, a lone coefficient, or a variable."""

    columns: tuple[Column, ...]
    positions: tuple[int, ...] = ()  # of its weights in b; a variable has none, and a weight of one
    has_offset: bool = False

    @classmethod
    def of(cls, fit: Estimates, positions: Sequence[int], *, has_offset: bool = False) -> "Index":
        return cls(tuple(fit.columns[each] for each in positions), tuple(positions), has_offset)

    def weights(self, fit: Estimates) -> Floats:
        return fit.b[list(self.positions)] if self.positions else np.ones(1)


class Quantity(NamedTuple):
    indexes: tuple[Index, ...]
    function: Function | None = None  # of the indexes; None if the quantity is its one index


class Design:
    """A quantity's columns under a setting: each is a multiple of a product of the variables left free.

    `levels` has those multiples for each index, a row for each of its columns. `slopes` has the same for the
    columns' derivatives in each of `varied`, which `proportional` multiplies by that variable.
    """

    def __init__(
        self,
        fit: Estimates,
        data: Dataset,
        quantity: Quantity,
        setting: Setting,
        varied: Sequence[str] = (),
        *,
        proportional: bool = False,
    ) -> None:
        self.fit, self.quantity, self._setting = fit, quantity, setting
        self._products: dict[tuple[Factor, ...], int] = {(): 0}
        placed = [
            [[self._place(column, key, proportional) for column in index.columns] for key in (None, *varied)]
            for index in quantity.indexes
        ]
        multiples = [np.array([self._multiples(each) for each in index]) for index in placed]
        self.levels, self.slopes = [each[0] for each in multiples], [each[1:] for each in multiples]
        self.generated = {key: held for key, held in setting.items() if isinstance(held, np.ndarray)}
        columns = [Column(factors) if factors else CONSTANT for factors in self._products]
        self.regressors = Regressors(data, columns, self.generated)
        pairs = zip(quantity.indexes, self.levels, strict=True)
        self._weights = np.array([index.weights(fit) @ levels for index, levels in pairs])

    def point(self, products: Floats, offset: Floats | float) -> Floats:
        """The indexes, from a block of `regressors`."""
        point: Floats = self._weights @ products
        for row, index in zip(point, self.quantity.indexes, strict=True):
            if index.has_offset:
                row += offset
        return point

    def steps(self, products: Floats, offset: Floats | float) -> Floats:
        """Steps for differencing, chosen on a few rows of a block."""
        if self.quantity.function is None:
            return np.ones(1)
        few = slice(None, None, max(products.shape[1] // _PROBED_ROWS, 1))
        point = self.point(products, offset)[:, few]
        typical = np.nan_to_num(abs(products[:, few])).mean(axis=1)
        errors = np.nan_to_num(self.fit.standard_errors)
        doubts = [
            errors[list(index.positions)] @ abs(levels) @ typical if index.positions else 0
            for index, levels in zip(self.quantity.indexes, self.levels, strict=True)
        ]
        scales = np.maximum(np.nan_to_num(abs(point)).mean(axis=1), doubts)
        return best_steps(self.quantity.function, point, scales)

    def gradients(self, products: Floats, offset: Floats | float) -> tuple[Floats, Floats]:
        """The quantity at each row of a block, and its derivatives, a row for each coefficient."""
        derivatives = Derivatives(
            self.quantity.function, self.point(products, offset), self.steps(products, offset)
        )
        gradients = np.zeros((len(self.fit.b), products.shape[1]))
        for number, index in enumerate(self.quantity.indexes):
            if index.positions:
                gradients[list(index.positions)] += self.levels[number] @ products * derivatives.first(number)
        return derivatives.value, gradients

    def _place(self, column: Column, varied: str | None, proportional: bool) -> tuple[float, int]:
        factors = [] if column.is_constant else [Factor(*factor[:3]) for factor in column.factors]
        multiple, free = 1.0, []
        if varied is not None:
            powers = [factor for factor in factors if factor.key == varied and factor.level is None]
            multiple = len(powers)
            if powers and not proportional:
                factors.remove(powers[0])
        for factor in factors:
            held = self._setting.get(factor.key)
            if held is None or isinstance(held, np.ndarray):
                free.append(factor)
            else:
                multiple *= _fixed_value(factor, held)
        return multiple, self._products.setdefault(tuple(free), len(self._products)) if multiple else 0

    def _multiples(self, placed: list[tuple[float, int]]) -> Floats:
        multiples = np.zeros((len(placed), len(self._products)))
        for row, (multiple, product) in enumerate(placed):
            multiples[row, product] = multiple
        return multiples


def offset_at(fit: Estimates, data: Dataset, quantity: Quantity, rows: Rows) -> Floats | float:
    is_used = any(index.has_offset for index in quantity.indexes)
    return fit.model.offset(data, rows) if fit.model and is_used else 0.0


def rowwise(fit: Estimates, data: Dataset, quantity: Quantity, rows: Rows) -> tuple[Floats, Floats]:
    """The quantity at each row, and its variance."""
    design, offset = Design(fit, data, quantity, {}), offset_at(fit, data, quantity, rows)
    values, variances = np.empty((2, count_rows(rows)))
    for part in design.regressors.parts(rows):
        products = design.regressors.matrix(rows_within(rows, part))
        values[part], gradients = design.gradients(products, part_of(offset, part))
        variances[part] = np.einsum("ij,ij->j", fit.V @ gradients, gradients)
    return values, variances


def _fixed_value(factor: Factor, held: float | Mapping[int, float]) -> float:
    if not isinstance(held, Mapping):
        return held if factor.level is None else float(held == factor.level)
    if factor.level is None:
        return sum(level * share for level, share in held.items())
    return held.get(factor.level, 0.0)
