"""Starting the library, and ending the job so that no rank is left waiting."""

import atexit
import os
import sys
import time
from types import TracebackType

from . import capi
from ._errors import Error, check
from .capi import ffi, lib

world_is_used = False


def abort(cause: str) -> None:
    """Prints the cause and ends all ranks. For a failure that one alone knows of."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        lib.dla_abort(cause.encode(errors="backslashreplace"))


def _end_on_uncaught_exceptions() -> None:
    previous = sys.excepthook

    def hook(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if hasattr(sys, "ps1") or sys.flags.inspect:
            previous(kind, error, trace)
            return
        try:
            if isinstance(error, Error) and lib.dla_grid_rank(lib.dla_world()) > 0:
                time.sleep(2)  # Rank 0 probably has it too, and one report is enough.
            previous(kind, error, trace)
        finally:
            abort(f"uncaught {kind.__name__}")

    sys.excepthook = hook


def _finish(process: int) -> None:
    """MPI_Finalize would wait for ever for ranks that are waiting for this one."""
    if os.getpid() != process:
        return
    met = world_is_used and lib.dla_grid_barrier(lib.dla_world(), lib.DLA_SCOPE_ALL)
    if met == lib.DLA_ERR_ARGUMENT or lib.dla_finalize() == lib.DLA_ERR_ARGUMENT:
        abort("it has left the program while other ranks are calling dla")


def start() -> None:
    if capi.backend == "mpi" and "mpi4py.MPI" in sys.modules:
        capi.mpi4py_module()
    check(lib.dla_init(ffi.NULL, ffi.NULL))
    atexit.register(_finish, os.getpid())
    if lib.dla_grid_size(lib.dla_world()) > 1:
        _end_on_uncaught_exceptions()
    elif capi.backend == "mpi" and capi.launched_ranks() > 1:
        raise ImportError(
            "several processes were launched, but MPI sees only one. Use the launcher "
            "of the MPI that dla was built with, or set DLA_BACKEND=serial"
        )
