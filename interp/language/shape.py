"""The shape of a command: its name, its clauses and its options, as text that is yet to be interpreted."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from interp.errors import StataError, invalid_syntax
from interp.language.parser import Parser


class Piece(NamedTuple):
    """A word, a string, a separator or a whole bracketed group.

    `kind` is a terminal of command.lark (WORD, STRING, COLON, COMMA, BARS ...), PARENS or BRACKETS.
    """

    kind: str
    text: str
    start: int
    end: int


class Option(NamedTuple):
    name: str
    argument: str | None  # the text between the parentheses, if there are any

    def __str__(self) -> str:
        return self.name if self.argument is None else f"{self.name}({self.argument})"


class Weight(NamedTuple):
    kind: str  # aweight, fweight, pweight, iweight, or plain "weight" for the command's default
    expression: str

    def __str__(self) -> str:
        return f"[{self.kind}={self.expression}]"


class Clauses(NamedTuple):
    """`main =assignment if condition in range using file [weight], options`"""

    main: str = ""
    assignment: str | None = None  # everything after the first =
    body: str = ""  # main and assignment together, as typed
    condition: str | None = None
    range: str | None = None
    using: str | None = None
    weight: Weight | None = None
    options: tuple[Option, ...] = ()

    def __str__(self) -> str:
        keywords = {"if": self.condition, "in": self.range, "using": self.using}
        words = [self.body, *(f"{key} {text}" for key, text in keywords.items() if text is not None)]
        head = " ".join(filter(None, [*words, str(self.weight or "")]))
        return f"{head}, {' '.join(map(str, self.options))}" if self.options else head


class _Span(NamedTuple):
    """A parsed stretch of the line; named like a Token's fields so that the two mix."""

    type: str
    start_pos: int
    end_pos: int
    parts: list[Any]


class _Spans:
    def __getattr__(self, rule: str) -> Callable[[list[Any]], _Span | None]:
        """Every rule but the inlined ones gives a span. lark also asks for terminals."""
        if rule.startswith("_") or not rule.islower():
            raise AttributeError(rule)
        return partial(_span, rule.upper())


def _span(type_: str, children: list[Any]) -> _Span | None:
    parts = [child for child in children if child is not None]
    return _Span(type_, parts[0].start_pos, parts[-1].end_pos, parts) if parts else None


_PARSER = Parser("command", ["head", "clauses", "pieces"], _Spans())
_WEIGHT_KINDS = {
    "a": "aweight",
    "c": "aweight",
    "f": "fweight",
    "p": "pweight",
    "i": "iweight",
    "w": "weight",
}
_SEPARATORS = {"COLON": ":", "COMMA": ",", "BARS": "||", "EQUALS": "="}
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)


def _parts(text: str, start: str) -> tuple[Any, ...]:
    """Spans are the same whatever the digits, so the passes of a loop share a parse."""
    try:
        return _parsed(text.translate(_DIGITS_AS_ZERO), start)
    except StataError:
        return _parsed(text, start)  # to point into the text as typed


@lru_cache(maxsize=4096)
def _parsed(text: str, start: str) -> tuple[Any, ...]:
    whole = _PARSER.parse(text, start)
    return tuple(whole.parts) if whole else ()


def split_name(line: str) -> tuple[str, str]:
    """A command's first word, and the rest of the line."""
    name, *rest = _parsed(line, "head")
    return str(name), str(rest[0]) if rest else ""


@lru_cache(maxsize=4096)
def parse_pieces(text: str) -> tuple[Piece, ...]:
    return tuple(
        Piece(str(part.type), text[part.start_pos : part.end_pos], part.start_pos, part.end_pos)
        for part in _parts(text, "pieces")
    )


def split_at(text: str, kind: str, most: int = -1) -> list[str]:
    """Split at separators of one kind (COLON, COMMA, BARS, EQUALS) outside quotes and brackets."""
    if _SEPARATORS.get(kind, "") not in text:
        return [text.strip()]
    cuts = [piece for piece in parse_pieces(text) if piece.kind == kind]
    cuts = cuts if most < 0 else cuts[:most]
    starts, ends = [0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def split_bound(text: str) -> list[str]:
    """Split at blanks outside quotes and brackets: `a(1 2) "b c"` is two items, quotes kept."""
    items: list[str] = []
    end = -1
    for piece in parse_pieces(text):
        items.append(items.pop() + piece.text if piece.start == end else piece.text)
        end = piece.end
    return items


@lru_cache(maxsize=4096)
def parse_clauses(text: str) -> Clauses:
    found: dict[str, Any] = {}
    options = []
    body_end = 0
    for part in _parts(text, "clauses"):
        if part.type == "OPTION":
            options.append(_option(text, part))
        elif part.type == "TEXT":
            if text[: part.start_pos].strip():
                raise invalid_syntax(text[part.start_pos : part.end_pos].split()[0])
            found["main"], body_end = text[part.start_pos : part.end_pos], part.end_pos
        elif part.type == "ASSIGNMENT":
            body_end = part.end_pos
            found["assignment"] = text[text.index("=", len(found.get("main", ""))) + 1 : body_end].strip()
        elif part.type != "COMMA":
            if part.type.lower() in found:
                raise invalid_syntax(part.parts[0].value)
            found[part.type.lower()] = _qualifier(text, part)
    return Clauses(body=text[:body_end].strip(), options=tuple(options), **found)


def parse_options(text: str) -> tuple[Option, ...]:
    """The options in text such as the inside of `legend(off cols(2))`."""
    return parse_clauses(f",{text}").options


def _option(text: str, span: _Span) -> Option:
    name, *argument = span.parts
    if name.type == "WEIGHT" and not argument:
        raise StataError(101, "weights not allowed", "[", "weights go before the comma")
    inside = text[argument[0].start_pos + 1 : argument[0].end_pos - 1].strip() if argument else None
    return Option(text[name.start_pos : name.end_pos], inside)


def _qualifier(text: str, span: _Span) -> str | Weight:
    keyword = span.parts[0]
    if span.type == "WEIGHT":
        return Weight(
            _WEIGHT_KINDS[keyword[1:].lstrip()[0]], text[keyword.end_pos : span.end_pos - 1].strip()
        )
    return text[keyword.end_pos : span.end_pos].strip()
