"""Stata's random stream, read a column at a time but consumed as if a row at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np

from interp.stats import variates
from interp.stats.arrays import Floats, Ints, blocks
from interp.stats.generators import DEFAULT_SEED, Generator, Kiss, Words, kiss, spell_state, twister
from interp.stats.variates import Draws, Method, to_uniform

_BLOCK_WORDS = 1 << 16  # the tables of a block stay in cache
_DOUBLINGS = 4
_SINGLES_AHEAD = 512

Call = tuple[tuple[Method, ...], int]  # so many rows of these draws; of plain words, if there are none


class Stream:
    """Words are generated ahead of need, but `position` and `state` count only those that were used."""

    def __init__(self, source: int | Generator = DEFAULT_SEED, *, old: bool = False) -> None:
        """`source` is a seed or a generator. A seed is for KISS if `old`, and otherwise for MT19937-64."""
        self.is_old = old or isinstance(source, Kiss)
        self.position = 0
        self._source = source
        self._block: Words = np.zeros(0, np.uint64)
        self._used = 0  # of the block
        self._checkpoints: list[tuple[int, Any]] = []  # positions in the block, and the states there
        self._tables: dict[tuple[Method, ...], _RowTable] = {}
        self._calls: list[Call] | None = None

    @property
    def state(self) -> str:
        """c(rngstate)"""
        return spell_state(self._rewound())

    def fork(self) -> "Stream":
        """A stream that will give what this one will. It is small, and can be pickled."""
        twin = Stream(self._rewound())
        twin.position = self.position
        return twin

    def bookmark(self) -> Any:
        """A place to `go_back` to, which costs less than a fork."""
        attributes = {**vars(self), "_checkpoints": self._checkpoints.copy()}
        return attributes, len(self._calls or ()), self._generator().state

    def go_back(self, bookmark: Any) -> None:
        attributes, calls, self._generator().state = bookmark
        vars(self).update(attributes, _source=self._source)
        if self._calls:
            del self._calls[calls:]

    @contextmanager
    def recording(self) -> Iterator[list[Call]]:
        """What is drawn meanwhile, for `replay`."""
        self._calls = []
        try:
            yield self._calls
        finally:
            self._calls = None

    def replay(self, calls: list[Call], times: int) -> None:
        """Move on as if `calls` were made so many times."""
        if len({methods for methods, _ in calls}) == 1:  # one long call is quicker
            calls, times = [(calls[0][0], times * sum(count for _, count in calls))], 1
        for methods, count in calls * times:
            if not methods:
                self.skip(count)
            while methods and count:
                passed, end = self._table(methods).pass_over(self._used, count)
                count = self._advance(end, count - passed)

    def words(self, count: int) -> Words:
        """Read only."""
        if self._calls is not None:
            self._calls.append(((), count))
        ready = self._block[self._used : self._used + count]
        self._used += len(ready)
        self.position += count
        if len(ready) == count:
            return ready
        fresh = self._generator().random_raw(count - len(ready))
        return np.concatenate([ready, fresh]) if len(ready) else fresh

    def skip(self, count: int) -> None:
        for part in blocks(count, _BLOCK_WORDS):
            self.words(part.stop - part.start)

    def uniforms(self, count: int) -> Floats:
        return to_uniform(self.words(count))

    def normals(self, count: int) -> Floats:
        return self.draw(variates.normal, count)

    def draw(self, method: Method, count: int) -> Floats:
        return self.uniforms(count) if method is variates.uniform else self.draw_rows((method,), count)[0]

    def draw_rows(self, methods: tuple[Method, ...], count: int) -> Floats:
        """`count` draws by each method, an array row for each. The methods take turns on the stream.

        Read only.
        """
        if self._calls is not None:
            self._calls.append((methods, count))
        parts = [] if count else [np.empty((len(methods), 0))]
        while count:
            values, end = self._table(methods).rows(self._used, count)
            parts.append(values)
            count = self._advance(end, count - values.shape[1])
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def draw_one(self, method: Method) -> float:
        """As `draw` of one value, for expressions that run a row at a time."""
        if self._calls is not None:
            self._calls.append(((), 1) if method is variates.uniform else ((method,), 1))
        while (end := (table := self._table((method,))).ends.item(self._used)) > len(self._block):
            self._generate_ahead()
        value = table.single(self._used)
        self._advance(end, 0)
        return value

    def _table(self, methods: tuple[Method, ...]) -> "_RowTable":
        if methods not in self._tables:
            self._tables[methods] = _RowTable(methods, self._block)
        return self._tables[methods]

    def _advance(self, end: int, wanted: int) -> int:
        """Move to `end` of the block. If more rows are `wanted`, it has run out."""
        self.position, self._used = self.position + end - self._used, end
        if wanted:
            self._generate_ahead()
        return wanted

    def _generator(self) -> Generator:
        if isinstance(self._source, int):
            self._source = (kiss if self.is_old else twister)(self._source)
        return self._source

    def _generate_ahead(self) -> None:
        left = self._block[self._used :]
        passed = [each for each in self._checkpoints if each[0] <= self.position]
        self._checkpoints = self._checkpoints[max(len(passed) - 1, 0) :]
        self._checkpoints.append((self.position + len(left), self._generator().state))
        # A short-lived stream, such as that of one replicate, does not repay a whole block.
        fresh = self._generator().random_raw(min(max(self.position, 2048), _BLOCK_WORDS))
        self._block, self._used, self._tables = np.concatenate([left, fresh]), 0, {}

    def _rewound(self) -> Generator:
        """A copy of the generator, as it was at `position`."""
        generator = deepcopy(self._generator())
        if self._used < len(self._block):
            start, generator.state = [each for each in self._checkpoints if each[0] <= self.position][-1]
            generator.random_raw(self.position - start)
        return generator


class _RowTable:
    """For each position in a block of words, where 1, 2, 4 ... rows of draws that began there would end."""

    def __init__(self, methods: tuple[Method, ...], words: Words) -> None:
        by_method = {method: method(words) for method in set(methods)}
        self._draws: list[Draws] = [by_method[method] for method in methods]
        ends = self._draws[0].ends
        for later in self._draws[1:]:
            ends = later.ends.take(ends)
        self.ends, self._leaps = ends, [ends]
        self._singles: dict[int, float] = {}
        self._exhausted = len(words) + 1
        # Rows worked out ahead of need: their values, and where each begins and the last ends.
        self._values: Floats = np.empty((len(methods), 0))
        self._bounds: Ints = np.array([-1])
        self._taken = 0

    def rows(self, start: int, count: int) -> tuple[Floats, int]:
        """The values of `count` rows from `start`, or of as many as the block has, and where they end."""
        carries_on = self._bounds.item(self._taken) == start
        if not carries_on or self._taken + count >= len(self._bounds):
            # A loop that keeps asking for a few rows gets ever more at once.
            starts = self._row_starts(start, count + carries_on * 16 * self._taken)
            self._values, self._taken = np.empty((len(self._draws), len(starts))), 0
            for column, draws in zip(self._values, self._draws, strict=True):
                column[:] = draws.values_from(starts)
                starts = draws.ends.take(starts)
            self._bounds = np.concatenate([[start], starts])
        values = self._values[:, self._taken : self._taken + count]
        self._taken += values.shape[1]
        return values, self._bounds.item(self._taken)

    def pass_over(self, start: int, count: int) -> tuple[int, int]:
        """As `rows`, but only how many there are."""
        starts = self._row_starts(start, count)
        return len(starts), self.ends.item(starts[-1]) if len(starts) else start

    def single(self, start: int) -> float:
        """The first method's draw. Those at all nearby starts are found at once, as the next is unknown."""
        if start not in self._singles:
            starts = start + np.flatnonzero(self.ends[start : start + _SINGLES_AHEAD] < self._exhausted)
            values = self._draws[0].values_from(starts)
            self._singles = dict(zip(starts.tolist(), values.tolist(), strict=True))
        return self._singles[start]

    def _row_starts(self, start: int, count: int) -> Ints:
        """Where each of `count` rows begins, or as many as the block has words for."""
        doublings = _DOUBLINGS if count > 64 else 0
        while len(self._leaps) <= doublings:
            self._leaps.append(self._leaps[-1].take(self._leaps[-1]))
        stride, leap, marks = 1 << doublings, self._leaps[doublings].item, []
        for _ in range(0, count, stride):
            marks.append(start)
            if (start := leap(start)) == self._exhausted:
                break
        starts = np.empty(len(marks) * stride, np.intp)
        starts[::stride] = marks
        for level in reversed(range(doublings)):
            step = 2 << level
            starts[step // 2 :: step] = self._leaps[level].take(starts[::step])
        starts = starts[:count]
        return starts[self._leaps[0].take(starts) < self._exhausted] if start == self._exhausted else starts
