"""Between NumPy's types and values, and C's."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .capi import ffi, lib

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Meaning = TypeVar("_Meaning")

CODES: dict[DType, int] = {
    np.dtype(np.float32): lib.DLA_F32,
    np.dtype(np.float64): lib.DLA_F64,
    np.dtype(np.complex64): lib.DLA_C64,
    np.dtype(np.complex128): lib.DLA_C128,
}
DTYPES = {code: dtype for dtype, code in CODES.items()}
DOUBLE = DTYPES[lib.DLA_F64]
EPSILON = {dtype.char: float(np.finfo(dtype).eps) for dtype in CODES}
ZERO, ONE = (0.0, 0.0), (1.0, 0.0)


def element_type(dtype: DTypeLike) -> DType:
    """One of the four that a matrix can have."""
    native = np.dtype(dtype).newbyteorder("=")
    if native not in CODES:
        raise TypeError(
            f"a matrix holds float32, float64, complex64 or complex128, not {native}"
        )
    return DTYPES[CODES[native]]


def working_type(dtype: DType) -> DType:
    """As numpy.linalg has it: integers and booleans become float64."""
    return DOUBLE if dtype.kind in "biu" else element_type(dtype)


def real_type(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower())


def complex_type(dtype: DType) -> DType:
    return np.dtype(dtype.char.upper())


def to_scalar(value: Any) -> tuple[float, float]:
    """What initializes a dla_scalar."""
    if isinstance(value, (str, bytes)):
        raise TypeError(f"{value!r} is not a number")
    number = complex(value)
    return number.real, number.imag


def from_scalar(scalar: Any, dtype: DType) -> Any:
    return dtype.type(
        complex(scalar.real, scalar.imag) if dtype.kind == "c" else scalar.real
    )


def by_rows(array: Array, dtype: DType) -> Array:
    """The array, or else a copy, that is aligned and in C order."""
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def pointer(array: Array, element: str = "char[]") -> Any:
    """To an array in C order, which it keeps alive."""
    return ffi.from_buffer(element, array)


def to_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("the path has a null byte")
    return encoded


def choose(name: str, given: object, choices: Mapping[Any, _Meaning]) -> _Meaning:
    try:
        return choices[given]
    except (KeyError, TypeError):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} is {given!r}; it must be one of {listed}") from None
