"""Dense linear algebra on one process or thousands, with NumPy's names.

One program runs under `python` and under `mpiexec python`. Every rank makes the same
calls. Functions take a `Matrix`, whose entries are dealt out over the ranks, or arrays
that are the same on every rank, and give arrays back if no operand is a Matrix.
"""

from numpy.linalg import LinAlgError

from . import _errors, _numpy, capi
from ._creation import (
    asarray,
    diags,
    eye,
    fromfunction,
    load,
    ones,
    random,
    redistribute,
    save,
    wrap,
    zeros,
)
from ._eigen import EighResult, EigResult, eig, eigh, eigvals, eigvalsh
from ._errors import (
    ArgumentError,
    CallbackError,
    CancelledError,
    CommunicationError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    LinAlgWarning,
    NoConvergenceError,
    NotDefiniteError,
    NotFiniteError,
    NumericalError,
    OutOfMemoryError,
    RangeError,
    SingularError,
    StaleError,
    StateError,
    UnsupportedError,
)
from ._factors import (
    Factors,
    QRResult,
    SlogdetResult,
    cholesky,
    factor,
    load_factors,
    qr,
)
from ._grid import Grid, world
from ._indexing import Assembly
from ._job import abort
from ._matrix import Matrix
from ._norms import cond, norm
from ._progress import progress
from ._schur import (
    expm,
    logm,
    qz,
    schur,
    solve_continuous_lyapunov,
    solve_discrete_lyapunov,
    solve_sylvester,
    sqrtm,
)
from ._solvers import det, inv, matrix_power, slogdet, solve, solve_triangular
from ._svd import SVDResult, lstsq, matrix_rank, pinv, polar, svd, svdvals
from ._systems import Solution, cg, gmres, linsolve
from .capi import backend

__all__ = [
    "ArgumentError",
    "Assembly",
    "CallbackError",
    "CancelledError",
    "CommunicationError",
    "DeviceError",
    "EigResult",
    "EighResult",
    "Error",
    "Factors",
    "FileError",
    "FormatError",
    "Grid",
    "LinAlgError",
    "LinAlgWarning",
    "Matrix",
    "NoConvergenceError",
    "NotDefiniteError",
    "NotFiniteError",
    "NumericalError",
    "OutOfMemoryError",
    "QRResult",
    "RangeError",
    "SVDResult",
    "SingularError",
    "SlogdetResult",
    "Solution",
    "StaleError",
    "StateError",
    "UnsupportedError",
    "abort",
    "asarray",
    "backend",
    "capi",
    "cg",
    "cholesky",
    "cond",
    "det",
    "diags",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "expm",
    "eye",
    "factor",
    "fromfunction",
    "gmres",
    "inv",
    "linsolve",
    "load",
    "load_factors",
    "logm",
    "lstsq",
    "matrix_power",
    "matrix_rank",
    "norm",
    "ones",
    "pinv",
    "polar",
    "progress",
    "qr",
    "qz",
    "random",
    "redistribute",
    "save",
    "schur",
    "slogdet",
    "solve",
    "solve_continuous_lyapunov",
    "solve_discrete_lyapunov",
    "solve_sylvester",
    "solve_triangular",
    "sqrtm",
    "svd",
    "svdvals",
    "world",
    "wrap",
    "zeros",
]
__version__: str = _errors.text_of(capi.lib.dla_version())

_numpy.register(globals())
