"""Other libraries' arrays, through NumPy's and CUDA's array interfaces."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._errors import DeviceError, check
from ._grid import Grid
from ._types import CODES, Array, element_type
from ._view import HOW_TO_GET_A_GPU, View, new_handle, to_layout
from .capi import ffi, lib


def is_on_gpu(array: object) -> bool:
    return hasattr(array, "__cuda_array_interface__") and not hasattr(
        array, "__array_interface__"
    )


class Foreign:
    """An array of one or two dimensions. A vector is a column, and steps count
    entries. C waits for the whole device, so the array's stream does not matter."""

    def __init__(self, owner: Any) -> None:
        self.owner, self.on_device = owner, is_on_gpu(owner)
        name = "__cuda_array_interface__" if self.on_device else "__array_interface__"
        if not hasattr(owner, name):
            raise TypeError(f"a {type(owner).__name__} has no array interface")
        found = getattr(owner, name)
        self.shape: tuple[int, ...] = tuple(found["shape"])
        self.dtype = element_type(found["typestr"])
        if len(self.shape) not in (1, 2):
            raise ValueError(f"the shape {self.shape} does not have 1 or 2 dimensions")
        self.rows, self.cols = (*self.shape, 1)[:2]
        self.address, self.is_read_only = found["data"]
        size = self.dtype.itemsize
        strides = (*(found.get("strides") or (self.cols * size, size)), 0)[:2]
        self.down, self.across = (stride // size for stride in strides)
        is_aligned = (self.address or 0) % self.dtype.alignment == 0
        is_native = np.dtype(found["typestr"]).isnative and found.get("mask") is None
        if not (is_aligned and is_native) or any(x % size for x in strides):
            raise ValueError("the array is masked, unaligned or byte-swapped")

    def leading_dimension(self, transposed: bool = False) -> int | None:
        """None unless the columns, or the transpose's, are contiguous and in order."""
        order = -1 if transposed else 1
        rows, cols = (self.rows, self.cols)[::order]
        down, across = (self.down, self.across)[::order]
        if rows > 1 and cols > 0 and down != 1:
            return None
        ld = across if cols > 1 and rows > 0 else max(1, rows)
        return ld if ld >= rows else None

    def wrap(
        self, grid: Grid, rows: int, cols: int, block: Any, ld: int, offset: int = 0
    ) -> View:
        data = ffi.cast("char *", self.address or 0) + offset * self.dtype.itemsize
        shape = CODES[self.dtype], rows, cols, to_layout(block, self.on_device)
        try:
            handle = new_handle(lib.dla_matrix_wrap, grid.handle, *shape, data, ld)
        except DeviceError as error:
            error.add_note(HOW_TO_GET_A_GPU)
            raise
        view = View.adopt(handle, grid)
        view.storage.owner = self.owner
        return view

    def wrap_whole(self, alone: Grid, block: Any = None) -> View | None:
        """On a grid of one process, if the steps allow it."""
        if ld := self.leading_dimension():
            return self.wrap(alone, self.rows, self.cols, block, ld)
        if ld := self.leading_dimension(True):
            return self.wrap(alone, self.cols, self.rows, block, ld).flip()
        return None

    def require_part_of(self, grid: Grid, rows: int, cols: int, block: Any) -> None:
        held = ffi.new("int64_t[2]")
        sizes = rows, cols, to_layout(block, self.on_device)
        check(lib.dla_layout_local_size(grid.handle, *sizes, held, held + 1))
        shape = tuple(held) if len(self.shape) == 2 else (held[0] * held[1],)
        if shape != self.shape:
            raise ValueError(
                f"this rank's part has the shape {shape}, not {self.shape}"
            )

    def fetch(self, alone: Grid) -> Array:
        """A copy on the host, whatever the steps."""
        if view := self.wrap_whole(alone):
            whole: Array = view.gather()
            return whole.reshape(self.shape)
        ends = (self.rows - 1) * self.down, (self.cols - 1) * self.across
        before, length = -sum(min(0, end) for end in ends), 1 + sum(map(abs, ends))
        span = self.wrap(alone, length, 1, None, length, -before).gather().reshape(-1)
        strides = [step * span.itemsize for step in (self.down, self.across)]
        strided = np.lib.stride_tricks.as_strided
        return strided(span[before:], self.shape, strides[: len(self.shape)]).copy()
