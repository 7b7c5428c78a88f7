"""The functions of `egen` that work across the variables of a row."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from interp.commands.variables.egen_call import Call, Result, egen_function, percent_option
from interp.data.spelling import formatted
from interp.data.strings import Strings
from interp.data.variable import Column
from interp.errors import StataError, type_mismatch
from interp.runtime.functions import map_distinct
from interp.runtime.operators import add
from interp.stats.arrays import Array, Floats, Rows, blocks, count_rows, rows_within
from interp.stats.group_statistics import GroupStatistics
from interp.stats.scans import blanked
from interp.stats.threads import map_threads

_BLOCK_CELLS = 1 << 17
_BLOCK_ROWS = 1 << 15
_LEAST_ROWS = 256


def _in_blocks(call: Call, size: int, of_rows: Callable[[Rows], Floats]) -> Floats:
    parts = blocks(count_rows(call.rows), size) or [slice(0, 0)]
    return np.concatenate(map_threads(lambda part: of_rows(rows_within(call.rows, part)), parts))


def _across(call: Call, statistic: Callable[[GroupStatistics], Floats]) -> Floats:
    """A statistic for which each row is a group."""
    variables = call.variables()

    def of_rows(rows: Rows) -> Floats:
        values, count = np.concatenate([variable.numbers(rows) for variable in variables]), count_rows(rows)
        return statistic(GroupStatistics(values, np.tile(np.arange(count), len(variables)), count))

    return _in_blocks(call, max(_LEAST_ROWS, _BLOCK_CELLS // len(variables)), of_rows)


def _from_sums(call: Call, finish: Callable[[Floats, Array], Floats]) -> Floats:
    """A function of each row's sum and its number of values."""
    variables = call.variables()

    def of_rows(rows: Rows) -> Floats:
        sums, counts = np.zeros(count_rows(rows)), np.zeros(count_rows(rows), np.int32)
        counts += sum(not each.has_missing for each in variables)
        for variable in variables:
            if not variable.has_missing:
                sums += variable.array[rows]
                continue
            present = ~variable.missing(rows)
            sums += variable.array[rows] * present  # missing codes are finite
            counts += present
        return finish(sums, counts)

    return _in_blocks(call, _BLOCK_ROWS, of_rows)


@egen_function("rowmean=rmean")
def mean(call: Call) -> Floats:
    return _from_sums(call, np.divide)


@egen_function("rowtotal=rsum", "Missing")
def total(call: Call) -> Floats:
    return _from_sums(call, lambda sums, counts: blanked(sums, counts == 0) if call["missing"] else sums)


@egen_function("rowmin=rmin rowmax=rmax")
def extreme(call: Call) -> Floats:
    variables, pick = call.variables(), np.fmin if call.function == "rowmin" else np.fmax
    return _in_blocks(
        call, _BLOCK_ROWS, lambda rows: reduce(pick, (each.numbers(rows) for each in variables))
    )


@egen_function("rowsd=rsd rowmedian")
def statistic(call: Call) -> Floats:
    return _across(call, lambda row: row.of(call.function.removeprefix("row")))


@egen_function("rowpctile", "P(real 50)")
def percentile(call: Call) -> Floats:
    return _across(call, lambda row: row.percentile(percent_option(call)))


@egen_function("rowmiss=rmiss")
def count_missing(call: Call) -> Array:
    return np.asarray(sum(variable.missing(call.rows) for variable in call.variables()), float)


@egen_function("rownonmiss=robs", "Strok")
def count_present(call: Call) -> Array:
    variables = call.variables()
    if not call["strok"] and any(variable.is_string for variable in variables):
        raise StataError(109, "string variables not allowed in varlist", hint="add the option strok")
    return np.asarray(sum(~variable.missing(call.rows) for variable in variables), float)


@egen_function("rowfirst=rfirst rowlast=rlast")
def first_present(call: Call) -> Column:
    result, *others = (
        each.take(call.rows) for each in call.variables()[:: 1 if call.function == "rowfirst" else -1]
    )
    result = result.with_values(result.values(), "strL" if result.is_string else "double")
    for other in others:
        gaps = np.flatnonzero(result.missing() & ~other.missing())
        result = result.put(gaps, other.values(gaps))
    return result.values()


@egen_function("anycount=neqany anymatch=eqany anyvalue=any", "Values(numlist integer)")
def matches(call: Call) -> Result:
    if call["values"] is None:
        raise StataError(198, "option values() required")
    variables = call.variables(most=1 if call.function == "anyvalue" else None)
    hits = np.asarray(sum(np.isin(each.coded(call.rows), call["values"]) for each in variables))
    listed = (
        f"{' '.join(each.name for each in variables)} == {' '.join(f'{each:.0f}' for each in call['values'])}"
    )
    if call.function == "anyvalue":
        values = np.where(hits, variables[0].coded(call.rows), np.nan)
        return Result(values, variables[0].type, f"{variables[0].name} if {listed}")
    type_ = "byte" if len(variables) <= 100 else "long"
    return Result(hits if call.function == "anycount" else hits > 0, type_, listed, elsewhere=0)


@egen_function("diff")
def differ(call: Call) -> Result:
    first, *others = call.variables()
    if not others:
        raise StataError(102, "too few variables specified")
    if any(other.is_string != first.is_string for other in others):
        raise type_mismatch()
    unequal = reduce(np.logical_or, (first.differences(other, call.rows) for other in others))
    return Result(unequal.astype(float), label=f"diff {call.text}")


@egen_function("concat", "Format(string) Decode MAXLength(integer) Punct(string)")
def concatenate(call: Call) -> Strings:
    data, columns = call.session.data, []
    for variable in call.variables():
        labels = data.labels_of(variable) if call["decode"] else {}
        values = variable.values(call.rows)
        if not isinstance(values, Strings):
            cut = {value: text[: call["maxlength"]] for value, text in labels.items()}
            values = formatted(values, call["format"] or "%9.0g", cut)
        columns.append(values)
    joined = reduce(lambda left, right: add(add(left, call["punct"] or ""), right), columns)
    trimmed: Strings = map_distinct(lambda text: text.strip(" "), [joined], "strtrim")
    return trimmed


@egen_function("ends", "Punct(string) TRim Head Last Tail")
def ends(call: Call) -> Strings:
    mark = call["punct"] or " "
    call.options.one_of("head", "last", "tail")

    def end(text: str) -> str:
        part = text.rpartition(mark)[2] if call["last"] else text.partition(mark)[2 * call["tail"]]
        return str(part.strip(" ") if call["trim"] else part)

    return call.variables(most=1)[0].strings[call.rows].map(end)
