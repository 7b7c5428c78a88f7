"""xtile, pctile, _pctile and cumul"""

from collections.abc import Sequence

import numpy as np

from interp.commands.new_variable import add_generated
from interp.data.storage import smallest_type
from interp.errors import StataError, no_observations
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.evaluate import evaluate_numbers
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, rows_where
from interp.stats.grouping import run_flags, run_starts, sort_order
from interp.stats.running import running
from interp.stats.summary import centiles, percentiles

_SELECTION = "[if] [in] [aweight fweight pweight]"


@command("xtile", f"newvarname =exp {_SELECTION} [, Nquantiles(integer) Cutpoints(varname numeric) ALTdef]")
def xtile(session: Session, args: Arguments) -> None:
    values, rows, weights = _sample(args, args.expression)
    if args.one_of("nquantiles", "cutpoints") == "cutpoints":
        cuts = np.sort(session.data[args["cutpoints"]].numbers())
        cuts = cuts[~np.isnan(cuts)]
        if not len(cuts):
            raise StataError(2000, f"{args['cutpoints']} has only missing values", args["cutpoints"])
        label = f"{args.expression} categorized by {args['cutpoints']}"
    else:
        cuts = _cuts(args, values, weights, _even_percents(args, session.data.nobs + 1))
        label = f"{len(cuts) + 1} quantiles of {args.expression}"
    groups = cuts.searchsorted(values).astype(float) + 1
    _add(session, args.names[0], args.types[0] or smallest_type(groups), groups, rows, label)


@command("pctile", f"newvarname =exp {_SELECTION} [, Nquantiles(integer) Genp(newvarname) ALTdef]")
def pctile(session: Session, args: Arguments) -> None:
    values, _, weights = _sample(args, args.expression)
    percents = _even_percents(args, session.data.nobs + 1)
    cuts, top = _cuts(args, values, weights, percents), slice(0, len(percents))
    _add(session, args.names[0], args.types[0], cuts, top, f"percentiles of {args.expression}")
    if args["genp"]:
        _add(session, args["genp"], None, percents, top, f"percentage for {args.names[0]}")
    session.r = _results(cuts)


@command(
    "_pctile",
    f"varname(numeric) {_SELECTION} [, Nquantiles(integer) Percentiles(numlist >0 <100 sort) ALTdef]",
)
def pctile_results(session: Session, args: Arguments) -> None:
    args.one_of("nquantiles", "percentiles")
    values, _, weights = _sample(args, args.names[0])
    percents = args["percentiles"] or _even_percents(args, 4097)
    session.r = _results(_cuts(args, values, weights, percents)) if len(values) else {}


@command(
    "cumul", "varname(numeric) [if] [in] [aweight fweight] , Generate(newvarname) [Freq EQual]", by="groups"
)
def cumul(session: Session, args: Arguments) -> None:
    values, rows, weights = _sample(args, args.names[0])
    if not len(values):
        raise no_observations()
    codes = args.by.codes[rows] if args.by else np.zeros(len(values), np.intp)
    order = sort_order([codes, values])
    codes, weights = codes[order], np.ones(len(values)) if weights is None else weights[order]
    totals = np.bincount(codes, weights)
    shares = running(np.add, weights, run_starts([codes]))
    if args["equal"]:
        runs = np.cumsum(run_flags([codes, values[order]]))
        shares = shares[runs.searchsorted(runs, "right") - 1]
    if not args["freq"]:
        shares /= totals[codes]
    elif args.weight and args.weight.kind == "aweight":
        shares *= np.bincount(codes)[codes] / totals[codes]
    result = np.empty(len(values))
    result[order] = shares
    _add(session, args["generate"], None, result, rows, f"ECDF of {args.names[0]}")


def _sample(args: Arguments, expression: str) -> tuple[Floats, Rows, Floats | None]:
    sample = args.sample()
    values = evaluate_numbers(args.session, expression, sample.rows, args.by)
    known = ~np.isnan(values)
    return (
        values[known],
        rows_where(sample.rows, known),
        None if sample.weights is None else sample.weights[known],
    )


def _even_percents(args: Arguments, most: int) -> Floats:
    count = 2 if args["nquantiles"] is None else args["nquantiles"]
    if count < 2:
        raise StataError(198, "nquantiles() must be greater than or equal to 2", "nquantiles")
    if count > most:
        raise StataError(198, f"nquantiles() must be less than or equal to {most}", "nquantiles")
    return np.arange(100.0, 100 * count, 100) / float(count)


def _cuts(
    args: Arguments, values: Floats, weights: Floats | None, percents: Sequence[float] | Floats
) -> Floats:
    if not len(values):
        raise no_observations()
    if weights is None:
        return (centiles if args["altdef"] else percentiles)(np.sort(values), percents)
    if args["altdef"]:
        raise StataError(198, "altdef option cannot be used with weights", "altdef")
    order = sort_order([values])
    return percentiles(values[order], percents, weights[order])


def _results(cuts: Floats) -> dict[str, float]:
    return {f"r{index}": cut for index, cut in enumerate(cuts.tolist(), 1)}


def _add(session: Session, name: str, type_: str | None, values: Floats, rows: Rows, label: str) -> None:
    with session.quietly():
        add_generated(session, name, type_, values, rows, label[:80])
