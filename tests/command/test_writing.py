"""A write loses nothing that the file held, whatever becomes of it."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from archives import load, save
from numpy.testing import assert_array_equal

ARCHIVES = ["d.npz", "packed.mat", "v73.mat", "d.h5"]
PLAINLY = ["setpriv", "--bounding-set", "-all", "--inh-caps", "-all"] * (
    os.geteuid() == 0
)


@pytest.fixture
def a(dla, draw):
    np.save("a.npy", draw((3, 2)))
    return np.load("a.npy")


def drafts():
    return list(Path().glob("**/.dla-*"))


@pytest.mark.parametrize("name", ARCHIVES)
def test_others_stay(dla, draw, a, name):
    save(name, {"first": a, "x": 2 * a, "last": 3 * a})
    for code in "f4", "f8", "c8", "c16":
        x = draw((2, 5), code)
        np.save("x.npy", x)
        dla("convert", "x.npy", f"{name}:x")
        assert load(name, "x").dtype == code
        assert_array_equal(load(name, "x"), x)
    np.save("x.npy", np.zeros((0, 3)))
    dla("convert", "x.npy", f"{name}:empty")
    assert dla.read(f"{name}:empty").shape == (0, 3)
    assert "name the array" in dla.refusal("convert", "a.npy", name)
    assert_array_equal(load(name, "first"), a)
    assert_array_equal(load(name, "last"), 3 * a)


@pytest.mark.parametrize("name", ["d.npz", "d.mat", "d.h5"])
def test_names(dla, a, name):
    for _ in range(2):
        dla("convert", "a.npy", name)
    assert_array_equal(load(name, "data"), a)
    for other in f"./{name}:u", name:
        words = "svd", "a.npy", "--left", f"{name}:u", "--right", other
        assert "same file" in dla.refusal(*words)
    assert "same file" in dla.refusal("solve", f"{name}:data", "--checkpoint", name)
    assert "matrix's name" in dla.refusal("factor", "a.npy", "-o", f"{name}:f")
    Path(name).rename("bare")
    assert "same file" in dla.refusal("convert", "bare:data", "bare")
    Path(name).write_text("somebody's notes\n" * 20)
    assert "cannot be opened" in dla.refusal("convert", "missing.npy", f"{name}:x")


@pytest.mark.parametrize("name", [*ARCHIVES, "t.csv"])
def test_full_disk_and_death(dla, draw, a, name):
    """A limit on a file's size kills or, with its signal ignored, is a full disk."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    np.save("large.npy", draw((100, 100)))
    np.save("medium.npy", draw((70, 70)))
    target = name if name == "t.csv" else f"{name}:x"
    dla("convert", "a.npy", name) if name == "t.csv" else save(
        name, {"A": draw((70, 70))}
    )
    before = Path(name).read_bytes()
    for source in "large.npy", "medium.npy":
        ignoring = {"before": ["env", "--ignore-signal=XFSZ"], "preexec_fn": limit}
        assert "too large" in dla.refusal("convert", source, target, **ignoring)
        assert not drafts()
        killed = subprocess.run(dla.line("convert", source, target), preexec_fn=limit)
        assert killed.returncode == -signal.SIGXFSZ and drafts()
        assert Path(name).read_bytes() == before
    dla("convert", "a.npy", target)
    assert not drafts()


@pytest.mark.parametrize("name", ["d.npz", "d.mat", "d.h5"])
def test_writers_take_turns(dla, a, name):
    keys = [f"x{i}" for i in range(5)]
    lines = [dla.line("convert", "a.npy", f"{name}:{key}", "--quiet") for key in keys]
    assert [job.wait() for job in list(map(subprocess.Popen, lines))] == [0] * 5
    for key in keys:
        assert_array_equal(load(name, key), a)


@pytest.mark.parametrize("target", ["d.npz:x", "d.mat:x", "d.h5:x", "t.csv"])
def test_permissions(dla, a, target):
    name = target.split(":")[0]
    real = Path("fixed", name)
    real.parent.mkdir()
    Path(name).symlink_to(real)
    dla("convert", "a.npy", target, umask=0o027)
    assert real.stat().st_mode & 0o777 == 0o640
    real.chmod(0o604)
    owner = 12345 if os.geteuid() == 0 else os.geteuid()
    os.chown(real, owner, -1)
    dla("convert", "a.npy", target)
    assert (real.stat().st_mode & 0o777, real.stat().st_uid) == (0o604, owner)
    assert Path(name).is_symlink()
    real.chmod(0o444)
    assert "denied" in dla.refusal("convert", "missing.npy", target, before=PLAINLY)

    real.chmod(0o666)
    np.save("b.npy", a[:1])
    for folder_mode in [0o555, 0o755][: 1 + (os.geteuid() == 0)]:
        real.parent.chmod(folder_mode)
        if name == target:
            dla("convert", "b.npy", target, before=PLAINLY)
        else:
            assert "at risk" in dla.refusal("convert", "b.npy", target, before=PLAINLY)
        real.parent.chmod(0o755)
        assert_array_equal(dla.read(target), a[:1] if name == target else a)
    assert real.stat().st_uid == owner and not drafts()


def test_options(dla, a):
    dla("convert", "a.npy", "d.npz:c", "--order", "C")
    assert load("d.npz", "c").flags.c_contiguous
    assert_array_equal(load("d.npz", "c"), a)
    np.save("row.npy", a[:1])
    dla("convert", "row.npy", "d.h5:row", "--flat")
    assert_array_equal(load("d.h5", "row"), a[0])
    assert "single row" in dla.refusal("convert", "a.npy", "d.h5:x", "--flat")
    assert "Matrix Market" in dla.refusal(
        "convert", "a.npy", "t.csv", "--field", "real"
    )
    assert "no name for MATLAB" in dla.refusal("convert", "a.npy", "d.mat:1x")
    assert "No such file" in dla.refusal("convert", "a.npy", "nowhere/d.h5:x")
    Path("full.csv").symlink_to("/dev/full")
    assert "No space" in dla.refusal("convert", "a.npy", "full.csv", ranks=2)


def test_hdf5_groups(dla, a):
    save("other.h5", {"g/A": a})
    save("d.h5", {"g/A": a, "away": h5py.ExternalLink("other.h5", "/g")})
    dla("convert", "a.npy", "d.h5:/new/deep/x")
    assert_array_equal(load("d.h5", "new/deep/x"), a)
    assert "is not a dataset" in dla.refusal("convert", "a.npy", "d.h5:/g/")
    assert "is not a group" in dla.refusal("convert", "a.npy", "d.h5:/g/A/x")
    assert "another file" in dla.refusal("convert", "a.npy", "d.h5:/away/A")
    with h5py.File("d.h5", "a"):
        assert "another program" in dla.refusal("convert", "a.npy", "d.h5:/x")


def test_matlab_objects(dla, a):
    """The header points to the last element, which holds the objects' data."""
    scipy.io.savemat(
        "d.mat", {"x": a, "s": {"field": "text"}, "c": np.array([1, "a"], object)}
    )
    scipy.io.savemat("tail.mat", {"tail": np.arange(9, dtype="u1")})
    old, tail = Path("d.mat").read_bytes(), Path("tail.mat").read_bytes()[128:]
    Path("d.mat").write_bytes(
        old[:116] + len(old).to_bytes(8, "little") + old[124:] + tail
    )
    np.save("x.npy", np.eye(7))
    dla("convert", "x.npy", "d.mat:x")
    new = Path("d.mat").read_bytes()
    assert new[int.from_bytes(new[116:124], "little") :] == tail
    assert old[128 + 8 + int.from_bytes(old[132:136], "little") :] in new
    assert [entry[0] for entry in scipy.io.whosmat("d.mat")] == ["s", "c", "x", "tail"]
