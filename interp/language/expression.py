"""The expression tree, and parsing into it."""

import re
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from lark import Token

from interp.errors import StataError
from interp.language.parser import Parser
from interp.language.patterns import lazy_pattern
from interp.language.words import unquote


class Number(NamedTuple):
    value: float


class Hole(NamedTuple):
    """A number lifted out of the text; `offset` is where it stood."""

    offset: int


class Missing(NamedTuple):
    letter: str  # empty for plain `.`


class String(NamedTuple):
    text: str


class Name(NamedTuple):
    name: str


class Operated(NamedTuple):
    """A variable under time-series or factor operators, as varlist text."""

    text: str


class Coefficient(NamedTuple):
    statistic: str  # _b or _se
    name: str  # `x` or `equation:x`


class Literal(NamedTuple):
    """A call whose argument is bare text: td(01jan2020)."""

    function: str
    text: str


class Call(NamedTuple):
    function: str
    arguments: "tuple[Node, ...]"


class Unary(NamedTuple):
    operator: str
    operand: "Node"


class Binary(NamedTuple):
    operator: str
    left: "Node"
    right: "Node"


class Span(NamedTuple):
    """`first..last` or `first...` in a matrix subscript."""

    first: "Node"
    last: "Node | None"


class Subscript(NamedTuple):
    target: "Node"
    indices: "tuple[Node, ...]"


class Directive(NamedTuple):
    """A format or a comma among the arguments of `display`."""

    text: str


Node: TypeAlias = (
    Number | Hole | Missing | String | Name | Operated | Coefficient | Literal | Call | Unary | Binary | Span
) | Subscript

HOLE = "\x00"
_NUMBER_TOKEN = lazy_pattern(
    r"(?<![\w.])(?<![\d.][eEdD][-+])((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?![\w.]|\)\.)"
)
# Digits in strings, coefficient names and bare dates are not numbers.
_NOT_LIFTABLE = lazy_pattern(r"""["#]|_(?:b|se|coef)\b|(?<![\w\])])\[|\b(?:t?[cCdwmqhy]|tin|twithin)\(""")
_SPACED_CALL = lazy_pattern(r'"[^"]*"|(\w+)(\s+)(?=\()')
_COEFFICIENT = lazy_pattern(
    r"(?:\[(?P<equation>.*?)\]\s*)?(?:(?P<statistic>_\w+)\s*\[(?P<inner>.*)\]|(?P<bare>.+))", re.DOTALL
)


class _Nodes:
    def number(self, children: list[Token]) -> Number:
        return Number(float(children[0].lower().replace("d", "e")))

    def hole(self, children: list[Token]) -> Hole:
        return Hole(children[0].start_pos or 0)

    def missing(self, children: list[Token]) -> Missing:
        return Missing(children[0][1:])

    def string(self, children: list[Token]) -> String:
        return String(unquote(str(children[0])))

    def labelled(self, children: list[Token]) -> Call:
        """`"Foreign":origin` is the number that a value label gives that text."""
        return Call(":", (self.string(children), String(str(children[1]))))

    def name(self, children: list[Token]) -> Name:
        return Name(str(children[0]))

    def operated(self, children: list[Token]) -> Operated:
        return Operated(str(children[0]))

    def coefficient(self, children: list[Token]) -> Coefficient:
        match = _COEFFICIENT.fullmatch(children[0])
        assert match
        name = unquote((match["bare"] or match["inner"]).strip())
        statistic = "_se" if match["statistic"] == "_se" else "_b"
        return Coefficient(statistic, f"{match['equation']}:{name}" if match["equation"] else name)

    def literal(self, children: list[Token]) -> Literal:
        function, _, text = children[0][:-1].partition("(")
        return Literal(function, text.strip())

    def call(self, children: list[Any]) -> Call:
        return Call(children[0][:-1], tuple(children[1:]))

    def unary(self, children: list[Any]) -> Unary:
        return Unary(children[0].replace("~", "!"), children[1])

    def transpose(self, children: list[Node]) -> Unary:
        return Unary("'", children[0])

    def binary(self, children: list[Any]) -> Binary:
        return Binary(children[1].replace("~", "!").replace(" ", ""), children[0], children[2])

    def span(self, children: list[Node]) -> Span:
        return Span(children[0], children[1] if len(children) > 1 else None)

    def subscript(self, children: list[Node]) -> Subscript:
        return Subscript(children[0], tuple(children[1:]))

    def format(self, children: list[Token]) -> Directive:
        return Directive(str(children[0]))

    gap = format

    def directives(self, children: list[Node | Directive]) -> tuple[Node | Directive, ...]:
        return tuple(children)

    def equalities(self, children: list[Node]) -> tuple[Node, ...]:
        return tuple(Binary("-", children[0], other) for other in children[1:])

    def zeros(self, children: list[Node]) -> tuple[Node, ...]:
        return tuple(children)


_HINTS = {
    r"(?<=<)>": "not equal is !=",
    r"(?i:and|or)\b|(?<=[&|])[&|]": "and is a single &, and or is a single |",
    r"(?<=\*)\*": "a power is written with ^",
    r"%[-~]?\d*\.\d": "a format ends in f, g or e, as in %9.2f",
    r"%": "a remainder is mod(x, y), and a percentage is written without %",
    r"'": 'a string goes in "double quotes", and a local between ` and \'',
    r"(?<=[\d)])[\w(]": "to multiply, use *",
    r"$": "the expression is incomplete; is a macro in it empty?",
}
_PARSER = Parser("expression", ["expression", "matrix", "directives", "hypothesis"], _Nodes(), _HINTS)


@lru_cache(maxsize=4096)
def parse_expression(text: str, start: str = "expression") -> Node:
    """Parse one expression; the start rule "matrix" also allows `,` and `\\` outside parentheses."""
    try:
        node: Node = _PARSER.parse(text, start)
    except StataError:
        # Stata reads `log (x)` as `log(x)`. The blanks move left, so that offsets hold.
        closed = _SPACED_CALL.sub(lambda match: match[2] + match[1] if match[1] else match[0], text)
        if closed == text:
            raise
        node = _PARSER.parse(closed, start)
    return node


@lru_cache(maxsize=1024)
def parse_directives(text: str) -> tuple[Node | Directive, ...]:
    directives: tuple[Node | Directive, ...] = _PARSER.parse(text, "directives")
    return directives


def parse_hypothesis(text: str) -> tuple[Node, ...]:
    """The expressions that `a = b = c`, or a plain list `a b`, says are zero."""
    zeros: tuple[Node, ...] = _PARSER.parse(text, "hypothesis")
    return zeros


def lift_numbers(text: str) -> tuple[str, list[float]]:
    """Replace unsigned numbers by holes, so that the passes of a loop share one parse."""
    if _NOT_LIFTABLE.search(text):
        return text, []
    pieces = _NUMBER_TOKEN.split(text)
    return HOLE.join(pieces[::2]), list(map(float, pieces[1::2]))


def children_of(node: Node) -> tuple[Node, ...]:
    match node:
        case Call(_, arguments):
            return arguments
        case Unary(_, operand):
            return (operand,)
        case Binary(_, left, right):
            return left, right
        case Span(first, last):
            return (first,) if last is None else (first, last)
        case Subscript(target, indices):
            return target, *indices
    return ()


def walk(node: Node) -> list[Node]:
    """The node and everything below it."""
    nodes = [node]
    for each in nodes:
        nodes += children_of(each)
    return nodes
