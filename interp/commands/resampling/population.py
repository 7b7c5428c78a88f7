"""The rows of a dataset, arranged as the units and strata that are resampled."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from interp.data.dataset import Dataset
from interp.data.timeseries import Timeline
from interp.data.variable import Variable
from interp.errors import StataError, no_observations
from interp.runtime.evaluate import evaluate_number, evaluate_numbers
from interp.runtime.groups import ByGroups
from interp.runtime.session import Session
from interp.stats.arrays import Array, Floats, Ints
from interp.stats.blockwise import parts_of
from interp.stats.group_statistics import group_sizes
from interp.stats.grouping import distinct_rows, group_codes, narrow_codes, on_rows, sort_order
from interp.stats.resampling import Urn


def codes_of(data: Dataset, names: Sequence[str]) -> tuple[Ints, int]:
    """Each row's group in sort order, and the number of groups; one group if there are no names."""
    return (
        group_codes([data[name].sort_key() for name in names]) if names else (np.zeros(data.nobs, np.intp), 1)
    )


class Population:
    def __init__(
        self,
        data: Dataset,
        strata: Sequence[str] | None = None,
        clusters: Sequence[str] | None = None,
        new_id: str | None = None,
    ) -> None:
        if not data.nobs:
            raise no_observations()
        if new_id and not clusters:
            raise StataError(198, "idcluster() can only be specified with the cluster() option", "idcluster")
        self.data, self.strata, self.clusters, self.new_id = data, strata or [], clusters or [], new_id
        # Units are numbered in sort order, by stratum and then by cluster or by row.
        self.unit_of_row: Array | None = None  # None where each row is the unit with its own number
        keys, sizes = [data[name].sort_key() for name in self.strata], np.array([data.nobs])
        if self.clusters:
            within = [data[name].sort_key() for name in self.clusters]
            self.unit_of_row, examples = distinct_rows([*keys, *within], narrow=True)
            keys, sizes = [key[examples] for key in keys], np.array([len(examples)])
        elif self.strata:
            self.unit_of_row = np.empty(data.nobs, np.int32)
            self.unit_of_row[sort_order(keys)] = np.arange(data.nobs, dtype=np.int32)
        if self.strata:
            sizes = group_sizes(*narrow_codes(keys))
        self.urn = Urn(sizes, clustered=bool(self.clusters))

    @cached_property
    def _order(self) -> Array:
        """The rows, unit by unit."""
        assert self.unit_of_row is not None
        return sort_order([self.unit_of_row]).astype(np.int32)

    def choose_size(self, session: Session, expression: str | None) -> None:
        """Draw this many units from each stratum, where _N is the stratum's number of rows."""
        if not expression or expression == "_N":
            return
        wanted = np.floor(self._sizes(session, expression))
        if not ((wanted >= 1) & (wanted <= self.urn.sizes)).all():
            units = "clusters" if self.clusters else "observations"
            raise StataError(498, f"resampling size must be from 1 to the number of {units}")
        if (wanted < self.urn.sizes).any():
            self.urn = Urn(self.urn.sizes, wanted.astype(np.intp), self.urn.clustered)

    def _sizes(self, session: Session, expression: str) -> Floats:
        home, session.data = session.data, self.data.copy()
        try:
            if not self.strata:
                return np.array([evaluate_number(session, expression)])
            session.data.sort(self.strata)
            by = ByGroups(session.data, self.strata)
            return evaluate_numbers(session, expression, by.starts, by)
        finally:
            session.data = home

    def row_counts(self, unit_counts: Array) -> Array:
        if (units := self.unit_of_row) is None:
            return unit_counts
        return np.hstack([unit_counts.take(units[part], axis=1) for part in parts_of(len(units))])

    def sample(self, units: Array) -> Dataset:
        """The data of these units, which may repeat."""
        if self.unit_of_row is None or not self.clusters:
            return self.data.seen_at(on_rows(self._order, units) if self.strata else units, in_order=False)
        units, sizes = np.sort(units), group_sizes(self.unit_of_row, self.urn.units)
        lengths = sizes[units]
        places = np.repeat((np.cumsum(sizes)[units] - np.cumsum(lengths)).astype(np.int32), lengths)
        places += np.arange(len(places), dtype=np.int32)
        data = self.data.seen_at(on_rows(self._order, places, out=places), in_order=False)
        if self.new_id:
            self.identify(data, np.repeat(np.arange(len(units)), lengths))
        return data

    def without(self, unit: int) -> Dataset:
        units = np.arange(self.data.nobs) if self.unit_of_row is None else self.unit_of_row
        return self.data.seen_at(np.flatnonzero(units != unit))

    def identify(self, data: Dataset, units: Ints) -> None:
        """Give each copy of a cluster its own number, which also stands in for the panel."""
        assert self.new_id
        variable = Variable.of(self.new_id, units + 1, "long", "Bootstrap sample cluster id")
        (data.update if self.new_id in data else data.add)(variable)
        if (timeline := Timeline.of(data)).panel in self.clusters:
            timeline._replace(panel=self.new_id).record(data)
            data.sort([self.new_id, *filter(None, [timeline.time])])
