"""A long file as bytes that are in memory only while they are being read."""

import mmap
import sys
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np

from interp.data.files.text import decode
from interp.stats.arrays import blocks
from interp.stats.threads import map_threads

Content: TypeAlias = bytes | mmap.mmap

_BYTES_WORTH_MAPPING = 1 << 19
_BLOCK_BYTES = 1 << 22


def utf8_of(path: Path, encoding: str | None = None) -> Content:
    with path.open("rb") as file:
        is_long = path.stat().st_size > _BYTES_WORTH_MAPPING
        raw = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_long else file.read()

    def is_ascii(part: slice) -> bool:
        highest = np.frombuffer(raw, np.uint8)[part].max()
        release(raw, part)
        return bool(highest < 128)

    if not encoding and all(map_threads(is_ascii, blocks(len(raw), _BLOCK_BYTES))):
        return raw
    return decode(raw[:], encoding).encode()


def release(content: Content, part: slice) -> None:
    """Or a mapped file would count as this process's memory, beside the data."""
    if sys.platform != "win32" and isinstance(content, mmap.mmap):
        content.madvise(mmap.MADV_DONTNEED, part.start - part.start % mmap.PAGESIZE, part.stop - part.start)


def line_blocks(content: Content, size: int) -> list[slice]:
    """Stretches of whole lines, of at least so many bytes."""
    cuts = [0]
    while cuts[-1] < len(content):
        cuts.append(content.find(b"\n", cuts[-1] + size) + 1 or len(content))
        release(content, slice(cuts[-2], cuts[-1]))  # the system maps far more than was searched
    return [slice(start, stop) for start, stop in pairwise(cuts)]
