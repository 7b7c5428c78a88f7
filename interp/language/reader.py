"""Source text to statements: comments go, continuations join, `#delimit` applies and blocks nest."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interp.errors import StataError
from interp.language.patterns import lazy_pattern
from interp.language.words import abbreviations, quoted_end

MAX_BLOCK_NESTING = 100


class Statement(NamedTuple):
    """One command, with macros unexpanded. A block's code has lost its `{`."""

    code: str
    file: str
    line: int
    typed: tuple[str, ...]  # the physical lines, for the log
    body: "tuple[Statement, ...] | None" = None
    closer: "Statement | None" = None  # the line with the block's `}` or `end`


class UnexpectedEnd(StataError):
    def __init__(self, opener: Statement) -> None:
        hint = f"the block that opens on line {opener.line} is never closed"
        super().__init__(612, "unexpected end of file", hint=hint)


_PREFIX_WORDS = (word for each in ("CAPture", "QUIetly", "Noisily") for word in abbreviations(each))
_PREFIXES = rf"(?:(?:{'|'.join(_PREFIX_WORDS)})(?:\s*:\s*|\s+))*"
_OPENS_LOOP = lazy_pattern(_PREFIXES + r"(?:foreach|forv\w*|while)\b")
_INPUT = r"inp(?:ut?)?(?:\s|$)"
_OPENS_INPUT = lazy_pattern(_PREFIXES + _INPUT)
_OPENS_UNTIL_END = lazy_pattern(
    _PREFIXES + r"(?:pr(?:o|og|ogr|ogra|ogram)?\s+(?!(?:drop|dir|l|li|lis|list)\b)\S"
    rf"|{_INPUT}|(?:mata|python)\s*:?$)"
)
_OPENS_UNSEEN = lazy_pattern(_PREFIXES + r"(?:(?:mata|python)[\s:]*)?")
_DELIMIT = lazy_pattern(r"\s*#\s*d(?:e|el|eli|elim|elimi|elimit)?\b\s*(cr)?")
_SPECIAL = lazy_pattern(r'/\*|(?<!\S)//|`?"|;')
_COMMENT_MARK = lazy_pattern(r"/\*|\*/")
_PROMPT = lazy_pattern(r"\A(?:\. +)+(?=[^\W\d]|[*`$}])|\A\.\Z")  # as in a line pasted from a log
# What web pages and word processors leave in code, unseen. In strings it stays.
_UNSEEN = str.maketrans("\xa0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\ufeff\x1a")


def read_statements(lines: Iterable[str], file: str) -> Iterator[Statement]:
    """Statements one at a time, reading no further than each needs, so `lines` may be a prompt."""
    source = _Joiner(file).statements(lines)
    for statement in source:
        yield _with_body(statement, source, 0)


def flattened(statement: Statement) -> Iterator[Statement]:
    """A statement, then every line of its block."""
    yield statement
    for inner in statement.body or ():
        yield from flattened(inner)
    if statement.closer:
        yield statement.closer


def directive_notes(statement: Statement) -> list[str]:
    """What Stata prints for the # lines of a statement or block: once, as it reads them."""
    if _OPENS_UNSEEN.fullmatch(f"{statement.code} "):
        return []
    return [
        each.code.replace("#delimit", "delimiter now") if _DELIMIT.match(each.code) else "Unknown #command"
        for each in flattened(statement)
        if each.code.startswith("#")
    ]


def is_loop(statement: Statement) -> bool:
    return bool(_OPENS_LOOP.match(statement.code))


def _with_body(opener: Statement, source: Iterator[Statement], depth: int) -> Statement:
    braced = opener.code.endswith("{")
    if not braced and not _OPENS_UNTIL_END.match(opener.code):
        return opener
    if depth >= MAX_BLOCK_NESTING:
        raise StataError(1000, f"system limit exceeded: blocks nest at most {MAX_BLOCK_NESTING} deep")
    foreign = opener.code.startswith(("mata", "python")) and not braced
    body: list[Statement] = []
    for statement in source:
        if statement.code == ("}" if braced else "end"):
            return opener._replace(
                code=opener.code.removesuffix("{").rstrip(), body=tuple(body), closer=statement
            )
        body.append(statement if foreign else _with_body(statement, source, depth + 1))
    raise UnexpectedEnd(opener)


class _Joiner:
    """Turns physical lines into logical ones."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.semicolons = False
        self.in_input = False
        self.comment_depth = 0
        self.code = ""
        self.typed: list[str] = []
        self.first_line = 0

    def statements(self, lines: Iterable[str]) -> Iterator[Statement]:
        for number, line in enumerate(lines, 1):
            fresh = not self.code.strip() and not self.comment_depth
            if not self.typed:
                self.first_line = number
            self.typed.append(line)
            if fresh and (delimit := _DELIMIT.match(line)):
                self.semicolons = not delimit[1]
                self.code = f"#delimit {delimit[1] or ';'}"
                yield from self._finish()
            else:
                yield from self._scan(line.replace("\t", " "))
        if self.typed and not self.semicolons:
            yield from self._finish()

    def _scan(self, line: str) -> Iterator[Statement]:
        position = self._skip_comment(line, 0)
        continued = False
        while match := _SPECIAL.search(line, position):
            self.code += line[position : match.start()].translate(_UNSEEN)
            position = match.end()
            if match[0] == "/*":
                self.comment_depth = 1
                position = self._skip_comment(line, position)
            elif match[0] == "//":
                continued, position = line.startswith("/", position), len(line)
            elif match[0] == ";" and self.semicolons:
                yield from self._finish()
            else:
                if not self.code.lstrip().startswith("*"):  # quotes mean nothing in a comment
                    position = max(position, quoted_end(line, match.start()))
                self.code += line[match.start() : position]
        self.code += line[position:].translate(_UNSEEN)
        if self.comment_depth or continued:
            return
        if self.semicolons and self.code.strip():
            self.code += " "
        elif self.typed:
            yield from self._finish()

    def _skip_comment(self, line: str, position: int) -> int:
        while self.comment_depth and (mark := _COMMENT_MARK.search(line, position)):
            self.comment_depth += 1 if mark[0] == "/*" else -1
            position = mark.end()
        return len(line) if self.comment_depth else position

    def _finish(self) -> Iterator[Statement]:
        code, typed = self.code.strip(), tuple(self.typed)
        if not self.in_input:  # where a dot is a missing value
            code = _PROMPT.sub("", code)
        self.in_input = code != "end" if self.in_input else bool(_OPENS_INPUT.match(code))
        self.code, self.typed = "", []
        if code.startswith("}") and len(code) > 1:  # } else {
            yield Statement("}", self.file, self.first_line, typed)
            code, typed = code[1:].lstrip(), ()
        yield Statement("" if code.startswith("*") else code, self.file, self.first_line, typed)
