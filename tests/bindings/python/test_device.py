"""Matrices that ask for the GPU, with one and without."""

import ctypes
import gc
import os
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from samples import GRIDS, RANK, SIZE, assert_close, assert_same

import dla

HAS_GPU = dla.world.device() is not None
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
CUDA = ctypes.CDLL(None)


def copy_bytes(target, source, count):
    addresses = ctypes.c_void_p(target), ctypes.c_void_p(source)
    assert not CUDA.cudaMemcpy(*addresses, ctypes.c_size_t(count), 4)
    assert not CUDA.cudaDeviceSynchronize()


class GpuArray:
    """As CuPy's: a view of a copy of the contiguous `base`."""

    def __init__(self, base, view=None, read_only=False):
        view, memory = base if view is None else view, ctypes.c_void_p()
        size = ctypes.c_size_t(max(1, base.nbytes))
        assert not CUDA.cudaMalloc(ctypes.byref(memory), size)
        weakref.finalize(self, CUDA.cudaFree, memory)
        copy_bytes(memory.value, base.ctypes.data, base.nbytes)
        address = memory.value + view.ctypes.data - base.ctypes.data
        self.__cuda_array_interface__ = {
            **view.__array_interface__,
            "data": (address if view.size else 0, read_only),
        }


def read(array):
    found = array.__cuda_array_interface__
    values = np.empty(found["shape"], found["typestr"])
    for at in np.ndindex(values.shape):
        source = found["data"][0] + int(np.dot(at, found["strides"]))
        target = values.ctypes.data + int(np.dot(at, values.strides))
        copy_bytes(target, source, values.itemsize)
    return values


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_without_a_gpu(monkeypatch):
    monkeypatch.delenv("DLA_DEVICE", raising=False)
    with pytest.warns(RuntimeWarning, match="DLA_DEVICE=auto"):
        assert dla.eye(3, device="cuda").device == "cpu"
    monkeypatch.setenv("DLA_DEVICE", "off")
    a = dla.eye(3).to_device("cuda")
    assert a.device == "cpu" and not hasattr(a, "__cuda_array_interface__")
    with pytest.raises(ValueError, match="on the CPU"):
        _ = a.device_local
    with pytest.raises(ValueError, match="'cuda'"):
        dla.zeros(3, device="gpu")

    class Elsewhere:
        __cuda_array_interface__ = {"shape": (2,), "typestr": "<f8", "data": (8, False)}

    with pytest.raises(dla.DeviceError):
        dla.asarray(Elsewhere())


@pytest.mark.skipif(SIZE > 1, reason="it starts processes")
def test_the_variable_loads_the_library(tmp_path):
    package = tmp_path / "dla"
    shutil.copytree(
        Path(dla.__file__).parent,
        package,
        ignore=lambda *_: ["libdla_mpi.so", "libdla_cuda.so"],
    )

    def run(setting):
        variables = {"DLA_DEVICE": setting, "DLA_BACKEND": "serial", "LD_PRELOAD": ""}
        return subprocess.run(
            [sys.executable, "-c", "import dla; print(dla.world.device())"],
            env={**os.environ, **variables, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )

    assert "DeviceError" in run("required").stderr
    if "libdla_cuda" in os.environ.get("LD_PRELOAD", ""):
        (package / "libdla_cuda.so").symlink_to(os.environ["LD_PRELOAD"])
        assert [run(x).stdout for x in ("", "auto")] == ["None\n", "0\n"]


@needs_gpu
def test_makers(folder):
    dla.eye(3).save(folder / "a.npy")
    dla.factor(dla.eye(3)).save(folder / "a.factors")
    for device in ("cpu", "cuda"):
        factors = dla.load_factors(folder / "a.factors", device=device)
        for a in (
            dla.eye(3, device=device),
            dla.asarray(np.eye(3), device=device),
            dla.asarray(np.eye(3), root=0, device=device),
            dla.asarray(dla.eye(3, device=device), block=1),
            dla.asarray(dla.eye(3), device=device),
            dla.fromfunction(np.equal, (3, 3), device=device),
            dla.fromfunction(np.equal, (3, 3), triangle="lower", device=device),
            dla.load(folder / "a.npy", device=device),
            factors.inverse(),
            factors.solve(dla.eye(3, device="cpu")),
        ):
            assert a.device == device and a.to_device(device) is a
            assert ("cuda" in repr(a)) == (device == "cuda")
            assert_same(a, np.eye(3))
    assert dla.eye(3).toband().to_device("cuda").device == "cpu"


@needs_gpu
def test_local_entries(draw, dtype):
    for shape in [(7, 5), (6,), (1, 1)] * 4:
        x = draw.array(shape, dtype)
        a = draw.place(x).to_device("cuda")
        with pytest.raises(ValueError, match="on a GPU|not stored"):
            _ = a.local
        assert_same(a.to_device("cpu"), x)
        a = a.copy() if a._view.conjugated else a
        mine = x[np.ix_(*a.local_indices)]
        assert_same(a.to_device("cpu").local, mine)
        assert hasattr(a, "__cuda_array_interface__") == (SIZE == 1)
        exported = a.device_local
        del a
        assert_same(read(exported), mine)


@needs_gpu
def test_results_stay_on_the_gpu(draw):
    x = draw.definite(6, complex)
    a, host = dla.asarray(x, device="cuda"), dla.asarray(x, device="cpu")
    for result in (
        *(a + 1, host * a, a - x, np.exp(a.H), a[0] + a[:, :1], a.real, a.conj()),
        *(a.T.copy(), a.astype("complex64"), a[::2], a.H[[1, 0]], np.diag(a[0])),
        *(a @ a, host @ a, x @ a, np.tril(a), np.ones_like(a), dla.inv(a)),
        *(dla.solve(a, x), dla.solve(host, a), dla.factor(a).solve(x)),
        *(dla.cholesky(a), *dla.qr(a), dla.eigh(a)[1], dla.eig(a)[1], dla.svd(a)[0]),
        *(dla.lstsq(a, x)[0], dla.expm(a), dla.cg(a, x)[0], dla.linsolve(a, x).x),
    ):
        assert result.device == "cuda"
    host += a
    a *= host
    assert (host.device, a.device) == ("cpu", "cuda")
    assert_close(a, 2 * x * x)
    assert not hasattr(a.H, "__cuda_array_interface__")
    with pytest.raises(TypeError, match="dla.wrap"):
        a + GpuArray(x)
    with pytest.raises(TypeError, match="dla.wrap"):
        a[...] = GpuArray(x)


@needs_gpu
def test_outgrown_factors_are_on_the_host(draw):
    x = draw.definite(20, float)
    factors = dla.factor(dla.asarray(x[:19, :19], device="cuda"), "cholesky")
    factors.append(x[:, 19:])
    host = dla.ones(20, device="cpu")
    assert factors.inverse().device == factors.solve(host).device == "cpu"


@needs_gpu
@pytest.mark.skipif(SIZE > 1, reason="it is about one process")
def test_long_calls_keep_to_cusolver():
    def solver_calls():
        counts = (ctypes.c_int64 * 7)()
        CUDA.stand_in_count(counts)
        return counts[4]

    a, before = dla.random((1200, 1200), seed=1, device="cuda"), solver_calls()
    dla.eigvalsh(a)
    assert solver_calls() == before + 1


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_wrap(draw, dtype, device):
    def place(array):
        return GpuArray(array) if device == "cuda" else array

    for grid in GRIDS:
        for shape in (7, 7), (7,):
            x = draw.conditioned(7, dtype) if shape[1:] else draw.array(7, dtype)
            at = np.ix_(*dla.zeros(shape, grid=grid, block=2).local_indices)
            mine = place(np.asfortranarray(x[at]))
            a = dla.wrap(mine, shape, grid=grid, block=2)
            assert a.device == device
            assert_same(a, x)
            a *= 2
            assert_same(read(a.device_local) if device == "cuda" else mine, 2 * x[at])
            if shape[1:]:
                alive = weakref.ref(mine)
                factors = dla.factor(a, overwrite_a=True)
                del a, mine
                gc.collect()
                assert alive() is not None
                assert_close(factors.solve(2 * x), np.eye(7, dtype=dtype), 10)
    with pytest.raises(ValueError, match="has the shape"):
        dla.wrap(place(np.zeros((9, 9))), (3, 3))


@needs_gpu
def test_arrays_of_any_strides(draw):
    x, alone = draw.array((6, 8), float), dla.world.split(RANK)
    shared = [x, x.T, x[1:5, 2:7], x[::2], x[:, 3], x[2], x[:0], x[:1, :1]]
    copied = [x[::2, ::3], x[::-1], x[3, ::-2], np.broadcast_to(x[0], (3, 8))]
    for view in shared + copied:
        given = GpuArray(x, view)
        for a in dla.asarray(given), dla.asarray(None if RANK else given, root=0):
            assert a.device == "cuda"
            assert_same(a, view)
    for view in shared:
        given = GpuArray(x, view)
        a = dla.wrap(given, grid=alone)
        assert_same(a, view)
        assert (
            a.__cuda_array_interface__["data"] == given.__cuda_array_interface__["data"]
        )
    for view in copied:
        with pytest.raises(ValueError, match="contiguous"):
            dla.wrap(GpuArray(x, view), grid=alone)
    with pytest.raises(ValueError, match="read-only"):
        dla.wrap(GpuArray(x, read_only=True), grid=alone)
    with pytest.raises(TypeError, match="dla.wrap"):
        dla.norm(GpuArray(x))


@pytest.mark.skipif(not hasattr(CUDA, "stand_in_fail_work"), reason="no stand-in")
def test_a_failure_is_raised_on_all_ranks():
    a = dla.random((20, 20), block=2, device="cuda")
    CUDA.stand_in_fail_work(ctypes.c_int64(2 if RANK == SIZE - 1 else -1))
    try:
        with pytest.raises(dla.DeviceError, match="has failed"):
            a @ a @ a @ a
    finally:
        CUDA.stand_in_fail_work(ctypes.c_int64(-1))
