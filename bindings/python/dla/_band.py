"""The arithmetic whose results are band matrices again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._errors import UnsupportedError
from ._types import DType
from ._view import View

_SUMS: dict[Any, tuple[int, ...]] = {
    np.positive: (1,),
    np.negative: (-1,),
    np.add: (1, 1),
    np.subtract: (1, -1),
}


def _terms(ufunc: np.ufunc, operands: Sequence[Any]) -> list[tuple[Any, View]]:
    views = [x for x in operands if isinstance(x, View) and x.is_band]
    scalars: list[Any] = [x for x in operands if np.isscalar(x)]
    if ufunc in _SUMS and len(views) == len(operands):
        return list(zip(_SUMS[ufunc], views, strict=True))
    if ufunc is np.multiply and scalars and views:
        return [(scalars[0], views[0])]
    if ufunc is np.true_divide and scalars and views and operands[0] is views[0]:
        return [(1 / np.complex128(scalars[0]), views[0])]
    raise UnsupportedError(
        f"this {ufunc.__name__} needs dense storage; see Matrix.todense()"
    )


def combine(ufunc: np.ufunc, operands: Sequence[Any], dtype: DType) -> View:
    """A sum of band matrices, or a multiple of one."""
    terms = _terms(ufunc, operands)
    lower, upper = np.max([view.bandwidths for _, view in terms], axis=0).tolist()
    first = terms[0][1]
    total = View.band(first.grid, dtype, first.rows, lower, upper)
    for factor, view in terms:
        total.add_band(factor, view, 1)
    return total
