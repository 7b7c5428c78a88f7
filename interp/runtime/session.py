"""A session: all that one user's commands can see and change, and the path from a line to its command."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

from interp.data.dataset import Dataset
from interp.data.matrix import Matrix
from interp.errors import Location, StataError, Unsupported, invalid_syntax, not_implemented
from interp.estimation.estimates import EstimateStack, Result
from interp.language.reader import Statement, directive_notes
from interp.language.shape import split_name
from interp.language.template import split_template
from interp.output.items import Item, Listener, Text
from interp.runtime.ado import ado_command
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind
from interp.runtime.command import Command, CommandTable
from interp.runtime.faults import InternalError, as_stata_error
from interp.runtime.files import Files
from interp.runtime.groups import ByGroups
from interp.runtime.macros import expand
from interp.runtime.programs import CallFrame, Continue, Exit
from interp.runtime.settings import Settings
from interp.runtime.shortcuts import find_shortcut
from interp.runtime.tracing import trace_line

if TYPE_CHECKING:
    from interp.runtime.executors import Executor
    from interp.stats.random import Stream

State = TypeVar("State")
Body = tuple[Statement, ...] | None


class Session:
    def __init__(self, commands: CommandTable, files: Files | None = None) -> None:
        self.commands = commands
        self.files: Files = files or Files()
        self.listeners: list[Listener] = []
        self.settings: Settings = Settings()
        self.data: Dataset = Dataset()
        self.globals: dict[str, str] = {}
        self.calls: list[CallFrame] = [CallFrame()]  # the top level, then each running do-file and program
        self.locals: dict[str, str] = self.calls[0].locals
        self.scalars: dict[str, float | str] = {}
        self.matrices: dict[str, Matrix] = {}
        self.programs: dict[str, Command] = {}
        self.r: Mapping[str, Result] = {}
        self.s: Mapping[str, Result] = {}
        self.estimates: EstimateStack = EstimateStack()
        self.executor: Executor | None = None  # for long resampling jobs; None means every core
        self.rc: int = 0
        self.quiet: bool = False
        self.captured: bool = False  # under `capture`, which also silences errors
        self.tracing: bool = False  # `set trace`
        self.reports_bugs: bool = False  # as errors, so that a session outlives them
        self.column: int = 0  # how much of the current line `display ... _continue` has filled
        self.serial_numbers: Iterator[int] = count()  # for temporary names
        self.installed: set[str] = set()  # packages that a script asked for and dostat lacks
        self._states: dict[Callable[[], Any], Any] = {}

    @cached_property
    def stream(self) -> "Stream":
        from interp.stats.random import Stream

        return Stream()

    def state(self, kind: Callable[[], State]) -> State:
        """This session's one instance of a class in which a family of commands keeps its own state."""
        if kind not in self._states:
            self._states[kind] = kind()
        found: State = self._states[kind]
        return found

    def clear_all(self) -> None:
        """Forget all that `clear all` does, the data aside. A state that has `close` is closed."""
        for table in (self.scalars, self.matrices, self.programs):
            table.clear()
        self.r, self.s, self.estimates = {}, {}, EstimateStack()
        self._drop_states()

    def close(self) -> None:
        """End the session: close its logs and files, and delete its temporary files."""
        self._drop_states()
        self.calls[0].clean_up()

    def _drop_states(self) -> None:
        for state in self._states.values():
            if hasattr(state, "close"):
                state.close()
        self._states.clear()

    def set_scalar(self, name: str, value: float | str) -> None:
        """Scalars and matrices share one set of names."""
        self.scalars[name] = value
        self.matrices.pop(name, None)

    def emit(self, *items: Item | str) -> None:
        """Output, unless under `quietly`. A string is a line of text."""
        if not self.quiet:
            self.column = 0
            for item in items:
                for listener in self.listeners:
                    listener(Text(item) if isinstance(item, str) else item)

    @contextmanager
    def quietly(self, quiet: bool = True) -> Iterator[None]:
        before, self.quiet = self.quiet, quiet
        try:
            yield
        finally:
            self.quiet = before

    def run_statements(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            line = statement.code
            try:
                shortcut = find_shortcut(line)
                if shortcut and statement.body is None and not self.tracing and shortcut(self):
                    continue
                if statement.body is not None or not line or line[0] == "#":
                    if line and statement is self.calls[-1].echoed:
                        self.emit(*directive_notes(statement))
                    if statement.body is None:
                        continue
                    self.calls[-1].opener = line
                template = split_template(line)
                line = template if isinstance(template, str) else expand(self, template).strip()
                if self.tracing:
                    trace_line(self, statement, line)
                self.execute(line, statement.body)
            except (Continue, Exit, BrokenPipeError):
                raise
            except Exception as fault:
                error = as_stata_error(fault) or (InternalError(fault) if self.reports_bugs else None)
                if error is None:
                    raise
                error.trace.append(Location(statement.file, statement.line, line))
                raise error from None

    def execute(self, line: str, body: Body = None, by: ByGroups | None = None) -> None:
        """Run one command whose macros are already expanded."""
        if not line or line[0] in "*#":
            if body is not None:
                self.run_statements(body)
            return
        command, text = self.resolve(line)
        if body is not None and not command.control:
            raise invalid_syntax("{")
        if by is not None and command.by is None:
            raise StataError(190, f"{command.name} may not be combined with by", command.name)
        before = None if command.control else self.data.copy()
        try:
            if by is not None and command.by == "repeat":
                self._repeat(command, text, by)
            else:
                command.run(self, bind(Arguments(self, command.name, text, body, by), command))
        except BaseException as fault:
            if before is not None:
                self.data = before
            raise as_stata_error(fault) or fault from None
        finally:
            self.data.abbreviates = self.settings.varabbrev

    def resolve(self, line: str) -> tuple[Command, str]:
        """The command that a line names, and the text after the name."""
        word, _, rest = line.partition(" ")
        if not word.isidentifier():
            if not (line[0].isalpha() or line[0] in "_!"):
                raise StataError(199, f"{word} is not a valid command name", word)
            word, rest = split_name(line)
        rest = rest.lstrip()
        if (subprograms := self.calls[-1].subprograms) and word in subprograms:
            return subprograms[word], rest
        if word in self.programs:
            return self.programs[word], rest
        if found := self.commands.find(word, rest):
            return found
        if loaded := ado_command(self, word):
            return loaded, rest
        if word in self.installed:
            raise not_implemented(f"command {word}", word, 199)
        raise self.commands.unknown(word)

    def _repeat(self, command: Command, text: str, by: ByGroups) -> None:
        for rows in by:
            if not self.quiet:
                values = (
                    f"{name} = {self.data.shown(self.data[name], self.data[name].at(rows.start))}"
                    for name in by.names
                )
                self.emit("", "-" * self.settings.linesize, f"-> {', '.join(values)}")
            args = Arguments(self, command.name, text, None, by)
            args.within = rows
            try:
                command.run(self, bind(args, command))
            except StataError as error:
                # A group with too few rows never stops the rest.
                if isinstance(error, Unsupported) or not (by.keeps_going or error.code in (2000, 2001)):
                    raise
                self.emit(error.message)
