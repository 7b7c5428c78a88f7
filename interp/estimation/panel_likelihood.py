"""The Gaussian random-effects model, by maximum likelihood."""

import math
from typing import NamedTuple

import numpy as np

from interp.errors import StataError
from interp.estimation.panel import Components, Panels
from interp.estimation.span import Regression
from interp.stats.arrays import Floats, Ints
from interp.stats.blockwise import total
from interp.stats.grouping import sort_order
from interp.stats.least_squares import factorize_read, triangle_of
from interp.stats.newton import Limits, Maximum, NoAscent, Point, maximize

_TRIED = np.append(0, np.exp(np.arange(-6.0, 13)))  # ratios of sigma_u to sigma_e


class PanelMaximum(NamedTuple):
    regression: Regression
    components: Components
    log_likelihood: float


class ProfileLikelihood:
    """A function of sigma_u / sigma_e alone, since GLS gives the rest. Panels of one size are pooled."""

    def __init__(self, panels: Panels, y: Floats, x: Floats) -> None:
        self._span, self._y, self._x = panels.within.span, y, x
        self._sizes, self._counts = np.unique(panels.sizes, return_counts=True)
        by_size = np.split(sort_order([panels.sizes]), np.cumsum(self._counts)[:-1])
        self._roots = np.array([_root_of(panels, members) for members in by_size])

    def best_at(self, ratio: float) -> PanelMaximum:
        """At 0 it is least squares."""
        nobs, spreads = self._span.sample.nobs, 1 + self._sizes * ratio**2
        between = self._roots * np.sqrt(self._sizes / spreads)[:, None, None]
        span = self._span._replace(root=triangle_of(np.vstack([*between, self._span.root[1:]])))
        regression = span.regress(self._y, self._x)
        error = regression.rss / nobs
        value = -(nobs * (np.log(2 * math.pi * error) + 1) + self._counts @ np.log(spreads)) / 2
        return PanelMaximum(regression, Components(ratio**2 * error, error), float(value))

    def maximum(self, limits: Limits) -> Maximum:
        """A grid finds the higher peak, for there may be two."""
        start = max(_TRIED, key=self._value)
        try:
            return maximize(self, np.array([start]), limits)
        except NoAscent:
            raise StataError(430, "convergence not achieved") from None

    def at(self, theta: Floats) -> Point:
        ratio, step = theta[0], 1e-4 * abs(theta[0]) or 1e-6
        curvature = (self._slope(ratio - step) - self._slope(ratio + step)) / (2 * step)
        return Point(
            self._value(ratio),
            np.array([self._slope(ratio)]),
            np.array([[curvature]]),
            lambda direction: lambda length: self._value(ratio + length * direction[0]),
        )

    def reported(self, theta: Floats) -> Floats:
        return theta

    def _value(self, ratio: float) -> float:
        return self.best_at(ratio).log_likelihood

    def _slope(self, ratio: float) -> float:
        regression, (_, error), _ = self.best_at(ratio)
        precisions = self._sizes / (1 + self._sizes * ratio**2)
        squares = np.sum((self._roots @ regression.residual) ** 2, axis=(1, 2))
        return ratio * float(precisions @ (precisions * squares / error - self._counts))


def _root_of(panels: Panels, members: Ints) -> Floats:
    width = len(panels.within.span.columns)
    return factorize_read(
        lambda part: panels.means(members[part]), len(members), width, None, centre=False
    ).triangle


def information(panels: Panels, x: Floats, maximum: PanelMaximum) -> Floats:
    """Minus the Hessian in b, sigma_u and sigma_e."""
    (u, e), residual, within = maximum.components, maximum.regression.residual, panels.within.span.root[1:]

    def between(part: slice) -> tuple[Floats, Floats, Floats]:
        sizes, means = panels.sizes[part], panels.means(part)
        mean_x, residuals, totals = x.T @ means, residual[:, 0] @ means, sizes * u + e
        # In the two variances first. Each panel's total variance changes with them at these rates.
        rates = np.column_stack([sizes, np.ones(len(sizes))])
        return (
            (mean_x * (sizes / totals)) @ mean_x.T,
            (mean_x * (sizes * residuals / totals**2)) @ rates,
            (rates.T * (sizes * residuals**2 / totals**3 - 0.5 / totals**2)) @ rates,
        )

    of_b, crossed, of_variances = total(len(panels.sizes), between, len(x) + 8)
    within_x, within_residuals = within @ x, (within @ residual)[:, 0]
    of_b += within_x.T @ within_x / e
    crossed[:, 1] += within_x.T @ within_residuals / e**2
    of_variances[1, 1] += within_residuals @ within_residuals / e**3 - (panels.sizes - 1).sum() / (2 * e**2)
    chain = np.append(np.ones(x.shape[1]), 2 * np.sqrt([u, e]))
    whole: Floats = np.block([[of_b, crossed], [crossed.T, of_variances]]) * np.outer(chain, chain)
    return whole
