"""The Cox model: its records, fit and predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError, not_implemented
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates, Model, Prediction, Request
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Ints, Rows, rows_where
from interp.stats.blockwise import total
from interp.stats.cox import PartialLikelihood
from interp.stats.grouping import group_codes, narrow_codes, sort_order
from interp.stats.risk_sets import Spells

_LABELS = {
    "basesurv": "baseline survivor",
    "basechazard": "cumulative baseline hazard",
    "basehc": "baseline hazard contribution",
    "mgale": "martingale",
    "csnell": "Cox-Snell residual",
    "deviance": "deviance residual",
    "schoenfeld": "Schoenfeld residual",
    "scaledsch": "scaled Schoenfeld",
    "scores": "efficient score",
    "dfbeta": "DFBETA",
}


def codes_of(data: Dataset, names: Sequence[str], sample: Sample) -> Ints:
    """Each record's group; one group where there are no variables."""
    if not names:
        return np.zeros(sample.size, np.intp)
    return group_codes([data[name].sort_key(sample.rows) for name in names])[0]


def read_spells(data: Dataset, sample: Sample, strata: Sequence[str] = (), *, narrow: bool = False) -> Spells:
    """The records that `stset` described. Times are doubles, unless `narrow` leaves them as stored."""
    entry, exit_ = (
        (data[name].cells_at if narrow else data[name].numbers)(sample.rows) for name in ("_t0", "_t")
    )
    weights, codes = sample.raw_weights, np.broadcast_to(0, sample.size)
    if strata:
        codes = (narrow_codes if narrow else group_codes)(
            [data[name].sort_key(sample.rows) for name in strata]
        )[0]
    failed = data["_d"].cells_at(sample.rows) != 0
    return Spells(
        entry, exit_, failed, np.broadcast_to(1.0, sample.size) if weights is None else weights, codes
    )


def last_records(subjects: Ints, times: Floats) -> Ints:
    """The last record of each subject."""
    order = sort_order([subjects, times])
    return order.compress(np.diff(subjects[order], append=-1))


def estimated_positions(fit: Estimates) -> list[int]:
    return [index for index, column in enumerate(fit.columns) if not column.status]


@dataclass(frozen=True)
class CoxModel(Model):
    strata: tuple[str, ...]
    efron: bool
    offset_name: str
    subject: str
    weight: str
    varies_with_time: bool

    statistics = (
        "HR XB STDP BASESurv BASEChazard BASEHC MGale CSNell DEViance SCHoenfeld SCAledsch SCores ESR DFBeta"
    )
    modifiers = "PARTial"
    default_statistic = "hr"
    default_note = "relative hazard"
    lacks = "EFFects LDisplace LMax ATFRailty"

    def response(self, fit: Estimates, statistic: str) -> Callable[[Floats], Floats] | None:
        return (lambda indexes: np.exp(indexes[0])) if statistic == "hr" else super().response(fit, statistic)

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        return data[self.offset_name].numbers(rows) if self.offset_name else 0.0

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        self.check_constant_covariates("predict")
        statistic = "scores" if request.statistic == "esr" else request.statistic
        if statistic not in _LABELS:
            found = super().predictions(fit, data, rows, request)
            return [found[0]._replace(label="Predicted hazard ratio")] if statistic == "hr" else found
        sample, likelihood, centre = self.likelihood(fit, data)
        if statistic.startswith("base"):
            values = _baseline(likelihood, fit.b[estimated_positions(fit)], centre, statistic)[None]
        else:
            by_record = request.options.get("partial") or not self.subject
            subjects = None if by_record else codes_of(data, [self.subject], sample)
            values = _residuals(likelihood, fit, statistic, subjects)
        whole = np.full((len(values), data.nobs), np.nan)
        whole[:, sample.rows] = values
        if statistic in ("schoenfeld", "scaledsch", "scores", "dfbeta"):
            names = [f" - {fit.columns[index].name}" for index in estimated_positions(fit)]
        else:
            names = [""]
        return [
            Prediction(each[rows], _LABELS[statistic] + name) for each, name in zip(whole, names, strict=True)
        ]

    def check_constant_covariates(self, command: str) -> None:
        if self.varies_with_time:
            raise StataError(198, f"{command} is not allowed after estimation with tvc()", command)

    def likelihood(self, fit: Estimates, data: Dataset) -> tuple[Sample, PartialLikelihood, float]:
        """On e(sample), with centred regressors; and the index at their means."""
        rows = rows_where(data.rows, data.marked(fit.sample))
        weights = data[self.weight].numbers(rows) if self.weight else None
        sample, positions = Sample(rows, weights, fit.macro("wtype")), estimated_positions(fit)
        if not sample.size or sample.nobs != fit.scalar("N"):
            raise StataError(459, "data have changed since estimation")
        x = Regressors(data, [fit.columns[index] for index in positions]).reader(rows)
        means, offset = (
            total(sample.size, lambda part: x(part).sum(axis=1)) / sample.size,
            self.offset(data, rows),
        )
        spells = read_spells(data, sample, self.strata)
        if np.isnan(means).any() or not spells.failed.any():
            raise StataError(459, "data have changed since estimation")
        likelihood = PartialLikelihood(
            spells, lambda places: x(places) - means[:, None], offset, efron=self.efron
        )
        return sample, likelihood, float(means @ fit.b[positions])


def _baseline(likelihood: PartialLikelihood, b: Floats, centre: float, statistic: str) -> Floats:
    sets, scale = likelihood.sets, np.exp(-centre)
    if statistic == "basechazard":
        return sets.at_exit(sets.cumulative(scale * likelihood.baseline_hazard(b)))
    steps = scale * likelihood.baseline_log_survival(b)
    if statistic == "basehc":
        return np.where(likelihood.spells.failed, sets.at_exit(-np.expm1(steps)), np.nan)
    return np.exp(sets.at_exit(sets.cumulative(steps)))


def _residuals(
    likelihood: PartialLikelihood, fit: Estimates, statistic: str, subjects: Ints | None
) -> Floats:
    """A row for each new variable. Given `subjects`, each one's total goes in its last record."""
    positions, spells = estimated_positions(fit), likelihood.spells
    b = fit.b[positions]

    def totalled(values: Floats) -> Floats:
        if subjects is None:
            return values
        totals = np.full(values.shape, np.nan)
        totals[:, last_records(subjects, spells.exit)] = [np.bincount(subjects, each) for each in values]
        return totals

    if statistic == "schoenfeld":
        return likelihood.schoenfeld(b)
    if statistic in ("scaledsch", "dfbeta") and (fit.macro("wtype") or fit.macro("vcetype")):
        raise not_implemented(f"{statistic} after a weighted or robust fit", statistic)
    variance = fit.V[np.ix_(positions, positions)]
    if statistic == "scaledsch":
        return b[:, None] + float(spells.failures.sum()) * variance @ likelihood.schoenfeld(b)
    if statistic in ("scores", "dfbeta"):
        scores = totalled(likelihood.scores(b)(slice(0, len(spells.exit))))
        return scores if statistic == "scores" else variance @ scores
    observed, expected = totalled(np.array([spells.failed, likelihood.expected(b)]))[:, None]
    residuals: Floats = expected if statistic == "csnell" else observed - expected
    if statistic == "deviance":
        logs = observed * np.log(np.where(observed > 0, expected / observed, 1))
        residuals = np.sign(residuals) * np.sqrt(-2 * (residuals + logs))
    return residuals
