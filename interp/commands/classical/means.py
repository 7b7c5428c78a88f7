"""mean, proportion and total"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from interp.commands.classical.means_report import report, results_table
from interp.commands.estimator import estimator, read_vce
from interp.data.matrix import Matrix
from interp.data.varlist import Part, Term
from interp.errors import StataError, no_observations
from interp.estimation.columns import Column, Factor
from interp.estimation.design import Regressors, build_columns, variables_of
from interp.estimation.estimates import Estimates, Result
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce, score_products
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Ints, row_numbers, rows_within
from interp.stats.correlation import cross_moments
from interp.stats.group_statistics import group_sizes
from interp.stats.grouping import distinct_rows, sort_order

_FEW_GROUPS = 8  # a pass for each is quicker than a sort
_OVER = "OVER(varlist numeric)"
_STANDARDIZING = "STDize STDWeight noSTDRescale noLEGend"
_MOST_ESTIMATES = 11_000


class Subpopulation(NamedTuple):
    nobs: float
    weight: float
    means: Floats
    covariances: Floats


@estimator(
    "mean",
    "varlist(fv numeric) [if] [in] [fweight aweight iweight pweight]",
    report,
    options=_OVER,
    lacks=_STANDARDIZING,
)
def mean(session: Session, args: Arguments) -> Estimates:
    return _estimate(args, args.terms)


@estimator("total", "varlist(fv numeric) [if] [in] [fweight iweight pweight]", report, options=_OVER)
def total(session: Session, args: Arguments) -> Estimates:
    return _estimate(args, args.terms)


@estimator(
    "proportion",
    "varlist(fv numeric) [if] [in] [fweight iweight pweight]",
    report,
    options=_OVER,
    report_options="CITYPE(string) PERCENT",
    lacks=f"{_STANDARDIZING} MISSing",
    table=results_table,
)
def proportion(session: Session, args: Arguments) -> Estimates:
    return _estimate(args, [tuple(part._replace(is_factor=True) for part in term) for term in args.terms])


def _estimate(args: Arguments, terms: Sequence[Term]) -> Estimates:
    data, vce = args.session.data, read_vce(args, "analytic")
    over = [data[name] for name in args["over"] or ()]
    sample = args.sample([*variables_of(data, terms), *over, *([vce.cluster] if vce.cluster else [])])
    if not sample.size:
        raise no_observations()
    unbased = [
        tuple(part._replace(base="none") if part.is_factor else part for part in term) for term in terms
    ]
    columns = [each._replace(status="") for each in build_columns(data, unbased, sample.rows)]
    codes, suffixes = _subpopulations(args, sample)
    if len(columns) * len(suffixes) > _MOST_ESTIMATES:
        raise StataError(908, f"too many estimates: the limit is {_MOST_ESTIMATES:,}")
    regressors = Regressors(data, columns)
    groups = [_moments(regressors, part) for part in (_split(sample, codes) if over else [sample])]
    # Estimates run through the subpopulations within each variable.
    b = np.array([each.means * (each.weight if args.command == "total" else 1) for each in groups]).T.ravel()
    results: dict[str, Result] = {"df_r": sample.nobs - 1, "N_over": len(groups), "N": sample.nobs, "k_eq": 1}
    if vce.kind == "analytic":
        variance = _analytic_variance(args.command, groups)
    else:
        variance, clusters = _linearized_variance(args.command, regressors, sample, codes, groups, vce)
        if vce.cluster and clusters:
            results |= {
                "df_r": clusters - 1,
                "N_clust": clusters,
                "clustvar": vce.cluster.name,
                "vcetype": "Robust",
            }
    named = tuple(_named(column, suffix) for column in columns for suffix in suffixes)
    variance = np.nan_to_num(variance)
    step = len(groups) if vce.kind == "analytic" else 1  # independent groups add their ranks
    results["rank"] = sum(int(np.linalg.matrix_rank(variance[at::step, at::step])) for at in range(step))
    results |= _descriptions(args, vce, groups, [column.name for column in named])
    return Estimates(b, variance, named, results, data.mark(sample.rows))


def _descriptions(
    args: Arguments, vce: Vce, groups: list[Subpopulation], names: list[str]
) -> dict[str, Result]:
    """The macros and matrices of e()."""
    results: dict[str, Result] = {
        "cmdline": f"{args.command} {args.text}",
        "cmd": args.command,
        "vce": "cluster" if vce.cluster else "analytic",
        "title": f"{args.command.title()} estimation",
        "estat_cmd": "estat_vce_only",
        "varlist": args.main,
        "marginsnotok": "_ALL",
    }
    if args["over"]:
        results["over"] = " ".join(args["over"])
    if args.command == "mean":
        spreads = np.sqrt([np.diagonal(each.covariances) for each in groups]).T.ravel()
        results["sd"] = Matrix.of(spreads, columns=names)
    results["_N"] = Matrix.of(np.resize([each.nobs for each in groups], len(names)), columns=names)
    return results | {"error": Matrix.of(np.zeros(len(names)), columns=names)}


def _subpopulations(args: Arguments, sample: Sample) -> tuple[Ints, list[str]]:
    """Each row's subpopulation, and their names: 1.sex#2.race."""
    data, names = args.session.data, args["over"]
    if not names:
        return np.zeros(sample.size, np.int8), [""]
    build_columns(data, [(Part(name, is_factor=True),) for name in names], sample.rows)  # checks the levels
    keys = [data[name].array[sample.rows] for name in names]
    codes, examples = distinct_rows(keys, narrow=True)
    return codes, [
        "#".join(f"{int(key[row])}.{name}" for key, name in zip(keys, names, strict=True))
        for row in examples.tolist()
    ]


def _split(sample: Sample, codes: Ints) -> Iterable[Sample]:
    if (count := int(codes.max()) + 1) <= _FEW_GROUPS:
        return (sample.where(codes == code) for code in range(count))
    rows, weights = row_numbers(sample.rows), sample.raw_weights
    return [
        sample._replace(rows=rows[places], raw_weights=None if weights is None else weights[places])
        for places in np.split(sort_order([codes]), group_sizes(codes, count).cumsum()[:-1])
    ]


def _named(column: Column, suffix: str) -> Column:
    plain = Column(tuple(Factor(each.name, each.operators, each.level) for each in column.factors))
    if not suffix:
        return plain
    return Column((Factor(f"{'c.' * (plain.name.isidentifier())}{plain.name}@{suffix}"),))


def _moments(regressors: Regressors, sample: Sample) -> Subpopulation:
    found = cross_moments(
        lambda part: regressors.matrix(rows_within(sample.rows, part)), sample.size, sample.weights
    )
    return Subpopulation(sample.nobs, sample.weight_sum, found.means, found.covariances(sample.nobs))


def _analytic_variance(command: str, groups: list[Subpopulation]) -> Floats:
    step = len(groups)
    size = step * len(groups[0].means)
    variance = np.zeros((size, size))
    for index, each in enumerate(groups):
        n = each.nobs
        factor = {"mean": 1 / n, "proportion": (n - 1) / n**2, "total": n}[command]
        variance[index::step, index::step] = factor * each.covariances
    return variance


def _linearized_variance(
    command: str, regressors: Regressors, sample: Sample, codes: Ints, groups: list[Subpopulation], vce: Vce
) -> tuple[Floats, int | None]:
    means, sizes = np.array([each.means for each in groups]).T, np.array([each.weight for each in groups])

    def scores(part: slice) -> Floats:
        values, own = regressors.matrix(rows_within(sample.rows, part)), codes[part]
        if command != "total":
            values = (values - means[:, own]) / sizes[own]
        spread: Floats = values[:, None] * (own == np.arange(len(groups))[:, None])
        return spread.reshape(means.size, -1)

    products, clusters = score_products(scores, means.size, sample, sample.raw_weights, vce.cluster)
    units = clusters or (sample.nobs if sample.weight_kind == "fweight" else sample.size)
    if command == "total":  # its scores sum to the totals, not to zero
        totals = (means * sizes).ravel()
        products = products - np.outer(totals, totals) / units
    return products * (units / (units - 1) if units > 1 else np.nan), clusters
