"""Date and time functions."""

import datetime
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from interp.data import dates
from interp.data.date_parsing import parse_dates, parse_literal
from interp.data.formats import parse_format
from interp.data.missing import parse_number, to_nan
from interp.data.strings import Strings
from interp.errors import StataError, invalid_syntax
from interp.runtime.functions import bulk_result, function, map_distinct
from interp.runtime.scope import Scope

_READERS = {
    "c": "clock",
    "C": "Clock",
    "d": "date daily",
    "w": "weekly",
    "m": "monthly",
    "q": "quarterly",
    "h": "halfyearly",
    "y": "yearly",
}
_PARTS = {"w": "week", "q": "quarter", "h": "halfyear"}
_MILLISECONDS = {"hours": 3_600_000, "minutes": 60_000, "seconds": 1000}


def _read(unit: str, text: Any, mask: Any, top_year: Any = np.nan) -> Any:
    if isinstance(text, Strings) and isinstance(mask, str) and isinstance(top_year, float):
        if unit in "dcC" and (found := bulk_result("dates", [text, unit, mask, top_year])) is not None:
            return found
        places, texts = text.listed()
        return parse_dates(unit, texts, mask, top_year)[places]
    return map_distinct(lambda one, *rest: parse_dates(unit, [one], *rest)[0], [text, mask, top_year])


def _of_day(names: str, compute: Callable[[Any], Any]) -> None:
    """Declare a function of a date. A long column repeats few days, so each is computed once."""

    @function(names, "n")
    def look_up(days: Any) -> Any:
        if isinstance(days, np.ndarray) and len(days):
            first, last = np.floor(np.fmin.reduce(days)), np.fmax.reduce(days)
            if last - first < len(days) / 2:
                table = compute(np.append(first + np.arange(int(last - first) + 1), np.nan))
                return table[np.fmin(np.floor(days) - first, len(table) - 1).astype(np.intp)]
        return compute(days)


def _part_of_time(unit: str, index: int, instant: Any) -> Any:
    part = dates.time_of_day(unit, instant)[index]
    return np.floor(part / 1000) if index == 2 else part


def _on_day(unit: str, month: Any, day: Any, year: Any, *time: Any) -> Any:
    return dates.instant_of(unit, dates.from_civil(year, month, day), *time)


for _unit, _names in _READERS.items():
    function(_names, "ss|n")(partial(_read, _unit))
    # d(), m() and their like are the older names of td() and tm().
    function({"c": "tc", "C": "tC", "y": "y"}.get(_unit, f"t{_unit} {_unit}"), "t")(
        partial(parse_literal, _unit)
    )
    function(f"dof{_unit}", "n")(partial(dates.to_days, _unit))
    _of_day(f"{_unit}ofd", partial(dates.from_days, _unit))
for _unit in dates.PERIODS_PER_YEAR:
    function(f"y{_unit}", "nn")(partial(dates.period, _unit))
for _unit, _names in _PARTS.items():
    _of_day(_names, partial(dates.period_of_year, _unit))
for _unit, _suffix in (("c", ""), ("C", "C")):
    for _index, _names in enumerate(("hh", "mm", "ss")):
        function(_names + _suffix, "n")(partial(_part_of_time, _unit, _index))
    function(f"{_suffix}mdyhms", "nnnnnn")(partial(_on_day, _unit))
    function(f"{_suffix}dhms", "nnnn")(partial(dates.instant_of, _unit))
    function(f"{_suffix}hms", "nnn")(partial(dates.instant_of, _unit, 0.0))
for _names, _length in _MILLISECONDS.items():
    function(_names, "n")(partial(lambda length, ms: ms / length, _length))
    function(f"msof{_names}", "n")(partial(np.multiply, _length))

_of_day("year", lambda days: dates.civil(days)[0])
_of_day("month", lambda days: dates.civil(days)[1])
_of_day("day", lambda days: dates.civil(days)[2])
_of_day("dow", dates.day_of_week)
_of_day("doy", dates.day_of_year)
_of_day("firstdayofmonth", lambda days: _month_start(days, 0))
_of_day("lastdayofmonth", lambda days: _month_start(days, 1) - 1)
_of_day("daysinmonth", lambda days: _month_start(days, 1) - _month_start(days, 0))
function("mdy", "nnn")(lambda month, day, year: dates.from_civil(year, month, day))
function("dmy", "nnn")(lambda day, month, year: dates.from_civil(year, month, day))
function("Cofc", "n")(partial(dates.from_clock, "C"))
function("cofC", "n")(partial(dates.to_clock, "C"))
function("isleapyear", "n")(lambda year: dates.day_of_year(dates.from_civil(year, 3, 1)) - 60)


def _month_start(days: Any, months_on: int) -> Any:
    return dates.to_days("m", dates.from_days("m", days) + months_on)


@function("now", "")
def now() -> int:
    return (datetime.datetime.now() - datetime.datetime(1960, 1, 1)) // datetime.timedelta(milliseconds=1)


@function("today", "")
def today() -> int:
    return now() // dates.MS_PER_DAY


@function("birthday", "nn")
def birthday(born: Any, year: Any) -> Any:
    """Those born on 29 February have theirs on 1 March in common years."""
    _, month, day = dates.civil(born)
    return dates.from_civil(year, month, 1) + day - 1


@function("age", "nn")
def age(born: Any, day: Any) -> Any:
    return np.where(day >= born, date_difference(born, day, "year"), np.nan)


@function("datediff", "nns")
def date_difference(start: Any, end: Any, unit: Any) -> Any:
    """Whole days, months or years, counted toward zero."""
    if not isinstance(unit, str) or unit.lower() not in ("day", "d", "month", "mon", "m", "year", "y"):
        raise invalid_syntax(hint='the unit of datediff() is "day", "month" or "year"')
    days = dates.to_days("d", end) - dates.to_days("d", start)
    if unit[0] in "dD":
        return days
    early, late = dates.civil(np.minimum(start, end)), dates.civil(np.maximum(start, end))
    months = 12 * (late[0] - early[0]) + late[1] - early[1] - (late[2] < early[2])
    return np.sign(days) * (months if unit[0] in "mM" else np.floor(months / 12))


@function("tin", "t", scoped=True)
def time_in(scope: Scope, bounds: str) -> Any:
    time, first, last = _time_and_bounds(scope, bounds)
    return (time >= first) & (time <= last)


@function("twithin", "t", scoped=True)
def time_within(scope: Scope, bounds: str) -> Any:
    time, first, last = _time_and_bounds(scope, bounds)
    return (time > first) & (time < last)


def _time_and_bounds(scope: Scope, text: str) -> tuple[Any, float, float]:
    """Bounds are typed as the time variable shows them, and either may be left out."""
    data = scope.session.data
    name = data.characteristic("_dta", "tis")
    if name not in data:
        raise StataError(111, "time variable not set", hint="use tsset or xtset first")
    if not isinstance(text, str) or text.count(",") != 1:
        raise invalid_syntax(hint="give two dates with a comma between them")
    unit = parse_format(data[name].format).unit
    first, last = (word.strip() for word in text.split(","))
    return to_nan(scope.read(data[name])), _bound(unit, first, -np.inf), _bound(unit, last, np.inf)


def _bound(unit: str, text: str, default: float) -> float:
    if text in ("", "."):
        return default
    if unit:
        return parse_literal(unit, text)
    if (number := parse_number(text)) is None:
        raise invalid_syntax(text, "the time variable has no date format")
    return number
