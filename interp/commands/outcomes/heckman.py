"""heckman"""

from typing import NamedTuple

import numpy as np

from interp.commands.estimator import estimator, read_vce, style_of
from interp.commands.maximization import (
    MAXIMIZE_LACKS,
    MAXIMIZE_OPTIONS,
    criterion_line,
    iteration_log,
    likelihood_header,
    limits_of,
)
from interp.commands.new_variable import add_generated
from interp.commands.outcomes.shared import SYNTAX, titled
from interp.data.variable import Variable
from interp.data.varlist import Term, expand_terms
from interp.errors import StataError, invalid_option, no_observations, type_mismatch
from interp.estimation.coefficient_table import Derived, coefficient_table, inference
from interp.estimation.design import build_columns, variables_of
from interp.estimation.estimates import Estimates
from interp.estimation.header import header_table, model_test, sample_statistics
from interp.estimation.likelihood import Equation
from interp.estimation.linear import no_regressors
from interp.estimation.sample import Sample
from interp.estimation.selection import Heckman, SelectedEquation
from interp.estimation.variance import Vce
from interp.language.shape import split_at
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options
from interp.runtime.session import Session
from interp.stats.arrays import Mask, rows_within
from interp.stats.blockwise import computed
from interp.stats.distributions import chi2_tail

_OPTIONS = "SELect(string asis) TWOstep FIRst noCONStant Mills(newvarname) NShazard(newvarname)"


class _Selection(NamedTuple):
    """What select() says."""

    flag: Variable | None  # None if a row is selected when its outcome is not missing
    terms: list[Term]
    constant: bool

    @classmethod
    def of(cls, args: Arguments) -> "_Selection":
        if not args["select"]:
            raise StataError(198, "option select() required")
        data, (equation, *options) = args.session.data, split_at(args["select"], "COMMA", 1)
        *flag, regressors = split_at(equation, "EQUALS", 1)
        terms = list(expand_terms(data, regressors, factors=True, series=True))
        if not terms:
            raise invalid_option("select", "it takes the regressors of selection")
        bound = bind_options(args.session, "".join(options), "noCONStant", "OFFset")
        return cls(data[flag[0].strip()] if flag else None, terms, not bound["noconstant"])


def _ancillary(fit: Estimates, level: float) -> list[Derived]:
    if fit.macro("method") == "twostep":
        return [
            Derived("rho", Cell(fit.scalar("rho"), "%9.5f")),
            Derived("sigma", Cell(fit.scalar("sigma"), "%10.0g")),
        ]
    b = np.append(fit.b[-2:], fit.scalar("lambda"))
    errors = np.append(fit.standard_errors[-2:], fit.scalar("selambda"))
    athrho, lnsigma, covariance = inference(b, errors, fit.df, level)[[0, 1, 4, 5]].T
    rho, sigma = np.tanh(athrho), np.exp(lnsigma)
    rho[1], sigma[1] = (1 - rho[0] ** 2) * athrho[1], sigma[0] * lnsigma[1]
    return [Derived("rho", *rho), Derived("sigma", *sigma), Derived("lambda", *covariance)]


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        counts = [
            (f"      {name.title()}", Cell(fit.scalar(f"N_{name}"), "%10.0fc"))
            for name in ("selected", "nonselected")
        ]
        statistics = [*sample_statistics(fit), *counts, None, *model_test(fit)]
        titles = [fit.macro("title"), fit.macro("title2"), *[""] * (len(statistics) - 3)]
        session.emit(
            "",
            header_table([*titles, *([criterion_line(fit, 9)] if "ll" in fit.results else [])], statistics),
            "",
        )
    if args["notable"]:
        return
    style = style_of(args)._replace(tests_free=True)
    session.emit(coefficient_table(fit, session.data, style, [_ancillary(fit, args["level"])]))
    if "chi2_c" in fit.results:
        test = Table("{<37}chi2(1) ={9%8.2f}   Prob > chi2 = {%6.4f}")
        chi2 = fit.scalar("chi2_c")
        test.row(f"{fit.macro('chi2_ct')} test of indep. eqns. (rho = 0):", chi2, chi2_tail(1, chi2))
        session.emit(test)


@estimator(
    "heckman",
    SYNTAX,
    _report,
    options=f"{_OPTIONS} {MAXIMIZE_OPTIONS}",
    lacks=f"OFFset RHOSigma RHOTrunc RHOLimited RHOForce LRMODEL noSKIP {MAXIMIZE_LACKS}",
)
def heckman(session: Session, args: Arguments) -> Estimates:
    data, selection = session.data, _Selection.of(args)
    vce = read_vce(args, "conventional" if args["twostep"] else "oim")
    if args["twostep"] and (args.weight or vce.kind != "conventional"):
        raise StataError(198, "weights and robust variances are not allowed with twostep", "twostep")
    sample, selected = _sample(args, selection, vce)
    outcome, seen = args.variables[0], sample.where(selected)
    equations = _equations(args, selection, sample, selected)
    y = computed(sample.size, lambda places: outcome.numbers(rows_within(sample.rows, places)))
    model = Heckman(data, equations, y, selected, sample)
    if args["first"]:
        probit = model.first_step(vce)
        table = coefficient_table(probit, data, style_of(args))
        session.emit(*iteration_log(args, model.probit, vce), "", likelihood_header(probit), "", table)
    if args["twostep"]:
        fit = titled(model.two_step(), args, "Heckman selection model -- two-step estimates")
    else:
        fit, maximum = model.maximum_likelihood(vce, limits_of(args))
        fit = titled(fit, args, "Heckman selection model").but(
            notes=(*fit.notes, *iteration_log(args, maximum, vce))
        )
        fit = fit.with_results(p_c=chi2_tail(1, fit.scalar("chi2_c")), k_aux=2)
    if option := args.one_of("mills", "nshazard"):
        assert fit.model is not None
        values, label = fit.model.predict(fit, data, sample.rows, "mills", "")
        with session.quietly():
            add_generated(session, args[option], "double", values, sample.rows, label)
    return fit.with_results(
        depvar=outcome.name if selection.flag is None else f"{outcome.name} {selection.flag.name}",
        title2="(regression model with sample selection)",
        method="twostep" if args["twostep"] else "ml",
        N_selected=seen.nobs,
        N_nonselected=sample.nobs - seen.nobs,
        N_cens=sample.nobs - seen.nobs,
    )


def _equations(
    args: Arguments, selection: _Selection, sample: Sample, selected: Mask
) -> tuple[Equation, Equation]:
    data, name = args.session.data, args.variables[0].name
    columns = build_columns(data, args.terms[1:], sample.where(selected).rows)
    outcome = SelectedEquation(data, columns, sample, selected, name, constant=not args["noconstant"])
    name = "select" if selection.flag is None or selection.flag.name == name else selection.flag.name
    columns = build_columns(data, selection.terms, sample.rows)
    probit = Equation(data, columns, sample, name, constant=selection.constant)
    if not (outcome.width and probit.width):
        raise no_regressors()
    return outcome, probit


def _sample(args: Arguments, selection: _Selection, vce: Vce) -> tuple[Sample, Mask]:
    """The rows, and which are selected. The others need only the variables of selection."""
    data, (first, *crossed) = args.session.data, args.terms[0]
    if crossed or first.is_factor:
        raise StataError(198, "depvar may not be a factor variable", first.name)
    of_outcome, of_selection = variables_of(data, args.terms), variables_of(data, selection.terms)
    of_selection += [] if selection.flag is None else [selection.flag]
    if any(each.is_string for each in (*of_outcome, *of_selection)):
        raise type_mismatch()
    sample = args.sample([*of_selection, *([] if vce.cluster is None else [vce.cluster])])
    rows = sample.rows
    selected = ~of_outcome[0].missing(rows) if selection.flag is None else selection.flag.array[rows] != 0
    usable = ~selected | ~np.any([each.missing(rows) for each in of_outcome], axis=0)
    if not selected[usable].any():
        raise no_observations()
    if selected[usable].all():
        message = (
            "dependent variable never censored because of selection:\nmodel would simplify to OLS regression"
        )
        raise StataError(498, message)
    return sample.where(usable), selected[usable]
