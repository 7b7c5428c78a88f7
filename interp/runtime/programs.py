"""Running a do-file or a program: its locals, its arguments, and what is undone when it ends."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError
from interp.estimation.estimates import Result
from interp.language.reader import Statement
from interp.language.words import split_words
from interp.runtime.command import Command
from interp.runtime.groups import ByGroups

if TYPE_CHECKING:
    from interp.runtime.session import Session

MAX_CALL_DEPTH = 64


class Exit(Exception):
    """`exit`: leave the running program or do-file."""


class Continue(Exception):
    """`continue`: go on to a loop's next pass, or leave the loop."""

    def __init__(self, leave: bool) -> None:
        self.leave = leave


class CallFrame:
    kind = ""  # nclass, rclass, eclass or sclass for a program; empty for a do-file
    preserved: Dataset | None = None
    returns: dict[str, Result] | None = None  # what an rclass program has returned so far
    subprograms: dict[str, Command] | None = None  # those of its ado-file, which no one else sees
    by: ByGroups | None = None
    within: slice | None = None  # the by-group that a byable(recall) program is on
    by_index = 1
    else_is_due: bool | None = None  # None until an `if` has run
    echoed: Statement | None = None  # what the log has just shown, which a trace does not repeat
    opener = ""  # the latest line that opened a block, with macros unexpanded

    def __init__(self) -> None:
        self.locals: dict[str, str] = {}
        self.cleanups: list[Callable[[], object]] = []  # run when the call ends, however it ends

    def clean_up(self) -> None:
        while self.cleanups:
            self.cleanups.pop()()


@contextmanager
def called(session: Session, arguments: str) -> Iterator[CallFrame]:
    """A fresh set of locals, holding `0', `1', `2' ..."""
    if len(session.calls) > MAX_CALL_DEPTH:
        raise StataError(
            1000, f"system limit exceeded: programs and do-files nest at most {MAX_CALL_DEPTH} deep"
        )
    frame, version = CallFrame(), session.settings.version
    session.calls.append(frame)
    session.locals = frame.locals
    frame.locals["0"] = arguments
    if arguments:
        set_positional(session, split_words(arguments))
    try:
        yield frame
    except Exit:
        pass
    except Continue:
        raise StataError(198, "continue is only allowed in a loop", "continue") from None
    finally:
        session.calls.pop()
        session.locals, session.settings.version = session.calls[-1].locals, version
        if frame.preserved is not None:
            session.data = frame.preserved
        frame.clean_up()


def positional(session: Session) -> list[str]:
    """`1', `2' ... as far as they go."""
    words: list[str] = []
    while (word := session.locals.get(str(len(words) + 1))) is not None:
        words.append(word)
    return words


def set_positional(session: Session, words: list[str]) -> None:
    for number in range(len(words), len(positional(session))):
        del session.locals[str(number + 1)]
    session.locals.update((str(number), word) for number, word in enumerate(words, 1))


def temporary_name(session: Session) -> str:
    """An unused name. Whatever has it when the running program or do-file ends is dropped."""
    name = ""
    while not name or name in session.data:
        name = f"__{np.base_repr(next(session.serial_numbers), 36):0>6}"
    session.calls[-1].cleanups.append(partial(_drop_named, session, name))
    return name


def temporary_file(session: Session) -> str:
    """An unused path, erased when the running program or do-file ends."""
    path = session.files.temporary()
    session.calls[-1].cleanups.append(partial(path.unlink, missing_ok=True))
    return path.as_posix()


def _drop_named(session: Session, name: str) -> None:
    if name in session.data:
        session.data.drop([name])
    for table in (session.scalars, session.matrices, session.data.value_labels, session.estimates.stored):
        table.pop(name, None)
