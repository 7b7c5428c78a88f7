"""A column of strings: a code for each row into a pool of distinct values."""

import itertools
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from interp.stats.arrays import Array, Mask, Rows
from interp.stats.grouping import sort_order
from interp.stats.scans import select

_VALUES_WORTH_PACKING = 2000
WIDEST_SORTED_AS_WORDS = 64
BULKY = 100_000  # so many distinct strings repay importing Arrow
_SAMPLED_ROWS = 4096


class Strings:
    """Immutable. The pool has no duplicates, is in no order, and may hold values that no row uses."""

    is_packed = False  # see PackedStrings, to which work that mixes the two forms is handed

    def __init__(self, codes: Array, pool: Array) -> None:
        self._parts = codes, pool

    @classmethod
    def of(cls, values: Iterable[str]) -> "Strings":
        texts = list(values)
        hashes = np.sort(np.fromiter(map(hash, texts), np.int64, len(texts)))
        if (hashes[1:] != hashes[:-1]).all():  # all distinct: far quicker to tell than with a large dict
            return cls(np.arange(len(texts), dtype=np.int32), _pool_of(texts))
        firsts: dict[str, int] = {}
        rows = np.fromiter(map(firsts.setdefault, texts, itertools.count()), np.intp, len(texts))
        places = np.cumsum(rows == np.arange(len(texts)), dtype=np.int32) - 1
        return cls(places[rows], _pool_of(firsts))

    @classmethod
    def repeat(cls, value: str, count: int) -> "Strings":
        return cls(np.zeros(count, np.int32), np.array([value], object))

    @classmethod
    def concatenate(cls, columns: "list[Strings]") -> "Strings":
        if packed := [column for column in columns if column.is_packed]:
            return packed[0].joined(columns)
        return cls.joined(columns)

    @classmethod
    def like(cls, column: "Strings") -> "Strings":
        """The same strings, in a form that this class can work on."""
        return column

    @classmethod
    def joined(cls, columns: "Sequence[Strings]") -> "Strings":
        pools = {id(column.pool): column.pool for column in columns}
        largest = max(pools.values(), key=len)
        del pools[id(largest)]
        others = cls.of(itertools.chain.from_iterable(pool.tolist() for pool in pools.values()))
        places, merged = _extended(largest, others.pool)
        ends = np.cumsum([*map(len, pools.values())], dtype=np.intp)
        moves = dict(zip(pools, np.split(places[others.codes], ends), strict=False))
        codes = [each.codes if each.pool is largest else moves[id(each.pool)][each.codes] for each in columns]
        return cls(np.concatenate(codes), merged)

    @property
    def codes(self) -> Array:
        return self._parts[0]

    @property
    def pool(self) -> Array:
        return self._parts[1]

    @property
    def is_bulky(self) -> bool:
        return self.is_packed or min(len(self), len(self.pool)) >= BULKY

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows | Mask) -> "Strings":
        return Strings(select(self.codes, rows), self.pool)

    @property
    def cells(self) -> Array:
        return self.codes

    def with_cells(self, cells: Array) -> "Strings":
        return Strings(cells, self.pool)

    def at(self, row: int) -> str:
        return str(self.pool[self.codes[row]])

    def tolist(self) -> list[str]:
        values: list[str] = self.pool[self.codes].tolist()
        return values

    def listed(self) -> tuple[Array, list[str]]:
        """Each row's place in a list that has few repeats, if any."""
        column = self.compact()
        return column.codes, column.pool.tolist()

    def characters(self) -> str:
        """A text in which every character of the column occurs."""
        return "".join(self.pool.tolist())

    def put(self, rows: Rows, values: "Strings") -> "Strings":
        if values.is_packed:
            return values.like(self).put(rows, values)
        values = values.compact()
        places, pool = _extended(self.pool, values.pool)
        codes = self.codes.astype(np.int32)
        codes[rows] = places[values.codes]
        return Strings(codes, pool)

    def compact(self) -> "Strings":
        """The same strings, with only used values in the pool."""
        if 16 * len(self) < len(self.pool):
            kept, codes = np.unique(self.codes, return_inverse=True)
            return Strings(codes.astype(np.int32), self.pool[kept])
        used = np.zeros(len(self.pool), bool)
        used[self.codes[: 64 * len(used)]] = True  # the first rows often use them all
        if not used.all():
            used[self.codes[64 * len(used) :]] = True
        return (
            self
            if used.all()
            else Strings((np.cumsum(used, dtype=np.int32) - 1)[self.codes], self.pool[used])
        )

    def map(self, change: Callable[[str], str]) -> "Strings":
        places, texts = self.listed()
        return Strings.of(map(change, texts))[places]

    def measure(self, of: Callable[[str], Any], dtype: Any = float) -> Array:
        """A number or flag for each row, computed once for each distinct value."""
        places, texts = self.listed()
        result: Array = np.fromiter(map(of, texts), dtype, len(texts))[places]
        return result

    def equals(self, value: str) -> Mask:
        return self.compare(operator.eq, value)

    def compare(self, test: Callable[[Any, Any], Any], other: "Strings | str") -> Mask:
        """Row by row. Texts are compared only where that is less work than merging the pools."""
        if isinstance(other, str):
            return np.asarray(test(self.pool, other).take(self.codes))
        if other.is_packed:
            return other.like(self).compare(test, other)
        if len(self) < 8 * (len(self.pool) + len(other.pool)):
            return np.asarray(test(self.pool.take(self.codes), other.pool.take(other.codes)), bool)
        keys = Strings.concatenate([self, other]).ranks()
        return np.asarray(test(keys[: len(self)], keys[len(self) :]))

    def ranks(self) -> Array:
        """Integers that sort as the strings do."""
        result: Array = self._pool_ranks.take(self.codes)
        return result

    @cached_property
    def _pool_ranks(self) -> Array:
        texts, ranks = self.pool.tolist(), np.empty(len(self.pool), np.int32)
        if (
            len(texts) >= _VALUES_WORTH_PACKING
            and 0 < (width := _most_bytes(texts)) <= WIDEST_SORTED_AS_WORDS
        ):
            # UTF-8 sorts as its characters do, and four bytes as the big-endian integer that they spell.
            words = _fixed_width_bytes(texts, -(-width // 4) * 4).view(">u4").reshape(len(texts), -1)
            order: Any = sort_order(list(words.T))
        else:
            order = sorted(range(len(texts)), key=texts.__getitem__)
        ranks[order] = np.arange(len(texts))
        return ranks

    @cached_property
    def width(self) -> int:
        """The bytes of the longest value."""
        return _most_bytes(self.compact().pool.tolist())

    def fixed_width(self, width: int) -> Callable[[slice], Array]:
        """Gives some rows as UTF-8, padded with zeros to `width` bytes."""
        pool = _fixed_width_bytes(self.pool.tolist(), width)
        return lambda part: pool.take(self.codes[part])


def seldom_repeats(count: int, values_at: Callable[[Array], list[Any]]) -> bool:
    """Whether a column is long and has about a distinct value for every four rows, judging by a sample."""
    if count < BULKY:
        return False
    rows = np.unique(np.arange(_SAMPLED_ROWS) ** 3 * 7919 % count)  # scattered, and so some are neighbours
    repeats = len(rows) - len(set(values_at(rows)))
    return 2 * repeats * max(count // 4, BULKY // 2) <= len(rows) ** 2


def _fixed_width_bytes(texts: list[str], width: int) -> Array:
    """UTF-8, padded with zeros or cut to `width` bytes."""
    try:
        return np.array(texts, f"S{width}")
    except UnicodeEncodeError:  # numpy encodes only ASCII
        return np.array([text.encode(errors="surrogatepass") for text in texts], f"S{width}")


def _most_bytes(texts: list[str]) -> int:
    if all(map(str.isascii, texts)):
        return max(map(len, texts), default=0)
    return max(len(text.encode(errors="replace")) for text in texts)


def _pool_of(texts: Collection[str]) -> Array:
    return np.fromiter(texts, object, len(texts))


def _extended(pool: Array, texts: Array) -> tuple[Array, Array]:
    """Where each of some distinct texts is in a pool to which the new ones are added, and that pool."""
    places = np.full(len(texts) + 1, -1, np.int32)  # the last takes the values that only the pool has
    if len(texts) == 1:
        places[0] = next(iter(np.flatnonzero(pool == texts)), -1)
    elif len(texts):
        numbers = dict(zip(texts.tolist(), itertools.count()))
        found = np.fromiter(map(numbers.get, pool.tolist(), itertools.repeat(-1)), np.intp, len(pool))
        places[found] = np.arange(len(pool))
    fresh = np.flatnonzero(places[:-1] < 0)
    places[fresh] = len(pool) + np.arange(len(fresh))
    return places[:-1], np.concatenate([pool, texts[fresh]]) if len(fresh) else pool


class DeferredStrings(Strings):
    """Strings that are decoded when first read, since many columns of a file never are."""

    def __init__(self, count: int, decode: Callable[[], Strings]) -> None:
        self._count = count
        self._decode = decode

    @cached_property
    def _parts(self) -> tuple[Array, Array]:  # type: ignore[override]
        parts = self._decode()._parts
        del self._decode  # frees the undecoded bytes
        return parts

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings, self._parts
