"""Statuses as exceptions, and warnings."""

import inspect
import warnings

import numpy as np

from .capi import ffi, lib


class Error(Exception):
    """A failure that every rank of the call raises alike.

    `row` and `col` are the position in the matrix at which it lies, or None.
    """

    row: int | None = None
    col: int | None = None


class NumericalError(Error, np.linalg.LinAlgError):
    """The base of the failures that depend on a matrix's entries."""


class SingularError(NumericalError):
    """The matrix is singular."""


class NotDefiniteError(NumericalError):
    """The matrix is not positive definite."""


class NotFiniteError(NumericalError):
    """An entry is NaN or infinite."""


class RangeError(NumericalError):
    """A value does not fit the type that has to hold it."""


class NoConvergenceError(NumericalError):
    """An iteration did not converge."""


class ArgumentError(Error, ValueError):
    """An argument is invalid, or differs between ranks."""


class OutOfMemoryError(Error, MemoryError):
    """Some rank cannot get the memory."""


class StaleError(Error, RuntimeError):
    """The factors' storage has been overwritten."""


class StateError(Error, RuntimeError):
    """MPI has ended, the matrix is being assembled, or another thread is in a call."""


class CallbackError(Error, RuntimeError):
    """An exception on another rank: its traceback, or itself if it cannot be sent."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error, ValueError):
    """A file is malformed or cut short."""


class UnsupportedError(Error, NotImplementedError):
    """The request is beyond a stated limit."""


class CommunicationError(Error, RuntimeError):
    """MPI cannot start, or cannot make a communicator."""


class DeviceError(Error, RuntimeError):
    """A GPU has failed, or one that is needed cannot be used."""


class CancelledError(Error):
    """The progress callback asked to stop."""


class LinAlgWarning(RuntimeWarning):
    """Few digits of a result can be trusted."""


_BY_STATUS: dict[int, type[Error]] = {
    lib.DLA_ERR_ARGUMENT: ArgumentError,
    lib.DLA_ERR_MEMORY: OutOfMemoryError,
    lib.DLA_ERR_SINGULAR: SingularError,
    lib.DLA_ERR_NOT_DEFINITE: NotDefiniteError,
    lib.DLA_ERR_NOT_FINITE: NotFiniteError,
    lib.DLA_ERR_RANGE: RangeError,
    lib.DLA_ERR_STALE: StaleError,
    lib.DLA_ERR_STATE: StateError,
    lib.DLA_ERR_CALLBACK: CallbackError,
    lib.DLA_ERR_IO: FileError,
    lib.DLA_ERR_FORMAT: FormatError,
    lib.DLA_ERR_UNSUPPORTED: UnsupportedError,
    lib.DLA_ERR_COMMUNICATION: CommunicationError,
    lib.DLA_ERR_NO_CONVERGENCE: NoConvergenceError,
    lib.DLA_ERR_CANCELLED: CancelledError,
    lib.DLA_ERR_DEVICE: DeviceError,
}


def text_of(pointer: object) -> str:
    return str(ffi.string(pointer), "utf-8", "backslashreplace")


def last_error(status: int) -> Error:
    message = text_of(lib.dla_error_message())
    for kind in ("band", "packed"):
        message = message.replace(f"dla_{kind}_to_dense()", "Matrix.todense()")
    error = _BY_STATUS.get(status, Error)(message)
    row, col = lib.dla_error_row(), lib.dla_error_col()
    error.row, error.col = (row if row >= 0 else None), (col if col >= 0 else None)
    return error


def check(status: int) -> None:
    """Raises the exception for a C function's status, unless that is DLA_OK."""
    if status:
        raise last_error(status)


def warn(message: str, category: type[Warning] = LinAlgWarning) -> None:
    """Blames the first caller outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
