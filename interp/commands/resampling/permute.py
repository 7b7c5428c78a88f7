"""permute"""

from functools import partial

import numpy as np

from interp.commands.resampling.running import RUN_OPTIONS, collect, prepare, save_data
from interp.commands.resampling.statistics import (
    FirstRun,
    Trial,
    as_kept,
    command_name,
    legend,
    listed,
    replicate_data,
)
from interp.commands.resampling.study import Study
from interp.data.dataset import Dataset
from interp.data.formats import abbreviate, general
from interp.data.matrix import Matrix
from interp.errors import StataError
from interp.estimation.header import header_table
from interp.language.shape import parse_clauses
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.replication import Job
from interp.runtime.session import Session
from interp.stats.arrays import Array, Floats
from interp.stats.folds import random_order
from interp.stats.grouping import narrow_codes, sort_order
from interp.stats.intervals import binomial_interval

_OPTIONS = (
    "Reps(integer 100) SEED(string) STRata(varlist) LEft RIght EPS(real 1e-7) REJECT(string asis) noDROP"
    f" noWARN FORCE Level(cilevel) noHeader TItle(string) {RUN_OPTIONS}"
)
_EVENTS = {"left": "T <= T(obs)", "right": "T >= T(obs)", None: "|T| >= |T(obs)|"}


@command("permute", f"anything(equalok) [, {_OPTIONS}]", prefix=True, lacks="TRace ENUMerate STANDardize")
def permute(session: Session, args: Arguments) -> None:
    word, _, args.main = args.main.partition(" ")
    name, side = session.data[word].name, args.one_of("left", "right")
    if parse_clauses(args.inner).weight and not args["force"]:
        raise StataError(101, "weights not allowed", "[", "see the option force")
    prepare(session, args, least_reps=1)
    session.emit(f"(running {command_name(session, args.inner)} on estimation sample)")
    with session.estimates.holding():
        study = Study(session, args, "pm")
        first, data = study.first, study.population.data
        keys = [data[each].sort_key() for each in args["strata"] or ()]
        strata, count = narrow_codes(keys) if keys else (None, 1)
        job = Job(partial(_permuted, study.trial, data, name, strata), words=data.nobs)
        values = collect(session, args, "Permutation replications", job, args["reps"], first)
    if args["saving"]:
        save_data(session, replicate_data(args, first, values), args["saving"], args["replace"])
    rows = _tests(as_kept(first.values, args), as_kept(values, args), side, args["eps"], args["level"])
    if not args["noheader"]:
        _emit_header(session, args, first, data.nobs, count, name)
    plural = "s are" if len(first.values) > 1 else " is"
    session.emit(
        _table(first, rows, args["level"]),
        f"Note: Confidence interval{plural} with respect to p=c/n.",
        f"Note: c = #{{{_EVENTS[side]}}}",
    )
    names = [each.column.full_name for each in first.trial.statistics]
    vectors = dict(zip(("b", "c", "reps", "p", "se"), [first.values, *rows[:4]], strict=True))
    session.r = {
        "N": data.nobs,
        "N_reps": args["reps"],
        "level": args["level"],
        "cmd": "permute",
        "command": args.inner,
        "permvar": name,
        "event": _EVENTS[side],
        **{key: Matrix.of(row, ["y1"], names) for key, row in vectors.items()},
        "ci": Matrix.of(rows[4:], ["ll", "ul"], names),
    }


def _permuted(
    trial: Trial, data: Dataset, name: str, strata: Array | None, session: Session, numbers: range
) -> Floats:
    def shuffled() -> Dataset:
        sources, copy = random_order(session.stream, data.nobs, strata), data.copy()
        if strata is not None:
            sources[sort_order([strata])] = sources.copy()
        copy.update(data[name].take(sources))
        return copy

    return np.array([trial.run(session, shuffled()) for _ in numbers])


def _tests(observed: Floats, values: Floats, side: str | None, slack: float, level: float) -> Floats:
    """Rows c, n, p, its standard error, and its exact binomial limits."""
    excess = {"left": observed - values, "right": values - observed, None: abs(values) - abs(observed)}[side]
    c, n = (excess >= -slack).sum(axis=0), (~np.isnan(values)).sum(axis=0)
    limits = [binomial_interval(*counts, level, "exact") for counts in zip(n, c, strict=True)]
    return np.array([c, n, c / n, np.sqrt(c * (n - c) / n**3), *np.transpose(limits)])


def _emit_header(
    session: Session, args: Arguments, first: FirstRun, nobs: int, strata: int, name: str
) -> None:
    title = args["title"] or "Monte Carlo permutation results"
    if args["strata"]:
        session.emit("", title)
        title = f"Number of strata   = {strata:9,}"
    session.emit("", header_table([title], [("Number of obs", Cell(nobs, "%10.0fc"))]), "")
    if not args["nolegend"]:
        session.emit(legend(args.inner, [*listed(first.trial.statistics), ("permute var", name)]), "")


def _table(first: FirstRun, rows: Floats, level: float) -> Table:
    table = Table("{12} |{11}{8%7.0f}{8%7.0f}{8%7.4f}{8%7.4f}{10}{11}")
    table.rule("-")
    titles = "T", "T(obs)", "c", "n", "p=c/n", "SE(p)", f"[{general(level)}% Conf. Interval]"
    table.heading(*titles, layout="{<12} |{11}{8}{8}{8}{8}{21}")
    table.rule()
    for statistic, observed, row in zip(first.trial.statistics, first.values, rows.T.tolist(), strict=True):
        table.row(abbreviate(statistic.column.full_name, 12), observed, *row)
    table.rule("-")
    return table
