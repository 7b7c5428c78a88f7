"""Turns a model's terms into columns, and columns into numbers."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from interp.data.dataset import Dataset
from interp.data.timeseries import operated
from interp.data.variable import Variable
from interp.data.varlist import Part, Term
from interp.errors import StataError
from interp.estimation.columns import Column, Factor
from interp.estimation.dummies import Dummies, many_levelled
from interp.stats.arrays import Floats, Rows, blocks, count_rows, rows_within
from interp.stats.blockwise import Reader, Values, add_up, block_size, computed, holding, parts_of
from interp.stats.group_statistics import group_sizes
from interp.stats.grouping import distinct_rows
from interp.stats.threads import map_threads

MAX_COLUMNS = 11_000
_DUMMIES_WORTH_SPARSENESS = 64
# What makes a term the same however it is written: each variable in it, and whether that is a factor.
Signature = tuple[tuple[str, bool], ...]


def variables_of(data: Dataset, terms: Sequence[Term]) -> list[Variable]:
    parts = {part.key: part for term in terms for part in term}
    return [part.variable(data) for part in parts.values()]


def build_columns(data: Dataset, terms: Sequence[Term], rows: Rows) -> list[Column]:
    """A column for each cell of each term, for the levels in `rows`, with bases and empty cells marked."""
    if all(len(term) == 1 and not term[0].is_factor for term in terms):
        return [Column((Factor(term[0].name, term[0].operators),)) for term in terms]
    parts = [part for term in terms for part in term if part.is_factor]
    factors = {
        key: _factor_levels(data, [p for p in parts if p.key == key], rows) for key in {p.key for p in parts}
    }
    in_model = {term_signature(term) for term in terms} | {()}
    columns: list[Column] = []
    seen = set()
    for term in terms:
        identity = tuple(sorted((part.key, bool(part.is_factor), part.levels) for part in term))
        # As in Stata, repeated factor terms merge, but a repeated variable stays, to be omitted in the open.
        if identity not in seen or (len(term) == 1 and not term[0].is_factor):
            columns += _cells(data, term, factors, in_model, rows)
        seen.add(identity)
        if len(columns) > MAX_COLUMNS:
            raise _too_many_columns()
    return columns


class Regressors:
    """Computes columns from a dataset, a block of rows at a time.

    `overrides` stands in for variables, by `Factor.key`: a number, or an array with a value for every row.
    """

    def __init__(
        self, data: Dataset, columns: Sequence[Column], overrides: Mapping[str, float | Floats] | None = None
    ) -> None:
        self.columns = columns
        self._data, self._overrides = data, overrides or {}
        self.variables: dict[str, Variable] = {}
        self._gapped_categories: set[str] = set()
        for factor in [factor for column in columns if not column.is_constant for factor in column.factors]:
            if (key := factor.key) in self._overrides:
                continue
            if key not in self.variables:
                self.variables[key] = operated(data, factor.name, factor.operators)
            if factor.level is not None and self.variables[key].has_missing:
                self._gapped_categories.add(key)

    def fill(self, rows: Rows, out: Floats) -> None:
        """Write into `out`, which has a row for each column. Missing values give NaN."""
        values: dict[str, float | Floats] = {
            key: variable.numbers(rows) for key, variable in self.variables.items()
        }
        for key, held in self._overrides.items():
            values[key] = held[rows] if isinstance(held, np.ndarray) else held
        blanks = {key: np.isnan(values[key]) for key in self._gapped_categories}
        for target, column in zip(out, self.columns, strict=True):
            if column.is_constant:
                target[:] = 1
                continue
            for position, factor in enumerate(column.factors):
                value = values[factor.key] if factor.level is None else values[factor.key] == factor.level
                if position:
                    target *= value
                else:
                    target[:] = value
                if blanks and factor.key in blanks:
                    target[blanks[factor.key]] = np.nan

    def matrix(self, rows: Rows) -> Floats:
        """The transposed design matrix: a row for each column."""
        out = np.empty((len(self.columns), count_rows(rows)))
        self.fill(rows, out)
        return out

    def reader(self, rows: Rows) -> Reader:
        """`matrix` at places among `rows`, for those who will read it often."""
        return holding(count_rows(rows), len(self.columns), lambda part: self.matrix(rows_within(rows, part)))

    def parts(self, rows: Rows) -> list[slice]:
        """Blocks of `rows`, by position among them, whose matrices fit in cache."""
        return blocks(count_rows(rows), block_size(len(self.columns) + 1))

    def map_blocks(self, per_row: Callable[[Floats], Floats], rows: Rows) -> Floats:
        """A number for each row, from a function of blocks of `matrix`."""
        result = np.empty(count_rows(rows))

        def compute(part: slice) -> None:
            result[part] = per_row(self.matrix(rows_within(rows, part)))

        map_threads(compute, self.parts(rows))
        return result

    def times(self, b: Floats, rows: Rows) -> Floats:
        """The linear prediction."""
        if (dummies := self._many_dummies(rows)) is None:
            return self.map_blocks(lambda x: b @ x, rows)
        key = dummies.key
        effects = np.append(np.bincount(dummies.own_codes, b[dummies.flags], dummies.count + 1), np.nan)
        result = Regressors(self._data, dummies.others, self._overrides).times(b[~dummies.flags], rows)

        def add_effects(part: slice) -> None:
            result[part] += effects[dummies.codes(self.variables[key].numbers(rows_within(rows, part)))]

        map_threads(add_effects, blocks(len(result), block_size(2)))
        return result

    def add_up(self, of_block: Callable[[Any, slice], Floats], rows: Rows) -> Floats:
        """The sum over blocks of `matrix`, which may be sparse, and so can only be multiplied."""
        dummies = self._many_dummies(rows)
        if dummies is None or not _DUMMIES_WORTH_SPARSENESS <= len(set(dummies.own_codes)) == dummies.count:
            return add_up(self.parts(rows), lambda part: of_block(self.matrix(rows_within(rows, part)), part))
        others, factor = Regressors(self._data, dummies.others, self._overrides), self.variables[dummies.key]

        def of_sparse(part: slice) -> Floats:
            chosen = rows_within(rows, part)
            return of_block(dummies.among(others.matrix(chosen), factor.numbers(chosen)), part)

        return add_up(parts_of(count_rows(rows), 2 * len(dummies.others) + 4), of_sparse)

    def _many_dummies(self, rows: Rows) -> Dummies | None:
        key = many_levelled(self.columns, count_rows(rows))
        return None if key is None or key in self._overrides else Dummies(self.columns, key)


def column_values(data: Dataset, column: Column, rows: Rows) -> Values:
    regressors = Regressors(data, [column])
    return computed(count_rows(rows), lambda places: regressors.matrix(rows_within(rows, places))[0])


def _too_many_columns() -> StataError:
    return StataError(908, f"too many regressors: the limit is {MAX_COLUMNS:,}")


def term_signature(term: Sequence[Part]) -> Signature:
    return tuple(sorted((part.key, bool(part.is_factor)) for part in term))


def _factor_levels(data: Dataset, mentions: list[Part], rows: Rows) -> list[Factor]:
    """The levels of one variable. A base given at any mention holds for all."""
    part = mentions[0]
    variable = part.variable(data)
    if variable.is_string:
        raise StataError(
            109, f"{part.name}:  string variables may not be used as factor variables", part.name
        )
    codes, examples = distinct_rows([variable.cells_at(rows)], narrow=True)
    levels = variable.numbers(rows_within(rows, examples))
    levels, counts = levels[~np.isnan(levels)], group_sizes(codes, len(examples))[~np.isnan(levels)]
    for fault, faulty in (("noninteger", levels % 1 != 0), ("negative", levels < 0)):
        if faulty.any():
            raise StataError(452, f"{part.name}:  factor variables may not contain {fault} values", part.name)
    rules = {mention.base for mention in mentions} - {""}
    if len(rules) > 1:
        raise StataError(198, f"{part.name}: factor variable base category conflict", part.name)
    rule = rules.pop() if rules else data.characteristic(part.name, "fv_base") or "first"
    if not part.base and all(mention.levels for mention in mentions) and rule == "first":
        # Chosen levels have no base of their own, unless the variable's usual one is among them.
        chosen = {level for mention in mentions for level in mention.levels}
        rule = rule if len(chosen) > 1 else "none"
    if len(levels) == 1 and rule == "first":  # as in Stata, a lone level is omitted in the open
        rule = "none"
    base = _base_level(rule, levels.astype(int).tolist(), counts.tolist())
    return [Factor(part.name, part.operators, int(level), level == base) for level in levels.tolist()]


def _base_level(rule: str, levels: list[int], counts: list[int]) -> int | None:
    if rule == "none" or not levels:
        return None
    if rule.isdigit():
        return int(rule)
    if rule in ("first", "last"):
        return levels[0 if rule == "first" else -1]
    if len(rule) > 3 and "frequent".startswith(rule):
        return levels[counts.index(max(counts))]
    if rule[0] == "#" and rule[1:].isdigit() and 0 < int(rule[1:]) <= len(levels):
        return levels[int(rule[1:]) - 1]
    raise StataError(198, f"invalid base level {rule}", rule)


def _cells(
    data: Dataset,
    term: Term,
    factors: dict[str, list[Factor]],
    in_model: set[Signature],
    rows: Rows,
) -> list[Column]:
    choices = [_choices(part, factors) for part in term]
    if np.prod([len(each) for each in choices], dtype=float) > MAX_COLUMNS:
        raise _too_many_columns()
    categorical = [index for index, part in enumerate(term) if part.is_factor]
    # A cell is a base when the term without some of its base-level factors is in the model too.
    absorbed = [
        subset
        for size in range(1, len(categorical) + 1)
        for subset in combinations(categorical, size)
        if term_signature([part for index, part in enumerate(term) if index not in subset]) in in_model
    ]
    occupied = _occupied_cells(data, [term[index] for index in categorical], rows, factors)
    columns = []
    for cell in product(*choices):
        is_base = any(all(cell[index].is_base for index in subset) for subset in absorbed)
        is_empty = bool(categorical) and tuple(cell[index].level for index in categorical) not in occupied
        columns.append(Column(cell, status="empty" if is_empty else "base" if is_base else ""))
    return columns


def _choices(part: Part, factors: dict[str, list[Factor]]) -> list[Factor]:
    if not part.is_factor:
        return [Factor(part.name, part.operators)]
    by_level = {factor.level: factor for factor in factors[part.key]}
    chosen = [by_level.get(level, Factor(part.name, part.operators, level)) for level in sorted(part.levels)]
    return chosen or factors[part.key]


def _occupied_cells(
    data: Dataset, parts: list[Part], rows: Rows, factors: dict[str, list[Factor]]
) -> set[tuple[int | None, ...]]:
    if len(parts) < 2:
        return {(factor.level,) for part in parts for factor in factors[part.key]}
    keys = [part.variable(data).cells_at(rows) for part in parts]
    examples = distinct_rows(keys, narrow=True)[1]
    return set(zip(*(key[examples].tolist() for key in keys), strict=True))
