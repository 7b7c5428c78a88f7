"""Tests that residuals are unrelated to their own past. What is absent is NaN."""

from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Rows
from interp.stats.blockwise import Reader, Values, computed, total
from interp.stats.least_squares import Solution, factorize_read, regress_last
from interp.stats.specification import Test


def durbin_watson(residuals: Values, lagged: Values) -> float:
    def sums(part: slice) -> tuple[float, float]:
        block = residuals[part]
        return np.nansum((block - lagged[part]) ** 2), np.nansum(block**2)

    return float(np.divide(*total(len(residuals), sums)))


class Auxiliary(NamedTuple):
    """A regression of residuals on some regressors and on their own lags."""

    solution: Solution
    regressors: int
    lags: int
    nobs: int
    df_r: int

    @classmethod
    def of(cls, at: Reader, count: int, regressors: int, lags: int, *, constant: bool) -> "Auxiliary":
        """`at` has the regressors, the lags and the residuals. Rows with an absent lag are left out."""

        def known(places: Rows) -> Floats:
            block = at(places)
            return np.where(np.isnan(block), 0, block)

        width = regressors + lags + 1
        complete = computed(count, lambda places: np.where(np.isnan(at(places)).any(axis=0), 0.0, 1.0))
        if (nobs := int(complete.sum())) <= width:
            raise np.linalg.LinAlgError
        solution = regress_last(factorize_read(known, count, width, complete, centre=constant))
        return cls(solution, regressors, lags, nobs, nobs - len(solution.slopes) - constant)

    def breusch_godfrey(self) -> Test:
        """Chi-squared, though `df_r` is there for the small-sample form."""
        r2 = np.divide(self.solution.model_ss, self.solution.model_ss + self.solution.residual_ss)
        return Test(self.nobs * r2, self.lags, self.df_r)

    def durbin_alternative(self) -> Test:
        """The Wald test of the lags."""
        effects = np.linalg.solve(self.solution.inverse_root, self.solution.slopes)[self.regressors :]
        return Test(np.divide(effects @ effects * self.df_r, self.solution.residual_ss), self.lags, self.df_r)
