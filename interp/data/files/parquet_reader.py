"""Reads Parquet files."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from interp.data.arrow_arrays import doubles_of
from interp.data.dataset import Dataset
from interp.data.dates import MS_PER_DAY, UNIX_EPOCH
from interp.data.files.arrow_strings import strings_of
from interp.data.files.fields import MAX_LABEL_LENGTH, numeric_variable, variable_names
from interp.data.variable import Variable
from interp.errors import StataError


def read_parquet(path: Path) -> Dataset:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            table = file.read()
        table.validate(full=True)  # reading does not check that text is UTF-8
    except (pa.ArrowException, OSError, UnicodeError) as fault:
        raise StataError(610, f"file {path.name} not Parquet format", hint=str(fault)) from None
    headers = table.column_names
    names = variable_names(headers, [f"v{index + 1}" for index in range(len(headers))], "preserve")
    return Dataset(
        _variable(name, column).but(label="" if header == name else header[:MAX_LABEL_LENGTH])
        for name, header, column in zip(names, headers, table.columns, strict=True)
    )


def _variable(name: str, column: Any) -> Variable:
    import pyarrow as pa
    from pyarrow import types

    kind = column.type
    if types.is_dictionary(kind):
        return _variable(name, column.cast(kind.value_type))
    if types.is_date(kind) or types.is_timestamp(kind):
        instants = column.cast(pa.timestamp("ms"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False)
        clock = doubles_of(instants, np.nan) + UNIX_EPOCH * MS_PER_DAY
        if types.is_date(kind):
            return Variable.of(name, clock / MS_PER_DAY, "long").but(format="%td")
        return Variable.of(name, clock, "double").but(format="%tc")
    if types.is_floating(kind) or types.is_decimal(kind):
        return Variable.of(
            name, doubles_of(column.cast(pa.float64())), "float" if kind.bit_width <= 32 else "double"
        )
    try:
        if types.is_integer(kind) or types.is_boolean(kind) or types.is_null(kind):
            with suppress(pa.ArrowInvalid):  # identifiers that a double would round become strings
                return numeric_variable(name, doubles_of(column.cast(pa.float64())), "double")
        return Variable.of(name, strings_of(column.cast(pa.large_string())))
    except pa.ArrowException:
        raise StataError(109, f"column {name} is of type {kind}, which no variable can hold") from None
