"""infile and infix"""

import re

import numpy as np

from interp.commands.files.loading import file_name, install
from interp.commands.new_variable import plural
from interp.data.arrow_arrays import Texts, to_arrow, to_texts
from interp.data.dataset import Dataset
from interp.data.files.fixed_width import (
    Field,
    infile_records,
    infix_records,
    split_dictionary,
)
from interp.data.files.mapped import Content, utf8_of
from interp.data.files.raw_columns import RawColumn
from interp.data.files.raw_fields import free_words, record_texts
from interp.data.files.text import split_lines
from interp.data.varlist import expand_new
from interp.errors import StataError
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session

_SKIP = re.compile(r"\b_skip\b(?:\((\d{1,5})\))?")


@command(
    "infile, infix",
    "[anything] [if] [in] using/ [, clear Using(string)]",
    lacks="Automatic BYVariable ebcdic",
)
def infile(session: Session, args: Arguments) -> None:
    if session.data.names and not args["clear"]:
        raise StataError(18, "you must start with an empty dataset", hint="add the option clear")
    specification, content = args.main, _content(session, file_name(args), ".raw" if args.main else ".dct")
    if not args.main:
        shown, named, specification, text = split_dictionary("\n".join(split_lines(content[:].decode())))
        session.emit("", *split_lines(shown.expandtabs()), "")
        content = (
            _content(session, args["using"] or named, ".raw") if args["using"] or named else text.encode()
        )
    if args.command == "infile" and args.main:
        columns = _free_columns(session, specification, content)
    else:
        records = (infix_records if args.command == "infix" else infile_records)(specification)
        columns = [RawColumn(field, session.settings.type) for field in records.fields]
        for block in record_texts(content, records):
            for column, texts in zip(columns, block, strict=True):
                column.add(texts)
    variables = [column.variable() for column in columns]
    session.emit(*(note for column in columns for note in column.notes))
    data = Dataset(nobs=len(variables[0]) if variables else 0)
    for variable in variables:
        data.add(variable)
    install(session, data)
    if args.clauses.condition or args.clauses.range:
        data.take_rows(args.rows)
    session.emit(f"({plural(data.nobs, 'observation')} read)")


def _content(session: Session, name: str, suffix: str) -> Content:
    return utf8_of(session.files.find(name, suffix))


def _free_columns(session: Session, specification: str, content: Content) -> list[RawColumn]:
    fields: list[Field | None] = []
    for place, part in enumerate(_SKIP.split(specification)):
        if place % 2:
            fields += [None] * int(part or 1)
        elif part.strip():
            fields += [Field(name, type_) for name, type_ in expand_new(Dataset(), part)]
    if not any(fields):
        raise StataError(100, "varlist required")
    columns = {place: RawColumn(field, session.settings.type) for place, field in enumerate(fields) if field}
    width, count = len(fields), 0

    def deal(words: Texts) -> int:
        for place, column in columns.items():
            column.add(words.take(to_arrow(np.arange((place - count) % width, len(words), width))))
        return len(words)

    for words in free_words(content):
        count += deal(words)
    if count % width:
        session.emit("(eof not at end of obs)")
        deal(to_texts([""] * (-count % width)))
    return list(columns.values())
