"""The structured names of coefficients, which are also the recipe for each column of a design matrix."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from interp.data.timeseries import canonical_operators
from interp.data.varlist import Term
from interp.language.patterns import lazy_pattern

_OPERATORS = lazy_pattern(r"[ic]?(?P<level>\d+)?(?P<base>bn|b)?(?P<omitted>o)?(?P<series>(?:[LFDSlfds]\d*)*)")


class Factor(NamedTuple):
    """A continuous variable, or the indicator of one level of a categorical one."""

    name: str
    operators: str = ""  # time-series operators
    level: int | None = None
    is_base: bool = False
    leads: bool = False  # the first level of a variable that has no base, spelled 1bn

    @property
    def key(self) -> str:
        return f"{self.operators}.{self.name}" if self.operators else self.name


class Column(NamedTuple):
    """A product of factors. A name that is no variable (_cons, _bs_1, lnalpha) is one plain factor."""

    factors: tuple[Factor, ...]
    equation: str = ""  # "/" for a free parameter
    status: str = ""  # base, omitted or empty when the coefficient is fixed at zero

    @property
    def is_constant(self) -> bool:
        """Whether the column is all ones, as it is for _cons and for free parameters."""
        return self.equation.startswith("/") or self.factors == CONSTANT.factors

    @property
    def is_categorical(self) -> bool:
        return any(factor.level is not None for factor in self.factors)

    @property
    def name(self) -> str:
        """As in the column names of e(b): 1b.race, o.x, 2.race#c.age."""
        return "#".join(map(self._spell, self.factors))

    @property
    def full_name(self) -> str:
        return f"{self.equation}:{self.name}" if self.equation else self.name

    @property
    def term(self) -> str:
        """The heading that the columns of one term share: race#c.age."""
        crossed = len(self.factors) > 1
        return "#".join(
            f"c{factor.operators}.{factor.name}" if crossed and factor.level is None else factor.key
            for factor in self.factors
        )

    def _spell(self, factor: Factor) -> str:
        prefix = (
            f"{factor.level}{'b' * factor.is_base}{'bn' * (factor.leads and not self.status)}"
            if factor.level is not None
            else "c" * (len(self.factors) > 1)
        )
        if self.status and not factor.is_base:
            prefix += "o"
        prefix += factor.operators
        return f"{prefix}.{factor.name}" if prefix else factor.name


CONSTANT = Column((Factor("_cons"),))


@lru_cache(maxsize=4096)
def parse_column(text: str) -> Column:
    """The column that a name such as `eq:2.race#c.age` spells."""
    equation, _, name = text.rpartition(":")
    if name.startswith("/"):
        equation, name = "/", name[1:]
    factors, omitted = [], False
    for part in name.split("#"):
        operators, _, variable = part.strip().rpartition(".")
        match = _OPERATORS.fullmatch(operators.replace(".", ""))
        if not match:
            return Column((Factor(name),), equation)
        level = int(match["level"]) if match["level"] else None
        series = canonical_operators(match["series"])
        factors.append(Factor(variable, series, level, match["base"] == "b", match["base"] == "bn"))
        omitted |= bool(match["omitted"])
    has_base = any(factor.is_base for factor in factors)
    is_base = all(factor.is_base for factor in factors) or (has_base and omitted)
    return Column(tuple(factors), equation.strip(), "base" if is_base else "omitted" if omitted else "")


def find_columns(columns: Sequence[Column], wanted: Column, variables: Container[str] = ()) -> list[int]:
    """The positions that `wanted` names, in any equation unless it gives one.

    The order of factors does not matter. A name may be an abbreviation, unless it is among `variables`.
    """
    if wanted.equation and wanted.factors == CONSTANT.factors:  # [lnalpha]_cons is the old name of /lnalpha
        free = Column((Factor(wanted.equation),), "/")
        if free in columns:
            return [columns.index(free)]
    equation = wanted.equation
    equations = list(dict.fromkeys(column.equation for column in columns))
    if equation not in equations and equation and f"/{equation}" in equations:  # as [mills] is of /mills
        equation = f"/{equation}"
    if equation[:1] == "#" and equation[1:].isdigit() and 0 < int(equation[1:]) <= len(equations):
        equation = equations[int(equation[1:]) - 1]
    names = {factor.name for column in columns for factor in column.factors}
    identity = _identity(
        [
            factor if factor.name in variables else factor._replace(name=_unabbreviated(factor.name, names))
            for factor in wanted.factors
        ]
    )
    return [
        index
        for index, column in enumerate(columns)
        if equation in ("", column.equation) and _identity(column.factors) == identity
    ]


def is_of_term(column: Column, term: Term) -> bool:
    """Whether the column is one of those that a varlist's term stands for."""
    factors = sorted(column.factors, key=lambda factor: factor.key)
    parts = sorted(term, key=lambda part: part.key)
    return len(factors) == len(parts) and all(
        factor.key == part.key
        and (factor.level is not None) == bool(part.is_factor)
        and (not part.levels or factor.level in part.levels)
        for factor, part in zip(factors, parts, strict=True)
    )


def _identity(factors: Sequence[Factor]) -> list[tuple[str, str, int]]:
    return sorted(
        (_plainly(each.name), each.operators, -1 if each.level is None else each.level) for each in factors
    )


def _plainly(name: str) -> str:
    """c.x@0bn.g, as `mean` names its estimates, is also x@0.g."""
    return re.sub(r"^co?\.|(?<=\d)(bn?|o)(?=\.)", "", name) if "@" in name else name


def _unabbreviated(name: str, names: set[str]) -> str:
    matches = [full for full in names if full.startswith(name)]
    return matches[0] if len(matches) == 1 else name
