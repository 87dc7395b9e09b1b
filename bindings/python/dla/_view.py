"""A C matrix as it is seen: perhaps transposed, and perhaps conjugated."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._errors import check, warn
from ._grid import Grid, Together, require_same
from ._types import (
    CODES,
    DTYPES,
    ONE,
    Array,
    DType,
    by_rows,
    choose,
    from_scalar,
    pointer,
    real_type,
    to_scalar,
)
from .capi import ffi, lib


class Storage:
    """What a matrix shares with its views."""

    holds_factors = False
    # A copy where NumPy has a view, so that a write would be lost.
    is_read_only = False
    on_device = False
    owner: object = None  # of an array that is wrapped


STRUCTURES: dict[str, int] = {
    "symmetric": lib.DLA_STRUCTURE_SYMMETRIC,
    "hermitian": lib.DLA_STRUCTURE_HERMITIAN,
    "triangular": lib.DLA_STRUCTURE_TRIANGULAR,
}
TRIANGLES: dict[str, int] = {"lower": lib.DLA_LOWER, "upper": lib.DLA_UPPER}
DEVICES: dict[str | None, bool] = {None: False, "cpu": False, "cuda": True}
HOW_TO_GET_A_GPU = "DLA_DEVICE=auto loads libdla_cuda; =required names any obstacle"


def wants_device(device: str | None, grid: Grid) -> bool:
    """Collective."""
    wanted = choose("device", device, DEVICES)
    if wanted and grid.device() is None and not os.environ.get("DLA_DEVICE"):
        warn(f"dla has no GPU, and uses the CPU. {HOW_TO_GET_A_GPU}", RuntimeWarning)
    return wanted


def to_packing(packed: str, triangle: str | None) -> tuple[int, int]:
    part = choose("triangle", triangle or "lower", TRIANGLES)
    return choose("packed", packed, STRUCTURES), part


def to_layout(
    block: int | tuple[int, int] | None,
    on_device: bool = False,
    first: tuple[int, int] = (0, 0),
) -> Any:
    if block is None and not on_device:
        return ffi.NULL
    block = 0 if block is None else block
    rows, cols = block if isinstance(block, (tuple, list)) else (block, block)
    memory = lib.DLA_MEMORY_DEVICE if on_device else lib.DLA_MEMORY_HOST
    return ffi.new("dla_layout *", (rows, cols, *first, memory))


def new_handle(function: Any, *arguments: Any) -> Any:
    """The matrix that a C function makes in its last argument."""
    made = ffi.new("dla_matrix **")
    check(function(*arguments, made))
    return ffi.gc(made[0], lib.dla_matrix_destroy)


def handle_of(view: View | None) -> Any:
    return ffi.NULL if view is None else view.handle


def require_same_array(grid: Grid, array: Array) -> None:
    """For a 2-D array of floating-point numbers. Collective."""
    if grid.size == 1:
        return
    digest = zlib.crc32(f"{array.shape}{array.dtype}".encode())
    for part in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
        bits = part.view(f"u{part.itemsize}")
        for line in (bits.sum(axis=1, dtype=bits.dtype), bits[:1], bits[-1:]):
            digest = zlib.crc32(line.tobytes(), digest)
    require_same(grid, digest, "an array")


class View:
    """`rows` and `cols` are as seen. `origin` is where the handle's first entry lies
    in the matrix that was laid out, which a view or a copy of one remembers."""

    __slots__ = (
        *("handle", "grid", "dtype", "rows", "cols", "transposed", "conjugated"),
        *("origin", "storage", "is_band", "is_packed", "_local", "_placement"),
    )

    def __init__(
        self,
        handle: Any,
        grid: Grid,
        dtype: DType,
        rows: int,
        cols: int,
        is_band: bool = False,
        is_packed: bool = False,
    ) -> None:
        self.handle, self.grid, self.dtype = handle, grid, dtype
        self.rows, self.cols = rows, cols
        self.is_band, self.is_packed = is_band, is_packed
        self.transposed = self.conjugated = False
        self.origin = 0, 0
        self.storage = Storage()
        self._local: Array | None = None
        self._placement: tuple[tuple[int, int], ...] | None = None

    @staticmethod
    def adopt(handle: Any, grid: Grid) -> View:
        dtype = DTYPES[lib.dla_matrix_type(handle)]
        rows, cols = lib.dla_matrix_rows(handle), lib.dla_matrix_cols(handle)
        kind = lib.dla_band_lower(handle) >= 0, bool(lib.dla_packed_structure(handle))
        return View(handle, grid, dtype, rows, cols, *kind)._located()

    @staticmethod
    def zeros(
        grid: Grid, dtype: DType, rows: int, cols: int, layout: Any = ffi.NULL
    ) -> View:
        arguments = grid.handle, CODES[dtype], rows, cols, layout
        handle = new_handle(lib.dla_matrix_create, *arguments)
        return View(handle, grid, dtype, rows, cols)._located(bool(layout))

    @staticmethod
    def band(grid: Grid, dtype: DType, n: int, lower: int, upper: int) -> View:
        arguments = grid.handle, CODES[dtype], n, lower, upper
        return View.adopt(new_handle(lib.dla_matrix_create_band, *arguments), grid)

    @staticmethod
    def zeros_packed(
        grid: Grid,
        dtype: DType,
        n: int,
        packing: tuple[int, int],
        layout: Any = ffi.NULL,
    ) -> View:
        arguments = grid.handle, CODES[dtype], n, *packing, layout
        return View.adopt(new_handle(lib.dla_matrix_create_packed, *arguments), grid)

    def _located(self, may_be_on_device: bool = True) -> View:
        """C keeps a new matrix on the host if the GPUs have no room."""
        if may_be_on_device and self.is_dense:
            at = ffi.new("dla_layout *")
            check(lib.dla_matrix_layout(self.handle, at))
            self.storage.on_device = at.memory == lib.DLA_MEMORY_DEVICE
        return self

    @property
    def on_device(self) -> bool:
        return self.storage.on_device

    @property
    def is_dense(self) -> bool:
        return not (self.is_band or self.is_packed)

    @property
    def packing(self) -> tuple[int, int]:
        """The structure, and the triangle that is stored, as seen."""
        part = lib.dla_packed_triangle(self.handle)
        other = lib.DLA_LOWER + lib.DLA_UPPER - part
        return lib.dla_packed_structure(self.handle), other if self.transposed else part

    def ready_for(self, dtype: DType) -> View:
        """A real symmetric packed matrix must become Hermitian to be factored as a
        complex one. Any other is returned as it is."""
        if not self.is_packed or self.dtype.kind == dtype.kind:
            return self
        structure, part = self.packing
        if structure != STRUCTURES["symmetric"]:
            return self
        packing = STRUCTURES["hermitian"], part
        same = View.zeros_packed(self.grid, self.dtype, self.rows, packing)
        same.add_alike(1, self, 0)
        return same

    def packed(self, packing: tuple[int, int]) -> View:
        dense = self.dense().plain()
        handle = new_handle(lib.dla_packed_from_dense, dense.handle, *packing)
        return View.adopt(handle, self.grid)

    @property
    def bandwidths(self) -> tuple[int, int]:
        lower, upper = lib.dla_band_lower(self.handle), lib.dla_band_upper(self.handle)
        return (upper, lower) if self.transposed else (lower, upper)

    def add_alike(self, alpha: Any, source: View, beta: Any) -> None:
        """This plain band or packed matrix becomes alpha source + beta itself."""
        if source.dtype != self.dtype or source.storage is self.storage:
            source = source.clone(self.dtype)
        if source.conjugated and not source.transposed:
            source = source.flip().copy().flip()
        term = source.op, to_scalar(alpha), source.handle
        check(lib.dla_add(*term, to_scalar(beta), self.handle))

    def new(self, rows: int, cols: int, dtype: DType | None = None) -> View:
        """Zeros on the same grid, in the same memory."""
        dtype = self.dtype if dtype is None else dtype
        return View.zeros(self.grid, dtype, rows, cols, to_layout(None, self.on_device))

    def identity(self) -> View:
        identity = self.new(self.rows, self.cols)
        check(lib.dla_matrix_fill_identity(identity.handle))
        return identity

    def _twin(self, handle: Any, dtype: DType) -> View:
        kind = self.is_band, self.is_packed
        twin = View(handle, self.grid, dtype, self.rows, self.cols, *kind)
        twin.transposed, twin.origin = self.transposed, self.origin
        twin._placement = self._placement
        return twin

    def _alias(self, handle: Any) -> View:
        alias = self._twin(handle, self.dtype)
        alias.storage, alias.conjugated = self.storage, self.conjugated
        return alias

    def like(self, dtype: DType) -> View:
        """Zeros that lie on the same ranks."""
        handle = new_handle(lib.dla_matrix_create_like, self.handle, CODES[dtype])
        return self._twin(handle, dtype)._located(self.on_device)

    def like_in(self, on_device: bool, dtype: DType) -> View:
        """The same in either memory, for a dense view."""
        if on_device == self.on_device:
            return self.like(dtype)
        (height, down), (width, across) = self.placement
        (first_row, row), (first_col, col) = divmod(down, height), divmod(across, width)
        layout = to_layout((height, width), on_device, (first_row, first_col))
        stored = self.stored()
        rows, cols = stored.rows, stored.cols
        whole = View.zeros(self.grid, dtype, row + rows, col + cols, layout)
        return whole.part(row, col, rows, cols).flip(self.transposed)

    def moved(self, on_device: bool) -> View:
        """Itself if it is there or not dense, and else a copy that is seen in the same
        way and lies on the same ranks."""
        if on_device == self.on_device or not self.is_dense:
            return self
        copy = self.like_in(on_device, self.dtype)
        check(lib.dla_redistribute(self.handle, copy.handle))
        return copy.flip(False, self.conjugated)

    def on_host(self) -> View:
        """For reading through `local`. Collective."""
        return self.moved(False)

    def clone(self, dtype: DType) -> View:
        """A copy that is seen in the same way."""
        handle = new_handle(lib.dla_matrix_clone, self.handle, CODES[dtype])
        clone = self._twin(handle, dtype)._located(self.on_device)
        clone.conjugated = self.conjugated and dtype.kind == "c"
        return clone

    @property
    def is_plain(self) -> bool:
        return not (self.transposed or self.conjugated)

    def copy(self, dtype: DType | None = None) -> View:
        """A copy that is plain."""
        dtype = self.dtype if dtype is None else dtype
        if self.is_plain:
            return self.clone(dtype)
        if self.is_band:
            copy = View.band(self.grid, dtype, self.rows, *self.bandwidths)
        elif self.is_packed:
            copy = View.zeros_packed(self.grid, dtype, self.rows, self.packing)
        else:
            copy = self.new(self.rows, self.cols, dtype)
        copy.assign(self)
        return copy

    def plain(self) -> View:
        return self if self.is_plain else self.copy()

    def dense(self) -> View:
        if self.is_dense:
            return self
        dense = self.new(self.rows, self.cols)
        expand = lib.dla_band_to_dense if self.is_band else lib.dla_packed_to_dense
        check(expand(self.handle, dense.handle))
        if self.conjugated:
            dense.conjugate_entries()
        return dense.flip(self.transposed)

    def flip(self, transpose: bool = True, conjugate: bool = False) -> View:
        flipped = self._alias(self.handle)
        flipped.conjugated ^= conjugate and self.dtype.kind == "c"
        if transpose:
            flipped.transposed ^= True
            flipped.rows, flipped.cols = self.cols, self.rows
        return flipped

    def stored(self) -> View:
        """As C sees it."""
        return self.flip(self.transposed, self.conjugated)

    @property
    def op(self) -> Any:
        """C has none for a view that is conjugated alone."""
        if not self.transposed:
            return lib.DLA_NO_TRANS
        return lib.DLA_CONJ_TRANS if self.conjugated else lib.DLA_TRANS

    def with_op(self) -> View:
        return self.copy() if self.conjugated and not self.transposed else self

    def part(self, row: int, col: int, rows: int, cols: int) -> View:
        if rows == self.rows and cols == self.cols:
            return self
        at = (col, row, cols, rows) if self.transposed else (row, col, rows, cols)
        part = self._alias(new_handle(lib.dla_matrix_view, self.handle, *at))
        part.rows, part.cols, part._placement = rows, cols, None
        part.origin = self.origin[0] + at[0], self.origin[1] + at[1]
        return part

    def vector(self) -> Any:
        """The `dla_vector *` of a plain view's first column."""
        made = ffi.new("dla_vector **")
        check(lib.dla_matrix_view_col(self.handle, 0, made))
        return ffi.gc(made[0], lib.dla_vector_destroy)

    def interface(self) -> dict[str, Any]:
        """This rank's entries, in either memory, as the array interfaces have them."""
        part = ffi.new("dla_local *")
        check(lib.dla_matrix_local(self.handle, part))
        size, order = self.dtype.itemsize, -1 if self.transposed else 1
        address = int(ffi.cast("uintptr_t", part.data))
        return {
            "version": 3,
            "shape": (part.rows, part.cols)[::order],
            "typestr": self.dtype.str,
            "strides": (size, size * part.ld)[::order],
            "data": (address if part.rows and part.cols else 0, False),
        }

    @property
    def local(self) -> Array:
        """This rank's entries, not conjugated. The array keeps the handle alive."""
        if self._local is None:
            if self.on_device:
                raise ValueError(
                    "NumPy cannot reach a matrix on a GPU; use .device_local, "
                    '.to_device("cpu").local or .gather()'
                )
            interface, keeps = self.interface(), (self.handle, self.storage)
            if 0 in interface["shape"]:
                self._local = np.empty(interface["shape"], self.dtype)
            else:
                self._local = np.asarray(
                    SimpleNamespace(__array_interface__=interface, keeps=keeps)
                )
        return self._local

    @property
    def placement(self) -> tuple[tuple[int, int], ...]:
        """For the stored rows and columns: the block size, and the first index's place
        in the cycle of blocks over the processes."""
        if self._placement is None:
            at = ffi.new("dla_layout *")
            check(lib.dla_matrix_layout(self.handle, at))
            rows, cols, (row, col) = at.block_rows, at.block_cols, self.origin
            self._placement = (
                (rows, at.first_row * rows + row % rows),
                (cols, at.first_col * cols + col % cols),
            )
        return self._placement

    def lies_as(self, other: View) -> bool:
        """Whether the two of one size have the same entries on each rank."""
        return self.grid is other.grid and (
            self.grid.size == 1
            or (
                self.transposed == other.transposed
                and self.placement == other.placement
            )
        )

    def indices(self) -> tuple[Array, Array]:
        """The rows and the columns that this rank holds."""
        shape = self.interface()["shape"] if self.on_device else self.local.shape
        counts = shape[::-1] if self.transposed else shape
        found = []
        for count, procs, me, (block, start) in zip(
            counts,
            self.grid.shape,
            self.grid.position or (0, 0),
            self.placement,
            strict=True,
        ):
            first, skipped = divmod(start, block)
            ahead = (me - first) % procs
            cycle, within = np.divmod(np.arange(count) + skipped * (ahead == 0), block)
            found.append((cycle * procs + ahead) * block + within - skipped)
        return (found[1], found[0]) if self.transposed else (found[0], found[1])

    def norm(self, kind: int) -> float:
        if self.transposed and kind in (lib.DLA_NORM_ONE, lib.DLA_NORM_INF):
            kind = lib.DLA_NORM_ONE + lib.DLA_NORM_INF - kind
        norm = ffi.new("double *")
        check(lib.dla_norm(kind, self.handle, norm))
        return float(norm[0])

    def column_norms(self, kind: int) -> Array:
        norms = self.new(self.cols, 1, real_type(self.dtype))
        function = lib.dla_row_norms if self.transposed else lib.dla_col_norms
        check(function(kind, self.handle, norms.vector()))
        found: Array = norms.gather().reshape(-1)
        return found

    def conjugate_entries(self) -> None:
        host = self.on_host()
        np.conjugate(host.local, out=host.local)
        if host is not self:
            check(lib.dla_redistribute(host.handle, self.handle))

    def check_writable(self) -> None:
        if self.storage.is_read_only:
            raise ValueError(
                "a slice with a step, real and imag are read-only copies in dla; "
                "write a[::2] = a[::2] + 1, or take a copy()"
            )

    def read_only(self) -> View:
        self.storage.is_read_only = True
        return self

    def note_write(self) -> None:
        """After one through `local`, which factors may miss. Collective."""
        if self.storage.holds_factors:
            check(lib.dla_scale(ONE, self.handle))

    def to_scalar(self, value: Any) -> tuple[float, float]:
        """What is stored for an entry that is seen as the value."""
        real, imag = to_scalar(value)
        return real, -imag if self.conjugated else imag

    def from_scalar(self, scalar: Any) -> Any:
        value = from_scalar(scalar, self.dtype)
        return value.conjugate() if self.conjugated else value

    def fill(self, value: Any) -> None:
        check(lib.dla_matrix_fill_constant(self.handle, self.to_scalar(value)))

    def parts(self, function: Callable[[Array], Array]) -> View:
        """A copy of numpy.real or numpy.imag."""
        view = (self.copy() if self.conjugated else self).on_host()
        parts = view.like(real_type(self.dtype))
        parts.local[...] = function(view.local)
        return parts.moved(self.on_device)

    def assign(self, source: View) -> None:
        """Copies a matrix of the same size, which may overlap this one."""
        if (self.is_band and source.is_band) or (self.is_packed and source.is_packed):
            seen = source.flip(self.transposed, self.conjugated)
            return self.stored().add_alike(1, seen, 0)
        if source.storage is self.storage:
            source = source.clone(source.dtype)
        source = source.dense()
        conjugates = source.conjugated != self.conjugated
        if source.transposed != self.transposed:
            op = lib.DLA_CONJ_TRANS if conjugates else lib.DLA_TRANS
            check(lib.dla_transpose(op, source.handle, self.handle))
        else:
            check(lib.dla_redistribute(source.handle, self.handle))
            if conjugates:
                self.conjugate_entries()

    def scatter(self, array: Array | None, root: int = lib.DLA_ALL_RANKS) -> None:
        """Into a plain view, from a 2-D array that the other ranks may lack."""
        by_cols = array is None or array.flags.f_contiguous
        if self.grid.size > 1:
            by_cols = not self.grid._largest(not by_cols)[0]
        data, ld = ffi.NULL, 0
        with Together(self.grid):
            if array is not None:
                array = by_rows(array.T if by_cols else array, self.dtype)
                data, ld = pointer(array), array.shape[1]
        if root == lib.DLA_ALL_RANKS and array is not None:
            require_same_array(self.grid, array)
        function = (
            lib.dla_matrix_scatter if by_cols else lib.dla_matrix_scatter_row_major
        )
        check(function(self.handle, root, data, ld))

    def gather(self, root: int = lib.DLA_ALL_RANKS, order: str = "C") -> Any:
        """An array, or None on the other ranks."""
        if not self.is_dense:
            return self.dense().gather(root, order)
        shape = (self.rows, self.cols) if order == "C" else (self.cols, self.rows)
        is_mine = root in (lib.DLA_ALL_RANKS, self.grid.rank)
        with Together(self.grid):
            array = np.empty(shape if is_mine else (0, 0), self.dtype)
        function = lib.dla_matrix_gather
        if (order == "C") != self.transposed:
            function = lib.dla_matrix_gather_row_major
        check(function(self.handle, root, pointer(array), shape[1]))
        if self.conjugated:
            np.conjugate(array, out=array)
        return None if not is_mine else array if order == "C" else array.T
