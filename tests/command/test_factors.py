"""dla factor, dla solve --factors, dla inverse and dla info, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse
from numpy.testing import assert_allclose


def saved(name, array):
    np.save(name, array)
    return f"{name}.npy"


def assert_close(found, expected, code):
    """The matrices here have condition numbers below 100."""
    bound = 500 * np.finfo(code).eps * abs(expected).max()
    assert found.shape == expected.shape
    assert_allclose(found, expected, rtol=0, atol=bound)


@pytest.mark.parametrize("code", ["f4", "f8", "c8", "c16"])
def test_methods(dla, draw, code):
    g = draw((6, 6), code) / 4
    signs = np.diag([3, -3, 3, 3, -3, 3]).astype(code)
    for method, a in {
        "lu": g + signs,
        "cholesky": g + g.conj().T + abs(signs),
        "ldl": (g + g.conj().T) + signs[::-1] + signs[::-1].T + signs / 2,
        "qr": (g + signs)[:, :4],
    }.items():
        assert dla("factor", saved("a", a), "-o", "f")["method"] == method
        for b in draw((6, 2), code), draw((6,), "c16"):
            dla("solve", "--factors", "f", saved("b", b), "-o", "x.npy")
            assert np.load("x.npy").dtype == b.dtype
            assert_close(np.load("x.npy"), np.linalg.pinv(a.astype("c16")) @ b, code)
        if method != "qr":
            assert dla("inverse", "a.npy", "-o", "x.npy")["method"] == method
            assert_close(np.load("x.npy"), np.linalg.inv(a), code)


def test_ranks(dla, draw):
    a, b = draw((9, 9)) + 9 * np.eye(9), draw((9,), "c16")
    saved("a", a), saved("b", b)
    dla("factor", "a.npy", "-o", "lu", "--block", "2", ranks=3)
    dla("solve", "--factors", "lu", "b.npy", "-o", "x.npy", "--block", "3", ranks=2)
    assert_close(np.load("x.npy"), np.linalg.solve(a, b), "f8")
    report = dla(
        "solve", "--factors", "lu", saved("near", a + 0.1), "b.npy", "-o", "y.npy"
    )
    assert_close(np.load("y.npy"), np.linalg.solve(a + 0.1, b), "f8")
    assert report["trusted_digits"] > 12 and "fallback" not in report
    dla("factor", "a.npy", "-o", "f", "--method", "lq", ranks=2)
    assert dla("solve", "--factors", "f", "b.npy", ranks=2)["method"] == "lq"
    dla("inverse", "a.npy", "-o", "x.npy", "--block", "2", ranks=2)
    assert_close(np.load("x.npy"), np.linalg.inv(a), "f8")
    band = saved("band", np.triu(np.tril(a, 4), -2))
    report = dla("info", band, "--determinant", "--block", "2", ranks=4)
    assert (report["lower"], report["upper"]) == (2, 4)
    assert report["determinant"] == pytest.approx(np.linalg.det(np.load(band)), 1e-13)


def test_factor_judges_in_the_columns_units(dla):
    report = dla("factor", saved("a", [[1, 2e-18], [3, 4e-18]]), "-o", "f")
    assert report["trusted_digits"] > 12 and "warning" not in report
    dla("solve", "--factors", "f", saved("b", [3.0, 7]), "-o", "x.npy")
    assert_allclose(np.load("x.npy"), [1, 1e18], rtol=1e-14)
    huge = np.array([[2, 1], [1, 3]], "c8") * np.complex64(1e38 + 1e38j)
    assert "warning" not in dla("factor", saved("huge", huge))
    tall = np.vander(np.linspace(0, 1, 40), 19)
    assert "digit(s)" in dla("factor", saved("tall", tall))["warning"]


def test_refusals(dla):
    saved("a", [[1.0, 2], [3, 4]]), saved("singular", [[1.0, 2], [2, 4]])
    saved("hilbert", scipy.linalg.hilbert(15)), saved("tall", np.ones((3, 2)))
    for name in "singular.npy", "hilbert.npy":
        for command in "factor", "inverse":
            assert "singular" in dla.refusal(command, name, "-o", "f", status=1)
    assert "singular" in dla.refusal("factor", "tall.npy", "-o", "f", status=1)
    assert "not symmetric" in dla.refusal("factor", "a.npy", "--method", "ldl")
    assert "must be square" in dla.refusal("inverse", "tall.npy")
    assert "must be square" in dla.refusal("info", "tall.npy", "--determinant")
    assert "not finite" in dla.refusal("factor", saved("nan", [[np.nan]]))
    assert not Path("f").exists()
    Path("bare").write_text("1\n")
    assert "same file" in dla.refusal("factor", "bare", "-o", "bare")
    assert (
        dla("factor", "singular.npy", "--method", "pivoted-qr", "-o", "f")["rank"] == 1
    )
    assert "rank 1" in dla("solve", "--factors", "f", "a.npy")["warning"]
    assert "B has 3 rows" in dla.refusal("solve", "--factors", "f", "tall.npy")
    assert "of a 2 x 2" in dla.refusal(
        "solve", "--factors", "f", "tall.npy", "tall.npy"
    )
    assert "--method" in dla.refusal(
        "solve", "--factors", "f", "a.npy", "--method", "lu"
    )
    assert "same file" in dla.refusal(
        "solve", "--factors", "f", "a.npy", "--checkpoint", "f"
    )
    assert "--factors" in dla.refusal("solve", "f", "a.npy")


def test_hard_matrices(dla):
    """The condition number overstates bad scaling, and overlooks growth."""
    a = np.array([[1, 2e-20], [3, 4e-20]])
    assert "warning" not in dla("inverse", saved("a", a), "-o", "x.npy")
    assert_allclose(np.load("x.npy"), [[-2, 1], [1.5e20, -0.5e20]], rtol=1e-14)
    assert "trusted" in dla("inverse", saved("a", scipy.linalg.hilbert(10)))["warning"]
    growing = np.eye(80) - np.tri(80, k=-1)
    growing[:, -1] = 1
    assert "only 0 digit" in dla("factor", saved("a", growing))["warning"]
    dla("inverse", "a.npy", "-o", "x.npy")
    assert_close(growing @ np.load("x.npy"), np.eye(80), "f8")


def test_one_dimension(dla):
    saved("a", 2 * np.eye(3))
    Path("column.csv").write_text("2\n4\n8\n")
    Path("row.csv").write_text("2,4,8\n")
    for b in saved("b", [2, 4, 8]), "column.csv", "row.csv":
        dla("solve", "a.npy", b, "-o", "x.npy")
        assert np.load("x.npy").tolist() == pytest.approx([1, 2, 4], 1e-15)
    dla("solve", "a.npy", "-", "-o", "x.npy", input=Path("b.npy").read_bytes())
    assert np.load("x.npy").shape == (3,)
    dla("solve", "a.npy", "b.npy", "-o", "x.mtx")
    assert scipy.io.mmread("x.mtx").shape == (3, 1)
    dla("solve", "a.npy", saved("b", np.ones((3, 1))), "-o", "x.npy")
    assert np.load("x.npy").shape == (3, 1)


def test_info(dla, draw):
    a = draw((5, 5), "c16")
    for structure, matrix in {
        "diagonal": np.diag(np.diag(a)),
        "upper triangular": np.triu(a),
        "lower triangular": np.tril(a.imag * 1j),
        "symmetric": a + a.T,
        "hermitian": a + a.conj().T,
        "general": a,
    }.items():
        report = dla("info", saved("a", matrix), "--condition", "--determinant")
        assert (report["structure"], report["type"]) == (structure, "complex128")
        for key, order in ("1", 1), ("inf", np.inf), ("frobenius", "fro"):
            assert report[f"norm_{key}"] == pytest.approx(
                np.linalg.norm(matrix, order), 1e-14
            )
        assert 1 / 3 < report["condition"] / abs(np.linalg.cond(matrix, 1)) < 1 + 1e-12
        found = complex(report["determinant"], report["determinant_imaginary"])
        assert found == pytest.approx(np.linalg.det(matrix), 1e-12)
    report = dla("info", saved("a", a[:3]), "--condition")
    assert report["condition"] == pytest.approx(np.linalg.cond(a[:3]), 1e-12)
    report = dla("info", saved("a", np.ones((2, 2))), "--condition", "--determinant")
    assert (report["condition"], report["determinant"]) == (None, 0)
    assert dla("info", saved("a", [[1, np.nan]]))["finite"] == "no"


def test_info_of_a_band(dla):
    """Dense storage would take 80 GB, and the determinant is beyond any double."""
    n = 100_000
    scipy.io.mmwrite("a.mtx", scipy.sparse.diags([-2.0, 1.0], [0, 1], (n + 1, n + 1)))
    report = dla("info", "a.mtx", "--determinant", "--condition")
    assert (report["structure"], report["sign"]) == ("upper triangular", -1)
    assert report["log_determinant"] == pytest.approx((n + 1) * np.log(2), 1e-10)
    assert "determinant" not in report
