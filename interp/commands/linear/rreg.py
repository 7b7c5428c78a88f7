"""rreg"""

import numpy as np

from interp.commands.estimator import Setup, estimator, set_up, style_of
from interp.commands.linear.regress import padded_model_test, refuse_vce
from interp.commands.new_variable import add_generated
from interp.data.dataset import Dataset
from interp.data.derived import Derived
from interp.errors import StataError, invalid_option
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import omission_notes, omit_collinear
from interp.estimation.columns import Column, Factor
from interp.estimation.components import live_columns
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates
from interp.estimation.header import header_table, sample_statistics
from interp.estimation.linear import LinearModel, fit_linear
from interp.estimation.location import LocationModel
from interp.estimation.sample import Sample
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import rows_within
from interp.stats.blockwise import assembled
from interp.stats.robust_regression import fit_robust

_PSEUDOVALUES = "__pseudovalues"


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    statistics = [*sample_statistics(fit), *padded_model_test(fit, 3, 10)]
    if not args["noheader"]:
        session.emit("", header_table([fit.macro("title")], statistics), "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))


@estimator(
    "rreg",
    "varlist(fv ts) [if] [in]",
    _report,
    options="TUne(real 7) Genwt(newvarname) noLOg TOLerance(real .01) ITERate(integer 1000)",
    lacks="GRaph",
)
def rreg(session: Session, args: Arguments) -> Estimates:
    refuse_vce(args)
    for option in ("tune", "tolerance", "iterate"):
        if args[option] <= 0:
            raise invalid_option(option, "it takes a positive number")
    data, setup = session.data, set_up(args, "ols")
    sample = _without_gross_outliers(data, setup)
    columns = omit_collinear(data, setup.columns, sample, constant=True)
    regressors = Regressors(data, [*live_columns(columns), setup.outcome])
    problem = regressors.reader(sample.rows), sample.size, len(regressors.columns)
    try:
        robust = fit_robust(*problem, args["tune"], args["tolerance"], args["iterate"])
    except np.linalg.LinAlgError:
        hint = "half the rows or more are fitted exactly, or a regressor is left with no weight"
        raise StataError(498, "all weights went to zero", hint=hint) from None
    log = Table("{8} iteration {}:  maximum difference in weights = {%10.0g}")
    for number, step in enumerate(robust.log, 1):
        log.row(step.kind, number, step.change)
    session.emit(*omission_notes(columns))
    if not args["nolog"]:
        session.emit("", log)
    if not robust.converged:
        raise StataError(430, "convergence not achieved")
    if args["genwt"]:
        weights = regressors.map_blocks(robust.weighting.weights, sample.rows)
        with session.quietly():
            add_generated(session, args["genwt"], "double", weights, sample.rows, "Robust Regression Weight")
    scratch = data.copy()
    scratch.add(
        Derived.of_numbers(
            _PSEUDOVALUES, data.nobs, lambda rows: robust.pseudovalues(regressors.matrix(rows))
        )
    )
    fit = fit_linear(scratch, Column((Factor(_PSEUDOVALUES),)), columns, sample, setup.vce)
    results = {key: value for key, value in fit.results.items() if key not in ("ll", "ll_0")}
    results |= {"depvar": setup.outcome.name, "title": "Robust regression", "genwt": args["genwt"] or ""}
    return fit.but(results=results, sample=data.mark(sample.rows), model=LocationModel(), notes=())


def _without_gross_outliers(data: Dataset, setup: Setup) -> Sample:
    """Rows whose Cook's distance is over 1 are set aside."""
    first = fit_linear(data, *setup)
    model, rows = first.model, setup.sample.rows
    assert isinstance(model, LinearModel)
    if not first.scalar("rss"):
        raise StataError(498, "all weights went to zero", hint="the model fits exactly")
    return setup.sample.where(
        assembled(
            setup.sample.size,
            lambda part: ~(model.influence(first, data, rows_within(rows, part)).cooksd > 1),
            bool,
        )
    )
