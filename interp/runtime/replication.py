"""Runs numbered replicates, on workers when that is quicker and leaves the numbers unchanged.

A worker has a copy of the session. A replicate that draws an unforeseen amount from the stream, or leaves a
trace that a later one could read, is entangled with the others, and the rest of the run stays at home.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from interp.errors import StataError
from interp.estimation.estimates import Estimates
from interp.runtime.away import Entangled, Likeness, tables_of, traces_of
from interp.runtime.executors import Executor, Processes, Serial
from interp.runtime.session import Session
from interp.stats.arrays import Floats
from interp.stats.random import Stream
from interp.stats.threads import core_count

_PILOT_SECONDS = 0.1
_TASK_SECONDS = 0.25
_WORTH_STARTING = 4  # times the executor's start-up


class Job(NamedTuple):
    run: Callable[[Session, range], Floats]  # a row of statistics for each replicate
    words: int | None  # of the stream that a replicate uses; None if it must run at home
    batch: int = 1  # replicates to a call; fixed by the data, so that rounding does not depend on workers
    is_chained: bool = False  # each replicate starts as the last one ended; `words` is then None


def executor_of(session: Session) -> Executor:
    return session.executor or (Processes(core_count(), may_fork=True) if core_count() > 1 else Serial())


def replicates(session: Session, job: Job, numbers: range) -> Iterator[Floats]:
    """The statistics of consecutive runs of `numbers`, in order."""
    executor, may_send = executor_of(session), job.words is not None or job.is_chained
    began, count = time.perf_counter(), len(numbers)
    traces, position = traces_of(session), session.stream.position
    if job.words is not None:
        job = job._replace(run=partial(_from_estimates, session.estimates.active, job.run))
    while numbers:
        yield job.run(session, numbers[: job.batch])
        numbers = numbers[job.batch :]
        seconds, done = time.perf_counter() - began, count - len(numbers)
        if not (may_send and numbers and seconds >= min(_PILOT_SECONDS, executor.start_up / 3)):
            continue
        may_send = False
        if seconds / done * len(numbers) <= _WORTH_STARTING * executor.start_up:
            continue
        size = min(int(_TASK_SECONDS * done / seconds), len(numbers) // (4 * core_count()) + 1)
        if job.is_chained:
            from interp.runtime.speculation import speculated

            blocks = speculated(session, executor, job.run, numbers, size)
        elif _is_clean(session, traces, position + done * (job.words or 0)):
            blocks = _sent(session, executor, job, numbers, max(size // job.batch, 1) * job.batch)
        else:
            continue
        for block in blocks:
            numbers = numbers[len(block) :]
            yield block


def _from_estimates(
    fit: Estimates | None, run: Callable[[Session, range], Floats], session: Session, numbers: range
) -> Floats:
    """Wherever it runs, a replicate finds the same e()."""
    session.estimates.active = fit
    return run(session, numbers)


def _sent(session: Session, executor: Executor, job: Job, numbers: range, size: int) -> Iterator[Floats]:
    """As many as workers can do. The session's stream is left where the next replicate starts."""
    starts: dict[int, Stream] = {}

    def tasks() -> Iterator[tuple[range, Stream]]:
        for index, first in enumerate(range(0, len(numbers), size)):
            starts[index], part = session.stream.fork(), numbers[first : first + size]
            yield part, starts[index].fork()
            session.stream.skip(len(part) * (job.words or 0))

    with closing(executor.map(_Worker(session, job), tasks())) as blocks:
        for index, block in enumerate(blocks):
            start = starts.pop(index)
            if block is None:
                session.stream = start
                return
            yield block


def _is_clean(session: Session, traces: tuple[dict[str, Any], ...], position: int) -> bool:
    return session.stream.position == position and tables_of(session) == traces


class _Worker:
    def __init__(self, home: Session, job: Job) -> None:
        self._job, self._likeness = job, Likeness(home)

    def __call__(self, task: tuple[range, Stream]) -> Floats | None:
        """None if the replicates must run at home, where any error of theirs is also reported."""
        (numbers, stream), job = task, self._job
        session = self._likeness.session(stream.fork())
        with np.errstate(all="ignore"), suppress(Entangled, StataError):
            parts = [
                job.run(session, numbers[at : at + job.batch]) for at in range(0, len(numbers), job.batch)
            ]
            if _is_clean(session, self._likeness.traces, stream.position + len(numbers) * (job.words or 0)):
                return np.concatenate(parts)
        return None
