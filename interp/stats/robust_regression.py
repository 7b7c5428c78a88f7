"""Huber and then biweight iterations (Li, 1985), with the pseudovalues of Street, Carroll and Ruppert.

A block has a row for each regressor but the constant, and then the outcome.
"""

from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Rows
from interp.stats.blockwise import Reader, Values, assembled, computed, total
from interp.stats.least_squares import factorize_read, solve

_HUBER_TOLERANCE = 0.05
_NORMAL_MAD = 0.6745


class Step(NamedTuple):
    kind: str  # Huber or Biweight
    change: float  # the largest, in any weight


class Line(NamedTuple):
    slopes: Floats
    intercept: float

    @classmethod
    def of(cls, at: Reader, count: int, width: int, weights: Values | None) -> "Line":
        factor = factorize_read(at, count, width, weights, centre=True)
        slopes = solve(factor.triangle, np.ones(width - 1, bool)).slopes
        return cls(slopes, factor.means[-1] - slopes @ factor.means[:-1])

    def residuals(self, block: Floats) -> Floats:
        residuals: Floats = block[-1] - self.slopes @ block[:-1] - self.intercept
        return residuals


class Weighting(NamedTuple):
    kind: str
    line: Line
    deviation: float  # the median absolute one, of the line's residuals
    reach: float

    def weights(self, block: Floats) -> Floats:
        residuals = self.line.residuals(block)
        if self.kind == "Huber":
            return np.minimum(1, 2 * self.deviation / abs(residuals))
        return np.square(np.maximum(1 - (residuals / self.reach) ** 2, 0))


class RobustFit(NamedTuple):
    weighting: Weighting
    line: Line
    stretch: float
    log: list[Step]
    converged: bool

    def pseudovalues(self, block: Floats) -> Floats:
        """Least squares on these gives the coefficients and their variance."""
        values: Floats = block[-1] + self.line.residuals(block) * (
            self.stretch * self.weighting.weights(block) - 1
        )
        return values


def fit_robust(
    at: Reader, count: int, width: int, tune: float, tolerance: float, iterations: int
) -> RobustFit:
    """LinAlgError says that too little is left."""
    line, log, kind, converged = Line.of(at, count, width, None), list[Step](), "Huber", False
    largest, before = computed(count, lambda places: abs(at(places)[-1])).max(), None

    def changes(places: Rows) -> Floats:
        return np.abs(weighting.weights(block := at(places)) - (before.weights(block) if before else 1))

    while not converged and len(log) < iterations:
        if not (deviation := _median_deviation(line, at, count)) > 1e-13 * largest:
            raise np.linalg.LinAlgError
        weighting = Weighting(kind, line, deviation, tune * 4.685 / 7 * deviation / _NORMAL_MAD)
        log.append(Step(kind, float(computed(count, changes).max())))
        before, line = weighting, Line.of(at, count, width, _weights(weighting, at, count))
        converged = kind == "Biweight" and log[-1].change <= tolerance
        if log[-1].change <= _HUBER_TOLERANCE:
            kind = "Biweight"

    def sums(part: slice) -> tuple[float, int]:
        squares = np.minimum((line.residuals(block := at(part)) / weighting.reach) ** 2, 1)
        return np.sum((1 - squares) * (1 - 5 * squares)) / count, int(
            np.count_nonzero(weighting.weights(block))
        )

    slope, weighted = total(count, sums, width)
    return RobustFit(
        weighting, line, (1 + np.divide(width, weighted) * (1 - slope) / slope) / slope, log, converged
    )


def _weights(weighting: Weighting, at: Reader, count: int) -> Values:
    return computed(count, lambda places: weighting.weights(at(places)))


def _median_deviation(line: Line, at: Reader, count: int) -> float:
    residuals = assembled(count, lambda part: line.residuals(at(part)))
    residuals -= np.median(residuals, overwrite_input=True)
    return float(np.median(np.abs(residuals, out=residuals), overwrite_input=True))
