"""The functions of `egen` that work within by-groups."""

import numpy as np

from interp.commands.new_variable import spread
from interp.commands.variables.egen_call import Call, Result, egen_function, percent_option
from interp.data.storage import smallest_type
from interp.data.strings import Strings
from interp.errors import StataError, invalid_option, type_mismatch
from interp.stats.arrays import Array, Floats, rows_where, rows_within
from interp.stats.group_statistics import group_sizes
from interp.stats.grouping import (
    first_of_each,
    on_rows,
    ranks_within,
    run_sizes,
    sort_order,
    sorted_runs,
)

_STATISTIC_NAMES = {"skew": "skewness", "kurt": "kurtosis"}


def _for_groups(values: Array) -> Result:
    return Result(values, by_group=True)


@egen_function("mean sd median iqr skew kurt", by=True)
def statistic(call: Call) -> Result:
    return _for_groups(call.statistics().of(_STATISTIC_NAMES.get(call.function, call.function)))


@egen_function("min max", "Missing", by=True)
def extreme(call: Call) -> Result:
    values = call.column() if call["missing"] else None
    if isinstance(values, Strings):
        raise type_mismatch()
    return _for_groups(call.statistics(values).of(call.function))


@egen_function("total=sum", "Missing", by=True)
def total(call: Call) -> Result:
    statistics = call.statistics()
    is_known = statistics.sizes > 0 if call["missing"] else None  # otherwise a sum of nothing is zero
    return _for_groups(statistics.sum if is_known is None else np.where(is_known, statistics.sum, np.nan))


@egen_function("count", by=True)
def count(call: Call) -> Result:
    return _for_groups(group_sizes(call.codes.compress(~call.variable().missing()), call.groups[1]))


@egen_function("pctile", "P(real 50)", by=True)
def percentile(call: Call) -> Result:
    return _for_groups(call.statistics().percentile(percent_option(call)))


@egen_function("xtile", "Nquantiles(integer) Percentiles(numlist >0 <100 sort)", by=True)
def quantile_group(call: Call) -> Floats:
    """From the add-on egenmore: `xtile` within groups."""
    call.options.one_of("nquantiles", "percentiles")
    count = 2 if call["nquantiles"] is None else call["nquantiles"]
    if not 2 <= count <= call.session.data.nobs + 1:
        raise invalid_option("nquantiles", "it must be from 2 to the number of observations plus one")
    statistics, groups = call.statistics(), np.where(np.isnan(call.numbers), np.nan, 1)
    for percent in call["percentiles"] or 100 * np.arange(1, count) / count:
        groups += call.numbers > on_rows(statistics.percentile(percent), call.codes)
    return groups


@egen_function("nvals", "MISSing", by=True)
def count_distinct(call: Call) -> Result:
    """From the add-on egenmore."""
    _, places, keys = call.combinations()
    codes = call.codes[places]
    counts = group_sizes(codes[first_of_each([codes, *keys])], call.groups[1])
    return Result(spread(on_rows(counts, codes).astype(float), places, len(call.codes)))


@egen_function("mad mdev", by=True)
def absolute_deviation(call: Call) -> Result:
    centre = "median" if call.function == "mad" else "mean"
    deviations = np.abs(call.numbers - on_rows(call.statistics().of(centre), call.codes))
    return _for_groups(call.statistics(deviations).of(centre))


@egen_function("pc", "PROP", by=True)
def share(call: Call) -> Floats:
    return (1 if call["prop"] else 100) * call.numbers / on_rows(call.statistics().sum, call.codes)


@egen_function("std", "Mean(real 0) Std(real) SD(real 1)", by=True)
def standardized(call: Call) -> Result:
    statistics, sd = call.statistics(), call["sd"] if call["std"] is None else call["std"]
    scores = call.numbers - on_rows(statistics.mean, call.codes)
    scores /= on_rows(statistics.sd, call.codes)
    scores *= sd
    scores += call["mean"]
    return Result(scores, label=f"Standardized values of ({call.text})")


@egen_function("rank", "Field Track Unique", by=True)
def rank(call: Call) -> Result:
    kind = call.options.one_of("field", "track", "unique")
    known = rows_where(slice(0, len(call.numbers)), ~np.isnan(call.numbers))
    values, codes = call.numbers[known], call.codes[known]
    order, flags = sorted_runs([codes, -values if kind == "field" else values])
    positions = ranks_within(group_sizes(codes, call.groups[1])) + 1.0
    if kind != "unique" and not flags.all():
        ties = run_sizes(flags)
        positions = (positions.compress(flags) + (0 if kind else (ties - 1) / 2)).repeat(ties)
    ranks = np.full(len(call.numbers), np.nan)
    ranks[rows_within(known, order)] = positions
    return Result(ranks, label=f"{kind or ''} rank of ({call.text})".lstrip())


@egen_function("seq", "From(integer 1) To(integer) Block(integer 1)", by=True)
def sequence(call: Call) -> Result:
    if call["block"] < 1:
        raise invalid_option("block", "it must be at least 1")
    if call.text:
        raise StataError(
            198, "seq() takes no argument", call.text, "use the options from(), to() and block()"
        )
    order = sort_order([call.codes])
    steps = np.empty(len(order))
    steps[order] = ranks_within(group_sizes(*call.groups)) // call["block"]
    if call["to"] is not None:
        span = call["to"] - call["from"]
        steps = steps % (abs(span) + 1) * np.sign(span)
    values = call["from"] + steps
    return Result(values, smallest_type(values))


@egen_function("mode", "MINmode MAXmode NUMmode(integer) MISSing", by=True)
def mode(call: Call) -> Result:
    variable, groups = call.variables(most=1)[0].take(call.rows), call.groups[1]
    choice = call.options.one_of("minmode", "maxmode", "nummode")
    rows = np.flatnonzero(~variable.missing() | call["missing"])
    order, flags = sorted_runs([call.codes[rows], variable.sort_key(rows)])
    examples, sizes = rows[order.compress(flags)], run_sizes(flags)
    most = np.zeros(groups, np.intp)
    np.maximum.at(most, call.codes[examples], sizes)
    modes = examples[sizes == most[call.codes[examples]]]  # by group, then from low to high
    owners = call.codes[modes]
    counts = np.bincount(owners, minlength=groups)
    ties = counts[owners]
    if choice:
        wanted: Array = ranks_within(counts) + 1 == (ties if call["maxmode"] else call["nummode"] or 1)
    else:
        wanted = ties == 1
        if not wanted.all():
            call.session.emit(
                "Warning: multiple modes encountered.  Generating missing values for the mode.  Use the",
                "minmode, maxmode, or nummode() options to specify a mode.",
            )
    chosen = np.full(groups, -1)
    chosen[owners[wanted]] = modes[wanted]
    return Result(variable.pick(chosen).values(), variable.type, by_group=True)
