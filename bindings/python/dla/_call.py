"""What the functions of numpy.linalg have in common: operands in, results out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._errors import check, warn
from ._grid import Grid, chosen
from ._matrix import Matrix, as_operand, common_type, view_of
from ._progress import Watch
from ._types import Array, DType, complex_type, real_type
from ._view import View
from .capi import lib

# Results are of the first operand's kind.
Kind = TypeVar("Kind", Array, Matrix)
Nested: TypeAlias = Sequence[Any]
Operand: TypeAlias = Matrix | ArrayLike


class Call(Watch, Generic[Kind]):
    """Operands as views of one type on one grid. The first one sizes the work."""

    __slots__ = ("operands", "dtype", "gathers", "on_device")

    def __init__(
        self,
        first: Kind | Nested,
        *others: Operand,
        is_complex: bool = False,
        grid: Grid | None = None,
        order: int | None = None,
    ) -> None:
        """`grid` and `order` are those of factors that are to be solved with."""
        self.operands: list[Matrix | Array] = [as_operand(x) for x in (first, *others)]
        self.dtype: DType = common_type(*self.operands)
        if is_complex:
            self.dtype = complex_type(self.dtype)
        self.gathers: bool = True
        self.on_device: bool = False
        for operand in self.operands:
            if isinstance(operand, Matrix):
                grid, self.gathers = grid or operand._view.grid, False
                self.on_device |= operand._view.on_device
        lead: Matrix | Array = self.operands[0]
        rows, cols = (*lead.shape, 1)[:2]
        work = rows * cols * min(rows, cols)
        if order is not None:
            work = rows * cols * order
        elif isinstance(lead, Matrix) and lead._view.is_band:
            work = rows * (1 + sum(lead.bandwidths or ())) ** 2
        self.grid, self.work = grid or chosen(None), work

    def matrix(self, which: int = 0) -> Self:
        """Checks that the operand has two dimensions."""
        if self.operands[which].ndim != 2:
            raise np.linalg.LinAlgError("the array has 1 dimension; it must have 2")
        return self

    def square(self, which: int = 0) -> Self:
        shape = self.operands[which].shape
        if len(shape) != 2 or shape[0] != shape[1]:
            raise np.linalg.LinAlgError(f"the shape {shape} is not a square matrix's")
        return self

    def require_rows(self, which: int, rows: int) -> None:
        shape = self.operands[which].shape
        if shape[0] != rows:
            raise ValueError(f"b has the shape {shape}, but must have {rows} rows")

    def dense(self, which: int = 0) -> Self:
        """For an operand whose result fills in."""
        operand = self.operands[which]
        if isinstance(operand, Matrix):
            self.operands[which] = operand.todense()
        return self

    def view(self, which: int = 0) -> View:
        """To be read. It may be transposed or conjugated."""
        return view_of(self.operands[which], self.grid, self.dtype)

    def plain(self, which: int = 0) -> View:
        operand = self.operands[which]
        if isinstance(operand, Matrix) and not operand._view.is_plain:
            return operand._view.ready_for(self.dtype).copy(self.dtype)
        return self.view(which)

    def is_copy(self, view: View, which: int = 0) -> bool:
        operand = self.operands[which]
        return not isinstance(operand, Matrix) or view is not operand._view

    def writable(self, which: int = 0, overwrite: bool = False) -> View:
        """Plain, and the caller's own storage only if that may be overwritten and no
        other operand shares it."""
        view = self.plain(which)
        if self.is_copy(view, which):
            return view
        users = [x._view.storage for x in self.operands if isinstance(x, Matrix)]
        return view if overwrite and users.count(view.storage) == 1 else view.copy()

    def output_for(self, view: View, which: int = 0, overwrite: bool = False) -> View:
        """For a C function whose result may take the operand's place."""
        reusable = (overwrite or self.is_copy(view, which)) and view.is_dense
        return view if reusable else view.new(view.rows, view.cols)

    def result(self, view: View, ndim: int = 2) -> Kind:
        matrix: Any = Matrix(view.moved(True) if self.on_device else view, ndim)
        wrapped: Kind = matrix.gather() if self.gathers else matrix
        return wrapped

    def reals(self, values: Array) -> Array:
        """C's doubles, in the operands' precision."""
        return values.astype(real_type(self.dtype), copy=False)


def is_trusted(error: float, dtype: DType) -> bool:
    """To four digits of about 16, or to one of about 7."""
    return error < (1e-4 if dtype.char in "dD" else 0.1)


def warn_of_error(error: float, dtype: DType) -> None:
    """`error` is the relative one that a result may have."""
    if not is_trusted(error, dtype):
        digits = int(-math.log10(error)) if error < 1 else 0
        warn(
            f"as few as {digits} digits of the result may be right: the matrix is "
            "ill-conditioned, or its factors are unstable"
        )


def check_pencil(status: int) -> None:
    """A singular pencil's results are all set."""
    if status == lib.DLA_ERR_SINGULAR:
        warn("det(A - w B) is zero for every w, so the eigenvalues may mean nothing")
    else:
        check(status)
