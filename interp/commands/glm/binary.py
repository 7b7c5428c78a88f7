"""logit, logistic, probit and cloglog"""

import numpy as np

from interp.commands.estimator import estimator
from interp.commands.glm.shared import described, emit_coefficients, specify
from interp.commands.maximization import (
    MAXIMIZE_LACKS,
    MAXIMIZE_OPTIONS,
    criterion_line,
    iteration_log,
    likelihood_header,
    limits_of,
)
from interp.estimation.binary import BinaryModel
from interp.estimation.estimates import Estimates
from interp.estimation.glm import Problem
from interp.estimation.header import header_table, model_test, sample_statistics
from interp.estimation.likelihood import likelihood_estimates
from interp.estimation.separation import Separation, remove_perfect_predictors
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Floats
from interp.stats.blockwise import total

_TITLES = {
    "logit": "Logistic regression",
    "probit": "Probit regression",
    "cloglog": "Complementary log-log regression",
}
_OUTCOME_COUNTS = {"N_f": "Zero outcomes", "N_s": "Nonzero outcomes"}
_CERTAIN = 1.5e-8  # a row predicted this closely counts as completely determined


def fit_binary(session: Session, args: Arguments) -> Estimates:
    data, link = session.data, "logit" if args.command == "logistic" else args.command
    (_, columns, sample, vce), spec = specify(args, "bernoulli", link)
    kept = Separation(columns, sample, (), ())
    if not args["asis"]:
        kept = remove_perfect_predictors(data, args.variables[0], columns, sample)
    problem = Problem(data, spec, kept.columns, kept.sample, constant=not args["noconstant"])
    maximum = problem.likelihood.maximum(problem.null_start(), limits_of(args))
    null = maximum.log[0][0] if problem.constant and not spec.offset else None
    fit = likelihood_estimates(data, problem.likelihood, maximum, vce, null=null)
    dropped = [rule.column.name for rule in kept.rules]
    omissions = [note for note in fit.notes if note.split()[1] not in dropped]
    log = iteration_log(args, maximum, vce) if args.command != "logistic" or not maximum.converged else ()
    model = BinaryModel(
        spec, 1.0, tuple(rule.column for rule in kept.rules), tuple(rule[1:] for rule in kept.rules)
    )
    if link == "cloglog":
        weights, y = kept.sample.weights if kept.sample.weight_kind == "fweight" else None, problem.y
        counts = total(
            len(y), lambda part: np.bincount(y[part] != 0, None if weights is None else weights[part], 2)
        )
        fit = fit.with_results(**dict(zip(_OUTCOME_COUNTS, counts, strict=True)))
    fit = fit.but(model=model, notes=(*kept.notes, *omissions, *log))
    return fit.with_results(**_determined(problem, maximum.theta), **described(spec, _TITLES[link]))


def _determined(problem: Problem, theta: Floats) -> dict[str, int]:
    low, high = problem.family.link.link(np.array([_CERTAIN, 1 - _CERTAIN]))

    def counts(part: slice) -> tuple[int, int]:
        index = problem.index(theta, part)
        return int((index < low).sum()), int((index > high).sum())

    return dict(zip(("N_cdf", "N_cds"), problem.likelihood.add_up(counts), strict=True))


def _cloglog_header(fit: Estimates) -> Table:
    nobs, *replications = sample_statistics(fit)
    counts = [(title, Cell(fit.scalar(name), "%10.0fc")) for name, title in _OUTCOME_COUNTS.items()]
    statistics = [nobs, *replications, *counts, None, *model_test(fit)]
    return header_table([fit.macro("title"), *[""] * (len(statistics) - 2), criterion_line(fit)], statistics)


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", _cloglog_header(fit) if "N_f" in fit.results else likelihood_header(fit), "")
    if not args.options.get("nocoef"):
        emit_coefficients(session, fit, args)
    failures, successes = fit.scalar("N_cdf"), fit.scalar("N_cds")
    if failures or successes:
        wins = f"{successes:.0f} success{'es' * (successes != 1)}"
        session.emit(f"Note: {failures:.0f} failure{'s' * (failures != 1)} and {wins} completely determined.")


def _eform(args: Arguments) -> str:
    if args.command == "cloglog":
        return "exp(b)" if args["eform"] else ""
    is_odds = not args["coef"] if args.command == "logistic" else args.options.get("or")
    heading = "Odds Ratio" if len(args.session.estimates.last.columns) > 1 else "Odds"
    return heading if is_odds else ""


for _name, _shown in {
    "logit": "or noCOEF",
    "logistic": "or coef",
    "probit": "noCOEF",
    "cloglog": "EForm",
}.items():
    estimator(
        _name,
        "varlist(fv ts) [if] [in] [fweight iweight pweight]",
        _report,
        options=f"noCONStant OFFset(varname numeric) asis {MAXIMIZE_OPTIONS}",
        report_options=_shown,
        lacks=MAXIMIZE_LACKS,
        eform=_eform,
        replays=("logit", "logistic") if _name.startswith("logi") else (),
    )(fit_binary)
