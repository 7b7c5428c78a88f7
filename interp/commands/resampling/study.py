"""What the resampling prefixes share: the sample, the jobs that refit on it, and the resulting estimates."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from interp.commands.resampling.population import Population, codes_of
from interp.commands.resampling.statistics import FirstRun, Trial, listed, run_first
from interp.data.timeseries import Timeline
from interp.errors import StataError
from interp.estimation.columns import parse_column
from interp.estimation.estimates import Estimates, Result
from interp.estimation.refitting import Refit, batched_refit
from interp.language.shape import parse_clauses
from interp.runtime.arguments import Arguments
from interp.runtime.replication import Job
from interp.runtime.session import Session
from interp.stats.arrays import Array, Floats, Rows, count_rows, row_numbers, rows_where
from interp.stats.distributions import chi2_tail
from interp.stats.wald import wald_statistic

_BATCH_CELLS = 1 << 21
_LARGEST_BATCH = 64
_IN_COEFFICIENTS = re.compile(r"_b\[[^\]]*\]|\b(exp|ln|log|sqrt|abs)\(")
# The model's test, and the degrees of freedom and clusters of its own variance.
_OF_THE_OLD_VARIANCE = ("F", "chi2", "chi2type", "p", "df_r", "N_clust", "clustvar")


class Study:
    """One use of the prefix, after its command has run on the data as they are."""

    def __init__(self, session: Session, args: Arguments, stem: str) -> None:
        self.args = args
        strata, clusters, new_id = map(args.options.get, ("strata", "cluster", "idcluster"))
        line = _where_known(session, args.inner, [*(strata or ()), *(clusters or ())])
        if new_id:
            population = Population(session.data, None, clusters, new_id)
            population.identify(session.data, codes_of(session.data, population.clusters)[0])
        before = session.data.copy()
        self.first = first = run_first(session, args, stem, line)
        _check_known(first)
        marked = session.data.marked(first.fit.sample if first.fit else None)
        self.has_sample = bool(marked.any()) and session.data.nobs == before.nobs
        if not self.has_sample:  # e(sample) is marked on the data as the command left them
            session.data = before
        data = session.data.copy()
        self.rows: Rows = data.rows
        if not args["nodrop"]:
            line, selected = _unqualified(session, line)
            self.rows = rows_where(data.rows, marked) if self.has_sample else selected
        if count_rows(self.rows) < data.nobs:
            data = data.seen_at(row_numbers(self.rows).astype(np.int32))
        self.is_whole_sample = self.has_sample and data.nobs == marked.sum()
        clusters = clusters or (first.fit.macro("clustvar").split() if first.fit else None)
        self.population = Population(data, strata, clusters, new_id)
        uses_vector = not all(each.is_listed for each in first.trial.statistics)
        columns = first.fit.columns if first.fit and uses_vector else None
        self.trial = replace(first.trial, command=line, columns=columns)
        self.refit = self._batched_refit(session)

    def job(
        self, words: int, plain: Callable[..., Floats], counts: Callable[[Population, Session, range], Floats]
    ) -> Job:
        """Replicates from `counts` of the units where the model allows, and otherwise from the command."""
        if self.refit is None:
            return Job(partial(plain, self.trial, self.population), words)
        assert self.first.fit is not None
        widest = max(self.population.data.nobs, len(self.first.fit.b) ** 2)
        fit = None if self.first.is_coefficients else self.first.fit
        run = partial(_refitted, self.refit, self.population, counts, self.trial, fit)
        return Job(run, words, max(min(_BATCH_CELLS // widest, _LARGEST_BATCH), 1))

    def _batched_refit(self, session: Session) -> Refit | None:
        fit, trial, data = self.first.fit, self.trial, self.population.data
        if fit is None:
            return None
        columns = (*fit.columns, *map(parse_column, fit.macro("depvar").split()))
        if any(factor.operators for column in columns for factor in column.factors):
            if Timeline.of(data).panel not in (*self.population.clusters, self.population.new_id):
                message = f"time-series operators are not allowed with {self.args.command} without panels"
                raise StataError(198, message, hint="resample whole panels, with cluster() and idcluster()")
            return None
        is_built_in = fit.macro("cmd") == self.first.name and self.first.name not in session.programs
        is_plain = not (
            trial.reject or trial.noisily or self.population.new_id or "depname(" in trial.command
        )
        others = (_IN_COEFFICIENTS.sub("", each.expression) for each in trial.statistics)
        needs_only_b = not any(letter.isalpha() for text in others for letter in text)
        return (
            batched_refit(fit, data)
            if is_built_in and is_plain and needs_only_b and self.is_whole_sample
            else None
        )

    def estimates(self, variance: Floats, results: dict[str, Result], df: float | None = None) -> Estimates:
        """The observed statistics with a resampled variance. e(b) keeps its model, for `margins`."""
        first, population, prefix = self.first, self.population, self.args.command
        results = {
            **results,
            "command": self.args.inner,
            "cmdname": first.name,
            "prefix": prefix,
            "vce": prefix,
        }
        if population.clusters:
            names = " ".join(population.clusters)
            results |= {"N_clust": population.urn.units, "cluster": names, "clustvar": names}
        if population.strata:
            results |= {"N_strata": len(population.urn.sizes), "strata": " ".join(population.strata)}
        if df is not None:
            results["df_r"] = df
        if self.args["title"]:
            results["title"] = self.args["title"]
        title = (first.fit and first.fit.macro("title")) or f"{prefix.capitalize()} results"
        defaults: dict[str, Result] = {"N": population.data.nobs, "title": title, "cmd": prefix}
        if first.fit is not None and first.is_coefficients:
            kept = {
                name: held for name, held in first.fit.results.items() if name not in _OF_THE_OLD_VARIANCE
            }
            results = defaults | kept | results | _model_test(first.fit, variance, df)
            return first.fit.but(V=variance, results=results | {"properties": "b V"})
        results = defaults | results | {"properties": "b V"}
        for number, (name, expression) in enumerate(listed(first.trial.statistics), 1):
            results |= {f"exp{number}": expression, f"name{number}": name}
        columns = tuple(each.column for each in first.trial.statistics)
        return Estimates(first.values, variance, columns, results, first.fit.sample if first.fit else None)


def _where_known(session: Session, line: str, names: list[str]) -> str:
    """The command, without the rows that belong to no stratum or cluster."""
    gapped = ", ".join(name for name in names if session.data[name].has_missing)
    if not gapped:
        return line
    clauses = parse_clauses(line)
    return str(clauses._replace(condition=f"({clauses.condition or 1}) & !missing({gapped})"))


def _unqualified(session: Session, line: str) -> tuple[str, Rows]:
    """The command without its `if` and `in`, and the rows that they select."""
    clauses, args = parse_clauses(line), Arguments(session, "", "")
    if clauses.condition is None and clauses.range is None:
        return line, session.data.rows
    args.clauses = clauses
    return str(clauses._replace(condition=None, range=None)), args.rows


def _check_known(first: FirstRun) -> None:
    for statistic, value in zip(first.trial.statistics, first.values, strict=True):
        if np.isnan(value):
            raise StataError(322, f"'{statistic.expression}' evaluated to missing in full sample")


def _model_test(fit: Estimates, variance: Floats, df: float | None) -> dict[str, Result]:
    if "F" not in fit.results and "chi2" not in fit.results:
        return {}
    equations = [each for name, each in fit.equations.items() if not name.startswith("/")]
    tested = equations if fit.macro("cmd") == "mlogit" else equations[:1]
    slopes = [index for positions in tested for index in positions if not fit.columns[index].is_constant]
    chi2, testable = wald_statistic(fit.b[slopes], variance[np.ix_(slopes, slopes)])
    df_m = int(testable.sum())
    if df_m < sum(not fit.columns[index].status and fit.V[index, index] > 0 for index in slopes):
        chi2 = np.nan
    if df is not None:
        return {"df_m": df_m, "F": chi2 / df_m if df_m else np.nan}
    return {"df_m": df_m, "chi2": chi2, "p": chi2_tail(df_m, chi2), "chi2type": "Wald"}


def _refitted(
    refit: Refit,
    population: Population,
    counts: Callable[[Population, Session, range], Floats],
    trial: Trial,
    fit: Estimates | None,
    session: Session,
    numbers: range,
) -> Floats:
    """The coefficients; or, given the `fit`, the trial's expressions in them."""
    coefficients = refit(population.row_counts(counts(population, session, numbers)))
    if fit is None:
        return coefficients
    values = np.empty((len(numbers), len(trial.statistics)))
    for row, b in zip(values, coefficients, strict=True):
        session.estimates.active = fit.but(b=b)
        row[:] = trial.values(session)
    return values


def leave_out_job(study: Study) -> Job:
    return study.job(0, _leave_out, _leave_out_counts)


def _leave_out(trial: Trial, population: Population, session: Session, numbers: range) -> Floats:
    return np.array([trial.run(session, population.without(unit)) for unit in numbers])


def _leave_out_counts(population: Population, session: Session, numbers: range) -> Array:
    counts = np.ones((len(numbers), population.urn.units), np.uint8)
    counts[np.arange(len(numbers)), numbers] = 0
    return counts
