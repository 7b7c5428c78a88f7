"""The search for the best powers of one variable, which fp and mfp share."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from interp.commands.linear.scratch import scratch_variables
from interp.data.formats import general
from interp.data.variable import Variable
from interp.errors import StataError
from interp.estimation.estimates import Estimates
from interp.estimation.linear import LinearModel
from interp.runtime.session import Session
from interp.stats.blockwise import Reader, assembled
from interp.stats.fractional import Powers, deviance_p


class Candidate(NamedTuple):
    powers: Powers  # none when the variable is left out
    fit: Estimates
    df: int  # a coefficient counts one, and so does a power that was searched for
    is_searched: bool = False

    @property
    def deviance(self) -> float:
        return -2 * self.fit.scalar("ll")

    @property
    def df_r(self) -> float | None:
        """For a normal model, less the powers."""
        is_normal = isinstance(self.fit.model, LinearModel)
        searched = len(self.powers) if self.is_searched else 0
        return self.fit.scalar("N") - self.fit.scalar("rank") - searched if is_normal else None

    def p_against(self, larger: "Candidate") -> float:
        difference = self.deviance - larger.deviance
        return deviance_p(difference, larger.df - self.df, self.fit.scalar("N"), larger.df_r)


def fit_with(session: Session, values: Sequence[Reader], fit: Callable[[list[str]], Estimates]) -> Estimates:
    """Run `fit` on the names of scratch variables that hold `values`."""
    variables = [
        Variable.of(f"__power{index}", assembled(session.data.nobs, at), "double")
        for index, at in enumerate(values)
    ]
    with scratch_variables(session, variables):
        estimates = fit([variable.name for variable in variables])
    if np.isnan(estimates.scalar("ll")):
        raise StataError(498, f"{estimates.macro('cmd')} gave no log likelihood to compare")
    return estimates


def search_powers(
    fit: Callable[[Powers], Estimates], powers: Sequence[float], degree: int
) -> list[Candidate]:
    """The model without the variable, the linear one, and then the best of each degree."""
    candidates = [Candidate((), fit(()), 0), Candidate((1.0,), fit((1.0,)), 1)]
    for size in range(1, degree + 1):
        choices = combinations_with_replacement(powers, size)
        tried = (Candidate(each, fit(each), 2 * size, is_searched=True) for each in choices)
        candidates.append(min(tried, key=lambda candidate: candidate.deviance))
    return candidates


def spell_powers(powers: Powers) -> str:
    return " ".join(map(general, powers))


def spell_terms(name: str, powers: Powers) -> list[str]:
    """x^2, x^2*ln(x) ..."""
    terms: list[str] = []
    for index, power in enumerate(powers):
        if index and power == powers[index - 1]:
            terms.append(f"{terms[-1]}*ln({name})")
        else:
            terms.append(name if power == 1 else f"{name}^{general(power)}" if power else f"ln({name})")
    return terms
