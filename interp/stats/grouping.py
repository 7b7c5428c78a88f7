"""Sorting rows and numbering groups. Keys are numeric arrays without NaN."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from interp.stats.arrays import Array, Ints, Mask, Rows, blocks, count_rows, rows_within
from interp.stats.blockwise import is_worth_holding
from interp.stats.packed_sort import packed_order
from interp.stats.scans import extreme, extremes, has_fraction, select
from interp.stats.threads import map_threads

_ROWS_WORTH_PACKING = 1000
_BLOCK_ROWS = 1 << 16  # temporaries of this size stay in cache


def sort_order(keys: Sequence[Array]) -> Ints:
    """The stable order of rows by the first key, then the second ..."""
    if len(keys[0]) < _ROWS_WORTH_PACKING:
        return np.lexsort(keys[::-1])
    return np.arange(len(keys[0])) if in_order(keys) else packed_order(keys)[0]


def sorted_runs(keys: Sequence[Array]) -> tuple[Ints, Mask]:
    """`sort_order`, and where in that order a run of equal rows begins."""
    if len(keys[0]) < _ROWS_WORTH_PACKING:
        order = np.lexsort(keys[::-1])
        return order, run_flags([key[order] for key in keys])
    if in_order(keys):
        return np.arange(len(keys[0])), run_flags(keys)
    order, follows = packed_order(keys)
    return order, ~follows


def in_order(keys: Sequence[Array]) -> bool:
    """Whether the rows are sorted already. Shuffled rows show it at once."""

    def ascends(part: slice) -> bool:
        tied = np.ones(part.stop - part.start, bool)
        for key in keys:
            here, following = key[part], key[part.start + 1 : part.stop + 1]
            if (tied & (here > following)).any():
                return False
            tied &= here == following
        return True

    return all(map(ascends, blocks(len(keys[0]) - 1, _BLOCK_ROWS)))


def run_flags(keys: Sequence[Array]) -> Mask:
    """True where a run of equal rows begins."""
    changes = np.zeros(len(keys[0]), bool)
    changes[:1] = True
    for key in keys:
        changes[1:] |= key[1:] != key[:-1]
    return changes


def run_starts(keys: Sequence[Array]) -> Ints:
    """Where each run of equal rows begins."""
    return np.flatnonzero(run_flags(keys))


def run_sizes(flags: Mask) -> Ints:
    """The length of each run, from flags at their beginnings."""
    return np.diff(np.flatnonzero(flags), append=len(flags))


def ranks_within(sizes: Ints) -> Ints:
    """0, 1 ... within each of some consecutive runs."""
    ranks = np.arange(sizes.sum())
    ranks -= np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def group_codes(keys: Sequence[Array]) -> tuple[Ints, int]:
    """Each row's group, numbered from 0 in sort order, and the number of groups."""
    codes, examples = distinct_rows(keys)
    return codes, len(examples)


def narrow_codes(keys: Sequence[Array]) -> tuple[Array, int]:
    """As `group_codes`, in as few bytes as may be. Arithmetic on them would overflow."""
    codes, examples = distinct_rows(keys, narrow=True)
    return codes, len(examples)


def codes_by_block(key: Array, rows: Rows) -> tuple[Callable[[slice], Array], int]:
    """`group_codes` of some rows, to be read by blocks. Small whole numbers are looked up, not copied."""
    if is_worth_holding(count_rows(rows)) or (size := _own_slots(key)) is None:
        codes, count = narrow_codes([select(key, rows)])
        return codes.__getitem__, count
    present = np.zeros(size, bool)
    for part in blocks(count_rows(rows), _BLOCK_ROWS):
        present[select(key, rows_within(rows, part))] = True
    ranks = np.cumsum(present, dtype=np.int32) - 1
    return lambda part: ranks.take(select(key, rows_within(rows, part))), int(ranks[-1]) + 1


def distinct_rows(keys: Sequence[Array], *, narrow: bool = False) -> tuple[Ints, Ints]:
    """Each row's group, as from `group_codes` or `narrow_codes`, and one row of each group."""
    counted = grid_slots(keys, narrow=narrow)
    if counted is None:
        return _ranked(keys, narrow=narrow)
    codes, examples = counted[0], example_rows(*counted)
    present = examples >= 0
    if present.all():
        return codes, examples
    return on_rows(np.cumsum(present, dtype=codes.dtype) - 1, codes, out=codes), examples.compress(present)


def group_slots(keys: Sequence[Array]) -> tuple[Array, int]:
    """As `group_codes`, but faster: some numbers may belong to no row, and they may be narrow integers."""
    if len(keys) == 1 and (size := _own_slots(keys[0])):
        return keys[0], size
    if counted := grid_slots(keys):
        return counted
    codes, examples = _ranked(keys)
    return codes, len(examples)


def _own_slots(key: Array) -> int | None:
    """How many slots there are, if the key can stand for them as it is."""
    if key.dtype.kind != "i" or not len(key):
        return None
    high = extreme(np.maximum, key.view(f"u{key.itemsize}"))  # negative numbers look huge
    return int(high) + 1 if high < min(len(key), np.iinfo(key.dtype).max) else None


def example_rows(slots: Array, count: int, used: int | None = None) -> Ints:
    """A row of each of `count` slots, or -1. The search ends once it has found as many as are `used`."""
    examples = np.full(count, -1)
    for number, part in enumerate(blocks(len(slots), _BLOCK_ROWS), 1):
        examples[slots[part]] = np.arange(part.start, part.stop)
        if number.bit_count() == 1 and np.count_nonzero(examples >= 0) == (used or count):
            break  # large groups all turn up early
    return examples


def first_of_each(keys: Sequence[Array]) -> Ints:
    """The first row of each group, in the order of the groups."""
    if counted := grid_slots(keys):
        rows = first_rows(*counted)
        return rows.compress(rows >= 0)
    order, flags = sorted_runs(keys)
    return order.compress(flags)


def on_rows(by_group: Array, codes: Array, out: Array | None = None) -> Array:
    """Each row's entry of an array that has one for each group. -1 takes the last."""
    result = np.empty(len(codes), by_group.dtype) if out is None else out
    parts = blocks(len(codes), _BLOCK_ROWS)
    map_threads(lambda part: by_group.take(codes[part], out=result[part], mode="wrap"), parts)
    return result


def add_by_group(totals: Array, codes: Array, block: Array) -> None:
    """Add each row of `block` into that of `totals`, which has a column for each group."""
    codes = codes.astype(np.intp, copy=False)
    if totals.shape[1] > len(codes) > 0:  # where rows are in order, a block meets few of the groups
        low = codes.min()
        totals, codes = totals[:, low : codes.max() + 1], codes - low
    for sums, values in zip(totals, block, strict=True):
        if len(sums) < 4 * len(codes):  # unlike add.at, bincount lets other threads run
            sums += np.bincount(codes, values, len(sums))
        else:
            np.add.at(sums, codes, values)


def last_rows(codes: Ints, count: int) -> Ints:
    """The last row of each group; -1 for a group without rows."""
    rows = np.full(count, -1)
    for part in blocks(len(codes), _BLOCK_ROWS):
        np.maximum.at(rows, codes[part], np.arange(part.start, part.stop))
    return rows


def first_rows(codes: Ints, count: int) -> Ints:
    """The first row of each group; -1 for a group without rows."""
    rows = np.full(count, -1).view(np.uintp)  # so read, -1 is above every row
    for part in blocks(len(codes), _BLOCK_ROWS):
        np.minimum.at(rows, codes[part], np.arange(part.start, part.stop, dtype=np.uintp))
    return rows.view(np.intp)


def _ranked(keys: Sequence[Array], *, narrow: bool = False) -> tuple[Ints, Ints]:
    """`distinct_rows` by sorting."""
    order, flags = sorted_runs(keys)
    codes = np.empty(len(order), _integers_for(len(order)) if narrow else np.intp)
    parts = blocks(len(order), _BLOCK_ROWS)
    before = np.cumsum([-1, *(np.count_nonzero(flags[part]) for part in parts)])

    def number(index: int) -> None:
        codes[order[parts[index]]] = np.cumsum(flags[parts[index]]) + before[index]

    map_threads(number, range(len(parts)))
    return codes, order.compress(flags)


def _integers_for(count: int) -> type[np.signedinteger[Any]]:
    return next(kind for kind in (np.int8, np.int16, np.int32, np.int64) if count <= np.iinfo(kind).max)


def grid_slots(keys: Sequence[Array], *, narrow: bool = False) -> tuple[Ints, int] | None:
    """Whole numbers in narrow ranges need no sorting: each row's cell in their grid, and its size."""
    count, cells, digits = len(keys[0]), 1, []
    for key in keys if count else ():
        low, high = map(float, extremes(key))
        if not cells * (high - low + 1) <= 2 * count + 1024 or abs(low) >= 2**52 or has_fraction(key):
            return None
        digits.append((key, int(low), span := int(high - low) + 1))
        cells *= span
    slots = np.zeros(count, _integers_for(cells) if narrow else np.intp)

    def locate(part: slice) -> None:
        for place, (key, low, span) in enumerate(digits):
            if place:
                slots[part] *= span
            slots[part] += np.subtract(key[part], low, dtype=np.intp, casting="unsafe")

    map_threads(locate, blocks(count, _BLOCK_ROWS))
    return slots, cells if count else 0
