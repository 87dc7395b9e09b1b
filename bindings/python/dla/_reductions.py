"""Sums and extremes, which every rank gets."""

from typing import Any, TypeAlias

import numpy as np

from ._grid import Together, require_same
from ._view import View

Axis: TypeAlias = int | tuple[int, ...] | None


def reduce(name: str, view: View, by_column: bool) -> Any:
    """`name` is "sum", "max" or "min", for each column or for the whole."""
    options: dict[str, Any] = {}
    if name != "sum":
        if (
            view.dtype.kind == "c"
            or view.rows == 0
            or (view.cols == 0 and not by_column)
        ):
            raise ValueError(f"{name} needs real entries, and at least one")
        options["initial"] = -np.inf if name == "max" else np.inf
    require_same(view.grid, hash(view.origin), "a slice")
    local = view.local
    with Together(view.grid):
        mine = getattr(local, name)(0 if by_column else None, **options)
        if by_column:
            held, mine = mine, np.full(view.cols, options.get("initial", 0), view.dtype)
            mine[view.indices()[1]] = held
    total = getattr(view.grid, name)(mine)
    return total.conj() if view.conjugated else total


def axes_of(axis: Axis, ndim: int) -> list[int]:
    given = range(ndim) if axis is None else np.atleast_1d(axis).tolist()
    axes = [one % ndim for one in given if -ndim <= one < ndim]
    if not axes or len(set(axes)) != len(given):
        raise ValueError(f"axis is {axis} for an array of {ndim} dimensions")
    return axes


def shaped(found: Any, shape: tuple[int, ...], axes: list[int], keepdims: bool) -> Any:
    """What is left of the shape; a scalar if nothing is."""
    sizes = [
        1 if i in axes else n for i, n in enumerate(shape) if keepdims or i not in axes
    ]
    return np.reshape(found, sizes)[()]
