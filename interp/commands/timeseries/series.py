"""Where the rows of a sample lie in time."""

import numpy as np

from interp.data.dataset import Dataset
from interp.data.timeseries import lagged_rows, timeline_of
from interp.data.variable import Variable
from interp.errors import StataError, no_observations
from interp.estimation.sample import Sample
from interp.runtime.arguments import Arguments
from interp.stats.arrays import Floats, Ints, Mask, Rows, count_rows, row_numbers, rows_within
from interp.stats.blockwise import Values, assembled, parts_of, total
from interp.stats.grouping import run_flags
from interp.stats.scans import has_fraction


def time_variables(data: Dataset) -> tuple[Variable, ...]:
    return tuple(data[name] for name in timeline_of(data).keys)


def follow_flags(data: Dataset, rows: Rows) -> Mask:
    """Whether each of `rows` is the period straight after the one before it."""
    sources = lagged_rows(data, 1)

    def of_block(part: slice) -> Mask:
        numbers = row_numbers(rows_within(rows, slice(max(part.start - 1, 0), part.stop)))
        previous = numbers[:-1] if part.start else np.append(-2, numbers[:-1])
        flags: Mask = sources(rows_within(rows, part)) == previous
        return flags

    return assembled(count_rows(rows), of_block, bool)


def panel_changes(data: Dataset, rows: Rows) -> Mask:
    """Whether each of `rows` is of another panel than the one before it."""
    panel = timeline_of(data).panel
    changes = run_flags([data[panel].cells_at(rows)]) if panel else np.zeros(count_rows(rows), bool)
    changes[:1] = False
    return changes


def one_series(args: Arguments) -> Sample:
    """The rows at which the command's variable is known, which must be of one panel."""
    data = args.session.data
    sample = args.sample([*time_variables(data), *args.variables])
    if not sample.size:
        raise no_observations()
    if panel_changes(data, sample.rows).any():
        raise StataError(459, "sample may not include multiple panels")
    return sample


def periods_of(data: Dataset, rows: Rows) -> Floats:
    """Time in steps of its delta."""
    timeline = timeline_of(data)
    return data[timeline.time].numbers(rows) / timeline.delta


def with_gaps(data: Dataset, rows: Rows, values: Values, lags: int) -> Floats:
    """One value a period, and NaN in gaps. A gap that `lags` cannot span is shortened."""

    def steps_to(part: slice) -> Ints:
        periods = periods_of(data, rows_within(rows, slice(max(part.start - 1, 0), part.stop)))
        steps = np.minimum(np.diff(periods), lags + 2)
        if has_fraction(steps):
            raise StataError(451, "time values are not a whole number of periods apart")
        return np.append([0] * (not part.start), steps).astype(np.intp)

    series, place = np.full(total(len(values), lambda part: steps_to(part).sum()) + 1, np.nan), 0
    for part in parts_of(len(values)):
        places = place + np.cumsum(steps_to(part))
        series[places], place = values[part], places[-1]
    return series
