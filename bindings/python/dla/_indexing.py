"""Subscripts: entries, views, and copies by lists of indices."""

from __future__ import annotations

import operator
import zlib
from typing import Any, Self, TypeAlias

import numpy as np

from ._errors import check
from ._grid import Together, require_same
from ._interrupts import Interrupts
from ._types import Array, by_rows, pointer
from ._view import View
from .capi import ffi, lib

Index: TypeAlias = int | range | Array


def _out_of_bounds(index: int, length: int) -> IndexError:
    return IndexError(f"index {index} is out of bounds for an axis of size {length}")


def to_index(key: Any, length: int) -> Index:
    """One axis's subscript, without negative numbers."""
    if isinstance(key, slice):
        return range(*key.indices(length))
    if isinstance(key, (int, np.integer)) and not isinstance(key, bool):
        if not -length <= key < length:
            raise _out_of_bounds(int(key), length)
        return operator.index(key) % length
    array = np.asarray(key)
    if array.dtype == bool and array.shape == (length,):
        return np.flatnonzero(array)
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise IndexError(
            "an index is an integer, a slice, a list of integers or a boolean mask "
            f"as long as the axis, not {key!r}"
        )
    if array.ndim == 0:
        return to_index(int(array), length)
    for extreme in (array.min(), array.max()) if array.size else ():
        if not -length <= extreme < length:
            raise _out_of_bounds(extreme, length)
    return array.astype(np.int64) % max(1, length)


def parse(key: Any, view: View, ndim: int) -> tuple[View, Index, Index]:
    """A vector is a column. A new axis before it turns the view that is returned."""
    keys = list(key) if isinstance(key, tuple) else [key]
    at = next((i for i, k in enumerate(keys) if k is Ellipsis), None)
    if at is not None:
        named = sum(k is not None for k in keys) - 1
        keys[at : at + 1] = [slice(None)] * (ndim - named)
    if ndim == 1:
        if keys and keys[0] is None:
            view, keys = view.flip(), [slice(None), *keys[1:]]
        elif len(keys) == 2 and keys[1] is None:
            keys[1] = slice(None)
        else:
            keys = [*(keys or [slice(None)]), 0]
    if len(keys) > 2 or any(k is None for k in keys):
        raise IndexError(f"too many indices for a matrix of {ndim} dimensions")
    rows, cols = keys + [slice(None)] * (2 - len(keys))
    if not isinstance(rows, (slice, int)) and not isinstance(cols, (slice, int)):
        rows, cols = _outer_lists(rows, cols)
    return view, to_index(rows, view.rows), to_index(cols, view.cols)


def _outer_lists(rows: Any, cols: Any) -> tuple[Any, Any]:
    if np.ndim(rows) == 0 or np.ndim(cols) == 0:
        return rows, cols
    rows, cols = np.asarray(rows), np.asarray(cols)
    if rows.shape[1:] != (1,) or cols.shape[:-1] not in ((), (1,)):
        raise IndexError("two lists must choose a submatrix, as numpy.ix_ makes them")
    return rows[:, 0], cols.reshape(-1)


def count(index: Index) -> int:
    return 1 if isinstance(index, int) else len(index)


def listed(index: Index) -> Array:
    if isinstance(index, range):
        return np.arange(index.start, index.stop, index.step, dtype=np.int64)
    return np.array(index, np.int64, ndmin=1)


def _start(index: Index) -> int | None:
    """Of consecutive indices."""
    if isinstance(index, range) and (index.step == 1 or len(index) < 2):
        return index.start if index else 0
    return index if isinstance(index, int) else None


def as_part(view: View, rows: Index, cols: Index) -> View | None:
    """A view of them, if there is one."""
    row, col = _start(rows), _start(cols)
    if row is None or col is None:
        return None
    return view.part(row, col, count(rows), count(cols))


def get_entry(view: View, row: int, col: int) -> Any:
    scalar = ffi.new("dla_scalar *")
    at = (col, row) if view.transposed else (row, col)
    check(lib.dla_matrix_get(view.handle, *at, scalar))
    return view.from_scalar(scalar)


def set_entry(view: View, row: int, col: int, value: Any) -> None:
    at = (col, row) if view.transposed else (row, col)
    check(lib.dla_matrix_set(view.handle, *at, view.to_scalar(value)))


def update(view: View, how: int, rows: Array, cols: Array, patch: Array) -> None:
    """Combines the patch with those entries, during an epoch. Local."""
    if view.conjugated:
        patch = patch.conj()
    if view.transposed:
        rows, cols, patch = cols, rows, patch.T
    data = pointer(by_rows(patch.T, view.dtype))
    lists = pointer(rows, "int64_t[]"), pointer(cols, "int64_t[]")
    sizes = len(rows), len(cols)
    check(lib.dla_combine_indexed(view.handle, how, *lists, *sizes, data, len(rows)))


class Epoch(Together):
    """Deferred remote access. It ends on all ranks, whatever happens on one."""

    __slots__ = ("handle",)

    def __init__(self, view: View) -> None:
        super().__init__(view.grid)
        self.handle = view.handle

    def __enter__(self) -> Self:
        with Interrupts() as held:
            check(lib.dla_access_begin(self.handle, lib.DLA_ACCESS_DEFERRED))
        if held.error:
            self.__exit__(type(held.error), held.error, None)
        return self

    def __exit__(self, *exception: Any) -> None:
        check(lib.dla_access_end(self.handle))
        super().__exit__(*exception)


def _same_lists(view: View, rows: Index, cols: Index) -> tuple[Array, Array]:
    """After checking that every rank has them. Collective."""
    rows, cols = listed(rows), listed(cols)
    digest = zlib.crc32(cols.tobytes(), zlib.crc32(rows.tobytes()))
    require_same(view.grid, digest, "a subscript")
    return rows, cols


def take(view: View, rows: Index, cols: Index) -> View:
    """A copy of those entries. Each rank fetches the ones that it will hold."""
    if not view.is_plain:
        rows, cols = (cols, rows) if view.transposed else (rows, cols)
        taken = take(view.stored(), rows, cols)
        if view.conjugated:
            taken.conjugate_entries()
        return taken.flip(view.transposed)
    rows, cols = _same_lists(view, rows, cols)
    taken = View.zeros(view.grid, view.dtype, len(rows), len(cols))
    mine = ffi.new("dla_local *")
    check(lib.dla_matrix_local(taken.handle, mine))
    with Epoch(view):
        lists = [
            pointer(index[held], "int64_t[]")
            for index, held in zip((rows, cols), taken.indices(), strict=True)
        ]
        sizes = mine.rows, mine.cols
        check(lib.dla_get_indexed(view.handle, *lists, *sizes, mine.data, mine.ld))
    return taken.moved(view.on_device)


def put(view: View, rows: Index, cols: Index, values: View) -> None:
    """The reverse of `take`, from a plain view of the same type."""
    rows, cols = _same_lists(view, rows, cols)
    if any(len(np.unique(index)) < len(index) for index in (rows, cols)):
        raise IndexError("an assignment names an entry more than once")
    values = values.on_host()
    held_rows, held_cols = values.indices()
    with Epoch(view):
        lists = rows[held_rows], cols[held_cols]
        update(view, lib.DLA_COMBINE_REPLACE, *lists, values.local)


class Assembly(Epoch):
    """Lets any rank write any entries of a matrix, in a `with` block.

    `rows` and `cols` are integers, slices or lists, which may repeat, and choose a
    submatrix. The patch broadcasts to its size. Calls never wait, and take effect as
    the block ends, also by an exception.
    """

    __slots__ = ("_view",)

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view = view

    def add(self, rows: Any, cols: Any, patch: Any) -> None:
        """Adds the patch to those entries. Any ranks may add to the same ones."""
        self._update(lib.DLA_COMBINE_SUM, rows, cols, patch)

    def put(self, rows: Any, cols: Any, patch: Any) -> None:
        """Replaces those entries."""
        self._update(lib.DLA_COMBINE_REPLACE, rows, cols, patch)

    def _update(self, how: int, rows: Any, cols: Any, patch: Any) -> None:
        view = self._view
        rows, cols = to_index(rows, view.rows), to_index(cols, view.cols)
        patch = np.asarray(patch).astype(view.dtype, casting="same_kind", copy=False)
        if patch.ndim == 1 and isinstance(cols, int):
            patch = patch[:, None]
        if patch.shape != (count(rows), count(cols)):
            patch = np.broadcast_to(patch, (count(rows), count(cols)))
        update(view, how, listed(rows), listed(cols), patch)
