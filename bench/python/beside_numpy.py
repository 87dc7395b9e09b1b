"""Usage: beside_numpy.py [ROW...] [SIZE...]

Times dla on two ranks beside NumPy on two threads. The two sides take turns, each in
processes of its own, and every timed result has its residual checked.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import dla

LAUNCH = Path(__file__).parents[2] / "scripts" / "launch"
ROUNDS = 3
SECONDS_A_TURN = 2

# What is timed, given the module, A and b; and what must then be small beside A.
Row = tuple[Callable[[Any, Any, Any], Any], Callable[[Any, Any, Any], Any]]
SOLVE: Row = (
    lambda linalg, a, b: linalg.solve(a, b),
    lambda a, b, x: (a @ x - b) / np.linalg.norm(x),
)
ROWS: dict[str, Row] = {
    "solve": SOLVE,
    "solve-n": SOLVE,
    "eigh": (
        lambda linalg, a, b: linalg.eigh(a),
        lambda a, b, r: (np.tril(a) + np.tril(a, -1).T) @ r[1] - r[1] * r[0],
    ),
    "svd": (
        lambda linalg, a, b: linalg.svd(a),
        lambda a, b, r: (r[0] * r[1]) @ r[2] - a,
    ),
    "eig": (
        lambda linalg, a, b: linalg.eig(a),
        lambda a, b, r: a @ r[1] - r[1] * r[0],
    ),
}


def take_turn(side: str, name: str, n: int) -> None:
    work, residual = ROWS[name]
    a: Any = dla.random((n, n), seed=1)
    b: Any = dla.random((n, n) if name == "solve-n" else n, seed=2)
    if side != "matrix":
        a, b = a.gather(), b.gather()
    times: list[float] = []
    while sum(times) < SECONDS_A_TURN:
        dla.world.barrier()
        start = time.perf_counter()
        result = work(np.linalg if side == "numpy" else dla, a, b)
        times.append(dla.world.max(time.perf_counter() - start))
        error = np.linalg.norm(residual(a, b, result)) / np.linalg.norm(a)
        if not error < 30 * n * np.finfo(float).eps:
            raise ArithmeticError(f"{name} has the residual {error} on {side}")
    if dla.world.rank == 0:
        print(json.dumps(min(times)))


def seconds(side: str, name: str, n: int) -> float:
    command = [sys.executable, __file__, "--turn", side, name, str(n)]
    threads = {"OPENBLAS_NUM_THREADS": "2" if side == "numpy" else "1"}
    launcher = [] if side == "numpy" else [str(LAUNCH), "2"]
    output = subprocess.check_output(launcher + command, env=os.environ | threads)
    return float(json.loads(output))


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--turn"]:
        return take_turn(arguments[1], arguments[2], int(arguments[3]))
    sizes = [int(word) for word in arguments if word not in ROWS] or [2000, 4000]
    sides = "numpy", "matrix", "arrays"
    for n in sizes:
        for name in [word for word in arguments if word in ROWS] or ROWS:
            rounds = [[seconds(side, name, n) for side in sides] for _ in range(ROUNDS)]
            peer, matrix, arrays = np.min(rounds, axis=0)
            print(
                f"{name:8} n = {n}  NumPy {peer:.3f} s",
                f" Matrix {matrix:.3f} s, ratio {peer / matrix:.2f}",
                f" arrays {arrays:.3f} s, ratio {peer / arrays:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
