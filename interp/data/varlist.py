"""Expands a variable list against a dataset, into names or into the terms of a model."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple, TypeAlias

from interp.data.dataset import Dataset
from interp.data.storage import is_storage_type
from interp.data.timeseries import canonical_operators, operated
from interp.data.variable import Variable
from interp.errors import StataError, invalid_syntax, not_implemented, variable_not_found
from interp.language.numlist import parse_numlist
from interp.language.patterns import lazy_pattern
from interp.language.varlist import (
    GENERATE_FIRST,
    Group,
    Interaction,
    Item,
    Operator,
    Pattern,
    Range,
    parse_varlist,
)


class Part(NamedTuple):
    """One variable in a term."""

    name: str
    operators: str = ""  # time-series operators, canonical
    is_factor: bool | None = None  # None until i., c. or an interaction decides
    base: str = ""  # a level, #2, first, last, frequent or none; empty for the default
    levels: tuple[int, ...] = ()  # only these, as in 2.race or i(1 3).race

    @property
    def key(self) -> str:
        return f"{self.operators}.{self.name}" if self.operators else self.name

    def variable(self, data: Dataset) -> Variable:
        return operated(data, self.name, self.operators)


# A product of variables; a plain variable is a term of one part.
Term: TypeAlias = tuple[Part, ...]

MAX_TERMS = 65_532
_OPERATOR = lazy_pattern(
    r"""(?P<series>[LFDSlfds])(?:(?P<order>\d+)|\((?P<orders>[^)]*)\))?
      | [iI]?[bB](?:(?P<base>\d+|n)|\((?P<rule>[^)]*)\))
      | [iI]?(?:(?P<level>\d+)|\((?P<levels>[^)]*)\))(?P<role>bn|b)?
      | (?P<kind>[iIcC]) | (?P<omitted>o)""",
    re.VERBOSE,
)
_BASE_PREFIXES = {"": "i", "none": "ibn", "frequent": "ib(freq)"}
_NUMBERED = lazy_pattern(r"(.*?)(\d+)")


def expand_names(data: Dataset, text: str) -> list[str]:
    return [term[0].name for term in expand_terms(data, text, factors=False, series=False)]


def expand_terms(data: Dataset, text: str, *, factors: bool = True, series: bool = True) -> list[Term]:
    if (names := text.split()) and all(map(data.__contains__, names)):
        return [(Part(name),) for name in names]  # full names need no parsing
    try:
        terms = _expand(data, parse_varlist(text))
    except StataError as error:
        if error.code == 111 and f"{error.token}(" in text:
            error.hint = GENERATE_FIRST
        raise
    if not factors and any(len(term) > 1 or term[0].is_factor for term in terms):
        raise StataError(101, "factor-variable operators not allowed")
    if not series and any(part.operators for term in terms for part in term):
        raise StataError(101, "time-series operators not allowed")
    return terms


def expand_new(data: Dataset, text: str) -> list[tuple[str, str | None]]:
    """New names, each with its storage type if one was given: `double x str8 (a b) v1-v3`."""
    new: list[tuple[str, str | None]] = []
    type_ = None
    for item in parse_varlist(text).items:
        if isinstance(item, Pattern) and type_ is None and is_storage_type(item.text):
            type_ = item.text
            continue
        new += [(name, type_) for name in _new_names(item)]
        type_ = None
    if type_:
        raise invalid_syntax(type_)
    for name, _ in new:
        data.check_new_name(name)
    return new


def matching_names(data: Dataset, pattern: str) -> list[str]:
    if pattern == "_all":
        return data.names
    if pattern.isidentifier():
        return [data[pattern].name]
    names = [name for name in data.names if fnmatchcase(name, pattern.replace("~", "*"))]
    if not names and pattern != "*":
        raise variable_not_found(pattern, data.names)
    if "~" in pattern and len(names) > 1:
        raise StataError(111, f"{pattern} ambiguous abbreviation", pattern)
    return names


def spell_term(term: Term) -> str:
    return "#".join(_spell_part(part, len(term) > 1) for part in term)


def _spell_part(part: Part, is_crossed: bool) -> str:
    if not part.is_factor:
        prefix = "c" * is_crossed
    elif part.levels:
        prefix = f"i({' '.join(map(str, part.levels))})" if part.levels[1:] else str(part.levels[0])
    else:
        prefix = _BASE_PREFIXES.get(part.base) or (
            f"ib{part.base}" if part.base.isdecimal() else f"ib({part.base})"
        )
    return f"{prefix}{part.operators}.{part.name}" if prefix or part.operators else part.name


def _expand(data: Dataset, item: Item) -> list[Term]:
    match item:
        case Pattern(text):
            return [(Part(name),) for name in matching_names(data, text)]
        case Range(first, last):
            names = data.names
            start, stop = names.index(data[first].name), names.index(data[last].name)
            if stop < start:
                raise StataError(111, "variables out of order", last)
            return [(Part(name),) for name in names[start : stop + 1]]
        case Group(items):
            return [term for each in items for term in _expand(data, each)]
        case Operator(operator, operand):
            changes, terms = _read_operator(operator), _expand(data, operand)
            _check_count(len(terms) * len(changes))
            return [_apply(term, change) for term in terms for change in changes]
        case Interaction(left, right, factorial):
            lefts, rights = ([_as_factors(term) for term in _expand(data, side)] for side in (left, right))
            _check_count(len(lefts) * len(rights))
            products = [_product(first, second) for first in lefts for second in rights]
            return list(dict.fromkeys([*lefts, *rights, *products])) if factorial else products


def _check_count(terms: int) -> None:
    if terms > MAX_TERMS:
        raise StataError(103, "too many variables specified", hint=f"a list has at most {MAX_TERMS:,} terms")


def _read_operator(operator: str) -> list[Part]:
    """What an operator does to a part, as nameless parts: several for a list of lags."""
    changes, position = [Part("")], 0
    while position < len(operator):
        match = _OPERATOR.match(operator, position)
        if not match:
            raise StataError(198, f"{operator}: operator invalid", operator)
        position = match.end()
        if match["omitted"]:
            raise not_implemented("the o. operator", operator)
        if match["series"]:
            orders = [int(order) for order in parse_numlist(match["orders"] or match["order"] or "1")]
            _check_count(len(changes) * len(orders))
            letter = match["series"].upper()
            steps = [
                f"{letter if order >= 0 else 'F' if letter == 'L' else 'L'}{abs(order)}" for order in orders
            ]
            changes = [each._replace(operators=each.operators + step) for each in changes for step in steps]
        elif base := match["base"] or match["rule"]:
            changes = [
                each._replace(is_factor=True, base="none" if base == "n" else base) for each in changes
            ]
        elif chosen := match["level"] or match["levels"]:
            levels = tuple(int(level) for level in parse_numlist(chosen))
            base = {"bn": "none", "b": "".join(map(str, levels[:1]))}.get(match["role"])
            changes = [
                each._replace(is_factor=True, levels=levels, base=base or each.base) for each in changes
            ]
        elif match["kind"]:
            changes = [each._replace(is_factor=match["kind"] in "iI") for each in changes]
    return changes


def _apply(term: Term, change: Part) -> Term:
    return tuple(
        Part(
            part.name,
            canonical_operators(part.operators + change.operators),
            change.is_factor if part.is_factor is None else part.is_factor,
            part.base or change.base,
            part.levels or change.levels,
        )
        for part in term
    )


def _as_factors(term: Term) -> Term:
    return tuple(part._replace(is_factor=part.is_factor is not False) for part in term)


def _product(first: Term, second: Term) -> Term:
    """Factors come first, and a factor crossed with itself is itself."""
    parts = [*first, *second]
    factors = {part.key: part for part in parts if part.is_factor}
    return *factors.values(), *(part for part in parts if not part.is_factor)


def _new_names(item: Item) -> list[str]:
    match item:
        case Pattern(text):
            return [text]
        case Group(items):
            return [name for each in items for name in _new_names(each)]
        case Range(first, last):
            low, high = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
            if low and high and low[1] == high[1] and int(high[2]) >= int(low[2]):
                _check_count(int(high[2]) - int(low[2]) + 1)
                return [f"{low[1]}{number}" for number in range(int(low[2]), int(high[2]) + 1)]
    raise invalid_syntax()
