"""Making matrices.

`grid` is `dla.world` by default. `block` is a block size, or one for the rows and one
for the columns, and is chosen for speed by default. `device` is "cpu", the default, or
"cuda" for each rank's GPU, if all have one with room.
"""

from __future__ import annotations

import bisect
import operator
import os
import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._errors import check, text_of, warn
from ._foreign import Foreign, is_on_gpu
from ._grid import Grid, Together, chosen, raise_on_all
from ._matrix import Matrix, as_operand, distribute, floating
from ._progress import WATCHED_WORK, Watch
from ._types import (
    CODES,
    DOUBLE,
    Array,
    Path,
    by_rows,
    choose,
    element_type,
    pointer,
    to_path,
    working_type,
)
from ._view import (
    DEVICES,
    TRIANGLES,
    View,
    handle_of,
    new_handle,
    require_same_array,
    to_layout,
    to_packing,
    wants_device,
)
from .capi import ffi, lib

Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Block: TypeAlias = int | tuple[int, int] | None

# The most entries that fromfunction asks for at once: its temporaries stay in cache.
_CHUNK = 1 << 16


def _sizes(shape: Shape) -> list[int]:
    sizes = [operator.index(size) for size in np.array(shape, object, ndmin=1)]
    if len(sizes) not in (1, 2):
        raise ValueError(f"the shape {shape} does not have 1 or 2 dimensions")
    return sizes


def zeros(
    shape: Shape,
    dtype: DTypeLike = float,
    *,
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """A matrix or vector of zeros."""
    sizes = _sizes(shape)
    rows, cols = (*sizes, 1)[:2]
    grid = chosen(grid)
    layout = to_layout(block, wants_device(device, grid))
    return Matrix(View.zeros(grid, element_type(dtype), rows, cols, layout), len(sizes))


def ones(
    shape: Shape,
    dtype: DTypeLike = float,
    *,
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """A matrix or vector of ones."""
    a = zeros(shape, dtype, grid=grid, block=block, device=device)
    a._view.fill(1)
    return a


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike = float,
    *,
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """An N x M matrix with ones on the diagonal k."""
    a = zeros((N, N if M is None else M), dtype, grid=grid, block=block, device=device)
    check(lib.dla_matrix_fill_identity(a._square_on(k).handle))
    return a


def random(
    shape: Shape,
    dtype: DTypeLike = float,
    *,
    seed: int | None = None,
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """Real and imaginary parts that are uniform in [-1, 1].

    With a seed they are the same on any grid; without one, new on every call.
    """
    a = zeros(shape, dtype, grid=grid, block=block, device=device)
    if seed is None:
        seed = a.grid.broadcast(secrets.randbits(64))
    check(lib.dla_matrix_fill_random(a.handle, seed))
    return a


def asarray(
    a: Matrix | ArrayLike | None,
    dtype: DTypeLike | None = None,
    *,
    root: int | None = None,
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """A Matrix with a copy of an array that is the same on every rank.

    With `root`, only that rank's counts, and the others may pass None. Integers become
    float64. A Matrix is returned as it is, unless a type, grid, block or device is to
    change. It keeps its device by default, and so does an array on a GPU.
    """
    if isinstance(a, Matrix):
        dtype = a.dtype if dtype is None else dtype
        if grid in (None, a.grid) and block is None:
            same = a.astype(dtype, copy=False)
            return same if device is None else same.to_device(device)
        device = device or a.device
        moved = zeros(a.shape, dtype, grid=grid or a.grid, block=block, device=device)
        moved._view.assign(a._view)
        return moved
    grid = chosen(grid)
    array: Any = None
    from_gpu = root in (None, grid.rank) and is_on_gpu(a)
    if grid.size > 1:
        from_gpu = bool(grid._largest(from_gpu)[0])
    if from_gpu:
        device, alone = device or "cuda", grid.split(grid.rank)
    with Together(grid):
        if root in (None, grid.rank):
            if is_on_gpu(a):
                given = Foreign(a)
                if grid.size == 1 and (seen := given.wrap_whole(grid)):
                    dtype = given.dtype if dtype is None else dtype
                    made = zeros(
                        given.shape, dtype, grid=grid, block=block, device=device
                    )
                    made._view.assign(seen)
                    return made
                a = given.fetch(alone)
            array = as_operand(a)
            dtype = working_type(array.dtype) if dtype is None else element_type(dtype)
            array = array.astype(dtype, casting="same_kind", copy=False)
    if root is None:
        layout = to_layout(block, wants_device(device, grid))
        return Matrix(distribute(array, grid, array.dtype, layout), array.ndim)
    header = None if array is None else (array.shape, dtype)
    made = zeros(*grid.broadcast(header, root), grid=grid, block=block, device=device)
    view = made._view
    view.scatter(None if array is None else array.reshape(view.rows, view.cols), root)
    return made


def wrap(
    local: Any,
    shape: Shape | None = None,
    *,
    grid: Grid | None = None,
    block: Block = None,
) -> Matrix:
    """A Matrix that shares each rank's array, and keeps it alive.

    `local` is NumPy's, or has `__cuda_array_interface__` as CuPy's and PyTorch's do. On
    one process it is the whole, with contiguous rows or columns. On several it is this
    rank's part of a matrix of the shape, with contiguous columns.
    """
    grid = chosen(grid)
    with Together(grid):
        given = Foreign(local)
        if given.is_read_only:
            raise ValueError("the array is read-only; dla.asarray copies it")
        if shape is None and grid.size > 1:
            raise ValueError("on several ranks, wrap needs the whole matrix's shape")
        sizes = _sizes(given.shape if shape is None else shape)
        if len(sizes) != len(given.shape):
            raise ValueError(f"the array must have {len(sizes)} dimension(s)")
        rows, cols = (*sizes, 1)[:2]
        given.require_part_of(grid, rows, cols, block)
        if grid.size == 1 and (view := given.wrap_whole(grid, block)):
            return Matrix(view, len(sizes))
        if not (ld := given.leading_dimension()):
            raise ValueError(
                "the array's columns, or on one process its rows, must be contiguous "
                "and in order; dla.asarray copies any array"
            )
    # A rank outside a vector's process column has no entries, but C counts its rows.
    ld = ld if given.rows and given.cols else max(1, rows)
    return Matrix(given.wrap(grid, rows, cols, block, ld), len(sizes))


def _set_diagonal(band: View, offset: int, entries: Array) -> None:
    data = pointer(by_rows(entries, band.dtype))
    check(lib.dla_band_scatter_diagonal(band.handle, offset, lib.DLA_ALL_RANKS, data))


def diags(
    diagonals: Any,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    dtype: DTypeLike | None = None,
    *,
    grid: Grid | None = None,
) -> Matrix:
    """A square band matrix, as by scipy.sparse.diags.

    Diagonal k holds the entries (i, i + k). Each is a scalar or an array of n - |k|,
    the same on every rank. If all are scalars, the shape is needed.
    """
    if not isinstance(offsets, Iterable):
        diagonals, offsets = [diagonals], [offsets]
    arrays, grid = [floating(values) for values in diagonals], chosen(grid)
    if not arrays or not len(arrays) == len(offsets) == len(set(offsets)):
        raise ValueError("each diagonal needs an offset of its own")
    given = list(zip(offsets, arrays, strict=True))
    sizes = {len(x) + abs(k) for k, x in given if x.ndim} | set(shape or ())
    if len(sizes) != 1 or any(x.ndim > 1 for x in arrays):
        raise ValueError("the diagonals and the shape must give one square size")
    n = sizes.pop()
    dtype = np.result_type(*[x.dtype for x in arrays]) if dtype is None else dtype
    given = [(k, x) for k, x in given if abs(k) < n]
    reach = [0] + [k for k, _ in given]
    band = View.band(grid, element_type(dtype), n, -min(reach), max(reach))
    for offset, values in given:
        require_same_array(grid, values.reshape(-1, 1))
        values = values.astype(band.dtype, casting="same_kind", copy=False)
        _set_diagonal(band, offset, np.broadcast_to(values, n - abs(offset)))
    return Matrix(band)


def _own_rows(band: View) -> range:
    """Each rank that has any holds consecutive ones."""

    def owner(row: int) -> Any:
        return lib.dla_matrix_owner(band.handle, row, row)

    def is_beyond(row: int) -> bool:
        return bool(owner(row) != owner(start))

    start = 0
    while start < band.rows:
        end = bisect.bisect(range(band.rows), False, start, key=is_beyond)
        if owner(start) == band.grid.rank:
            return range(start, end)
        start = end
    return range(0)


def _evaluate(function: Callable[..., ArrayLike], out: Array, *indices: Array) -> None:
    np.copyto(out, function(*[np.broadcast_to(i, out.shape) for i in indices]))


def _fill_band(band: View, function: Callable[..., ArrayLike]) -> None:
    """Of the whole diagonal, a rank touches only the pages for its own rows."""
    mine, n = _own_rows(band), band.rows
    lower, upper = band.bandwidths
    for offset in range(-min(lower, n - 1), min(upper, n - 1) + 1):
        first, end = max(mine.start, -offset), min(mine.stop, n - offset)
        with Together(band.grid):
            entries = np.zeros(n - abs(offset), band.dtype)
            for start in range(first, end, _CHUNK):
                rows = np.arange(start, min(end, start + _CHUNK))
                out = entries[start + min(0, offset) :][: len(rows)]
                _evaluate(function, out, rows, rows + offset)
        _set_diagonal(band, offset, entries)


def _fill_dense(a: Matrix, function: Callable[..., ArrayLike]) -> None:
    host = a._view.like_in(False, a.dtype) if a._view.on_device else a._view
    local, (rows, cols) = host.local, host.indices()
    height = _CHUNK // max(1, min(len(cols), 256))
    width = _CHUNK // max(1, min(len(rows), height))
    with Together(a.grid):
        for j in range(0, len(cols), width):
            for i in range(0, len(rows), height):
                out = local[i : i + height, j : j + width]
                if a.ndim == 1:
                    _evaluate(function, out[:, 0], rows[i : i + height])
                else:
                    at = rows[i : i + height, None], cols[j : j + width]
                    _evaluate(function, out, *at)
    if host is not a._view:
        a._view.assign(host)


def _fill_triangle(a: View, part: int, function: Callable[..., ArrayLike]) -> None:
    failures: list[BaseException] = []

    def fill(_: object, row: int, col: int, rows: int, cols: int, *array: Any) -> bool:
        data, ld, size = *array, a.dtype.itemsize
        memory = ffi.buffer(data, ((cols - 1) * ld + rows) * size)
        block: Array = np.ndarray((rows, cols), a.dtype, memory, 0, (size, ld * size))
        down, width = np.arange(row, row + rows)[:, None], max(1, _CHUNK // rows)
        try:
            for j in range(0, cols, width):
                across = np.arange(col + j, col + min(cols, j + width))
                _evaluate(function, block[:, j : j + width], down, across)
        except BaseException as error:
            failures.append(error)
        return bool(failures)

    callback = ffi.callback("dla_fill_fn", fill, error=1)
    status = lib.dla_matrix_fill_triangle(part, a.handle, callback, ffi.NULL)
    if status == lib.DLA_ERR_CALLBACK:
        raise_on_all(a.grid, failures[0] if failures else None)
    check(status)


def fromfunction(
    function: Callable[..., ArrayLike],
    shape: Shape,
    *,
    dtype: DTypeLike | None = None,
    bandwidths: tuple[int, int] | None = None,
    packed: str | None = None,
    triangle: str | None = None,
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """A matrix with the entries function(i, j), or a vector with function(i).

    Each rank calls it several times, with integer arrays of one shape that hold indices
    of its own entries, so it must work entry by entry. It must not communicate. `dtype`
    is the matrix's, and by default that of the first entry. With `bandwidths`,
    (lower, upper), it is a band matrix. With `triangle`, "lower" or "upper", the
    function sees only that one. `packed` is "symmetric", "hermitian" or "triangular",
    and stores only that one too.
    """
    sizes, grid = _sizes(shape), chosen(grid)
    choose("device", device, DEVICES)
    if dtype is None or np.dtype(dtype).kind in "iu":
        dtype = DOUBLE
        first = np.zeros((1,) * (1 if bandwidths else len(sizes)), np.int64)
        with Together(grid):
            if min(sizes) > 0:
                dtype = floating(function(*[first.copy() for _ in sizes])).dtype
    if (packed or triangle) and (bandwidths or len(sizes) != 2):
        raise ValueError("packed and triangle are for a matrix without a band")
    if packed:
        if sizes[0] != sizes[1]:
            raise ValueError("a packed matrix is square")
        packing, layout = to_packing(packed, triangle), to_layout(block)
        view = View.zeros_packed(grid, element_type(dtype), sizes[0], packing, layout)
        _fill_triangle(view, packing[1], function)
        return Matrix(view)
    if bandwidths is None:
        a = zeros(sizes, dtype, grid=grid, block=block, device=device)
        if triangle:
            _fill_triangle(a._view, choose("triangle", triangle, TRIANGLES), function)
        else:
            _fill_dense(a, function)
        return a
    if len(sizes) != 2 or sizes[0] != sizes[1] or block is not None:
        raise ValueError("a band matrix is square, and has no blocks")
    band = View.band(grid, element_type(dtype), sizes[0], *bandwidths)
    _fill_band(band, function)
    return Matrix(band)


def _holds_vector(path: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        if file.read(6) != np.lib.format.MAGIC_PREFIX:
            return False
        file.seek(0)
        if np.lib.format.read_magic(file)[0] == 1:
            return len(np.lib.format.read_array_header_1_0(file)[0]) == 1
        return len(np.lib.format.read_array_header_2_0(file)[0]) == 1


def load(
    file: Path,
    dtype: DTypeLike | None = None,
    *,
    band: bool = False,
    packed: str | None = None,
    triangle: str = "lower",
    grid: Grid | None = None,
    block: Block = None,
    device: str | None = None,
) -> Matrix:
    """Reads a .npy file, each rank its own part, or a Matrix Market file.

    With `band` it gives the narrowest band matrix, which a Matrix Market file goes
    straight into. With `packed`, as in `fromfunction`, it reads one triangle.
    """
    grid, path = chosen(grid), to_path(file)
    layout = to_layout(block, wants_device(device, grid))
    if band and path.lower().endswith(b".npy"):
        return load(file, dtype, grid=grid).toband()
    code = lib.DLA_DEFAULT_TYPE if dtype is None else CODES[element_type(dtype)]
    if band and packed:
        raise ValueError("a matrix has a band or is packed, not both")
    read, *rest = (
        (lib.dla_matrix_read_band, 0) if band else (lib.dla_matrix_read, layout)
    )
    if packed:
        read, rest = lib.dla_matrix_read_packed, [*to_packing(packed, triangle), *rest]
    with Watch(grid, WATCHED_WORK):
        handle = new_handle(read, grid.handle, path, code, *rest)
    if warning := text_of(lib.dla_file_warning()):
        warn(warning, UserWarning)
    view = View.adopt(handle, grid)
    if view.cols != 1:
        return Matrix(view)
    with Together(grid):
        is_vector = grid.rank == 0 and _holds_vector(path)
    return Matrix(view, 1 if grid.max(is_vector) else 2)


def save(file: Path, arr: Matrix | ArrayLike) -> None:
    """As `Matrix.save`, with the arguments of numpy.save."""
    asarray(arr).save(file)


def redistribute(source: Matrix | None, target: Matrix | None) -> None:
    """Copies between a grid and grids that were split from it.

    All ranks of the larger one call, and pass None for a matrix that they lack.
    """
    from_view = None if source is None else source._view.plain()
    seen = to_view = None if target is None else target._view
    if seen:
        seen.check_writable()
        to_view = seen if seen.is_plain else seen.new(seen.rows, seen.cols)
    check(lib.dla_redistribute(handle_of(from_view), handle_of(to_view)))
    if seen and to_view and to_view is not seen:
        seen.assign(to_view)
