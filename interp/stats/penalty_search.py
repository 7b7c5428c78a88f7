"""Stata's grid of penalties, and its rules for where to stop and which to select."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats
from interp.stats.families import Gaussian
from interp.stats.penalized import Paths, Training

_LEAST_ALPHA = 1e-3  # no penalty zeroes a ridge's coefficients, so its grid starts as this alpha's would
_RIDGE_START = 1e5  # and its first fit is at this many times the first penalty


class Rules(NamedTuple):
    method: str = "cv"  # cv, bic or none
    points: int = 100
    ratio: float | None = None  # of the grid's last penalty to its first
    least: float | None = None  # the last penalty itself
    stop: float = 1e-5  # the least relative fall in deviance that is worth another step
    tolerance: float = 1e-3  # how far the criterion must rise above a minimum to confirm it
    whole_grid: bool = False
    one_error: bool = False
    fallback: str = "stopok"  # what will do without a minimum: strict, stopok or gridminok


class Trace(NamedTuple):
    """One alpha's path. Each array has an entry for each penalty that was tried."""

    alpha: float
    penalties: Floats
    b: Floats  # standardised; a row for each penalty, with the constant first
    deviances: Floats  # means, as are the cross-validated ones
    bic: Floats
    cv: Floats
    cv_errors: Floats
    ending: str  # minimum, stop or grid

    @property
    def nonzero(self) -> list[int]:
        counts: list[int] = np.count_nonzero(self.b[:, 1:], axis=1).tolist()
        return counts

    def criterion(self, method: str) -> Floats:
        return self.bic if method == "bic" else self.cv


class Choice(NamedTuple):
    trace: int
    step: int
    reason: str  # minimum, serule, stop, grid or user


def penalty_grid(largest: float, alphas: Sequence[float], rules: Rules, is_wide: bool) -> Floats:
    """Evenly spaced in logs, starting afresh at the penalty where each alpha first selects something."""
    starts = sorted({largest / max(alpha, _LEAST_ALPHA) for alpha in alphas}, reverse=True)
    ratio = rules.least / starts[-1] if rules.least else rules.ratio or (1e-2 if is_wide else 1e-4)
    if ratio >= 1:
        raise ValueError(f"it must be below the largest lambda, {starts[-1]:.7g}")
    fall = math.log(ratio) / (rules.points - 1)
    counts = [math.ceil(math.log(low / high) / fall) for high, low in pairwise(starts)]
    runs = zip(starts, [*counts, rules.points], strict=True)
    return np.concatenate([start * np.exp(fall * np.arange(count)) for start, count in runs])


def trace_path(
    paths: Paths, training: Training, grid: Floats, alpha: float, rules: Rules, nobs: float
) -> Trace:
    is_linear = isinstance(training.family, Gaussian)
    confirmations = 2 if rules.method == "bic" else 3 if is_linear else 5
    shares = training.fold_shares
    saturated = 0 if is_linear else _saturated(training)
    rows: list[tuple[float, ...]] = []
    coefficients, ending, lowest, above = [], "grid", math.inf, 0
    for step in paths.follow([grid[0] * (1 if alpha else _RIDGE_START), *grid[1:]], alpha):
        fit = math.log(2 * math.pi * max(step.deviance, 1e-300)) + 1 if is_linear else step.deviance
        bic = nobs * fit + np.count_nonzero(step.b) * math.log(nobs) - 2 * nobs * saturated
        cv = float(shares @ step.held_out) if len(shares) else math.nan
        error = math.sqrt(shares @ (step.held_out - cv) ** 2 / (len(shares) - 1)) if len(shares) else math.nan
        has_settled = bool(rows) and rows[-1][0] - step.deviance < rules.stop * rows[-1][0]
        rows.append((step.deviance, bic, cv, error))
        coefficients.append(step.b)
        criterion = {"cv": cv, "bic": bic}.get(rules.method, math.nan)
        above = 0 if criterion < lowest else above + (criterion > lowest + rules.tolerance * abs(lowest))
        lowest = min(lowest, criterion)
        ending = "minimum" if above >= confirmations else "grid"
        if ending == "minimum" and not rules.whole_grid and alpha:
            break
        # A ridge's deviance also falls slowly at the start, so only its last step counts.
        may_stop = rules.stop and (alpha or len(rows) == len(grid))
        if may_stop and has_settled and coefficients[-2][training.penalized].any():
            ending = ending if ending == "minimum" else "stop"
            break
    deviances, bics, cvs, errors = np.array(rows).T
    return Trace(alpha, grid[: len(rows)], np.array(coefficients), deviances, bics, cvs, errors, ending)


def choose(traces: Sequence[Trace], rules: Rules) -> Choice | None:
    if rules.method == "none":
        return None
    best = int(np.argmin([trace.criterion(rules.method).min() for trace in traces]))
    trace = traces[best]
    step = int(trace.criterion(rules.method).argmin())
    if trace.ending != "minimum":
        allowed = {"strict": (), "stopok": ("stop",), "gridminok": ("stop", "grid")}[rules.fallback]
        if trace.ending not in allowed:
            return None
    if rules.one_error:
        return Choice(best, int(np.argmax(trace.cv <= trace.cv[step] + trace.cv_errors[step])), "serule")
    return Choice(best, step if trace.ending == "minimum" else len(trace.penalties) - 1, trace.ending)


def _saturated(training: Training) -> float:
    """The mean log likelihood of a perfect fit, which is the same from any index."""
    family, y, eta = training.family, training.y, np.zeros(1)
    return training.mean(
        lambda part: (
            family.kernel(y[part], eta) + family.constant(y[part], 1) + family.deviances(y[part], eta) / 2
        )
    )
