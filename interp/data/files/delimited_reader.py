"""Reads delimited text. Arrow splits large regular files; the csv module, which loads at once, the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.files.fields import DECIMAL_COMMA_REASON, MAX_LABEL_LENGTH, FieldReader, variable_names
from interp.data.files.mapped import Content, utf8_of
from interp.data.files.text import split_lines
from interp.data.missing import MISSING, parse_numbers
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.errors import StataError
from interp.stats.scans import has_fraction

_SAMPLE_BYTES = 1 << 18
_SAMPLE_ROWS = 200
_BYTES_WORTH_ARROW = 1 << 19
_SMALL_NUMBER = 1e6  # a column that starts below this seldom passes the range of a long
_USUAL_DELIMITERS = "\t,;|"
_UNIT_SEPARATOR = "\x1f"
_DECIMAL_COMMA_ADVICE = (
    'points were read as decimal points; for numbers like 1.234,5 add decimalsep(",") groupsep(".")'
)
Row = list[str]
Column = Variable | Strings  # already read as numbers, or not yet


class Dialect(NamedTuple):
    """How to read a file. Lines and columns count from 0, and None means "work it out"."""

    delimiter: str | None = None
    separator_pattern: str | None = None  # a regular expression, for anything but one plain character
    encoding: str | None = None
    header_line: int | None = None  # -1 for no header
    first_line: int = 0
    stop_line: int | None = None
    columns: tuple[int, int | None] = (0, None)
    case: str = "lower"
    binds_quotes: bool = True
    keeps_empty_lines: bool = False
    string_columns: Collection[int] = ()
    numeric_columns: Collection[int] = ()
    fractional: str = "float"
    decimal_mark: str = "."
    group_mark: str = ""


def read_delimited(path: Path, dialect: Dialect) -> tuple[Dataset, list[str]]:
    """The data, and notes on what the user may not have expected."""
    content = utf8_of(path, dialect.encoding)
    if b"\0" in content[:1024]:
        hint = "it holds zero bytes; for a workbook use import excel; for UTF-16 add encoding(utf-16le)"
        raise StataError(692, "file is not delimited text", hint=hint)
    reader = FieldReader(dialect.fractional, dialect.decimal_mark, dialect.group_mark)
    opening = content[:_SAMPLE_BYTES].decode(errors="ignore")
    dialect = _with_delimiter(dialect, opening)
    sample = _rows(opening, dialect, [], _SAMPLE_ROWS + max(dialect.header_line or 0, dialect.first_line))
    header_line = (
        _guess_header(sample, dialect, reader) if dialect.header_line is None else dialect.header_line
    )
    dialect = dialect._replace(first_line=max(dialect.first_line, header_line + 1))
    headers = sample[header_line] if 0 <= header_line < len(sample) else []
    is_large = len(content) > _BYTES_WORTH_ARROW
    columns = _large_columns(content, dialect, sample[:-1], reader) if is_large else None
    if columns is None:
        columns = _columns(content[:].decode(), dialect, reader)
    return _dataset(headers, columns, dialect, reader), reader.notes


def _with_delimiter(dialect: Dialect, opening: str) -> Dialect:
    if dialect.separator_pattern:
        return dialect._replace(delimiter=_UNIT_SEPARATOR)
    if dialect.delimiter:
        return dialect
    lines = [line for line in split_lines(opening)[:_SAMPLE_ROWS] if line.strip()]
    if lines and (declared := re.fullmatch(r"sep=(.)", lines[0])):  # as Excel writes and reads it
        return dialect._replace(delimiter=declared[1], first_line=max(dialect.first_line, 1))

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    csv.field_size_limit(2**31 - 1)
    scores = {each: regularity(each) if each in opening else (0, 0) for each in _USUAL_DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return dialect._replace(delimiter=best if 2 * scores[best][0] >= len(lines) else ",")


def _rows(text: str, dialect: Dialect, notes: list[str], stop: int | None) -> list[Row]:
    """A row for each line, empty lines included. A quoted field may span lines, if the quotes pair up."""
    if dialect.separator_pattern:
        unless_quoted = re.compile(f'("[^"\\n]*")|{dialect.separator_pattern}')
        text = unless_quoted.sub(lambda found: found[1] or _UNIT_SEPARATOR, text)
    delimiter = dialect.delimiter or ","
    if not dialect.binds_quotes:
        return [line.replace('"', "").split(delimiter) if line else [] for line in split_lines(text)[:stop]]
    csv.field_size_limit(2**31 - 1)
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True)
    try:
        return list(islice(rows, stop))
    except csv.Error:
        notes.append(f"unmatched quote at or before line {rows.line_num}; each line was read as one row")
        return [next(csv.reader([line], delimiter=delimiter), []) for line in split_lines(text)[:stop]]


def _guess_header(sample: list[Row], dialect: Dialect, reader: FieldReader) -> int:
    """As in Stata, the first line holds names only if it has a word above a number."""

    def heads_numbers(line: int) -> bool:
        columns = zip_longest(*sample[line:], fillvalue="")
        return any(
            reader.number(top) is None and is_number(next(filter(str.strip, filter(is_known, rest)), "x"))
            for top, *rest in columns
        )

    def is_known(text: str) -> bool:
        return text != "NA"

    def is_number(text: str) -> bool:
        return reader.number(text.replace(",", "")) is not None

    filled = [line for line, row in enumerate(sample) if any(map(str.strip, row))]
    if not filled:
        return -1
    first = filled[1] if dialect.first_line and sample[0][0:1] == ["sep="] and filled[1:] else filled[0]
    widths = [sum(map(bool, row)) for row in sample]
    full = next((line for line in filled if 2 * widths[line] > max(widths)), first)
    if full > first and widths[first] <= 2 and heads_numbers(full) and not dialect.first_line:
        reader.notes.append(
            f"the variable names seem to be on line {full + 1}; if so, add varnames({full + 1})"
        )
    elif not heads_numbers(first) and not dialect.first_line and not all(map(is_number, sample[first])):
        reader.notes.append(
            f"line {first + 1} was read as data; if it holds names, add varnames({first + 1})"
        )
    return first if heads_numbers(first) else -1


def _columns(text: str, dialect: Dialect, reader: FieldReader) -> list[Column]:
    rows = _rows(text, dialect, reader.notes, dialect.stop_line)[dialect.first_line :]
    kept = [row for row in rows if dialect.keeps_empty_lines or len(row) > 1 or "".join(row).strip()]
    return [
        (index not in dialect.string_columns and reader.plain_variable(fields)) or Strings.of(fields)
        for index, fields in enumerate(zip_longest(*kept, fillvalue=""), -dialect.columns[0])
    ]


def _large_columns(
    content: Content, dialect: Dialect, sample: list[Row], reader: FieldReader
) -> list[Column] | None:
    """None unless the file is of the plain kind that Arrow reads as `_columns` does."""
    from interp.data.files.arrow_csv import Kind, read_csv_columns

    rows = [row for row in sample[dialect.first_line :] if row]
    unusual = dialect.separator_pattern or dialect.keeps_empty_lines or dialect.stop_line is not None
    if unusual or not rows or not dialect.binds_quotes or not (dialect.delimiter or "").isascii():
        return None
    if any("\n" in field for row in sample[: dialect.first_line] for field in row):
        return None
    plain_numbers = dialect.decimal_mark == "." and not dialect.group_mark
    kinds: list[Kind] = []
    for index, fields in enumerate(zip_longest(*rows, fillvalue=""), -dialect.columns[0]):
        numbers = parse_numbers([field if field.strip() else "." for field in fields])
        if plain_numbers and index not in dialect.string_columns and not np.isnan(numbers).any():
            is_small = np.abs(numbers[numbers < MISSING]).max(initial=0) < _SMALL_NUMBER
            kinds.append("fractions" if is_small and has_fraction(numbers) else "numbers")
        else:
            kinds.append("distinct" if len(set(fields)) > 0.95 * len(fields) else "repeated")
    found = read_csv_columns(content, dialect.delimiter or ",", dialect.first_line, kinds, dialect.fractional)
    return None if found and len(found) == 1 and _has_blanks(found[0]) else found


def _has_blanks(column: Column) -> bool:
    """In a file of one column they may be blank lines, which Arrow skips only if they are empty."""
    return column.has_missing if isinstance(column, Variable) else not column.measure(str.strip, bool).all()


def _dataset(headers: Row, columns: list[Column], dialect: Dialect, reader: FieldReader) -> Dataset:
    nobs, chosen = len(columns[0]) if columns else 0, slice(*dialect.columns)
    if headers and len(columns) > len(headers):
        reader.notes.append(f"some lines have {len(columns)} fields, but there are only {len(headers)} names")
    columns = (columns + [Strings.repeat("", nobs)] * (len(headers) - len(columns)))[chosen]
    headers = [header.strip() for header in headers[chosen]]
    headers += [""] * (len(columns) - len(headers))
    names = variable_names(headers, [f"v{index + 1}" for index in range(len(columns))], dialect.case)
    variables = []
    for index, (name, header, column) in enumerate(zip(names, headers, columns, strict=True)):
        if isinstance(column, Variable):
            variable = column.but(name=name)
        elif index in dialect.string_columns:
            variable = Variable.of(name, column)
        else:
            variable = reader.variable(name, column, force_numeric=index in dialect.numeric_columns)
        variables.append(variable.but(label="" if header == name else header[:MAX_LABEL_LENGTH]))
    if any(note.endswith(DECIMAL_COMMA_REASON) for note in reader.notes):
        reader.notes.insert(0, _DECIMAL_COMMA_ADVICE)
    return Dataset(variables)
