"""stcox"""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from interp.commands.biostatistics.settings import Settings, count_subjects, settings_header, survival_sample
from interp.commands.estimator import Resampling, estimator, read_vce, style_of
from interp.commands.maximization import MAXIMIZE_LACKS, MAXIMIZE_OPTIONS, iteration_log, limits_of
from interp.data.dataset import Dataset
from interp.data.formats import format_value, general
from interp.errors import StataError
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import mark_omitted, omission_notes
from interp.estimation.columns import Column
from interp.estimation.cox import CoxModel, read_spells
from interp.estimation.design import Regressors, build_columns, variables_of
from interp.estimation.estimates import Estimates, Result
from interp.estimation.header import model_test, sample_statistics
from interp.estimation.likelihood import Criterion
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce, score_products
from interp.language.shape import parse_options
from interp.language.words import match_keyword
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.evaluate import evaluate_numbers
from interp.runtime.session import Session
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats, Ints, Rows
from interp.stats.blockwise import Reader, holding, part_of, reader_of
from interp.stats.cox import PartialLikelihood, split_at_failures
from interp.stats.grouping import add_by_group, first_rows
from interp.stats.least_squares import factorize_read, restrict
from interp.stats.newton import Maximum, NoAscent, maximize
from interp.stats.risk_sets import RiskSets, Spells
from interp.stats.wald import symmetric_inverse, wald_statistic

_MOST_SPLIT_CELLS = 100_000_000
_METHODS = {"breslow": "Breslow method for ties", "efron": "Efron method for ties", "none": "no ties"}


class _Problem(NamedTuple):
    columns: list[Column]
    likelihood: PartialLikelihood
    root: Floats  # b = root @ theta
    sources: Ints | None  # if records were split, the place in the sample that each comes from


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        name = "Stratified Cox regr." if fit.macro("strata") else "Cox regression"
        session.emit("", f"{name} -- {_METHODS[fit.macro('ties')]}", "", _header(fit), "")
    if args["notable"]:
        return
    session.emit(coefficient_table(fit, session.data, style_of(args)))
    if fit.macro("strata"):
        table = Table("{78}")
        table.row(f"Stratified by {fit.macro('strata')}")
        session.emit(table)
    if fit.macro("texp"):
        session.emit(f"Note: Variables in tvc equation interacted with {fit.macro('texp')}.")


def _header(fit: Estimates) -> Table:
    counts = [
        ("No. of subjects", "N_sub", "%12.0gc"),
        ("No. of failures", "N_fail", "%12.0gc"),
        ("Time at risk", "risk", "%12.0g"),
    ]
    left = [f"{label:<15} = {format_value(fit.scalar(name), form):>12}" for label, name, form in counts]
    left += ["", f"{fit.macro('crittype').capitalize():<15} = {general(fit.scalar('ll'), 10):>12}"]
    sizes = sample_statistics(fit)
    table = Table("{<48}{<17}={12}")
    for text, statistic in zip_longest(left, [*sizes, *[None] * (3 - len(sizes)), *model_test(fit)]):
        table.row(text, *statistic or (), layout=None if statistic else "{}")
    return table


def _resample_subjects(resampling: Resampling, args: Arguments) -> None:
    subject = Settings.of(args.session.data).id
    if subject and not any(
        match_keyword(each.name, ["CLuster"]) for each in parse_options(resampling.options)
    ):
        resampling = resampling._replace(options=f"{resampling.options} cluster({subject})")
    resampling.run(args)


@estimator(
    "stcox",
    "varlist(fv) [if] [in]",
    _report,
    options="STrata(varlist) BREslow EFRon OFFset(varname numeric) TVC(varlist fv) TEXP(string asis) ESTImate"
    f" noADJust {MAXIMIZE_OPTIONS}",
    report_options="HR noHR noSHow",
    lacks=f"{MAXIMIZE_LACKS} EXACTM EXACTP SHared FRailty BASESurv BASEChazard BASEHC MGale"
    " SCHoenfeld SCAledsch ESR",
    eform=lambda args: "" if args["nohr"] else "Haz. Ratio",
    replays=("cox",),
    resample=_resample_subjects,
)
def stcox(session: Session, args: Arguments) -> Estimates:
    data, st, strata = session.data, Settings.of(session.data), args["strata"] or []
    efron = args.one_of("breslow", "efron") == "efron"
    sample, vce = _sample(args, st)
    if efron and args.weight:
        raise StataError(101, "weights are not allowed with efron", "efron")
    spells = read_spells(data, sample, strata, narrow=True)
    if not spells.failed.any():
        raise StataError(2000, "no observations", hint="there are no failures in the sample")
    totals = {
        "N_sub": count_subjects(data, sample, st.id),
        "N_fail": np.sum(spells.weights, where=spells.failed),
        "risk": spells.time_at_risk,
    }
    if sample.weight_kind == "pweight":
        spells = spells._replace(weights=spells.weights / spells.weights.mean())
    problem = _problem(args, sample, spells, efron=efron)
    session.emit(*settings_header(args))
    maximum = _maximum(args, problem.likelihood)
    fit = _estimates(args, problem, maximum, sample, vce)
    method = "efron" if efron else "breslow"
    names = {
        "strata": " ".join(strata),
        "offset": args["offset"],
        "texp": args["tvc"] and (args["texp"] or "_t"),
    }
    fit = fit.with_results(
        **totals,
        **{name: text for name, text in names.items() if text},
        cmd="cox",
        cmd2="stcox",
        depvar="_t",
        t0="_t0",
        method=method,
        ties=method if problem.likelihood.has_ties else "none",
    )
    log = iteration_log(args, maximum, vce)
    if maximum.converged and log:
        log += ("Refining estimates:", *Criterion.of(vce).lines(maximum.log[-1:]))
    model = CoxModel(tuple(strata), efron, args["offset"] or "", st.id, st.wv, bool(args["tvc"]))
    return fit.but(model=model, sample=data.mark(sample.rows), notes=(*omission_notes(problem.columns), *log))


def _sample(args: Arguments, st: Settings) -> tuple[Sample, Vce]:
    data = args.session.data
    if args["texp"] and not args["tvc"]:
        raise StataError(198, "texp() may be specified only with tvc()", "texp")
    args.weight = st.weight
    vce = read_vce(args, "oim")
    if vce.kind == "robust" and st.id:
        vce = Vce("cluster", data[st.id])
    regressors = variables_of(data, [*args.terms, *(args["tvc"] or ())])
    if strings := [each.name for each in regressors if each.is_string]:
        raise StataError(109, f"{strings[0]}:  string variables may not be used as regressors", strings[0])
    others = [*(args["strata"] or ()), args["offset"], "" if vce.cluster is None else vce.cluster.name]
    return survival_sample(args, [*(each.name for each in regressors), *filter(None, others)]), vce


def _maximum(args: Arguments, likelihood: PartialLikelihood) -> Maximum:
    # Stata refines this maximum well beyond its usual tolerance.
    limits = limits_of(args)._replace(gradient_tolerance=args["nrtolerance"] ** 2)
    try:
        return maximize(likelihood, np.zeros(likelihood.width), limits)
    except NoAscent:
        raise StataError(430, "flat region resulting in a missing likelihood") from None


def _problem(args: Arguments, sample: Sample, spells: Spells, *, efron: bool) -> _Problem:
    data, sources = args.session.data, None
    columns = build_columns(data, args.terms, sample.rows)
    x, offset = (
        _reader(data, columns, sample),
        data[args["offset"]].numbers(sample.rows) if args["offset"] else 0.0,
    )
    if args["tvc"]:
        varying = [each._replace(equation="tvc") for each in build_columns(data, args["tvc"], sample.rows)]
        columns = [*(each._replace(equation="main") for each in columns), *varying]
        sets = RiskSets(spells)
        if sets.at_risk(np.ones(sample.size)).sum() * (len(columns) + 8) > _MOST_SPLIT_CELLS:
            raise StataError(909, "the risk sets are too large for tvc()", "tvc")
        of_time = evaluate_numbers(args.session, args["texp"] or "_t", sample.rows)[spells.failed]
        if np.isnan(of_time).any():
            raise StataError(459, "texp() is missing at some failure times", "texp")
        of_time = of_time[first_rows(sets.last[spells.failed], sets.size)]
        spells, sources, slots = split_at_failures(spells, sets)
        split = np.vstack([x(sources), _reader(data, varying, sample)(sources) * of_time[slots]])
        x, offset = reader_of(split), part_of(offset, sources)
    columns, x, root = _orthonormal(columns, x, spells)
    if sources is not None:  # in place of the split records, which are held anyway
        x = reader_of(x(slice(0, len(sources))))
    likelihood = PartialLikelihood(spells, x, offset - float(np.mean(offset)), efron=efron)
    return _Problem(columns, likelihood, root, sources)


def _reader(data: Dataset, columns: Sequence[Column], sample: Sample) -> Reader:
    return Regressors(data, [each for each in columns if not each.status]).reader(sample.rows)


def _orthonormal(columns: list[Column], x: Reader, spells: Spells) -> tuple[list[Column], Reader, Floats]:
    """Omit what does not vary within strata; give the rest in a well-conditioned basis, and its root."""
    count, strata = len(spells.exit), Effect(spells.strata, int(spells.strata.max()) + 1)
    origins = x(first_rows(strata.codes, strata.groups))
    if not (width := len(origins)):
        return columns, x, np.zeros((0, 0))

    def less(means: Floats, places: Rows) -> Floats:
        codes = strata.codes[places] if strata.groups > 1 else [0]
        shifted = x(places) - origins[:, codes]  # first, so that a constant is exactly zero
        return np.asarray(shifted - means[:, codes])

    sums = np.zeros(origins.shape)
    for part in strata.parts:
        add_by_group(sums, strata.codes[part], less(np.broadcast_to(0.0, sums.shape), part))
    centred = partial(less, sums / np.maximum(strata.sums(None), 1))
    factor = factorize_read(centred, count, width, None, centre=False)
    columns, keep = mark_omitted(columns, factor.triangle)
    triangle = restrict(factor.triangle, keep) if keep.any() else np.zeros((0, 0))
    root = np.linalg.inv(triangle) * count**0.5
    return columns, holding(count, width, lambda places: root.T @ centred(places)[keep]), root


def _estimates(args: Arguments, problem: _Problem, maximum: Maximum, sample: Sample, vce: Vce) -> Estimates:
    columns, likelihood, root, sources = problem
    theta, value, null = maximum.theta, maximum.point.value, maximum.log[0][0]
    variance = symmetric_inverse(maximum.point.information)
    rank = int(np.count_nonzero(np.diagonal(variance)))
    results: dict[str, Result] = {
        "N": sample.nobs,
        "ll": value,
        "ll_0": null,
        "r2_p": 1 - value / null if null else np.nan,
    }
    results |= {
        "df_m": rank,
        "rank": rank,
        "chi2": max(2 * (value - null), 0),
        "chi2type": "LR",
        "vce": vce.kind,
    }
    results |= {"converged": int(maximum.converged), "crittype": Criterion.of(vce).name}
    if vce.kind != "oim" and len(theta):
        scores = likelihood.scores(theta)
        if sources is not None:
            joined = np.array(
                [np.bincount(sources, each, sample.size) for each in scores(slice(0, len(sources)))], float
            )
            scores = lambda part: joined[:, part].copy()  # noqa: E731
        weights = sample.block_weights if sample.weight_kind == "pweight" else sample.raw_weights
        meat = score_products(scores, len(theta), sample, weights, vce.cluster)
        units = meat.clusters or sample.nobs
        scale = 1 if args["noadjust"] else units / (units - 1) if units > 1 else np.nan
        variance = scale * variance @ meat.matrix @ variance
        chi2, tested = wald_statistic(theta, variance)
        results |= meat.results(vce) | {"chi2": chi2, "chi2type": "Wald", "df_m": int(tested.sum())}
    fitted = np.flatnonzero([not column.status for column in columns])
    b, covariance = np.zeros(len(columns)), np.zeros((len(columns),) * 2)
    b[fitted] = root @ theta
    covariance[np.ix_(fitted, fitted)] = root @ variance @ root.T
    return Estimates(b, covariance, tuple(columns), results)
