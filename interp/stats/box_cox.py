"""The Box-Cox model, with its coefficients and variance concentrated out of the likelihood."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from interp.stats.arrays import Floats, Rows
from interp.stats.blockwise import Reader, Values, part_of, total
from interp.stats.least_squares import Factor, factorize_read, regress_last
from interp.stats.newton import Point

_STEPS = (1e-3, 1e-2, 0.1, 1.0)
_ROUNDING = 1e-11  # a smaller share of the likelihood has under four true digits


def box_cox(values: Floats, power: float) -> Floats:
    return np.expm1(power * np.log(values)) / power if abs(power) > 1e-10 else np.log(values)


def inverse_box_cox(values: Floats, power: float) -> Floats:
    return np.exp(np.log1p(power * values) / power if abs(power) > 1e-10 else values)


@dataclass(frozen=True)
class BoxCox:
    """An objective for `maximize`. Its parameters are the powers: lambda then theta, or the only one."""

    read: Reader  # the plain regressors, those to transform, and the outcome
    nobs: int  # rows
    plain: int
    transformed: int
    weights: Values | None  # summing to N
    form: str  # lhsonly, rhsonly, lambda or theta
    constant: bool

    def columns(self, powers: Floats, places: Rows) -> Floats:
        """Those of `read`, as the model has them."""
        block = self.read(places)
        outcome = block[-1] if self.form == "rhsonly" else box_cox(block[-1], powers[-1])
        return np.vstack([block[: self.plain], box_cox(block[self.plain : -1], powers[0]), outcome])

    def factor(self, powers: Floats) -> Factor:
        at, width = partial(self.columns, powers), self.plain + self.transformed + 1
        return factorize_read(at, self.nobs, width, self.weights, centre=self.constant)

    def log_likelihood(self, powers: Floats) -> float:
        factor = self.factor(powers)
        if not np.isfinite(factor.triangle).all():
            return math.nan
        variance = regress_last(factor).residual_ss / factor.total_weight
        stretch = 0 if self.form == "rhsonly" else (powers[-1] - 1) * self._sum_of_logs
        return float(stretch - factor.total_weight * (np.log(2 * math.pi * variance) + 1) / 2)

    @cached_property
    def _sum_of_logs(self) -> float:
        weights = 1.0 if self.weights is None else self.weights
        return total(
            self.nobs, lambda part: float(np.sum(np.log(self.read(part)[-1]) * part_of(weights, part)))
        )

    def at(self, theta: Floats) -> Point:
        value, axes = self.log_likelihood(theta), np.eye(len(theta))

        def derivatives(direction: Floats) -> tuple[float, float]:
            """The first and second, from five points, as far apart as a flat likelihood needs."""
            for step in _STEPS:
                far_back, back, on, far_on = (
                    self.log_likelihood(theta + k * step * direction) for k in (-2, -1, 1, 2)
                )
                bend = (16 * (on + back) - (far_on + far_back) - 30 * value) / 12
                if not abs(bend) < _ROUNDING * abs(value):
                    break
            return (8 * (on - back) - (far_on - far_back)) / (12 * step), bend / step**2

        gradient, curvatures = np.array([derivatives(axis) for axis in axes]).T
        hessian = np.diag(curvatures)
        if len(theta) == 2:
            hessian[0, 1] = hessian[1, 0] = (derivatives(np.ones(2))[1] - curvatures.sum()) / 2
        return Point(
            value, gradient, -hessian, lambda way: lambda step: self.log_likelihood(theta + step * way)
        )

    def reported(self, theta: Floats) -> Floats:
        return theta
