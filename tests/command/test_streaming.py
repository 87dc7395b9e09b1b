"""No rank holds the whole of a matrix in text or HDF5."""

import sys
from pathlib import Path

import numpy as np
from archives import save

ORDER, RANKS = 2000, 4
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss, file=open("peaks", "a"), flush=True)
sys.exit(status != 0)
"""


def peak_bytes(dla, source, target):
    """Of the rank that takes the most."""
    Path("peaks").write_text("")
    before = [sys.executable, "-S", "-c", MEASURE]
    dla("convert", source, target, ranks=RANKS, before=before)
    peaks = np.loadtxt("peaks")
    assert len(peaks) == RANKS
    return 1024 * peaks.max()


def test_peak_memory(dla):
    save("small.h5", {"A": np.ones((2, 2))})
    Path("a.csv").write_text((",".join(["7"] * ORDER) + "\n") * ORDER)
    idle = peak_bytes(dla, "small.h5", "small.csv")
    shares = {
        pair: (peak_bytes(dla, *pair) - idle) / (8 * ORDER**2)
        for pair in [("a.csv", "a.h5"), ("a.h5", "b.csv"), ("a.h5", "a.mat")]
    }
    print(shares)
    assert shares["a.csv", "a.h5"] < 0.5
    assert shares["a.h5", "b.csv"] < 0.5
    # A .mat file is gathered, which shows that the measurement would see it.
    assert shares["a.h5", "a.mat"] > 1
