"""tsfill, tsappend and tsrevar"""

import numpy as np

from interp.data.dataset import Dataset, check_room
from interp.data.date_parsing import parse_literal
from interp.data.formats import parse_format
from interp.data.storage import common_type, narrow, smallest_type
from interp.data.timeseries import Timeline, timeline_of
from interp.errors import StataError, no_observations
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.programs import temporary_name
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, count_rows, rows_where, rows_within
from interp.stats.blockwise import parts_of
from interp.stats.grouping import run_starts, sort_order


@command("tsfill", "[, Full]")
def tsfill(session: Session, args: Arguments) -> None:
    timeline, panels, first, last = _spans(session.data)
    if args["full"]:
        first, last = np.full_like(first, first.min()), np.full_like(last, last.max())
    _fill(session.data, timeline, panels, first, last)


@command("tsappend", "[, ADD(integer) LAST(string) TSFMT(string) PANel(integer)]")
def tsappend(session: Session, args: Arguments) -> None:
    data, before = session.data, session.data.nobs
    timeline, panels, first, last = _spans(data)
    if args.one_of("add", "last") is None:
        raise StataError(198, "option add() or last() required")
    if args["last"]:
        unit = (args["tsfmt"] or "").lstrip("%").removeprefix("t") or parse_format(
            data[timeline.time].format
        ).unit
        if not unit:
            raise StataError(198, "option tsfmt() required", hint="the time variable has no date format")
        end = np.maximum(last, parse_literal(unit, args["last"]))
    elif args["add"] > 0:
        end = last + args["add"] * timeline.delta
    else:
        raise StataError(198, "add() must be a positive integer", "add")
    _fill(
        data,
        timeline,
        panels,
        first,
        end if args["panel"] is None else np.where(panels == args["panel"], end, last),
    )
    session.r = {"add": data.nobs - before}


@command("tsrevar", "varlist(ts) [, List SUBstitute]")
def tsrevar(session: Session, args: Arguments) -> None:
    if args.one_of("list", "substitute") == "list":
        session.r = {"varlist": " ".join(dict.fromkeys(args.names))}
        return
    names = []
    for variable in args.variables:
        if variable.name not in session.data:
            variable = variable.but(name=temporary_name(session))
            session.data.add(variable)
        names.append(variable.name)
    session.r = {"varlist": " ".join(names)}


def _spans(data: Dataset) -> tuple[Timeline, Floats, Floats, Floats]:
    """The panels, with the first and last time of each."""
    timeline = timeline_of(data)
    data.sort(timeline.keys)
    time = data[timeline.time]
    if not count_rows(rows := rows_where(data.rows, ~time.missing())):
        raise no_observations()
    starts = run_starts([data[timeline.panel].cells_at(rows)]) if timeline.panel else np.zeros(1, np.intp)
    firsts, lasts = (
        rows_within(rows, each) for each in (starts, np.append(starts[1:], count_rows(rows)) - 1)
    )
    return timeline, _panels(data, timeline, firsts), time.coded(firsts), time.coded(lasts)


def _panels(data: Dataset, timeline: Timeline, rows: Rows) -> Floats:
    return data[timeline.panel].coded(rows) if timeline.panel else np.zeros(count_rows(rows))


def _absent(
    data: Dataset, timeline: Timeline, panels: Floats, first: Floats, last: Floats
) -> tuple[Floats, Floats]:
    """The panel and the time of each period from `first` to `last` that has no row."""
    periods = (last - first) // timeline.delta + 1
    check_room(periods.sum())
    starts, is_absent = (np.cumsum(periods) - periods).astype(np.intp), np.ones(int(periods.sum()), bool)
    for part in parts_of(data.nobs):
        times = data[timeline.time].numbers(part)
        owners = np.searchsorted(panels, _panels(data, timeline, part)).clip(max=len(panels) - 1)
        steps = np.rint((times - first[owners]) / timeline.delta)
        is_due = (first[owners] + steps * timeline.delta == times) & (steps < periods[owners])
        is_absent[(starts[owners] + steps)[is_due].astype(np.intp)] = False
    places = np.flatnonzero(is_absent)
    owners = np.searchsorted(starts, places, "right") - 1
    return panels[owners], first[owners] + (places - starts[owners]) * timeline.delta


def _fill(data: Dataset, timeline: Timeline, panels: Floats, first: Floats, last: Floats) -> None:
    keys, added = [], _absent(data, timeline, panels, first, last)
    for name, values in zip(timeline.keys, added[not timeline.panel :], strict=True):
        key = data[name]
        if key.type != "float" and (type_ := common_type(key.type, smallest_type(values))) != key.type:
            key = key.with_values(key.values(), type_)
        keys.append(key.with_cells(np.append(key.array, narrow(values, key.type))))
    del added, values
    order = sort_order([key.array for key in keys])
    data.add_rows_among(len(order) - data.nobs, order)
    for key in keys:
        data.update(key.take(order))
    data.sorted_by = tuple(timeline.keys)
