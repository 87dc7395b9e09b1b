"""Schur forms, and the matrix functions and equations that stand on them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._call import Call, Kind, Nested, Operand, check_pencil
from ._errors import RangeError, check
from ._grid import Together
from ._types import Array, choose, complex_type, pointer
from .capi import ffi, lib

Sort: TypeAlias = str | Callable[..., Any] | None

_IS_COMPLEX = {"real": False, "r": False, "complex": True, "c": True}
# SciPy's regions, unlike C's, include some of their borders.
_REGIONS: dict[str, Callable[[Any], Any]] = {
    "lhp": lambda w: w.real < 0,
    "rhp": lambda w: w.real >= 0,
    "iuc": lambda w: abs(w) <= 1,
    "ouc": lambda w: abs(w) > 1,
}


def _select(sort: Callable[..., Any], values: Array, is_real: bool) -> Array:
    """For a real form, SciPy passes the two parts to a function that can take them."""
    try:
        inspect.signature(sort).bind(0.0, 0.0)
        takes_parts = is_real and not isinstance(sort, np.ufunc)
    except (TypeError, ValueError):
        takes_parts = False
    chosen = [sort(w.real, w.imag) if takes_parts else sort(w) for w in values]
    return np.array(chosen, bool).astype(np.intc)


def schur(
    a: Kind | Nested,
    output: str = "real",
    lwork: int | None = None,
    overwrite_a: bool = False,
    sort: Sort = None,
    check_finite: bool = True,
) -> Any:
    """(T, Z) with A = Z T Z^H, as from scipy.linalg.schur.

    `sort` is "lhp", "rhp", "iuc", "ouc" or a function of an eigenvalue. The chosen ones
    then come first, and their number is a third result. `lwork` and `check_finite` have
    no effect.
    """
    if sort is not None and not callable(sort):
        sort = choose("sort", sort, _REGIONS)
    with Call(a, is_complex=choose("output", output, _IS_COMPLEX)).square() as call:
        view = call.plain()
        t, z = call.output_for(view, 0, overwrite_a), view.new(view.rows, view.rows)
        values, leading = np.empty(view.rows, complex), ffi.new("int64_t *")
        outputs = t.handle, z.handle, pointer(values, "dla_scalar[]")
        check(lib.dla_schur(view.handle, *outputs, ffi.NULL, ffi.NULL))
        if sort is None:
            return call.result(t), call.result(z)
        with Together(view.grid):
            selected = pointer(_select(sort, values, call.dtype.kind != "c"), "int[]")
        check(lib.dla_schur_reorder(t.handle, z.handle, selected, ffi.NULL, leading))
        return call.result(t), call.result(z), leading[0]


def qz(
    A: Kind | Nested,
    B: Operand,
    output: str = "real",
    lwork: int | None = None,
    sort: None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> tuple[Kind, Kind, Kind, Kind]:
    """(AA, BB, Q, Z) with A = Q AA Z^H and B = Q BB Z^H, as from scipy.linalg.qz.

    As there, `sort` must be None. `lwork` and `check_finite` have no effect.
    """
    choose("sort", sort, {None: None})
    is_complex = choose("output", output, _IS_COMPLEX)
    with Call(A, B, is_complex=is_complex).square(0).square(1) as call:
        a, b = call.plain(0), call.plain(1)
        apart = a.storage is not b.storage
        s = call.output_for(a, 0, overwrite_a and apart)
        t = call.output_for(b, 1, overwrite_b and apart)
        q, z = a.new(a.rows, a.rows), a.new(a.rows, a.rows)
        handles = [view.handle for view in (a, b, s, t, q, z)]
        check_pencil(lib.dla_qz(*handles, *[ffi.NULL] * 4))
        return call.result(s), call.result(t), call.result(q), call.result(z)


def _function(function: Any, a: Kind | Nested, may_be_complex: bool) -> Kind:
    with Call(a).square() as call:
        view = call.plain()
        x = call.output_for(view)
        try:
            check(function(view.handle, x.handle))
        except RangeError:
            if not may_be_complex or call.dtype.kind == "c":
                raise
            x = view.copy(complex_type(call.dtype))
            check(function(x.handle, x.handle))
        return call.result(x)


def expm(A: Kind | Nested) -> Kind:
    """The matrix exponential."""
    return _function(lib.dla_expm, A, False)


def sqrtm(A: Kind | Nested) -> Kind:
    """The principal square root, which is complex if an eigenvalue is negative."""
    return _function(lib.dla_sqrtm, A, True)


def logm(A: Kind | Nested) -> Kind:
    """The principal logarithm, which is complex if an eigenvalue is negative."""
    return _function(lib.dla_logm, A, True)


def _equation(function: Any, kind: int, call: Call[Kind]) -> Kind:
    """The last operand is the right-hand side."""
    last = len(call.operands) - 1
    with call.matrix(last):
        views = [call.square(i).plain(i) for i in range(last)] + [call.plain(last)]
        x = call.output_for(views[last], last)
        check(function(kind, *[view.handle for view in views], x.handle))
        return call.result(x)


def solve_sylvester(a: Kind | Nested, b: Operand, q: Operand) -> Kind:
    """Solves A X + X B = Q."""
    return _equation(lib.dla_sylvester, lib.DLA_CONTINUOUS, Call(a, b, q))


def solve_continuous_lyapunov(a: Kind | Nested, q: Operand) -> Kind:
    """Solves A X + X A^H = Q."""
    return _equation(lib.dla_lyapunov, lib.DLA_CONTINUOUS, Call(a, q))


def solve_discrete_lyapunov(
    a: Kind | Nested, q: Operand, method: str | None = None
) -> Kind:
    """Solves A X A^H - X + Q = 0. SciPy's `method` has no effect."""
    return _equation(lib.dla_lyapunov, lib.DLA_DISCRETE, Call(a, q))
