"""Columns of strings from Arrow, in the form that suits them."""

from typing import Any

import numpy as np
import pyarrow as pa

from interp.data.arrow_arrays import Texts, cut, joined_texts, numbers_of, to_arrow, to_text
from interp.data.strings import Strings, seldom_repeats
from interp.stats.arrays import Array, blocks
from interp.stats.threads import map_threads

_BLOCK_BYTES = 1 << 19


def strings_of(column: Any) -> Strings:
    """A chunked array of large or dictionary-encoded strings, in which null counts as empty."""
    if not pa.types.is_dictionary(column.type):
        from interp.data.packed_strings import PackedStrings

        texts = (column.fill_null(to_text("")) if column.null_count else column).combine_chunks()
        if seldom_repeats(len(texts), lambda rows: texts.take(to_arrow(rows)).to_pylist()):
            return PackedStrings.of_texts(texts)
        encoded = texts.dictionary_encode()
    else:
        encoded = column.unify_dictionaries().combine_chunks()
    if not len(encoded):
        return Strings.of([])
    return Strings(numbers_of(encoded.indices, "i4"), np.array(encoded.dictionary.to_pylist(), object))


def packed_cells(cells: Array, is_ascii: bool) -> Strings | None:
    """From fixed-width cells whose texts end at a zero. None unless they are UTF-8."""
    from interp.data.packed_strings import Packed, PackedStrings

    if is_ascii:  # many columns of a file are never read
        return PackedStrings(len(cells), lambda: Packed(_texts_in(cells)))
    try:
        (texts := _texts_in(cells)).validate(full=True)
    except pa.ArrowInvalid:
        return None
    return PackedStrings.of_texts(texts)


def _texts_in(cells: Array) -> Texts:
    width, lengths = cells.itemsize, np.empty(len(cells), np.int64)

    def measure(part: slice) -> None:
        is_zero = cells[part].view(np.uint8).reshape(-1, width) == 0
        firsts = is_zero.argmax(axis=1)
        lengths[part] = firsts + width * ((firsts == 0) & ~is_zero[:, 0])

    map_threads(measure, blocks(len(cells), max(_BLOCK_BYTES // width, 1)))
    whole = joined_texts(np.arange(len(cells) + 1) * width, cells)
    return whole if lengths.min() == width else cut(whole, 0 * lengths, lengths)
