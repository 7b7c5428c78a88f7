"""crossvalidate: a model's accuracy on rows that it was not fitted to."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from interp.commands.estimation_sample import estimation_sample
from interp.commands.inference.predict import read_request
from interp.commands.new_variable import plural, spread
from interp.commands.prediction.splitting import draw_folds
from interp.commands.resampling.seed import seed_stream
from interp.data.dataset import Dataset
from interp.data.matrix import Matrix
from interp.data.missing import MISSING
from interp.data.variable import Variable
from interp.errors import StataError, invalid_option, not_implemented
from interp.estimation.estimates import Estimates, Model
from interp.estimation.glm import Specification
from interp.estimation.sample import Sample
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.replication import Job, replicates
from interp.runtime.session import Session
from interp.stats.accuracy import classification_accuracy, regression_accuracy
from interp.stats.arrays import Array, Floats, Ints, Rows, rows_where, rows_within
from interp.stats.group_statistics import group_sizes
from interp.stats.random import Stream

_TITLES = {
    "rmse": "Root MSE",
    "mae": "Mean absolute error",
    "r2": "R-squared",
    "accuracy": "Accuracy",
    "baserate": "Base rate",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "Area under ROC curve",
    "brier": "Brier score",
}


class _Folds(NamedTuple):
    """Refits a command with each fold's outcomes blanked, which works for any syntax and cannot leak them."""

    line: str
    data: Dataset
    outcome: str
    rows: Rows
    folds: Array
    seeds: list[int]  # a stream for each fold, so that the folds may run in any order

    def held(self, fold: int) -> Ints:
        return rows_within(self.rows, np.flatnonzero(self.folds == fold))

    def predict(self, session: Session, numbers: range) -> Floats:
        """A row of predictions for each fold, padded with NaN."""
        predictions = np.full((len(numbers), group_sizes(self.folds, len(self.seeds)).max()), np.nan)
        data, stream, outcome = session.data, session.stream, self.data[self.outcome]
        try:
            for row, fold in zip(predictions, numbers, strict=True):
                rows = self.held(fold)
                session.data, session.stream = self.data.copy(), Stream(self.seeds[fold])
                session.data.update(outcome.put(rows, np.full(len(rows), MISSING)))
                fit = _fit(session, self.line, f"fold {fold + 1}")
                session.data.update(outcome)
                row[: len(rows)] = predicted(session, fit, rows)
        finally:
            session.data, session.stream = data, stream
        return predictions


@command(
    "crossvalidate",
    "[, Folds(integer 10) CLuster(varname) STRata(varlist) CUToff(real .5) GENerate(newvarname)"
    " FOLDVar(newvarname) RSEED(string) SEED(string)]",
    prefix=True,
)
def crossvalidate(session: Session, args: Arguments) -> None:
    if not 0 <= args["cutoff"] <= 1:
        raise invalid_option("cutoff", "it takes a probability")
    seed_stream(session, args[args.one_of("rseed", "seed") or "seed"])
    original = session.data.copy()
    fit = _fit(session, args.inner, "")
    outcome, is_binary = _outcome_of(session.data, fit)
    if session.data[outcome] is not original.find(outcome):
        raise StataError(459, "the command may not sort the data or change its outcome")
    sample = estimation_sample(session, fit)
    strata = args["strata"] or []
    for name in (args["cluster"], *strata):
        if name and session.data[name].missing(sample.rows).any():
            raise StataError(416, f"{name} has missing values in the estimation sample", name)
    folds = draw_folds(session, sample.rows, args["folds"], args["cluster"], strata)
    seeds = (session.stream.uniforms(args["folds"]) * 2**31).astype(int).tolist()
    column = np.full(original.nobs, np.nan)
    with session.estimates.holding():
        plan = _Folds(args.inner, original, outcome, sample.rows, folds, seeds)
        batches = replicates(session, Job(plan.predict, words=0), range(len(seeds)))
        for fold, row in enumerate(chain.from_iterable(batches)):
            rows = plan.held(fold)
            column[rows] = row[: len(rows)]
    inside = predicted(session, fit, sample.rows)
    _report(session, args, fit, sample, (column[sample.rows], inside), folds, is_binary)
    if args["generate"]:
        session.data.add(
            Variable.of(args["generate"], column, "double", f"Cross-validated prediction of {outcome}")
        )
    if args["foldvar"]:
        numbers = spread(folds.astype(float) + 1, sample.rows, original.nobs)
        session.data.add(Variable.of(args["foldvar"], numbers, "long", "Fold"))


def predicted(session: Session, fit: Estimates, rows: Rows) -> Floats:
    """What `predict` gives by default."""
    model = fit.model or Model()
    return model.predictions(fit, session.data, rows, read_request(session, model, "")[0])[0].values


def _fit(session: Session, line: str, place: str) -> Estimates:
    before, nobs = session.estimates.active, session.data.nobs
    try:
        with session.quietly():
            session.execute(line)
    except StataError as error:
        error.message += f"\nan error occurred when crossvalidate left out {place}" * bool(place)
        raise
    if session.estimates.active is before or session.data.nobs != nobs:
        raise StataError(301, "crossvalidate needs an estimation command after the colon", line.split()[0])
    return session.estimates.last


def _outcome_of(data: Dataset, fit: Estimates) -> tuple[str, bool]:
    """Its name, and whether it is binary."""
    name, spec = fit.macro("depvar"), getattr(fit.model, "spec", None)
    is_binary = (
        isinstance(spec, Specification) and spec.family in ("bernoulli", "binomial") and spec.trials == 1
    )
    is_categorical = fit.model is not None and fit.model.default_statistic == "pr" and not is_binary
    if fit.macro("selection") == "none":
        raise StataError(198, "crossvalidate needs a lasso that selects a lambda")
    if name not in data or is_categorical or not fit.columns:
        raise not_implemented(f"crossvalidate for this {fit.macro('cmd')} model")
    return name, is_binary


def _report(
    session: Session,
    args: Arguments,
    fit: Estimates,
    sample: Sample,
    predictions: tuple[Floats, Floats],
    folds: Ints,
    is_binary: bool,
) -> None:
    """`predictions` are held out, and then in sample."""
    y, weights = session.data[fit.macro("depvar")].numbers(sample.rows), sample.weights
    scored = ~(np.isnan(predictions[0]) | np.isnan(predictions[1]))
    if not scored.any():
        hint = "variables that the command makes must cover every row: give fp or mfp the option all"
        raise StataError(2000, "no held-out observation could be predicted", hint=hint)

    def accuracy(values: Floats, rows: Rows) -> dict[str, float]:
        parts = y[rows], values[rows], None if weights is None else weights[rows]
        return classification_accuracy(*parts, args["cutoff"]) if is_binary else regression_accuracy(*parts)

    held, inside = (accuracy(each, rows_where(slice(0, len(y)), scored)) for each in predictions)
    names = [name for name in _TITLES if name in held]
    by_fold = np.full((args["folds"], len(names)), np.nan)
    for fold in np.unique(folds[scored]).tolist():
        found = accuracy(predictions[0], np.flatnonzero(scored & (folds == fold)))
        by_fold[fold] = [found[name] for name in names]
    table, format_ = Table("{21} |{12}{12}"), "%9.4f" if is_binary else "%9.0g"
    table.heading("", "Held out", "In sample")
    table.rule()
    for name in names:
        table.row(_TITLES[name], Cell(held[name], format_), Cell(inside[name], format_))
    nobs = sample.where(scored).nobs
    session.emit(
        "",
        _header(args, fit, nobs),
        "",
        table,
        *(("", _confusion(held, args["cutoff"])) if is_binary else ()),
    )
    if not scored.all():
        session.emit(f"note: {plural((~scored).sum(), 'observation')} could not be predicted when held out")
    session.r = {"N": nobs, "folds": args["folds"], **held, "byfold": Matrix.of(by_fold, (), names)}
    session.r = {**session.r, **{f"{name}_in": inside[name] for name in names}}


def _header(args: Arguments, fit: Estimates, nobs: float) -> Table:
    table = Table("{<48}{<18}={11%10.0fc}")
    table.row(f"Cross-validation of {fit.macro('cmd')} for {fit.macro('depvar')} ", "Number of obs", nobs)
    ways = [f"by {args['cluster']}"] * bool(args["cluster"])
    ways += [f"stratified on {' '.join(args['strata'])}"] if args["strata"] else []
    table.row(f"Folds: {', '.join(ways) or 'random'} ", "Number of folds", args["folds"])
    return table


def _confusion(counts: dict[str, float], cutoff: float) -> Table:
    table = Table("{21} |{12%10.0fc}{12%10.0fc}")
    table.heading("Held out", "Outcome 1", "Outcome 0")
    table.rule()
    table.row(f"Pr >= {cutoff:g}", counts["tp"], counts["fp"])
    table.row(f"Pr <  {cutoff:g}", counts["fn"], counts["tn"])
    return table
