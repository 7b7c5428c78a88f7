"""glm"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from interp.commands.estimator import estimator
from interp.commands.glm.shared import OFFSET_OPTIONS, described, emit_coefficients, specify
from interp.commands.maximization import MAXIMIZE_LACKS, MAXIMIZE_OPTIONS, iteration_log, limits_of
from interp.data.formats import general
from interp.data.missing import parse_number
from interp.errors import StataError, invalid_option
from interp.estimation.estimates import Estimates, Result
from interp.estimation.glm import Problem, Specification
from interp.estimation.glm_model import GeneralizedModel
from interp.estimation.likelihood import Criterion, likelihood_estimates
from interp.language.words import match_keyword
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.blockwise import computed
from interp.stats.newton import Maximum
from interp.stats.scans import has_fraction


class _Family(NamedTuple):
    title: str
    variance: str
    link: str = "power"
    power: float = 1


_FAMILIES = {
    "gaussian": _Family("Gaussian", "1", "identity"),
    "igaussian": _Family("Inverse Gaussian", "u^3", power=-2),
    "binomial": _Family("Binomial", "u*(1-u/{n})", "logit"),
    "poisson": _Family("Poisson", "u", "log"),
    "nbinomial": _Family("Neg. Binomial", "u+({k})u^2", "log"),
    "gamma": _Family("Gamma", "u^2", power=-1),
}
_FAMILY_SPELLINGS = [
    "GAUssian",
    "IGaussian",
    "Binomial",
    "Poisson",
    "NBinomial",
    "GAMma",
    "Normal",
    "BErnoulli",
]
_LINKS = {
    "Identity": ("Identity", "{u}"),
    "log": ("Log", "ln({u})"),
    "Logit": ("Logit", "ln(u/({n}-u))"),
    "Probit": ("Probit", "invnorm({u})"),
    "Cloglog": ("Complementary log-log", "ln(-ln(1-{u}))"),
    "POWer": ("Power({power})", "u^({power})"),
    "OPOwer": ("Odds power({power})", "((u/({n}-u))^{power}-1)/{power}"),
    "NBinomial": ("Neg. Binomial", "ln(u/(u+(1/{k})))"),
    "LOGLog": ("Log-log", "-ln(-ln({u}))"),
    "logc": ("Log complement", "ln(1-{u})"),
}


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if args["nodisplay"]:
        return
    if not args["noheader"]:
        session.emit("", _header(fit), "")
    emit_coefficients(session, fit, args)
    if "scaled_by" in fit.results:
        session.emit(f"(Standard errors scaled using {fit.macro('scaled_by')}.)")


def _eform(args: Arguments) -> str:
    model = args.session.estimates.last.model
    if not args["eform"] or not isinstance(model, GeneralizedModel):
        return ""
    headings = {
        "binomial": {"logit": "Odds Ratio", "log": "Risk Ratio"},
        "poisson": {"log": "IRR"},
        "nbinomial": {"log": "IRR"},
    }
    return headings.get(model.spec.family, {}).get(model.spec.link, "exp(b)")


# glm never drops perfect predictors, which is what `asis` asks.
@estimator(
    "glm",
    "varlist(fv ts) [if] [in] [fweight aweight iweight pweight]",
    _report,
    options=f"Family(string) Link(string) noCONStant irls ml asis SCAle(string) {OFFSET_OPTIONS}"
    f" {MAXIMIZE_OPTIONS}",
    report_options="EForm noDISPLAY",
    lacks=f"{MAXIMIZE_LACKS} disp vfactor fisher init mu search",
    eform=_eform,
)
def glm(session: Session, args: Arguments) -> Estimates:
    family, trials, k = _read_family(args)
    link, power = _read_link(args, family)
    is_irls = args.one_of("irls", "ml") == "irls"
    variable = trials if isinstance(trials, str) else ""
    (_, columns, sample, vce), spec = specify(
        args, family, link, variable, "eim oim" if is_irls else "oim eim"
    )
    spec = replace(spec, k=k, power=power, trials=trials)
    expected = vce.kind == "eim" or (is_irls and vce.kind != "oim")
    problem = Problem(session.data, spec, columns, sample, constant=not args["noconstant"], expected=expected)
    _check_outcome(args, spec, problem)
    limits = limits_of(args)
    if expected and not problem.family.is_canonical:  # scoring converges only linearly
        limits = limits._replace(gradient_tolerance=min(limits.gradient_tolerance, 1e-13))
    maximum = problem.maximum(problem.scoring_start(), limits)
    if problem.family.is_canonical and family == "gaussian":  # least squares, which the start has solved
        maximum = maximum._replace(log=maximum.log[:1], converged=True)
    deviance, pearson = problem.discrepancies(maximum.theta)
    df = sample.nobs - problem.equation.width
    dispersions = {"x2": pearson / df if df else math.nan, "dev": deviance / df if df else math.nan}
    scale, scaling = _read_scale(args, dispersions, problem.family.has_scale)
    maximum = _in_natural_units(maximum, spec, problem)
    fit = likelihood_estimates(
        session.data, problem.likelihood, maximum, vce, scale=scale / problem.dispersion
    )
    log = iteration_log(args, maximum, vce)
    if is_irls and log and not args["nolog"]:
        deviances = [
            (_deviance_at(value, maximum, deviance, spec, sample.nobs), "") for value, _ in maximum.log
        ]
        log = "", *Criterion("deviance").lines(deviances, 1), *log[len(deviances) + 1 :]
    results: dict[str, Result] = {
        "df": df,
        "phi": dispersions["x2"] if problem.family.has_scale else 1.0,
        "deviance": deviance,
        "deviance_p": pearson,
        "dispers": dispersions["dev"],
        "dispers_p": dispersions["x2"],
        "aic": 2 * (problem.equation.width - maximum.point.value) / sample.nobs,
        "bic": deviance - df * math.log(sample.nobs),
        "opt": "irls" if is_irls else "moptimize",
        "vcetype": fit.macro("vcetype") or vce.kind.upper(),
    }
    if "vcetype" not in fit.results:
        results |= scaling
    fit = fit.but(model=GeneralizedModel(spec, scale), notes=(*fit.notes, *log))
    return fit.with_results(**results, **_names(spec), **described(spec, "Generalized linear models"))


def _read_family(args: Arguments) -> tuple[str, str | float, float]:
    """The family, its trials and its k."""
    word, *rest = (args["family"] or "gaussian").lower().split()
    found = match_keyword(word, _FAMILY_SPELLINGS) or ""
    family = {"normal": "gaussian", "bernoulli": "binomial"}.get(found, found)
    if not family or len(rest) > (family in ("binomial", "nbinomial")):
        raise StataError(198, f"unknown family() {args['family']}", word)
    text = args["family"].split()[1] if rest else "1"
    number = parse_number(text)
    if family == "nbinomial" and text == "ml":
        number = _estimated_k(args)
    if (number is None and family == "nbinomial") or (number is not None and number <= 0):
        raise invalid_option("family", f"{text} should be a positive number")
    if family == "nbinomial":
        return family, 1.0, number or 1.0
    return family, args.session.data[text].name if number is None else number, 1.0


def _estimated_k(args: Arguments) -> float:
    """The alpha of nbreg on the same model."""
    if _read_link(args, "nbinomial")[0] != "log":
        raise invalid_option("family", "nbinomial ml needs the log link")
    session, offset = args.session, args.one_of("offset", "exposure")
    options = "noconstant " * args["noconstant"] + (f"{offset}({args[offset]})" if offset else "")
    with session.estimates.holding(), session.quietly():
        session.execute(f"nbreg {args.clauses._replace(options=())}, {options}")
        return session.estimates.last.scalar("alpha")


def _read_link(args: Arguments, family: str) -> tuple[str, float]:
    if not args["link"]:
        return _FAMILIES[family].link, _FAMILIES[family].power
    word, *rest = args["link"].lower().split()
    if word == "reciprocal":
        return "power", -1
    link = match_keyword(word, _LINKS)
    power = parse_number(rest[0]) if rest else 1.0
    if link is None or power is None or len(rest) != (link in ("power", "opower")):
        raise StataError(198, f"unknown link() {args['link']}", word)
    return ({0.0: "log", 1.0: "identity"}.get(power, link) if link == "power" else link), power


def _read_scale(
    args: Arguments, dispersions: dict[str, float], has_scale: bool
) -> tuple[float, dict[str, Result]]:
    text = (args["scale"] or "").lower()
    if not text:
        return dispersions["x2"] if has_scale else 1.0, {}
    if text in dispersions:
        source = "Pearson X2" if text == "x2" else "deviance"
        return dispersions[text], {"scaled_by": f"square root of {source}-based dispersion"}
    number = parse_number(text)
    if number is None or number <= 0:
        raise invalid_option("scale", "it takes x2, dev or a positive number")
    return number, {"scaled_by": f"dispersion equal to square root of {text}"}


def _check_outcome(args: Arguments, spec: Specification, problem: Problem) -> None:
    y, name = problem.y, spec.outcome
    if spec.family != "gaussian" and not (y.min() > 0 if spec.family == "igaussian" else y.min() >= 0):
        raise StataError(499, f"dependent variable {name} has values that this family cannot take", name)
    if problem.family.has_scale and problem.constant and not spec.offset and y.min() == y.max():
        raise StataError(2000, "outcome does not vary", name)
    if spec.family == "binomial" and y.max() > 1:
        raise StataError(499, f"{name} exceeds the number of trials in some cases", name)
    counts = (
        y
        if spec.trials == 1
        else computed(len(y), lambda places: np.round(y[places] * problem.trials_in(places), 9))
    )
    if not problem.family.has_scale and has_fraction(counts):
        args.session.emit(f"note: {name} has noninteger values")


def _in_natural_units(maximum: Maximum, spec: Specification, problem: Problem) -> Maximum:
    """Log likelihoods as Stata gives them: the Gaussian at its fitted variance, and others at scale 1."""
    nobs, constant = (
        problem.likelihood.size,
        problem.likelihood.constant,
    )

    def natural(value: float) -> float:
        kernel = (value - constant) * problem.dispersion
        return constant + (
            kernel if spec.family != "gaussian" else -nobs / 2 * float(np.log(-2 * kernel / nobs) + 1)
        )

    log = [(natural(value), remark) for value, remark in maximum.log]
    return maximum._replace(log=log, point=maximum.point._replace(value=log[-1][0]))


def _deviance_at(value: float, maximum: Maximum, deviance: float, spec: Specification, nobs: float) -> float:
    shortfall = 2 * (maximum.point.value - value)
    return deviance * math.exp(shortfall / nobs) if spec.family == "gaussian" else deviance + shortfall


def _names(spec: Specification) -> dict[str, Result]:
    is_single = spec.trials == 1
    trials = spec.trials if isinstance(spec.trials, str) else general(spec.trials)
    parts = {
        "n": trials,
        "u": "u" if is_single else f"u/{trials}",
        "k": general(spec.k),
        "power": general(spec.power),
    }
    title, variance = _FAMILIES[spec.family][:2]
    if spec.family == "binomial" and is_single:
        title, variance = "Bernoulli", "u*(1-u)"
    link, formula = next(names for spelling, names in _LINKS.items() if spelling.lower() == spec.link)
    if spec.link == "power" and spec.power == -1:
        link, formula = "Reciprocal", "1/u"
    texts = {"varfunct": title, "varfuncf": variance, "linkt": link, "linkf": formula}
    return {name: text.format(**parts) for name, text in texts.items()}


def _header(fit: Estimates) -> Table:
    table, is_irls = Table("{<50}{<16}={11}"), fit.macro("opt") == "irls"
    table.row(fit.macro("title"), "Number of obs", Cell(fit.scalar("N"), "%10.0fc"))
    method = "MQL Fisher scoring" if is_irls else "ML"
    table.row(f"Optimization     : {method}", "Residual df", Cell(fit.scalar("df"), "%10.0fc"))
    table.row(" " * 19 + "(IRLS EIM)" * is_irls, "Scale parameter", fit.scalar("phi"))
    layout = "{<17}={13%12.0g}" + " " * 19 + "{<16}={11}"
    for title, total, mean in (("Deviance", "deviance", "dispers"), ("Pearson", "deviance_p", "dispers_p")):
        table.row(title, fit.scalar(total), f"(1/df) {title}", fit.scalar(mean), layout=layout)
    table.row(layout="")
    table.row(
        f"Variance function: V(u) = {fit.macro('varfuncf')}", f"[{fit.macro('varfunct')}]", layout="{<50}{}"
    )
    table.row(f"Link function    : g(u) = {fit.macro('linkf')}", f"[{fit.macro('linkt')}]", layout="{<50}{}")
    table.row(layout="")
    if not is_irls:
        table.row("", "AIC", fit.scalar("aic"))
    likelihood = f"{fit.macro('crittype').capitalize():<16} = {general(fit.scalar('ll'), 12):>12}"
    table.row("" if is_irls else likelihood, "BIC", fit.scalar("bic"))
    return table
