"""Reads .dta files of releases 102 to 119."""

import mmap
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from interp.data.dataset import Dataset
from interp.data.files.dta_layout import BINARY_STRL, NUMERIC_CODES, STRL_CODE, layout_of
from interp.data.files.mapped import release
from interp.data.files.text import decode
from interp.data.formats import parse_format
from interp.data.missing import MISSING
from interp.data.storage import (
    INTEGER_TYPES,
    MAX_STR_WIDTH,
    NUMERIC_TYPES,
    common_type,
    default_format,
    smallest_type,
    string_type,
    string_width,
    widen,
)
from interp.data.strings import DeferredStrings, Strings, seldom_repeats
from interp.data.variable import Variable
from interp.errors import StataError
from interp.stats.arrays import Array, blocks
from interp.stats.threads import map_threads

_OLD_RELEASES = (102, 103, 104, 105, 108, 110, 111, 113, 114, 115)
_BLOCK_BYTES = 1 << 20
_ROWS_WORTH_ARROW = 100_000


class _DamageError(ValueError):
    """Its message is fit to show."""


def read_dta(path: Path) -> Dataset:
    with path.open("rb") as file:
        try:
            # Not closed here: arrays in a failure's traceback may still view it. It goes with the last view.
            return _Reader(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).dataset()
        except (ValueError, LookupError, OverflowError) as fault:
            hint = str(fault) if isinstance(fault, _DamageError) else "it is empty or damaged"
            raise StataError(610, f"file {path.name} not Stata format", hint=hint) from None


def _decode(raw: bytes) -> str:
    """Releases before 118 name no encoding; most hold Windows-1252, though some programs write UTF-8."""
    return decode(raw.partition(b"\0")[0])


def _decode_column(raw: Array) -> Strings:
    if len(raw) < _ROWS_WORTH_ARROW:
        distinct, codes = np.unique(raw, return_inverse=True)
    else:
        import pyarrow as pa

        buffers = [None, pa.py_buffer(raw)]
        encoded = pa.Array.from_buffers(pa.binary(raw.itemsize), len(raw), buffers).dictionary_encode()
        distinct = np.frombuffer(encoded.dictionary.buffers()[1], raw.dtype, len(encoded.dictionary))
        codes = np.asarray(np.from_dlpack(encoded.indices), np.int32)
    cells = distinct.view(np.uint8)
    texts = distinct.tolist()
    if np.count_nonzero(cells) != np.strings.str_len(distinct).sum():  # leftovers after the end of a text
        texts = [text.partition(b"\0")[0] for text in texts]
    return Strings.of(decode(b"\0".join([b"", *texts])).split("\0")[1:])[codes]


def _with_valid_format(variable: Variable) -> Variable:
    """Other programs leave the format empty, or give a string that of a number."""
    with suppress(StataError):
        if (parse_format(variable.format).kind == "s") == variable.is_string:
            return variable
    is_business_date = variable.format.startswith("%tb")  # unimplemented, but it must survive `save`
    return variable if is_business_date else variable.but(format=default_format(variable.type))


def _wide_enough(variable: Variable) -> Variable:
    stored = variable.stored
    if type(stored) is Strings and variable.type != "strL" and stored.width > string_width(variable.type):
        return variable.but(type=string_type(stored.width))
    return variable


def _with_modern_integers(variable: Variable) -> Variable:
    """Before release 113 only a type's largest integer was missing, so others may need a wider type."""
    if variable.type not in INTEGER_TYPES or not variable.has_missing:
        return variable
    values = np.where(
        variable.array == np.iinfo(variable.array.dtype).max, MISSING, variable.array.astype(float)
    )
    return variable.with_values(values, common_type(variable.type, smallest_type(values)))


class _Reader:
    def __init__(self, content: mmap.mmap) -> None:
        self.content = content
        self.position = 0
        self.tagged = content[:11] == b"<stata_dta>"
        self.release = int(content[28:31]) if self.tagged else content[0]
        if self.release not in ((117, 118, 119) if self.tagged else _OLD_RELEASES):
            raise _DamageError("it is not a .dta file of release 102 to 119")
        big = content[52:55] == b"MSF" if self.tagged else content[1] == 1
        self.order: Literal["big", "little"] = "big" if big else "little"
        self.prefix = ">" if big else "<"
        self.layout = layout_of(self.release)
        self._gapped: set[int] = set()  # the columns of floats and doubles that have missing values

    def dataset(self) -> Dataset:
        width, nobs, label, timestamp = self._header()
        types = self._types(width)
        names = self._texts("varnames", width, self.layout.name)
        self._enter("sortlist")
        sort_list = self._numbers(f"u{self.layout.variable_count}", width + 1).tolist()
        formats = self._texts("formats", width, self.layout.format)
        value_labels = self._texts("value_label_names", width, self.layout.name)
        labels = self._texts("variable_labels", width, self.layout.label)
        characteristics = self._characteristics()
        columns = self._columns(types, nobs)
        if len(set(names) - {""}) < width:
            raise _DamageError("a variable has no name, or that of another")
        variables = map(Variable, names, types, columns, formats, labels, value_labels)
        variables = map(self._with_known_gaps, range(width), variables)
        variables = map(_with_valid_format, map(_wide_enough, variables))
        data = Dataset(map(_with_modern_integers, variables) if self.release < 113 else variables, nobs)
        for owner, name, text in characteristics:
            data.set_characteristic(owner, name, text)
        data.label, data.timestamp = label, timestamp.strip()
        data.sorted_by = tuple(names[number - 1] for number in sort_list[: [*sort_list, 0].index(0)])
        data.value_labels.update(self._value_labels())
        return data

    def _header(self) -> tuple[int, int, str, str]:
        self.position = 0 if self.tagged else 4
        self._enter("K")
        width = self._integer(self.layout.variable_count)
        self._enter("N")
        nobs = self._integer(self.layout.row_count)
        if not self.tagged:
            return width, nobs, self._text(self.layout.label), self._text(18 if self.release >= 105 else 0)
        self._enter("label")
        label = self._text(self._integer(1 if self.release == 117 else 2))
        self._enter("timestamp")
        return width, nobs, label, self._text(self._integer(1))

    def _types(self, width: int) -> list[str]:
        self._enter("variable_types")
        codes = self._numbers("u2" if self.tagged else "u1", width).tolist()
        if self.tagged:
            known, offset = {**NUMERIC_CODES, STRL_CODE: "strL"}, 0
        elif self.release >= 111:
            known, offset = dict(enumerate(NUMERIC_TYPES, 251)), 0
        else:
            known, offset = {ord(name[0]): name for name in NUMERIC_TYPES}, 127
        if not all(code in known or 0 < code - offset <= MAX_STR_WIDTH for code in codes):
            raise _DamageError("it has an unknown storage type")
        return [known.get(code, f"str{code - offset}") for code in codes]

    def _characteristics(self) -> list[tuple[str, str, str]]:
        self._enter("characteristics")
        found = []
        while self.release >= 105:
            present = self._accept(b"<ch>") if self.tagged else self._integer(1)
            size = self._integer(4 if self.release >= 110 else 2) if present or not self.tagged else 0
            if not present:
                break
            entry, width = self._bytes(size), self.layout.name
            found.append(
                (_decode(entry[:width]), _decode(entry[width : 2 * width]), _decode(entry[2 * width :]))
            )
            self._accept(b"</ch>")
        return found

    def _columns(self, types: list[str], nobs: int) -> list[Array | Strings]:
        self._enter("data")
        kinds = [
            NUMERIC_TYPES[each].dtype
            if each in NUMERIC_TYPES
            else "u8"
            if each == "strL"
            else f"S{string_width(each)}"
            for each in types
        ]
        record = np.dtype([(str(index), self.prefix + kind) for index, kind in enumerate(kinds)])
        start = self.position
        records: Array = self._numbers(record, nobs) if types else np.zeros(0)
        columns = [np.empty(nobs, kind) for kind in kinds]

        def copy(part: slice) -> None:
            block = records[part]
            for index, column in enumerate(columns):
                column[part] = block[str(index)]
                if column.dtype.kind == "f" and self._mend_missing(column[part], types[index]):
                    self._gapped.add(index)
            self._release(start + part.start * record.itemsize, start + part.stop * record.itemsize)

        map_threads(copy, blocks(len(records), max(_BLOCK_BYTES // max(record.itemsize, 1), 4096)))
        long_strings = self._long_strings()
        return [
            self._finished(column, type_, long_strings) for column, type_ in zip(columns, types, strict=True)
        ]

    def _release(self, start: int, stop: int) -> None:
        if stop - start >= _BLOCK_BYTES // 2:
            release(self.content, slice(start, stop))

    def _mend_missing(self, values: Array, type_: str) -> bool:
        """Whether any is missing. Old releases had another code for `.`, and other programs write NaN."""
        spec = NUMERIC_TYPES[type_]
        if self.release <= 105 and type_ == "double":
            values[values == 2.0**333] = spec.missing
        last_code, highest = spec.missing + 26 * spec.step, values.max()
        if spec.lowest <= values.min() <= highest <= last_code:
            return bool(highest >= spec.missing)
        values[~((spec.lowest <= values) & (values <= last_code))] = spec.missing
        return True

    def _with_known_gaps(self, index: int, variable: Variable) -> Variable:
        return variable.knowing(index in self._gapped) if variable.type in ("float", "double") else variable

    def _finished(self, column: Array, type_: str, long_strings: dict[int, str]) -> Array | Strings:
        if type_ == "strL":
            distinct, codes = np.unique(column, return_inverse=True)
            return Strings.of(long_strings[key] for key in distinct.tolist())[codes]
        if type_ not in NUMERIC_TYPES:
            is_ascii = column.view(np.uint8).max(initial=0) < 128
            if seldom_repeats(len(column), lambda rows: column[rows].tolist()):
                from interp.data.files.arrow_strings import packed_cells

                if (packed := packed_cells(column, is_ascii)) is not None:
                    return packed
            if not is_ascii:  # in UTF-8 these may outgrow their type
                return _decode_column(column)
            return DeferredStrings(len(column), partial(_decode_column, column))
        return column

    def _long_strings(self) -> dict[int, str]:
        """Each strL, by the eight bytes that refer to it."""
        self._enter("strls")
        texts, share = {0: ""}, self.layout.strl_variable
        while self.tagged and self._accept(b"GSO"):
            variable, row = self._integer(4), self._integer(self.layout.row_count)
            key = variable.to_bytes(share, self.order) + row.to_bytes(8 - share, self.order)
            is_binary, content = self._integer(1) == BINARY_STRL, self._bytes(self._integer(4))
            texts[int.from_bytes(key, self.order)] = decode(content) if is_binary else _decode(content)
        return texts

    def _value_labels(self) -> dict[str, dict[float, str]]:
        self._enter("value_labels")
        tables = {}
        while self._accept(b"<lbl>") if self.tagged else self.position < len(self.content):
            if self.release < 108:
                count, name = self._integer(2), self._text(10)
                values = self._numbers("i2", count).astype(float)
                texts = [self._text(8) for _ in range(count)]
            else:
                self._bytes(4)
                name = self._text(self.layout.name + 3)
                count, size = self._integer(4), self._integer(4)
                offsets = self._numbers("u4", count).tolist()
                values = widen(self._numbers("i4", count), "long")
                pool = self._bytes(size) + b"\0"
                texts = [_decode(pool[offset : pool.index(0, offset)]) for offset in offsets]
            tables[name] = dict(zip(values.tolist(), texts, strict=True))
            self._accept(b"</lbl>")
        if self.tagged and not self._accept(b"</value_labels>"):
            raise _DamageError("it is cut short")
        return tables

    def _enter(self, tag: str) -> None:
        if self.tagged:
            found = self.content.find(f"<{tag}>".encode(), self.position, self.position + 256)
            if found < 0:
                raise _DamageError("it is damaged or cut short")
            self.position = found + len(tag) + 2

    def _accept(self, tag: bytes) -> bool:
        found = self.content[self.position : self.position + len(tag)] == tag
        self.position += found * len(tag)
        return found

    def _advance(self, size: int) -> int:
        self.position += size
        if self.position > len(self.content):
            raise _DamageError("it is cut short")
        return self.position - size

    def _bytes(self, size: int) -> bytes:
        return self.content[self._advance(size) : self.position]

    def _integer(self, size: int) -> int:
        return int.from_bytes(self._bytes(size), self.order)

    def _numbers(self, kind: "str | np.dtype[np.void]", count: int) -> Array:
        dtype = np.dtype(self.prefix + kind) if isinstance(kind, str) else kind
        return np.frombuffer(self.content, dtype, count, self._advance(dtype.itemsize * count))

    def _text(self, size: int) -> str:
        return _decode(self._bytes(size))

    def _texts(self, tag: str, count: int, size: int) -> list[str]:
        self._enter(tag)
        return [self._text(size) for _ in range(count)]
