"""jackknife"""

from dataclasses import replace

import numpy as np

from interp.commands.resampling.report import bind_or_replay, prefix_syntax, report_run
from interp.commands.resampling.running import RUN_OPTIONS, collect, prepare, save_data
from interp.commands.resampling.statistics import as_kept, command_name, replicate_data
from interp.commands.resampling.study import Study, leave_out_job
from interp.data.matrix import Matrix
from interp.data.missing import MISSING
from interp.data.variable import Variable
from interp.errors import StataError, not_implemented
from interp.estimation.estimates import Estimates, Result
from interp.language.shape import parse_clauses
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.evaluate import evaluate_number
from interp.runtime.session import Session
from interp.stats.arrays import Floats, rows_within
from interp.stats.resampling import complete, jackknife_variance

_SYNTAX = prefix_syntax(
    "Eclass Rclass N(string) CLuster(varlist) IDcluster(name) KEEP MSE REJECT(string asis) noDROP"
    f" {RUN_OPTIONS}"
)


@command("jackknife, jknife", lacks="TRace", forms=(_SYNTAX,))
def jackknife(session: Session, args: Arguments) -> None:
    args.command = "jackknife"
    if not bind_or_replay(session, args, _SYNTAX, "TRace"):
        return
    args.one_of("eclass", "rclass", "n")
    if (weight := parse_clauses(args.inner).weight) and weight.kind == "fweight":
        raise not_implemented("jackknife with frequency weights", "[")
    prepare(session, args)
    session.emit(f"(running {command_name(session, args.inner)} on estimation sample)")
    with session.estimates.holding():
        fit = _jackknife(session, args, Study(session, args, "jk"))
    session.estimates.active = fit
    report_run(session, args)


def _jackknife(session: Session, args: Arguments, study: Study) -> Estimates:
    first, population = study.first, study.population
    counter = args["n"] or ("e(N)" if args["eclass"] or (first.fit and not args["rclass"]) else "r(N)")
    nobs = evaluate_number(session, counter)
    if nobs >= MISSING and args.one_of("eclass", "rclass", "n"):
        raise StataError(322, f"number of obs. '{counter}' evaluated to missing in full sample")
    is_counted = nobs < MISSING and not study.is_whole_sample
    if is_counted:
        # Leaving out a row that the command never used does not make a replicate.
        count = first.trial.statistics[0]._replace(expression=counter)
        study.trial = replace(study.trial, statistics=(*study.trial.statistics, count))
    values = collect(
        session, args, "Jackknife replications", leave_out_job(study), population.urn.units, first
    )
    used = values[:, -1] != nobs if is_counted else np.ones(len(values), bool)
    values = as_kept(values[:, : len(first.values)], args)
    known = complete(values[used])
    if len(known) < 2:
        message = "insufficient observations to compute jackknife standard errors\nno results will be saved"
        raise StataError(2000, message)
    names = [each.column.full_name for each in first.trial.statistics]
    results: dict[str, Result] = {
        "N_reps": len(known),
        "N_misreps": int(used.sum()) - len(known),
        "vcetype": "Jknife *" if args["mse"] else "Jackknife",
        "b_jk": Matrix.of(known.mean(axis=0), ["y1"], names),
    }
    if nobs < MISSING:
        results |= {"N": nobs, "nfunction": counter}
    if args["keep"]:
        pseudovalues = first.values + (used.sum() - 1) * (first.values - values)
        _keep(session, study, np.where(used[:, None], pseudovalues, np.nan))
    if args["saving"]:
        save_data(session, replicate_data(args, first, values[used]), args["saving"], args["replace"])
    return study.estimates(
        jackknife_variance(known, first.values if args["mse"] else None), results, len(known) - 1
    )


def _keep(session: Session, study: Study, pseudovalues: Floats) -> None:
    """A variable for each statistic, filled in on the first row of each unit."""
    units = study.population.unit_of_row
    rows = study.rows if units is None else rows_within(study.rows, np.unique(units, return_index=True)[1])
    for statistic, values in zip(study.first.trial.statistics, pseudovalues.T, strict=True):
        column = np.full(session.data.nobs, np.nan)
        column[rows] = values
        type_ = "double" if study.args["double"] else "float"
        session.data.add(
            Variable.of(statistic.variable, column, type_, f"pseudovalues: {statistic.expression}")
        )
