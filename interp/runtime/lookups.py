"""What the names in an expression stand for: variables, scalars, coefficients and stored results."""

from typing import Any

import numpy as np

from interp.data.matrix import Matrix
from interp.data.missing import MISSING, as_stored, to_nan
from interp.data.variable import Variable
from interp.data.varlist import expand_terms
from interp.errors import StataError, near_match, no_estimates, type_mismatch
from interp.estimation.columns import parse_column
from interp.estimation.design import column_values
from interp.runtime.scope import Scope, is_string, plain
from interp.runtime.stored import stored_result
from interp.stats.blockwise import whole


def only_cell(matrix: Matrix) -> float:
    if matrix.values.size != 1:
        raise type_mismatch()
    return as_stored(matrix.values[0, 0])


def _not_found(name: str, scope: Scope) -> StataError:
    if name in scope.session.matrices:
        return StataError(109, "type mismatch", name, f"{name} is a matrix")
    return StataError(
        111, f"{name} not found", name, near_match(name, [*scope.session.data.names, *scope.session.scalars])
    )


def _find(name: str, scope: Scope) -> Variable | None:
    """As in Stata, a variable, even an abbreviated one, hides a scalar."""
    try:
        return scope.session.data.find(name)
    except StataError:
        if name in scope.session.scalars:
            return None
        raise


def variable_named(name: str, scope: Scope) -> Variable:
    variable = _find(name, scope)
    if variable is None:
        raise _not_found(name, scope)
    return variable


def read_scalar(name: str, scope: Scope) -> float | str:
    if name not in scope.session.scalars:
        raise _not_found(name, scope)
    return scope.session.scalars[name]


def read_name(name: str, scope: Scope) -> Any:
    variable = _find(name, scope)
    return read_scalar(name, scope) if variable is None else scope.read(variable)


def read_number(name: str, scope: Scope) -> Any:
    if (
        not isinstance(scope.rows, int)
        and (variable := _find(name, scope)) is not None
        and not variable.is_string
    ):
        return variable.numbers(scope.rows)
    value = read_name(name, scope)
    return value if is_string(value) else to_nan(value)


def operated_variable(text: str, scope: Scope) -> Variable:
    """L.x or 2.race, computed once for all rows."""
    if text not in scope.memo:
        data = scope.session.data
        terms = expand_terms(data, text)
        if len(terms) > 1 or any(part.is_factor and len(part.levels) != 1 for part in terms[0]):
            raise StataError(198, f"{text} stands for more than one variable", text)
        scope.memo[text] = Variable.of(
            text, whole(column_values(data, parse_column(text), data.rows)), "double"
        )
    variable: Variable = scope.memo[text]
    return variable


def read_coefficient(statistic: str, name: str, scope: Scope) -> float:
    fit = scope.session.estimates.active
    if fit is None:
        raise StataError(111, "no variables defined", hint=no_estimates().message)
    index = fit.position(name, scope.session.data.names)
    return as_stored(fit.b[index] if statistic == "_b" else np.sqrt(fit.V[index, index]))


def read_result(class_: str, name: str, scope: Scope) -> Any:
    session = scope.session
    if (class_, name) == ("e", "sample"):
        flags = session.data.marked(session.estimates.active.sample if session.estimates.active else None)
        return plain(flags[scope.rows]) if len(flags) else 0.0
    value = stored_result(session, class_, name)
    if isinstance(value, Matrix):
        return only_cell(value)
    return MISSING if value is None else value if isinstance(value, str) else as_stored(value)
