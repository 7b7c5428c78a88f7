"""Runs replicates that must follow one another on several workers, and proves that the numbers are the same.

Each replicate of `simulate` inherits the stream, data and scalars of the one before. Most programs make the
same draws every time and ignore the rest, so a worker can start anywhere: it skips to a guessed place in the
stream and runs one replicate early. If that leaves exactly what the previous task ended with, all that
follows is exact. At the first wrong guess the run carries on at home.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

import numpy as np

from interp.errors import StataError
from interp.runtime.away import Entangled, Likeness
from interp.runtime.executors import Executor, packed
from interp.runtime.session import Session
from interp.stats.arrays import Floats
from interp.stats.random import Stream
from interp.stats.threads import core_count

Run = Callable[[Session, range], Floats]  # a row of statistics for each replicate
_INHERITED = ("data", "globals", "scalars", "matrices", "settings", "s", "rc")


class _Task(NamedTuple):
    numbers: range
    stream: Stream
    starts_early: bool  # then `stream` is that of the replicate before


class _Outcome(NamedTuple):
    values: Floats
    assumed: bytes  # the digest of the legacy that it started from
    legacy: bytes


def speculated(session: Session, executor: Executor, run: Run, numbers: range, size: int) -> Iterator[Floats]:
    """The statistics of as many of `numbers` as can be proved, in tasks of up to `size`."""
    if len(numbers) < 4 or size < 4:  # the early starts would cost more than they save
        return
    draws = []
    for index in range(2):
        with session.stream.recording() as calls:
            values = run(session, numbers[index : index + 1])
        draws.append(calls)
        yield values
    if draws[0] != draws[1]:
        return
    numbers, ahead = numbers[2:], session.stream.fork()

    def tasks() -> Iterator[_Task]:
        first = 0
        while left := len(numbers) - first:
            # The last tasks are short, so that the workers end together.
            length = min(size, left, max(left // (2 * core_count()), size // 4, 4))
            yield _Task(numbers[first : first + length], ahead.fork(), starts_early=first > 0)
            if length < left:
                ahead.replay(draws[0], length if first else length - 1)
            first += length

    legacy = None
    with closing(executor.map(_Worker(session, run), tasks())) as outcomes:
        for outcome in outcomes:
            if outcome is None or (legacy and outcome.assumed != _digest(legacy)):
                break
            legacy = outcome.legacy
            yield outcome.values
    if legacy:
        _inherit(session, legacy)


def _legacy_of(session: Session) -> bytes:
    """All that one replicate hands to the next. Equal bytes mean equal sessions."""
    inherited = {name: getattr(session, name) for name in _INHERITED}
    return packed((inherited, session.stream.fork(), session.estimates.active))


def _inherit(session: Session, legacy: bytes) -> None:
    inherited, session.stream, session.estimates.active = pickle.loads(legacy)
    vars(session).update(inherited)


def _digest(legacy: bytes) -> bytes:
    return blake2b(legacy).digest()


class _Worker:
    def __init__(self, home: Session, run: Run) -> None:
        self._run, self._likeness, self._legacy = run, Likeness(home), _legacy_of(home)

    def __call__(self, task: _Task) -> _Outcome | None:
        """None if the replicates must run at home, where any error of theirs is also reported."""
        session = self._likeness.session(task.stream)
        _inherit(session, self._legacy)
        session.stream = task.stream
        with np.errstate(all="ignore"), suppress(Entangled, StataError):
            if task.starts_early:
                self._one(session, task.numbers[0] - 1)
            assumed = _digest(_legacy_of(session))
            values = np.concatenate([self._one(session, number) for number in task.numbers])
            return _Outcome(values, assumed, _legacy_of(session))
        return None

    def _one(self, session: Session, number: int) -> Floats:
        session.serial_numbers = count(self._likeness.first_serial)  # so that temporary names repeat too
        values = self._run(session, range(number, number + 1))
        *_, stored, locals_ = self._likeness.traces
        if (session.estimates.stored, session.locals, session.programs) != (
            stored,
            locals_,
            self._likeness.programs,
        ):
            raise Entangled
        return values
