"""Regression with first-order autoregressive errors, by the methods of Prais-Winsten and Cochrane-Orcutt.

`follows` marks the rows whose period comes straight after that of the row before.
"""

from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Mask, Rows, row_numbers
from interp.stats.blockwise import Reader, Values, computed
from interp.stats.least_squares import factorize_read, triangle_of
from interp.stats.serial_correlation import durbin_watson

RHO_METHODS = ("REGress", "FREG", "TSCorr", "DW", "THeil", "NAGar")


def quasi_differenced(values: Values, follows: Mask, rho: float, *, keep_first: bool) -> Reader:
    """A variable with the autocorrelation taken out. The first period of a run is scaled or missing."""
    scale = np.sqrt(1 - rho**2) if keep_first else np.nan

    def at(places: Rows) -> Floats:
        now = values[places]
        return np.where(follows[places], now - rho * values[_before(places)], now * scale)

    return at


def run_durbin_watson(residuals: Values, follows: Mask) -> float:
    lagged = computed(
        len(follows), lambda places: np.where(follows[places], residuals[_before(places)], np.nan)
    )
    return durbin_watson(residuals, lagged)


class Pairs(NamedTuple):
    """A few rows that have the same cross products as some variables and their lags, for any rho."""

    now: Floats
    before: Floats
    firsts: Floats  # for the first period of each run
    nobs: int

    @classmethod
    def of(cls, at: Reader, width: int, follows: Mask) -> "Pairs":
        def both(places: Rows) -> Floats:
            return np.vstack([at(places), at(_before(places))])

        firsts, weights = (
            np.flatnonzero(~follows),
            computed(len(follows), lambda places: follows[places] * 1.0),
        )
        root = factorize_read(both, len(follows), 2 * width, weights, centre=False).triangle
        alone = factorize_read(lambda places: at(firsts[places]), len(firsts), width, None, centre=False)
        return cls(root[:, :width], root[:, width:], alone.triangle, len(follows))

    def triangle(self, rho: float, *, keep_first: bool) -> Floats:
        """The factor of the quasi-differences."""
        firsts = [self.firsts * np.sqrt(1 - rho**2)] if keep_first else []
        return triangle_of(np.vstack([self.now - rho * self.before, *firsts]))

    def rho(self, method: str, slopes: Floats) -> float:
        """From the residuals of the last variable, given its slopes on the others."""
        now, before, firsts = (each @ np.append(-slopes, 1) for each in self[:3])
        squares, nobs, rank = now @ now + firsts @ firsts, self.nobs, len(slopes)
        if method in ("dw", "nagar"):
            rho = float(1 - np.sum((now - before) ** 2) / squares / 2)
            return rho if method == "dw" else float(np.divide(rho * nobs**2 + rank**2, nobs**2 - rank**2))
        rho = float(now @ before / {"regress": before @ before, "freg": now @ now}.get(method, squares))
        return rho * (nobs - rank) / nobs if method == "theil" else rho


def _before(places: Rows) -> Rows:
    """The very first row stands for the one before it."""
    if isinstance(places, slice) and places.start:
        return slice(places.start - 1, places.stop - 1)
    return np.maximum(row_numbers(places) - 1, 0)
