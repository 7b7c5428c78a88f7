"""Evaluates the text of an expression: once, or down the rows of the dataset."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from interp.data.matrix import Matrix
from interp.data.storage import NUMERIC_TYPES, narrow_block
from interp.data.strings import Strings
from interp.data.variable import Column, Variable
from interp.errors import StataError, type_mismatch
from interp.language.expression import HOLE, Name, lift_numbers, parse_expression, walk
from interp.runtime.compiler import Compiler
from interp.runtime.groups import ByGroups
from interp.runtime.scope import Compiled, Scope, is_string
from interp.stats.arrays import Floats, Mask, Rows, blocks, count_rows, rows_where, rows_within
from interp.stats.threads import map_threads

if TYPE_CHECKING:
    from interp.runtime.session import Session

_CHUNK_ROWS = 1 << 16  # temporaries of this size stay in cache


class Program(NamedTuple):
    run: Compiled
    ordered_calls: list[str]
    draws: int  # how many of them are random-number functions
    names: tuple[str, ...]


def evaluate(session: Session, text: str) -> float | str:
    """One value, with variables read from the first row. Missing values keep their codes."""
    program, numbers = compile_text(text, "coded")
    value: float | str = program.run(Scope(session, 0, numbers))
    return value


def evaluate_number(session: Session, text: str) -> float:
    value = evaluate(session, text)
    if isinstance(value, str):
        raise type_mismatch()
    return value


def evaluate_matrix(session: Session, text: str) -> Matrix:
    program, numbers = compile_text(text, "matrix")
    matrix: Matrix = program.run(Scope(session, 0, numbers))
    return matrix


def evaluate_column(session: Session, text: str, rows: Rows, by: ByGroups | None = None) -> Column:
    """A value for each of `rows`: Strings, or doubles with missing codes. Read only."""
    column: Column = _down_rows(session, text, "coded", rows, by)
    return column


def evaluate_numbers(session: Session, text: str, rows: Rows, by: ByGroups | None = None) -> Floats:
    """A number for each of `rows`, NaN where missing. Read only."""
    column = _down_rows(session, text, "number", rows, by)
    if not isinstance(column, np.ndarray):
        raise type_mismatch()
    return column


def evaluate_storable(session: Session, text: str, rows: Rows, by: ByGroups | None) -> Column:
    """As `evaluate_column`, but NaN and infinities may stand for `.`, as `Variable.of` allows."""
    column: Column = _down_rows(session, text, "storable", rows, by)
    return column


def both_draw(text: str, condition: str | None) -> bool:
    return condition is not None and bool(
        compile_text(condition, "flag")[0].draws and compile_text(text, "coded")[0].draws
    )


def evaluate_where(
    session: Session, text: str, condition: str | None, rows: slice, by: ByGroups | None = None
) -> tuple[Column, Rows]:
    """The values of `text if condition`, and their rows. If both draw, each row's draws stay together."""
    if condition is None or not both_draw(text, condition):
        chosen = rows if condition is None else rows_satisfying(session, condition, rows, by)
        return evaluate_column(session, text, chosen, by), chosen
    from interp.runtime.shared_draws import as_column

    (test, test_numbers), (program, numbers) = compile_text(condition, "flag"), compile_text(text, "coded")
    test_scope, scope = Scope(session, rows, test_numbers, by), Scope(session, rows, numbers, by)
    values = {
        row: program.run(scope.at(row))
        for row in range(rows.start, rows.stop)
        if test.run(test_scope.at(row))
    }
    chosen = np.array(list(values), np.intp)
    return (
        as_column(list(values.values())) if values else evaluate_column(session, text, chosen, by)
    ), chosen


def evaluate_long_variable(
    session: Session, name: str, type_: str, text: str, rows: Rows, by: ByGroups | None
) -> Variable | None:
    """`text` at `rows` as a numeric variable, stored a chunk at a time so that no doubles are held whole.

    None if the rows are few, or must be evaluated together.
    """
    if (count := count_rows(rows)) <= _CHUNK_ROWS or type_ not in NUMERIC_TYPES:
        return None
    program, numbers = compile_text(text, "storable")
    scope, spec = Scope(session, rows, numbers, by), NUMERIC_TYPES[type_]
    if not _goes_by_chunks(program, scope, rows):
        return None
    has_gaps = count < session.data.nobs
    stored = np.full(session.data.nobs, spec.missing, spec.dtype) if has_gaps else np.empty(count, spec.dtype)

    def store(part: slice) -> bool:
        some = rows_within(rows, part)
        chunk = scope.at(some)
        chunk.out = stored[some] if type_ == "double" and isinstance(some, slice) else None
        values = _broadcast(program.run(chunk), count_rows(some))
        stored[some], has_missing = narrow_block(values, type_)
        return has_missing

    has_missing = any(map_threads(store, blocks(count, _CHUNK_ROWS)))
    return Variable.of_stored(name, type_, stored, has_gaps or has_missing)


def rows_satisfying(session: Session, text: str, rows: Rows, by: ByGroups | None = None) -> Rows:
    flags: Mask = _down_rows(session, text, "flag", rows, by)
    return rows_where(rows, flags)


@lru_cache(maxsize=4096)
def compile_text(text: str, form: str) -> tuple[Program, list[float]]:
    """The closure for a form of `Compiler`, and the numbers that its Scope needs."""
    skeleton, numbers = lift_numbers(text) if HOLE not in text else (text.replace(HOLE, "?"), [])
    try:
        return _compile(skeleton, form), numbers
    except StataError as error:
        if error.span:  # fail again on the text as typed, to point into it
            parse_expression(text, "matrix" if form == "matrix" else "expression")
        raise


@lru_cache(maxsize=4096)
def _compile(skeleton: str, form: str) -> Program:
    compiler = Compiler(skeleton)
    node = parse_expression(skeleton, "matrix" if form == "matrix" else "expression")
    run, calls = getattr(compiler, form)(node), compiler.ordered_calls
    names = tuple(each.name for each in walk(node) if isinstance(each, Name))
    return Program(run, calls, len(calls) - calls.count("sum"), names)


def _down_rows(session: Session, text: str, form: str, rows: Rows, by: ByGroups | None) -> Any:
    program, numbers = compile_text(text, form)
    scope, count = Scope(session, rows, numbers, by), count_rows(rows)
    if count and program.draws > 1:
        from interp.runtime.shared_draws import run_drawing_by_row

        return _broadcast(run_drawing_by_row(program.run, scope, rows), count)
    if count <= _CHUNK_ROWS or not _goes_by_chunks(program, scope, rows):
        return _broadcast(program.run(scope), count)
    result = np.empty(count, bool if form == "flag" else float)

    def fill(part: slice) -> None:
        result[part] = program.run(scope.at(rows_within(rows, part)))

    map_threads(fill, blocks(count, _CHUNK_ROWS))
    return result


def _goes_by_chunks(program: Program, scope: Scope, rows: Rows) -> bool:
    """Work on a pool of strings is done once, not once a chunk."""
    if program.ordered_calls or is_string(program.run(scope.at(rows_within(rows, slice(0, 1))))):
        return False
    return not any(each.is_string and each.name.startswith(program.names) for each in scope.session.data)


def _broadcast(value: Any, count: int) -> Any:
    if isinstance(value, np.ndarray | Strings):
        return value
    return Strings.repeat(value, count) if isinstance(value, str) else np.full(count, value)
