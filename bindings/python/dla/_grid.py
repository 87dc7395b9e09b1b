"""Grids, and how their ranks agree on values and exceptions."""

from __future__ import annotations

import operator
import pickle
import traceback
from collections import deque
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _job, capi
from ._errors import ArgumentError, CallbackError, check
from ._interrupts import Interrupts
from ._types import CODES, element_type, pointer
from .capi import ffi, lib

# Destroying a grid calls MPI, which the collector must not do: it runs in any thread,
# at any time. So they wait here until the next grid is made.
_collected: deque[Any] = deque()


class Grid:
    """A group of processes in rows and columns.

    Get one from `dla.world`, another grid's methods or `Grid.from_comm`. All methods
    are collective.
    """

    rank: int
    """This process's number in the group."""
    size: int
    """The number of processes."""
    shape: tuple[int, int]
    """The numbers of process rows and columns."""
    handle: Any
    """The `dla_grid *`, for `dla.capi`."""

    def __init__(self, handle: Any) -> None:
        if not isinstance(handle, ffi.CData):
            raise TypeError("get a grid from dla.world.reshape, split or from_comm")
        self.handle = handle
        self._blocks: list[_Block] = []  # The group's open `together` blocks.
        self.rank = lib.dla_grid_rank(handle)
        self.size = lib.dla_grid_size(handle)
        self.shape = lib.dla_grid_rows(handle), lib.dla_grid_cols(handle)

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<dla.Grid {rows} x {cols}, rank {self.rank} of {self.size}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a dla.Grid cannot be pickled")

    @property
    def position(self) -> tuple[int, int] | None:
        """This process's row and column, or None if it is beyond the grid."""
        row, col = lib.dla_grid_row(self.handle), lib.dla_grid_col(self.handle)
        return (row, col) if row >= 0 else None

    def device(self) -> int | None:
        """CUDA's number for this rank's GPU, or None if the grid works on the CPU."""
        number = ffi.new("int *")
        check(lib.dla_grid_device(chosen(self).handle, number))
        return int(number[0]) if number[0] >= 0 else None

    @staticmethod
    def from_comm(comm: Any, shape: tuple[int, int] = (0, 0)) -> Grid:
        """A grid on a duplicate of an mpi4py communicator. A size of 0 is chosen."""
        mpi = capi.mpi4py_module()
        if not isinstance(comm, mpi.Comm):
            raise TypeError(f"comm is a {type(comm).__name__}, not an mpi4py Comm")
        native = ffi.cast("MPI_Comm *", mpi._addressof(comm))[0]
        return Grid(_make(lib.dla_grid_from_comm, native, *shape))

    def to_comm(self) -> Any:
        """A new mpi4py communicator of the same ranks, for the caller to free."""
        mpi = capi.mpi4py_module()
        comm = mpi.Intracomm()
        place = ffi.cast("MPI_Comm *", mpi._addressof(comm))
        check(lib.dla_grid_comm(chosen(self).handle, place))
        comm.Set_errhandler(mpi.ERRORS_RETURN)
        return comm

    def reshape(self, rows: int, cols: int = 0) -> Grid:
        """The same group in another shape. A size of 0 is chosen."""
        grid = Grid(_make(lib.dla_grid_create, chosen(self).handle, rows, cols))
        grid._blocks = self._blocks
        return grid

    def split(self, color: int) -> Grid:
        """A grid of the ranks that pass the same color, which is at least 0."""
        with Together(self):
            if not 0 <= operator.index(color) < 2**31:
                raise ValueError(f"color is {color}; it must be from 0 to 2**31 - 1")
        return Grid(_make(lib.dla_grid_split, chosen(self).handle, color))

    def duplicate(self) -> Grid:
        """The same ranks as a group of their own, for another thread."""
        return Grid(_make(lib.dla_grid_duplicate, chosen(self).handle))

    def barrier(self) -> None:
        """Returns when every rank has called."""
        check(lib.dla_grid_barrier(chosen(self).handle, lib.DLA_SCOPE_ALL))

    def broadcast(self, value: Any, root: int = 0) -> Any:
        """Gives every rank the root's value, which must be one that pickles."""
        with Together(chosen(self)):
            message = pickle.dumps(value) if self.rank == root else b""
        message = self._broadcast_bytes(message, root)
        return value if self.rank == root else pickle.loads(message)

    def sum(self, values: ArrayLike) -> Any:
        """The sum of a number or an array over the ranks, with the same bits on all."""
        return self._reduce(lib.dla_grid_sum, values)

    def max(self, values: ArrayLike) -> Any:
        """As `sum`, but the largest."""
        return self._reduce(lib.dla_grid_max, values)

    def min(self, values: ArrayLike) -> Any:
        """As `sum`, but the smallest."""
        return self._reduce(lib.dla_grid_min, values)

    def together(self) -> AbstractContextManager[None]:
        """A `with` block that all ranks leave in step, and with one exception if any
        has one. It may call dla on this group, where the ranks that are still at work
        are stopped at their next call. For loops that Ctrl-C may end."""
        return _Block(chosen(self))

    def _reduce(self, function: Any, values: ArrayLike) -> Any:
        given = np.asarray(values)
        is_whole = given.dtype.kind in "biu"
        dtype = np.dtype(np.int64) if is_whole else element_type(given.dtype)
        array = np.array(given, dtype, order="C")
        code = lib.DLA_I64 if is_whole else CODES[dtype]
        scope = chosen(self).handle, lib.DLA_SCOPE_ALL
        check(function(*scope, code, pointer(array), array.size))
        return array[()]

    def _largest(self, *numbers: int) -> Any:
        words = ffi.new("int64_t[]", numbers)
        scope = self.handle, lib.DLA_SCOPE_ALL
        check(lib.dla_grid_max(*scope, lib.DLA_I64, words, len(numbers)))
        return words

    def _broadcast_bytes(self, message: bytes, root: int) -> bytes:
        length = self._largest(len(message))[0]
        buffer = ffi.new(f"char[{length + 1}]", message)
        scope = self.handle, lib.DLA_SCOPE_ALL
        check(lib.dla_grid_broadcast(*scope, root, lib.DLA_BYTE, buffer, length))
        return bytes(ffi.buffer(buffer, length))


def _make(function: Any, *arguments: Any) -> Any:
    while _collected:
        lib.dla_grid_destroy(_collected.pop())
    made = ffi.new("dla_grid **")
    check(function(*arguments, made))
    return ffi.gc(made[0], _collected.append)


_job.start()
world = Grid(lib.dla_world())


def chosen(grid: Grid | None) -> Grid:
    """The grid for a collective call: by default the world."""
    if grid is None or grid is world:
        _job.world_is_used = True
        return world
    if not isinstance(grid, Grid):
        raise TypeError(f"grid is a {type(grid).__name__}, not a dla.Grid")
    return grid


def require_same(grid: Grid, digest: int, what: str) -> None:
    high, not_low = grid._largest(digest, ~digest)
    if high != ~not_low:
        raise ArgumentError(
            f"{what} differs between ranks. Compute it alike on all, with one seed if "
            "it is random, or send it by Grid.broadcast or asarray(..., root=0)"
        )


def _pack(error: BaseException) -> bytes:
    """Pickled along with its traceback, or only that if it would not arrive whole."""
    trace = "".join(traceback.format_exception(error))
    try:
        message = pickle.dumps((error, trace))
        pickle.loads(message)
    except Exception:
        return pickle.dumps((None, trace))
    return message


def raise_on_all(grid: Grid, error: BaseException | None) -> None:
    """If any rank passes an exception, all raise that of the lowest. Collective."""
    if grid.size == 1:
        if error is not None:
            raise error
        return
    first = -grid._largest(-(grid.size if error is None else grid.rank))[0]
    if first == grid.size:
        return
    mine = error if grid.rank == first else None
    message = grid._broadcast_bytes(b"" if mine is None else _pack(mine), first)
    sent, trace = pickle.loads(message)
    origin = CallbackError(f"on rank {first}:\n{trace.rstrip()}")
    if sent is None:
        raise origin from mine
    if mine is not None:
        raise mine
    raise sent from origin


class Together:
    """Makes an exception in the block, on any rank, one on all. Collective."""

    __slots__ = ("grid",)

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        raise_on_all(self.grid, error)


class _Block:
    """Grid.together()."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    def __enter__(self) -> None:
        self.depth = len(self.grid._blocks)
        self.grid._blocks.append(self)

    def __exit__(self, *exception: Any) -> None:
        del self.grid._blocks[self.depth :]
        with Interrupts() as held:
            if not self._meet():
                left = ArgumentError("another rank has left an enclosing block")
                raise held.error or exception[1] or left
            error = held.error or exception[1]
            # Being stopped gives an ArgumentError, so any other is the cause.
            raise_on_all(self.grid, None if isinstance(error, ArgumentError) else error)
            raise_on_all(self.grid, error)
        if held.error:
            raise held.error

    def _meet(self) -> bool:
        """Waits until all ranks end a block this deep, unless one ends an outer one.

        Nothing else reduces this type, so C refuses it to any rank in another call.
        """
        scope = self.grid.handle, lib.DLA_SCOPE_ALL
        while True:
            words = ffi.new("int32_t[]", (self.depth, -self.depth))
            status = lib.dla_grid_min(*scope, lib.DLA_I32, words, 2)
            if status != lib.DLA_ERR_ARGUMENT:
                check(status)
                if words[0] < self.depth or words[1] == -self.depth:
                    return bool(words[0] == self.depth)
