"""Each function beside NumPy's or SciPy's."""

import inspect
import warnings

import numpy as np
import pytest
import scipy.linalg
from samples import (
    SHAPES,
    adjoint,
    assert_close,
    assert_orthonormal,
    assert_same,
    values,
)

import dla

NUMPY = """solve lstsq inv pinv det slogdet cholesky qr eig eigvals eigh eigvalsh svd
svdvals norm cond matrix_rank matrix_power""".split()
SCIPY = """solve_triangular schur qz polar expm solve_sylvester
solve_continuous_lyapunov solve_discrete_lyapunov""".split()


@pytest.fixture(params=["matrix", "array"])
def give(request, draw):
    """Makes operands of one kind, and checks afterwards that they have been kept."""
    given = []

    def make(x):
        given.append((draw.place(x) if make.kind is dla.Matrix else x.copy(), x.copy()))
        return given[-1][0]

    make.kind = dla.Matrix if request.param == "matrix" else np.ndarray
    yield make
    for operand, original in given:
        assert_same(operand, original)


@pytest.mark.parametrize("name", NUMPY + SCIPY)
def test_parameters(name):
    peer = getattr(np.linalg if name in NUMPY else scipy.linalg, name, None)
    ours = inspect.signature(getattr(dla, name)).parameters
    assert getattr(dla, name).__doc__
    theirs = inspect.signature(peer).parameters.values() if peer else ()
    for place, expected in enumerate(theirs):
        assert (
            expected.kind == expected.KEYWORD_ONLY or list(ours)[place] == expected.name
        )
        if isinstance(expected.default, int | str) and expected.name != "rcond":
            assert ours[expected.name].default == expected.default


def test_solve(draw, give, dtype):
    for n, shape in ((0, (0,)), (1, (1,)), (9, (9, 0)), (30, (30,)), (30, (30, 4))):
        a, b = draw.conditioned(n, dtype), draw.array(shape, dtype)
        x = (
            np.linalg.solve(give(a), give(b))
            if give.kind is dla.Matrix
            else dla.solve(a, b)
        )
        assert type(x) is give.kind
        assert_close(x, np.linalg.solve(a, b), 10)
    a = draw.definite(30, dtype)
    for structure in ("pos", "her"):
        x = dla.solve(give(np.triu(a)), b, assume_a=structure)
        assert_close(x, np.linalg.solve(a, b), 10)


def test_plain_operands():
    assert_close(dla.solve([[2, 1], [1, 3]], (1, True)), [0.4, 0.2])
    assert_close(dla.solve(np.eye(2, dtype="f"), [1j, 2]), [1j, 2])
    assert type(dla.solve(np.eye(2), dla.ones(2))) is dla.Matrix
    for wrong in (np.ones((2, 3)), np.ones(2), np.ones((2, 2, 2)), 1.0):
        with pytest.raises(np.linalg.LinAlgError):
            dla.inv(wrong)
    for wrong in ([["1"]], [[None]], np.eye(2, dtype="e"), np.eye(2, dtype="g")):
        with pytest.raises(TypeError, match="holds float32"):
            dla.inv(wrong)
    with pytest.raises(ValueError, match="must have 2 rows"):
        dla.solve(np.eye(2), np.ones(3))


def hard_systems(draw, dtype, n):
    digits = np.finfo(dtype).precision
    a = draw.conditioned(n, dtype)
    units = np.geomspace(1, 10.0**-digits, n).astype(a.real.dtype)
    growing = np.eye(n, dtype=dtype) - np.tril(np.ones_like(a), -1)
    growing[60:] = np.eye(n)[60:]
    growing[:60, min(n, 60) - 1] = 1
    tiny = np.finfo(dtype).tiny ** 0.75
    hard = draw.conditioned(n, dtype, 10.0 ** (digits - 2))
    return hard, units[:, None] * a * units, growing, a * a.real.dtype.type(tiny)


@pytest.mark.parametrize("n", [40, 260])
def test_hard_systems(draw, give, dtype, n):
    def backward_error(x):
        wide = a.astype(np.clongdouble)
        return (abs(wide @ x - b) / (abs(wide).sum(axis=1) * abs(x).max())).max()

    for a in hard_systems(draw, dtype, n):
        b = a @ draw.array(len(a), dtype)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", dla.LinAlgWarning)
            x = values(dla.solve(give(a), b))
        peer = scipy.linalg.lu_solve(scipy.linalg.lu_factor(a), b)
        assert backward_error(x) <= 10 * max(backward_error(peer), np.finfo(dtype).eps)


def test_large_systems_are_checked(draw, give):
    """Plain LU, which they take first, has no digit right on the growing one."""
    n = 260
    growing = hard_systems(draw, np.dtype(float), n)[2]
    x, easy = draw.array((n, 2), float), draw.conditioned(n, float)
    for a in (easy, growing, np.geomspace(1, 1e-30, n)[:, None] * easy):
        assert_close(dla.solve(give(a), a @ x), x)
    with pytest.warns(dla.LinAlgWarning):
        dla.factor(give(growing)).solve(x)
    dla.inv(give(np.geomspace(1, 1e-30, n)[:, None] * easy))
    with pytest.warns(dla.LinAlgWarning):
        dla.solve(give(draw.conditioned(n, float, 1e13)), x)
    easy[7] = 0
    with pytest.raises(dla.SingularError):
        dla.solve(give(easy), x)


def test_few_digits_give_a_warning(give):
    for n in (11, 14):
        a, b = scipy.linalg.hilbert(n), np.ones(n)
        for function in (
            dla.solve,
            lambda a, b: dla.inv(a),
            lambda a, b: dla.factor(a).solve(b),
        ):
            with pytest.warns(dla.LinAlgWarning, match="digits") as caught:
                assert np.isfinite(values(function(give(a), b))).all()
            assert caught[0].filename == __file__


def test_numerical_errors(give):
    singular = np.diag([1.0, 0, 1])
    for function in (
        dla.inv,
        lambda a: dla.solve(a, a),
        lambda a: dla.solve_triangular(a, a),
    ):
        with pytest.raises(dla.SingularError) as caught:
            function(give(singular))
        assert isinstance(caught.value, np.linalg.LinAlgError) and caught.value.col == 1
    with pytest.raises(dla.NotDefiniteError):
        dla.cholesky(give(singular))
    assert dla.det(singular) == 0 and dla.slogdet(singular) == (0, -np.inf)
    assert dla.cond(singular) == dla.cond(singular, 1) == np.inf
    singular[2, 0] = np.nan
    for function in (dla.inv, dla.eig, dla.eigh, dla.svd, dla.qr, dla.expm, dla.det):
        with pytest.raises(dla.NotFiniteError) as caught:
            function(give(singular))
        assert (caught.value.row, caught.value.col) == (2, 0)
    with pytest.raises(dla.NotFiniteError):
        dla.solve_triangular(give(singular), np.ones(3), lower=True)


def test_inverses_and_determinants(draw, give, dtype):
    for n in (0, 1, 25):
        a = draw.conditioned(n, dtype, 3)
        assert_close(dla.inv(give(a)), np.linalg.inv(a), 3)
        assert_close(dla.det(give(a)), np.linalg.det(a), 10)
        for got, expected in zip(
            dla.slogdet(give(3 * a)), np.linalg.slogdet(3 * a), strict=True
        ):
            assert_close(got, expected, 10)
        for power in (-3, 0, 1, 6):
            got = dla.matrix_power(give(a), power)
            assert_close(got, np.linalg.matrix_power(a, power), 10)
            got[...] = 0


def test_triangular(draw, give, dtype):
    a, b = (
        draw.array((20, 20), dtype) / 4 + 2 * np.eye(20, dtype=dtype),
        draw.array(20, dtype),
    )
    for trans in (0, "T", "C"):
        for lower in (False, True):
            for unit in (False, True):
                got = dla.solve_triangular(give(a), give(b), trans, lower, unit)
                assert_close(
                    got, scipy.linalg.solve_triangular(a, b, trans, lower, unit), 10
                )


def test_cholesky_and_qr(draw, give, dtype):
    a = draw.definite(25, dtype)
    assert_close(dla.cholesky(give(np.tril(a))), np.linalg.cholesky(a))
    assert_close(
        dla.cholesky(give(np.triu(a)), upper=True), adjoint(np.linalg.cholesky(a))
    )
    for shape in [*SHAPES, (4, 0), (0, 4)]:
        a = draw.array(shape, dtype)
        for mode in ("reduced", "complete"):
            q, r = dla.qr(give(a), mode)
            assert [q.shape, r.shape] == [x.shape for x in np.linalg.qr(a, mode)]
            assert_orthonormal(q)
            assert_close(values(q) @ np.triu(values(r)), a)
        assert_close(abs(dla.qr(give(a), "r")), abs(np.linalg.qr(a, "r")), 10)
    a = draw.array((9, 5), dtype)
    h, tau = dla.qr(give(a), "raw")
    form_q = scipy.linalg.get_lapack_funcs(
        "ungqr" if dtype.kind == "c" else "orgqr", [a]
    )
    assert_close(form_q(values(h).T, tau)[0] @ np.triu(values(h).T[:5]), a)


def test_factors(draw, give, dtype, folder):
    hermitian, b = draw.definite(25, dtype), draw.array((25, 2), dtype)
    samples = {
        **dict.fromkeys(("lu", "qr", "qr_pivoted"), draw.conditioned(25, dtype)),
        **dict.fromkeys(("cholesky", "cholesky_pivoted", "ldlh"), hermitian),
        "ldlt": (hermitian.real * (1 + 2j if dtype.kind == "c" else -1)).astype(dtype),
        "triangular": np.triu(hermitian),
    }
    for method, a in samples.items():
        is_whole = method in ("lu", "qr", "qr_pivoted")
        factors = dla.factor(give(a if is_whole else np.triu(a)), method, lower=False)
        assert (factors.method, factors.shape, factors.rank) == (method, a.shape, 25)
        assert type(factors.solve(b)) is type(factors.inverse()) is give.kind
        assert_close(factors.solve(give(b)), np.linalg.solve(a, b), 10)
        assert_close(
            factors.solve(b[:, 0], "C"), np.linalg.solve(adjoint(a), b[:, 0]), 10
        )
        assert_close(factors.solve(1j * b), np.linalg.solve(a, 1j * b), 10)
        assert_close(factors.inverse(), np.linalg.inv(a), 10)
        assert_close(factors.slogdet().logabsdet, np.linalg.slogdet(a)[1], 10)
        assert 0.99 < factors.rcond() * abs(np.linalg.cond(a, 1)) < 10
        factors.save(folder / "a.factors")
        loaded = dla.load_factors(folder / "a.factors")
        assert_close(loaded.solve(b), np.linalg.solve(a, b), 10)
        assert (
            0.99 < loaded.rcond(np.linalg.norm(a, 1)) * abs(np.linalg.cond(a, 1)) < 10
        )
    tiny = b.astype(complex) * [1e-200, 1]
    found = values(dla.factor(give(a)).solve(give(tiny)))
    assert found.dtype == complex
    assert_close(
        (found * [1e200, 1]).astype(dtype.char.upper()), np.linalg.solve(a, b + 0j), 10
    )
    spread = np.array([1e23, 1e-23])
    assert_close(
        dla.factor(np.diag(spread).astype(dtype)).solve(spread).astype(dtype),
        np.ones(2, dtype),
    )
    tall = draw.array((25, 6), dtype)
    fit = dla.factor(give(tall), "qr").solve(b)
    assert_close(fit, np.linalg.lstsq(tall, b, None)[0], 10)


def test_overwriting(draw):
    x, b = draw.definite(20, float), draw.array(20, float)
    a = dla.asarray(x, block=3)
    lower = dla.cholesky(a, overwrite_a=True)
    assert_same(a, lower.gather())
    a[...] = x
    assert_close(dla.solve(a, a[:, 0], overwrite_a=True), np.eye(20)[0], 10)
    a[...] = x
    assert_close(dla.solve(a, b, overwrite_a=True), np.linalg.solve(x, b), 10)
    assert dla.norm(a - x) > 0.1
    factors = dla.factor(a, overwrite_a=True)
    entry = a[17:18, 4:5]
    entry += 1
    with pytest.raises(dla.StaleError):
        factors.solve(b)


def test_eigh(draw, give, dtype):
    for n in (0, 1, 30):
        a = draw.array((n, n), dtype)
        for uplo in "LU":
            w, v = dla.eigh(give(a), uplo)
            assert type(w) is np.ndarray and type(v) is give.kind
            expected, basis = np.linalg.eigh(a, uplo)
            assert_close(w, expected)
            assert_close(dla.eigvalsh(give(a), uplo), expected)
            assert_close(
                (values(v) * w) @ adjoint(v), (basis * expected) @ adjoint(basis)
            )
    a, b = a + adjoint(a), draw.definite(n, dtype)
    for subset in ({"subset_by_index": (3, 9)}, {"subset_by_value": (-np.inf, 0.1)}):
        w, v = dla.eigh(give(a), b=give(b), **subset)
        assert_close(w, scipy.linalg.eigvalsh(a, b, **subset), 10)
        assert_close(a @ values(v), b @ values(v) * w, 10)
    assert dla.eigh(a, subset_by_value=(99, 100)).eigenvectors.shape == (n, 0)
    assert_close(dla.eigvalsh(a, b=b, type=2), scipy.linalg.eigvalsh(a, b, type=2), 10)
    with pytest.raises(ValueError, match="0 to 29"):
        dla.eigh(a, subset_by_index=(0, 30))
    with pytest.raises(TypeError, match="b="):
        dla.eigh(a, b)


def test_eig(draw, give, dtype):
    for a in (draw.array((25, 25), dtype), np.diag([3, 1, 2]).astype(dtype)):
        w, v = dla.eig(give(a))
        expected, vectors = np.linalg.eig(a)
        assert (w.dtype, v.dtype) == (expected.dtype, vectors.dtype)
        assert_close(a @ values(v), values(v) * w)
        v[0] = 0
        found = dla.eigvals(give(a))
        assert_close(
            found[abs(found - expected[:, None]).argmin(axis=1)], expected, 100
        )
    a, b = draw.array((9, 9), dtype), draw.conditioned(9, dtype)
    w, left, right = dla.eig(give(a), give(b), left=True)
    assert_close(a @ values(right), b @ values(right) * w, 10)
    assert_close(adjoint(left) @ a, w[:, None] * adjoint(left) @ b, 10)
    assert list(dla.eigvals(np.eye(2), np.diag([2.0, 0]))) == [0.5, np.inf]
    with pytest.warns(dla.LinAlgWarning, match="every w"):
        dla.eigvals(np.diag([1.0, 0]), np.diag([2.0, 0]))


def test_svd(draw, give, dtype):
    for shape in [*SHAPES, (0, 3), (3, 0)]:
        a, k = draw.array(shape, dtype), min(shape)
        for full in (False, True):
            u, s, vh = dla.svd(give(a), full)
            expected = np.linalg.svd(a, full)
            assert (u.shape, vh.shape) == (expected[0].shape, expected[2].shape)
            assert_close(s, expected[1])
            assert_orthonormal(u)
            assert_orthonormal(vh.T)
            assert_close(values(u)[:, :k] * s @ values(vh)[:k], a)
        assert_close(dla.svdvals(give(a)), expected[1])
    a = draw.definite(9, dtype)
    assert_close(dla.svd(give(np.tril(a)), hermitian=True).S, np.linalg.svd(a)[1])


def test_least_squares(draw, give, dtype):
    for m, n, rank in ((20, 7, 7), (7, 20, 7), (20, 12, 4), (5, 0, 0), (0, 5, 0)):
        left, right = (np.linalg.qr(draw.array((k, rank), dtype))[0] for k in (m, n))
        a = left * np.linspace(1, 2, rank, dtype=left.real.dtype) @ adjoint(right)
        for b in (draw.array(m, dtype), draw.array((m, 3), dtype)):
            got = dla.lstsq(give(a), give(b), 1e-5)
            expected = np.linalg.lstsq(a, b, 1e-5)
            assert got[2] == expected[2] == dla.matrix_rank(give(a)) == rank
            for part in (0, 1, 3):
                assert_close(got[part], expected[part], 10)
        assert_close(dla.pinv(give(a), 1e-5), np.linalg.pinv(a, 1e-5), 10)
    tall = np.vander(np.linspace(0, 1, 30000), 6).astype(dtype)
    b = tall @ np.arange(6).astype(dtype)
    x, _, rank, s = dla.lstsq(give(tall), b)
    assert rank == 6
    assert_close(x, np.linalg.lstsq(tall, b, None)[0], s[0] / s[-1])
    singular = np.array([[1, 3], [3, 9]], dtype)
    assert_close(dla.pinv(give(singular)), singular / 100)
    graded = np.diag([1, 1e-3, 1e-6]).astype(dtype)
    assert dla.matrix_rank(graded, 1e-4) == dla.matrix_rank(9 * graded, rtol=1e-4) == 2
    assert dla.matrix_rank(np.zeros(3)) == 0 and dla.matrix_rank([0, 2]) == 1


def test_norms(draw, give, dtype):
    a = draw.array((13, 13), dtype)
    a[2, 3] = 0
    for order in (None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf):
        for options in ({}, {"axis": (1, 0), "keepdims": True}):
            expected = np.linalg.norm(a[:9], order, **options).astype(a.real.dtype)
            assert_close(dla.norm(give(a[:9]), order, **options), expected, 10)
        expected = np.linalg.cond(a, order).real.astype(a.real.dtype)
        assert_close(dla.cond(give(a), order), expected, np.linalg.cond(a))
    for order in (None, 0, 1, 2, 3, 0.5, np.inf, -np.inf, -2):
        for x, axis in ((a[1], None), (a[2], None), (a[:9], 0), (a[:9], -1)):
            with np.errstate(divide="ignore"):
                expected = np.linalg.norm(x, order, axis).astype(a.real.dtype)
            assert_close(dla.norm(give(x), order, axis), expected)
    assert_close(dla.norm([3e200, 3e200], 3), 3e200 * 2 ** (1 / 3))
    for options in (
        {"ord": 3},
        {"axis": 2},
        {"axis": (0, 0)},
        {"ord": "fro", "axis": 0},
    ):
        with pytest.raises(ValueError):
            dla.norm(a, **options)


def test_schur_forms(draw, give, dtype):
    a, b = draw.array((20, 20), dtype), draw.array((20, 20), dtype)
    for output in ("real", "complex"):
        w = np.linalg.eigvals(a)
        expected = scipy.linalg.schur(a, output)
        for sort, chosen in {
            None: None,
            "lhp": w.real < 0,
            "ouc": abs(w) > 1,
            lambda x, y=0: x.real > 0.5: w.real > 0.5,
        }.items():
            t, z, *count = dla.schur(give(a), output, sort=sort)
            assert (t.dtype, count) == (
                expected[0].dtype,
                [sum(chosen)] if sort else [],
            )
            assert_orthonormal(z)
            assert_close(
                values(z) @ np.triu(values(t), -1) @ adjoint(z), a.astype(t.dtype)
            )
        assert (values(t).diagonal()[: count[0]].real > 0.5).all()
        s, t, q, z = (values(x) for x in dla.qz(give(a), give(b), output))
        assert s.dtype == expected[0].dtype
        assert_close(q @ np.triu(s, -1) @ adjoint(z), a.astype(s.dtype))
        assert_close(q @ np.triu(t) @ adjoint(z), b.astype(s.dtype))


def test_functions_and_equations(draw, give, dtype):
    a = draw.conditioned(15, dtype) / 2
    shifted, q = a + np.eye(15, dtype=dtype), draw.array((15, 15), dtype)
    for name, operands in {
        "expm": [3 * a],
        "sqrtm": [shifted],
        "logm": [shifted],
        "solve_sylvester": [shifted, shifted[:9, :9], q[:, :9]],
        "solve_continuous_lyapunov": [shifted, q],
        "solve_discrete_lyapunov": [a, q],
    }.items():
        wide = [x.astype(np.promote_types(dtype, float)) for x in operands]
        expected = np.real_if_close(getattr(scipy.linalg, name)(*wide)).astype(dtype)
        assert_close(getattr(dla, name)(*map(give, operands)), expected, 10)
    for side in ("left", "right"):
        found = dla.polar(give(shifted[:, :9]), side)
        for got, expected in zip(
            found, scipy.linalg.polar(shifted[:, :9], side), strict=True
        ):
            assert_close(got, expected, 10)
    negative = np.diag([-4, 1]).astype(dtype)
    assert_close(dla.sqrtm(give(negative)), np.diag([2j, 1]).astype(dtype.char.upper()))
    assert_close(
        dla.expm(dla.logm(give(negative))), negative.astype(dtype.char.upper())
    )
