"""xtreg"""

import math

import numpy as np

from interp.commands.estimator import Setup, estimator, set_up
from interp.commands.maximization import MAXIMIZE_OPTIONS, iteration_log, limits_of
from interp.commands.panels.setting import panel_variable, panel_vce, resample_panels
from interp.commands.panels.xtreg_report import report_panel_fit
from interp.data.dataset import Dataset
from interp.errors import StataError, not_implemented, option_not_allowed
from interp.estimation.absorbed import AbsorbedFit, linear_estimates, small_sample_variance
from interp.estimation.columns import CONSTANT, Column, Factor
from interp.estimation.estimates import Estimates, Result
from interp.estimation.linear import fit_statistics
from interp.estimation.panel import (
    PanelModel,
    Panels,
    baltagi_chang,
    error_variance,
    predicted_effects,
    swamy_arora,
)
from interp.estimation.panel_likelihood import ProfileLikelihood, information
from interp.estimation.span import joint_chi2, ratio
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.absorption import is_constant_within
from interp.stats.distributions import chi2_tail, f_tail
from interp.stats.newton import Limits
from interp.stats.summary import percentiles
from interp.stats.wald import symmetric_inverse

_OWN_OPTIONS = {"sa": "re", "theta": "re", "wls": "be", "dfadj": "fe", "nolog": "mle"}


@estimator(
    "xtreg",
    "varlist(fv ts) [if] [in] [aweight fweight pweight iweight]",
    report_panel_fit,
    options=f"FE RE BE MLE I(varname) SA WLS NONEST DFADJ {MAXIMIZE_OPTIONS}",
    report_options="THeta",
    lacks="PA CRE Absorb noCONStant",
    resample=resample_panels,
)
def xtreg(session: Session, args: Arguments) -> Estimates:
    model = args.one_of("fe", "be", "mle") or "re"
    args.one_of("re", "fe", "be")
    for option, owner in _OWN_OPTIONS.items():
        if args[option] and model != owner:
            raise option_not_allowed(option)
    if model != "mle" and limits_of(args) != Limits():
        raise StataError(198, "options of maximization are allowed only with mle")
    if args.weight and (model != "fe" or args.weight.kind == "iweight"):
        if model == "mle" and args.weight.kind == "iweight":
            raise not_implemented("xtreg, mle with weights")
        raise StataError(101, f"{args.weight.kind}s not allowed")
    data, variable = session.data, panel_variable(session, args["i"])
    setup = set_up(args, "oim" if model == "mle" else "conventional", (variable,))
    panels = Panels.of(data, [*setup.columns, setup.outcome], setup.sample, variable)
    if setup.vce.kind in ("robust", "cluster") and model in ("be", "mle"):
        if model == "mle":
            raise not_implemented("xtreg, mle with robust standard errors")
        raise StataError(198, f"vcetype '{setup.vce.kind}' not allowed")
    asked = setup.vce.kind
    setup = setup._replace(vce=panel_vce(variable, setup, must_nest=not args["nonest"]))
    fit = {"fe": fit_within, "be": _between, "re": _random, "mle": _likelihood}[model](
        data, args, setup, panels
    )
    return fit.with_results(model="ml" if model == "mle" else model, vce=asked, depvar=setup.outcome.name)


def fit_within(data: Dataset, args: Arguments, setup: Setup, panels: Panels) -> Estimates:
    weights, cluster = setup.sample.raw_weights, setup.vce.cluster
    if weights is not None and not is_constant_within(panels.effect, weights):
        raise StataError(199, f"weight must be constant within {panels.variable.name}")
    fit = AbsorbedFit.of(panels.within, setup.outcome, setup.columns)
    others, outcome = len(panels.sizes) - 1, panels.within.span.of(setup.outcome)
    is_nested = cluster is not None and is_constant_within(panels.effect, cluster.sort_key(setup.sample.rows))
    absorbed = 0 if is_nested and not args.options.get("dfadj") else others
    variance, of_variance = fit.variance(setup.vce, absorbed)
    mse = ratio(fit.regression.rss, setup.sample.nobs - fit.rank - others)
    results = fit.statistics(fit.within_squares, absorbed) | of_variance
    results |= panels.results(outcome, fit.regression.residual)
    results |= panels.fixed_effects(outcome, fit.regression.residual, mse)
    results |= {"tss": panels.within.total_squares(setup.outcome), "df_a": others, "df_b": fit.rank - 1}
    results |= {"r2_w": results["r2"], "title": "Fixed-effects (within) regression"}
    if cluster is None:
        f = fit.effects_test()
        results |= {"df_m": fit.rank - 1 + others, "F_f": f, "p_f": f_tail(others, results["df_r"], f)}
    model = PanelModel(panels.variable.name, panels.within.effects_on(fit.regression.residual)[0])
    estimates = fit.estimates(data, variance, results, model)
    return estimates.with_results(p=f_tail(fit.rank - 1, results["df_r"], estimates.scalar("F")))


def _between(data: Dataset, args: Arguments, setup: Setup, panels: Panels) -> Estimates:
    span = panels.between(by_size=args["wls"])
    columns, outcome = [*span.omitting(setup.columns), CONSTANT], span.of(setup.outcome)
    fit = span.regress(outcome, span.of(*columns))
    variance, _ = small_sample_variance(span, fit, setup.vce, len(fit.b))
    explained = max(span.centred_squares(outcome) - fit.rss, 0)
    results = fit_statistics(len(panels.sizes), len(fit.b), True, explained, fit.rss)
    results |= panels.results(outcome, fit.residual) | {"r2_b": results["r2"]}
    results |= {"title": "Between regression (regression on group means)"} | (
        {"typ": "WLS"} if args["wls"] else {}
    )
    model = PanelModel(panels.variable.name, panels.mean_of(fit.residual))
    return linear_estimates(data, panels.within.span, columns, fit.b, variance, results, model)


def _random(data: Dataset, args: Arguments, setup: Setup, panels: Panels) -> Estimates:
    within, between = AbsorbedFit.of(panels.within, setup.outcome, setup.columns), panels.between()
    outcome, x = between.of(setup.outcome), between.of(*between.omitting(setup.columns), CONSTANT)
    means, error = between.regress(outcome, x), error_variance(panels, within.regression.rss, within.rank)
    components = baltagi_chang(panels, means, x, error) if args["sa"] else swamy_arora(panels, means, error)
    theta = components.theta(panels.sizes)
    span = panels.quasi_demeaned(theta)
    columns = [*span.omitting(setup.columns), CONSTANT]
    fit = span.regress(outcome, span.of(*columns))
    rank = len(fit.b)
    variance, results = small_sample_variance(span, fit, setup.vce, rank)
    del results["df_r"]
    chi2 = joint_chi2(fit.b[:-1], variance[:-1, :-1])
    results |= panels.results(outcome, fit.residual) | components.results
    results |= {
        "df_m": rank - 1,
        "chi2": chi2,
        "p": chi2_tail(rank - 1, chi2),
        "chi2type": "Wald",
        "rank": rank,
    }
    results |= {
        "rmse": math.sqrt(ratio(fit.rss, span.sample.nobs - rank)),
        "title": "Random-effects GLS regression",
    }
    if results["Tcon"]:
        results["theta"] = theta[0]
    else:
        names = ("thta_min", "thta_5", "thta_50", "thta_95", "thta_max")
        results |= dict(zip(names, percentiles(np.sort(theta), [0, 5, 50, 95, 100]).tolist(), strict=True))
    model = predicted_effects(panels, fit.residual, components)
    return linear_estimates(data, span, columns, fit.b, variance, results, model)


def _likelihood(data: Dataset, args: Arguments, setup: Setup, panels: Panels) -> Estimates:
    span = panels.quasi_demeaned(np.zeros(len(panels.sizes)))
    columns = [*span.omitting(setup.columns), CONSTANT]
    y, x = span.of(setup.outcome), span.of(*columns)
    profiles = ProfileLikelihood(panels, y, span.of(CONSTANT)), ProfileLikelihood(panels, y, x)
    bare, maximum = (each.maximum(limits_of(args)) for each in profiles)
    null, full = profiles[0].best_at(bare.theta[0]), profiles[1].best_at(maximum.theta[0])
    pooled, chi2 = profiles[1].best_at(0).log_likelihood, 2 * (full.log_likelihood - null.log_likelihood)
    results: dict[str, Result] = {
        "ll": full.log_likelihood,
        "ll_0": null.log_likelihood,
        "ll_c": pooled,
        "chi2": chi2,
        "chi2type": "LR",
        "chi2_c": 2 * (full.log_likelihood - pooled),
        "df_m": x.shape[1] - 1,
        "p": chi2_tail(x.shape[1] - 1, chi2),
        "rank": x.shape[1] + 2,
        "converged": int(maximum.converged),
        "title": "Random-effects ML regression",
    }
    results |= panels.counts() | full.components.results
    b = np.append(full.regression.b, np.sqrt(full.components))
    named = [column._replace(equation=setup.outcome.name) for column in columns]
    named += [Column((Factor(name),), "/") for name in ("sigma_u", "sigma_e")]
    model = predicted_effects(panels, full.regression.residual, full.components)
    variance = symmetric_inverse(information(panels, x, full))
    fit = linear_estimates(data, span, named, b, variance, results, model)
    log = iteration_log(args, bare, setup.vce, "Fitting constant-only model:")
    return fit.but(notes=(*fit.notes, *log, *iteration_log(args, maximum, setup.vce, "Fitting full model:")))
