"""Progress reports and Ctrl-C in long calls."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeAlias

from ._errors import CancelledError, NumericalError, text_of
from ._grid import Grid, raise_on_all, world
from ._interrupts import Interrupts
from .capi import ffi, lib

Listener: TypeAlias = Callable[[str, float], object]

# In multiply-adds. A call of less work than the first is left alone. Listening takes
# one process off LAPACK and keeps a small problem on its whole grid, so only from the
# second on does a call listen for the sake of Ctrl-C.
WATCHED_WORK = 1 << 24
LONG_WORK = 1 << 30


class _Thread(threading.local):
    listener: Listener | None = None
    watch: Watch | None = None


_thread = _Thread()


class _Bar:
    WIDTH = 30

    def __init__(self) -> None:
        self.line = ""

    def __call__(self, task: str, fraction: float) -> None:
        done = "#" * int(self.WIDTH * fraction)
        line = f"{task:8} [{done:{self.WIDTH}}] {int(100 * fraction):3}%"
        if line != self.line:
            print("\r" + line, end="", file=sys.stderr, flush=True)
            self.line = line
        if fraction == 1:
            self.close()

    def close(self) -> None:
        if self.line:
            print(file=sys.stderr, flush=True)
        self.line = ""


@contextmanager
def progress(listener: Listener | None = None) -> Iterator[None]:
    """Reports on this thread's long calls in a `with` block, by a bar on rank 0.

    A `listener` is called instead, on each rank that passes one, with the task and the
    fraction that is done. It must not call dla. An exception from it cancels the call,
    and is raised on every rank.
    """
    bar = _Bar()
    outer = _thread.listener
    _thread.listener = bar if listener is None and world.rank == 0 else listener
    try:
        yield
    finally:
        _thread.listener = outer
        bar.close()


class Watch(Interrupts):
    """Holds Ctrl-C and the listener's exceptions back during a long call, so that they
    cancel it and are then raised on all ranks together."""

    __slots__ = ("grid", "work", "is_active")

    def __init__(self, grid: Grid, work: int) -> None:
        self.grid = grid
        self.work = work

    def __enter__(self) -> Self:
        self.is_active = self.work >= WATCHED_WORK and _thread.watch is None
        if not self.is_active:
            return self
        super().__enter__()
        _thread.watch = self
        if _thread.listener is not None or (
            self.work >= LONG_WORK and not self.is_lone_gpu()
        ):
            lib.dla_set_progress(_hear, ffi.NULL)
        return self

    def __exit__(self, *exception: Any) -> None:
        if not self.is_active:
            return
        lib.dla_set_progress(ffi.NULL, ffi.NULL)
        _thread.watch = None
        try:
            # After any other exception, the ranks may not be in step.
            if isinstance(exception[1], None | CancelledError | NumericalError):
                self.agree()
        finally:
            super().__exit__()
        if self.error is not None:
            raise self.error

    def is_lone_gpu(self) -> bool:
        """There, listening would take the work from cuSOLVER."""
        return self.grid.size == 1 and self.grid.device() is not None

    def report(self, task: str, fraction: float) -> bool:
        """Returns whether to cancel."""
        if self.error is None and _thread.listener is not None:
            try:
                _thread.listener(task, fraction)
            except BaseException as error:
                self.error = error
        return self.error is not None

    def agree(self) -> None:
        """Raises on all ranks what any has held back. Collective."""
        error, self.error = self.error, None
        if error is not None:
            error.__suppress_context__ = True
        raise_on_all(self.grid, error)


def _report(context: object, task: object, fraction: float) -> bool:
    return _thread.watch is not None and _thread.watch.report(text_of(task), fraction)


_hear = ffi.callback("dla_progress_fn", _report, error=1)
