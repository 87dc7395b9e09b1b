"""Sums and extremes, which every rank gets."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._grid import Together, require_same
from ._types import Array
from ._view import View

Axis: TypeAlias = int | tuple[int, ...] | None


_NEUTRAL = {"sum": 0, "max": -np.inf, "min": np.inf}


def reduce_terms(
    name: str, view: View, by_column: bool, terms: Callable[[Array], Array]
) -> Any:
    """`name` is "sum", "max" or "min", of the terms that are made of each rank's
    entries, for each column or for the whole."""
    require_same(view.grid, hash(view.origin), "a slice")
    local, neutral = view.local, _NEUTRAL[name]
    with Together(view.grid):
        mine = getattr(terms(local), name)(0 if by_column else None, initial=neutral)
        if by_column:
            held, mine = mine, np.full(view.cols, neutral, mine.dtype)
            mine[view.indices()[1]] = held
    return getattr(view.grid, name)(mine)


def reduce(name: str, view: View, by_column: bool) -> Any:
    """The same of the entries themselves."""
    is_empty = view.rows == 0 or (view.cols == 0 and not by_column)
    if name != "sum" and (view.dtype.kind == "c" or is_empty):
        raise ValueError(f"{name} needs real entries, and at least one")
    total = reduce_terms(name, view, by_column, np.asarray)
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
