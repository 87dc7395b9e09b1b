"""The distributed array."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Literal, NoReturn, TypeAlias, overload

import numpy as np
from numpy.typing import DTypeLike

from . import _indexing
from ._elementwise import apply
from ._errors import check
from ._foreign import is_on_gpu
from ._grid import Grid
from ._products import multiply
from ._progress import WATCHED_WORK, Watch
from ._reductions import Axis, axes_of, reduce, shaped
from ._types import (
    Array,
    DType,
    Path,
    choose,
    element_type,
    pointer,
    to_path,
    working_type,
)
from ._view import STRUCTURES, View, new_handle, to_packing, wants_device
from .capi import ffi, lib

# NumPy's functions that take a Matrix.
IMPLEMENTED: dict[Any, Callable[..., Any]] = {}


_Operator: TypeAlias = Callable[["Matrix", Any], "Matrix"]


def _unary(ufunc: np.ufunc) -> Callable[[Matrix], Matrix]:
    return lambda self: elementwise(ufunc, (self,))


def _binary(ufunc: np.ufunc) -> tuple[_Operator, _Operator, _Operator]:
    return (
        lambda self, other: elementwise(ufunc, (self, other)),
        lambda self, other: elementwise(ufunc, (other, self)),
        lambda self, other: elementwise(ufunc, (self, other), self),
    )


class Matrix:
    """An array of one or two dimensions whose entries are dealt out over a grid.

    Make one with `asarray`, `zeros`, `ones`, `eye`, `random`, `fromfunction`, `diags`
    or `load`. Subscripts, operators and ufuncs work as NumPy's do. Slices, printing and
    the attributes but `real` and `imag` are local; all else is collective.
    """

    __slots__ = ("_view", "_ndim", "__weakref__")

    def __init__(self, view: View, ndim: int = 2) -> None:
        if type(view) is not View:
            raise TypeError("make a Matrix with dla.asarray, dla.zeros or their kin")
        self._view = view  # A vector is a column.
        self._ndim = ndim

    def _of(self, view: View) -> Matrix:
        return Matrix(view, self._ndim)

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes of the whole matrix."""
        return (self._view.rows, self._view.cols)[: self._ndim]

    @property
    def ndim(self) -> int:
        """1 or 2."""
        return self._ndim

    @property
    def size(self) -> int:
        """The number of entries."""
        return self._view.rows * self._view.cols

    @property
    def dtype(self) -> DType:
        """float32, float64, complex64 or complex128."""
        return self._view.dtype

    @property
    def grid(self) -> Grid:
        """The processes that hold it."""
        return self._view.grid

    @property
    def device(self) -> str:
        """Where the entries are: "cpu", or "cuda" for each rank's GPU."""
        return "cuda" if self._view.on_device else "cpu"

    def to_device(self, device: str) -> Matrix:
        """A copy on "cpu" or "cuda", or itself if it is there. Band and packed matrices
        stay on the CPU, and so does any that no GPU can hold."""
        view = self._view.moved(wants_device(device, self.grid))
        return self if view is self._view else self._of(view)

    @property
    def bandwidths(self) -> tuple[int, int] | None:
        """The diagonals below and above the main one, or None without a band."""
        return self._view.bandwidths if self._view.is_band else None

    @property
    def packed(self) -> str | None:
        """A packed matrix's structure: "symmetric", "hermitian" or "triangular"."""
        code = lib.dla_packed_structure(self._view.handle)
        return next((name for name in STRUCTURES if STRUCTURES[name] == code), None)

    @property
    def handle(self) -> Any:
        """The `dla_matrix *`, for `dla.capi`. A vector is a column."""
        if not self._view.is_plain:
            raise ValueError("a transposed view has no handle; copy() it first")
        return self._view.handle

    @property
    def T(self) -> Matrix:
        """The transpose, as a view."""
        return self._of(self._view.flip(self._ndim == 2))

    @property
    def H(self) -> Matrix:
        """The conjugate transpose, as a view."""
        return self._of(self._view.flip(self._ndim == 2, True))

    @property
    def local(self) -> Array:
        """This rank's entries, as a NumPy view that keeps them alive."""
        if self._view.conjugated:
            raise ValueError("the entries of a complex H are not stored; copy() it")
        local = self._view.local.view()
        if self._view.storage.is_read_only:
            local.flags.writeable = False
        if self._ndim == 2:
            return local
        return local[:, 0] if local.size else local.reshape(0)

    @local.setter
    def local(self, values: Any) -> None:
        self.local[...] = values

    @property
    def device_local(self) -> Any:
        """`local` on a GPU: an object with `__cuda_array_interface__`, for
        cupy.asarray or torch.as_tensor, that keeps the entries alive."""
        view = self._view
        if not view.on_device:
            raise ValueError(
                'the matrix is on the CPU; use .local or .to_device("cuda")'
            )
        if view.conjugated:
            raise ValueError("the entries of a complex H are not stored; copy() it")
        found = view.interface()
        found["data"] = found["data"][0], view.storage.is_read_only
        if self._ndim == 1:
            rows, cols = found["shape"]
            found.update(shape=(rows * cols,), strides=found["strides"][:1])
        return SimpleNamespace(__cuda_array_interface__=found, keeps=view)

    @property
    def __cuda_array_interface__(self) -> Any:
        """Only where this rank's part is the whole."""
        if not self._view.on_device or self._view.conjugated or self.grid.size > 1:
            raise AttributeError(
                "only a matrix stored on one GPU has __cuda_array_interface__; "
                "see .device and .device_local"
            )
        return self.device_local.__cuda_array_interface__

    @property
    def local_indices(self) -> tuple[Array, ...]:
        """The global indices of `local`, a list for each dimension."""
        rows, cols = self._view.indices()
        return (rows, cols) if self._ndim == 2 else (rows if len(cols) else rows[:0],)

    @property
    def real(self) -> Matrix:
        """The real parts: of a complex matrix, a read-only copy."""
        return self._parts(np.real) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Matrix:
        """A read-only copy of the imaginary parts."""
        return self._parts(np.imag)

    def _parts(self, function: Callable[[Array], Array]) -> Matrix:
        return self._of(self._view.parts(function).read_only())

    def conj(self) -> Matrix:
        """A copy of the complex conjugate."""
        return self._of(self._view.flip(False, True)).copy()

    def copy(self) -> Matrix:
        """A copy with storage of its own."""
        return self.astype(self.dtype)

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Matrix:
        """A copy in another type. A value that does not fit raises `RangeError`."""
        view, dtype = self._view, element_type(dtype)
        if not copy and dtype == view.dtype:
            return self
        return self._of(view.copy(dtype))

    def todense(self) -> Matrix:
        """A dense copy of a band or packed matrix. A dense one is returned as it is."""
        return self._of(self._view.dense())

    def toband(self, bandwidths: tuple[int, int] | None = None) -> Matrix:
        """A band matrix of the entries within (lower, upper): by default, of all."""
        lower, upper = bandwidths or (lib.DLA_NARROWEST,) * 2
        dense = self._view.dense().plain()
        handle = new_handle(lib.dla_band_from_dense, dense.handle, lower, upper)
        return Matrix(View.adopt(handle, self.grid))

    def topacked(self, packed: str, triangle: str = "lower") -> Matrix:
        """A "symmetric", "hermitian" or "triangular" matrix of one triangle, in half
        the memory."""
        return Matrix(self._view.packed(to_packing(packed, triangle)))

    def shift_diagonal(self, value: complex) -> None:
        """Adds a number to each entry of a dense or packed matrix's diagonal."""
        view = self._square_on(0)
        view.check_writable()
        check(lib.dla_shift_diagonal(view.to_scalar(value), view.handle))

    @overload
    def gather(self, root: None = None, order: Literal["C", "F"] = "C") -> Array: ...

    @overload
    def gather(self, root: int, order: Literal["C", "F"] = "C") -> Array | None: ...

    def gather(self, root: int | None = None, order: str = "C") -> Any:
        """The whole as a NumPy array on every rank, or on `root` and None elsewhere."""
        order = choose("order", order, {"C": "C", "F": "F"})
        array = self._view.gather(lib.DLA_ALL_RANKS if root is None else root, order)
        return array if array is None or self._ndim == 2 else array.reshape(-1)

    def diagonal(self, offset: int = 0) -> Array:
        """The entries (i, i + offset), as a read-only array on every rank."""
        view = self._square_on(offset) if not self._view.is_band else self._view
        if view.is_band:
            found = np.zeros(max(0, view.rows - abs(offset)), view.dtype)
            lower, upper = self.bandwidths or (0, 0)
            if -lower <= offset <= upper:
                at = -offset if view.transposed else offset, lib.DLA_ALL_RANKS
                check(lib.dla_band_gather_diagonal(view.handle, *at, pointer(found)))
        else:
            column = view.new(view.rows, 1)
            check(lib.dla_matrix_get_diagonal(view.handle, column.vector()))
            found = column.gather().reshape(-1)
        found = found.conj() if view.conjugated else found
        found.flags.writeable = False
        return found

    def trace(self, offset: int = 0) -> Any:
        """The sum of the diagonal."""
        if self._view.is_band:
            return self.diagonal(offset).sum()
        view, total = self._square_on(offset), ffi.new("dla_scalar *")
        check(lib.dla_trace(view.handle, total))
        return view.from_scalar(total)

    def sum(self, axis: Axis = None, *, keepdims: bool = False) -> Any:
        """The sum, or as an array those along an axis, on every rank."""
        return self._reduce("sum", axis, keepdims)

    def mean(self, axis: Axis = None, *, keepdims: bool = False) -> Any:
        """As `sum`, over the number of terms."""
        return self._reduce("mean", axis, keepdims)

    def max(self, axis: Axis = None, *, keepdims: bool = False) -> Any:
        """As `sum`, but the largest."""
        return self._reduce("max", axis, keepdims)

    def min(self, axis: Axis = None, *, keepdims: bool = False) -> Any:
        """As `sum`, but the smallest."""
        return self._reduce("min", axis, keepdims)

    def _reduce(self, name: str, axis: Axis, keepdims: bool) -> Any:
        axes = axes_of(axis, self._ndim)
        found = reduce(name, self._view.flip(axes == [1]), len(axes) < self._ndim)
        return shaped(found, self.shape, axes, keepdims)

    def _square_on(self, offset: int) -> View:
        if self._ndim != 2:
            raise ValueError("a vector has no diagonal")
        view, row, col = self._view, max(0, -offset), max(0, offset)
        size = min(view.rows - row, view.cols - col)
        return view.part(row, col, size, size) if size > 0 else view.part(0, 0, 0, 0)

    def assembly(self) -> _indexing.Assembly:
        """For `with a.assembly() as patches`, in which any rank writes any entries.

        A vector has the one column 0. An exception in the block is raised on all ranks.
        """
        self._view.check_writable()
        return _indexing.Assembly(self._view)

    def save(self, file: Path) -> None:
        """Writes NumPy's format if the name ends in .npy, and else Matrix Market."""
        path = to_path(file)
        options = ffi.new("dla_write_options *")
        options.flat = self._ndim == 1 and path.lower().endswith(b".npy")
        view = self._view.plain()
        with Watch(self.grid, WATCHED_WORK):
            check(lib.dla_matrix_write(view.handle, path, options))

    def __repr__(self) -> str:
        band = f", bandwidths={self.bandwidths}" if self._view.is_band else ""
        band += f", packed={self.packed!r}" if self._view.is_packed else ""
        band += ", device='cuda'" if self._view.on_device else ""
        rows, cols = self.grid.shape
        return f"<dla.Matrix {self.shape} {self.dtype}{band} on {rows} x {cols} ranks>"

    def __len__(self) -> int:
        return self._view.rows

    @overload
    def __getitem__(
        self, key: slice | tuple[slice, Any] | tuple[Any, slice]
    ) -> Matrix: ...

    @overload
    def __getitem__(self, key: object) -> Any: ...

    def __getitem__(self, key: Any) -> Any:
        view, rows, cols = _indexing.parse(key, self._view, self._ndim)
        if isinstance(rows, int) and isinstance(cols, int):
            return _indexing.get_entry(view, rows, cols)
        part = _indexing.as_part(view, rows, cols)
        if not part:
            part = _indexing.take(view, rows, cols)
            if not isinstance(rows, np.ndarray) and not isinstance(cols, np.ndarray):
                part.read_only()
        return _subscripted(part, rows, cols)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._view.check_writable()
        _refuse_gpu_array(value)
        view, rows, cols = _indexing.parse(key, self._view, self._ndim)
        if isinstance(rows, int) and isinstance(cols, int):
            return _indexing.set_entry(view, rows, cols, value)
        part = _indexing.as_part(view, rows, cols)
        target = part or view.new(_indexing.count(rows), _indexing.count(cols))
        _subscripted(target, rows, cols)._assign(value)
        if not part:
            _indexing.put(view, rows, cols, target)

    def _assign(self, value: Any) -> None:
        if not isinstance(value, Matrix):
            value = floating(value) if np.ndim(value) else value
        if self._ndim == 1 and np.ndim(value) == 2 and len(value) == 1:
            value = value[0]
        if isinstance(value, Matrix) and value.shape == self.shape:
            self._view.assign(value._view)
        elif np.ndim(value) == 0:
            self._view.fill(value)
        else:
            elementwise(np.positive, (value,), self)

    __neg__, __pos__, __abs__ = _unary(np.negative), _unary(np.positive), _unary(np.abs)
    __add__, __radd__, __iadd__ = _binary(np.add)
    __sub__, __rsub__, __isub__ = _binary(np.subtract)
    __mul__, __rmul__, __imul__ = _binary(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _binary(np.true_divide)
    __pow__, __rpow__, __ipow__ = _binary(np.power)

    def dot(self, other: Any) -> Matrix:
        """The same as `@`. Two vectors give a number, whatever the annotation says."""
        product: Matrix = matmul(self, other)
        return product

    def __matmul__(self, other: Any) -> Matrix:
        return self.dot(other)

    def __rmatmul__(self, other: Any) -> Matrix:
        product: Matrix = matmul(other, self)
        return product

    def __imatmul__(self, other: Any) -> Matrix:
        self[...] = matmul(self, other)
        return self

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any
    ) -> Any:
        (out, *others) = options.pop("out", (None,))
        if method != "__call__" or options or others or ufunc.nout != 1:
            raise TypeError(
                f"a dla.Matrix takes {ufunc.__name__} only entry by entry, with no "
                "option but out; use .local or .gather()"
            )
        if out is not None and not isinstance(out, Matrix):
            self.__array__()
        if ufunc is np.matmul:
            has_matrix = any(isinstance(x, Matrix) for x in inputs)
            product = matmul(*inputs) if has_matrix else np.matmul(*inputs)
            if out is not None:
                out[...] = product
            return product if out is None else out
        return NotImplemented if ufunc.signature else elementwise(ufunc, inputs, out)

    def __array_function__(
        self, function: Any, types: Any, arguments: Any, options: Any
    ) -> Any:
        if function not in IMPLEMENTED:
            raise TypeError(
                f"{function.__module__}.{function.__name__} does not take a "
                "dla.Matrix; use .local or .gather()"
            )
        return IMPLEMENTED[function](*arguments, **options)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NoReturn:
        raise TypeError("a dla.Matrix becomes a NumPy array only by .gather()")

    def __iter__(self) -> NoReturn:
        raise TypeError("a dla.Matrix is not iterable; use .local or .gather()")

    def __bool__(self) -> NoReturn:
        raise ValueError("a dla.Matrix has no truth value")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("a dla.Matrix cannot be compared; take dla.norm(a - b)")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a dla.Matrix cannot be pickled; use .gather() or .save()")

    def __copy__(self) -> Matrix:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Matrix:
        return self.copy()


def _subscripted(part: View, rows: _indexing.Index, cols: _indexing.Index) -> Matrix:
    """An integer subscript drops its dimension."""
    if isinstance(rows, int):
        return Matrix(part.flip(), 1)
    return Matrix(part, 1 if isinstance(cols, int) else 2)


def floating(values: Any) -> Array:
    """An array-like in its working type."""
    array = np.asarray(values)
    return array.astype(working_type(array.dtype), copy=False)


def _refuse_gpu_array(values: Any) -> Any:
    if type(values) not in (np.ndarray, Matrix) and is_on_gpu(values):
        raise TypeError(
            "an array on a GPU becomes an operand by dla.wrap or dla.asarray"
        )
    return values


def as_operand(values: Any) -> Matrix | Array:
    """A Matrix, or an array that could become one."""
    if isinstance(values, Matrix):
        return values
    _refuse_gpu_array(values)
    array = np.asarray(values)
    if array.dtype == object and array.ndim == 0:
        raise TypeError(
            f"dla takes a Matrix or a dense array, not a {type(values).__name__}"
        )
    working_type(array.dtype)
    if array.ndim not in (1, 2):
        raise np.linalg.LinAlgError(
            f"dla takes arrays of 1 or 2 dimensions, and this has {array.ndim}"
        )
    return array


def common_type(*operands: Matrix | Array) -> DType:
    dtype = operands[0].dtype
    dtype = dtype if isinstance(operands[0], Matrix) else working_type(dtype)
    for other in operands[1:]:
        if other.dtype != dtype:
            dtype = np.promote_types(dtype, working_type(other.dtype))
    return dtype


def distribute(array: Array, grid: Grid, dtype: DType, layout: Any = ffi.NULL) -> View:
    """Of an array that every rank has."""
    array = array[:, None] if array.ndim == 1 else array
    view = View.zeros(grid, dtype, array.shape[0], array.shape[1], layout)
    view.scatter(array)
    return view


def view_of(operand: Matrix | Array, grid: Grid, dtype: DType) -> View:
    if not isinstance(operand, Matrix):
        return distribute(operand, grid, dtype)
    view = operand._view
    return view if view.dtype == dtype else view.ready_for(dtype).clone(dtype)


def matmul(a: Any, b: Any) -> Any:
    """a @ b, where at least one is a Matrix."""
    a, b = as_operand(a), as_operand(b)
    if a.shape[-1] != b.shape[0]:
        raise ValueError(f"matmul: the shapes {a.shape} and {b.shape} do not match")
    grid = (a if isinstance(a, Matrix) else b).grid
    dtype = np.promote_types(a.dtype, b.dtype)
    left, right = view_of(a, grid, dtype), view_of(b, grid, dtype)
    if a.ndim == 2:
        return Matrix(multiply(left, right), b.ndim)
    product = multiply(right.flip(), left)
    return Matrix(product, 1) if b.ndim == 2 else _indexing.get_entry(product, 0, 0)


def elementwise(ufunc: np.ufunc, inputs: Any, out: Matrix | None = None) -> Matrix:
    """A ufunc with NumPy's broadcasting, where an input or `out` is a Matrix."""
    operands: list[Any] = [
        x
        if isinstance(x, (Matrix, float, int, complex))
        else np.asarray(_refuse_gpu_array(x))[()]
        for x in inputs
    ]
    shapes = {x.shape for x in (*operands, out) if isinstance(x, (Matrix, np.ndarray))}
    shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    if len(shape) > 2 or (out is not None and out.shape != shape):
        raise ValueError(f"a result of shape {shape} does not fit the dla.Matrix")
    is_vector = len(shape) == 1
    for i, x in enumerate(operands):
        if isinstance(x, Matrix):
            operands[i] = x._view if x._ndim == len(shape) else x._view.flip()
        elif isinstance(x, np.ndarray) and x.ndim == 1:
            operands[i] = x[:, None] if is_vector else x[None, :]
    rows, cols = shape[0], 1 if is_vector else shape[1]
    result = apply(ufunc, operands, rows, cols, None if out is None else out._view)
    return Matrix(result, len(shape)) if out is None else out
