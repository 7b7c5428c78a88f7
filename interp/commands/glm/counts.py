"""poisson and nbreg"""

from dataclasses import replace

import numpy as np

from interp.commands.estimator import Setup, estimator
from interp.commands.glm.shared import OFFSET_OPTIONS, described, emit_coefficients, specify
from interp.commands.maximization import (
    MAXIMIZE_LACKS,
    MAXIMIZE_OPTIONS,
    iteration_log,
    likelihood_header,
    limits_of,
)
from interp.errors import StataError, not_implemented
from interp.estimation.coefficient_table import Derived, inference
from interp.estimation.counts import NegativeBinomialDensity, NegativeBinomialModel, PoissonModel
from interp.estimation.estimates import Estimates
from interp.estimation.glm import Problem, Specification
from interp.estimation.likelihood import Equation, Likelihood, likelihood_estimates
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Floats
from interp.stats.distributions import chi2_tail
from interp.stats.newton import Maximum
from interp.stats.scans import has_fraction

_LOG_OF_NO_ALPHA = -18.0  # about where Stata stops on its way to minus infinity
_SYNTAX = "varlist(fv ts) [if] [in] [fweight iweight pweight]"
_OPTIONS = f"noCONStant {OFFSET_OPTIONS} {MAXIMIZE_OPTIONS}"


def _fit_poisson(args: Arguments) -> tuple[Setup, Specification, Problem, Maximum]:
    setup, spec = specify(args, "poisson", "log")
    problem = Problem(args.session.data, spec, setup.columns, setup.sample, constant=not args["noconstant"])
    if problem.y.min() < 0:
        raise StataError(459, f"{spec.outcome} must be greater than or equal to zero", spec.outcome)
    if not problem.y.max():
        raise StataError(498, f"{spec.outcome} is zero for all observations", spec.outcome)
    if has_fraction(problem.y):
        args.session.emit("note: you are responsible for interpretation of noncount dep. variable")
    start = problem.poisson_start() if problem.equation.width > problem.constant else problem.null_start()
    return setup, spec, problem, problem.maximum(start, limits_of(args))


def _rate_ratios(args: Arguments) -> str:
    return "IRR" if args["irr"] else ""


def _report_poisson(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", likelihood_header(fit), "")
    emit_coefficients(session, fit, args)


@estimator(
    "poisson",
    _SYNTAX,
    _report_poisson,
    options=_OPTIONS,
    report_options="IRr",
    lacks=MAXIMIZE_LACKS,
    eform=_rate_ratios,
)
def poisson(session: Session, args: Arguments) -> Estimates:
    setup, spec, problem, maximum = _fit_poisson(args)
    null = problem.likelihood.value(problem.null_start()) if problem.constant else None
    fit = likelihood_estimates(session.data, problem.likelihood, maximum, setup.vce, null=null)
    fit = fit.but(model=PoissonModel(spec), notes=(*fit.notes, *iteration_log(args, maximum, setup.vce)))
    return fit.with_results(**described(spec, "Poisson regression"))


def _maximum(args: Arguments, likelihood: Likelihood, poisson: Floats, start: Floats) -> Maximum:
    """Counts that vary no more than Poisson's have their maximum at alpha = 0, which no step reaches."""
    boundary = np.append(poisson, _LOG_OF_NO_ALPHA)
    point = likelihood.at(boundary)
    if point.gradient[-1] <= 0:
        return Maximum(boundary, point, [(point.value, "")], converged=True)
    return likelihood.maximum(start, limits_of(args))


def _full_start(likelihood: Likelihood, poisson: Floats, null: Floats) -> Floats:
    """The constant-only model, with Poisson's slopes about its level if they improve on it."""
    flat = np.append(np.zeros(len(poisson) - 1), [null[0], max(null[1], -5)])
    sloped, mean = np.append(poisson, flat[-1]), likelihood.equations[0]
    sloped[-2] += null[0] - likelihood.total(lambda part: mean.index(poisson, part)) / likelihood.size
    return max(flat, sloped, key=likelihood.value)


def _report_nbreg(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", likelihood_header(fit, ["Dispersion     = mean"]), "")
    alpha = inference(fit.b[-1:], fit.standard_errors[-1:], fit.df, args["level"], eform=True)[:, 0]
    emit_coefficients(session, fit, args, [[Derived("alpha", *alpha[[0, 1, 4, 5]])]])
    if "chi2_c" in fit.results and not args["nolrtest"]:
        chi2 = fit.scalar("chi2_c")
        table = Table("LR test of alpha=0: chibar2(01) = {<21}Prob >= chibar2 = {%5.3f}")
        table.row(Cell(chi2, "%7.2f" if chi2 < 1e4 else "%7.1e"), chi2_tail(1, chi2) / 2 if chi2 else 1)
        session.emit(table)


@estimator(
    "nbreg",
    _SYNTAX,
    _report_nbreg,
    options=f"{_OPTIONS} Dispersion(name)",
    report_options="IRr noLRtest",
    lacks=MAXIMIZE_LACKS,
    eform=_rate_ratios,
)
def nbreg(session: Session, args: Arguments) -> Estimates:
    if not "mean".startswith(args["dispersion"] or ""):
        raise not_implemented(f"dispersion({args['dispersion']})", "dispersion")
    data = session.data
    (_, _, sample, vce), spec, problem, plain = _fit_poisson(args)
    log = iteration_log(args, plain, vce, "Fitting Poisson model:")

    density = NegativeBinomialDensity.of(problem.y)

    def likelihood_of(mean: Equation) -> Likelihood:
        equations = [mean, Equation.free(data, sample, "lnalpha")]
        return Likelihood(equations, density, sample, problem.likelihood.offset)

    null, likelihood, start = None, likelihood_of(problem.equation), np.append(plain.theta, 0)
    if problem.constant:
        mean = problem.null_start()[-1:]
        null = _maximum(args, likelihood_of(Equation(data, [], sample, "")), mean, np.append(mean, 0))
        log += iteration_log(args, null, vce, "Fitting constant-only model:")
        start = _full_start(likelihood, plain.theta, null.theta)
    maximum = _maximum(args, likelihood, plain.theta, start)
    fit = likelihood_estimates(data, likelihood, maximum, vce, null=null.point.value if null else None)
    alpha = float(np.exp(fit.b[-1]))
    model = NegativeBinomialModel(PoissonModel(replace(spec, family="nbinomial", k=alpha)))
    fit = fit.but(
        model=model, notes=(*fit.notes, *log, *iteration_log(args, maximum, vce, "Fitting full model:"))
    )
    if "vcetype" not in fit.results:
        fit = fit.with_results(
            ll_c=plain.point.value, chi2_c=max(2 * (maximum.point.value - plain.point.value), 0)
        )
    return fit.with_results(alpha=alpha, dispers="mean", **described(spec, "Negative binomial regression"))
