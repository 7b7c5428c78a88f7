"""Lags, leads and differences, on the time and panel variables that `tsset` records."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from interp.data.dataset import Dataset
from interp.data.derived import Derived
from interp.data.formats import format_value
from interp.data.storage import NUMERIC_TYPES, narrow
from interp.data.variable import Variable
from interp.errors import StataError, type_mismatch
from interp.language.patterns import lazy_pattern
from interp.stats.arrays import Array, Ints, Rows
from interp.stats.grouping import in_order
from interp.stats.lags import Periods
from interp.stats.scans import blanked

_OPERATOR = lazy_pattern(r"([LFDS])(\d*)")
_MOST_DERIVED_DIFFERENCES = 2  # each doubles the work of reading a row
# By time and then panel variable, which never change.
_SHORTEST_STEPS: WeakKeyDictionary[Variable, WeakKeyDictionary[Variable, float]] = WeakKeyDictionary()


class Timeline(NamedTuple):
    """What `tsset` or `xtset` declared. A name is empty if it was not set."""

    panel: str = ""
    time: str = ""
    delta: float = 1.0

    @classmethod
    def of(cls, data: Dataset) -> "Timeline":
        panel, time = data.characteristic("_dta", "iis"), data.characteristic("_dta", "tis")
        mantissa, _, exponent = data.characteristic("_dta", "_TSdelta").partition("X")
        try:
            delta = float.fromhex(f"{mantissa}p{int(exponent, 16)}")  # held in %21x
        except (ValueError, OverflowError):
            delta = 1.0
        return cls(panel if panel in data else "", time if time in data else "", delta)

    @property
    def keys(self) -> list[str]:
        return [name for name in (self.panel, self.time) if name]

    def record(self, data: Dataset) -> None:
        """In the characteristics that Stata uses, so that the setting survives `save`."""
        settings = {"iis": self.panel, "tis": self.time, "_TStvar": self.time}
        timed = {"_TSpanel": self.panel, "_TSdelta": format_value(self.delta, "%21x"), "_TSitrvl": "1"}
        for name, text in (settings | (timed if self.time else dict.fromkeys(timed, ""))).items():
            data.set_characteristic("_dta", name, text)


def canonical_operators(operators: str) -> str:
    """One spelling for equal operators: LL and l2 are L2, DL is LD, and LF is nothing."""
    found = [(letter, int(count or 1)) for letter, count in _OPERATOR.findall(operators.upper())]
    lag = sum(count if letter == "L" else -count for letter, count in found if letter in "LF")
    steps = [
        ("L" if lag > 0 else "F", abs(lag)),
        ("D", sum(count for letter, count in found if letter == "D")),
    ]
    steps += sorted(step for step in found if step[0] == "S")
    return "".join(f"{letter}{count if count > 1 else ''}" for letter, count in steps if count)


def operated(data: Dataset, name: str, operators: str) -> Variable:
    """The variable under canonical operators, named as in `L2.x`; itself under none."""
    variable = data[name]
    if not operators:
        return variable
    if variable.is_string:
        raise type_mismatch()
    result, differences = variable, 0
    for letter, digits in _OPERATOR.findall(operators):
        count = int(digits or 1)
        sources = lagged_rows(data, {"F": -count, "D": 1}.get(letter, count))
        for _ in range(max(min(count, data.nobs), 1) if letter == "D" else 1):
            differences += letter in "DS"
            if differences > _MOST_DERIVED_DIFFERENCES:
                result = result.but()
            cells, type_ = (_lagged, variable.type) if letter in "LF" else (_differenced, "double")
            model = variable.but(name=f"{operators}.{variable.name}", type=type_, label="")
            result = Derived.like(model, data.nobs, partial(cells, result, sources), has_missing=True)
    return result


def _lagged(variable: Variable, sources: Callable[[Rows], Ints], rows: Rows) -> Array:
    found = sources(rows)
    cells = variable.cells_at(np.maximum(found, 0))
    cells[np.flatnonzero(found < 0)] = NUMERIC_TYPES[variable.type].missing
    return cells


def _differenced(variable: Variable, sources: Callable[[Rows], Ints], rows: Rows) -> Array:
    found = sources(rows)
    return narrow(
        blanked(variable.numbers(rows) - variable.numbers(np.maximum(found, 0)), found < 0), "double"
    )


def timeline_of(data: Dataset) -> Timeline:
    """The declared timeline; an error if it has no time variable."""
    timeline = Timeline.of(data)
    if not timeline.time:
        raise StataError(111, "time variable not set", hint="use tsset or xtset first")
    return timeline


def lagged_rows(data: Dataset, periods: int) -> Callable[[Rows], Ints]:
    """A function that gives, for some rows, that of the panel which is `periods` earlier, or -1."""
    timeline = timeline_of(data)
    time, panel = data[timeline.time], data[timeline.panel or timeline.time]
    line = Periods(time.numbers, panel.array if timeline.panel else None, data.nobs)
    known = _SHORTEST_STEPS.setdefault(time, WeakKeyDictionary())
    if panel not in known:
        if not (data.is_sorted_by(timeline.keys) or in_order([panel.array, time.array])):
            raise StataError(5, "not sorted", hint=f"sort {' '.join(timeline.keys)}")
        known[panel] = line.shortest_step()
    if not known[panel]:
        raise repeated_times(timeline)
    shift = periods * timeline.delta
    return partial(line.sources, shift, int(min(abs(shift) / known[panel], data.nobs)))


def repeated_times(timeline: Timeline) -> StataError:
    return StataError(
        451,
        f"repeated time values {'within panel' if timeline.panel else 'in sample'}",
        hint=f"see duplicates list {' '.join(timeline.keys)}",
    )
