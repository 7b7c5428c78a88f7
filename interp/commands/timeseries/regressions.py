"""newey and prais"""

import numpy as np

from interp.commands.estimator import Resampling, estimator, set_up, style_of
from interp.commands.linear.regress import fit_header, padded_model_test, refuse_vce, weight_notes
from interp.commands.timeseries.series import follow_flags, panel_changes, time_variables
from interp.data.timeseries import timeline_of
from interp.errors import StataError, insufficient_observations, invalid_option, not_implemented
from interp.estimation.coefficient_table import Derived, coefficient_table
from interp.estimation.estimates import Estimates
from interp.estimation.header import header_table, sample_statistics
from interp.estimation.linear import fit_linear
from interp.estimation.sample import Sample
from interp.estimation.serial_errors import Autoregression, feasible_gls, newey_west
from interp.estimation.variance import Vce
from interp.language.words import match_keyword
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Mask
from interp.stats.quasi_differences import RHO_METHODS


def _refuse_resampling(resampling: Resampling, args: Arguments) -> None:
    hint = "resampling periods would break their order"
    raise StataError(198, f"vcetype '{resampling.prefix}' not allowed", resampling.prefix, hint)


def _report_newey(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        titles = [fit.macro("title"), f"maximum lag: {fit.scalar('lag'):.0f}"]
        session.emit("", header_table(titles, [*sample_statistics(fit), *padded_model_test(fit, 3, 10)]), "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))


@estimator(
    "newey",
    "varlist(fv ts) [if] [in] [aweight]",
    _report_newey,
    options="LAG(integer) noConstant FORCE",
    resample=_refuse_resampling,
)
def newey(session: Session, args: Arguments) -> Estimates:
    refuse_vce(args)
    data, lags = session.data, args["lag"]
    if lags is None:
        raise StataError(198, "option lag() required")
    if lags < 0:
        raise invalid_option("lag", "it may not be negative")
    setup = set_up(args, "ols", time_variables(data) if lags else ())
    if lags >= setup.sample.size:
        raise insufficient_observations()
    changes = _regular_panels(args, setup.sample) if lags else np.zeros(setup.sample.size, bool)
    ols = fit_linear(data, *setup, constant=not args["noconstant"])
    fit = newey_west(ols, data, setup.sample, changes, lags)
    fit = fit.but(notes=(*weight_notes(setup.sample), *fit.notes))
    return fit.with_results(title="Regression with Newey-West standard errors")


def _regular_panels(args: Arguments, sample: Sample) -> Mask:
    """Where the panel changes, once it is known that no panel has a gap."""
    data = args.session.data
    changes = panel_changes(data, sample.rows)
    breaks = np.count_nonzero(~follow_flags(data, sample.rows)) - 1
    if breaks and not args["force"]:
        time = timeline_of(data).time
        hint = "for panels add force; for a series with gaps, number its periods and tsset that"
        raise StataError(198, f"{time} is not regularly spaced", time, hint)
    if breaks > np.count_nonzero(changes):
        raise not_implemented("newey, force on a series with gaps", "force")
    return changes


def _report_prais(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", f"{fit.macro('title')} -- {fit.macro('method')} estimates", "")
        session.emit(fit_header(fit.with_results(title="Linear regression")), "")
    if not args["notable"]:
        rho = Derived("rho", fit.scalar("rho"))
        session.emit(coefficient_table(fit, session.data, style_of(args), [[rho]]))
    if not args["nodw"]:
        table = Table("Durbin-Watson statistic {<14}{%8.6f}")
        table.row("(original)", fit.scalar("dw_0"))
        table.row("(transformed)", fit.scalar("dw"))
        session.emit(table)
    if not fit.scalar("converged"):
        raise _not_converged()


def _not_converged() -> StataError:
    return StataError(430, "convergence not achieved", hint="raise iterate(), or use twostep")


@estimator(
    "prais",
    "varlist(fv ts) [if] [in]",
    _report_prais,
    options="CORC TWOstep RHOtype(name) noConstant noLOg ITERate(integer 100) TOLerance(real 1e-6)",
    report_options="noDW",
    lacks="SSEsearch Hascons SAVESPace",
    resample=_refuse_resampling,
)
def prais(session: Session, args: Arguments) -> Estimates:
    data, method = session.data, match_keyword(args["rhotype"] or "regress", RHO_METHODS)
    if method is None:
        raise invalid_option("rhotype", f"it takes one of {', '.join(RHO_METHODS).lower()}")
    if args["iterate"] < 1:
        raise invalid_option("iterate", "it must be positive")
    outcome, columns, sample, vce = set_up(args, "ols hc2 hc3", time_variables(data))
    follows = follow_flags(data, sample.rows)
    gaps = int(np.count_nonzero(~follows)) - 1
    ols = fit_linear(data, outcome, columns, sample, Vce("ols"), constant=not args["noconstant"])
    plan = Autoregression(
        not args["corc"], method, 1 if args["twostep"] else args["iterate"], args["tolerance"]
    )
    fit, rhos = feasible_gls(ols, data, sample, follows, vce, plan)
    converged = args["twostep"] or abs(rhos[-1] - rhos[-2]) <= plan.tolerance
    if session.quiet and not converged:  # otherwise the report comes first
        raise _not_converged()
    notes = list(fit.notes)
    if gaps:
        remark = "   (gap count includes panel changes)" * bool(panel_changes(data, sample.rows).any())
        notes += ["", f"Number of gaps in sample:  {gaps}{remark}"]
        notes.append("(note: computations for rho restarted at each gap)")
    if not args["nolog"]:
        notes += ["", *(f"Iteration {number}:  rho = {rho:.4f}" for number, rho in enumerate(rhos))]
    return fit.but(notes=tuple(notes)).with_results(
        title=f"{'Cochrane-Orcutt' if args['corc'] else 'Prais-Winsten'} AR(1) regression",
        tranmeth="corc" if args["corc"] else "prais",
        method="twostep" if args["twostep"] else "iterated",
        rhotype=method,
        N_gaps=gaps,
        tol=plan.tolerance,
        max_ic=plan.iterations,
        ic=len(rhos) - 1,
        converged=int(converged),
    )
