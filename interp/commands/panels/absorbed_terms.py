"""The absorb() option of `reghdfe`: its terms, their effects, and the coefficients that they cost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.matrix import Matrix
from interp.data.varlist import expand_terms
from interp.errors import StataError, not_implemented
from interp.estimation.absorbed import effect_of
from interp.estimation.sample import Sample
from interp.language.shape import split_at, split_bound
from interp.runtime.binder import bind_options
from interp.runtime.session import Session
from interp.stats.absorption import Effect, connected_sets, is_constant_within
from interp.stats.arrays import Array


class AbsorbedTerm(NamedTuple):
    groups: tuple[str, ...]
    slope: str = ""
    saved: str = ""  # the new variable for its effects

    @property
    def name(self) -> str:
        return "#".join(self.groups) + f"#c.{self.slope}" * bool(self.slope)

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.groups, self.slope) if self.slope else self.groups


def read_absorbed(session: Session, text: str) -> list[AbsorbedTerm]:
    """`firm FE=year state#year state##c.year, savefe`"""
    main, *options = split_at(text, "COMMA", 1)
    saves_all = bind_options(session, "".join(options), "SAVEfe")["savefe"]
    terms = []
    for item in split_bound("=".join(split_at(main, "EQUALS"))):
        *saved, varlist = split_at(item, "EQUALS", 1)
        terms += [term._replace(saved="".join(saved)) for term in _terms_of(session.data, varlist)]
    if saves_all:
        terms = [term._replace(saved=term.saved or f"__hdfe{n}__") for n, term in enumerate(terms, 1)]
    if any(term.slope for term in terms):
        if all(term.slope for term in terms):
            raise not_implemented("absorb() with slopes and no intercepts", "absorb")
        if any(term.saved for term in terms):
            raise not_implemented("saving effects beside absorbed slopes", "absorb")
    return terms


def _terms_of(data: Dataset, varlist: str) -> list[AbsorbedTerm]:
    """a##b is the one effect a#b, which spans the rest."""
    terms = []
    for parts in expand_terms(data, varlist, series=False):
        slopes = [part.name for part in parts if part.is_factor is False]
        groups = tuple(part.name for part in parts if part.is_factor is not False)
        if len(slopes) > 1 or any(part.levels for part in parts) or not (groups or "##" in varlist):
            raise StataError(198, f"{varlist} may not be absorbed", varlist)
        terms += [AbsorbedTerm(groups, "".join(slopes))] if groups else []
    if "##" not in varlist:
        return terms
    return [term for term in terms if not any(set(term.groups) < set(other.groups) for other in terms)]


def effects_of(data: Dataset, terms: Sequence[AbsorbedTerm], sample: Sample) -> list[Effect]:
    """With no terms, the constant."""
    effects = []
    for term in terms:
        effect = effect_of([data[name] for name in term.groups], sample.rows)
        if term.slope:
            if data[term.slope].is_string:
                raise StataError(109, f"{term.slope} is a string variable", term.slope)
            values = data[term.slope].numbers(sample.rows)
            if any(other.groups == term.groups and not other.slope for other in terms):
                # Centring changes nothing beside the groups' intercepts, and saves many iterations.
                origins = np.empty(effect.groups)
                origins[effect.codes] = values
                values = values - effect.spread(origins)
                values = values - effect.spread(effect.sums(values) / effect.sums(None))
            effect = effect._replace(values=values)
        effects.append(effect)
    return effects or [Effect(np.zeros(sample.size, np.int8), 1)]


def count_coefficients(
    terms: Sequence[AbsorbedTerm], effects: Sequence[Effect], clusters: Sequence[Array]
) -> Matrix:
    """A row for each term. Redundancy is exact for two sets of intercepts, and a lower bound for more."""
    rows: list[list[int]] = []
    earlier: list[Effect] = []
    has_intercepts = False
    for term, effect in zip(terms, effects, strict=False):
        is_nested = not term.slope and any(is_constant_within(effect, each) for each in clusters)
        if is_nested:
            redundant, is_inexact = effect.groups, False
        elif term.slope:
            redundant, is_inexact = int(np.sum(effect.sums(effect.values) == 0)), True
        else:
            sets = [connected_sets(other, effect)[0] for other in earlier]
            redundant, is_inexact = max(sets, default=int(has_intercepts)), len(earlier) > 1
            earlier.append(effect)
        has_intercepts |= not term.slope
        rows.append([effect.groups, redundant, effect.groups - redundant, is_inexact, is_nested])
    titles = ["Categories", "Redundant", "Num Coefs", "Inexact", "Nested"]
    return Matrix.of(np.reshape(rows, (-1, len(titles))), [term.name for term in terms], titles)
