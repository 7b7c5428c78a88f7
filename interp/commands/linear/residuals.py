"""The last linear fit, as the commands that examine its residuals see it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from interp.commands.estimation_sample import estimation_sample
from interp.errors import StataError, insufficient_observations
from interp.estimation.columns import Column
from interp.estimation.components import live_columns, residual_values
from interp.estimation.design import Regressors
from interp.estimation.linear import LinearModel
from interp.runtime.arguments import Arguments
from interp.stats.arrays import Floats
from interp.stats.blockwise import Reader, Values, computed, whole


class LinearFit:
    """Arrays have a value for each row of e(sample)."""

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
    def fitted(self) -> Floats:
        fitted: Floats = self.estimates.indexes(self.data, self.sample.rows)[0]
        return self._complete(fitted)

    @cached_property
    def residuals(self) -> Floats:
        return whole(self.residual_values)

    @cached_property
    def residual_values(self) -> Values:
        """The same, to be read by blocks."""
        self.refuse_exact_fit()
        if self.sample.nobs <= len(self.model.regressors):  # rows were dropped since the fit
            raise insufficient_observations()
        values = residual_values(self.estimates, self.data, self.sample.rows)
        return computed(len(values), lambda places: self._complete(values[places]))

    def values(self, columns: Sequence[Column]) -> Floats:
        """A row for each column."""
        return self._complete(Regressors(self.data, columns).matrix(self.sample.rows))

    def reader(self, columns: Sequence[Column]) -> Reader:
        """`values`, to be read by blocks."""
        at = Regressors(self.data, columns).reader(self.sample.rows)
        return lambda places: self._complete(at(places))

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

    @staticmethod
    def _complete(values: Floats) -> Floats:
        if np.isnan(values).any():
            raise StataError(416, "missing values encountered in the estimation sample")
        return values
