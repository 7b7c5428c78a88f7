"""Datasets to pandas and back.

What a column cannot carry travels in `DataFrame.attrs`. The missing values .a to .z are NaNs whose spare bits
hold the letter, so they follow their rows through sorting and filtering.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from interp.data import dates as calendar
from interp.data.dataset import Dataset
from interp.data.files.arrow_strings import strings_of
from interp.data.files.fields import MAX_EXACT_INTEGER, variable_names
from interp.data.formats import parse_format
from interp.data.missing import MISSING, MISSING_STEP, missing_name, parse_number, to_codes, to_nan
from interp.data.packed_strings import PackedStrings
from interp.data.storage import INTEGER_TYPES, NUMERIC_TYPES, narrow, smallest_type, string_width, widen
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.errors import StataError
from interp.stats.arrays import Array, Floats

Labels = Mapping[float, str]

_EPOCH = np.datetime64("1960-01-01", "ms")
_QUIET_NAN = np.uint64(0x7FF8 << 48)
_LETTER_SHIFT = np.uint64(40)  # high enough to survive a cast to float32
_PERIOD_UNITS = {"D": "d", "M": "m", "Q-DEC": "q", "Y-DEC": "y"}
_NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "boolean", "decimal")


def frame_of(data: Dataset, *, labels: bool, dates: bool) -> pd.DataFrame:
    columns = {each.name: _column(each, data.labels_of(each) if labels else {}, dates) for each in data}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(data.nobs))
    frame.attrs = {
        "label": data.label,
        "variable_labels": {each.name: each.label for each in data if each.label},
        "value_labels": {
            each.name: {
                int(code) if code < MISSING else missing_name(code): text for code, text in held.items()
            }
            for each in data
            if (held := data.labels_of(each))
        },
        "value_label_names": {each.name: each.value_label for each in data if data.labels_of(each)},
        "formats": {each.name: each.format for each in data},
        "types": {each.name: each.type for each in data},
    }
    return frame


def _column(variable: Variable, labels: Labels, dates: bool) -> Any:
    if isinstance(variable.stored, PackedStrings):
        return variable.stored.in_rows().to_pandas().values
    if variable.is_string:
        places, texts = variable.strings.listed()
        return np.array(texts, object)[places]
    if labels and (categorical := _categorical(variable, labels)) is not None:
        return categorical
    if dates and (unit := parse_format(variable.format).unit):
        return _datetimes(variable.numbers(), unit)
    if variable.type in INTEGER_TYPES and not variable.has_missing:
        return variable.array.astype(np.int64)  # narrower integers would overflow in pandas' arithmetic
    values = variable.coded().copy()
    missing = values >= MISSING
    letters = ((values[missing] - MISSING) / MISSING_STEP).astype(np.uint64)
    values.view(np.uint64)[missing] = _QUIET_NAN | (letters << _LETTER_SHIFT)
    return values


def _categorical(variable: Variable, labels: Labels) -> Any:
    """Values without a label stay numbers. None if two values share a label."""
    values = variable.coded()
    levels = np.union1d(values, list(labels))
    levels = levels[levels < MISSING]
    names = [labels.get(level, int(level) if level.is_integer() else level) for level in levels.tolist()]
    if len(set(names)) < len(names) or not any(code < MISSING for code in labels):
        return None
    codes = np.where(values < MISSING, np.searchsorted(levels, values), -1)
    return pd.Categorical.from_codes(codes, names, ordered=True)


def _datetimes(values: Floats, unit: str) -> Array:
    days = calendar.to_days(unit, values)
    clock = calendar.to_clock(unit, values) if unit in "cC" else days * calendar.MS_PER_DAY
    moments: Array = _EPOCH + np.where(np.isnan(days), np.nan, clock).astype("timedelta64[ms]")
    return moments


def dataset_of(frame: pd.DataFrame) -> Dataset:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"load takes a pandas DataFrame, not {type(frame).__name__}")
    indexes = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [*((name, pd.Series(frame.index.get_level_values(name))) for name in indexes), *frame.items()]
    fallbacks = [f"v{number + 1}" for number in range(len(columns))]
    names = variable_names([str(header) for header, _ in columns], fallbacks, "preserve")
    data = Dataset(nobs=len(frame) if columns else 0)
    for name, (header, column) in zip(names, columns, strict=True):
        kept = {key: held.get(header) for key, held in frame.attrs.items() if isinstance(held, Mapping)}
        variable, labels = _variable(name, column, kept)
        label = kept.get("variable_labels") or ("" if name == header else str(header))
        label_name = (kept.get("value_label_names") or name) if labels else ""
        while data.value_labels.get(label_name, labels) != labels:
            label_name += "_"
        if labels:
            data.value_labels[label_name] = labels
        data.add(variable.but(label=label, value_label=label_name))
    data.label = str(frame.attrs.get("label", ""))
    return data


def _variable(name: str, column: pd.Series, kept: Mapping[str, Any]) -> tuple[Variable, Labels]:
    """`kept` is what the frame's attrs say of this column; the column may have changed since."""
    labels: Labels = {_label_code(code): str(text) for code, text in (kept.get("value_labels") or {}).items()}
    format_, kind = kept.get("formats") or "", pd.api.types.infer_dtype(column)
    if kind == "categorical" and column.cat.categories.inferred_type in ("datetime64", "date", "period"):
        return _variable(name, pd.Series(column.to_numpy()), kept)
    if kind in ("string", "empty") and not pd.api.types.is_numeric_dtype(column):
        variable, labels = _string(name, column, kept.get("types") or ""), {}
    elif kind == "categorical":
        values, labels = _category_codes(column, labels)
        variable = _numeric(name, values, kept.get("types"))
    elif kind in ("datetime64", "datetime", "date", "period"):
        values, format_ = _date_numbers(column, format_)
        variable = _numeric(name, values, kept.get("types"))
    elif kind in _NUMBER_KINDS or (kind == "empty" and not len(column)):
        own_type = {"float32": "float", "float64": "double"}.get(str(column.dtype).lower())
        variable = _numeric(name, _numbers(name, column, kind), kept.get("types"), own_type)
    else:
        raise StataError(109, f"column {name} holds {kind} values", name, "convert it to numbers or strings")
    if format_ and (parse_format(format_).kind == "s") == variable.is_string:
        variable = variable.but(format=format_)
    return variable, labels


def _string(name: str, column: pd.Series, type_: str) -> Variable:
    if getattr(column.dtype, "storage", "") == "pyarrow":
        texts = strings_of(pa.table({"texts": column})["texts"].cast(pa.large_string()))
    else:
        texts = Strings.of(column.astype(object).where(column.notna(), ""))
    fits = type_.startswith("str") and texts.width <= string_width(type_)
    return Variable.of(name, texts, type_ if fits else None)


def _label_code(code: object) -> float:
    number = parse_number(str(code))
    if number is None or number % 1:
        raise StataError(198, f"may not label {code}", hint="value labels go on whole numbers and .a to .z")
    return number


def _numbers(name: str, column: pd.Series, kind: str) -> Floats:
    if kind == "integer" and (column.dropna().abs() > MAX_EXACT_INTEGER).any():
        raise StataError(109, f"column {name} would lose digits", name, "convert it to strings")
    if column.dtype.kind == "f" and isinstance(column.dtype, np.dtype):
        values = np.array(column.to_numpy(), np.float64)
    else:
        values = column.to_numpy(np.float64, na_value=np.nan)
    letters = (values.view(np.uint64) >> _LETTER_SHIFT) & np.uint64(31)
    is_lettered = np.isnan(values) & (letters <= 26)
    return np.where(is_lettered, MISSING + letters * MISSING_STEP, to_codes(values))


def _numeric(name: str, values: Floats, *types: str | None) -> Variable:
    """In the first of `types` that holds the values exactly, or else the smallest that does."""
    with np.errstate(over="ignore"):
        for type_ in types:
            if type_ in NUMERIC_TYPES and np.array_equal(widen(narrow(values, type_), type_), values):
                return Variable.of(name, values, type_)
    return Variable.of(name, values, smallest_type(values, "double"))


def _category_codes(column: pd.Series, known: Labels) -> tuple[Floats, Labels]:
    """Numbers stand for themselves, and known labels for their codes. New labels are numbered, from 1."""
    categories, labels = column.cat.categories.tolist(), dict(known)
    codes: dict[object, float] = {text: code for code, text in known.items()}
    codes |= {each: float(each) for each in categories if isinstance(each, int | float)}
    last = int(max((code for code in codes.values() if code < MISSING), default=0))
    for code, category in enumerate([each for each in categories if each not in codes], last + 1):
        codes[category], labels[code] = code, str(category)
    levels = np.array([*(codes[each] for each in categories), MISSING], float)
    return levels[column.cat.codes.to_numpy()], labels


def _date_numbers(column: pd.Series, format_: str) -> tuple[Floats, str]:
    """In the unit of `format_` if that loses nothing; otherwise in days, or else in milliseconds."""
    if isinstance(column.dtype, pd.PeriodDtype):
        format_, column = f"%t{_PERIOD_UNITS.get(column.array.freqstr, 'd')}", column.dt.start_time
    moments = pd.to_datetime(column).dt.tz_localize(None).to_numpy("datetime64[ms]")
    clock = (moments - _EPOCH) / np.timedelta64(1, "ms")
    for each in filter(None, [format_, "%td"]):
        unit = parse_format(each).unit
        if unit in ("c", "C"):
            return to_codes(calendar.from_clock(unit, clock)), each
        values = to_codes(calendar.from_days(unit or "d", clock // calendar.MS_PER_DAY))
        if unit and np.array_equal(_datetimes(to_nan(values), unit), moments, equal_nan=True):
            return values, each
    return to_codes(clock), "%tc"
