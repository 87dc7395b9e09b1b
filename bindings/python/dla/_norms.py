"""Norms and condition numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._call import Call, Operand
from ._errors import RangeError, SingularError, check
from ._factors import factor_view
from ._reductions import Axis, axes_of, reduce_terms, shaped
from ._svd import singular_values
from ._types import real_type
from ._view import View
from .capi import lib

_VECTOR_KINDS: dict[Any, int] = {
    None: lib.DLA_NORM_FROBENIUS,
    2: lib.DLA_NORM_FROBENIUS,
    1: lib.DLA_NORM_ONE,
    math.inf: lib.DLA_NORM_MAX,
}
_MATRIX_KINDS: dict[Any, int] = {
    **dict.fromkeys((None, "fro", "f"), lib.DLA_NORM_FROBENIUS),
    1: lib.DLA_NORM_ONE,
    math.inf: lib.DLA_NORM_INF,
}


def _column_norms(a: View, order: Any) -> Any:
    if order in _VECTOR_KINDS:
        return a.column_norms(_VECTOR_KINDS[order])
    if isinstance(order, str):
        raise ValueError(f"a vector has no norm of order {order!r}")
    if order == -math.inf:
        return reduce_terms("min", a, True, np.abs)
    if order == 0:
        return reduce_terms("sum", a, True, lambda entries: entries != 0)
    # Powers are taken of the ratios to the entry that dominates, so none overflows.
    held = a.indices()[1]
    unit = _column_norms(a, math.copysign(math.inf, order)).astype(float)
    unit[(unit == 0) | ~np.isfinite(unit)] = 1
    with np.errstate(all="ignore"):
        total = reduce_terms("sum", a, True, lambda x: (abs(x) / unit[held]) ** order)
    with np.errstate(divide="ignore"):
        return unit * total ** (1 / order)


def _matrix_norm(a: View, order: Any) -> Any:
    if order in _MATRIX_KINDS:
        return a.norm(_MATRIX_KINDS[order])
    if order in (-1, -math.inf):
        return _column_norms(a if order == -1 else a.flip(), 1).min()
    if order not in (2, -2, "nuc"):
        raise ValueError(f"a matrix has no norm of order {order!r}")
    values = singular_values(a)
    if order == "nuc":
        return values.sum()
    return values.max(initial=0) if order == 2 else values.min()


def norm(
    x: Operand,
    ord: float | str | None = None,
    axis: Axis = None,
    keepdims: bool = False,
) -> Any:
    """A matrix's or a vector's norm, of any order that numpy.linalg.norm has.

    With one axis of a matrix, the norms along it, as a NumPy array on every rank.
    """
    given: Any = x
    call = Call(given)
    shape = call.operands[0].shape
    axes = axes_of(axis, len(shape))
    if len(axes) == 1 or ord not in (2, -2, "nuc"):
        call.work = 0
    with call:
        a = call.view()
        a = a.flip() if axes[0] == 1 else a
        if len(axes) == 2:
            found = _matrix_norm(a, ord)
        elif len(shape) == 1 and ord in _VECTOR_KINDS:
            found = a.norm(_VECTOR_KINDS[ord])
        else:
            found = _column_norms(a, ord)
    return shaped(np.asarray(found, real_type(call.dtype)), shape, axes, keepdims)


def cond(x: Operand, p: float | str | None = None) -> Any:
    """The condition number in the norm `p`, by default 2; infinite if singular."""
    given: Any = x
    with Call(given).matrix() as call:
        if 0 in call.operands[0].shape:
            raise np.linalg.LinAlgError("an empty matrix has no condition number")
        real = real_type(call.dtype).type
        if p in (None, 2, -2):
            values = singular_values(call.view())
            high, low = (values[-1], values[0]) if p == -2 else (values[0], values[-1])
            with np.errstate(over="ignore"):
                return real(high / low if low else math.inf)
        a = call.square().dense().writable()
        size = _matrix_norm(a, p)
        try:
            factors = factor_view(a, "lu")
            check(lib.dla_inverse(factors, a.handle))
        except (SingularError, RangeError):
            return real(math.inf)
        with np.errstate(over="ignore"):
            return real(size * _matrix_norm(a, p))
