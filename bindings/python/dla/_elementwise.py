"""NumPy's ufuncs on each rank's own entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._errors import UnsupportedError
from ._grid import Grid, Together, require_same
from ._types import CODES, Array, DType, working_type
from ._view import View, require_same_array

_result_types: dict[tuple[Any, ...], DType] = {}


def _result_type(ufunc: np.ufunc, operands: Sequence[Any]) -> DType:
    """As NumPy decides it; before version 2 that depends on a scalar's value."""
    key = (ufunc, *[x.dtype if type(x) is View else None for x in operands])
    if key in _result_types:
        return _result_types[key]
    samples = [
        np.empty(0, x.dtype) if isinstance(x, View | np.ndarray) else x
        for x in operands
    ]
    dtype: DType = ufunc(*samples).dtype
    if dtype not in CODES:
        raise TypeError(
            f"{ufunc.__name__} gives {dtype}, which a dla.Matrix cannot hold; "
            "apply it to .local or .gather()"
        )
    if all(type(x) is View for x in operands):
        _result_types[key] = dtype
    return dtype


def _require_same(grid: Grid, operand: Any) -> None:
    if isinstance(operand, np.ndarray):
        require_same_array(
            grid, operand.astype(working_type(operand.dtype), copy=False)
        )
    else:
        require_same(grid, hash(operand) if operand == operand else 0, "a scalar")


def _own_part(operand: Any, target: View) -> Any:
    """What of the operand meets the target's entries on this rank. Collective."""
    if isinstance(operand, View):
        if operand.rows == target.rows and operand.cols == target.cols:
            if not operand.conjugated and operand.lies_as(target):
                return operand.local
            moved = target.like(operand.dtype)
            moved.assign(operand)
            return moved.local
        operand = operand.gather()  # One row or column.
    elif target.grid.size > 1:
        _require_same(target.grid, operand)
    if not isinstance(operand, np.ndarray) or target.grid.size == 1:
        return operand
    array: Array = operand
    for axis, held in enumerate(target.indices()):
        if array.shape[axis] != 1:
            array = array.take(held, axis)
    return array


def apply(
    ufunc: np.ufunc, operands: Sequence[Any], rows: int, cols: int, out: View | None
) -> View:
    """The operands are scalars, or views and 2-D arrays that broadcast to the size."""
    views = [x for x in operands if type(x) is View] + ([out] if out else [])
    model = None
    for view in views:
        if view.is_band:
            raise UnsupportedError(
                f"{ufunc.__name__} needs dense storage; see Matrix.todense()"
            )
        if view.rows == rows and view.cols == cols and (not model or model.transposed):
            model = view
    dtype = _result_type(ufunc, operands) if not out else out.dtype
    if out and not out.conjugated:
        target = out
    else:
        target = model.like(dtype) if model else views[0].new(rows, cols, dtype)
    parts = [_own_part(operand, target) for operand in operands]
    if target is out:
        out.note_write()
    with Together(target.grid):
        ufunc(*parts, out=target.local)
    if out and target is not out:
        out.assign(target)
    return out or target
