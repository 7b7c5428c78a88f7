"""Evaluates the expression of `generate` or `replace` so that each row sees the changes made above it."""

from typing import Any

import numpy as np

from interp.commands.variables.row_loop import RowLoop
from interp.commands.variables.self_reference import (
    Lag,
    Lookup,
    Node,
    descendants,
    has_fixed_rows,
    is_ordered,
    mark_reads,
    reads_of,
    source_rows,
)
from interp.data.missing import MISSING, to_codes
from interp.data.strings import Strings
from interp.data.variable import Column, Variable
from interp.errors import type_mismatch
from interp.language import expression as tree
from interp.runtime.arguments import Arguments
from interp.runtime.compiler import Compiler
from interp.runtime.evaluate import evaluate_column, rows_satisfying
from interp.runtime.scope import Scope
from interp.stats.arrays import Floats, Ints, Rows, count_rows, row_numbers
from interp.stats.recurrence import chain_ends, linear_recurrence
from interp.stats.running import running

_EXTREMES: dict[str, np.ufunc] = {"max": np.fmax, "min": np.fmin}
_ROWS_WORTH_SCIPY = 1_000_000  # below this, importing it takes longer than the loop


def values_in_row_order(args: Arguments, target: Variable, *, promote: bool) -> tuple[Column, Rows]:
    """New values for `target`, and the rows that they belong to."""
    session, text = args.session, args.clauses.condition
    scope = Scope(session, args.range, (), args.by)
    expression = mark_reads(tree.parse_expression(args.expression), target, scope)
    condition = mark_reads(tree.parse_expression(text), target, scope) if text else None
    condition = condition if reads_of(condition) else None
    rows = args.range if condition is not None else args.rows
    scope, reads = scope.at(rows), reads_of(expression) + reads_of(condition)
    if reads:
        _check_types(args, target)
    sources = [source_rows(read, scope) for read in reads if has_fixed_rows(read)]
    if len(sources) == len(reads) and not any(_looks_back(each, rows) for each in sources):
        return evaluate_column(session, args.expression, args.rows, args.by), args.rows
    draws = [each for each in descendants(expression) if is_ordered(each)]
    if condition is None and len(sources) == len(reads) == 1:
        if isinstance(expression, Lag | Lookup):
            return _carried(target, rows, sources[0]), rows
        extremes = _extremes(expression, target, scope, rows, sources[0]) if promote and not draws else None
        if extremes is not None:
            return extremes, rows
        if target.type == "double" and count_rows(rows) >= _ROWS_WORTH_SCIPY and not draws:
            solved = _solved(expression, target, scope, rows, sources[0])
            if solved is not None:
                return solved, rows
    loop = RowLoop(target, scope, draws_in_loop=condition is not None or len(draws) > 1)
    return loop.run(expression, condition, promote=promote), rows


def _check_types(args: Arguments, target: Variable) -> None:
    """Evaluating on no rows finds what is wrong before the loop starts."""
    nowhere = slice(0, 0)
    if args.clauses.condition:
        rows_satisfying(args.session, args.clauses.condition, nowhere, args.by)
    if (
        isinstance(evaluate_column(args.session, args.expression, nowhere, args.by), Strings)
        != target.is_string
    ):
        raise type_mismatch()


def _looks_back(sources: Ints, rows: Rows) -> bool:
    first = rows.start if isinstance(rows, slice) else int(rows[0]) if len(rows) else 0
    if len(sources) and first <= sources[-1] < first + len(sources) - 1:
        return True  # the last row usually settles it
    return bool(((sources >= first) & (sources < row_numbers(rows))).any())


def _chain_starts(rows: Rows, sources: Ints) -> Ints | None:
    """Where among `rows` one reads a row that stays as it is. None unless all read the row above, or none."""
    numbers = row_numbers(rows)
    if ((numbers - sources != 1) & (sources >= 0)).any():
        return None
    return np.flatnonzero(np.append(True, sources[1:] != numbers[:-1]))


def _carried(target: Variable, rows: Rows, sources: Ints) -> Column:
    """A plain copy from another row, such as carrying forward: follow each chain of copies to its origin."""
    if (starts := _chain_starts(rows, sources)) is not None:
        origins = target.pick(sources.take(starts)).values()
        return origins[np.arange(len(starts)).repeat(np.diff(starts, append=len(sources)))]
    places = np.full(len(target) + 1, -1)
    own = places[rows] = np.arange(len(sources))
    links = places[sources]
    return target.pick(sources[chain_ends(np.where((links >= 0) & (links < own), links, own))]).values()


def _extremes(expression: Node, target: Variable, scope: Scope, rows: Rows, sources: Ints) -> Floats | None:
    """`max(y[_n-1], x)` as a running maximum, and so for min(); None for any other form."""
    if not isinstance(expression, tree.Call) or expression.function not in _EXTREMES:
        return None
    others = tuple(each for each in expression.arguments if not isinstance(each, Lag | Lookup))
    starts = _chain_starts(rows, sources)
    if starts is None or not 0 < len(others) < len(expression.arguments):
        return None
    pick, terms = _EXTREMES[expression.function], np.full(len(sources), np.nan)
    for each in others:
        pick(terms, Compiler().number(each)(scope), out=terms)
    terms[starts] = pick(terms[starts], target.pick(sources[starts]).numbers())
    return to_codes(running(pick, terms, starts))


def _solved(expression: Node, target: Variable, scope: Scope, rows: Rows, sources: Ints) -> Floats | None:
    """`a*y[_n-1] + b` as one banded system; None for any other form, or if a value is missing."""
    form, numbers = _slope_and_term(expression), row_numbers(rows)
    if form is None or sources[0] < 0 or (numbers - sources != 1).any():
        return None
    slopes, terms = (np.broadcast_to(Compiler().number(each)(scope), len(sources)) for each in form)
    restarts = np.zeros(len(sources), bool) if isinstance(rows, slice) else np.diff(rows, prepend=-2) != 1
    restarts[0] = True
    before = target.numbers(slice(rows.start - 1, rows.stop - 1) if isinstance(rows, slice) else sources)
    values = linear_recurrence(slopes, terms, restarts, before)
    return values if values.min() > -MISSING and values.max() < MISSING else None


def _slope_and_term(node: Node) -> tuple[Any, Any] | None:
    match node:
        case Lag() | Lookup():
            return tree.Number(1.0), tree.Number(0.0)
        case tree.Binary("*", slope, Lag() | Lookup()) | tree.Binary("*", Lag() | Lookup(), slope):
            return slope, tree.Number(0.0)
        case tree.Binary("+" | "-" as sign, left, right):
            reads_left = bool(reads_of(left))
            inner, other = _slope_and_term(left if reads_left else right), right if reads_left else left
            if inner is None:
                return None
            slope, term = inner
            if sign == "-" and not reads_left:
                slope = tree.Unary("-", slope)
            if sign == "+" and term == tree.Number(0.0):
                return slope, other
            return slope, tree.Binary(sign, *((term, other) if reads_left else (other, term)))
    return None
