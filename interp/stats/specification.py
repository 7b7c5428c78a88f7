"""Tests of a linear model's assumptions, from its residuals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Rows
from interp.stats.blockwise import Values, computed, total
from interp.stats.distributions import chi2_tail, f_tail
from interp.stats.least_squares import Solution, factorize, factorize_columns, regress_last
from interp.stats.ranks import midranks


class Test(NamedTuple):
    statistic: float
    df: int
    df_r: float | None = None  # None for chi-squared, or else this is an F test

    @property
    def p(self) -> float:
        if self.df_r is None:
            return float(chi2_tail(self.df, self.statistic))
        return float(f_tail(self.df, self.df_r, self.statistic))


def breusch_pagan(residuals: Values, z: Sequence[Values], weights: Values | None, form: str) -> Test:
    """Whether the variance depends on `z`. `form` is normal, iid or fstat; weights sum to N."""
    squares, nobs = (
        computed(len(residuals), lambda places: residuals[places] ** 2),
        _count(residuals, weights),
    )
    factor = factorize_columns([*z, squares], weights)
    fit = regress_last(factor)
    df = len(fit.slopes)
    if form == "fstat":
        return _f_test(fit.model_ss, df, fit.residual_ss, nobs - df - 1)
    if form == "iid":
        return Test(nobs * _r_squared(fit), df)
    return Test(fit.model_ss / (2 * factor.means[-1] ** 2), df)


def white(residuals: Values, x: Sequence[Values]) -> Test:
    """Whether the variance depends on the regressors, their squares and their products."""
    (first, second), means = np.triu_indices(len(x)), [each.mean() for each in x]

    def fill(part: slice, out: Floats) -> None:
        for row, each, mean in zip(out, x, means, strict=False):
            np.subtract(each[part], mean, out=row)
        out[len(x) : -1], out[-1] = out[first] * out[second], residuals[part] ** 2

    # A product that is constant but for rounding must not pass for a regressor.
    factor = factorize(fill, len(residuals), len(x) + len(first) + 1, None)
    is_flat = abs(factor.triangle).max(axis=0) < 1e-10 * abs(factor.means)
    factor.triangle[:, is_flat] = 0
    fit = regress_last(factor)
    return Test(len(residuals) * _r_squared(fit), len(fit.slopes))


def information_matrix(residuals: Values, x: Sequence[Values]) -> dict[str, Test]:
    """Cameron and Trivedi's (1990) three orthogonal parts of the test, and their total."""
    nobs = len(residuals)
    spread = np.sqrt(total(nobs, lambda part: np.sum(residuals[part] ** 2)) / nobs)

    def polynomials(places: Rows) -> tuple[Floats, Floats]:
        squares = (u := residuals[places] / spread) ** 2
        return u * (squares - 3), squares * (squares - 6) + 3

    def sums(part: slice) -> tuple[float, float, float]:
        skew, excess = polynomials(part)
        return float(skew @ skew), excess.sum(), float(excess @ excess)

    skew_squares, excess, excess_squares = total(nobs, sums)
    skew_fit = regress_last(
        factorize_columns([*x, computed(nobs, lambda places: polynomials(places)[0])], None)
    )
    parts = {
        "Heteroskedasticity": white(residuals, x),
        "Skewness": Test(nobs * (1 - np.divide(skew_fit.residual_ss, skew_squares)), len(skew_fit.slopes)),
        "Kurtosis": Test(np.divide(excess**2, excess_squares), 1),
    }
    joint = Test(sum(test.statistic for test in parts.values()), sum(test.df for test in parts.values()))
    return {**parts, "Total": joint}


def szroeter(residuals: Floats, z: Floats) -> Test:
    """Whether the variance rises or falls with one variable."""
    n, squares = len(residuals), residuals**2
    return Test(6 * n / (n**2 - 1) * (midranks(z).ranks @ squares / squares.sum() - (n + 1) / 2) ** 2, 1)


def reset(residuals: Values, x: Sequence[Values], bases: Sequence[Values], weights: Values | None) -> Test:
    """Ramsey's test that the second to fourth powers of `bases` add nothing to `x` and a constant."""
    ends = [(base.min(), base.max()) for base in bases]

    def fill(part: slice, out: Floats) -> None:
        for row, each in zip(out, x, strict=False):
            row[:] = each[part]
        for powers, base, (low, high) in zip(
            out[len(x) : -1].reshape(-1, 3, out.shape[1]), bases, ends, strict=True
        ):
            scaled = 2 * (base[part] - low) / (high - low or 1) - 1
            powers[0] = scaled * scaled
            powers[1], powers[2] = powers[0] * scaled, powers[0] * powers[0]
        out[-1] = residuals[part]

    fit = regress_last(factorize(fill, len(residuals), len(x) + 3 * len(bases) + 1, weights))
    df_r = _count(residuals, weights) - len(fit.slopes) - 1
    return _f_test(fit.model_ss, len(fit.slopes) - len(x), fit.residual_ss, df_r)


def _count(residuals: Values, weights: Values | None) -> int:
    return len(residuals) if weights is None else round(weights.sum())


def _r_squared(fit: Solution) -> float:
    return float(np.divide(fit.model_ss, fit.model_ss + fit.residual_ss))


def _f_test(explained: float, df: int, unexplained: float, df_r: float) -> Test:
    return Test(
        explained * df_r / (unexplained * df) if df and df_r > 0 and unexplained else np.nan, df, df_r
    )
