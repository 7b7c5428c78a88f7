"""Finds the columns that a model must omit, and says so."""

from collections.abc import Sequence

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.columns import Column
from interp.estimation.design import Regressors
from interp.estimation.dummies import dummy_of, many_levelled
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Mask, rows_within
from interp.stats.grouping import distinct_rows
from interp.stats.least_squares import (
    Factor,
    Fill,
    factorize,
    factorize_grouped,
    independent_columns,
    running_products,
    sweep,
)

_MOST_PRODUCTS = 50_000_000  # beyond this, copying Stata's rounding would take noticeable time


def factor_columns(data: Dataset, columns: Sequence[Column], sample: Sample, *, centre: bool) -> Factor:
    """In long data, the dummies of a factor with many levels are never built."""
    regressors = Regressors(data, columns)
    key = many_levelled(columns, sample.size)
    if key is None:
        return factorize(
            _filler(regressors, sample), sample.size, len(columns), sample.block_weights, centre=centre
        )
    codes, examples = distinct_rows([regressors.variables[key].cells_at(sample.rows)], narrow=True)
    # Some column must be read row by row, even if all are dummies.
    varying = np.flatnonzero([not index or dummy_of(column) != key for index, column in enumerate(columns)])
    fill = _filler(Regressors(data, [columns[index] for index in varying.tolist()]), sample)
    by_group = regressors.matrix(rows_within(sample.rows, examples))
    return factorize_grouped(fill, codes, by_group, varying, sample.block_weights, centre=centre)


def _filler(regressors: Regressors, sample: Sample) -> Fill:
    return lambda part, out: regressors.fill(rows_within(sample.rows, part), out)


def regress_keeps(
    data: Dataset, columns: Sequence[Column], sample: Sample, triangle: Floats, *, centre: bool
) -> Mask:
    """Which columns `regress` keeps, given their factor: with factor variables, those first in the list."""
    in_order = any(column.is_categorical for column in columns)
    keep = independent_columns(triangle, in_order=in_order)
    is_settled = in_order or np.count_nonzero(keep) == len(keep) or not triangle[:, ~keep].any()
    if is_settled or sample.size * len(columns) ** 2 > _MOST_PRODUCTS:
        return keep
    # The last two of a full set of dummies tie exactly, so Stata's rounding errors choose between them.
    products = running_products(Regressors(data, columns).matrix(sample.rows), sample.weights, centre=centre)
    as_rounded = sweep(products, in_order=False, tie=0)
    return as_rounded if as_rounded.sum() == keep.sum() else keep


def with_omitted(columns: Sequence[Column], keep: Mask) -> list[Column]:
    """All the columns, given a flag for each of those with no status."""
    flags = iter(keep.tolist())
    return [each if each.status or next(flags) else each._replace(status="omitted") for each in columns]


def mark_omitted(columns: Sequence[Column], triangle: Floats) -> tuple[list[Column], Mask]:
    """Given the factor of the columns with no status: all columns, and which of those stay.

    A column is omitted if it repeats earlier ones, as in all of Stata's commands but `regress`.
    """
    keep = independent_columns(triangle, in_order=True)
    return with_omitted(columns, keep), keep


def omit_collinear(
    data: Dataset, columns: Sequence[Column], sample: Sample, *, constant: bool
) -> list[Column]:
    """The columns with collinear ones marked omitted. `constant` says whether the model will have one."""
    live = [column for column in columns if not column.status]
    if not live:
        return list(columns)
    return mark_omitted(columns, factor_columns(data, live, sample, centre=constant).triangle)[0]


def omission_notes(columns: Sequence[Column]) -> tuple[str, ...]:
    reasons = {
        "omitted": "omitted because of collinearity",
        "empty": "identifies no observations in the sample",
    }
    return tuple(
        f"note: {column._replace(status='').name} {reasons[column.status]}"
        for column in columns
        if column.status in reasons
    )
