"""Splits a line once into plain text and macro references, so that running it again only fills them in."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from interp.errors import StataError
from interp.language.patterns import lazy_pattern


class Reference(NamedTuple):
    is_global: bool
    inside: "Template"  # a name, `=exp', `:function' ...; it may hold further references


Template: TypeAlias = str | tuple[str | Reference, ...]

MAX_MACRO_NESTING = 100
_MARK = lazy_pattern(r"""\\\\(?=[`$])|\\[`$]|`"|`|"'|'|\$\{|\}|\$[^\W\d]\w*""")
_CLOSERS = {"`": "'", "${": "}"}


@lru_cache(maxsize=8192)
def split_template(text: str) -> Template:
    """`text` itself if it has nothing to expand."""
    if "`" not in text and "$" not in text:
        return text
    # Each open reference has its opening mark, then what has been read of its inside.
    stack: list[list[str | Reference]] = [[""]]
    compound_depths: list[int] = []
    position = 0
    for match in _MARK.finditer(text):
        mark = match[0]
        stack[-1].append(text[position : match.start()])
        position = match.end()
        if mark == "\"'" and compound_depths[-1:] != [len(stack)]:
            stack[-1].append('"')
            mark = "'"
        if mark in _CLOSERS:
            stack.append([mark])
            if len(stack) > MAX_MACRO_NESTING:
                raise StataError(920, "macro substitution is nested too deeply")
        elif mark == _CLOSERS.get(str(stack[-1][0])):
            _, *inside = stack.pop()
            stack[-1].append(Reference(mark == "}", _merged(inside)))
        elif mark[0] == "$":
            stack[-1].append(Reference(True, mark[1:]))
        else:
            if mark == '`"':
                compound_depths.append(len(stack))
            elif mark == "\"'":
                compound_depths.pop()
            stack[-1].append(mark[1] if mark[0] == "\\" else mark)
    return _merged([*(part for level in stack for part in level), text[position:]])


def _merged(parts: list[str | Reference]) -> Template:
    merged: list[str | Reference] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        elif part:
            merged.append(part)
    if all(isinstance(part, str) for part in merged):
        return str(merged[0]) if merged else ""
    return tuple(merged)
