"""The functions of NumPy that reach dla when they are given a Matrix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._creation import zeros
from ._errors import check
from ._factors import triangle
from ._matrix import IMPLEMENTED, Matrix, as_operand, matmul
from ._types import element_type
from .capi import lib


def _filled_like(a: Matrix, fill_value: Any, dtype: DTypeLike | None = None) -> Matrix:
    view = a._view.like(a.dtype if dtype is None else element_type(dtype))
    if fill_value != 0:
        view.fill(fill_value)
    return a._of(view)


def _triangle(a: Matrix, k: int, lower: bool) -> Matrix:
    if a.ndim != 2:
        raise ValueError("a vector has no triangle")
    kept = a.todense().copy()
    # Beyond the part that starts on diagonal k, a strip is either all kept or all zero.
    start = (slice(max(0, -k), None), slice(max(0, k), None))
    check(lib.dla_keep_triangle(triangle(lower), kept[start].handle))
    if lower and k < 0:
        kept[:-k] = 0
    elif not lower and k > 0:
        kept[:, :k] = 0
    return kept


def _dot(a: Any, b: Any) -> Any:
    return a * b if np.ndim(a) == 0 or np.ndim(b) == 0 else matmul(a, b)


def _fill_diagonal(a: Matrix, val: Any) -> None:
    a._view.check_writable()
    view = a._square_on(0)
    entries = zeros(view.rows, a.dtype, grid=a.grid)
    entries[...] = val
    column = (entries.conj() if view.conjugated else entries)._view
    check(lib.dla_matrix_set_diagonal(view.handle, column.vector()))


def _diag(v: Matrix, k: int = 0) -> Any:
    if v.ndim == 2:
        return v.diagonal(k)
    made = zeros((len(v) + abs(k),) * 2, v.dtype, grid=v.grid, device=v.device)
    _fill_diagonal(Matrix(made._square_on(k)), v)
    return made


def _vectors(*operands: Any) -> list[Any]:
    vectors = [as_operand(x) for x in operands]
    if any(x.ndim != 1 for x in vectors):
        raise ValueError("with a dla.Matrix, this function takes vectors")
    return vectors


def _outer(a: Any, b: Any) -> Any:
    a, b = _vectors(a, b)
    return a[:, None] @ b[None, :]


def _vdot(a: Any, b: Any) -> Any:
    a, b = _vectors(a, b)
    return (a.H if isinstance(a, Matrix) else a.conj()) @ b


def register(public: Mapping[str, Any]) -> None:
    """Takes the package's own names for those of numpy.linalg."""
    for name in dir(np.linalg):
        if name in public and name.islower() and not name.startswith("_"):
            IMPLEMENTED[getattr(np.linalg, name)] = public[name]
    IMPLEMENTED.update(
        {
            np.shape: lambda a: a.shape,
            np.ndim: lambda a: a.ndim,
            np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
            np.iscomplexobj: lambda x: x.dtype.kind == "c",
            np.isrealobj: lambda x: x.dtype.kind != "c",
            np.transpose: lambda a: a.T,
            np.real: lambda val: val.real,
            np.imag: lambda val: val.imag,
            np.copy: Matrix.copy,
            np.trace: Matrix.trace,
            np.diagonal: Matrix.diagonal,
            np.dot: _dot,
            np.vdot: _vdot,
            np.outer: _outer,
            np.diag: _diag,
            np.fill_diagonal: _fill_diagonal,
            np.sum: Matrix.sum,
            np.mean: Matrix.mean,
            **dict.fromkeys((np.max, np.amax), Matrix.max),
            **dict.fromkeys((np.min, np.amin), Matrix.min),
            np.full_like: _filled_like,
            np.tril: lambda m, k=0: _triangle(m, k, True),
            np.triu: lambda m, k=0: _triangle(m, k, False),
            np.zeros_like: lambda a, dtype=None: _filled_like(a, 0, dtype),
            np.empty_like: lambda a, dtype=None: _filled_like(a, 0, dtype),
            np.ones_like: lambda a, dtype=None: _filled_like(a, 1, dtype),
        }
    )
    for function, ours in IMPLEMENTED.items():
        if ours.__name__ == "<lambda>":
            ours.__qualname__ = f"dla's {function.__name__}"  # For Python's TypeError.
