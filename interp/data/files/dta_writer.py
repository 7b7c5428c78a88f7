"""Writes .dta files of release 118, or 119 for more variables than that holds, or 114 to 117 on request."""

from collections.abc import Callable, Iterable, Mapping
from typing import BinaryIO

import numpy as np

from interp.data.dataset import Dataset
from interp.data.files.dta_layout import BINARY_STRL, NUMERIC_CODES, STRL_CODE, TEXT_STRL, Layout, layout_of
from interp.data.storage import NUMERIC_TYPES, narrow, string_width
from interp.data.variable import Variable
from interp.errors import StataError
from interp.stats.arrays import Array, blocks

_TYPE_CODES = {name: code for code, name in NUMERIC_CODES.items()} | {"strL": STRL_CODE}
_BLOCK_BYTES = 1 << 20
_MOST_VARIABLES = 32_767  # before release 119
_OLD_STRING_WIDTH = 244


def write_dta(data: Dataset, file: BinaryIO, release: int | None = None) -> None:
    release = release or (118 if len(data.names) <= _MOST_VARIABLES else 119)
    if release < 118:
        _check_fits(data, release)
    (_write_tagged if release >= 117 else _write_untagged)(data, file, release, layout_of(release))


def _check_fits(data: Dataset, release: int) -> None:
    if len(data.names) > _MOST_VARIABLES:
        raise StataError(459, "data cannot be saved in old format: too many variables")
    for each in data:
        too_wide = release < 117 and each.is_string and string_width(each.type) > _OLD_STRING_WIDTH
        if too_wide or len(each.name.encode()) >= layout_of(release).name:
            reason = f"is {each.type}" if too_wide else "has too long a name"
            raise StataError(459, f"data cannot be saved in old format: {each.name} {reason}", each.name)


def _descriptors(data: Dataset, layout: Layout) -> dict[str, Iterable[bytes | memoryview]]:
    names = data.names
    sort_list = [names.index(name) + 1 for name in data.sorted_by] + [0] * (
        len(names) + 1 - len(data.sorted_by)
    )
    return {
        "varnames": (_padded(name, layout.name) for name in names),
        "sortlist": (_integer(number, layout.variable_count) for number in sort_list),
        "formats": (_padded(each.format, layout.format) for each in data),
        "value_label_names": (_padded(each.value_label, layout.name) for each in data),
        "variable_labels": (_padded(each.label, layout.label) for each in data),
    }


def _write_untagged(data: Dataset, file: BinaryIO, release: int, layout: Layout) -> None:
    codes = {name: code for code, name in enumerate(NUMERIC_TYPES, 251)}
    file.write(bytes([release, 2, 1, 0]) + _integer(len(data.names), 2) + _integer(data.nobs, 4))
    file.write(_padded(data.label, layout.label) + _padded(data.timestamp, 18))
    file.write(bytes(codes.get(each.type) or string_width(each.type) for each in data))
    for chunks in _descriptors(data, layout).values():
        file.writelines(chunks)
    file.writelines(b"\1" + entry for entry in _characteristics(data, layout))
    file.write(bytes(5))
    file.writelines(_records(list(data), data.nobs, layout))
    file.writelines(_value_label(name, table, layout) for name, table in data.value_labels.items())


def _write_tagged(data: Dataset, file: BinaryIO, release: int, layout: Layout) -> None:
    variables, stamp = list(data), data.timestamp.encode()
    label = _padded(data.label, layout.label).rstrip(b"\0")
    header = [
        _tagged("release", str(release).encode()),
        _tagged("byteorder", b"LSF"),
        _tagged("K", _integer(len(variables), layout.variable_count)),
        _tagged("N", _integer(data.nobs, layout.row_count)),
        _tagged("label", _integer(len(label), 1 if release == 117 else 2) + label),
        _tagged("timestamp", _integer(17, 1) + stamp.rjust(17) if stamp else b"\0"),
    ]
    sections: dict[str, Iterable[bytes | memoryview]] = {
        "map": [bytes(14 * 8)],
        "variable_types": (
            _integer(_TYPE_CODES.get(each.type) or string_width(each.type), 2) for each in variables
        ),
        **_descriptors(data, layout),
        "characteristics": (_tagged("ch", entry) for entry in _characteristics(data, layout)),
        "data": _records(variables, data.nobs, layout),
        "strls": _long_strings(variables, layout),
        "value_labels": (
            _tagged("lbl", _value_label(name, table, layout)) for name, table in data.value_labels.items()
        ),
    }
    file.write(b"<stata_dta>" + _tagged("header", b"".join(header)))
    offsets = [0]
    for tag, chunks in sections.items():
        offsets.append(file.tell())
        file.write(f"<{tag}>".encode())
        file.writelines(chunks)
        file.write(f"</{tag}>".encode())
    offsets.append(file.tell())
    file.write(b"</stata_dta>")
    offsets.append(file.tell())
    file.seek(offsets[1] + len("<map>"))
    file.write(np.array(offsets, "<u8").tobytes())


def _tagged(tag: str, content: bytes) -> bytes:
    return f"<{tag}>".encode() + content + f"</{tag}>".encode()


def _integer(value: int, size: int) -> bytes:
    return value.to_bytes(size, "little")


def _padded(text: str, size: int) -> bytes:
    return text.encode()[: size - 1].decode(errors="ignore").encode().ljust(size, b"\0")


def _characteristics(data: Dataset, layout: Layout) -> Iterable[bytes]:
    for owner, held in data.characteristics.items():
        for name, text in held.items():
            entry = _padded(owner, layout.name) + _padded(name, layout.name) + text.encode() + b"\0"
            yield _integer(len(entry), 4) + entry


def _first_rows(variable: Variable) -> dict[int, int]:
    """For each non-empty string's code, the first row that holds it, counting from 1."""
    codes, rows = np.unique(variable.strings.codes, return_index=True)
    return {
        int(code): int(row) + 1 for code, row in zip(codes, rows, strict=True) if variable.strings.pool[code]
    }


def _cells(variable: Variable, number: int, layout: Layout) -> Callable[[slice], Array]:
    """Gives what the file holds at some rows: numbers, bytes, or a strL's references."""
    if not variable.is_string:
        return variable.array.__getitem__
    if variable.type != "strL":
        return variable.strings.fixed_width(string_width(variable.type))
    references = np.zeros(len(variable.strings.pool), "<u8")
    for code, row in _first_rows(variable).items():
        references[code] = number + (row << 8 * layout.strl_variable)
    return lambda part: references[variable.strings.codes[part]]


def _records(variables: list[Variable], nobs: int, layout: Layout) -> Iterable[memoryview]:
    cells = {each.name: _cells(each, number, layout) for number, each in enumerate(variables, 1)}
    record = np.dtype([(name, at(slice(0, 0)).dtype) for name, at in cells.items()]).newbyteorder("<")
    for part in blocks(nobs if variables else 0, max(_BLOCK_BYTES // max(record.itemsize, 1), 4096)):
        block = np.empty(part.stop - part.start, record)
        for name, at in cells.items():
            block[name] = at(part)
        yield block.view(np.uint8).data


def _long_strings(variables: list[Variable], layout: Layout) -> Iterable[bytes]:
    """In the order of the data, row by row, which readers rely on."""
    entries = [
        (row, number, variable.strings.pool[code].encode())
        for number, variable in enumerate(variables, 1)
        if variable.type == "strL"
        for code, row in _first_rows(variable).items()
    ]
    for row, number, text in sorted(entries):
        kind, content = (BINARY_STRL, text) if 0 in text else (TEXT_STRL, text + b"\0")
        place = _integer(number, 4) + _integer(row, layout.row_count)
        yield b"GSO" + place + _integer(kind, 1) + _integer(len(content), 4) + content


def _value_label(name: str, table: Mapping[float, str], layout: Layout) -> bytes:
    values = sorted(table)
    texts = [table[value].encode() + b"\0" for value in values]
    offsets = np.cumsum([0, *map(len, texts)])
    numbers = np.concatenate(
        [[len(values), offsets[-1]], offsets[:-1], narrow(np.array(values, float), "long")]
    )
    body = numbers.astype("<i4").tobytes() + b"".join(texts)
    return _integer(len(body), 4) + _padded(name, layout.name + 3) + body
