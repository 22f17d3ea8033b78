"""A pool of worker processes with deadlines. A crash in LIEF or Unicorn loses only one item.

Workers are forked, so they inherit what the parent has imported, and only items and results are
pickled. The parent starts no thread. Each worker leads its own session, so that all the processes
that it started can be found and ended, however the worker itself ended.
"""

import gc
import math
import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, NamedTuple, Self, TypeVar

from linkspec.results import Code, Judgement
from linkspec.toolchain.disk_space import is_disk_full
from linkspec.toolchain.process import PR_SET_PDEATHSIG, describe_exit, prctl

Item = TypeVar("Item")
Value = TypeVar("Value")

_GRACE_SECONDS = 1.0
_LONGEST_WAIT = 86_400.0
"""In seconds. poll() overflows on a timeout of more than 24 days."""


class Lost(NamedTuple):
    """Replaces the result of a worker that died, timed out or raised. That is a bug in linkspec."""

    why: str
    traceback: str = ""

    @property
    def message(self) -> str:
        return f"linkspec itself failed: {self.why}"

    @property
    def judgement(self) -> Judgement:
        lines = (self.message, *self.traceback.splitlines()[-12:])
        return Judgement.because(Code.INTERNAL_ERROR, *lines)


@dataclass(eq=False)
class _Worker:
    process: BaseProcess
    pipe: Connection


class Workers(Generic[Item, Value]):
    def __init__(self, function: Callable[[Item], Value], jobs: int, seconds: float) -> None:
        self.function, self.jobs, self.seconds = function, jobs, seconds
        self._all: list[_Worker] = []
        """Every live worker, including one that an interruption left neither idle nor busy."""
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, tuple[Item, float]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        workers, self._all, self._idle, self._busy = self._all, [], [], {}
        _stop(*(worker for worker in workers if not worker.pipe.closed))

    def map(self, items: Iterable[Item]) -> Generator[tuple[Item, Value | Lost], None, None]:
        """Yield each item with its result, in the order in which they finish."""
        for item in items:
            while not self.has_room:
                yield from self.finished()
            self.submit(item)
        while self._busy:
            yield from self.finished()

    @property
    def has_room(self) -> bool:
        return len(self._busy) < self.jobs

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    def submit(self, item: Item) -> None:
        """Give an item to a worker. Call this only while `has_room` is true."""
        worker = self._take_worker()
        with suppress(ConnectionError):  # If the worker has just died, the next read will show it.
            worker.pipe.send(item)
        self._busy[worker] = item, time.monotonic() + self.seconds

    def finished(self, most: float = math.inf, *others: int) -> Iterator[tuple[Item, Value | Lost]]:
        """Wait for one item, and yield it with its result.

        Nothing is yielded if `most` seconds pass first, or if one of the file descriptors in
        `others` becomes readable."""
        oldest, (_, deadline) = next(iter(self._busy.items()), (None, (None, math.inf)))
        left, most = deadline - time.monotonic(), min(most, _LONGEST_WAIT)
        ready = wait([*(worker.pipe for worker in self._busy), *others], min(left, most))
        if worker := next((worker for worker in self._busy if worker.pipe in ready), None):
            yield self._receive(worker)
        elif oldest and not ready and left <= most:
            _stop(oldest)
            yield (
                self._busy.pop(oldest)[0],
                Lost(f"its worker was stopped after {self.seconds:g} s"),
            )

    def _take_worker(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.is_alive():
                return worker
            _stop(worker)
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        inherited = [ours, *(worker.pipe for worker in self._busy)]
        process = context.Process(target=_serve, args=(self.function, theirs, inherited))
        process.start()
        self._all = [*(w for w in self._all if not w.pipe.closed), _Worker(process, ours)]
        theirs.close()
        return self._all[-1]

    def _receive(self, worker: _Worker) -> tuple[Item, Value | Lost]:
        item, _ = self._busy.pop(worker)
        try:
            value: Value | Lost = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(_GRACE_SECONDS)
            _stop(worker)
            return item, Lost(f"its worker {describe_exit(worker.process.exitcode or 0)}")
        self._idle.append(worker)
        return item, value


def _serve(
    function: Callable[[Any], object], pipe: Connection, inherited: list[Connection]
) -> None:
    for other in inherited:  # Otherwise we would never see the parent's end close.
        other.close()
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent decides what Ctrl-C means.
    signal.signal(signal.SIGTERM, _unwind)
    os.setsid()
    prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    gc.freeze()  # Otherwise the collector would touch, and so copy, every inherited page.
    try:
        _work(function, pipe)
    finally:
        # Nothing is left to clean up. With SIG_DFL, a signal that is already pending would print a
        # traceback.
        signal.signal(signal.SIGTERM, lambda *_: os._exit(1))


def _work(function: Callable[[Any], object], pipe: Connection) -> None:
    while True:
        try:
            item = pipe.recv()
        except (EOFError, OSError):
            return
        try:
            value = function(item)
        except Exception as error:
            value = Lost(f"{type(error).__name__}: {error}", traceback.format_exc())
            if is_disk_full(error):
                value = Lost(f"the disk is full or nearly so: {error}")
        try:
            pipe.send(value)
        except OSError:
            return


def _unwind(*_: object) -> None:
    """Exit through the clean-up handlers, which end the linker too. Ignore further signals."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit(1)


def _stop(*workers: _Worker) -> None:
    """End workers. All are signalled before any is awaited, as a second Ctrl-C may end the wait."""
    for worker in workers:
        worker.pipe.close()
        worker.process.terminate()
    for worker in workers:
        worker.process.join(_GRACE_SECONDS)
        worker.process.kill()
        worker.process.join()
        _end_session(worker.process.pid)


def _end_session(leader: int | None) -> None:
    """Kill what is left of a worker's session. Its id is not reused while it has a member."""
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == leader:
                os.killpg(os.getpgid(pid), signal.SIGKILL)
