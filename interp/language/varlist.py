"""The tree of a variable list, and parsing into it."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from lark import Token

from interp.language.parser import Parser


class Pattern(NamedTuple):
    """A name, an abbreviation or a wildcard."""

    text: str


class Range(NamedTuple):
    first: str
    last: str


class Group(NamedTuple):
    items: "tuple[Item, ...]"


class Operator(NamedTuple):
    operator: str  # without its dot
    operand: "Item"


class Interaction(NamedTuple):
    left: "Item"
    right: "Item"
    factorial: bool  # ## rather than #


Item: TypeAlias = Pattern | Range | Group | Operator | Interaction


class _Items:
    def pattern(self, children: list[Token]) -> Pattern:
        return Pattern(str(children[0]))

    def range(self, children: list[Token]) -> Range:
        return Range(str(children[0]), str(children[1]))

    def group(self, children: list[Item]) -> Group:
        return Group(tuple(children))

    varlist = group

    def operated(self, children: list[Any]) -> Operator:
        return Operator(children[0].removesuffix("."), children[1])

    def interaction(self, children: list[Any]) -> Item:
        item: Item = children[0]
        for cross, right in zip(children[1::2], children[2::2], strict=True):
            item = Interaction(item, right, cross == "##")
        return item


GENERATE_FIRST = "a list of variables takes no expressions; generate a variable first"
_HINTS = {
    r"\^": f"{GENERATE_FIRST}, or write a square as c.x#c.x",
    r"[+/<>]": GENERATE_FIRST,
}
_PARSER = Parser("varlist", ["varlist"], _Items(), _HINTS)


@lru_cache(maxsize=4096)
def parse_varlist(text: str) -> Group:
    group: Group = _PARSER.parse(text, "varlist")
    return group
