"""Solving with a report: reused factors, least squares with extras, and iterations."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

import numpy as np

from ._call import Call, Kind, Nested, Operand, warn_of_error
from ._errors import NoConvergenceError, check, last_error, warn
from ._factors import METHODS, NAMES, Factors, Method, checkpointing
from ._grid import raise_on_all
from ._matrix import as_operand, view_of
from ._types import DOUBLE, DTYPES, DType, Path, choose, working_type
from ._view import View
from .capi import ffi, lib

Operator: TypeAlias = Callable[[Any], Operand]

_FALLBACKS = {
    lib.DLA_FALLBACK_NONE: None,
    lib.DLA_FALLBACK_RANGE: "range",
    lib.DLA_FALLBACK_NO_CONVERGENCE: "no convergence",
    lib.DLA_FALLBACK_GROWTH: "growth",
}


@dataclass(frozen=True)
class Solution(Generic[Kind]):
    """What `linsolve` found. The fields after `factors` are those of C's report."""

    x: Kind
    factors: Factors | None
    """Those that gave x, if `factors` or `keep_factors` was passed."""
    method: str
    precision: DType
    fallback: str | None
    equilibrated: bool
    refinements: int
    iterations: int
    rank: int
    rcond: float
    backward_error: float
    forward_error: float


def run_linsolve(a: View, b: View, options: Any, saving: Any = ()) -> tuple[View, Any]:
    """The solution and C's report, after any warning."""
    x = b.like(b.dtype) if a.rows == a.cols else b.new(a.cols, b.cols)
    report = ffi.new("dla_report *")
    function = lib.dla_linsolve_resumable if saving else lib.dla_linsolve
    status = function(a.handle, b.handle, x.handle, options, *saving, report)
    if status:
        error = last_error(status)
        # Singular to working precision: x has left zero if there is a finite result.
        is_doubtful = status == lib.DLA_ERR_SINGULAR and error.row is None
        if not is_doubtful or x.norm(lib.DLA_NORM_MAX) == 0:
            raise error
    if a.rows and b.cols and (status or not math.isnan(report.forward_error)):
        warn_of_error(math.inf if status else report.forward_error, a.dtype)
    return x, report


def _include(call: Call[Any], factors: Factors | None) -> None:
    """Complex factors make the system complex."""
    if factors and factors.dtype.kind == "c":
        call.dtype = np.promote_types(call.dtype, np.complex64)


def linsolve(
    a: Kind | Nested,
    b: Operand,
    *,
    factors: Factors | None = None,
    keep_factors: bool = False,
    method: Method | None = None,
    mixed_precision: bool = False,
    estimates: bool = True,
    ridge: float = 0,
    weights: Operand | None = None,
    constraints: tuple[Operand, Operand] | None = None,
    checkpoint: Path | None = None,
    checkpoint_seconds: float = 600,
) -> Solution[Kind]:
    """Solves A x = b, or by least squares, and bounds the error.

    `factors` of A or of a nearby matrix, in any precision, are tried first. The result
    has them, or the new ones that took their place; `keep_factors` asks for new ones in
    the first call. Least squares minimizes sum(weights * |A x - b|^2) + ridge * |x|^2,
    subject to C x = d for `constraints` (C, d).
    """
    options = ffi.new("dla_linsolve_options *")
    options.method = choose("method", method, {None: 0, **METHODS})
    options.mixed_precision, options.no_estimates = mixed_precision, not estimates
    options.keep_factors, options.ridge = keep_factors or factors is not None, ridge
    options.factors = factors.handle if factors else ffi.NULL
    grid = factors.grid if factors else None
    with Call(a, b, *(constraints or ()), grid=grid).matrix() as call:
        _include(call, factors)
        call.require_rows(1, call.operands[0].shape[0])
        held: list[Any] = [call.dense(i).plain(i) for i in range(1, len(call.operands))]
        if constraints:
            rows = held[1].flip().plain() if call.operands[2].ndim == 1 else held[1]
            held.append(rows)
            options.constraints, options.constraint_values = rows.handle, held[2].handle
        if weights is not None:
            given = as_operand(weights)
            if given.ndim != 1:
                raise ValueError("the weights must have 1 dimension")
            dtype = np.promote_types(working_type(given.dtype), DOUBLE)
            held.append(view_of(given, call.grid, dtype).plain().vector())
            options.weights = held[-1]
        view, saving = call.plain(), checkpointing(checkpoint, checkpoint_seconds)
        x, report = run_linsolve(view, held[0], options, saving)
        if report.factors:
            handle = ffi.gc(report.factors, lib.dla_factors_destroy)
            norm = view.norm(lib.DLA_NORM_ONE)
            factors = Factors(handle, call.grid, norm, call.gathers)
        elif report.fallback:
            factors = None
        return Solution(
            call.result(x, call.operands[1].ndim),
            factors,
            NAMES[report.method],
            DTYPES[report.precision],
            _FALLBACKS[report.fallback],
            bool(report.equilibrated),
            report.refinements,
            report.iterations,
            report.rank,
            report.rcond,
            report.backward_error,
            report.forward_error,
        )


class _Applied:
    """A Python operator as C's. It gets copies, which it may keep."""

    def __init__(self, function: Operator, call: Call[Any]) -> None:
        self.function, self.call = function, call
        self.error: BaseException | None = None

    def __call__(self, context: object, x: Any, y: Any) -> bool:
        call, result = self.call, View.adopt(y, self.call.grid)
        try:
            given = call.result(View.adopt(x, call.grid).copy())
            image = as_operand(self.function(given))
            if image.shape != (result.rows, result.cols):
                raise ValueError(
                    f"the operator gave the shape {image.shape} for {given.shape}"
                )
            if image.dtype.kind == "c" and result.dtype.kind != "c":
                raise TypeError("the operator gave complex numbers, but b is real")
            result.assign(view_of(image, call.grid, result.dtype))
        except BaseException as error:
            self.error = error
        return self.error is not None


def _iterate(
    functions: tuple[Any, Any],
    a: Any,
    b: Any,
    x0: Operand | None,
    preconditioner: Factors | None,
    settings: tuple[float | None, int | None, int | None],
) -> tuple[Any, int]:
    if not isinstance(preconditioner, Factors | None):
        raise TypeError("M must be the factors of a nearby matrix, from dla.factor")
    operands = [b, *([] if x0 is None else [x0]), *([] if callable(a) else [a])]
    options = ffi.new("dla_iterative_options *")
    options.preconditioner = preconditioner.handle if preconditioner else ffi.NULL
    options.tolerance, options.max_iterations, options.restart = (
        setting or 0 for setting in settings
    )
    options.has_guess = x0 is not None
    grid = preconditioner.grid if preconditioner else None
    with Call(*operands, grid=grid, order=64 * len(b)) as call:
        _include(call, preconditioner)
        given, report = call.dense().plain(), ffi.new("dla_iterative_report *")
        x = given.like(given.dtype) if x0 is None else call.writable(1)
        rest = given.handle, x.handle, options, report
        if callable(a):
            applied = _Applied(a, call)
            pointer = ffi.callback("dla_operator_fn", applied, error=1)
            status = functions[1](pointer, ffi.NULL, *rest)
            if status == lib.DLA_ERR_CALLBACK:
                raise_on_all(call.grid, applied.error)
        else:
            matrix = call.square(-1).plain(-1)
            status = functions[0](matrix.handle, *rest)
        try:
            check(status)
        except NoConvergenceError as error:
            warn(str(error))
        info = max(1, report.iterations) if status else 0
        return call.result(x, call.operands[0].ndim), info


def gmres(
    A: Operand | Operator,
    b: Kind | Nested,
    x0: Operand | None = None,
    *,
    rtol: float | None = None,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Factors | None = None,
) -> tuple[Kind, int]:
    """(x, info) by block GMRES, as from scipy.sparse.linalg.gmres.

    A is a matrix, or a function that multiplies a 2-D operand of b's kind by one. `M`
    has factors of a nearby matrix. `rtol` is the machine epsilon's root by default,
    and `maxiter` counts products. If it fails it warns, and info is their number.
    """
    functions = lib.dla_gmres, lib.dla_gmres_operator
    return _iterate(functions, A, b, x0, M, (rtol, maxiter, restart))


def cg(
    A: Operand | Operator,
    b: Kind | Nested,
    x0: Operand | None = None,
    *,
    rtol: float | None = None,
    maxiter: int | None = None,
    M: Factors | None = None,
) -> tuple[Kind, int]:
    """As `gmres`, by block conjugate gradients for a positive definite A."""
    functions = lib.dla_cg, lib.dla_cg_operator
    return _iterate(functions, A, b, x0, M, (rtol, maxiter, None))
