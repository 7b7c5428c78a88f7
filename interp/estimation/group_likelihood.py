"""A likelihood whose independent units are groups of rows, worked out for a block of groups at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from interp.estimation.likelihood import Density, Equation, Likelihood
from interp.estimation.sample import Sample
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats, Ints, Rows
from interp.stats.blockwise import Values, block_size, is_worth_holding
from interp.stats.grouping import first_rows, in_order, sort_order


class Block(NamedTuple):
    groups: slice
    places: Rows  # in the sample, group by group
    sizes: Ints
    x: Floats  # the first equation's basis
    offset: Floats | float

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def sums(self, terms: Floats) -> Floats:
        """For each group, along the last axis."""
        return np.add.reduceat(terms, self.starts, axis=-1)


class GroupLikelihood(Likelihood):
    """`cells` is about how many numbers are worked with for each row."""

    def __init__(
        self,
        equations: Sequence[Equation],
        density: Density,
        sample: Sample,
        offset: Values | None,
        groups: Effect,
        cells: int,
    ) -> None:
        super().__init__(equations, density, sample, offset)
        self.groups, self._order = groups, None if in_order([groups.codes]) else sort_order([groups.codes])
        self._bounds = np.append(0, np.cumsum(groups.sums(None), dtype=np.intp))
        firsts = np.searchsorted(self._bounds, np.arange(0, sample.size, block_size(cells))).tolist()
        cuts = sorted({*firsts, groups.groups})
        self.group_parts = list(map(slice, cuts, cuts[1:]))
        self._held: dict[int, Block] = {}
        self.latest = np.zeros(self.width)  # the last point visited, which in the end is the maximum

    def block(self, groups: slice) -> Block:
        if groups.start in self._held:
            return self._held[groups.start]
        bounds = self._bounds[groups.start : groups.stop + 1]
        run = slice(int(bounds[0]), int(bounds[-1]))
        places = run if self._order is None else self._order[run]
        offset = 0.0 if self.offset is None else self.offset[places]
        block = Block(groups, places, np.diff(bounds), self.equations[0].basis_at(places), offset)
        if is_worth_holding(self.sample.size, self.width):
            self._held[groups.start] = block
        return block

    def group_scores(self, theta: Floats, block: Block) -> Floats:
        raise NotImplementedError

    def scores(self, theta: Floats, part: slice) -> Floats:
        """At the maximum. A group's is given to its first row."""
        (scores, firsts), codes = self._final_scores, self.groups.codes[part]
        given: Floats = scores[:, codes] * (firsts[codes] == np.arange(part.start, part.stop))
        return given

    @cached_property
    def _final_scores(self) -> tuple[Floats, Ints]:
        scores = np.empty((self.width, self.groups.groups))
        for groups in self.group_parts:
            scores[:, groups] = self.group_scores(self.latest, self.block(groups))
        return scores, first_rows(self.groups.codes, self.groups.groups)
