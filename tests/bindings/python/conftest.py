"""Every rank runs the same tests, with the same seeds.

With DLA_TEST_MEMORY=cuda, matrices are on the GPU unless a test says otherwise.
"""

import os
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from samples import DTYPES, Samples

import dla


def pytest_configure(config):
    assert dla.backend == os.environ.get("DLA_TEST_BACKEND", dla.backend)
    if os.environ.get("DLA_TEST_MEMORY") == "cuda":
        dla._view.DEVICES[None] = True


def pytest_runtest_logreport(report):
    """The other ranks may be waiting for this one."""
    if report.failed and dla.world.size > 1:
        print(report.longreprtext, file=sys.stderr)
        dla.abort(f"{report.nodeid} failed")


@pytest.fixture
def draw(request):
    seed = int(os.environ.get("DLA_TEST_SEED", 0))
    return Samples(
        np.random.default_rng([seed, zlib.crc32(request.node.name.encode())])
    )


@pytest.fixture
def on_host(monkeypatch):
    """For a test of `local`."""
    monkeypatch.setitem(dla._view.DEVICES, None, False)


@pytest.fixture(params=DTYPES)
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def folder():
    """One that all ranks share."""
    path = dla.world.broadcast(tempfile.mkdtemp() if dla.world.rank == 0 else None)
    yield Path(path)
    dla.world.barrier()
    if dla.world.rank == 0:
        shutil.rmtree(path)
