"""The functions of `egen` that look at whole columns."""

import numpy as np

from interp.commands.new_variable import spread
from interp.commands.variables.egen_call import Call, Result, egen_function
from interp.data.formats import format_value
from interp.data.storage import smallest_type
from interp.errors import StataError, invalid_option
from interp.language.numlist import parse_numlist
from interp.runtime.binder import bind_options
from interp.stats.arrays import Floats, count_rows, row_mask, rows_within
from interp.stats.grouping import distinct_rows, first_of_each
from interp.stats.summary import percentiles

_EXACT_IN_FLOAT = 2**24
_MOST_GROUPS = 1000  # for cut() on fewer rows than this


@egen_function("group", "Missing Label Label(string) LName(name) Truncate(integer) AUTOtype")
def group(call: Call) -> Result:
    variables, places, keys = call.combinations()
    codes, examples = distinct_rows(keys)
    values, count = spread(np.add(codes, 1, dtype=float), places, count_rows(call.rows)), len(examples)
    type_ = smallest_type(np.array([float(count)])) if call["autotype"] or count > _EXACT_IN_FLOAT else None
    result = Result(values, type_, f"group({' '.join(variable.name for variable in variables)})")
    if not (call["label"] or call["lname"]):
        return result
    name, longest = call["lname"] or "", call["truncate"]
    if isinstance(call["label"], str):
        name, _, options = call["label"].partition(",")
        longest = bind_options(call.session, options, "REPLACE Truncate(integer)")["truncate"] or longest
    data = call.session.data
    labels = {
        float(number): " ".join(data.shown(each, each.at(row))[:longest] for each in variables)
        for number, row in enumerate(rows_within(places, examples).tolist(), 1)
    }
    return result._replace(value_labels=labels, value_label_name=name.strip())


@egen_function("tag", "Missing")
def tag(call: Call) -> Result:
    variables, places, keys = call.combinations()
    flags = row_mask(rows_within(places, first_of_each(keys)), count_rows(call.rows))
    return Result(flags, "byte", f"tag({' '.join(variable.name for variable in variables)})", elsewhere=0)


@egen_function("cut", "AT(numlist min=2 ascending) Group(integer) ICodes LABel")
def cut(call: Call) -> Result:
    values = call.numbers
    if (call["at"] is None) == (call["group"] is None):
        raise StataError(198, "must specify either at() or group()")
    if call["at"]:
        edges = np.array(call["at"])
    elif not 1 <= call["group"] <= max(call.session.data.nobs, _MOST_GROUPS):
        raise invalid_option("group", "it must be at least 1, and no more than the number of observations")
    elif len(known := np.sort(values[~np.isnan(values)])):
        inner = percentiles(known, 100 * np.arange(1, call["group"]) / call["group"])
        edges = np.concatenate([known[:1], inner, [np.inf]])
    else:
        raise StataError(2000, "no observations")
    codes = edges.searchsorted(values, "right") - 1
    inside = (codes >= 0) & (codes < len(edges) - 1)
    numbered = call["icodes"] or call["label"] or call["group"]
    labels = {float(code): f"{format_value(edge, '%9.0g').strip()}-" for code, edge in enumerate(edges[:-1])}
    return Result(
        np.where(inside, codes if numbered else edges[codes], np.nan),
        value_labels=labels if call["label"] else None,
    )


@egen_function("fill")
def fill(call: Call) -> Floats:
    """Continue the shortest pattern of steps that the numbers show."""
    numbers, count = np.array(parse_numlist(call.text)), call.session.data.nobs
    if count_rows(call.rows) < count:
        raise StataError(101, "if and in not allowed")
    if len(numbers) < 2:
        raise StataError(122, "invalid numlist has too few elements", call.text)
    steps = np.diff(numbers)
    period = next(
        size for size in range(1, len(numbers)) if np.allclose(steps[size:], steps[:-size], 1e-9, 0)
    )
    cycles, places = np.divmod(np.arange(count), period)
    filled: Floats = numbers[places] + cycles * (numbers[period] - numbers[0])
    return filled


@egen_function("ma", "T(integer 3) noMiss")
def moving_average(call: Call) -> Floats:
    values, half = call.numbers, call["t"] // 2
    if call["t"] < 1 or call["t"] % 2 == 0:
        raise invalid_option("t", "it must be odd and positive")
    if not len(values):
        return values
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(values, half, constant_values=np.nan), call["t"]
    )
    means: Floats = np.nansum(windows, 1) / (~np.isnan(windows)).sum(1) if call["nomiss"] else windows.mean(1)
    return means
