"""Linear systems, inverses and determinants."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from ._call import Call, Kind, Nested, Operand, is_trusted, warn_of_error
from ._errors import NotFiniteError, RangeError, check
from ._factors import (
    OPS,
    Factors,
    Probes,
    SlogdetResult,
    factor_view,
    log_determinant,
    triangle,
)
from ._products import multiply
from ._progress import WATCHED_WORK
from ._systems import run_linsolve
from ._types import ONE, choose, from_scalar, real_type
from ._view import View
from .capi import ffi, lib

_ASSUMED: dict[str | None, str | None] = {
    None: None,
    **dict.fromkeys(("gen", "general"), "lu"),
    **dict.fromkeys(("pos", "positive definite"), "cholesky"),
    **dict.fromkeys(("sym", "symmetric"), "ldlt"),
    **dict.fromkeys(("her", "hermitian"), "ldlh"),
}


def _is_finite(a: View) -> bool:
    return math.isfinite(a.norm(lib.DLA_NORM_MAX))


def _solve_by_lu(a: View, b: View) -> View | None:
    """None where scaling, refinement or another method may do better."""
    probes = Probes(a)
    try:
        factors = factor_view(a.plain() if a.is_band else a.copy(), "lu")
        if not is_trusted(probes.error(factors), a.dtype):
            return None
        x = b.like(b.dtype)
        check(lib.dla_solve(factors, lib.DLA_NO_TRANS, b.handle, x.handle))
    except RangeError:
        return None
    return x


def solve(
    a: Kind | Nested,
    b: Operand,
    *,
    lower: bool = False,
    assume_a: str | None = None,
    overwrite_a: bool = False,
    check_finite: bool = True,
) -> Kind:
    """Solves A x = b for a square A, and warns if few digits can be trusted.

    Where plain LU is in doubt, it scales, refines and may take another method, unless
    `assume_a` or `overwrite_a` is given. `assume_a` is "gen", or "sym", "her" or "pos"
    to read one triangle, as in scipy.linalg.solve. `overwrite_a` factors A in place.
    `check_finite` has no effect.
    """
    method = choose("assume_a", assume_a, _ASSUMED)
    with Call(a, b).square() as call:
        call.require_rows(1, call.operands[0].shape[0])
        given = call.dense(1).plain(1)
        if method or overwrite_a:
            own = call.writable(0, overwrite_a)
            is_triangular = (
                own.is_packed and own.packing[0] == lib.DLA_STRUCTURE_TRIANGULAR
            )
            usual = (
                "triangular" if is_triangular else "cholesky" if own.is_packed else "lu"
            )
            factors = Factors._of(own, method or usual, lower)
            x = factors._solve(given, lib.DLA_NO_TRANS, given.like(given.dtype))
            factors._warn()
        else:
            view = call.view().with_op()
            is_large = call.work >= WATCHED_WORK and not view.is_packed
            found = _solve_by_lu(view, given) if is_large else None
            x = found or run_linsolve(view.plain(), given, ffi.NULL)[0]
        return call.result(x, call.operands[1].ndim)


def solve_triangular(
    a: Kind | Nested,
    b: Operand,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Kind:
    """Solves op(A) x = b with one triangle of A, as scipy.linalg.solve_triangular."""
    op = choose("trans", trans, OPS)
    with Call(a, b).square() as call:
        call.require_rows(1, call.operands[0].shape[0])
        view = call.view(0)
        view = view.flip(op != lib.DLA_NO_TRANS, op == lib.DLA_CONJ_TRANS).with_op()
        part = triangle(bool(lower) ^ (op != lib.DLA_NO_TRANS) ^ view.transposed)
        diagonal = lib.DLA_UNIT if unit_diagonal else lib.DLA_NON_UNIT
        x = call.writable(1, overwrite_b)
        if check_finite:
            largest = ffi.new("double *")
            kind = lib.DLA_NORM_MAX
            check(lib.dla_norm_triangular(kind, part, diagonal, view.handle, largest))
            if not math.isfinite(largest[0]) or not _is_finite(x):
                raise NotFiniteError("solve_triangular: an entry is NaN or infinite")
        shape = lib.DLA_LEFT, part, view.op, diagonal
        check(lib.dla_trsm(*shape, ONE, view.handle, x.handle))
        if check_finite and not _is_finite(x):
            raise RangeError("solve_triangular: the solution overflows")
        return call.result(x, call.operands[1].ndim)


def invert(a: View) -> View:
    """In the place of a plain view, unless that is a band matrix."""
    probes = Probes(a)
    factors = factor_view(a, "lu")
    error = probes.error(factors)
    if a.is_band:
        x = a.identity()
        check(lib.dla_solve(factors, lib.DLA_NO_TRANS, x.handle, x.handle))
    else:
        x = a
        check(lib.dla_inverse(factors, x.handle))
    warn_of_error(error, a.dtype)
    return x


def inv(a: Kind | Nested, *, overwrite_a: bool = False) -> Kind:
    """The inverse of a square matrix. It warns if few digits can be trusted."""
    with Call(a).square() as call:
        return call.result(invert(call.writable(0, overwrite_a)))


def _log_determinant(a: Any, overwrite_a: bool) -> tuple[Any, float]:
    with Call(a).square() as call:
        phase, magnitude = log_determinant(
            factor_view(call.writable(0, overwrite_a), "lu")
        )
        return from_scalar(phase, call.dtype), magnitude


def slogdet(a: Operand, *, overwrite_a: bool = False) -> SlogdetResult:
    """The determinant's sign and the logarithm of its magnitude."""
    sign, magnitude = _log_determinant(a, overwrite_a)
    return SlogdetResult(sign, real_type(sign.dtype).type(magnitude))


def det(a: Operand, *, overwrite_a: bool = False) -> Any:
    """The determinant. `slogdet` neither overflows nor underflows."""
    sign, magnitude = _log_determinant(a, overwrite_a)
    return sign.dtype.type(sign * np.exp(magnitude))


def matrix_power(a: Kind | Nested, n: int) -> Kind:
    """A to an integer power, which may be negative, by repeated squaring."""
    n = operator.index(n)
    with Call(a).square() as call:
        if n == 0:
            return call.result(call.view().identity())
        square = invert(call.writable()) if n < 0 else call.dense().view()
        power = None
        for place, bit in enumerate(reversed(f"{abs(n):b}")):
            square = multiply(square, square) if place else square
            if bit == "1":
                power = multiply(power, square) if power else square
        assert power
        return call.result(power.copy() if n == 1 else power)
