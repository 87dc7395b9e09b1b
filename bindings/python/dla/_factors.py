"""Factorizations, and factors that solve again and again."""

from __future__ import annotations

import math
from typing import Any, Generic, Literal, NamedTuple, NoReturn, TypeAlias, overload

import numpy as np

from ._call import Call, Kind, Nested, Operand, warn_of_error
from ._errors import check, last_error
from ._grid import Grid, chosen
from ._matrix import Matrix
from ._progress import WATCHED_WORK, Watch
from ._types import (
    CODES,
    DTYPES,
    EPSILON,
    ONE,
    ZERO,
    Array,
    DType,
    Path,
    choose,
    from_scalar,
    pointer,
    real_type,
    to_path,
)
from ._view import STRUCTURES, View, new_handle, to_layout, wants_device
from .capi import ffi, lib

METHODS: dict[str, int] = {
    "lu": lib.DLA_LU,
    "cholesky": lib.DLA_CHOLESKY,
    "cholesky_pivoted": lib.DLA_CHOLESKY_PIVOTED,
    "ldlt": lib.DLA_LDLT,
    "ldlh": lib.DLA_LDLH,
    "qr": lib.DLA_QR,
    "qr_pivoted": lib.DLA_QR_PIVOTED,
    "triangular": lib.DLA_TRIANGULAR,
    "lq": lib.DLA_LQ,
}
Method: TypeAlias = Literal[
    "lu",
    "cholesky",
    "cholesky_pivoted",
    "ldlt",
    "ldlh",
    "qr",
    "qr_pivoted",
    "triangular",
    "lq",
]
NAMES = {code: name for name, code in METHODS.items()}
OPS: dict[Any, int] = {
    **dict.fromkeys((0, "N"), lib.DLA_NO_TRANS),
    **dict.fromkeys((1, "T"), lib.DLA_TRANS),
    **dict.fromkeys((2, "C", "H"), lib.DLA_CONJ_TRANS),
}


class SlogdetResult(NamedTuple):
    """The determinant is sign * exp(logabsdet)."""

    sign: Any
    logabsdet: Any


class QRResult(NamedTuple, Generic[Kind]):
    """A = Q R."""

    Q: Kind
    R: Kind


def triangle(lower: bool) -> Any:
    return lib.DLA_LOWER if lower else lib.DLA_UPPER


def _one_norm(a: View, method: str, lower: bool) -> float:
    """Of the matrix that the method takes `a` for."""
    norm, kind, part = ffi.new("double *"), lib.DLA_NORM_ONE, triangle(lower)
    if method == "triangular":
        check(lib.dla_norm_triangular(kind, part, lib.DLA_NON_UNIT, a.handle, norm))
    elif method == "ldlt":
        check(lib.dla_norm_symmetric(kind, part, a.handle, norm))
    elif method in ("cholesky", "cholesky_pivoted", "ldlh"):
        check(lib.dla_norm_hermitian(kind, part, a.handle, norm))
    else:
        check(lib.dla_norm(kind, a.handle, norm))
    return float(norm[0])


def checkpointing(path: Path | None, seconds: float) -> tuple[Any, ...]:
    """The further arguments of a resumable call, if it is to be one."""
    return () if path is None else (to_path(path), seconds, ffi.NULL)


def factor_view(
    a: View,
    method: str,
    lower: bool = True,
    tolerance: float | None = None,
    saving: tuple[Any, ...] = (),
) -> Any:
    """The `dla_factors *` of a plain view, in place. They may be singular."""
    options = ffi.new("dla_factor_options *", (triangle(lower),))
    made = ffi.new("dla_factors **")
    if tolerance is not None:
        options.tolerance, options.has_tolerance = tolerance, True
    function = lib.dla_factor_resumable if saving else lib.dla_factor
    status = function(a.handle, METHODS[method], options, *saving, made)
    if status and status != lib.DLA_ERR_SINGULAR:
        raise last_error(status)
    a.storage.holds_factors = True
    owner = a.storage.owner  # whose array they use
    return ffi.gc(made[0], lambda factors, _=owner: lib.dla_factors_destroy(factors))


def log_determinant(handle: Any) -> tuple[Any, float]:
    """The sign as a dla_scalar, and the logarithm in double precision."""
    magnitude, phase = ffi.new("double *"), ffi.new("dla_scalar *")
    check(lib.dla_log_determinant(handle, magnitude, phase))
    return phase, magnitude[0]


class Probes:
    """Systems with known solutions, whose errors show what LU makes of a matrix: its
    condition number alone says nothing of growth, and too much of its rows' units."""

    # Not one that a program would take for its matrix.
    SEED = 0x9E3779B97F4A7C15

    def __init__(self, a: View) -> None:
        shape = a.grid.handle, CODES[a.dtype], a.rows, 4, ffi.NULL
        self.x = new_handle(lib.dla_matrix_create, *shape)
        self.b = new_handle(lib.dla_matrix_create, *shape)
        check(lib.dla_matrix_fill_random(self.x, self.SEED))
        operands = ONE, a.handle, self.x, ZERO, self.b
        check(lib.dla_gemm(a.op, lib.DLA_NO_TRANS, *operands))

    def error(self, factors: Any) -> float:
        """Ten times their largest, as an estimate for other right-hand sides."""
        x, found, norm = self.x, self.b, ffi.new("double *")
        status = lib.dla_solve(factors, lib.DLA_NO_TRANS, found, found)
        if status in (lib.DLA_ERR_SINGULAR, lib.DLA_ERR_NOT_FINITE, lib.DLA_ERR_RANGE):
            return math.inf
        check(status or lib.dla_add(lib.DLA_NO_TRANS, (-1, 0), x, ONE, found))
        check(lib.dla_norm(lib.DLA_NORM_MAX, found, norm))
        return 10 * float(norm[0])


class Factors:
    """A factorization, from `dla.factor` or `dla.load_factors`. It keeps its storage
    alive. The methods are collective."""

    handle: Any
    """The `dla_factors *`, for `dla.capi`."""
    grid: Grid
    """The processes that hold them."""
    shape: tuple[int, int]
    """The factored matrix's."""
    dtype: DType
    """The factored matrix's."""
    method: str
    """As `dla.factor` names it."""
    rank: int
    """What a pivoted method found, and otherwise the smaller dimension."""

    def __init__(
        self, handle: Any, grid: Grid, norm: float | None, gathers: bool = False
    ) -> None:
        packed = lib.dla_factors_matrix(handle)
        self.handle, self.grid = handle, grid
        self.shape = lib.dla_matrix_rows(packed), lib.dla_matrix_cols(packed)
        self.dtype = DTYPES[lib.dla_matrix_type(packed)]
        self.method = NAMES[lib.dla_factors_method(handle)]
        self.rank = lib.dla_factors_rank(handle)
        self._norm, self._gathers = norm, gathers
        self._error: float | None = None

    @staticmethod
    def _of(
        a: View,
        method: str,
        lower: bool = True,
        tolerance: float | None = None,
        gathers: bool = False,
        saving: tuple[Any, ...] = (),
    ) -> Factors:
        is_square = a.rows == a.cols
        lower = a.packing[1] == lib.DLA_LOWER if a.is_packed else lower
        norm = _one_norm(a, method, lower) if is_square else None
        probes = Probes(a) if is_square and method == "lu" else None
        factors = Factors(
            factor_view(a, method, lower, tolerance, saving), a.grid, norm, gathers
        )
        factors._error = probes.error(factors.handle) if probes else None
        return factors

    def _stored(self) -> View:
        return View.adopt(lib.dla_factors_matrix(self.handle), self.grid)

    def __repr__(self) -> str:
        return f"<dla.Factors {self.method} of {self.shape} {self.dtype}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("dla.Factors cannot be pickled; use .save()")

    def solve(
        self, b: Kind | Nested, trans: int | str = "N", *, overwrite_b: bool = False
    ) -> Any:
        """Solves A x = b, or with `trans` "T" or "C" for A's transpose or adjoint.

        QR and pivoted Cholesky give the shortest least-squares solution. It has the
        accuracy of the factors' precision, and warns if few digits can be trusted.
        """
        op = choose("trans", trans, OPS)
        call = Call(b, grid=self.grid, order=self.shape[1])
        call.gathers = call.gathers and self._gathers
        call.on_device |= self._stored().on_device
        rows, cols = self.shape if op == lib.DLA_NO_TRANS else self.shape[::-1]
        call.require_rows(0, rows)
        with call:
            call.dtype = np.promote_types(call.dtype, self.dtype)
            if call.dtype != self.dtype:
                x = self._solve_wider(Matrix(call.view()), op, cols)._view.plain()
            else:
                given = call.plain()
                if rows == cols:
                    x = call.output_for(given, 0, overwrite_b)
                else:
                    x = given.new(cols, given.cols)
                self._solve(given, op, x)
            self._warn()
            return call.result(x, call.operands[0].ndim)

    def _solve(self, b: View, op: int, x: View) -> View:
        check(lib.dla_solve(self.handle, op, b.handle, x.handle))
        return x

    def _solve_wider(self, b: Matrix, op: int, rows: int) -> Matrix:
        """A complex b goes part by part through real factors, and one in double
        precision is scaled if it lies near or beyond an end of the range of single."""
        if b.dtype.kind == "c" and self.dtype.kind != "c":
            real, imag = (
                self._solve_wider(part, op, rows) for part in (b.real, b.imag)
            )
            return real + imag * np.array([1j], b.dtype)
        largest = b._view.column_norms(lib.DLA_NORM_MAX)
        powers = np.frexp(largest)[1]
        powers = np.select([powers > 127, powers < -20], [powers - 64, powers])
        units: Array = np.ldexp(np.ones_like(largest), powers)
        scaled = (b / units)._view.copy(self.dtype)
        return Matrix(self._solve(scaled, op, scaled.new(rows, scaled.cols))) * units

    def _warn(self) -> None:
        if self._error is None:
            self._error = 0
            if self._norm is not None and self.rank == self.shape[0] > 0:
                rcond = self.rcond()
                self._error = EPSILON[self.dtype.char] / rcond if rcond else math.inf
        warn_of_error(self._error, self.dtype)

    def update(self, x: Operand) -> None:
        """Makes Cholesky factors those of A + x x^H, for a vector or k columns."""
        self._change(lib.dla_cholesky_update, x)

    def downdate(self, x: Operand) -> None:
        """Likewise of A - x x^H. After `NotDefiniteError` they are as they were."""
        self._change(lib.dla_cholesky_downdate, x)

    def append(self, columns: Operand) -> None:
        """Grows Cholesky factors, given the new matrix's last column or columns."""
        self._change(lib.dla_cholesky_append, columns)

    def remove(self, index: int, count: int = 1) -> None:
        """Takes rows and columns from `index` on out of Cholesky factors."""
        first = index + self.shape[0] if -self.shape[0] <= index < 0 else index
        check(lib.dla_cholesky_remove(self.handle, first, count))
        self._changed()

    def _change(self, function: Any, operand: Any) -> None:
        with Call(operand, grid=self.grid, order=self.shape[0]) as call:
            if call.dtype.kind == "c" and self.dtype.kind != "c":
                raise TypeError("real factors cannot take complex columns")
            call.dtype = self.dtype
            view = call.dense().plain().clone(self.dtype)
            check(function(self.handle, view.handle))
            self._changed()

    def _changed(self) -> None:
        self.rank = lib.dla_factors_rank(self.handle)
        self.shape, self._norm, self._error = (self.rank, self.rank), None, None

    def inverse(self) -> Any:
        """The inverse: an array if an array was factored, and else a Matrix, which is
        packed if the factors are."""
        rows, cols = self.shape
        with Watch(self.grid, rows * cols * cols):
            stored = self._stored()
            if stored.is_packed:
                kind = "hermitian" if self.method == "cholesky" else "triangular"
                x = View.zeros_packed(
                    self.grid, self.dtype, rows, (STRUCTURES[kind], stored.packing[1])
                )
            else:
                x = stored.new(cols, rows)
            check(lib.dla_inverse(self.handle, x.handle))
            self._warn()
            return x.gather() if self._gathers else Matrix(x)

    def slogdet(self) -> SlogdetResult:
        """The determinant's sign and logarithm, as from numpy.linalg.slogdet."""
        phase, magnitude = log_determinant(self.handle)
        real = real_type(self.dtype).type
        return SlogdetResult(from_scalar(phase, self.dtype), real(magnitude))

    def rcond(self, norm: float | None = None) -> float:
        """An estimate of 1 / the condition number in the 1-norm; 0 if singular.

        Loaded and changed factors need `norm`, the matrix's 1-norm.
        """
        known = self._norm if norm is None else norm
        if known is None:
            raise ValueError(
                "rcond needs a square matrix, and its norm if loaded or changed"
            )
        if not math.isfinite(known) and norm is None:
            known = float(np.finfo(self.dtype).max)
        rcond = ffi.new("double *")
        check(lib.dla_rcond(self.handle, lib.DLA_NORM_ONE, known, rcond))
        return float(rcond[0])

    def save(self, file: Path) -> None:
        """Writes a file for `dla.load_factors`, which any grid or language can read."""
        with Watch(self.grid, WATCHED_WORK):
            check(lib.dla_factors_save(self.handle, to_path(file)))


def factor(
    a: Operand,
    method: Method = "lu",
    *,
    lower: bool = True,
    tolerance: float | None = None,
    overwrite_a: bool = False,
    checkpoint: Path | None = None,
    checkpoint_seconds: float = 600,
) -> Factors:
    """Factors a matrix, to solve with it many times.

    `method` is "lu", "cholesky", "cholesky_pivoted", "ldlt" (symmetric), "ldlh"
    (Hermitian), "qr", "qr_pivoted", "lq" or "triangular". All but LU, QR and LQ read
    one triangle. `tolerance` ends a pivoted method's rank, relative to its first pivot.
    Singular factors are returned, and refuse to solve. The work is saved in the file
    `checkpoint` at the given interval, and goes on from it.
    """
    choose("method", method, METHODS)
    given: Any = a
    with Call(given).matrix() as call:
        view = call.writable(0, overwrite_a)
        saving = checkpointing(checkpoint, checkpoint_seconds)
        return Factors._of(view, method, lower, tolerance, call.gathers, saving)


def load_factors(
    file: Path, *, grid: Grid | None = None, device: str | None = None
) -> Factors:
    """Reads factors that were saved on any grid."""
    grid, made = chosen(grid), ffi.new("dla_factors **")
    layout = to_layout(None, wants_device(device, grid))
    with Watch(grid, WATCHED_WORK):
        check(lib.dla_factors_load(grid.handle, to_path(file), layout, made))
        return Factors(ffi.gc(made[0], lib.dla_factors_destroy), grid, None)


def cholesky(
    a: Kind | Nested, *, upper: bool = False, overwrite_a: bool = False
) -> Kind:
    """L with A = L L^H from A's lower triangle, or U with A = U^H U from its upper."""
    with Call(a).square() as call:
        view = call.dense().writable(0, overwrite_a)
        factor_view(view, "cholesky", not upper)
        check(lib.dla_keep_triangle(triangle(not upper), view.handle))
        return call.result(view)


@overload
def qr(
    a: Kind | Nested,
    mode: Literal["reduced", "complete"] = ...,
    *,
    overwrite_a: bool = ...,
) -> QRResult[Kind]: ...
@overload
def qr(a: Kind | Nested, mode: Literal["r"], *, overwrite_a: bool = ...) -> Kind: ...
@overload
def qr(
    a: Kind | Nested, mode: Literal["raw"], *, overwrite_a: bool = ...
) -> tuple[Kind, Array]: ...
def qr(
    a: Kind | Nested,
    mode: Literal["reduced", "complete", "r", "raw"] = "reduced",
    *,
    overwrite_a: bool = False,
) -> Any:
    """A = Q R, as from numpy.linalg.qr.

    "reduced" and "complete" give (Q, R) with min(m, n) or m columns of Q. "r" gives R,
    and "raw" the transposed reflectors and their scalars.
    """
    choose("mode", mode, dict.fromkeys(("reduced", "complete", "r", "raw")))
    with Call(a).matrix() as call:
        view = call.writable(0, overwrite_a)
        factors = factor_view(view, "qr")
        inner = view.rows if mode == "complete" else min(view.rows, view.cols)
        if mode == "raw":
            tau = np.zeros(inner, view.dtype)
            whole = lib.DLA_AS_LAPACK
            check(lib.dla_factors_unwrap(factors, whole, ffi.NULL, pointer(tau)))
            return call.result(view.flip()), tau
        r = view.new(inner, view.cols)
        check(lib.dla_qr_form_r(factors, r.handle))
        if mode == "r":
            return call.result(r)
        q = view.new(view.rows, inner)
        check(lib.dla_qr_form_q(factors, q.handle))
        return QRResult(call.result(q), call.result(r))
