"""Finds regressors that predict a binary outcome perfectly, and the rows that must go with them."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.formats import general
from interp.data.variable import Variable
from interp.errors import StataError
from interp.estimation.columns import Column
from interp.estimation.design import Regressors
from interp.estimation.dummies import many_levelled
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Mask, rows_within
from interp.stats.grouping import distinct_rows

_SCREENING_ROWS = 2000


class Rule(NamedTuple):
    """The fit applies only to rows where the column has one value."""

    column: Column
    value: float
    below: float  # the outcome at lesser values
    above: float


class Separation(NamedTuple):
    columns: list[Column]
    sample: Sample
    rules: tuple[Rule, ...]
    notes: tuple[str, ...]


def remove_perfect_predictors(
    data: Dataset, outcome: Variable, columns: Sequence[Column], sample: Sample
) -> Separation:
    kept, count = Separation(list(columns), sample, (), ()), -1
    while count < len(kept.rules):  # dropping rows can make other columns perfect
        count = len(kept.rules)
        for index in _suspects(data, kept.columns, kept.sample, _successes(outcome, kept.sample)):
            kept = _without_column(data, outcome, kept, index)
    return kept


def _without_column(data: Dataset, outcome: Variable, kept: Separation, index: int) -> Separation:
    """Unchanged unless that column is a perfect predictor."""
    column, success = kept.columns[index], _successes(outcome, kept.sample)
    x = Regressors(data, [column]).matrix(kept.sample.rows)[0]
    if x.min() == x.max() or not _divides(x[None], success)[0]:
        return kept
    (value, complaint), bare = _boundary(x, success, column), column._replace(status="")
    name, keep = bare.name.replace("b.", "."), x == value
    notes = f"note: {complaint.format(name)}", f"      {name} dropped and {(~keep).sum()} obs not used", ""
    sides = (float(success[side if side.any() else ~keep][0]) for side in (x < value, x > value))
    columns = kept.columns.copy()
    columns[index] = column._replace(status="empty" if column.is_categorical and not value else "omitted")
    return Separation(
        columns, kept.sample.where(keep), (*kept.rules, Rule(bare, value, *sides)), kept.notes + notes
    )


def _successes(outcome: Variable, sample: Sample) -> Mask:
    success: Mask = outcome.array[sample.rows] != 0
    if success.all() or not success.any():
        hint = "0 is a failure, and any other value that is not missing is a success"
        raise StataError(2000, "outcome does not vary", outcome.name, hint)
    return success


def _suspects(data: Dataset, columns: list[Column], sample: Sample, success: Mask) -> list[int]:
    """The columns, base levels too, in which the outcomes do not overlap within some telling rows."""
    candidates = [index for index, column in enumerate(columns) if column.status in ("", "base")]
    regressors = Regressors(data, [columns[index] for index in candidates])
    places = np.arange(0, sample.size, sample.size // _SCREENING_ROWS + 1)
    if key := many_levelled(columns, sample.size):  # add each level's examples of both outcomes
        places = np.append(places, distinct_rows([regressors.variables[key].array[sample.rows], success])[1])
    screen = regressors.matrix(rows_within(sample.rows, places))
    return list(compress(candidates, _divides(screen, success[places])))


def _divides(x: Floats, success: Mask) -> Mask:
    """For each row of `x`: whether some cut has the successes on one side and the failures on the other."""
    wins, losses = x[:, success], x[:, ~success]
    above: Mask = wins.min(axis=1, initial=np.inf) >= losses.max(axis=1, initial=-np.inf)
    below: Mask = wins.max(axis=1, initial=-np.inf) <= losses.min(axis=1, initial=np.inf)
    return above | below


def _boundary(x: Floats, success: Mask, column: Column) -> tuple[float, str]:
    """The one value at which both outcomes occur, and what to say of the rest, with {} for the name."""
    rising = x[success].min() >= x[~success].max()
    lower, upper = (x[~success], x[success]) if rising else (x[success], x[~success])
    value = float(lower.max())
    claim = f"outcome = {{0}} {'>' if rising else '<='} {general(value)} predicts data perfectly"
    if upper.min() > value:
        raise StataError(2000, claim.format(column.name))
    others = success[x != value]
    if others.all() or not others.any():
        return value, f"{{}} != {general(value)} predicts {'success' if others[0] else 'failure'} perfectly"
    return value, f"{claim} except for {{0}} == {general(value)} subsample:"
