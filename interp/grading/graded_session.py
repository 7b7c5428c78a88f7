"""A session for work that is being graded: it reports every result, and goes on after errors."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile

from interp.commands import estimator
from interp.commands.inference.stored import store_estimates
from interp.data.dataset import Dataset
from interp.errors import StataError, Unsupported
from interp.estimation.estimates import Estimates, Result
from interp.grading.gateway import ConfinedFiles
from interp.grading.provenance import assignment_in
from interp.grading.record import Checked, Entry, Job, Output, Patch, Problem
from interp.grading.recorder import Recorder
from interp.language.reader import Statement
from interp.output.items import Item
from interp.runtime.arguments import Arguments
from interp.runtime.command import Command, CommandTable
from interp.runtime.evaluate import evaluate_number
from interp.runtime.executors import Serial
from interp.runtime.files import read_lines
from interp.runtime.groups import ByGroups
from interp.runtime.programs import Continue, Exit, called
from interp.runtime.session import Body, Session
from interp.runtime.transcript import report_error, run_source
from interp.stats.random import Stream

_LOG_CHARACTERS = 200_000
# These only run the script's own commands. Whatever any other built-in runs is its own business.
_PREFIXES = ("by", "bysort", "xi", "frame", "frames", "eststo", "for", "asdoc", "logout")
# Control commands that have results all the same.
_WITH_RESULTS = (
    "display",
    "input",
    "restore",
    "matrix list",
    "matlist",
    "scalar list",
    "lasso",
    "elasticnet",
)
_ALL_OR_NOTHING = ("capture", "while")  # an error inside one ends it
_SKIPPED = ("graph export", "graph print", "translate", "sleep")
_HOUSEKEEPING = (
    "log",
    "cmdlog",
    "cd",
    "chdir",
    "mkdir",
    "rmdir",
    "erase",
    "rm",
    "copy",
    "dir",
    "ls",
    "which",
)
_NO_ROOM = (699, 901, 909)
_NO_DATA = (111, 2000)
_PRELOADED = "The script loads no data, so the assignment's were loaded for it."
_PASTED = ("<<<<<<<", "=======", ">>>>>>>")  # the marks of a merge conflict


class GradedSession(Session):
    files: ConfinedFiles
    _stream: Stream

    def __init__(
        self, commands: CommandTable, files: ConfinedFiles, job: Job, report: Callable[[Entry], None]
    ) -> None:
        self._job, self._report, self._seeds = job, report, 0
        super().__init__(commands, files)
        self.stream = Stream()
        self.executor = Serial()
        self._recorder = Recorder(self, report, job.scripts[0])
        self._running = self._recorder.running
        self._failed: Command | None = None
        self._inside_built_in = self._has_had_data = False
        self._log: list[str] = []
        self._log_room = _LOG_CHARACTERS
        self._problems: set[tuple[str, str, int]] = set()
        self._checks = dict(job.checks)
        self.listeners += [self._recorder.hear, self._keep_in_log]

    @property
    def stream(self) -> Stream:
        return self._stream

    @stream.setter
    def stream(self, stream: Stream) -> None:
        if self._seeds:  # a command other than `set seed` replaces the stream only to draw from it
            is_drawing = self._running[-1:] and self._running[-1].name != "set seed"
            self._recorder.earlier_draws += self._stream.position + bool(is_drawing)
        self._seeds += 1
        self._stream = (
            Stream((self._job.seed * 1_000_003 + self._seeds) % 2**31) if self._job.seed else stream
        )

    def run_job(self) -> None:
        for name in self._job.scripts:
            self._run_script(name)

    def _run_script(self, name: str) -> None:
        try:
            with called(self, ""):
                run_source(self, read_lines(self.files.find(name)), name)
        except StataError as error:  # from the reader, as for a block that is never closed
            self._note_failure(Statement("", name, 0, ()), error)
            self._report(Problem("stopped", name, 0, "", "the rest of the script could not be read"))
        self.data.changed = False
        self._flush_log(name, 0)

    def _flush_log(self, file: str, line: int) -> None:
        self._report(Output("".join(self._log), file, line))
        self._log.clear()

    def execute(self, line: str, body: Body = None, by: ByGroups | None = None) -> None:
        """A script may count on data that were opened from a menu. They are loaded when first missed."""
        try:
            super().execute(line, body, by)
        except StataError as error:
            may_preload = self._job.preload and not (self._has_had_data or body)
            if error.code not in _NO_DATA or not may_preload or "capture" in self._running_names():
                raise
            self._has_had_data = True
            with self.quietly():
                super().execute(self._job.preload)
            self._report(Problem("note", "", 0, "", _PRELOADED))
            super().execute(line, body, by)
        self._has_had_data |= bool(self.data.nobs)

    def _running_names(self) -> list[str]:
        return [each.name for each in self._running]

    def resolve(self, line: str) -> tuple[Command, str]:
        command, text = super().resolve(line)
        if command.name == "sysuse" and self.files.lookup(text.partition(",")[0], ".dta"):
            return self.resolve(f"use {text}")  # the assignment's copy, which may be perturbed
        if command.name in _SKIPPED:
            return command._replace(run=lambda *_: None, syntax=None), text
        self._failed = command
        if not self._inside_built_in:
            command = command._replace(run=partial(self._observe, command))
        return command, text

    def run_statements(self, statements: Sequence[Statement]) -> None:
        if self._inside_built_in:
            return super().run_statements(statements)
        for statement in statements:
            if statement.code or statement.body is not None:
                self._run_recorded(statement)
        return None

    def _observe(self, command: Command, _: Session, args: Arguments) -> None:
        is_built_in = not command.control and command.name not in _PREFIXES
        before = self.data.copy()
        self._recorder.forget_results()
        for row in (args.body or ()) if command.name == "input" else ():
            self._recorder.provenance.note_statement(row.code)
        self._running.append(command)
        self._inside_built_in = is_built_in
        try:
            command.run(self, args)
        finally:
            self._inside_built_in = False
            self._running.pop()
        if is_built_in or command.name in _WITH_RESULTS or command.name in self.programs:
            self._recorder.command_ran(args, before)

    def _run_recorded(self, statement: Statement) -> None:
        recorder, assignment = self._recorder, assignment_in(statement.code)
        if not self._running:
            if 0 < self._job.last_line < statement.line:
                raise Exit
            self._flush_log(statement.file, statement.line)
        recorder.statements.append(statement)
        recorder.provenance.note_statement(statement.code)
        if assignment and statement.body is not None:
            recorder.assigned(assignment, None)
        kept, self._failed = (self.r, self.estimates.active), None
        try:
            super().run_statements([statement])
            if assignment and statement.body is None:
                recorder.assigned(assignment, self._value_of(assignment.name))
            if self._job.is_solution and statement.file == self._job.scripts[0]:
                self._obey_markers(statement.line, kept)
                self._apply_patches(statement)
        except (Exit, Continue):
            raise
        except Exception as fault:
            if any(name in _ALL_OR_NOTHING or name in self.programs for name in self._running_names()):
                raise
            self._note_failure(statement, fault)
            with suppress(StataError):  # a student's earlier mistake may be what broke this line
                self._apply_patches(statement)
        finally:
            recorder.statements.pop()

    def _value_of(self, name: str) -> str | float | None:
        table = {"`": self.locals, "$": self.globals}.get(name[0])
        return self.scalars.get(name) if table is None else table.get(name[1:])

    def _obey_markers(self, line: int, kept: tuple[Mapping[str, Result], Estimates | None]) -> None:
        for expression in self._checks.get(line, ()):
            self._report(Checked(line, expression, evaluate_number(self, expression)))
        if line in self._job.asides:
            self.r, self.estimates.active = kept

    def _apply_patches(self, statement: Statement) -> None:
        for patch in self._job.patches:
            if (patch.file or self._job.scripts[0], patch.line) == (statement.file, statement.line):
                self._apply(patch)
        self._recorder.forget_results()

    def _apply(self, patch: Patch) -> None:
        old, self.data = self.data, Dataset(patch.data.variables, patch.data.nobs)
        self.data.value_labels = old.value_labels
        self.data.characteristics = {**old.characteristics, "_dta": patch.data.settings}
        self._recorder.adopt(patch.data)
        self.data.sort([*takewhile(self.data.__contains__, old.sorted_by)])
        if patch.command:
            self._refit(patch.command)

    def _refit(self, line: str) -> None:
        """The new estimates take the place of the active ones, under any name that those were stored by."""
        old, self._inside_built_in = self.estimates.active, True
        try:
            with self.quietly():
                self.execute(line)
        finally:
            self._inside_built_in = False
        for name in [name for name, fit in self.estimates.stored.items() if old and fit.b is old.b]:
            store_estimates(self, name, self.estimates.last)

    def _note_failure(self, statement: Statement, fault: Exception) -> None:
        """Report it, and void the command's results so that later ones cannot use older results instead."""
        error = _as_stata_error(fault)
        kind, command = self._kind_of(statement, fault, error), self._failed
        if kind != "note":
            self.r = {}
            if command and command.run.__module__ == estimator.__name__:
                self.estimates.active = None
        report_error(self, error)
        file, line, text = error.trace[0] if error.trace else (statement.file, statement.line, statement.code)
        message = "; ".join(filter(None, [error.message or f"r({error.code})", error.hint])).replace(
            "\n", " "
        )
        if (kind, file, line) not in self._problems:  # once for a line in a loop
            self._problems.add((kind, file, line))
            self._report(Problem(kind, file, line, text[:300], message[:500]))

    def _kind_of(self, statement: Statement, fault: Exception, error: StataError) -> str:
        name = self._failed.name.partition(" ")[0] if self._failed else ""
        if name in _HOUSEKEEPING or statement.code.startswith(_PASTED):
            return "note"
        if isinstance(fault, Unsupported):
            return "unsupported"
        if error.code in _NO_ROOM:
            return "stopped"
        # The gateway never lets a script's own path reach the kernel's guard, so a library met it.
        if error is not fault or isinstance(fault.__context__, PermissionError):
            return "fault"
        is_unknown = error.message.endswith("is unrecognized") and error.token.islower() and not error.hint
        return "unknown" if is_unknown else "error"

    def _keep_in_log(self, item: Item) -> None:
        if self._log_room > 0:
            text = item.render()[: self._log_room]
            self._log_room -= len(text)
            self._log.append(text if self._log_room else f"{text}\n(the rest of the log is left out)\n")


def _as_stata_error(fault: Exception) -> StataError:
    if isinstance(fault, StataError):
        return fault
    if isinstance(fault, MemoryError):
        return StataError(909, "the command needs more memory than a submission may have")
    return StataError(9, f"dostat itself failed ({type(fault).__name__}: {fault})")
