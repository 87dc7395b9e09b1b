"""The singular value decomposition, and what follows from it."""

from __future__ import annotations

from typing import Any, Generic, Literal, NamedTuple, overload

import numpy as np

from ._call import Call, Kind, Nested, Operand
from ._errors import check
from ._products import multiply
from ._types import EPSILON, ONE, Array, choose, pointer
from ._view import View, handle_of
from .capi import ffi, lib

_UNSET: Any = object()


class SVDResult(NamedTuple, Generic[Kind]):
    """A = U diag(S) Vh, with S in descending order."""

    U: Kind
    S: Array
    Vh: Kind


def singular_values(a: View, u: View | None = None, vh: View | None = None) -> Array:
    """In double precision. `a` is plain if vectors are wanted."""
    values = np.empty(min(a.rows, a.cols))
    outputs = pointer(values, "double[]"), handle_of(u), handle_of(vh)
    check(lib.dla_svd(a.handle, *outputs))
    return values


def _whole(call: Call[Kind], hermitian: bool) -> View:
    """Plain; if it is Hermitian, from its lower triangle."""
    if not hermitian:
        return call.matrix().plain()
    a = call.square().writable()
    check(lib.dla_mirror_triangle(lib.DLA_LOWER, lib.DLA_CONJ_TRANS, a.handle))
    return a


def _decompose(a: View, full: bool) -> tuple[View, Array, View]:
    k = min(a.rows, a.cols)
    u, vh = a.new(a.rows, a.rows if full else k), a.new(a.cols if full else k, a.cols)
    return u, singular_values(a, u, vh), vh


@overload
def svd(
    a: Kind | Nested,
    full_matrices: bool = ...,
    compute_uv: Literal[True] = ...,
    hermitian: bool = ...,
) -> SVDResult[Kind]: ...
@overload
def svd(
    a: Operand, full_matrices: bool = ..., compute_uv: bool = ..., hermitian: bool = ...
) -> Any: ...
def svd(
    a: Any,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
) -> Any:
    """(U, S, Vh), or S alone, as from numpy.linalg.svd."""
    with Call(a) as call:
        if not compute_uv:
            view = _whole(call, True) if hermitian else call.matrix().view()
            return call.reals(singular_values(view))
        u, s, vh = _decompose(_whole(call, hermitian), full_matrices)
        return SVDResult(call.result(u), call.reals(s), call.result(vh))


def svdvals(x: Operand) -> Array:
    """The singular values, in descending order."""
    values: Array = svd(x, compute_uv=False)
    return values


def _default_tolerance(call: Call[Kind]) -> float:
    return int(max(call.operands[0].shape)) * EPSILON[call.dtype.char]


def _rank_options(call: Call[Kind], tolerance: float) -> Any:
    """NumPy works in double precision, and a tolerance below the rounding errors of
    single precision needs that."""
    if tolerance < _default_tolerance(call):
        call.dtype = np.promote_types(call.dtype, float)
    return ffi.new("dla_rank_options *", (max(0, tolerance), True))


def matrix_rank(
    A: Operand,
    tol: float | None = None,
    hermitian: bool = False,
    *,
    rtol: float | None = None,
) -> int:
    """The number of singular values above `tol`, or above `rtol` times the largest.

    By default `rtol` is max(m, n) times the machine epsilon.
    """
    if tol is not None and rtol is not None:
        raise ValueError("give tol or rtol, not both")
    given: Any = A
    with Call(given) as call:
        values = singular_values(_whole(call, True) if hermitian else call.view())
    if tol is None:
        tol = values.max(initial=0) * (
            _default_tolerance(call) if rtol is None else rtol
        )
    return int(np.count_nonzero(values > tol))


def pinv(
    a: Kind | Nested,
    rcond: float | None = None,
    hermitian: bool = False,
    *,
    rtol: float | None = _UNSET,
) -> Kind:
    """The Moore-Penrose inverse, as from numpy.linalg.pinv.

    Singular values up to `rcond` or `rtol` times the largest count as zero. That is
    1e-15 by default, and max(m, n) times the machine epsilon for rtol=None.
    """
    if rcond is not None and rtol is not _UNSET:
        raise ValueError("give rcond or rtol, not both")
    if rtol is _UNSET:
        rtol = 1e-15 if rcond is None else rcond
    with Call(a) as call:
        dtype = call.dtype
        options = _rank_options(
            call, _default_tolerance(call) if rtol is None else rtol
        )
        view = _whole(call, hermitian)
        x = view.new(view.cols, view.rows)
        check(lib.dla_pseudo_inverse(view.handle, x.handle, options, ffi.NULL))
        return call.result(x if x.dtype == dtype else x.clone(dtype))


def lstsq(
    a: Kind | Nested, b: Operand, rcond: float | None = None
) -> tuple[Kind, Array, int, Array]:
    """(x, residuals, rank, singular values), as from numpy.linalg.lstsq.

    x is the shortest solution that minimizes |A x - b|. Singular values up to `rcond`
    times the largest count as zero: by default, max(m, n) times float64's epsilon.
    The squared residuals are empty unless A is tall and of full rank.
    """
    with Call(a, b).matrix() as call:
        call.require_rows(1, call.operands[0].shape[0])
        dtype, rank = call.dtype, ffi.new("int64_t *")
        if rcond is None:
            rcond = max(call.operands[0].shape) * EPSILON["d"]
        options = _rank_options(call, EPSILON["d"] / 2 if rcond < 0 else rcond)
        view, given = call.plain(0), call.plain(1)
        x = view.new(view.cols, given.cols)
        handles = view.handle, given.handle, x.handle
        check(lib.dla_svd_least_squares(*handles, options, rank))
        residuals = np.empty(0)
        if view.rows > view.cols == rank[0]:
            misfit = multiply(view, x)
            check(
                lib.dla_add(lib.DLA_NO_TRANS, (-1, 0), given.handle, ONE, misfit.handle)
            )
            residuals = misfit.column_norms(lib.DLA_NORM_FROBENIUS) ** 2
        call.dtype = dtype
        solution = call.result(
            x if x.dtype == dtype else x.clone(dtype), call.operands[1].ndim
        )
        return (
            solution,
            call.reals(residuals),
            rank[0],
            call.reals(singular_values(view)),
        )


def polar(
    a: Kind | Nested, side: Literal["right", "left"] = "right"
) -> tuple[Kind, Kind]:
    """(U, P) with A = U P, or A = P U on the left, as from scipy.linalg.polar."""
    where = choose("side", side, {"right": lib.DLA_RIGHT, "left": lib.DLA_LEFT})
    with Call(a).matrix() as call:
        view = call.plain()
        order = view.cols if side == "right" else view.rows
        u, p = call.output_for(view), view.new(order, order)
        check(lib.dla_polar(where, view.handle, u.handle, p.handle))
        return call.result(u), call.result(p)
