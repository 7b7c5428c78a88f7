"""Arrays to and from Arrow. They go by its buffers, since its own conversions import pandas."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from interp.data.missing import MISSING
from interp.stats.arrays import Array, Floats, Ints, Mask

Texts: TypeAlias = Any  # an Arrow array of large strings, without nulls


def to_arrow(values: Array) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def numbers_of(array: Any, dtype: str = "i8") -> Array:
    """Read only."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[array.offset :]


def flags_of(array: Any, buffer: int = 1) -> Mask:
    """Buffer 0 tells which values are not null."""
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer] or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def doubles_of(column: Any, null: float = MISSING) -> Floats:
    """A chunked array of doubles."""
    values, start = np.empty(len(column)), 0
    for chunk in filter(len, column.chunks):
        part = values[start : start + len(chunk)]
        part[:] = numbers_of(chunk, "f8")
        if chunk.null_count:
            part[~flags_of(chunk, 0)] = null
        start += len(chunk)
    return values


def to_texts(values: Sequence[str]) -> Texts:
    joined = "".join(values)
    sized: Sequence[Any] = values if joined.isascii() else [each.encode(errors="replace") for each in values]
    offsets = np.zeros(len(values) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, sized), np.int64, len(values)), out=offsets[1:])
    return joined_texts(offsets, joined.encode(errors="replace"))


def to_text(value: str) -> Any:
    return to_texts([value])[0]


def joined_texts(offsets: Ints, content: Any) -> Texts:
    """The stretches of some UTF-8 between `offsets`."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def offsets_of(texts: Texts) -> Ints:
    """Where each text begins in the array's buffer, and where the last ends."""
    return np.frombuffer(texts.buffers()[1], np.int64)[texts.offset : texts.offset + len(texts) + 1]


def bytes_of(texts: Texts) -> Array:
    """All of them, end to end."""
    offsets = offsets_of(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def is_ascii(texts: Texts) -> bool:
    return bool(bytes_of(texts).max(initial=0) < 128)


def cut(texts: Texts, starts: Ints, stops: Ints) -> Texts:
    """Of each text, the bytes from a start to a stop that lie within it."""
    offsets, bounds = offsets_of(texts), np.empty(2 * len(texts) + 1, np.int64)
    bounds[0:-1:2], bounds[1::2], bounds[-1] = offsets[:-1] + starts, offsets[:-1] + stops, offsets[-1]
    # The wanted pieces alternate with the gaps between them.
    return joined_texts(bounds, texts.buffers()[2] or b"").take(to_arrow(np.arange(0, 2 * len(texts), 2)))
