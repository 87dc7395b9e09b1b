"""Has `dla convert` copy the files that NumPy writes, and NumPy read the copies.

Usage: against_numpy.py SERIAL-COMMAND PARALLEL-COMMAND...
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CODES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
CODES += ["f2", "f4", "f8", "c8", "c16"]
KEPT = {"f2": "f4", "f4": "f4", "c8": "c8", "c16": "c16"}
random = np.random.default_rng(1)


def check(command, folder, dtype, shape, order, version, flags):
    """Random bytes reach every sign and exponent, with subnormals and NaNs."""
    dtype = np.dtype(dtype)
    count = int(np.prod(shape))
    if dtype.kind == "b":
        array = random.random(count) < 0.5
    else:
        array = np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
    array = np.asarray(array.reshape(shape), order=order)
    source, copy = folder / "in.npy", folder / "out.npy"
    with source.open("wb") as file:
        np.lib.format.write_array(file, array, version=(version, 0))
    subprocess.run(
        [*command, "convert", source, copy, *flags],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    with np.errstate(invalid="ignore"):
        expected = array.astype(KEPT.get(dtype.str[1:], "f8"))
    if array.ndim == 1 and "--flat" not in flags:
        expected = expected.reshape(-1, 1)
    got = np.load(copy)
    case = f"{dtype.str} {shape} {order} {version} {flags}"
    assert got.dtype == expected.dtype and got.shape == expected.shape, case
    assert got.flags["C" if "C" in flags else "F"], case
    np.testing.assert_array_equal(got, expected, case)


def main():
    serial, parallel = sys.argv[1:2], sys.argv[2:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = itertools.product(CODES, "<>", "CF")
        for number, (code, ends, order) in enumerate(cases):
            flags = ["--order", "C" if number % 5 < 2 else "F"]
            check(serial, folder, ends + code, (9, 14), order, 1 + number % 3, flags)
        for shape in [(0,), (1,), (7,), (0, 3), (3, 0), (1, 5)]:
            check(serial, folder, "<f8", shape, "C", 1, [])
        check(serial, folder, "<f4", (7,), "C", 1, ["--flat"])
        check(parallel, folder, ">c16", (700, 900), "C", 2, ["--block", "7"])
        check(parallel, folder, "<i2", (700, 900), "F", 3, ["--order", "C"])
        check(parallel, folder, "<f8", (600001,), "C", 1, ["--flat"])


main()
