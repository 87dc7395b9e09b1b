"""NumPy's ufuncs on each rank's own entries, which come to the host for them."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._compact import combine
from ._grid import Grid, Together, require_same
from ._types import CODES, Array, DType, working_type
from ._view import View, require_same_array

_result_types: dict[tuple[Any, ...], DType] = {}


def _decisive(x: Any) -> Any:
    """What of an operand decides the result's type, or None if that is not simple:
    before version 2, NumPy looks at a scalar's value."""
    if type(x) is View:
        return x.dtype.char
    return type(x) if type(x) in (float, int, complex) and abs(x) < 1e38 else None


def _result_type(ufunc: np.ufunc, operands: Sequence[Any]) -> DType:
    key = (ufunc, *map(_decisive, operands))
    if key in _result_types:
        return _result_types[key]
    samples = [
        np.empty(0, x.dtype) if isinstance(x, (View, np.ndarray)) else x
        for x in operands
    ]
    dtype: DType = ufunc(*samples).dtype
    if dtype not in CODES:
        raise TypeError(
            f"{ufunc.__name__} gives {dtype}, which a dla.Matrix cannot hold; "
            "apply it to .local or .gather()"
        )
    if None not in key:
        _result_types[key] = dtype
    return dtype


def _require_same(grid: Grid, operands: Sequence[Any]) -> None:
    """C checks the operands that it is given, but these it never sees."""
    facts: list[Any] = []
    for x in operands:
        if type(x) is View:
            facts += x.origin, x.rows, x.cols
        elif isinstance(x, np.ndarray):
            require_same_array(grid, x.astype(working_type(x.dtype), copy=False))
        else:
            facts.append(complex(x))
    require_same(grid, zlib.crc32(repr(facts).encode()), "a scalar or a slice")


def _own_part(operand: Any, target: View) -> Any:
    """What of the operand meets the target's entries on this rank. Collective."""
    if isinstance(operand, View):
        if operand.rows == target.rows and operand.cols == target.cols:
            if not (operand.conjugated or operand.on_device) and operand.lies_as(
                target
            ):
                return operand.local
            moved = target.like(operand.dtype)
            moved.assign(operand)
            return moved.local
        operand = operand.gather()  # One row or column.
    if not isinstance(operand, np.ndarray) or target.grid.size == 1:
        return operand
    array: Array = operand
    for axis, held in enumerate(target.indices()):
        if array.shape[axis] != 1:
            array = array.take(held, axis)
    return array


def _apply_to_compact(
    ufunc: np.ufunc, operands: Sequence[Any], rows: int, cols: int, out: View | None
) -> View:
    """Beside a dense matrix of its own size, a band or packed one counts as dense."""
    for x in (*operands, out):
        is_dense = (
            isinstance(x, View) and x.is_dense and (x.rows, x.cols) == (rows, cols)
        )
        if (is_dense or getattr(x, "shape", 0) == (rows, cols)) and not (
            out and not out.is_dense
        ):
            dense = [y.dense() if isinstance(y, View) else y for y in operands]
            return apply(ufunc, dense, rows, cols, out)
    result = combine(ufunc, operands, _result_type(ufunc, operands))
    if out:
        out.assign(result)
    return out or result


def apply(
    ufunc: np.ufunc, operands: Sequence[Any], rows: int, cols: int, out: View | None
) -> View:
    """The operands are scalars, or views and 2-D arrays that broadcast to the size."""
    if out:
        out.check_writable()
    views = [x for x in (*operands, out) if type(x) is View]
    model, on_device = None, False
    for view in views:
        on_device |= view.on_device
        if not view.is_dense:
            return _apply_to_compact(ufunc, operands, rows, cols, out)
        if view.grid.size != views[0].grid.size:
            raise ValueError(
                "the operands live on different groups; see dla.redistribute"
            )
        if view.rows == rows and view.cols == cols and (not model or model.transposed):
            model = view
    if views[0].grid.size > 1:
        _require_same(views[0].grid, [*operands, out or 0])
    dtype = _result_type(ufunc, operands) if not out else out.dtype
    if out and not (out.conjugated or out.on_device):
        target = out
    elif model:
        target = model.like_in(False, dtype)
    else:
        target = View.zeros(views[0].grid, dtype, rows, cols)
    parts = [_own_part(operand, target) for operand in operands]
    if target is out:
        out.note_write()
    with Together(target.grid):
        ufunc(*parts, out=target.local)
    if out and target is not out:
        out.assign(target)
    return out or (target.moved(True) if on_device else target)
