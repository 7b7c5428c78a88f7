"""A normal outcome that is censored at known limits, or seen only when a probit selects it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError, insufficient_observations, not_implemented
from interp.estimation.estimates import Estimates, Model, Prediction, Request
from interp.estimation.likelihood import Equation, Likelihood
from interp.estimation.limits import LIMITED_STATISTICS, limited_prediction, limited_response
from interp.estimation.sample import Sample
from interp.stats.arrays import Array, Floats, Mask, Rows
from interp.stats.blockwise import Values, computed
from interp.stats.distributions import normal_cdf, special
from interp.stats.least_squares import factorize, solve
from interp.stats.newton import Limits, Maximum

_LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


def mills_ratio(z: Floats) -> Floats:
    """The inverse Mills ratio: the normal density over the distribution function."""
    ratio: Floats = np.sqrt(2 / np.pi) / special().erfcx(-z / np.sqrt(2))
    return ratio


class CensoredDensity(NamedTuple):
    """The indexes are the mean and the variance."""

    y: Values  # the limit, where it is censored
    sides: Array  # 1 if censored from below, -1 if from above, and otherwise 0

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats:
        sigma, sides = np.sqrt(indexes[1, 0]), self.sides[part]
        z = (self.y[part] - indexes[0]) / sigma
        values: Floats = -z * z / 2 - np.log(sigma) - _LOG_ROOT_TWO_PI
        censored = np.flatnonzero(sides != 0)
        values[censored] = special().log_ndtr((z * sides).take(censored))
        return values

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        variance, sides = indexes[1, 0], self.sides[part]
        sigma = np.sqrt(variance)
        z, censored = (self.y[part] - indexes[0]) / sigma, np.flatnonzero(sides != 0)
        # The slope of the log likelihood in -z, and minus its curvature.
        slope, curvature = z.copy(), np.ones(len(z))
        slope[censored] = -sides.take(censored) * mills_ratio((z * sides).take(censored))
        curvature[censored] = (slope * (slope - z)).take(censored)
        in_variance = (slope * z - (sides == 0)) / (2 * variance)
        crossed = (curvature * z + slope) / (2 * variance * sigma)
        own = crossed * z / (2 * sigma) + in_variance / variance
        return np.array([slope / sigma, in_variance]), np.array(
            [[curvature / variance, crossed], [crossed, own]]
        )


def tobit_maximum(
    equations: Sequence[Equation],
    density: CensoredDensity,
    sample: Sample,
    offset: Floats | None,
    limits: Limits,
) -> tuple[Likelihood, Maximum]:
    """From least squares that ignores the censoring, and in units of its residuals."""
    mean, raw = equations[0], density.y
    y = raw if offset is None else computed(len(raw), lambda places: raw[places] - offset[places])
    if len(y) <= mean.width:
        raise insufficient_observations()

    def fill(part: slice, out: Floats) -> None:
        out[:-1], out[-1] = mean.basis(part), y[part]

    factor = factorize(fill, len(y), mean.width + 1, sample.block_weights, centre=False)
    squares = solve(factor.triangle, np.ones(mean.width, bool))
    if squares.residual_ss <= 1e-24 * squares.model_ss:
        raise StataError(430, "convergence not achieved", hint="the regressors fit the outcome exactly")
    unit = np.sqrt(squares.residual_ss / factor.total_weight)
    likelihood = Likelihood(
        equations, density._replace(y=computed(len(y), lambda places: y[places] / unit)), sample
    )
    likelihood.root *= np.append(np.full(mean.width, unit), unit**2)
    likelihood.constant = -np.log(unit) * weighted_count(likelihood, density.sides == 0)
    return likelihood, likelihood.maximum(np.append(squares.slopes / unit, 1), limits)


def weighted_count(likelihood: Likelihood, flags: Mask) -> float:
    return likelihood.total(flags.__getitem__)


@dataclass(frozen=True, eq=False)
class _NormalModel(Model):
    """The first index is the mean of a normal outcome, whose spread follows from the others."""

    def sigma(self, fit: Estimates, indexes: Floats) -> Floats | float:
        raise NotImplementedError

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        if request.statistic not in LIMITED_STATISTICS:
            return self.response(fit, request.statistic)
        response = limited_response(request.statistic, request.argument)
        return lambda indexes: response(indexes[0], self.sigma(fit, indexes))

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic not in (*LIMITED_STATISTICS, "stdf"):
            return super().predict(fit, data, rows, statistic, argument)
        sigma = self.sigma(fit, fit.indexes(data, rows))
        if statistic == "stdf":
            return Prediction(np.hypot(fit.index_errors(data, rows), sigma), "S.E. of the forecast")
        return limited_prediction(fit, data, rows, statistic, argument, sigma)


@dataclass(frozen=True, eq=False)
class TobitModel(_NormalModel):
    offset_name: str = ""

    statistics = "XB STDP STDF Pr(string) E(string) YStar(string)"
    lacks = "SCores"

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        return data[self.offset_name].numbers(rows) if self.offset_name else 0.0

    def sigma(self, fit: Estimates, indexes: Floats) -> Floats:
        sigma: Floats = np.sqrt(indexes[1])
        return sigma


class SelectionDensity(NamedTuple):
    """The indexes are the outcome's mean, that of selection, atanh(rho) and ln(sigma)."""

    y: Values  # any number where it is not selected
    selected: Mask

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats:
        z, q = self._standardized(indexes, part)
        density = -z * z / 2 - indexes[3] - _LOG_ROOT_TWO_PI
        values: Floats = special().log_ndtr(q) + self.selected[part] * density
        return values

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        (z, q), seen = self._standardized(indexes, part), self.selected[part] * 1.0
        cosh, sinh, sigma = np.cosh(indexes[2, 0]), np.sinh(indexes[2, 0]), np.exp(indexes[3, 0])
        ratio, zero = mills_ratio(q), np.zeros(len(z))
        of_z = np.array([-seen / sigma, zero, zero, -z])
        of_q = sinh * of_z
        of_q[1], of_q[2] = seen * cosh - (1 - seen), seen * (indexes[1] * sinh + z * cosh)
        first = ratio * of_q - z * of_z
        first[3] -= seen
        second = ratio * (ratio + q) * of_q[:, None] * of_q + of_z[:, None] * of_z
        in_z, ratio = ratio * sinh - z, ratio * seen
        curvatures = {  # from the second derivatives of z and q themselves
            (0, 2): -ratio * cosh / sigma,
            (0, 3): in_z * seen / sigma,
            (1, 2): ratio * sinh,
            (2, 2): ratio * q,
            (2, 3): -ratio * cosh * z,
            (3, 3): in_z * z,
        }
        for (row, column), curvature in curvatures.items():
            second[row, column] = second[column, row] = second[row, column] - curvature
        return first, second

    def _standardized(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        """The outcome's error, and the probit of what happened to the row given that error."""
        selected, athrho = self.selected[part], indexes[2, 0]
        z = selected * (self.y[part] - indexes[0]) * np.exp(-indexes[3, 0])
        return z, np.where(selected, indexes[1] * np.cosh(athrho) + z * np.sinh(athrho), -indexes[1])


_SELECTION_LABELS = {
    "xbsel": "Linear prediction of {selection}",
    "psel": "Pr({selection})",
    "mills": "Inverse of Mills' ratio",
    "nshazard": "Inverse of Mills' ratio",
    "ycond": "E({outcome}|Zg>0)",
    "yexpected": "E({outcome}*|Pr({selection}))",
}


@dataclass(frozen=True, eq=False)
class SelectionModel(_NormalModel):
    is_twostep: bool  # the third index is then lambda, and there is no fourth

    statistics = (
        "XB STDP STDF XBSel STDPSel Pr(string) E(string) YStar(string) YCond YExpected NShazard Mills PSel"
    )
    lacks = "SCores"

    def sigma(self, fit: Estimates, indexes: Floats) -> Floats | float:
        return fit.scalar("sigma") if self.is_twostep else np.exp(indexes[3])

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        if self.is_twostep and request.statistic in LIMITED_STATISTICS:  # sigma has no standard error
            raise not_implemented(f"a margin of {request.statistic}() after heckman, twostep")
        return super().response_to(fit, request)

    def response(self, fit: Estimates, statistic: str) -> Callable[[Floats], Floats] | None:
        responses: dict[str, Callable[[Floats], Floats]] = {
            "xbsel": lambda indexes: indexes[1],
            "psel": lambda indexes: normal_cdf(indexes[1]),
            "mills": lambda indexes: mills_ratio(indexes[1]),
            "nshazard": lambda indexes: mills_ratio(indexes[1]),
            "ycond": self._given_selection,
            "yexpected": lambda indexes: normal_cdf(indexes[1]) * self._given_selection(indexes),
        }
        return responses.get(statistic) or super().response(fit, statistic)

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        outcome, selection, *_ = fit.equations
        if statistic == "stdpsel":
            return Prediction(fit.index_errors(data, rows, selection), f"S.E. of prediction of {selection}")
        values, label = super().predict(fit.with_results(depvar=outcome), data, rows, statistic, argument)
        label = _SELECTION_LABELS.get(statistic, "").format(outcome=outcome, selection=selection) or label
        return Prediction(values, label)

    def _given_selection(self, indexes: Floats) -> Floats:
        covariance = indexes[2] if self.is_twostep else np.tanh(indexes[2]) * np.exp(indexes[3])
        mean: Floats = indexes[0] + covariance * mills_ratio(indexes[1])
        return mean
