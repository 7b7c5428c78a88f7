"""The last linear fit, as the commands that examine its residuals see it."""

from collections.abc import Sequence
from functools import cached_property

from interp.commands.estimation_sample import estimation_sample
from interp.errors import StataError, insufficient_observations
from interp.estimation.columns import Column, parse_column
from interp.estimation.components import live_columns, residual_values
from interp.estimation.design import Regressors, column_values
from interp.estimation.linear import LinearModel
from interp.runtime.arguments import Arguments
from interp.stats.arrays import rows_within
from interp.stats.blockwise import Values, computed


class LinearFit:
    """Vectors have a value for each row of e(sample)."""

    def __init__(self, args: Arguments) -> None:
        self.estimates = args.session.estimates.last
        if not isinstance(self.estimates.model, LinearModel):
            hint = "it follows regress or anova"
            if args.command.startswith("estat"):
                raise StataError(321, f"{args.command} not valid", hint=hint)
            raise StataError(301, "last estimates not found", hint=hint)
        self.model = self.estimates.model
        self.data = args.session.data
        self.sample = estimation_sample(args.session, self.estimates)
        self.regressors = live_columns(self.estimates.columns)
        self._name = args.command.removeprefix("estat ")

    @cached_property
    def fitted(self) -> Values:
        x, b, rows = self._complete(self.estimates.columns), self.estimates.b, self.sample.rows
        return computed(self.sample.size, lambda places: x.times(b, rows_within(rows, places)))

    @cached_property
    def residuals(self) -> Values:
        self.refuse_exact_fit()
        if self.sample.nobs <= len(self.model.regressors):  # rows were dropped since the fit
            raise insufficient_observations()
        self._complete([*self.estimates.columns, parse_column(self.estimates.macro("depvar"))])
        return residual_values(self.estimates, self.data, self.sample.rows)

    def values(self, columns: Sequence[Column]) -> list[Values]:
        self._complete(columns)
        return [column_values(self.data, column, self.sample.rows) for column in columns]

    def refuse_exact_fit(self) -> None:
        if not self.estimates.scalar("rss"):
            raise StataError(498, f"{self._name} is not possible: the model fits exactly")

    def refuse_weights(self) -> None:
        if self.sample.weight_kind:
            raise StataError(101, f"{self._name} does not support weights")

    def refuse_robust(self) -> None:
        if self.sample.weight_kind == "pweight":
            raise StataError(101, f"{self._name} not appropriate with pweighted data")
        if self.estimates.macro("vcetype").startswith("Robust"):
            hint = "refit the model with the default standard errors"
            raise StataError(498, f"{self._name} not appropriate after robust cluster()", hint=hint)

    def _complete(self, columns: Sequence[Column]) -> Regressors:
        regressors = Regressors(self.data, columns)
        if self.sample.complete(regressors.variables.values()).size < self.sample.size:
            raise StataError(416, "missing values encountered in the estimation sample")
        return regressors
