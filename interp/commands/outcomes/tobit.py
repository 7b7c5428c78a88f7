"""tobit"""

import numpy as np

from interp.commands.estimator import estimator, style_of
from interp.commands.maximization import (
    MAXIMIZE_LACKS,
    MAXIMIZE_OPTIONS,
    criterion_line,
    iteration_log,
    limits_of,
)
from interp.commands.outcomes.shared import OFFSET, set_up_with_offset, titled
from interp.data.formats import general
from interp.data.missing import MISSING, parse_number
from interp.errors import StataError, invalid_option
from interp.estimation.censored import CensoredDensity, TobitModel, tobit_maximum
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.columns import Column
from interp.estimation.design import column_values
from interp.estimation.estimates import Estimates, Result
from interp.estimation.header import header_table, model_test, sample_statistics
from interp.estimation.likelihood import Equation, likelihood_estimates
from interp.estimation.linear import no_regressors
from interp.estimation.sample import Sample
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats
from interp.stats.blockwise import Values, assembled, computed
from interp.stats.distributions import f_tail

_COUNTS = {"N_unc": "Uncensored", "N_lc": "Left-censored", "N_rc": "Right-censored"}


def _header(fit: Estimates) -> Table:
    sampled = sample_statistics(fit)
    counts = [(f"   {title}", Cell(fit.scalar(name), "%10.0fc")) for name, title in _COUNTS.items()]
    tests = model_test(fit)
    if "F" in fit.results and "N_reps" not in fit.results:
        tests[0] = f"F({fit.scalar('df_m'):4.0f},{fit.scalar('df_r'):7.0f})", tests[0][1]
    if "r2_p" in fit.results:
        tests.append(("Pseudo R2", Cell(fit.scalar("r2_p"), "%10.4f")))
    titles = [fit.macro("title"), *[""] * len(sampled)]
    titles += [f"Limits: lower = {fit.macro('limit_l')}", f"        upper = {fit.macro('limit_u')}"]
    titles += [*[""] * len(tests), criterion_line(fit)]
    return header_table(titles, [*sampled, *counts, None, *tests])


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", _header(fit), "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))


@estimator(
    "tobit",
    "varlist(fv ts) [if] [in] [aweight fweight iweight pweight]",
    _report,
    options=f"LL LL2(string) UL UL2(string) noCONStant {OFFSET} {MAXIMIZE_OPTIONS}",
    lacks=MAXIMIZE_LACKS,
)
def tobit(session: Session, args: Arguments) -> Estimates:
    data, constant = session.data, not args["noconstant"]
    (outcome, columns, sample, vce), offset = set_up_with_offset(args)
    density, results = _censoring(args, outcome, sample)
    equation = Equation(data, columns, sample, outcome.name, constant=constant)
    if not equation.width:
        raise no_regressors()
    spread = Equation.free(data, sample, f"var(e.{outcome.name})")
    likelihood, maximum = tobit_maximum([equation, spread], density, sample, offset, limits_of(args))
    null = None
    if constant:
        bare = [Equation(data, [], sample, ""), spread]
        null = tobit_maximum(bare, density, sample, offset, limits_of(args))[1].point.value
    fit = likelihood_estimates(data, likelihood, maximum, vce, null=null)
    log = iteration_log(args, maximum, vce, "Fitting full model:")
    if len(log) > 1:
        start = f"Grid node 0:   log likelihood = {general(maximum.log[0][0], 10):>10}"
        log = ("", "Refining starting values:", "", start, *log)
    fit = fit.but(model=TobitModel(args["offset"] or ""), notes=(*fit.notes, *log))
    fit = fit.with_results(**results, df_r=sample.nobs - fit.scalar("df_m"), k_aux=1)
    fit = titled(fit, args, "Tobit regression")
    return _with_f_test(fit) if fit.macro("chi2type") == "Wald" else fit


def _limit(args: Arguments, option: str, y: Values, sample: Sample) -> tuple[Floats, str]:
    """Its value for each row, and its name. The bare option stands for the outcome's extreme."""
    absent, text = -np.inf if option == "ll" else np.inf, args[f"{option}2"]
    number = parse_number(text or ".")
    if number is None:
        variable = args.session.data[text]
        if variable.is_string:
            raise invalid_option(option, "it takes a number or a numeric variable")
        values = variable.numbers(sample.rows)
        return np.where(np.isnan(values), absent, values), variable.name
    if not text and (args[option] or text == ""):
        number = float(y.min() if option == "ll" else y.max())
    value = number if number < MISSING else absent
    return np.broadcast_to(value, len(y)), general(value) if np.isfinite(value) else f"{value:+}"


def _censoring(args: Arguments, outcome: Column, sample: Sample) -> tuple[CensoredDensity, dict[str, Result]]:
    y = column_values(args.session.data, outcome, sample.rows)
    (lower, lower_name), (upper, upper_name) = (_limit(args, option, y, sample) for option in ("ll", "ul"))
    sides = assembled(len(y), lambda part: (y[part] <= lower[part]) * 1 - (y[part] >= upper[part]), np.int8)
    if (lower >= upper).any() or sides.all():
        raise StataError(2000, "no uncensored observations", hint="check ll() and ul()")
    copies = sample.raw_weights if sample.weight_kind in ("fweight", "iweight") else None
    right, uncensored, left = Effect(sides + 1, 3).sums(copies).tolist()
    results: dict[str, Result] = {"N_unc": uncensored, "N_lc": left, "N_rc": right}
    for option, name, values in (("llopt", lower_name, lower), ("ulopt", upper_name, upper)):
        if np.isfinite(values).any():
            results[option] = name if name in args.session.data else float(values[0])
    results |= {"limit_l": lower_name, "limit_u": upper_name}
    clipped = computed(len(y), lambda places: np.clip(y[places], lower[places], upper[places]))
    return CensoredDensity(clipped, sides), results


def _with_f_test(fit: Estimates) -> Estimates:
    f = np.divide(fit.scalar("chi2"), fit.scalar("df_m"))
    others = {name: value for name, value in fit.results.items() if name not in ("chi2", "chi2type")}
    return fit.but(results={**others, "F": f, "p": f_tail(fit.scalar("df_m"), fit.df, f)})
