"""Reading the names that commands give to new variables, and attaching value labels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from interp.data.dataset import Dataset
from interp.data.formats import parse_format
from interp.data.storage import is_storage_type
from interp.data.varlist import expand_new
from interp.errors import StataError, invalid_syntax
from interp.language.words import checked_name


class NewName(NamedTuple):
    name: str
    type: str | None
    value_label: str


def new_names(data: Dataset, text: str) -> list[NewName]:
    """A newvarlist in which each name may be followed by `:labelname`."""
    first, *others = text.split(":")
    names = [NewName(*each, "") for each in expand_new(data, first)]
    for other in others:
        label, _, rest = other.strip().partition(" ")
        if not names:
            raise invalid_syntax(":")
        names[-1] = names[-1]._replace(value_label=checked_name(label))
        names += [NewName(*each, "") for each in expand_new(data, rest)] if rest else []
    return names


def new_name(data: Dataset, text: str) -> NewName:
    if text.isidentifier() and not is_storage_type(text):
        data.check_new_name(text)
        return NewName(text, None, "")
    names = new_names(data, text)
    if len(names) != 1:
        raise StataError(103 if names else 102, f"too {'many' if names else 'few'} variables specified")
    return names[0]


def paired_names(data: Dataset, old: Sequence[str], new: str) -> list[str]:
    """The names in generate(), which needs one for each variable."""
    typed = expand_new(data, new)
    names, new_has_types = [name for name, _ in typed], any(type_ for _, type_ in typed)
    if len(names) != len(old) or new_has_types:
        message = "number of variables in varlist must equal number of variables in generate(newvarlist)"
        raise StataError(198, message, new)
    return names


def copy_characteristics(data: Dataset, old: str, new: str) -> None:
    """Notes among them."""
    if old in data.characteristics:
        data.characteristics[new] = data.characteristics[old]


def attach_label(data: Dataset, names: Iterable[str], label: str, *, widen: bool = True) -> None:
    """Give variables a value label, widening general formats to fit its texts."""
    longest = max(map(len, data.value_labels.get(label, {}).values()), default=0) if widen else 0
    for name in names:
        variable = data[name]
        if label and variable.is_string:
            raise StataError(181, "may not label strings", name)
        spec, format_ = parse_format(variable.format), variable.format
        if spec.kind == "g" and longest > spec.width:
            format_ = format_.replace(str(spec.width), str(min(longest, 244)), 1)
        data.update(variable.but(value_label=label, format=format_))
