"""Sorts many rows, by packing their keys and row numbers into 64-bit words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Array, Ints, Mask, blocks
from interp.stats.scans import extreme, extremes
from interp.stats.threads import core_count, map_threads

_ROWS_WORTH_SPLITTING = 1_000_000
_BLOCK_ROWS = 1 << 16  # temporaries of this size stay in cache


class _Field(NamedTuple):
    """A key, read as unsigned integers that order as it does. Only the lowest `bits` are yet to be sorted."""

    key: Array
    idle: int  # low bits that are zero throughout, as in whole numbers held as floats
    low: int
    bits: int
    is_begun: bool = False  # whether it has higher bits, which were sorted already

    @classmethod
    def of(cls, key: Array) -> "_Field":
        idle = _idle_bits(key)
        low, high = _ordinals(np.array(extremes(key)), idle).tolist()
        return cls(key, idle, low, (high - low).bit_length())

    def top(self, bits: int, part: slice) -> Array:
        field = _ordinals(self.key[part], self.idle)
        field -= self.low
        unsigned = field.view(np.uint64)
        unsigned >>= self.bits - bits
        if self.is_begun:
            unsigned &= (1 << bits) - 1
        return unsigned


def packed_order(keys: Sequence[Array]) -> tuple[Ints, Mask]:
    """The stable order, and which rows in it equal the one before. Each round sorts those that still tie."""
    order, follows, fields = _sort_leading_bits([_Field.of(key) for key in keys])
    places: slice | Ints = slice(None)
    rows, ties = order, follows
    while fields and ties.any():
        in_run = ties.copy()
        in_run[:-1] |= ties[1:]
        tied = np.flatnonzero(in_run)
        rows, ties = rows[tied], ties[tied]
        fields = [each._replace(key=each.key[rows]) for each in fields]
        fields = [each for each in fields if (ties[1:] & (each.key[1:] != each.key[:-1])).any()]
        if fields:
            places = tied if isinstance(places, slice) else places[tied]
            rows, ties, fields = _sort_leading_bits([_Field.of(np.cumsum(~ties)), *fields])
            order[places], follows[places] = order[places][rows], ties
    return order, follows


def _idle_bits(key: Array) -> int:
    if key.dtype.kind != "f":
        return 0
    bits = key.view(f"u{key.itemsize}")
    if (bits[:64] & 1).any():
        return 0
    used = int(extreme(np.bitwise_or, bits))
    return max((used & -used).bit_length() - 1, 0)


def _ordinals(key: Array, idle: int) -> Array:
    """New 64-bit integers in the order of `key`."""
    if key.dtype.kind != "f":
        return key.astype(np.int64)
    bits = (key + 0).view(f"i{key.itemsize}")  # adding zero makes -0 equal to 0
    flips = bits >> (8 * key.itemsize - 1)
    flips &= np.iinfo(bits.dtype).max
    bits ^= flips
    if idle:
        bits >>= idle
    return bits.astype(np.int64, copy=False)


def _sort_words(words: Array) -> None:
    """Long arrays are split at their median, so that threads can sort the parts."""
    parts = [words]
    while len(parts) < core_count() and len(parts[0]) > _ROWS_WORTH_SPLITTING:
        map_threads(lambda part: part.partition(len(part) // 2), parts, least=2)
        parts = [half for part in parts for half in np.split(part, [len(part) // 2])]
    map_threads(np.ndarray.sort, parts, least=2)


def _sort_leading_bits(fields: list[_Field]) -> tuple[Ints, Mask, list[_Field]]:
    """Sort words that hold the leading bits of the keys above the row number: far faster than an argsort.

    Gives the order, the rows in it whose bits equal those of the row before, and the bits left over.
    """
    count = len(fields[0].key)
    row_bits = (count - 1).bit_length()
    room, packed, unsorted = 64, [], []
    for field in fields:
        bits = min(field.bits, room - row_bits)
        room -= bits
        if bits:
            packed.append((field, bits, room))
        if bits < field.bits:
            unsorted.append(field._replace(bits=field.bits - bits, is_begun=True))
    words, follows, parts = np.empty(count, np.uint64), np.zeros(count, bool), blocks(count, _BLOCK_ROWS)

    def pack(part: slice) -> None:
        block = np.arange(part.start, part.stop, dtype=np.uint64)
        for field, bits, shift in packed:
            top = field.top(bits, part)
            top <<= shift
            block |= top
        words[part] = block

    def unpack(part: slice) -> None:
        block = words[part]
        np.less(block[1:] ^ block[:-1], 1 << row_bits, out=follows[part][1:])
        block &= (1 << row_bits) - 1

    map_threads(pack, parts)
    _sort_words(words)
    seams = np.arange(_BLOCK_ROWS, count, _BLOCK_ROWS)
    follows[seams] = (words[seams] ^ words[seams - 1]) < (1 << row_bits)
    map_threads(unpack, parts)
    return words.view(np.int64), follows, unsorted
