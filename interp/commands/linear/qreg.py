"""qreg"""

from collections.abc import Callable
from functools import partial

import numpy as np

from interp.commands.estimator import Setup, estimator, set_up, style_of
from interp.data.dataset import Dataset
from interp.data.formats import format_value, general
from interp.errors import StataError, insufficient_observations, invalid_option, not_implemented
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import omission_notes, omit_collinear
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.components import live_columns
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates, Result
from interp.estimation.location import location_estimates
from interp.language.shape import split_at
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options
from interp.runtime.session import Session
from interp.stats.arrays import Floats
from interp.stats.blockwise import assembled, total, variance_of
from interp.stats.order_statistics import weighted_select
from interp.stats.quantile_regression import QuantileFit, QuantileProblem, bandwidth, fit_quantile
from interp.stats.summary import percentiles
from interp.stats.wald import symmetric_inverse


def report_quantile(session: Session, fit: Estimates, args: Arguments) -> None:
    q = fit.scalar("q")
    title = "Median regression" if q == 0.5 else f"{general(q)} Quantile regression"
    title += f", bootstrap({fit.scalar('reps'):.0f}) SEs" * (args.command == "bsqreg")
    raw, least = (format_value(fit.scalar(name), "%9.0g") for name in ("sum_rdev", "sum_adev"))
    header = Table("{<52}{<14}={11}")
    header.row(title, "Number of obs", Cell(fit.scalar("N"), "%10.0fc"))
    header.row(f"  Raw sum of deviations{raw} (about {general(fit.scalar('q_v'), 10)})", layout="{}")
    header.row(f"  Min sum of deviations{least}", "Pseudo R2", Cell(fit.scalar("r2_p"), "%9.4f"))
    if not args["noheader"]:
        session.emit("", header, "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))


@estimator(
    "qreg",
    "varlist(fv ts) [if] [in] [fweight iweight pweight]",
    report_quantile,
    options="Quantile(real .5) noLOg WLSiter(integer 1)",
    lacks="ITERate TRace",
)
def qreg(session: Session, args: Arguments) -> Estimates:
    q = as_quantile(args["quantile"])
    density, rule = _read_variance_options(args)
    outcome, _, sample, vce = setup = set_up(args, "iid")
    if vce.cluster is not None:
        raise StataError(198, "vcetype 'cluster' not allowed", "cluster", "try vce(bootstrap, cluster())")
    columns, problem = quantile_problem(session.data, setup, q)
    rank = problem.rank
    fit = fit_quantile(problem, max(args["wlsiter"], 1))
    session.emit(*omission_notes(columns), *([] if args["nolog"] or session.quiet else _log_lines(fit)))
    powers = (2 if sample.weight_kind == "pweight" else 1) if vce.kind == "robust" else None
    width = bandwidth(rule, sample.nobs - rank * (density == "residual"), q, args["level"])
    variance, sparsity = _variance(problem, fit, width, density, powers)
    results: dict[str, Result] = {"rank": rank, "sparsity": sparsity, "bwidth": width, "df_m": rank - 1}
    results |= {"df_r": sample.nobs - rank, "f_r": 1 / sparsity, "N": sample.nobs, "sum_w": sample.weight_sum}
    results |= goodness(problem, fit)
    results |= {"cmd": "qreg", "cmdline": f"qreg {args.text}", "predict": "qreg_p", "properties": "b V"}
    results |= {"marginsnotok": "stdp stddp residuals"}
    if vce.kind == "robust":
        results["vcetype"] = "Robust"
    results |= {"vce": vce.kind, "denmethod": density, "bwmethod": rule, "depvar": outcome.name}
    return location_estimates(session.data, columns, sample.rows, fit.b, variance, results).but(notes=())


def as_quantile(number: float) -> float:
    """From a fraction or a percentage."""
    if not 0 < number < 100:
        raise invalid_option("quantile", "it takes a number between 0 and 1")
    return number / 100 if number >= 1 else number


def quantile_problem(data: Dataset, setup: Setup, q: float) -> tuple[list[Column], QuantileProblem]:
    """The model's columns, and the numbers of those that are not omitted."""
    sample = setup.sample
    weights = np.broadcast_to(1.0, sample.size) if sample.raw_weights is None else sample.block_weights
    assert weights is not None
    if weights.min() < 0:
        raise StataError(402, "negative weights encountered")
    columns = [*omit_collinear(data, setup.columns, sample, constant=True), CONSTANT]
    used = [*live_columns(columns), CONSTANT, setup.outcome]
    if sample.size < len(used):
        raise insufficient_observations()
    return columns, QuantileProblem(Regressors(data, used).reader(sample.rows), len(used) - 1, weights, q)


def _read_variance_options(args: Arguments) -> tuple[str, str]:
    """The method and the bandwidth rule in `vce(iid, residual bofinger)`, which leaves `vce(iid)`."""
    kind, *rest = split_at(args["vce"] or "", "COMMA", 1)
    args.options = {**args.options, "vce": kind}
    given = bind_options(
        args.session, "".join(rest), "Fitted Residual HSheather BOfinger CHamberlain", "Kernel"
    )
    return (
        given.one_of("fitted", "residual") or "fitted",
        given.one_of("hsheather", "bofinger", "chamberlain") or "hsheather",
    )


def _log_lines(fit: QuantileFit) -> list[Table | str]:
    start = Table("Iteration{3}:  WLS sum of weighted deviations ={11%10.0g}")
    rest = Table("Iteration{3}: sum of abs. weighted deviations ={11%10.0g}")
    for table, log in ((start, fit.start_log), (rest, fit.log)):
        for number, value in enumerate(log, 1):
            table.row(number, value)
    return [start, "", rest]


def goodness(problem: QuantileProblem, fit: QuantileFit) -> dict[str, Result]:
    (_, _, weights, q), y = problem, problem.outcomes
    # Stata's raw quantile is the value of rank floor(q (n + 1)), which need not be the least-loss one.
    rank = np.floor(q * (weights.sum() + 1) + 1e-9)
    place = weighted_select(len(y), lambda places: (y[places], weights[places]), rank - 1e-9)
    about = float(y.max() if place is None else y[slice(place, place + 1)][0])
    raw = problem.loss(np.append(np.zeros(problem.rank - 1), about))
    r2 = 1 - fit.log[-1] / raw if raw else np.nan
    return {"q_v": about, "q": q, "sum_rdev": raw, "sum_adev": fit.log[-1], "convcode": 0, "r2_p": r2}


def _variance(
    problem: QuantileProblem,
    fit: QuantileFit,
    width: float,
    density: str,
    robust_power: int | None,
) -> tuple[Floats, float]:
    """V and the sparsity. `robust_power` asks for a sandwich, with the weights to that power in its meat."""
    at, rank, weights, q = problem

    def products(weights_in: Callable[[Floats, Floats], Floats]) -> Floats:
        """Of the regressors, under a function of them and the weights."""
        return total(
            len(weights), lambda part: ((x := at(part)[:-1]) * weights_in(x, weights[part])) @ x.T, rank
        )

    if not 0 < q - width < q + width < 1:
        raise _no_variance(f"the bandwidth {width:.4f} reaches beyond the quantiles 0 and 1")
    plain = products(lambda _, weights: weights)
    if density == "residual":
        if robust_power is not None:
            raise not_implemented("vce(robust, residual)", "residual")
        mean_gap = _residual_gap(problem, fit, width)
    else:
        spread = np.subtract(*(fit_quantile(problem._replace(q=each)).b for each in (q + width, q - width)))
        mean_gap = float(spread @ plain[-1] / plain[-1, -1])
    if mean_gap <= (tiny := 1e-9 * variance_of(problem.outcomes) ** 0.5):
        raise _no_variance("the sparsity is zero: too many values of the outcome are tied")
    if robust_power is None:
        sparsity = mean_gap / (2 * width)
        return q * (1 - q) * sparsity**2 * symmetric_inverse(plain), sparsity
    bread = symmetric_inverse(
        products(lambda x, weights: weights * np.where((gaps := spread @ x) > tiny, 2 * width / gaps, 0))
    )
    return q * (1 - q) * bread @ products(lambda _, weights: weights**robust_power) @ bread, np.nan


def _residual_gap(problem: QuantileProblem, fit: QuantileFit, width: float) -> float:
    """Between two quantiles of the residuals, leaving out those that the fit makes zero."""
    counts = np.array(problem.weights)
    counts[fit.basis] = np.maximum(counts[fit.basis] - 1, 0)
    residuals = assembled(len(counts), partial(problem.residuals, fit.b))
    order = np.argsort(residuals)
    order = order[counts[order] > 0]
    low, high = percentiles(
        residuals[order], [100 * (problem.q - width), 100 * (problem.q + width)], counts[order]
    )
    return float(high - low)


def _no_variance(reason: str) -> StataError:
    message = "VCE computation failed; try a different bandwidth or vce(bootstrap)"
    return StataError(498, message, hint=reason)
