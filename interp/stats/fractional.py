"""Fractional polynomials (Royston and Altman, 1994)."""

import math
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats
from interp.stats.distributions import chi2_tail, f_tail

POWERS = (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0)
Powers = tuple[float, ...]


class Scale(NamedTuple):
    """X = (x + shift) / divisor"""

    shift: float = 0.0
    divisor: float = 1.0

    @classmethod
    def automatic(cls, x: Floats) -> "Scale":
        """Makes x positive, and its range near 1."""
        distinct = np.unique(x)
        if len(distinct) < 2:
            return cls()
        shift = 0.0 if distinct[0] > 0 else float(np.diff(distinct).min() - distinct[0])
        return cls(shift, 10.0 ** math.trunc(math.log10(distinct[-1] - distinct[0])))

    def of(self, x: Floats) -> Floats:
        return (x + self.shift) / self.divisor


def fractional_powers(x: Floats, powers: Powers) -> Floats:
    return np.reshape(
        [fractional_power(x, powers, index) for index in range(len(powers))], (len(powers), len(x))
    )


def fractional_power(x: Floats, powers: Powers, index: int) -> Floats:
    """x to one of the powers, where power 0 is ln(x) and each repeat of a power multiplies by ln(x)."""
    if index and powers[index] == powers[index - 1]:
        return fractional_power(x, powers, index - 1) * np.log(x)
    return x ** powers[index] if powers[index] else np.log(x)


def deviance_p(difference: float, df: int, nobs: float, df_r: float | None) -> float:
    """By chi-squared, or by F for a normal model, which has a `df_r`."""
    if df_r is None:
        return float(chi2_tail(df, max(difference, 0)))
    return float(f_tail(df, df_r, np.expm1(max(difference, 0) / nobs) * df_r / df))
