"""Where the values of `infix` and of `infile` with a dictionary lie in each record."""

import re
from typing import NamedTuple

from interp.data.dataset import Dataset
from interp.data.storage import is_storage_type
from interp.data.varlist import expand_new
from interp.errors import StataError, not_implemented
from interp.language.words import unquote

_DICTIONARY = re.compile(
    r'\s*(?:\*.*\n\s*)*(?:(infix|infile)\s+)?dictionary(?:\s+using\s+("[^"]*"|[^\s{]+))?\s*\{'
)
_BODY = re.compile(r'((?:"[^"\n]*"|[^}])*)\}.*\n?')
_COMMENT = re.compile(r"^\s*\*.*|/\*[\s\S]*?\*/|(?<!\S)//.*", re.MULTILINE)
_INFIX_ITEM = re.compile(
    r"""\s*(?: (?P<count>\d+)\s+(?P<counted>first\w*|lines)\b | (?P<line>[1-9]\d*)\s*: | (?P<next>/)
      | (?P<names>[^\W\d]\w*(?:(?:\s+|-)[^\W\d]\w*)*)\s+(?:(?P<at>[1-9]\d*)\s*:\s*)?
        (?P<first>[1-9]\d*)(?:\s*-\s*(?P<last>\d+))? )""",
    re.VERBOSE,
)
_INFILE_TOKEN = re.compile(r'`".*?"\'|"[^"\n]*"|\w+\s*\(\s*\d+\s*\)|:\s*\w+|[^\s:"]+')
_INFORMAT = re.compile(r"%(\d*)(?:\.(\d+))?([fgesS])")


class Field(NamedTuple):
    name: str
    type: str | None
    line: int = 0
    start: int | None = None  # None goes on from the field before
    skip: int = 0
    width: int = 0  # 0 reads one blank-separated word
    decimals: int = 0  # implied, where the text has no point
    label: str = ""
    value_label: str = ""


class Records(NamedTuple):
    fields: list[Field]
    first_line: int = 0
    lines: int = 1  # in each record


class Dictionary(NamedTuple):
    text: str
    data_file: str
    specifications: str
    data: str  # whatever follows the closing brace


def split_dictionary(text: str) -> Dictionary:
    head = _DICTIONARY.match(text)
    body = head and _BODY.match(text, head.end())
    if not head or not body:
        raise StataError(
            613, "file does not contain dictionary", hint="to read plain data, name the variables"
        )
    return Dictionary(
        text[: body.end()], unquote(head[2] or ""), _COMMENT.sub("", body[1]), text[body.end() :]
    )


def infix_records(text: str) -> Records:
    fields: list[Field] = []
    position, line, counts, text = 0, 0, {"first": 1, "lines": 1}, text.strip()
    while position < len(text):
        item = _INFIX_ITEM.match(text, position)
        if not item:
            raise StataError(
                198,
                "invalid specification",
                text[position:].split()[0],
                "write it like: str name 1-20 age 21-22",
            )
        position = item.end()
        if item["counted"]:
            counts[item["counted"][:5]] = max(int(item["count"]), 1)
        line = (
            int(item["line"] or item["at"]) - 1 if item["line"] or item["at"] else line + bool(item["next"])
        )
        if item["names"]:
            new, start = expand_new(Dataset(), item["names"]), int(item["first"]) - 1
            width, excess = divmod(int(item["last"] or item["first"]) - start, len(new))
            if width < 1 or excess:
                raise StataError(198, f"invalid column range for {new[0][0]}", item["first"])
            fields += [
                Field(name, type_ or new[0][1], line, start + place * width, width=width)
                for place, (name, type_) in enumerate(new)
            ]
    return Records(fields, counts["first"] - 1, max(counts["lines"], line + 1))


def infile_records(text: str) -> Records:
    fields: list[Field] = []
    coming, counts = Field("", None), {"_first": 1, "_lines": 1}
    for token in _INFILE_TOKEN.findall(text):
        word, _, argument = "".join(token.split()).partition("(")
        number = int(argument[:-1]) if argument[:-1].isdecimal() else 1
        if token[0] in '`"%:' and fields:
            fields[-1] = _described(fields[-1], token)
        elif word in ("_column", "_col"):
            coming = coming._replace(start=max(number - 1, 0), skip=0)
        elif word == "_skip":
            coming = coming._replace(skip=coming.skip + number)
        elif word in ("_line", "_newline"):
            coming = Field("", None, max(number - 1, 0) if word == "_line" else coming.line + number, 0)
        elif word in ("_lines", "_first", "_firstlineoffile"):
            counts[word[:6]] = max(number, 1)
        elif word == "_lrecl":
            raise not_implemented("_lrecl() in a dictionary")
        elif is_storage_type(word):
            coming = coming._replace(type=word)
        else:
            fields.append(coming._replace(name=token))
            coming = Field("", None, coming.line)
    return Records(
        fields, counts["_first"] - 1, max([counts["_lines"], *(field.line + 1 for field in fields)])
    )


def _described(field: Field, token: str) -> Field:
    if token[0] in '`"':
        return field._replace(label=unquote(token))
    if token[0] == ":":
        return field._replace(value_label=token[1:].strip())
    informat = _INFORMAT.fullmatch(token)
    if not informat:
        raise StataError(120, f"invalid %infmt {token}")
    return field._replace(width=int(informat[1] or 0), decimals=int(informat[2] or 0))
