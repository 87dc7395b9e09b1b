"""The arithmetic whose results are band or packed matrices again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._errors import UnsupportedError, check
from ._types import DType, to_scalar
from ._view import View
from .capi import lib

_SUMS: dict[Any, tuple[int, ...]] = {
    np.positive: (1,),
    np.negative: (-1,),
    np.add: (1, 1),
    np.subtract: (1, -1),
}


def _is_compact(x: Any) -> bool:
    return isinstance(x, View) and not x.is_dense


def _terms(ufunc: np.ufunc, operands: Sequence[Any]) -> list[tuple[Any, View]]:
    views = [x for x in operands if _is_compact(x)]
    scalars: list[Any] = [x for x in operands if np.isscalar(x)]
    is_one_kind = len({view.is_band for view in views}) == 1
    if ufunc in _SUMS and len(views) == len(operands) and is_one_kind:
        return list(zip(_SUMS[ufunc], views, strict=True))
    if ufunc is np.multiply and scalars and views:
        return [(scalars[0], views[0])]
    raise UnsupportedError(
        f"this {ufunc.__name__} needs dense storage; see Matrix.todense()"
    )


def _quotient(a: View, divisor: Any, dtype: DType) -> View:
    """By the reciprocal, in two steps where that would leave the range."""
    value, limits = complex(divisor), np.finfo(dtype)
    size = abs(value)
    is_extreme = 0 < size < np.inf and not limits.tiny < size < 1 / limits.tiny
    steps = [size**0.5, value / size**0.5] if is_extreme else [value]
    quotient = a.copy(dtype)
    for step in map(np.complex128, steps):
        reciprocal = 1 / (step if step.imag else step.real)
        check(lib.dla_scale(to_scalar(reciprocal), quotient.handle))
    return quotient


def combine(ufunc: np.ufunc, operands: Sequence[Any], dtype: DType) -> View:
    """A sum of band or of packed matrices, or a multiple of one."""
    if (
        ufunc is np.true_divide
        and np.isscalar(operands[1])
        and _is_compact(operands[0])
    ):
        return _quotient(operands[0], operands[1], dtype)
    terms = _terms(ufunc, operands)
    first = terms[0][1]
    if first.is_packed:
        total = View.zeros_packed(first.grid, dtype, first.rows, first.packing)
    else:
        lower, upper = np.max([view.bandwidths for _, view in terms], axis=0).tolist()
        total = View.band(first.grid, dtype, first.rows, lower, upper)
    for factor, view in terms:
        total.add_alike(factor, view, 1)
    return total
