"""Seeded operands in any layout, and checks that fail on NaN."""

import numpy as np

import dla

DTYPES = ["float32", "float64", "complex64", "complex128"]
SHAPES = [(1, 1), (7, 7), (23, 9), (9, 23), (40, 40)]
SIZE, RANK = dla.world.size, dla.world.rank
GRIDS = [dla.world, dla.world.reshape(SIZE, 1), dla.world.reshape(1, max(1, SIZE - 1))]


class Samples:
    def __init__(self, rng):
        self.rng = rng

    def array(self, shape, dtype):
        values = self.rng.uniform(-1, 1, shape)
        if np.dtype(dtype).kind == "c":
            values = values + 1j * self.rng.uniform(-1, 1, shape)
        return values.astype(dtype)

    def conditioned(self, n, dtype, condition=10.0):
        u, v = (np.linalg.qr(self.array((n, n), dtype))[0] for _ in "uv")
        return ((u * np.geomspace(1, 1 / condition, n)) @ v).astype(dtype)

    def definite(self, n, dtype):
        a = self.conditioned(n, dtype, 3)
        a = a @ a.conj().T
        return (a + a.conj().T) / 2

    def place(self, array):
        """A Matrix with these values: mostly a view, and often a transposed one."""
        grid = GRIDS[self.rng.integers(len(GRIDS))]
        block = tuple(int(size) for size in self.rng.integers(1, 6, 2))
        top, left, flips, along_row = (int(x) for x in self.rng.integers(0, 4, 4))
        stored = array.reshape(len(array), 1) if array.ndim == 1 else array
        is_row = array.ndim == 1 and along_row > 1
        stored = stored.T if is_row else stored
        stored = [stored, stored.T, stored.conj().T, stored.conj()][flips]
        border = np.pad(stored, ((top, 1), (left, 2)), constant_values=np.nan)
        a = dla.asarray(border, grid=grid, block=block)[top:-1, left:-2]
        a = [a, a.T, a.H, a.H.T][flips]
        return a if array.ndim == 2 else a[0] if is_row else a[:, 0]


def values(x):
    return x.gather() if isinstance(x, dla.Matrix) else np.asarray(x)


def assert_same(got, expected):
    got, expected = values(got), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(got, expected)


def assert_close(got, expected, condition=1):
    """Within 10 n rounding errors of the largest entry, times the condition number."""
    got, expected = values(got), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    error = np.abs(got - expected).max(initial=0)
    scale = max((*got.shape, 10)) * np.abs(expected).max(initial=0)
    assert error <= 10 * condition * np.finfo(got.dtype).eps * scale


def adjoint(a):
    return values(a).conj().T


def assert_orthonormal(q):
    assert_close(adjoint(q) @ values(q), np.eye(q.shape[1], dtype=q.dtype))
