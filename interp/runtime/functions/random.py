"""Random-number functions. A row whose parameters are missing or out of range is missing, and draws nothing.

runiform(), runiformint(), rnormal(), rweibull() and rbinomial(1, p) give Stata's draws. The rest invert one
uniform a row, and may not.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from interp.errors import StataError
from interp.runtime.functions import function
from interp.runtime.scope import Scope
from interp.stats import variates
from interp.stats.arrays import Floats
from interp.stats.distributions import special
from interp.stats.grouping import run_starts

_SMALL_MEAN = 30


def _where_valid(scope: Scope, valid: Any, draw: Callable[..., Floats], *parameters: Any) -> Any:
    """`draw` takes the number of valid rows, then their parameters."""
    size = scope.size
    count = 1 if size is None else size
    if count and (valid.all() if isinstance(valid, np.ndarray) else valid):
        values = draw(count, *parameters)
    else:
        values = np.full(count, np.nan)
        if count and np.any(valid):
            chosen = (each[valid] if isinstance(each, np.ndarray) else each for each in parameters)
            values[valid] = draw(int(valid.sum()), *chosen)
    return values[0] if size is None else values


def _inverted(scope: Scope, valid: Any, quantile: Callable[..., Any], *parameters: Any) -> Any:
    def draw(count: int, *chosen: Any) -> Floats:
        values: Floats = quantile(scope.session.stream.draw(variates.uniform, count), *chosen)
        return values

    return _where_valid(scope, valid, draw, *parameters)


def _is_known(number: Any) -> Any:
    return number == number


def _is_count(number: Any) -> Any:
    return (number >= 1) & (number % 1 == 0)


def _count_quantile(family: str, u: Floats, *parameters: Any) -> Any:
    """The quantiles of a discrete family in scipy.stats, from a table where every row shares one."""
    import scipy.stats

    distribution = getattr(scipy.stats, family)
    if len(u) > 100 and not any(isinstance(each, np.ndarray) for each in parameters):
        low, high = distribution.ppf([u.min(), u.max()], *parameters)
        if high - low < len(u):
            return low + np.searchsorted(distribution.cdf(np.arange(low, high), *parameters), u)
    return distribution.ppf(u, *parameters)


def _counted_up(u: Floats, mass: Any, ratio: Callable[[int], Any]) -> Floats:
    """Quantiles for a small mean, by adding up masses: `mass` at 0, then each `ratio(k)` times the last."""
    counts, total = np.zeros(len(u)), mass
    for k in range(1, 5 * _SMALL_MEAN):
        if not (beyond := u > total).any():
            break
        counts += beyond
        mass = mass * ratio(k)
        total = total + mass
    return counts


@function("runiform uniform", "|nn", scoped=True, ordered=True)
def runiform(scope: Scope, *limits: Any) -> Any:
    if not limits and type(scope.rows) is int:
        return scope.session.stream.draw_one(variates.uniform)
    if not limits:
        return _inverted(scope, True, lambda u: u)
    if len(limits) == 1:
        raise StataError(198, "invalid syntax", "runiform", "runiform() takes two limits or none")
    return _inverted(scope, limits[0] <= limits[1], lambda u, low, high: low + (high - low) * u, *limits)


@function("runiformint", "nn", scoped=True, ordered=True)
def runiformint(scope: Scope, low: Any, high: Any) -> Any:
    def draw(count: int, low: Any, span: Any) -> Floats:
        spans = np.broadcast_to(span, count)
        bounds = [*run_starts([spans]).tolist(), count]
        values = np.zeros(count)
        for start, stop in pairwise(bounds):
            if top := int(spans[start]):
                values[start:stop] = scope.session.stream.draw(variates.WholeUpTo(top), stop - start)
        values += low
        return values

    low, high = np.trunc(low), np.trunc(high)
    return _where_valid(scope, (low <= high) & (low >= -(2**53)) & (high <= 2**53), draw, low, high - low)


@function("rnormal", "|nn", scoped=True, ordered=True)
def rnormal(scope: Scope, *parameters: Any) -> Any:
    if not parameters and isinstance(scope.rows, int):
        return scope.session.stream.draw_one(variates.normal)
    if not parameters and (size := scope.size):
        return scope.session.stream.draw(variates.normal, size)

    def draw(count: int, mean: Any, sd: Any) -> Floats:
        values: Floats = mean + sd * scope.session.stream.draw(variates.normal, count)
        return values

    mean, sd = parameters + (0.0, 1.0)[len(parameters) :]
    return _where_valid(scope, _is_known(mean) & (sd >= 0), draw, mean, sd)


@function("rexponential", "n", scoped=True, ordered=True)
def rexponential(scope: Scope, scale: Any) -> Any:
    return _inverted(scope, scale > 0, lambda u, scale: -scale * np.log(u), scale)


@function("rlaplace", "nn", scoped=True, ordered=True)
def rlaplace(scope: Scope, mean: Any, scale: Any) -> Any:
    def quantile(u: Floats, mean: Any, scale: Any) -> Any:
        return mean - scale * np.sign(u - 0.5) * np.log(2 * np.minimum(u, 1 - u))

    return _inverted(scope, _is_known(mean) & (scale > 0), quantile, mean, scale)


@function("rlogistic", "|nn", scoped=True, ordered=True)
def rlogistic(scope: Scope, *parameters: Any) -> Any:
    mean, scale = (0.0, 1.0)[: 2 - len(parameters)] + parameters  # a lone parameter is the scale
    valid = _is_known(mean) & (scale > 0)
    return _inverted(scope, valid, lambda u, mean, scale: mean + scale * np.log(u / (1 - u)), mean, scale)


@function("rcauchy", "nn", scoped=True, ordered=True)
def rcauchy(scope: Scope, centre: Any, scale: Any) -> Any:
    valid = _is_known(centre) & (scale > 0)
    return _inverted(scope, valid, lambda u, a, b: a + b * np.tan(np.pi * (u - 0.5)), centre, scale)


@function("rweibull", "nn|n", scoped=True, ordered=True)
def rweibull(scope: Scope, shape: Any, scale: Any, start: Any = 0.0) -> Any:
    valid = (shape > 0) & (scale > 0) & _is_known(start)
    return _inverted(scope, valid, lambda u, a, b, g: g + b * (-np.log(u)) ** (1 / a), shape, scale, start)


@function("rweibullph", "nn|n", scoped=True, ordered=True)
def rweibullph(scope: Scope, shape: Any, hazard: Any, start: Any = 0.0) -> Any:
    valid = (shape > 0) & (hazard > 0) & _is_known(start)
    return _inverted(scope, valid, lambda u, a, b, g: g + (-np.log(u) / b) ** (1 / a), shape, hazard, start)


@function("rgamma", "nn", scoped=True, ordered=True)
def rgamma(scope: Scope, shape: Any, scale: Any) -> Any:
    valid = (shape > 0) & (scale > 0)
    return _inverted(scope, valid, lambda u, a, b: b * special().gammaincinv(a, u), shape, scale)


@function("rchi2", "n", scoped=True, ordered=True)
def rchi2(scope: Scope, df: Any) -> Any:
    return rgamma(scope, df / 2, 2.0)


@function("rbeta", "nn", scoped=True, ordered=True)
def rbeta(scope: Scope, a: Any, b: Any) -> Any:
    return _inverted(scope, (a > 0) & (b > 0), lambda u, a, b: special().betaincinv(a, b, u), a, b)


@function("rt", "n", scoped=True, ordered=True)
def rt(scope: Scope, df: Any) -> Any:
    return _inverted(scope, df >= 1, lambda u, df: special().stdtrit(df, u), df)


@function("rigaussian", "nn", scoped=True, ordered=True)
def rigaussian(scope: Scope, mean: Any, shape: Any) -> Any:
    from scipy.stats import invgauss

    valid = (mean > 0) & (shape > 0)
    return _inverted(scope, valid, lambda u, m, a: invgauss.ppf(u, m / a, scale=a), mean, shape)


@function("rbinomial", "nn", scoped=True, ordered=True)
def rbinomial(scope: Scope, trials: Any, p: Any) -> Any:
    def quantile(u: Floats, trials: Any, p: Any) -> Any:
        rarer = np.minimum(p, 1 - p)  # Stata counts whichever of successes and failures is the rarer
        if np.all(trials * rarer <= _SMALL_MEAN):
            odds = rarer / (1 - rarer)
            counted = _counted_up(u, np.exp(trials * np.log1p(-rarer)), lambda k: odds * (trials - k + 1) / k)
            count = np.minimum(counted, trials)  # the masses may add up to just under 1
        else:
            count = _count_quantile("binom", u, trials, rarer)
        return np.where(p > 0.5, trials - count, count)

    return _inverted(scope, _is_count(trials) & (p >= 0) & (p <= 1), quantile, trials, p)


@function("rpoisson", "n", scoped=True, ordered=True)
def rpoisson(scope: Scope, mean: Any) -> Any:
    def quantile(u: Floats, mean: Any) -> Any:
        if np.all(mean <= _SMALL_MEAN):
            return _counted_up(u, np.exp(-mean), lambda k: mean / k)
        return _count_quantile("poisson", u, mean)

    return _inverted(scope, (mean > 0) & (mean <= 1e11), quantile, mean)


@function("rnbinomial", "nn", scoped=True, ordered=True)
def rnbinomial(scope: Scope, successes: Any, p: Any) -> Any:
    valid = (successes > 0) & (p > 0) & (p < 1)
    return _inverted(scope, valid, lambda u, *rest: _count_quantile("nbinom", u, *rest), successes, p)


@function("rhypergeometric", "nnn", scoped=True, ordered=True)
def rhypergeometric(scope: Scope, size: Any, marked: Any, drawn: Any) -> Any:
    valid = _is_count(size) & _is_count(marked) & _is_count(drawn) & (marked < size) & (drawn < size)
    return _inverted(
        scope, valid, lambda u, *rest: _count_quantile("hypergeom", u, *rest), size, marked, drawn
    )
