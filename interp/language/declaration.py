"""What a command takes, parsed from Stata's `syntax` language."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from lark import Token

from interp.errors import StataError
from interp.language.parser import Parser
from interp.language.patterns import lazy_pattern
from interp.language.words import abbreviations, split_words

WEIGHT_KINDS = ("fweight", "aweight", "pweight", "iweight")
LIST_KINDS = ("varlist", "varname", "newvarlist", "newvarname", "namelist", "name", "anything")
_LIMIT = lazy_pattern(r"(min|max)=[0-9]+|[<>]=?-?([0-9]+\.?[0-9]*|\.[0-9]+)")


class Element(NamedTuple):
    """A clause such as `varlist(numeric max=2)`, or an option such as `Level(real 95)`."""

    word: str  # as declared, less any slash
    details: tuple[str, ...] | None  # the words in its parentheses
    optional: bool
    slash: bool  # `if/`: hand over the text without its keyword

    @property
    def name(self) -> str:
        return self.word.lower()

    def has(self, detail: str) -> bool:
        return detail in (self.details or ())

    def setting(self, key: str) -> str | None:
        """The value of a detail such as `min=2`."""
        prefix = f"{key}="
        return next(
            (each.removeprefix(prefix) for each in self.details or () if each.startswith(prefix)), None
        )


class Declaration(NamedTuple):
    main: Element | None  # one of LIST_KINDS
    clauses: dict[str, Element]  # if, in, using, =exp
    weights: tuple[str, ...]  # the default kind first
    options: tuple[Element, ...]
    spellings: dict[str, list[Element]]  # each accepted abbreviation of an option
    open_ended: bool  # `*`: other options are passed on

    def __hash__(self) -> int:
        """By identity, so that it is a quick key for caches."""
        return id(self)


class _Elements:
    def element(self, children: list[Token | None]) -> list[Element]:
        word, detail = children
        assert word is not None
        details = (
            None if detail is None else tuple(split_words(re.sub(r"\s*(?<![<>])=\s*", "=", detail[1:-1])))
        )
        for each in details or ():
            if each.startswith(("min=", "max=", "<", ">")) and not _LIMIT.fullmatch(each):
                raise StataError(197, "invalid syntax", each)
        return [Element(word.replace("/", "").replace(" ", ""), details, False, "/" in word)]

    def declaration(self, children: list[Any]) -> list[Element]:
        comma = [Element(",", None, False, False)]
        return [element for child in children for element in (comma if child == "," else child)]

    def optional(self, children: list[Any]) -> list[Element]:
        return [element._replace(optional=True) for element in self.declaration(children)]


_PARSER = Parser("syntax", ["declaration"], _Elements())


@lru_cache(maxsize=1024)
def parse_declaration(text: str) -> Declaration:
    elements: Iterator[Element] = iter(_PARSER.parse(text, "declaration"))
    main, clauses, weights = None, {}, []
    for element in elements:
        kinds = [kind for kind in WEIGHT_KINDS if len(element.word) > 1 and kind.startswith(element.word)]
        if element.word == ",":
            break
        if element.word in LIST_KINDS:
            main = element
        elif element.word in ("if", "in", "using", "=exp"):
            clauses[element.word] = element
        elif kinds:
            weights += kinds
            clauses["weight"] = element
        elif element.word:
            raise StataError(197, "invalid syntax", element.word)
        else:  # the slash of `[aweight /]`
            clauses["weight"] = element
    declared = [element for element in elements if element.word != ","]
    options = tuple(element for element in declared if element.word != "*")
    spellings: dict[str, list[Element]] = {}
    for option in options:
        # A one-letter option may be typed as a capital, as in `tabulate, V`.
        for spelling in {option.word, option.name} if len(option.word) == 1 else abbreviations(option.word):
            spellings.setdefault(spelling, []).append(option)
    return Declaration(main, clauses, tuple(weights), options, spellings, len(options) < len(declared))
