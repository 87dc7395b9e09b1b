"""The whole C interface of the chosen backend, as cffi's `lib` and `ffi`."""

import ctypes
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from . import _header

# Open MPI sets the first, Hydra and Slurm's PMI the second, and PMIx and PALS a rank.
_SIZES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MPI_LOCALNRANKS")
_RANKS = ("PMIX_RANK", "PMI_RANK", "PALS_RANKID")


def launched_ranks() -> int:
    """At least so many processes were started by a launcher: 0 if there is none."""
    sizes = [int(os.environ.get(name, 0)) for name in _SIZES]
    return max(sizes + [int(os.environ.get(name, -1)) + 1 for name in _RANKS])


def _library(backend: str) -> Path:
    return Path(_header.__file__).with_name(f"libdla_{backend}.so")


def _choose_backend() -> str:
    chosen = os.environ.get("DLA_BACKEND")
    if chosen and chosen not in ("serial", "mpi"):
        raise ImportError(f"DLA_BACKEND is {chosen!r}; it must be 'serial' or 'mpi'")
    if chosen == "serial":
        return chosen
    if _library("mpi").exists():
        wanted = chosen or launched_ranks() or "mpi4py" in sys.modules
        return "mpi" if wanted else "serial"
    if chosen or launched_ranks() > 1:
        raise ImportError(
            "dla was built without MPI. Install MPI and then dla again, or set "
            "DLA_BACKEND=serial to let each process work alone"
        )
    return "serial"


def mpi4py_module() -> Any:
    """mpi4py.MPI, if its communicators mean something to the backend."""
    if backend != "mpi":
        raise RuntimeError(
            "dla's backend is serial. Import mpi4py before dla, or set DLA_BACKEND=mpi"
        )
    from mpi4py import MPI

    theirs, ours = (
        ctypes.cast(ctypes.CDLL(str(path)).PMPI_Init, ctypes.c_void_p).value
        for path in (MPI.__file__, _library(backend))
    )
    if theirs != ours:
        raise ImportError(
            f"mpi4py uses {MPI.get_vendor()[0]}, which is not the MPI library that dla "
            "was built with. Build both with the same one"
        )
    return MPI


def _load_cuda(backend: str) -> None:
    """CUDA is slow to load, so only DLA_DEVICE asks for it."""
    is_wanted = os.environ.get("DLA_DEVICE") in ("auto", "required")
    if not is_wanted or "libdla_cuda" in os.environ.get("LD_PRELOAD", ""):
        return
    base = _library(backend).resolve()
    path = base.with_name(base.name.replace(backend, "cuda"))
    try:
        if path.exists():
            ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)
    except OSError as error:
        warnings.warn(f"dla cannot use a GPU: {error}", RuntimeWarning, stacklevel=1)


backend: str = _choose_backend()
_load_cuda(backend)
ffi: Any = _header.ffi
lib: Any = ffi.dlopen(str(_library(backend)))
