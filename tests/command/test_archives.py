"""Reading the archives that NumPy, SciPy and h5py write."""

import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from archives import ARCHIVES, load, save
from numpy.testing import assert_allclose, assert_array_equal

KEPT = {"f2": "f4", "f4": "f4", "c8": "c8", "c16": "c16"}
CODES = ["b1", "i1", "u2", "i4", "i8", "u8", "f4", "f8", "c8", "c16"]


@pytest.mark.parametrize("name", ["packed.npz", "packed.mat", "v73.mat", "d.h5"])
def test_types(dla, draw, name):
    arrays = {code: draw((3, 2), code) for code in CODES}
    if not name.endswith(".mat"):
        arrays["f2"] = draw((3, 2), "f2")
    arrays["swapped"] = draw((3, 2), ">f8")
    arrays["fortran"] = np.asfortranarray(draw((3, 2)))
    save(name, arrays)
    for key, array in arrays.items():
        found = dla.read(f"{name}:{key}")
        assert found.dtype == KEPT.get(key, "f8")
        assert_array_equal(found, array.astype(found.dtype))


@pytest.mark.parametrize("name", ARCHIVES)
def test_names(dla, draw, name):
    a = draw((2, 3))
    save(name, {"A": a})
    assert_array_equal(dla.read(name), a)
    Path(name).rename("renamed")
    assert_array_equal(dla.read("renamed:A"), a)
    save(name, {"A": a, "other": a, "cube": draw((2, 2, 2))})
    assert "name one after a colon" in dla.refusal("info", name)
    missing = dla.refusal("info", f"{name}:B")
    assert 'no array "B"' in missing and "other" in missing
    assert "dimensions" in dla.refusal("info", f"{name}:cube")
    Path(name).write_bytes(Path(name).read_bytes()[:-30])
    assert dla.refusal("info", f"{name}:A").startswith(name)


@pytest.mark.parametrize("name", ["packed.npz", "packed.mat", "v73.mat", "d.h5"])
def test_ranks(dla, draw, name):
    """The matrix travels in several pieces each way."""
    a = draw((410, 330), "c8")
    save(name, {"A": a})
    dla("convert", f"{name}:A", f"{name}:B", "--block", "7", ranks=4)
    assert_array_equal(load(name, "B"), a)


@pytest.mark.parametrize("name", ["d.npz", "d.mat", "d.h5"])
def test_every_command(dla, draw, name):
    a, b = draw((4, 4)), draw((4,))
    a += a.T
    save(name, {"A": a, "b": b})
    at = f"{name}:".__add__
    dla("solve", at("A"), at("b"), "-o", at("x"))
    dla("inverse", at("A"), "-o", at("X"))
    dla("multiply", at("A"), at("X"), "-o", at("I"))
    dla("eig", at("A"), "--values", at("w"), "--vectors", at("V"))
    dla("svd", at("A"), "--values", at("s"))
    dla("factor", at("A"), "-o", "f")
    dla("solve", "--factors", "f", at("b"), "-o", at("y"))
    for key in "xy":
        assert load(name, key).shape == ((4, 1) if name == "d.mat" else (4,))
        assert_allclose(a @ load(name, key).ravel(), b, atol=1e-13)
    assert_allclose(load(name, "I"), np.eye(4), atol=1e-13)
    assert_allclose(
        a @ load(name, "V"), load(name, "V") * load(name, "w").T, atol=1e-13
    )
    assert_allclose(load(name, "s").ravel(), np.linalg.svd(a)[1], rtol=1e-13)


def test_damaged_npz(dla):
    np.savez("d.npz", A=np.ones((9, 9)))
    one, two = np.float64(1).tobytes(), np.float64(2).tobytes()
    Path("d.npz").write_bytes(Path("d.npz").read_bytes().replace(one, two, 1))
    assert "CRC" in dla.refusal("info", "d.npz")
    np.savez("d.npz", A=np.array(["text"]))
    assert dla.refusal("info", "d.npz", ranks=2).startswith("d.npz:A: the dtype")
    with zipfile.ZipFile("book.xlsx", "w") as book:
        book.writestr("sheet.xml", "")
    assert "the formats are" in dla.refusal("info", "book.xlsx")


def test_matlab(dla, draw):
    sparse = np.triu(draw((4, 5), "c16"))
    scipy.io.savemat("d.mat", {"note": "text", "S": scipy.sparse.csc_matrix(sparse)})
    assert_array_equal(dla.read("d.mat"), sparse)
    assert "not a numeric" in dla.refusal("info", "d.mat:note")
    scipy.io.savemat("d.mat", {"A": scipy.sparse.csc_matrix(sparse)}, format="4")
    assert_array_equal(dla.read("d.mat"), sparse)
    assert "version 5 or later" in dla.refusal("convert", "read.npy", "d.mat:B")


def test_damaged_matlab(dla, draw):
    """Random bytes are stored as they are, so only the checksum shows the change."""
    save("packed.mat", {"first": np.eye(2), "A": draw((99, 99), "u1")})
    damaged = bytearray(Path("packed.mat").read_bytes())
    damaged[-1000] ^= 1
    Path("packed.mat").write_bytes(damaged)
    assert "damaged" in dla.refusal("info", "packed.mat:A")
    assert_array_equal(dla.read("packed.mat:first"), np.eye(2))


def test_matlab_73(dla):
    """A sparse matrix is a group, and text is integers of the class char."""
    save("v73.mat", {"note": np.ones((1, 4), "u2")})
    sparse = scipy.sparse.csc_matrix([[0, 1.5, 0], [2, 0, 3]])
    with h5py.File("v73.mat", "a") as file:
        file["note"].attrs["MATLAB_class"] = np.bytes_("char")
        file["S/data"] = sparse.data
        file["S/ir"], file["S/jc"] = np.uint64(sparse.indices), np.uint64(sparse.indptr)
        file["S"].attrs["MATLAB_sparse"] = np.uint64(2)
        file["S"].attrs["MATLAB_class"] = np.array("double", "S7")
    assert_array_equal(dla.read("v73.mat"), sparse.toarray())
    assert "not a numeric" in dla.refusal("info", "v73.mat:note")


def test_hdf5(dla, draw):
    a = draw((20, 15_000), "i1")
    with h5py.File("d.h5", "w", userblock_size=1024) as file:
        file.create_dataset("run/a:1", data=a, chunks=(16, 1000), compression="gzip")
        file["run/note"], file["run/step"] = "text", 0.1
    assert_array_equal(dla.read("d.h5"), a)
    assert_array_equal(dla.read("d.h5:/run/a:1"), a)
    assert "not a dataset" in dla.refusal("info", "d.h5:/run")
    assert "not Boolean" in dla.refusal("info", "d.h5:/run/note")
    with h5py.File("d.h5", "w") as file:
        file.create_dataset("a", data=np.ones((99, 99)), compression="lzf")
    assert "lzf" in dla.refusal("info", "d.h5")
