"""Sums and extremes, which every rank gets."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._errors import check
from ._grid import Together, require_same
from ._types import Array
from ._view import View
from .capi import lib

Axis: TypeAlias = int | tuple[int, ...] | None


_NEUTRAL = {"sum": 0, "max": -np.inf, "min": np.inf}


def reduce_terms(
    name: str, view: View, by_column: bool, terms: Callable[[Array], Array]
) -> Any:
    """`name` is "sum", "max" or "min", of the terms that are made of each rank's
    entries, for each column or for the whole."""
    require_same(view.grid, hash(view.origin), "a slice")
    local, neutral = view.on_host().local, _NEUTRAL[name]
    with Together(view.grid):
        mine = getattr(terms(local), name)(0 if by_column else None, initial=neutral)
        if by_column:
            held, mine = mine, np.full(view.cols, neutral, mine.dtype)
            mine[view.indices()[1]] = held
    return getattr(view.grid, name)(mine)


_ADDERS = {
    "sum": (lib.dla_col_sums, lib.dla_row_sums),
    "mean": (lib.dla_col_means, lib.dla_row_means),
}


def _add_up(name: str, view: View) -> View:
    """Of each column, as a column."""
    totals = view.new(view.cols, 1)
    check(_ADDERS[name][view.transposed](view.handle, totals.vector()))
    return totals.flip(False, view.conjugated)


def reduce(name: str, view: View, by_column: bool) -> Any:
    """The same, or "mean", of the entries themselves."""
    if name in _ADDERS:
        totals = _add_up(name, view)
        return (totals if by_column else _add_up(name, totals)).gather().reshape(-1)
    if view.dtype.kind == "c" or view.rows == 0 or (view.cols == 0 and not by_column):
        raise ValueError(f"{name} needs real entries, and at least one")
    return reduce_terms(name, view, by_column, np.asarray)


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
