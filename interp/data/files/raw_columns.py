"""Gathers the blocks of a field of `infile` or `infix` into a variable."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interp.data.arrow_arrays import Texts, flags_of, offsets_of, to_texts
from interp.data.files.arrow_strings import strings_of
from interp.data.files.fixed_width import Field
from interp.data.missing import MISSING
from interp.data.number_texts import parsed_texts
from interp.data.variable import Variable
from interp.stats.arrays import Floats
from interp.stats.scans import has_fraction

_MOST_COMPLAINTS = 20


class RawColumn:
    def __init__(self, field: Field, default_type: str) -> None:
        self.field, self.count, self.notes = field, 0, list[str]()
        self._type, self._has_fraction = field.type or default_type, False
        self._loses_digits = False
        self._texts, self._cells = [to_texts([])], bytearray()  # which grows where it is
        self._inexact: list[tuple[int, Floats]] = []  # blocks that the type would change, by their first row

    def add(self, texts: Texts) -> None:
        if self._type.startswith("str"):
            self._texts.append(texts)
        elif len(texts):
            self._cells += self._numbers(texts).array.tobytes()
        self.count += len(texts)

    def variable(self) -> Variable:
        name, label = self.field.name, self.field.label
        if self._type.startswith("str"):
            return Variable.of(name, strings_of(pa.chunked_array(self._texts)), self._type, label)
        blank = Variable.blank(name, self._type, 0).but(label=label, value_label=self.field.value_label)
        variable = blank.with_cells(np.frombuffer(self._cells, blank.array.dtype))
        if self._has_fraction or not self._loses_digits:
            return variable
        self.notes.append(f"note: {name} is stored as double, because a float would lose digits")
        values = variable.coded()
        for start, exact in self._inexact:
            values[start : start + len(exact)] = exact
        return variable.with_values(values, "double")

    def _numbers(self, texts: Texts) -> Variable:
        values = parsed_texts(texts)
        values[np.diff(offsets_of(texts)) == 0] = MISSING
        if self.field.decimals:
            values[~flags_of(pc.match_substring(texts, ".")) & (values < MISSING)] /= (
                10.0**self.field.decimals
            )
        for row in np.flatnonzero(np.isnan(values))[: _MOST_COMPLAINTS - len(self.notes)].tolist():
            place = f"{self.field.name}[{self.count + row + 1}]"
            self.notes.append(f"'{texts[row].as_py()}' cannot be read as a number for {place}")
        piece = Variable.of("", values, self._type)
        self._has_fraction = self._has_fraction or has_fraction(values)
        if not (self.field.type or self._has_fraction) and (abs(piece.coded() - values) > 0).any():
            self._inexact.append((self.count, values))
            self._loses_digits |= bool((abs(piece.numbers() - values) > 0).any())
        return piece
