"""Cuts the text of `infile` and `infix` into fields, a block of lines at a time."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interp.data.arrow_arrays import Texts, is_ascii, joined_texts, offsets_of, to_arrow, to_texts
from interp.data.files.fixed_width import Records
from interp.data.files.mapped import Content, line_blocks, release

_FREE_FIELD = re.compile(r'\s*(?:"([^"]*)"|\'([^\'\n]*)\'|([^\s,]+)|(?=,))[ \t]*,?')
_BLOCK_BYTES = 1 << 20


def free_words(content: Content) -> Iterator[Texts]:
    """Values follow one another, whatever the lines."""
    for block in _blocks(content, binds_quotes=True):
        if any(mark in block for mark in b"\"',"):
            yield to_texts(list(map("".join, _FREE_FIELD.findall(block.decode()))))
        else:
            split = pc.ascii_split_whitespace if block.isascii() else pc.utf8_split_whitespace
            words = split(_one_text(block)).flatten()
            yield words.take(to_arrow(np.flatnonzero(np.diff(offsets_of(words)))))


def record_texts(content: Content, records: Records) -> Iterator[list[Texts]]:
    """For each block of whole records, every field's texts."""
    lines, unwanted = to_texts([]), records.first_line
    for block in _blocks(content, binds_quotes=False):
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n")
        lines = pa.concat_arrays([lines, pc.split_pattern(_one_text(block), "\n").flatten()])
        lines, unwanted = lines[unwanted:], max(unwanted - len(lines), 0)
        count = len(lines) // records.lines
        yield list(_field_texts(lines, count, records))
        lines = lines[count * records.lines :]


def _field_texts(lines: Texts, count: int, records: Records) -> Iterator[Texts]:
    ends: int | list[int] = 0  # they differ between records only after a word of no fixed width
    cut = pc.binary_slice if is_ascii(lines) else pc.utf8_slice_codeunits
    for field in records.fields:
        own = (
            lines.take(to_arrow(np.arange(count) * records.lines + field.line))
            if records.lines > 1
            else lines
        )
        ends = ends if field.start is None else field.start
        if field.width and isinstance(ends, int):
            start, ends = ends + field.skip, ends + field.skip + field.width
            texts = cut(own.view(pa.large_binary()) if cut is pc.binary_slice else own, start, ends)
            yield pc.utf8_trim_whitespace(texts.view(pa.large_string()))
            continue
        starts = [ends + field.skip] * count if isinstance(ends, int) else [end + field.skip for end in ends]
        if field.width:
            ends = [start + field.width for start in starts]
            pieces = zip(own.to_pylist(), starts, ends, strict=True)
            yield to_texts([line[start:end].strip() for line, start, end in pieces])
        else:
            words = list(map(_FREE_FIELD.match, own.to_pylist(), starts))
            ends = [word.end() if word else start for word, start in zip(words, starts, strict=True)]
            yield to_texts(["".join(word.groups("")) if word else "" for word in words])


def _blocks(content: Content, *, binds_quotes: bool) -> Iterator[bytes]:
    pending, is_open = list[bytes](), False
    for part in line_blocks(content, _BLOCK_BYTES):
        pending.append(content[part])
        release(content, part)
        is_open ^= binds_quotes and bool(pending[-1].count(b'"') % 2)
        if not is_open or part.stop == len(content):
            yield b"".join(pending)
            pending.clear()


def _one_text(block: bytes) -> Texts:
    return joined_texts(np.array([0, len(block)]), block)
