"""Takes the same rows of many long columns.

Scattered rows cost a cache miss each, so columns are first interleaved, and one miss then serves several.
"""

from collections.abc import Sequence

import numpy as np

from interp.stats.arrays import Array, Ints, blocks
from interp.stats.grouping import on_rows
from interp.stats.threads import map_threads

_ROWS_BEYOND_CACHE = 1_500_000
_BLOCK_ROWS = 1 << 14
_RECORD_SIZES = (32, 16, 8, 4, 2, 1)  # that numpy moves without a call


def is_scattered(rows: Ints, count: int) -> bool:
    """Whether `gathered` is the quicker way to these among `count` rows."""
    if count < _ROWS_BEYOND_CACHE or 2 * len(rows) < count:
        return False
    return bool(np.median(np.abs(np.diff(rows[len(rows) // 3 :][:500]))) > 100)


def gathered(columns: Sequence[Array], rows: Ints) -> list[Array]:
    """-1 takes the last. The records and `rows` together need no more memory than the columns have."""
    room = max(sum(column.itemsize for column in columns) - rows.itemsize, 8)
    limit = next(size for size in _RECORD_SIZES if size <= room)
    results = [np.empty(len(rows), column.dtype) for column in columns]
    waiting = sorted(zip(columns, results, strict=True), key=lambda pair: pair[0].itemsize)
    while waiting:
        batch, size = [], 0
        while waiting and size + waiting[-1][0].itemsize <= limit:
            batch.append(waiting.pop())
            size += batch[-1][0].itemsize
        _gather_together(batch, min(each for each in _RECORD_SIZES if each >= size), rows)
    return results


def _gather_together(pairs: list[tuple[Array, Array]], size: int, rows: Ints) -> None:
    if len(pairs) == 1:
        on_rows(pairs[0][0], rows, out=pairs[0][1])
        return
    names, kinds = [str(index) for index in range(len(pairs))], [column.dtype for column, _ in pairs]
    record = np.dtype({"names": names, "formats": kinds, "itemsize": size})
    records = np.empty(len(pairs[0][0]), record)

    def interleave(part: slice) -> None:
        for name, (column, _) in zip(names, pairs, strict=True):
            records[part][name] = column[part]

    def deal(part: slice) -> None:
        block = records.view(f"V{size}").take(rows[part], mode="wrap").view(record)
        for name, (_, result) in zip(names, pairs, strict=True):
            result[part] = block[name]

    map_threads(interleave, blocks(len(records), _BLOCK_ROWS))
    map_threads(deal, blocks(len(rows), _BLOCK_ROWS))
