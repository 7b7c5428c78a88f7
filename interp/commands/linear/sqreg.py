"""bsqreg, sqreg and iqreg: quantile regressions whose variance comes from the bootstrap."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from interp.commands.estimator import estimator, set_up, style_of
from interp.commands.linear.qreg import (
    as_quantile,
    goodness,
    quantile_problem,
    report_quantile,
)
from interp.commands.linear.regress import refuse_vce
from interp.data.formats import general
from interp.errors import StataError, invalid_option
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import omission_notes
from interp.estimation.estimates import Estimates, Result
from interp.estimation.location import location_estimates
from interp.output.items import Text
from interp.output.progress import DOTS_IN_A_LINE, DOTS_RULER, dots
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Array, Floats
from interp.stats.blockwise import computed, holding, total
from interp.stats.quantile_regression import QuantileProblem, fit_quantile
from interp.stats.resampling import Urn, bootstrap_variance

_SYNTAX = "varlist(fv ts) [if] [in]"
_OPTIONS = "Quantiles(numlist >0 <100) Reps(integer 20) noLOg noDOTs"


def _fit(session: Session, args: Arguments) -> Estimates:
    refuse_vce(args)
    quantiles, setup = _quantiles(args), set_up(args, "iid")
    columns, problem = quantile_problem(session.data, setup, quantiles[0])
    session.emit(*omission_notes(columns))
    fits = [fit_quantile(problem._replace(q=q)) for q in quantiles]
    b, replicates = np.array([fit.b for fit in fits]), _replicates(args, problem, quantiles)
    results: dict[str, Result] = {
        "N": setup.sample.nobs,
        "df_r": setup.sample.nobs - problem.rank,
        "reps": args["reps"],
    }
    results["depvar"] = setup.outcome.name
    if args.command == "bsqreg":
        results |= goodness(problem, fits[0])
    else:
        results |= {"vcetype": "Bootstrap", "n_q": len(quantiles)}
        for number, (q, fit) in enumerate(zip(quantiles, fits, strict=True), 1):
            r2 = goodness(problem._replace(q=q), fit)["r2_p"]
            results |= {f"q{number}": q, f"r2_q{number}": r2}
    if args.command == "iqreg":
        b, replicates = np.diff(b, axis=0), np.diff(replicates, axis=1)
    elif args.command == "sqreg":
        names = [f"q{general(100 * q).replace('.', '_')}" for q in quantiles]
        columns = [column._replace(equation=name) for name in names for column in columns]
    variance = bootstrap_variance(replicates.reshape(len(replicates), -1))
    y = problem.outcomes
    size = total(len(y), lambda part: np.abs(y[part]).sum())
    variance *= any(fit.log[-1] > 1e-13 * size for fit in fits)  # else it is all rounding
    results["rank"] = b.size
    return location_estimates(session.data, columns, setup.sample.rows, b.ravel(), variance, results).but(
        notes=()
    )


def _quantiles(args: Arguments) -> list[float]:
    usual = [0.25, 0.75] if args.command == "iqreg" else [0.5]
    quantiles = sorted({as_quantile(number) for number in args["quantiles"] or usual})
    if args.command != "sqreg" and len(quantiles) != len(usual):
        raise invalid_option("quantiles", f"it takes {'two numbers' if usual[1:] else 'one number'}")
    return quantiles


def _replicates(args: Arguments, problem: QuantileProblem, quantiles: Sequence[float]) -> Floats:
    """Coefficients by replicate and quantile. A sample whose regressors are collinear is left out."""
    session, reps, urn = args.session, args["reps"], Urn(np.array([len(problem.weights)]))
    if reps < 2:
        raise invalid_option("reps", "it takes 2 or more")
    has_dots, replicates = not (args["nolog"] or args["nodots"]), []
    if has_dots:
        session.emit("(fitting base model)", "", f"Bootstrap replications ({reps})", DOTS_RULER)
    for done in range(reps):
        mark = "x"
        with suppress(np.linalg.LinAlgError):
            replicates.append(_refits(problem, urn.counts(session.stream, 1)[0], quantiles))
            mark = "."
        if has_dots:
            session.emit(Text(dots(mark, done), end="\n" * (done + 1 == reps and reps % DOTS_IN_A_LINE > 0)))
    if len(replicates) < 2:
        raise StataError(2000, "insufficient observations to compute bootstrap standard errors")
    return np.array(replicates)


def _refits(problem: QuantileProblem, counts: Array, quantiles: Sequence[float]) -> list[Floats]:
    taken = np.flatnonzero(counts)
    at = holding(len(taken), problem.rank + 1, lambda places: problem.at(taken[places]))
    weights = computed(len(taken), lambda places: counts[taken[places]] * 1.0)
    return [fit_quantile(QuantileProblem(at, problem.rank, weights, q)).b for q in quantiles]


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    numbers = list(range(1, int(fit.scalar("n_q")) + 1))
    title, header = "Simultaneous quantile regression", Table("{<52}{<14}={11}")
    if args.command == "iqreg":
        numbers.reverse()
        title = f"{general(fit.scalar('q2'))}-{general(fit.scalar('q1'))} Interquantile regression"
    header.row(title, "Number of obs", Cell(fit.scalar("N"), "%10.0fc"))
    for number in numbers:
        note = f"  bootstrap({fit.scalar('reps'):.0f}) SEs" * (number == numbers[0])
        name = f"{fit.scalar(f'q{number}'):.2f} Pseudo R2".removeprefix("0")
        header.row(note, name, Cell(fit.scalar(f"r2_q{number}"), "%9.4f"))
    if not args["noheader"]:
        session.emit("", header, "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))


for _name, _shows in {"bsqreg": report_quantile, "sqreg": _report, "iqreg": _report}.items():
    estimator(_name, _SYNTAX, _shows, options=_OPTIONS)(_fit)
