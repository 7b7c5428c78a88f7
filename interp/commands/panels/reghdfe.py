"""reghdfe"""

import math

import numpy as np

from interp.commands.estimator import Setup, estimator, set_up, style_of
from interp.commands.linear.regress import padded_model_test
from interp.commands.new_variable import spread
from interp.commands.panels.absorbed_terms import AbsorbedTerm, count_coefficients, effects_of, read_absorbed
from interp.commands.panels.layout import fixed
from interp.data.matrix import Matrix
from interp.data.variable import Variable
from interp.errors import StataError, insufficient_observations
from interp.estimation.absorbed import AbsorbedFit, ResidualModel, Within, effect_of
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.components import live_columns
from interp.estimation.design import build_columns
from interp.estimation.estimates import Estimates, Result
from interp.estimation.header import sample_statistics
from interp.estimation.linear import small_sample_factor
from interp.estimation.span import crossed_variable, ratio
from interp.estimation.variance import Meat, Vce
from interp.language.shape import split_bound
from interp.language.words import match_keyword
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.absorption import Effect, Precision, connected_sets, without_singletons
from interp.stats.arrays import Floats, blocks
from interp.stats.blockwise import block_size

_OPTIONS = (
    "Absorb(string asis) NOAbsorb RESiduals(name) RESiduals2 KEEPSINgletons noCONStant GROUPVar(name)"
    " TOLerance(real 1e-8) ITERate(integer 0) MAXITerations(integer 16000) COMPact POOLsize(integer 10)"
    " CLuster(string asis)"
)
_LACKS = (
    "Group INDividual AGgregation DOFadjustments TECHnique ACCELeration TRAnsform SUmmarize VERSION Verbose"
)
_ADJUSTED = (
    "Warning: VCV matrix was non-positive semi-definite; adjustment from Cameron, Gelbach & Miller applied."
)
_FOOTNOTES = {
    "?": "? = number of redundant parameters may be higher",
    "*": "* = FE nested within cluster; treated as redundant for DoF computation",
}


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", _header(fit), "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))
    if not args["nofootnote"] and "dof_table" in fit.results:
        session.emit("", "Absorbed degrees of freedom:", _degrees_of_freedom(fit))


@estimator(
    "reghdfe",
    "varlist(fv ts) [if] [in] [aweight fweight pweight]",
    _report,
    options=_OPTIONS,
    report_options="noFOOTnote",
    lacks=_LACKS,
)
def reghdfe(session: Session, args: Arguments) -> Estimates:
    data = session.data
    terms, clusters = read_absorbed(session, args["absorb"] or ""), _take_clusters(session, args)
    needed = [*(data[name] for term in terms for name in term.variables), *clusters]
    setup = set_up(args, "unadjusted ols", tuple(needed))
    (outcome, columns, sample, vce), effects = _without_singletons(args, setup, terms)
    precision = Precision(args["tolerance"], args["iterate"] or args["maxiterations"])
    fit = AbsorbedFit.of(Within.of(data, [*columns, outcome], sample, effects, precision), outcome, columns)
    session.emit(*_absorption_notes(fit))
    counts = count_coefficients(terms, effects, [cluster.sort_key(sample.rows) for cluster in clusters])
    free, nested = (
        int(counts.values[:, 2].sum()) if terms else 1,
        int(counts.values[:, 0] @ counts.values[:, 4]),
    )
    absorbed = free - (not nested)  # _cons stands for one of the free effects, or else for the nested ones
    if clusters:
        sizes = [effect_of([cluster], sample.rows).groups for cluster in clusters]
        variance, results = _clustered(session, fit, clusters, sizes, absorbed)
    else:
        variance, results = fit.variance(vce if vce.kind == "robust" else Vce("ols"), absorbed)
    results = _statistics(fit, free, nested) | _names(terms, counts, vce.kind) | results
    results |= {"N_clustervars": len(clusters), "num_singletons": setup.sample.size - sample.size}
    results |= _save_variables(session, args, fit, terms)
    estimates = fit.estimates(data, variance, results, ResidualModel())
    if math.isnan(estimates.scalar("F")):
        session.emit(
            "warning: missing F statistic; dropped variables due to collinearity or too few clusters"
        )
    if args["noconstant"]:
        return estimates.but(b=estimates.b[:-1], V=estimates.V[:-1, :-1], columns=estimates.columns[:-1])
    return estimates


def _absorption_notes(fit: AbsorbedFit) -> list[str]:
    span = fit.within.span
    return [
        *(
            f"note: {column.name} is probably collinear with the fixed effects"
            " (all partialled-out values are close to zero; tol = 1.0e-09)"
            for column in span.columns[1:]
            if not span.centred_squares(span.of(column))
        ),
        f"(MWFE estimator converged in {fit.within.absorption.iterations} iterations)",
    ]


def _take_clusters(session: Session, args: Arguments) -> list[Variable]:
    """Read any number of clusters, such as `firm year` or `firm#year`, leaving `set_up` a plain request."""
    word, *names = split_bound(args["vce"] or "") or [""]
    if not match_keyword(word, ["CLuster"]):
        names = split_bound(args["cluster"] or "")
    if not names:
        return []
    args.one_of("vce", "cluster")
    args.options = {**args.options, "vce": None, "cluster": None, "robust": True}
    clusters = []
    for term in read_absorbed(session, " ".join(names)):
        if term.slope:
            raise StataError(198, "a cluster may not have a continuous part", term.slope)
        clusters.append(crossed_variable(term.name, [session.data[name] for name in term.groups]))
    return clusters


def _without_singletons(
    args: Arguments, setup: Setup, terms: list[AbsorbedTerm]
) -> tuple[Setup, list[Effect]]:
    session, sample = args.session, setup.sample
    effects = effects_of(session.data, terms, sample)
    if args["keepsingletons"]:
        session.emit("WARNING: Singleton observations not dropped; statistical significance is biased")
        return setup, effects
    keep = without_singletons(effects, sample.raw_weights if sample.weight_kind == "fweight" else None)
    if keep.all():
        return setup, effects
    session.emit(f"(dropped {np.count_nonzero(~keep)} singleton observations)")
    if not keep.any():
        raise insufficient_observations()
    sample = sample.where(keep)
    columns = build_columns(session.data, args.terms[1:], sample.rows)
    return setup._replace(sample=sample, columns=columns), effects_of(session.data, terms, sample)


def _statistics(fit: AbsorbedFit, free: int, nested: int) -> dict[str, Result]:
    total, within, rss = fit.within.total_squares(fit.outcome), fit.within_squares, fit.regression.rss
    results = fit.statistics(total, free + nested - 1)
    df_r = fit.within.span.sample.nobs - free - nested - fit.rank + 1
    return results | {
        "rank": fit.rank - 1,
        "tss": total,
        "tss_within": within,
        "r2_within": 1 - ratio(rss, within),
        "r2_a_within": 1 - ratio(rss * (df_r + fit.rank - 1), within * df_r),
        "df_a": free,
        "ic": fit.within.absorption.iterations,
        "df_a_nested": nested,
    }


def _names(terms: list[AbsorbedTerm], counts: Matrix, vce: str) -> dict[str, Result]:
    groups = len({term.groups for term in terms}) or 1
    results: dict[str, Result] = {
        "N_hdfe": groups,
        "absvars": " ".join(term.name for term in terms) or "_cons",
        "title": "HDFE Linear regression",
        "title2": f"Absorbing {groups} HDFE group{'s' * (groups > 1)}",
    }
    if vce in ("robust", "cluster"):
        results["title3"] = "Statistics robust to heteroskedasticity"
    return results | ({"dof_table": counts} if terms else {})


def _clustered(
    session: Session, fit: AbsorbedFit, clusters: list[Variable], sizes: list[int], absorbed: int
) -> tuple[Floats, dict[str, Result]]:
    span, fewest = fit.within.span, min(sizes)
    variance = span.multiway_meat(fit.regression.influence, fit.regression.residual, clusters)
    scales = np.sqrt(
        [fit.within.total_squares(each) / span.sample.nobs for each in live_columns(fit.columns)] + [1]
    )
    values, axes = np.linalg.eigh(variance * np.outer(scales, scales))
    if values[0] < -1e-10 * values[-1]:
        session.emit(_ADJUSTED)
        variance = (axes * np.maximum(values, 0)) @ axes.T / np.outer(scales, scales)
    vce = Vce("cluster", clusters[0])
    factor, results = small_sample_factor(Meat(variance, fewest), vce, span.sample.nobs, fit.rank + absorbed)
    results |= {"vce": vce.kind, "clustvar": " ".join(cluster.name for cluster in clusters)}
    for number, (cluster, size) in enumerate(zip(clusters, sizes, strict=True), 1):
        results |= {f"N_clust{number}": size, f"clustvar{number}": cluster.name}
    return variance * factor, results


def _save_variables(
    session: Session, args: Arguments, fit: AbsorbedFit, terms: list[AbsorbedTerm]
) -> dict[str, Result]:
    data, span, effects = session.data, fit.within.span, fit.within.effects

    def save(name: str, values: Floats, label: str) -> None:
        if name.startswith(("__hdfe", "_reghdfe")) and name in data:
            data.drop([name])
        data.add(Variable.of(name, spread(values, span.sample.rows, data.nobs), "double", label))

    for term, effect, found in zip(
        terms, effects, fit.within.effects_on(fit.regression.residual), strict=False
    ):
        if term.saved:
            values = effect.spread(found)
            save(term.saved, values - np.average(values, weights=span.sample.weights), f"[FE] 1.{term.name}")
    if args["groupvar"]:
        if len(effects) < 2:
            raise StataError(198, "option groupvar() needs two absorbed effects", "groupvar")
        save(
            args["groupvar"],
            effects[1].spread(connected_sets(*effects[:2])[1].astype(float) + 1),
            "Mobility group",
        )
    name = args["residuals"] or ("_reghdfe_resid" if args["residuals2"] else "")
    if not name:
        return {}
    parts = blocks(span.sample.size, block_size(len(span.columns)))
    save(
        name,
        np.concatenate([fit.regression.residual[:, 0] @ span.block_at(part) for part in parts]),
        "Residuals",
    )
    return {"resid": name}


def _header(fit: Estimates) -> Table:
    fitness = {"R-squared": "r2", "Adj R-squared": "r2_a", "Within R-sq.": "r2_within", "Root MSE": "rmse"}
    statistics = [*sample_statistics(fit), *padded_model_test(fit, 4, 7)]
    statistics += [(title, fixed(fit.scalar(name), 4)) for title, name in fitness.items()]
    titles = [fit.macro(name) for name in ("title", "title2", "title3")]
    clusters = int(fit.scalar("N_clustervars"))
    table = Table("{<50}{<16}={11}")
    for row, statistic in enumerate(statistics):
        number = row + clusters + 1 - len(statistics)
        if number > 0:
            name, count = fit.macro(f"clustvar{number}"), Cell(fit.scalar(f"N_clust{number}"), "%10.0fc")
            table.row(
                f"Number of clusters ({name})", count, *statistic, layout="{<28} ={11}         {<16}={11}"
            )
        else:
            table.row(titles[row] if row < len(titles) else "", *statistic)
    return table


def _degrees_of_freedom(fit: Estimates) -> Table:
    counts = fit.results["dof_table"]
    assert isinstance(counts, Matrix)
    names = fit.macro("absvars").split()
    width = max(12, *(len(name) + 3 if len(name) > 12 else 0 for name in names))
    table, edge = Table(f"{{{width}}} |{{10}}{{12}}{{12}}    {{1}}|"), "-" * (width + 41) + "+"
    table.draw(edge)
    table.heading("Absorbed FE", layout=f"{{{width}}} | Categories  - Redundant  = Num. Coefs |")
    table.draw("-" * (width + 1) + "+" + "-" * 39 + "|")
    marks = ["*" if nested else "?" if inexact else "" for *_, inexact, nested in counts.values.tolist()]
    for name, row, mark in zip(names, counts.values.tolist(), marks, strict=True):
        table.row(name, *row[:3], mark)
    table.draw(edge)
    for mark, footnote in _FOOTNOTES.items():
        if mark in marks:
            table.row(footnote, layout="{}")
    return table
