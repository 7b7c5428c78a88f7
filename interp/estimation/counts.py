"""Models of counts: what Poisson and negative binomial fits predict, and the latter's likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.missing import MISSING, parse_number
from interp.errors import invalid_option, not_implemented
from interp.estimation.estimates import Estimates, Model, Prediction, Request
from interp.estimation.glm_model import GeneralizedModel
from interp.stats.arrays import Floats, Ints, Rows
from interp.stats.blockwise import Values
from interp.stats.distributions import special
from interp.stats.families import Family
from interp.stats.scans import has_fraction

# Past this 1/alpha, differences of gamma functions cancel, and Stirling's series has every digit.
_STIRLING_SIZE = 1000
_MOST_COUNTS = 10_000


def _probability(family: Family, argument: str) -> Callable[[Floats], Floats]:
    """Pr(y = n) for "n", and Pr(a <= y <= b) for "a, b", as a function of the indexes."""
    bounds = [parse_number(text) for text in argument.split(",")]
    low, high = bounds[0], bounds[-1]
    if low is None or high is None or len(bounds) > 2 or not 0 <= low < MISSING or low % 1:
        raise invalid_option("pr", "it takes a count, or two")

    def probability(indexes: Floats) -> Floats:
        mu = np.exp(indexes[0])
        through = family.cdf(np.array([high]), mu, 1, 1)[1] if high < MISSING else 1
        return through - family.cdf(np.array([low]), mu, 1, 1)[0]

    return probability


@dataclass(frozen=True, eq=False)
class PoissonModel(GeneralizedModel):
    statistics = (
        "N IR PR(string) XB STDP SCore PEARson DEViance Response Hat LEVerage Cooksd"
        " PARTial(string) RQuantile"
    )
    default_statistic = "n"
    default_note = "predicted number of events"
    mean_label = "Predicted number of events"

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        if request.statistic == "pr":
            return _probability(self.spec.distribution, request.argument)
        if request.statistic == "ir" and self.spec.offset and fit.uses_offset:
            raise not_implemented("a margin of ir, as opposed to n nooffset,")
        return self.response(fit, "n" if request.statistic == "ir" else request.statistic)

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        if request.statistic == "ir":
            rates = np.exp(fit.but(uses_offset=False).indexes(data, rows)[0])
            return [Prediction(rates, "Predicted incidence rate")]
        if request.statistic == "pr":
            values = _probability(self.spec.distribution, request.argument)(fit.indexes(data, rows))
            return [Prediction(values, f"Pr({self.spec.outcome}={request.argument})")]
        return super().predictions(fit, data, rows, request)


@dataclass(frozen=True, eq=False)
class NegativeBinomialModel(Model):
    """Predicts as a generalised linear model whose k is the estimated alpha."""

    at_alpha: PoissonModel

    statistics = PoissonModel.statistics
    default_statistic = PoissonModel.default_statistic
    default_note = PoissonModel.default_note

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        return self.at_alpha.offset(data, rows)

    def response(self, fit: Estimates, statistic: str) -> Callable[[Floats], Floats] | None:
        return self.at_alpha.response(fit, statistic)

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        if request.statistic == "pr":
            raise not_implemented("a margin of pr() after nbreg")
        return self.at_alpha.response_to(fit, request)

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        return self.at_alpha.predictions(fit, data, rows, request)


def _log_rising(y: Floats, size: float) -> Floats:
    """ln(gamma(y + size) / gamma(size) / size^y)"""
    if size < _STIRLING_SIZE:
        return np.asarray(special().gammaln(y + size) - special().gammaln(size) - y * np.log(size))
    end = y + size
    return (end - 0.5) * np.log1p(y / size) - y + (1 / end - 1 / size) / 12 - (end**-3 - size**-3) / 360


def _polygamma_rises(y: Floats, size: float) -> tuple[Floats, Floats]:
    """How the digamma and trigamma functions change from `size` to `y + size`."""
    end = y + size
    if size < _STIRLING_SIZE:
        return special().psi(end) - special().psi(size), special().zeta(2, end) - special().zeta(2, size)
    fall = y / size / end
    second, third, fourth = (end**-power - size**-power for power in (2, 3, 4))
    return np.log1p(y / size) + fall / 2 - second / 12 + fourth / 120, second / 2 + third / 6 - fall


class NegativeBinomialDensity(NamedTuple):
    """Variance mu + alpha mu^2. The indexes are ln(mu) and ln(alpha)."""

    y: Values
    # Counts repeat, and the gamma functions are slow. Empty unless the outcomes are whole and small.
    counts: Floats

    @classmethod
    def of(cls, y: Values) -> "NegativeBinomialDensity":
        largest = y.max()
        return cls(
            y, np.arange(0.0 if largest > min(len(y), _MOST_COUNTS) or has_fraction(y) else largest + 1)
        )

    def _counts_in(self, y: Floats) -> tuple[Floats, Ints | slice]:
        """Some counts, and where each row's is among them."""
        return (self.counts, y.astype(np.intp)) if len(self.counts) else (y, slice(None))

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats:
        y, (eta, log_alpha) = self.y[part], indexes
        size, (counts, places) = np.exp(-log_alpha[0]), self._counts_in(y)
        ways = (_log_rising(counts, size) - special().gammaln(counts + 1))[places]
        values: Floats = ways + y * eta - (y + size) * np.log1p(np.exp(eta + log_alpha))
        return values

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        y, (eta, log_alpha) = self.y[part], indexes
        mu, size, (counts, places) = np.exp(eta), np.exp(-log_alpha[0]), self._counts_in(y)
        spread = mu / size
        in_eta = (y - mu) / (1 + spread)
        digammas, trigammas = (each[places] for each in _polygamma_rises(counts, size))
        tail = size * (np.log1p(spread) - digammas)
        crossed = in_eta * spread / (1 + spread)
        in_alpha = tail - mu / (1 + spread) - size**2 * trigammas + crossed
        return np.array([in_eta, tail + in_eta]), np.array(
            [[mu * (1 + y / size) / (1 + spread) ** 2, crossed], [crossed, in_alpha]]
        )
