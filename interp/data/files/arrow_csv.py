"""Reads large regular delimited files through Arrow, a block of lines to a thread."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from interp.data.arrow_arrays import bytes_of
from interp.data.files.arrow_strings import strings_of
from interp.data.files.fields import MAX_EXACT_INTEGER, numeric_variable
from interp.data.files.mapped import Content, line_blocks, release
from interp.data.storage import NUMERIC_TYPES, narrow
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.stats.arrays import Array, Floats
from interp.stats.threads import map_threads

# What the first rows of a column hold: small fractions, other numbers, or text that repeats or does not.
Kind = Literal["numbers", "fractions", "repeated", "distinct"]
_TYPES = {"repeated": pa.dictionary(pa.int32(), pa.string()), "distinct": pa.large_string()}
_BLOCK_BYTES = 1 << 22
_LEAST_COLUMN_BYTES = 1 << 12  # in a block, since each costs some calls


class _Irregular(Exception):
    pass


class _Block(NamedTuple):
    lines: slice
    skip: int


def read_csv_columns(
    content: Content, delimiter: str, skip: int, kinds: list[Kind], fractional: str
) -> list[Variable | Strings] | None:
    """Unnamed variables for the columns that hold only plain numbers, and strings for the rest.

    None if the rows differ in length, a quote has no partner, or a field spans lines, as two stray quotes
    would make it.
    """
    parts = line_blocks(content, max(_BLOCK_BYTES, _LEAST_COLUMN_BYTES * len(kinds)))
    blocks = [_Block(part, 0 if part.start else skip) for part in parts]
    reader = _Reader(content, delimiter, len(kinds), fractional)
    try:
        pieces = reader.pieces(blocks, dict(enumerate(kinds)))
        if unread := [index for index, column in pieces.items() if any(each is None for each in column)]:
            pieces |= reader.pieces(blocks, dict.fromkeys(unread, "repeated"))
    except (pa.ArrowInvalid, _Irregular):
        return None

    def finished(index: int) -> Variable | Strings:
        column = pieces.pop(index)
        if not isinstance(column[0], np.ndarray):
            return strings_of(pa.chunked_array(column))
        if kinds[index] == "fractions":
            return Variable.of_narrow("", fractional, np.concatenate(column))
        type_ = numeric_variable("", np.concatenate(list(map(_telling, column))), fractional).type
        return Variable.blank("", type_, 0).with_cells(
            np.concatenate([narrow(each.astype(float, copy=False), type_) for each in column])
        )

    return map_threads(finished, range(len(kinds)), least=2)


class _Reader:
    def __init__(self, content: Content, delimiter: str, width: int, fractional: str) -> None:
        self._content, self._delimiter, self._fractional = content, delimiter, fractional
        self._names = [str(index) for index in range(width)]

    def pieces(self, blocks: list[_Block], kinds: dict[int, Kind]) -> dict[int, list[Any]]:
        """For each column, a piece from each block; None where it does not hold what was expected."""
        found = map_threads(lambda block: self._pieces_of(block, kinds), blocks, least=2)
        return {index: [each[index] for each in found] for index in kinds}

    def _pieces_of(self, block: _Block, kinds: dict[int, Kind]) -> dict[int, Any]:
        is_quoted = self._content.find(b'"', block.lines.start, block.lines.stop) >= 0
        if is_quoted and self._content[block.lines].count(b'"') % 2:
            raise _Irregular
        types = {index: _TYPES.get(kind, pa.float64()) for index, kind in kinds.items()}
        try:
            arrays = self._parsed(block, types, is_quoted)
        except pa.ArrowInvalid:  # some column has stopped being numeric
            texts = self._parsed(block, dict.fromkeys(types, pa.string()), is_quoted, nulls=True)
            types = {
                each: types[each] for each in types if kinds[each] in _TYPES or _are_numbers(texts[each])
            }
            arrays = self._parsed(block, types, is_quoted) if types else {}
        release(self._content, block.lines)
        if is_quoted and any(_spans_lines(arrays[index]) for index in arrays if kinds[index] in _TYPES):
            raise _Irregular
        for kind in ("numbers", "fractions"):
            if chosen := [index for index in arrays if kinds[index] == kind]:
                arrays.update(
                    zip(chosen, self._numbers([arrays[each] for each in chosen], kind), strict=True)
                )
        return dict.fromkeys(kinds) | arrays

    def _parsed(
        self, block: _Block, types: dict[int, Any], is_quoted: bool, nulls: bool = False
    ) -> dict[int, Any]:
        lines = pa.py_buffer(self._content)[block.lines]
        named = {self._names[index]: type_ for index, type_ in types.items()}
        table = csv.read_csv(
            pa.BufferReader(lines),
            csv.ReadOptions(
                column_names=self._names, skip_rows=block.skip, block_size=len(lines) + 1, use_threads=False
            ),
            csv.ParseOptions(
                delimiter=self._delimiter, quote_char=is_quoted and '"', newlines_in_values=is_quoted
            ),
            csv.ConvertOptions(
                column_types=named,
                include_columns=list(named),
                null_values=["", "."],
                strings_can_be_null=nulls,
                check_utf8=False,
            ),
        )
        whole = (each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in table.columns)
        return dict(zip(types, whole, strict=True))

    def _numbers(self, arrays: list[Any], kind: str) -> list[Array | None]:
        """With NaN for missing, and as floats if that loses nothing that is wanted.

        Arrow also accepts `nan` and `inf`, and rounds long identifiers; those columns need their text.
        """
        batch = pa.RecordBatch.from_arrays(arrays, self._names[: len(arrays)])
        values = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
        lows, highs = values.min(axis=1, initial=0), values.max(axis=1, initial=0)
        sizes = np.maximum(-lows, highs)
        for row in np.flatnonzero(np.isnan(sizes)).tolist():
            if np.count_nonzero(np.isnan(values[row])) == arrays[row].null_count:
                sizes[row] = np.fmax.reduce(np.abs(values[row]), initial=0)
        short = values.astype(np.float32)
        if kind == "fractions":
            is_plain = sizes < NUMERIC_TYPES["long"].missing  # larger ones may change the column's type
            is_short = np.full(len(arrays), self._fractional == "float")
        else:
            is_plain, is_short = sizes < MAX_EXACT_INTEGER, ~(np.abs(short - values) > 0).any(axis=1)
        return [
            (short if is_short[row] else values)[row].copy() if is_plain[row] else None
            for row in range(len(arrays))
        ]


def _telling(values: Array) -> Floats:
    """A few that need the same type as all: the extremes of the whole numbers, and one fraction."""
    is_fraction = np.floor(values) < values
    wholes = values[~is_fraction] if is_fraction.any() else values
    ends = [pick.reduce(wholes, initial=0) for pick in (np.fmin, np.fmax)]
    return np.append(np.array(ends, float), values[is_fraction][:1])


def _are_numbers(texts: Any) -> bool:
    try:
        texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True


def _spans_lines(array: Any) -> bool:
    content = bytes_of(getattr(array, "dictionary", array).cast(pa.large_string()))
    return bool(((content == ord("\n")) | (content == ord("\r"))).any())
