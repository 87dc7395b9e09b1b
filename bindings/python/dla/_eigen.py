"""Eigenvalues and eigenvectors."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Generic, Literal, NamedTuple, overload

import numpy as np

from ._call import Call, Kind, Nested, Operand, check_pencil
from ._errors import check
from ._factors import triangle
from ._types import Array, choose, complex_type, pointer
from ._view import View, handle_of
from .capi import ffi, lib

# Up to version 2.4, NumPy gives a real matrix's eigenvalues as reals if all are real.
_KEEPS_REALS = np.lib.NumpyVersion(np.__version__) < "2.5.0"


class EighResult(NamedTuple, Generic[Kind]):
    """Eigenvalues in ascending order, and an eigenvector in each column."""

    eigenvalues: Array
    eigenvectors: Kind


class EigResult(NamedTuple, Generic[Kind]):
    """Eigenvalues, and an eigenvector of norm 1 in each column."""

    eigenvalues: Array
    eigenvectors: Kind


def _choose_subset(
    options: Any,
    n: int,
    by_index: Sequence[int] | None,
    by_value: Sequence[float] | None,
) -> int:
    """Returns the most eigenvalues that it can have."""
    if by_index is not None and by_value is not None:
        raise ValueError("give subset_by_index or subset_by_value, not both")
    if by_value is not None:
        options.subset = lib.DLA_SUBSET_INTERVAL
        options.lower, options.upper = by_value
        if not options.lower < options.upper:
            raise ValueError(f"subset_by_value is {by_value}, which is not an interval")
    if by_index is None:
        return n
    low, high = map(operator.index, by_index)
    if not 0 <= low <= high < n:
        raise ValueError(f"subset_by_index is {by_index}; indices go from 0 to {n - 1}")
    options.subset = lib.DLA_SUBSET_INDEX
    options.first, options.count = low, high - low + 1
    return high - low + 1


def _hermitian(
    call: Call[Kind],
    wants_vectors: bool,
    uplo: str,
    form: int,
    by_index: Sequence[int] | None,
    by_value: Sequence[float] | None,
    overwrite_a: bool = False,
) -> tuple[Array, Any]:
    if not isinstance(uplo, str):
        raise TypeError("UPLO is 'L' or 'U'; pass a second matrix as b=")
    options, found = ffi.new("dla_eigh_options *"), ffi.new("int64_t *")
    options.triangle = triangle(choose("UPLO", uplo.upper(), {"L": True, "U": False}))
    n = call.square().operands[0].shape[0]
    most = _choose_subset(options, n, by_index, by_value)
    with call:
        a, values, vectors = call.plain(), np.empty(n), None
        if wants_vectors:
            overwrite_a = overwrite_a and len(call.operands) == 1
            vectors = (
                call.output_for(a, 0, overwrite_a) if most == n else a.new(n, most)
            )
        outputs = pointer(values, "double[]"), handle_of(vectors), options, found
        if len(call.operands) == 1:
            check(lib.dla_eigh(a.handle, *outputs))
        else:
            b = call.square(1).plain(1)
            check(lib.dla_eigh_generalized(form, a.handle, b.handle, *outputs))
        if vectors and found[0] < most:
            vectors = vectors.part(0, 0, n, found[0]).copy()
        return call.reals(values[: found[0]]), vectors and call.result(vectors)


def _with_second(a: Kind | Nested, b: Operand | None) -> Call[Kind]:
    return Call(a) if b is None else Call(a, b)


def eigh(
    a: Kind | Nested,
    UPLO: str = "L",
    *,
    b: Operand | None = None,
    type: int = 1,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    overwrite_a: bool = False,
) -> EighResult[Kind]:
    """Eigenpairs of a Hermitian matrix, from its lower or upper triangle.

    The keywords are scipy.linalg.eigh's. With a positive definite `b` it solves
    A x = w B x, or for `type` 2 and 3, A B x = w x and B A x = w x. `subset_by_index`
    includes both ends, and `subset_by_value` only the upper.
    """
    subset = subset_by_index, subset_by_value
    call: Call[Kind] = _with_second(a, b)
    return EighResult(*_hermitian(call, True, UPLO, type, *subset, overwrite_a))


def eigvalsh(
    a: Operand,
    UPLO: str = "L",
    *,
    b: Operand | None = None,
    type: int = 1,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
) -> Array:
    """The eigenvalues of `eigh` alone, in ascending order."""
    given: Any = a
    subset = subset_by_index, subset_by_value
    return _hermitian(_with_second(given, b), False, UPLO, type, *subset)[0]


def quotients(alpha: Array, beta: Array) -> Array:
    """A pencil's eigenvalues: infinite where beta is 0, and NaN if alpha is too."""
    values = np.where(alpha == 0, np.nan, np.inf).astype(complex)
    with np.errstate(over="ignore", invalid="ignore"):
        np.divide(alpha, beta, out=values, where=beta != 0)
    return values


def _general(call: Call[Kind], sides: Sequence[bool]) -> list[Any]:
    """The values, and the left and the right vectors where they are wanted."""
    with call.square():
        a, dtype = call.plain(), complex_type(call.dtype)
        values = np.empty(a.rows, complex)
        alpha = pointer(values, "dla_scalar[]")
        vectors: list[View | None] = [
            a.new(a.rows, a.rows, dtype) if side else None for side in sides
        ]
        outputs = *map(handle_of, vectors), ffi.NULL, ffi.NULL
        if len(call.operands) == 1:
            check(lib.dla_eig(a.handle, alpha, *outputs))
        else:
            b, beta = call.square(1).plain(1), np.empty(a.rows)
            pair = alpha, pointer(beta, "double[]")
            check_pencil(lib.dla_eig_generalized(a.handle, b.handle, *pair, *outputs))
            values = quotients(values, beta)
        values = values.astype(dtype)
        found: list[View] = [v for v in vectors if v]
        if _KEEPS_REALS and call.dtype.kind != "c" and not values.imag.any():
            values = values.real.copy() if len(call.operands) == 1 else values
            found = [v.parts(np.real) for v in found]
        return [values, *[call.result(v) for v in found]]


@overload
def eig(
    a: Kind | Nested, b: Operand | None = ..., left: Literal[False] = ...
) -> EigResult[Kind]: ...
@overload
def eig(a: Operand, b: Operand | None = ..., left: bool = ...) -> Any: ...
def eig(a: Any, b: Operand | None = None, left: bool = False) -> Any:
    """The eigenvalues, sorted by their real parts, and the right eigenvectors.

    As in scipy.linalg.eig, `b` makes it A x = w B x, and with `left` the result is
    (values, left vectors, right vectors).
    """
    found = _general(_with_second(a, b), (left, True))
    return tuple(found) if left else EigResult(*found)


def eigvals(a: Operand, b: Operand | None = None) -> Array:
    """The eigenvalues of `eig` alone."""
    given: Any = a
    values: Array = _general(_with_second(given, b), (False, False))[0]
    return values
