"""export delimited, outsheet and outfile"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from interp.commands.files.import_text import single_delimiter
from interp.commands.files.loading import exported, writing
from interp.data.dataset import Dataset
from interp.data.files.delimited_writer import write_delimited
from interp.data.formats import parse_format
from interp.data.spelling import formatted
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.language.words import quote
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.files import with_suffix
from interp.runtime.functions import map_distinct
from interp.runtime.operators import add
from interp.runtime.session import Session
from interp.stats.arrays import blocks
from interp.stats.scans import has_fraction

_OUTFILE_WIDTH = 80
_LEAST_BATCH_ROWS = 1 << 17
_MOST_BATCHES = 16


@command(
    "export delimited",
    "[anything] [if] [in] [using/] [, replace DELIMiter(string) NOVARnames NOLABel DATAFmt Quote]",
)
def export_delimited(session: Session, args: Arguments) -> None:
    name, variables = exported(args)
    name, delimiter = with_suffix(name, ".csv"), single_delimiter(args["delimiter"] or ",")

    def needs_quotes(text: str) -> bool:
        return args["quote"] or delimiter in text or '"' in text or "\n" in text or "\r" in text

    def fields(texts: Strings) -> Strings:
        if not needs_quotes(texts.characters()):
            return texts
        return texts.map(lambda text: _quoted(text) if needs_quotes(text) else text)

    def column_of(variable: Variable) -> Variable | Strings:
        labels = {} if args["nolabel"] else session.data.labels_of(variable)
        if variable.is_string:
            return fields(variable.strings)
        if args["datafmt"] or parse_format(variable.format).unit:
            return fields(_in_format(variable, variable.format, labels, ""))
        if labels:
            return fields(
                _in_format(variable, "%10.0g" if variable.type == "float" else "%18.0g", labels, "")
            )
        return variable

    header = [] if args["novarnames"] else [each.name for each in variables]
    _write(args, name, header, ([*map(column_of, batch)] for batch in _batches(variables)), delimiter)
    session.emit(f"file {name} saved")


@command(
    "outsheet", "[anything] [if] [in] using/ [, replace Comma DELIMiter(string) NONames NOLabel NOQuote]"
)
def outsheet(session: Session, args: Arguments) -> None:
    name, variables = exported(args)
    delimiter = (
        "," if args.one_of("comma", "delimiter") == "comma" else single_delimiter(args["delimiter"] or "tab")
    )
    batches = _batches(list(map(_keeping_digits, variables)))
    columns = ([_displayed(session.data, variable, args, "") for variable in batch] for batch in batches)
    header = [] if args["nonames"] else [variable.name for variable in variables]
    _write(args, with_suffix(name, ".out"), header, columns, delimiter)


@command(
    "outfile",
    "[anything] [if] [in] using/ [, replace Comma NOLabel NOQuote Wide Missing Dictionary]",
    lacks="RUNtogether rjs fjs",
)
def outfile(session: Session, args: Arguments) -> None:
    name, variables = exported(args)
    args.options = {**args.options, "nolabel": args["nolabel"] or args["dictionary"]}
    missing = "" if args["comma"] and not args["missing"] else "."
    variables, entries, places, used = list(map(_keeping_digits, variables)), [], [], 0

    def shown(variable: Variable) -> Strings:
        return _displayed(session.data, variable, args, missing)

    for index, variable in enumerate([] if args["comma"] else variables):
        width, format_ = 11 if variable.type in ("float", "double") else 8, parse_format(variable.format)
        if variable.value_label or format_.kind != "g" or not 8 <= format_.width <= width:  # it may need more
            width = max([width, *(shown(each).width for (each,) in _batches([variable]))])
        wraps = bool(used) and used + width > _OUTFILE_WIDTH and not args["wide"]
        used = width + 2 + (0 if wraps else used)
        entry = f"{variable.type}\t{variable.name:<17} {quote(variable.label) if variable.label else ''}"
        entries.append("_newline\n" * wraps + f"\t{entry.rstrip()}\n")
        places.append(("\n" if wraps else "  " if index else "", width))

    def laid_out(batch: list[Variable]) -> list[Strings]:
        if args["comma"]:
            return list(map(shown, batch))
        return [
            add(lead, _padded(shown(each), width, left=not each.is_string))
            for each, (lead, width) in zip(batch, places, strict=True)
        ]

    columns = map(laid_out, _batches(variables))
    header = (
        [f"dictionary {{\n{''.join(entries)}}}"] if args.one_of("dictionary", "comma") == "dictionary" else []
    )
    _write(
        args, with_suffix(name, ".dct" if header else ".raw"), header, columns, "," if args["comma"] else ""
    )


def _padded(column: Strings, width: int, *, left: bool) -> Strings:
    padded: Strings = map_distinct(
        str.rjust if left else str.ljust, [column, width], "rjust" if left else "ljust"
    )
    return padded


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _in_format(variable: Variable, format_: str, labels: Mapping[float, str], missing: str) -> Strings:
    shown = formatted(variable.coded(), format_, labels)
    blanks = np.flatnonzero(shown.equals(".")) if variable.has_missing and missing != "." else ()
    return shown.put(np.asarray(blanks), Strings.repeat(missing, len(blanks))) if len(blanks) else shown


def _keeping_digits(variable: Variable) -> Variable:
    """Whole numbers keep them all."""
    is_whole = parse_format(variable.format).kind == "g" and not has_fraction(variable.array)
    return variable.but(format="%18.0g") if is_whole else variable


def _batches(variables: list[Variable]) -> Iterator[list[Variable]]:
    """Text takes many times the memory of numbers. Each batch spells its values anew, so they are few."""
    count = len(variables[0])
    for part in blocks(count, count // min(count // _LEAST_BATCH_ROWS or 1, _MOST_BATCHES) + 1):
        yield [variable.take(part) for variable in variables]


def _displayed(data: Dataset, variable: Variable, args: Arguments, missing: str) -> Strings:
    """In the display format, as the older commands write."""
    enclosed = str if args["noquote"] else _quoted
    if variable.is_string:
        return variable.strings.map(enclosed)
    labels = {} if args["nolabel"] else data.labels_of(variable)
    words = set(labels.values())
    shown = _in_format(variable, variable.format, labels, missing)
    if not words and "," not in shown.characters():
        return shown
    return shown.map(lambda text: enclosed(text) if "," in text or text in words else text)


def _write(
    args: Arguments,
    name: str,
    header: list[str],
    batches: Iterable[Sequence[Variable | Strings]],
    delimiter: str,
) -> None:
    with writing(args.session, name, replace=args["replace"]) as path, path.open("wb") as file:
        if header:
            file.write(f"{delimiter.join(header)}\n".encode())
        for columns in batches:
            write_delimited(columns, delimiter, file)
