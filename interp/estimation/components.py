"""The parts of a linear index: what some variables add to it, and what is left of the outcome."""

from collections.abc import Sequence

from interp.data.dataset import Dataset
from interp.data.varlist import expand_terms
from interp.errors import StataError
from interp.estimation.columns import Column, parse_column
from interp.estimation.design import Regressors, column_values
from interp.estimation.estimates import Estimates
from interp.stats.arrays import Floats, Rows, rows_within
from interp.stats.blockwise import Values, computed, whole


def live_columns(columns: Sequence[Column]) -> list[Column]:
    """The regressors that have a coefficient, without _cons."""
    return [column for column in columns if not column.status and not column.is_constant]


def outcome_values(fit: Estimates, data: Dataset, rows: Rows) -> Floats:
    return whole(column_values(data, parse_column(fit.macro("depvar")), rows))


def residual_values(fit: Estimates, data: Dataset, rows: Rows) -> Values:
    """Of a model with one equation and no offset."""
    y, x = column_values(data, parse_column(fit.macro("depvar")), rows), Regressors(data, fit.columns)
    return computed(len(y), lambda places: y[places] - x.times(fit.b, rows_within(rows, places)))


def component(fit: Estimates, data: Dataset, rows: Rows, varlist: str) -> Floats:
    """The part of the first equation's index from every term in which one of `varlist` appears."""
    keys = {part.key for term in expand_terms(data, varlist) for part in term}
    first_equation = next(iter(fit.equations.values()))
    used = {index: {factor.key for factor in fit.columns[index].factors} for index in first_equation}
    if absent := keys.difference(*used.values()):
        raise not_in_model(min(absent))
    positions = [index for index, names in used.items() if names & keys]
    return Regressors(data, [fit.columns[index] for index in positions]).times(fit.b[positions], rows)


def not_in_model(name: str) -> StataError:
    return StataError(398, f"{name} is not in the model", name)
