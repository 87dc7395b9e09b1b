"""Reused and changed factors, iterations, packed storage and least squares."""

import numpy as np
import pytest
from samples import RANK, SIZE, adjoint, assert_close, assert_same, values

import dla


def test_linsolve_reuses_factors(draw, dtype):
    a, x = draw.conditioned(30, dtype), draw.array((30, 2), dtype)
    first = dla.linsolve(draw.place(a), a @ x, keep_factors=True)
    assert_close(first.factors.solve(a @ x), x, 10)
    assert (first.method, first.precision, first.fallback) == ("lu", dtype, None)
    near = a + 0.02 * draw.conditioned(30, dtype)
    found = dla.linsolve(near, near @ x[:, 0], factors=first.factors)
    assert_close(found.x, x[:, 0], 10)
    assert found.factors is first.factors and found.refinements > 0
    error = np.abs(found.x - x[:, 0]).max() / np.abs(found.x).max()
    assert error <= found.forward_error < 1e4 * np.finfo(dtype).eps
    singular = dla.factor(np.zeros((30, 30), dtype))
    anew = dla.linsolve(a, a @ x, factors=singular)
    assert anew.fallback == "no convergence" and anew.factors is not singular
    assert dla.linsolve(a, a @ x).factors is None


def test_least_squares_with_extras(draw, dtype):
    a, b = draw.array((25, 6), dtype), draw.array(25, dtype)
    c, weights = draw.array(6, dtype), draw.rng.integers(0, 4, 25)
    gram = adjoint(a) @ (weights[:, None] * a) + 0.5 * np.eye(6)
    side = adjoint(a) @ (weights * b)
    found = dla.linsolve(draw.place(a), b, ridge=0.5, weights=weights)
    assert_close(found.x, np.linalg.solve(gram, side).astype(dtype), 10)
    saddle = np.block([[gram, c.conj()[:, None]], [c, 0]])
    expected = np.linalg.solve(saddle, np.append(side, 2))[:6].astype(dtype)
    constraints = c, np.array([2], dtype)
    found = dla.linsolve(a, b, ridge=0.5, weights=weights, constraints=constraints)
    assert_close(found.x, expected, 10)
    assert_close(dla.factor(a.T, "lq").solve(c), np.linalg.pinv(a.T) @ c, 10)


@pytest.mark.parametrize("function", [dla.gmres, dla.cg])
def test_iterations(draw, dtype, function):
    a, x = draw.definite(30, dtype), draw.array((30, 3), dtype)
    b, rtol = a @ x, 50 * np.finfo(dtype).eps
    placed = draw.place(a)
    near = dla.factor(
        (a + 0.01 * np.eye(30)).astype(
            np.complex64 if dtype.kind == "c" else np.float32
        ),
        "cholesky",
    )
    for operator, given, options in [
        (placed, b, {}),
        (a, draw.place(b), {"M": near, "maxiter": 12}),
        (lambda v: a @ v, b, {"x0": 2 * x}),
        (lambda v: placed @ v, draw.place(b), {"M": near}),
    ]:
        found, info = function(operator, given, rtol=rtol, **options)
        assert_close(found, x, 10)
        assert info == 0
    with pytest.warns(dla.LinAlgWarning, match="after 2 iterations"):
        found, info = function(a, b[:, 0], maxiter=2)
    assert info == 2 and found.shape == (30,)
    with pytest.raises(ValueError, match="the operator gave the shape"):
        function(lambda v: v[1:], b)


def test_cholesky_changes(draw, dtype):
    a, x = draw.definite(20, dtype), draw.array((20, 3), dtype)
    factors = dla.factor(draw.place(a[:18, :18]), "cholesky")
    factors.append(a[:19, 18])
    factors.append(draw.place(a[:, 19:]))
    factors.update(x)
    factors.downdate(x[:, 0])
    with pytest.raises(dla.NotDefiniteError):
        factors.downdate(3 * x)
    factors.remove(4, 2)
    factors.remove(-1)
    kept = [0, 1, 2, 3, *range(6, 19)]
    expected = (a + x[:, 1:] @ adjoint(x[:, 1:]))[np.ix_(kept, kept)]
    assert factors.shape == (17, 17)
    assert_close(factors.inverse(), np.linalg.inv(expected), 100)


@pytest.mark.parametrize("triangle", ["lower", "upper"])
def test_packed(draw, dtype, triangle, folder):
    whole, b = draw.definite(21, dtype), draw.array((21, 2), dtype)

    def entry(i, j):
        assert (i >= j).all() if triangle == "lower" else (i <= j).all()
        return whole[i, j]

    half = (np.tril if triangle == "lower" else np.triu)(whole)
    assert_same(dla.fromfunction(entry, (21, 21), triangle=triangle), half)
    a = dla.fromfunction(
        entry, (21, 21), packed="hermitian", triangle=triangle, block=4
    )
    assert (a.packed, a[3, 5], a.todense().packed) == ("hermitian", whole[3, 5], None)
    assert_same(a.T.copy(), whole.T)
    assert_same(2 * a - a.H, whole)
    assert_close(a.T @ b, whole.T @ b)
    assert_close(dla.norm(a, 1), np.linalg.norm(whole, 1))
    assert_close(dla.solve(a, b), np.linalg.solve(whole, b), 10)
    t = dla.asarray(whole).topacked("triangular", triangle)
    assert_close(dla.solve(t.H, b), np.linalg.solve(adjoint(half), b), 100)
    a.save(folder / "a.npy")
    assert_same(
        dla.load(folder / "a.npy", packed="triangular", triangle=triangle), half
    )
    a.shift_diagonal(1)
    inverse = dla.factor(a, "cholesky", overwrite_a=True).inverse()
    assert inverse.packed == "hermitian"
    assert_close(inverse, np.linalg.inv(whole + np.eye(21, dtype=dtype)), 10)
    with pytest.raises(dla.UnsupportedError, match=r"todense\(\)"):
        dla.det(a)


def test_a_real_packed_matrix_solves_for_complex_columns():
    whole, b = np.array([[4.0, 1], [1, 3]]), np.array([1, 1j])
    a = dla.asarray(whole).topacked("symmetric")
    for seen in a, a.T:
        assert_close(dla.solve(seen, b), np.linalg.solve(whole, b))
    assert_same(1j * a, 1j * whole)


def test_an_exception_in_a_triangle_is_raised_everywhere():
    def entry(i, j):
        if RANK == SIZE - 1:
            raise KeyError("no mesh")
        return i + j

    with pytest.raises(KeyError, match="no mesh"):
        dla.fromfunction(entry, (60, 60), dtype=float, packed="symmetric", block=2)


def test_checkpoints(draw, folder):
    a = draw.array((150, 150), "complex128")
    a, b, path = a + a.T, draw.array(150, "complex128"), folder / "checkpoint"
    factors = dla.factor(a, "ldlt", checkpoint=path, checkpoint_seconds=0)
    assert_close(a @ values(factors.solve(b)), b, 100)
    with pytest.raises(dla.ArgumentError, match="another matrix"):
        dla.linsolve(2 * a, b, checkpoint=path)
    assert_close(a @ dla.linsolve(a, b, checkpoint=path).x, b, 100)
