"""A Matrix behaves as the NumPy array that it stands for."""

import copy
import gc
import operator
import pickle

import numpy as np
import pytest
import scipy.io
from samples import GRIDS, RANK, SHAPES, SIZE, assert_close, assert_same

import dla

KEYS = [
    np.s_[2:9, 1:5],
    np.s_[3],
    np.s_[:, -2],
    np.s_[4, 2:6],
    np.s_[..., 1],
    np.s_[...],
    np.s_[5:2],
    np.s_[-3:, :100],
    np.s_[::2, ::-1],
    np.s_[[7, 0, -1], 1:4],
    np.s_[2, [5, 1]],
    np.s_[:, np.arange(8) % 3 == 0],
    np.s_[[], :],
    np.s_[np.int32(2), np.int64(-1)],
    np.ix_([3, 1], [0, 6, 2]),
]
VECTOR_KEYS = [np.s_[2:7], np.s_[::-2], [4, 1], 3, np.s_[:, None], None, np.s_[...]]


def test_makers(dtype):
    for grid in GRIDS:
        where = {"dtype": dtype, "grid": grid, "block": 2}
        assert_same(dla.zeros((3, 0), **where), np.zeros((3, 0), dtype))
        assert_same(dla.ones(5, **where), np.ones(5, dtype))
        for k in (-9, -2, 0, 3):
            assert_same(dla.eye(5, 7, k, **where), np.eye(5, 7, k, dtype))
        seeded = dla.random((9, 4), seed=3, **where)
        assert_same(seeded, dla.random((9, 4), dtype, seed=3).gather())
    assert dla.norm(dla.random(9, dtype) - dla.random(9, dtype)) > 0


def test_asarray(draw, dtype):
    x = draw.array((11, 14), dtype)
    unaligned = np.frombuffer(b"." + x.tobytes(), dtype, offset=1).reshape(x.shape)
    swapped = x.astype(dtype.newbyteorder())
    for given in (x, x.T, x[::2, ::-3], x[0], x[:, 0], x[:0], unaligned, swapped):
        expected = given.astype(dtype)
        assert_same(dla.asarray(given, block=3), expected)
        a = dla.asarray(given if RANK == SIZE - 1 else None, root=SIZE - 1, block=3)
        assert a.gather(order="F").flags.f_contiguous and a.gather().flags.c_contiguous
        assert_same(a.gather(order="F"), expected)
        at_root = a.gather(root=0)
        assert at_root is None if RANK else np.array_equal(at_root, expected)
    a = draw.place(x)
    assert dla.asarray(a) is a
    assert_same(dla.asarray(a, grid=GRIDS[1], block=(2, 3)), x)
    assert_same(dla.asarray([[1, 2], [True, 4]]), np.array([[1.0, 2], [1, 4]]))


def test_fromfunction(dtype):
    def entry(i, j):
        assert i.shape == j.shape and i.dtype == np.int64
        return (i - 2 * j).astype(dtype)

    expected = np.fromfunction(entry, (700, 300), dtype=np.int64)
    for grid in GRIDS:
        assert_same(dla.fromfunction(entry, (700, 300), grid=grid, block=7), expected)
    assert_same(dla.fromfunction(lambda i: i * i, 70000), np.arange(70000.0) ** 2)
    assert_same(
        dla.fromfunction(lambda i, j: 2, (2, 3), dtype=dtype), np.full((2, 3), 2, dtype)
    )
    assert_same(
        dla.fromfunction(lambda i, j: j[:1], (3, 4)), np.ones((3, 1)) * range(4)
    )
    with pytest.raises(TypeError, match="complex"):
        dla.fromfunction(lambda i: np.emath.sqrt(3 - i), 200, block=2)


def test_subscripts(draw, dtype):
    for shape, keys in (((11, 8), KEYS), (9, VECTOR_KEYS)):
        for key in keys:
            x = draw.array(shape, dtype)
            a = draw.place(x)
            assert_same(a[key], x[key])
            new = draw.array(np.shape(x[key]), dtype)
            news = [new, 2.5]
            if new.ndim:
                news += [new[..., :1].real, draw.place(-new)]
            if new.ndim == 2 and len(new):
                news.append(draw.place(new[0]))
            for value in news:
                a[key] = value
                x[key] = value.gather() if isinstance(value, dla.Matrix) else value
                assert_same(a, x)


def test_bad_subscripts():
    a = dla.zeros((4, 5))
    for key in (4, (0, -6), (0, 0, 0), 1.5, "a", [0, 9], ([0, 1], [0, 1]), None, True):
        with pytest.raises(IndexError):
            a[key]
    with pytest.raises(IndexError, match="more than once"):
        a[[1, 1]] = 0
    with pytest.raises(ValueError, match="shape"):
        a[:2] = np.ones((3, 5))
    with pytest.raises((TypeError, ValueError)):
        a[0] = "1"


def test_views_share_and_copies_do_not(draw, dtype):
    x = draw.array((9, 9), dtype)
    a = draw.place(x)
    copies = [a.copy(), copy.copy(a), copy.deepcopy(a), +a, a.astype(dtype)]
    before = x.copy()
    a.T[1:3][0, 4:] = x.T[1:3][0, 4:] = 7
    a[1:] = a[:-1]
    x[1:] = x[:-1].copy()
    a[...] = a.H
    a += a.T
    a[:, 1:] -= a[:, :-1]
    x = x.conj().T + x.conj()
    x[:, 1:] -= x[:, :-1].copy()
    assert_same(a, x)
    for other in copies:
        assert_same(other, before)


@pytest.mark.usefixtures("on_host")
def test_no_write_is_lost():
    a = dla.ones((4, 4), complex)
    for part in (a[::2], a[1, ::-1], a.real, a.imag.T):
        for write in (operator.iadd, lambda x, y: x.__setitem__(0, y)):
            with pytest.raises(ValueError, match="read-only"):
                write(part, 1)
        assert not part.local.flags.writeable and part.copy().local.flags.writeable
    a[[0, 2]] += 1
    a[1] = a[:1]
    assert_same(a[:, 0], np.array([2, 2, 2, 1], complex))


def test_reductions_and_numpy_functions(draw, dtype):
    x = draw.array((13, 9), dtype) + 2
    a = draw.place(x)
    for function in [np.sum, np.mean] + [np.max, np.min] * (dtype.kind != "c"):
        for axis in (None, 0, -1):
            assert_close(function(a, axis), function(x, axis))
        assert_close(function(a[3], axis=0), function(x[3]))
        assert_close(function(a, (1,), keepdims=True), function(x, 1, keepdims=True))
    assert_same(np.diag(a[2], -1), np.diag(x[2], -1))
    assert_close(np.outer(a[2], x[:, 1]), np.outer(x[2], x[:, 1]))
    assert_close(np.vdot(a[2], a[4]), np.vdot(x[2], x[4]))
    assert_same(np.full_like(a, 3), np.full_like(x, 3))
    np.fill_diagonal(a, 2 * a.diagonal())
    np.fill_diagonal(x, 2 * x.diagonal())
    assert_same(a, x)


def test_attributes(draw, dtype):
    for shape in [*SHAPES, (6,)]:
        x = draw.array(shape, dtype)
        a = draw.place(x)
        assert (a.shape, a.ndim, a.size, len(a)) == (x.shape, x.ndim, x.size, len(x))
        assert_same(a.T, x.T)
        assert_same(a.H, x.conj().T)
        assert_same(a.conj(), x.conj())
        assert_same(a.real, x.real)
        assert_same(a.imag, x.imag)
        assert_same(a.astype("complex64"), x.astype("complex64"))
        for k in (-30, -2, 0, 3) if x.ndim == 2 else ():
            assert_same(np.diagonal(a, k), x.diagonal(k))
            assert abs(a.trace(k) - x.trace(k)) <= 100 * np.finfo(dtype).eps
            assert_same(np.tril(a, k), np.tril(x, k))
            assert_same(np.triu(a, k), np.triu(x, k))
    with pytest.raises(dla.RangeError):
        dla.asarray([1e300]).astype("float32")


@pytest.mark.usefixtures("on_host")
def test_local(draw):
    for shape in [*SHAPES, (13,)] * 3:
        x = draw.array(shape, float)
        a = draw.place(x)
        assert_same(a.local, x[np.ix_(*a.local_indices)])
        assert a.grid.sum(a.local.size) == x.size
        a.local *= 2
        assert_same(a, 2 * x)


def test_arithmetic(draw, dtype):
    operators = [operator.add, operator.sub, operator.mul, operator.truediv]
    in_place = [operator.iadd, operator.isub, operator.imul, operator.itruediv]
    for function, update in zip(operators, in_place, strict=True):
        x = draw.array((9, 6), dtype)
        a = draw.place(x)
        for shape in ((9, 6), (6,), (9, 1), (1, 1)):
            y = draw.array(shape, dtype) + 2
            for other in (y, draw.place(y)):
                assert_close(function(a, other), function(x, y))
                assert_close(function(other, a), function(y, x))
            assert_close(update(a.copy(), draw.place(y)), function(x, y))
        for scalar in (3, 0.5, 2j, np.float64(3), np.array(2), [1, 2, 3, 4, 5, 6]):
            assert_close(function(a, scalar), function(x, scalar))
            assert_close(function(scalar, a), function(scalar, x))
    assert_close(np.exp(-abs(a)) ** 2, np.exp(-abs(x)) ** 2)
    assert_close(a[:, :1] * a[0], x[:, :1] * x[0])
    assert_close(a + draw.place(x.astype("complex128")), x + x.astype("complex128"))
    assert np.isnan((0 * dla.asarray([np.nan])).gather()).all()
    with pytest.raises(ValueError, match="shape"):
        a + a.T


def test_products(draw, dtype):
    pairs = [((7, 5), (5, 9)), ((7, 5), 5), (7, (7, 5)), (6, 6), ((3, 0), (0, 4))]
    for left, right in pairs * 3:
        x, y = draw.array(left, dtype), draw.array(right, dtype)
        a, b = draw.place(x), draw.place(y)
        for product in (a @ b, x @ b, a @ y, np.dot(a, b), np.matmul(a, b)):
            assert isinstance(product, dla.Matrix) or np.ndim(x @ y) == 0
            assert_close(product, x @ y, 10)
        if np.ndim(x @ y):
            out = draw.place(0 * (x @ y))
            np.matmul(a, b, out=out)
            assert_close(out, x @ y, 10)
        assert_close(a.H @ a, x.conj().T @ x)
        assert_close(a @ a.T, x @ x.T, 10)
    a = draw.place(draw.array((30, 8), dtype))
    gram = (a.copy().H @ a.copy()).gather(), (lambda c: c.H @ c)(a.copy()).gather()
    assert_close(*gram)
    assert_same(gram[1], gram[1].conj().T)
    with pytest.raises(ValueError, match="do not match"):
        a @ a


def test_sliced_products(draw, dtype, monkeypatch):
    monkeypatch.setattr(dla._products, "SLICE_WORK", 1 << 20)
    x, y = draw.array((70, 5000), dtype), draw.array((5000, 60), dtype)
    a, heard = dla.asarray(x), []
    with dla.progress(lambda task, fraction: heard.append(fraction)):
        assert_close(a @ y, x @ y)
    assert len(heard) > 2 and heard == sorted(heard) and heard[-1] == 1
    assert_close(a @ a.H, x @ x.conj().T)


def test_nothing_gathers_by_accident():
    a = dla.ones((3, 3))
    for attempt in (np.asarray, np.array, list, np.sort, np.isnan, pickle.dumps, bool):
        with pytest.raises((TypeError, ValueError), match="dla.Matrix"):
            attempt(a)
    for attempt in (operator.eq, operator.ne, operator.lt, np.allclose):
        with pytest.raises(TypeError):
            attempt(a, a)
    with pytest.raises(TypeError, match="gather"):
        operator.iadd(np.ones((3, 3)), a)


@pytest.mark.usefixtures("on_host")
def test_printing_and_slicing_are_local():
    a = dla.ones((300, 200))
    factors = dla.factor(a, "qr")
    if RANK == SIZE - 1:
        assert "(199, 295) float64" in str(a[5:].T[1:])
        assert "qr" in repr(factors) and f"of {SIZE}" in repr(a.grid)
        assert (a[2].local == 1).all()
    dla.world.barrier()


@pytest.mark.usefixtures("on_host")
def test_storage_lives_as_long_as_it_is_needed(draw):
    x = draw.conditioned(300, float)
    a = dla.asarray(x, grid=dla.world.duplicate())
    view, local, at = a[5:], a.local, np.ix_(*a.local_indices)
    factors = dla.factor(a.copy(), overwrite_a=True)
    del a
    gc.collect()
    others = [dla.ones((300, 300)) for _ in range(3)]
    assert_same(view, x[5:])
    del view, others
    others = [dla.ones((300, 300), grid=dla.world.duplicate()) for _ in range(3)]
    assert_same(local, x[at])
    del others
    assert_close(factors.solve(x), np.eye(300), 10)


def test_collection_in_any_order():
    for _ in range(5):
        grids = [dla.world.duplicate().reshape(SIZE, 1) for _ in range(4)]
        things = [dla.random((20, 20), grid=grid) for grid in grids]
        things += [dla.factor(a) for a in things] + [a.T[2:] for a in things] + grids
        del grids
        cycle = [things.pop(RANK % len(things))]
        cycle.append(cycle)
        for index in np.random.default_rng(RANK).permutation(len(things)):
            things[index] = None
            assert dla.norm(dla.ones(4)) == 2
        del cycle
        if RANK % 2:
            gc.collect()


@pytest.mark.usefixtures("on_host")
def test_memory_is_returned_and_not_copied():
    def peak(work):
        lib, counters = dla.capi.lib, dla.capi.ffi.new("dla_counters *")
        lib.dla_counters_reset()
        lib.dla_counters_enable(1)
        work()
        lib.dla_counters_get(b"", counters)
        lib.dla_counters_enable(0)
        return counters.peak_bytes

    gc.collect()
    gc.disable()
    n = int(1500 * SIZE**0.5)
    a, x = dla.random((n, n)), dla.ones(n)
    before = peak(dla.world.barrier)
    assert peak(lambda: (a.T[3:] @ x, dla.norm(a.T, 1))) < before + a.local.nbytes / 2
    for _ in range(3):
        dla.factor(a[:300, :300].T @ a[:300, :300]).solve((a + 1)[:300, 0])
    gc.enable()
    assert peak(dla.world.barrier) < before + 100_000


def test_assembly(draw, dtype):
    x = draw.array((12, 10), dtype)
    a, patch = draw.place(x), draw.array((3, 2), dtype)
    with a.assembly() as patches:
        patches.add([1, 7, 1], [9, 0], patch)
        patches.add(slice(2, 5), 3, patch[:, 0])
        patches.add(0, slice(None), 1)
        if RANK == 0:
            patches.put(-1, [4, 5], patch[0])
    np.add.at(x, np.ix_([1, 7, 1], [9, 0]), SIZE * patch)
    x[2:5, 3] += SIZE * patch[:, 0]
    x[0] += SIZE
    x[-1, 4:6] = patch[0]
    assert_close(a, x)
    with pytest.raises(dla.StateError):
        patches.add(0, 0, 1)


def test_files(draw, dtype, folder):
    for shape in ((9, 5), (9, 1), (9,)):
        x = draw.array(shape, dtype)
        draw.place(x).save(folder / "a.npy")
        assert_same(np.load(folder / "a.npy"), x)
        if RANK == 0:
            np.save(folder / "b.npy", x)
        dla.world.barrier()
        assert_same(dla.load(folder / "b.npy", block=2), x)
        dla.save(str(folder / "ä b.mtx"), x)
        read = scipy.io.mmread(str(folder / "ä b.mtx")).astype(dtype)
        assert_same(dla.load(folder / "ä b.mtx", dtype), read)
        assert_same(read, x.reshape(9, -1))
    with pytest.raises(OSError, match="absent.npy"):
        dla.load(folder / "absent.npy")
    with pytest.raises(ValueError, match="null"):
        dla.load(str(folder / "a.npy") + "\0.bak")


def test_band_matrices(draw, dtype, folder):
    n, offsets = 1500, [-2, 0, 1]
    diagonals = [draw.array(n - 2, dtype), dtype.type(6), draw.array(n - 1, dtype)]
    x = (
        np.diag(diagonals[0], -2)
        + 6 * np.eye(n, dtype=dtype)
        + np.diag(diagonals[2], 1)
    )
    a, b = dla.diags(diagonals, offsets), draw.array((n, 2), dtype)
    filled = dla.fromfunction(lambda i, j: x[i, j], (n, n), bandwidths=(2, 1))
    for band in (a, filled, dla.asarray(x).toband(), a.copy()):
        assert band.bandwidths == (2, 1) and band.T.bandwidths == (1, 2)
        assert_same(band, x)
    assert_same(a.H.diagonal(2), x.conj().T.diagonal(2))
    assert a[5, 3] == x[5, 3] and a[0, 9] == 0
    for band, dense in ((a, x), (a.T, x.T), (a.H, x.conj().T)):
        assert_close(band @ b, dense @ b)
        assert_close(dense @ dla.solve(band, b).gather(), b)
        assert_close(dla.norm(band, 1), np.linalg.norm(dense, 1))
    assert_close(x @ dla.factor(a).solve(b).gather(), b)
    small = dla.diags([-1, 2, -1], [-1, 0, 1], (30, 30), dtype)
    assert_close(dla.det(small), dtype.type(31), 30)
    assert_close(dla.inv(small), np.linalg.inv(small.gather()), 400)
    assert_close(dla.eigh(small).eigenvalues, np.linalg.eigvalsh(small.gather()))
    small.todense().save(folder / "band.mtx")
    assert dla.load(folder / "band.mtx", band=True).bandwidths == (1, 1)
    for attempt in (lambda: a + 1, lambda: a * a, lambda: a[1:], lambda: dla.svd(a)):
        with pytest.raises(dla.UnsupportedError, match="todense"):
            attempt()
    identity = np.eye(n, dtype=dtype)
    step = dla.diags(np.ones(n, dtype)) - 0.5 * a.H + -a.conj() / 4
    assert step.bandwidths == (2, 2)
    assert_close(step, identity - x.conj().T / 2 - x.conj() / 4)
    tiny = np.finfo(dtype).tiny / 64
    assert_close((dla.diags(np.full(3, tiny, dtype)) / tiny).trace(), dtype.type(3))
    step -= step.T * 3
    step[...] = a.H
    step += a
    assert_close(step + identity, x + x.conj().T + identity)
    with pytest.raises(dla.ArgumentError, match="bandwidths"):
        a += step
