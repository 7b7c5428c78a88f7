"""Gathers the blocks of a field of `infile` or `infix` into a variable."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interp.data.arrow_arrays import Texts, flags_of, offsets_of, to_texts
from interp.data.files.arrow_strings import strings_of
from interp.data.files.fixed_width import Field
from interp.data.missing import MISSING
from interp.data.number_texts import parsed_texts
from interp.data.storage import narrow
from interp.data.variable import Variable
from interp.stats.scans import has_fraction

_MOST_COMPLAINTS = 20


class RawColumn:
    def __init__(self, field: Field, default_type: str) -> None:
        self.field, self.count, self.notes = field, 0, list[str]()
        self._type, self._has_fraction = field.type or default_type, False
        self._loses_digits = False
        self._texts, self._pieces = [to_texts([])], [Variable.blank("", self._type, 0)]

    def add(self, texts: Texts) -> None:
        if self._type.startswith("str"):
            self._texts.append(texts)
        elif len(texts):
            self._pieces.append(self._numbers(texts))
        self.count += len(texts)

    def variable(self) -> Variable:
        """It lets go of the blocks."""
        name, label, pieces, self._pieces = self.field.name, self.field.label, self._pieces, []
        if self._type.startswith("str"):
            return Variable.of(name, strings_of(pa.chunked_array(self._texts)), self._type, label)
        type_ = self._type
        if not self._has_fraction and self._loses_digits:
            self.notes.append(f"note: {name} is stored as double, because a float would lose digits")
            type_ = "double"
        cells = [each.array if each.type == type_ else narrow(each.coded(), type_) for each in pieces]
        return Variable.blank(name, type_, 0).but(
            stored=np.concatenate(cells), label=label, value_label=self.field.value_label
        )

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
        if self.field.type or self._has_fraction or not (abs(piece.coded() - values) > 0).any():
            return piece
        self._loses_digits |= bool((abs(piece.numbers() - values) > 0).any())
        return Variable.of("", values, "double")
