"""Writes delimited text, a block of rows at a time."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interp.data.arrow_arrays import Texts, bytes_of, to_texts
from interp.data.missing import missing_name
from interp.data.number_texts import respelled, shortest_texts
from interp.data.packed_strings import PackedStrings
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.stats.arrays import blocks
from interp.stats.threads import core_count, map_threads

_BLOCK_ROWS = 1 << 15


def write_delimited(columns: Sequence[Variable | Strings], delimiter: str, file: BinaryIO) -> None:
    """Strings are written as they are. Numbers get the fewest digits that read back to the same value."""
    ready = [PackedStrings.like(each) if isinstance(each, Strings) else each for each in columns]
    separator, newline, nothing = to_texts([delimiter, "\n", ""])

    def lines_of(part: slice) -> Any:
        fields = [
            _numbers(each, part) if isinstance(each, Variable) else each[part].in_rows() for each in ready
        ]
        fields[-1] = pc.binary_join_element_wise(fields[-1], newline, nothing)
        return bytes_of(pc.binary_join_element_wise(*fields, separator))

    parts = blocks(len(columns[0]), _BLOCK_ROWS)
    for run in blocks(len(parts), 2 * core_count()):  # few blocks of text are held at once
        file.writelines(map_threads(lines_of, parts[run], least=2))
        pa.default_memory_pool().release_unused()  # or it keeps what each finished thread has freed


def _numbers(variable: Variable, part: slice) -> Texts:
    missing = variable.missing(part)
    present = np.where(missing, 0, variable.array[part])
    return respelled(shortest_texts(present), present == 0, variable.coded(part), _zero_or_missing)


def _zero_or_missing(value: float) -> str:
    return missing_name(value).removesuffix(".") if value else "0"
