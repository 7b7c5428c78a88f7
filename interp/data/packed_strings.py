"""A long column in which few strings repeat, held in Arrow's buffers so that work on it needs no Python."""

import operator
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interp.data.arrow_arrays import (
    Texts,
    bytes_of,
    flags_of,
    numbers_of,
    offsets_of,
    to_arrow,
    to_text,
    to_texts,
)
from interp.data.strings import WIDEST_SORTED_AS_WORDS, Strings, seldom_repeats
from interp.stats.arrays import Array, Mask, Rows, blocks
from interp.stats.grouping import group_codes
from interp.stats.scans import select
from interp.stats.threads import map_threads

_BLOCK_TEXTS = 1 << 16
_COMPARISONS = {
    operator.eq: pc.equal,
    operator.ne: pc.not_equal,
    operator.lt: pc.less,
    operator.le: pc.less_equal,
    operator.gt: pc.greater,
    operator.ge: pc.greater_equal,
}


class Packed(NamedTuple):
    texts: Texts  # they may repeat, and some may belong to no row
    places: Array | None = None  # each row's text; None if they are in step

    def on_rows(self, by_text: Array) -> Array:
        return by_text if self.places is None else by_text.take(self.places)


class PackedStrings(Strings):
    """The codes and pool of `Strings` are made only if something asks for them."""

    is_packed = True

    def __init__(self, count: int, load: Callable[[], Packed]) -> None:
        """`load` is called when the strings are first read."""
        self._count, self._load = count, load

    @classmethod
    def of_texts(cls, texts: Texts, places: Array | None = None) -> "PackedStrings":
        return cls(len(texts if places is None else places), lambda: Packed(texts, places))

    @classmethod
    def of_pieces(cls, pieces: list[Texts], places: Array | None = None) -> "PackedStrings":
        return cls.of_texts(pa.concat_arrays(pieces), places)

    @classmethod
    def like(cls, column: Strings) -> "PackedStrings":
        if isinstance(column, PackedStrings):
            return column
        column = column.compact()
        return cls.of_texts(to_texts(column.pool.tolist()), column.codes)

    @classmethod
    def joined(cls, columns: Sequence[Strings]) -> "PackedStrings":
        parts = [cls.like(column).used for column in columns]
        texts = pa.concat_arrays([part.texts for part in parts])
        if all(part.places is None for part in parts):
            return cls.of_texts(texts)
        starts = np.cumsum([0, *(len(part.texts) for part in parts)]).tolist()
        numbers = [
            np.arange(start, start + len(part.texts)) for start, part in zip(starts, parts, strict=False)
        ]
        return cls.of_texts(texts, np.concatenate(list(map(Packed.on_rows, parts, numbers))))

    @cached_property
    def _held(self) -> Packed:
        held = self._load()
        self._load = lambda: held  # frees what it was made from
        return held

    @property
    def used(self) -> Packed:
        """With no more texts than rows, so that work on the texts is never the longer way."""
        return Packed(self.in_rows()) if len(self._held.texts) > len(self) else self._held

    def in_rows(self) -> Texts:
        texts, places = self._held
        return texts if places is None else texts.take(to_arrow(places))

    def mapped(self, kernel: Callable[[Texts], Texts]) -> "PackedStrings":
        texts, places = self.used
        return self.of_pieces(in_blocks(kernel, texts), places)

    def measured(self, kernel: Callable[[Texts], Array]) -> Array:
        used = self.used
        return used.on_rows(np.concatenate(in_blocks(kernel, used.texts)))

    @cached_property
    def _parts(self) -> tuple[Array, Array]:  # type: ignore[override]
        used = self.used
        encoded = used.texts.dictionary_encode()
        return used.on_rows(numbers_of(encoded.indices, "i4")), np.array(
            encoded.dictionary.to_pylist(), object
        )

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings, self._parts

    def __getitem__(self, rows: Rows | Mask) -> "PackedStrings":
        texts, places = self._held
        if places is None and isinstance(rows, slice):
            return self.of_texts(texts[rows])
        if places is None and isinstance(rows, np.ndarray) and rows.dtype != bool:
            return self.with_cells(rows % len(self) if rows.min(initial=0) < 0 else rows.copy())
        return self.with_cells(select(self.cells, rows))

    @property
    def cells(self) -> Array:
        return np.arange(len(self), dtype=np.int32) if self._held.places is None else self._held.places

    def with_cells(self, cells: Array) -> "PackedStrings":
        return self.of_texts(self._held.texts, cells)

    def at(self, row: int) -> str:
        texts, places = self._held
        return str(texts[int(row if places is None else places[row])].as_py())

    def tolist(self) -> list[str]:
        values: list[str] = self.in_rows().to_pylist()
        return values

    def listed(self) -> tuple[Array, list[str]]:
        texts, places = self.used
        if not seldom_repeats(len(texts), lambda rows: texts.take(to_arrow(rows)).to_pylist()):
            return super().listed()
        return np.arange(len(texts)) if places is None else places, texts.to_pylist()

    def characters(self) -> str:
        return str(bytes_of(self.used.texts).data, "utf-8")

    def put(self, rows: Rows, values: Strings) -> Strings:
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(values))
        return self.joined([self, values])[order]

    def compare(self, test: Callable[[Any, Any], Any], other: "Strings | str") -> Mask:
        if isinstance(other, str):
            return self.measured(lambda texts: flags_of(_COMPARISONS[test](texts, to_text(other))))
        return flags_of(_COMPARISONS[test](self.in_rows(), self.like(other).in_rows()))

    def ranks(self) -> Array:
        return self._ranks

    @cached_property
    def _ranks(self) -> Array:
        used = self.used
        lengths = np.diff(offsets_of(used.texts))
        if (width := int(lengths.max(initial=0))) > WIDEST_SORTED_AS_WORDS or not width:
            return used.on_rows(numbers_of(pc.rank(used.texts, tiebreaker="dense")))
        words = _padded(used.texts, -(-width // 4) * 4).view(">u4").reshape(len(lengths), -1)
        return used.on_rows(group_codes([*words.T, lengths])[0])

    @cached_property
    def width(self) -> int:
        texts, places = self._held
        offsets = offsets_of(texts)
        lengths = np.diff(offsets) if places is None else offsets[1:].take(places) - offsets.take(places)
        return int(lengths.max(initial=0))

    def fixed_width(self, width: int) -> Callable[[slice], Array]:
        return lambda part: _padded(self[part].in_rows(), width)


def in_blocks(kernel: Callable[[Texts], Any], texts: Texts) -> list[Any]:
    parts = blocks(len(texts), _BLOCK_TEXTS) or [slice(0, 0)]
    return map_threads(lambda part: kernel(texts[part]), parts, least=2)


def _padded(texts: Texts, width: int) -> Array:
    """None is longer than `width` bytes."""
    return bytes_of(pc.ascii_rpad(texts, width, "\0")).view(f"S{width}")
