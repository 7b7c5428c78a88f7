"""Lags, leads and differences, on the time and panel variables that `tsset` records."""

from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.formats import format_value
from interp.data.variable import Variable
from interp.errors import StataError, type_mismatch
from interp.language.patterns import lazy_pattern
from interp.stats.arrays import Array, Floats, Ints, blocks
from interp.stats.grouping import in_order, run_flags
from interp.stats.scans import blanked
from interp.stats.threads import map_threads

_OPERATOR = lazy_pattern(r"([LFDS])(\d*)")
_BLOCK_ROWS = 1 << 15
_NEAR_ROWS = 12  # up to this many rows back, comparing shifted columns beats searching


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
    result = variable
    for letter, digits in _OPERATOR.findall(operators):
        count = int(digits or 1)
        if letter in "LF":
            result = result.pick(lagged_rows(data, count if letter == "L" else -count))
            continue
        source = lagged_rows(data, 1 if letter == "D" else count)
        for _ in range(min(count, data.nobs) if letter == "D" else 1):
            result = result.with_values(result.numbers() - result.pick(source).numbers(), "double")
    return result.but(name=f"{operators}.{variable.name}", format=variable.format, label="")


def timeline_of(data: Dataset) -> Timeline:
    """The declared timeline; an error if it has no time variable."""
    timeline = Timeline.of(data)
    if not timeline.time:
        raise StataError(111, "time variable not set", hint="use tsset or xtset first")
    return timeline


def lagged_rows(data: Dataset, periods: int) -> Ints:
    """For each row, the row of its panel that is `periods` earlier; -1 where there is none."""
    timeline = timeline_of(data)
    time, shift = data[timeline.time], periods * timeline.delta
    panels = data[timeline.panel].array if timeline.panel else np.zeros(data.nobs, np.int8)
    if not (data.is_sorted_by(timeline.keys) or in_order([panels, time.array])):
        raise StataError(5, "not sorted", hint=f"sort {' '.join(timeline.keys)}")

    def shortest_step(part: slice) -> float:
        rows = slice(part.start, part.stop + 1)
        steps = blanked(np.diff(time.numbers(rows)), panels[rows][1:] != panels[part])
        return float(np.fmin.reduce(steps, initial=np.inf))

    shortest = min(map_threads(shortest_step, blocks(data.nobs - 1, _BLOCK_ROWS)), default=np.inf)
    if shortest == 0:
        raise repeated_times(timeline)
    if 0 < abs(shift) / shortest <= _NEAR_ROWS:
        return _nearby(time, panels, shift, int(abs(shift) / shortest))
    return _searched(time.numbers(), panels, shift)


def repeated_times(timeline: Timeline) -> StataError:
    return StataError(
        451,
        f"repeated time values {'within panel' if timeline.panel else 'in sample'}",
        hint=f"see duplicates list {' '.join(timeline.keys)}",
    )


def _nearby(time: Variable, panels: Array, shift: float, farthest: int) -> Ints:
    source, way = np.empty(len(time), np.intp), -1 if shift > 0 else 1

    def search(part: slice) -> None:
        around = slice(max(part.start - farthest, 0), min(part.stop + farthest, len(time)))
        times, owners = time.numbers(around), panels[around]
        distances = np.zeros(len(times), np.int8)
        for distance in range(1, farthest + 1):
            here, there = (slice(distance, None), slice(None, -distance))[::-way]
            paired = (times[here] - times[there] == shift) & (owners[here] == owners[there])
            distances[here] += paired * np.int8(distance)
        found = distances[part.start - around.start : part.stop - around.start]
        source[part] = (np.arange(part.start + 1, part.stop + 1) + way * found) * (found > 0) - 1

    map_threads(search, blocks(len(time), _BLOCK_ROWS))
    return source


def _searched(times: Floats, panels: Array, shift: float) -> Ints:
    known, source = np.flatnonzero(~np.isnan(times)), np.full(len(times), -1)
    if len(known):
        # Complex numbers order by real and then imaginary part, as the rows do by panel and then time.
        places = np.cumsum(run_flags([panels]))[known] + 1j * times[known]
        wanted = places - 1j * shift
        found = np.minimum(np.searchsorted(places, wanted), len(known) - 1)
        source[known] = np.where(places[found] == wanted, known[found], -1)
    return source
