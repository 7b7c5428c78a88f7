"""import delimited and insheet"""

import re
from collections.abc import Collection

from interp.commands.files.loading import check_replaceable, choice, file_name, install, report_size
from interp.data.dataset import MAX_VARIABLES, Dataset
from interp.data.files.delimited_reader import Dialect, read_delimited
from interp.data.varlist import expand_new
from interp.errors import invalid_option, not_implemented
from interp.language.numlist import parse_numlist
from interp.language.shape import split_at
from interp.language.words import match_keyword, unquote
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options
from interp.runtime.command import command
from interp.runtime.session import Session

_NAMED_DELIMITERS = {"tab": "\t", "comma": ",", "space": " ", "whitespace": " \t"}


@command(
    "import delimited",
    "[anything] [using/] [, clear DELIMiters(string asis) VARNames(string) case(string) ASDOUBle ASFLOAT"
    " ENCoding(string) charset(string) BINDQuotes(string) STRIPQuotes(string) ROWRange(string)"
    " COLRange(string) STRINGCols(string) NUMERICCols(string) DECIMALSEParator(string)"
    " GROUPSEParator(string) MAXQUOTEDrows(string) EMPTYlines(string) favorstrfixed]",
    lacks="PARSELocale",
)
def import_delimited(session: Session, args: Arguments) -> None:
    if choice(args, "stripquotes", "default yes no") == "no":
        raise not_implemented("option stripquotes(no)", "stripquotes")
    delimiter, pattern = _delimiters(session, args["delimiters"])
    first_line, stop_line = _span(args, "rowrange")
    precision = args.one_of("asdouble", "asfloat")
    dialect = Dialect(
        delimiter=delimiter,
        separator_pattern=pattern,
        encoding=_encoding(args["encoding"] or args["charset"]),
        header_line=_header_line(args["varnames"]),
        first_line=first_line,
        stop_line=stop_line,
        columns=_span(args, "colrange"),
        case=choice(args, "case", "Lower Preserve Upper"),
        binds_quotes=choice(args, "bindquotes", "loose strict nobind") != "nobind",
        keeps_empty_lines=choice(args, "emptylines", "skip include") == "include",
        string_columns=_column_numbers(args["stringcols"]),
        numeric_columns=_column_numbers(args["numericcols"]),
        fractional=precision.removeprefix("as") if precision else session.settings.type,
        decimal_mark=_mark(args, "decimalseparator") or ".",
        group_mark=_mark(args, "groupseparator"),
    )
    _load(session, args, ".csv", dialect)


@command(
    "insheet", "[anything] using/ [, clear Double noDouble Tab Comma DELIMiter(string) Names noNames case]"
)
def insheet(session: Session, args: Arguments) -> None:
    given = args.one_of("tab", "comma", "delimiter")
    dialect = Dialect(
        delimiter=single_delimiter(args["delimiter"] if given == "delimiter" else given) if given else None,
        header_line={"names": 0, "nonames": -1, None: None}[args.one_of("names", "nonames")],
        case="preserve" if args["case"] else "lower",
        fractional="double" if args["double"] else "float" if args["nodouble"] else session.settings.type,
    )
    _load(session, args, ".raw", dialect)


def single_delimiter(text: str) -> str:
    delimiter = _NAMED_DELIMITERS.get(text, text.replace("\\t", "\t"))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise invalid_option("delimiter", "it takes one character")
    return delimiter


def _load(session: Session, args: Arguments, suffix: str, dialect: Dialect) -> None:
    check_replaceable(session, args["clear"])
    names = [name for name, _ in expand_new(Dataset(), args.main)] if args.using and args.main else []
    data, notes = read_delimited(session.files.find(file_name(args), suffix), dialect)
    install(session, data, names)
    report_size(session, notes)


def _delimiters(session: Session, text: str | None) -> tuple[str | None, str | None]:
    """One character, or else a pattern."""
    if not text:
        return None, None
    given, *rest = [text] if text == "," else split_at(text, "COMMA", 1)
    options = bind_options(session, "".join(rest), "collapse asstring")
    characters = _NAMED_DELIMITERS.get(unquote(given), unquote(given).replace("\\t", "\t"))
    if len(characters) <= 1 and not options["collapse"]:
        return single_delimiter(characters), None
    pattern = f"(?:{re.escape(characters)})" if options["asstring"] else f"[{re.escape(characters)}]"
    return None, pattern + "+" * options["collapse"]


def _encoding(name: str | None) -> str | None:
    try:
        b"a".decode(name or "utf-8", "replace")
        return name
    except (LookupError, ValueError):
        raise invalid_option("encoding", f"{name} is not a known encoding") from None


def _header_line(text: str | None) -> int | None:
    if text is None:
        return None
    if not text.isdecimal() and not match_keyword(text, ["NONames"]):
        raise invalid_option("varnames", "it takes a line number, or nonames")
    return int(text) - 1 if text.isdecimal() else -1


def _span(args: Arguments, option: str) -> tuple[int, int | None]:
    found = re.fullmatch(
        r"(?:f|([1-9]\d{0,14}))?(?::(?:l|([1-9]\d{0,14}))?)?", (args[option] or "").replace(" ", "")
    )
    if not found or (found[2] and int(found[2]) < int(found[1] or 1)):
        raise invalid_option(option, "it takes first:last")
    return int(found[1] or 1) - 1, int(found[2]) if found[2] else None


def _column_numbers(text: str | None) -> Collection[int]:
    if text == "_all":
        return range(MAX_VARIABLES)
    return {int(number) - 1 for number in parse_numlist(text)} if text else ()


def _mark(args: Arguments, option: str) -> str:
    mark: str = args[option] or ""
    if len(mark) > 1:
        raise invalid_option(option, "it takes one character")
    return mark
