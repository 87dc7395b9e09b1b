"""Runs the command in a temporary folder."""

import itertools
import json
import math
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

LAUNCH = Path(__file__).parents[2] / "scripts" / "launch"


class Command:
    def __init__(self, programs):
        self.programs = programs

    def line(self, *words, ranks=0, before=()):
        if ranks:
            return [LAUNCH, str(ranks), *before, self.programs / "dla", *words]
        return [*before, self.programs / "dla-serial", *words]

    def __call__(self, *words, ranks=0, before=(), status=0, **options):
        """Returns the JSON report."""
        line = self.line(*words, "--json", ranks=ranks, before=before)
        done = subprocess.run(line, capture_output=True, timeout=200, **options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *words, status=2, **options):
        return self(*words, status=status, **options)["error"]

    def read(self, name, *words, **options):
        """The matrix that the command finds in a file, without a warning."""
        assert "warning" not in self("convert", name, "read.npy", *words, **options)
        return np.load("read.npy")


def pytest_addoption(parser):
    parser.addoption("--programs", type=Path, help="the folder of dla and dla-serial")


def pytest_collection_modifyitems(items):
    """DLA_TEST_ROUNDS below 1 thins out each test's cases, from a shifting start."""
    step = math.floor(1 / min(1, float(os.environ.get("DLA_TEST_ROUNDS", 1))))
    tests = [
        list(cases)
        for _, cases in itertools.groupby(items, lambda item: item.originalname)
    ]
    items[:] = [
        case
        for i, cases in enumerate(tests)
        for case in cases[i % min(step, len(cases)) :: step]
    ]


@pytest.fixture
def dla(request, tmp_path, monkeypatch):
    command = Command(request.config.getoption("programs").resolve())
    monkeypatch.chdir(tmp_path)
    return command


@pytest.fixture
def draw():
    """Draws an array whose entries use all digits of their type."""
    random = np.random.default_rng(1)

    def array(shape, code="f8"):
        kind = np.dtype(code).kind
        if kind == "b":
            return random.random(shape) < 0.5
        if kind in "iu":
            count = np.prod(shape) * np.dtype(code).itemsize
            return np.frombuffer(random.bytes(count), code).reshape(shape)
        real, imaginary = random.standard_normal((2, *shape))
        return (real + 1j * imaginary if kind == "c" else real).astype(code)

    return array
