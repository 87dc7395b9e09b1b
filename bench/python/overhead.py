"""Times calls on tiny matrices beside the C functions that they make.

C's time is by the library's own counters, so the rest includes cffi's.
"""

import time
from collections.abc import Callable
from functools import partial

import dla
from dla.capi import ffi, lib

CALLS = 2000


def microseconds(work: Callable[[], object]) -> tuple[float, float]:
    """In all, and in C."""
    lib.dla_counters_reset()
    start = time.perf_counter()
    for _ in range(CALLS):
        work()
    whole = time.perf_counter() - start
    counted = ffi.new("dla_counters *")
    lib.dla_counters_get(b"", counted)
    return 1e6 * whole / CALLS, 1e6 * (
        counted.compute_seconds + counted.wait_seconds
    ) / CALLS


def main() -> None:
    a, b = dla.random((4, 4), seed=1) + 4 * dla.eye(4), dla.ones(4)
    factors = dla.factor(a)
    rows: dict[str, Callable[[], object]] = {
        "a[1:, 1:]": lambda: a[1:, 1:],
        "a[1, 1]": lambda: a[1, 1],
        "a + a": lambda: a + a,
        "2 * a": lambda: 2 * a,
        "a @ b": lambda: a @ b,
        "gather": a.gather,
        "factors.solve": lambda: factors.solve(b),
        "solve": lambda: dla.solve(a, b),
        "lstsq": lambda: dla.lstsq(a, b),
    }
    for name in "norm factor inv det cholesky qr eigh eig svd schur expm".split():
        rows[name] = partial(getattr(dla, name), a)
    lib.dla_counters_enable(1)
    for name, work in rows.items():
        whole, in_c = min(microseconds(work) for _ in range(5))
        if dla.world.rank == 0:
            print(f"{name:14} {whole:6.1f} us, of which {whole - in_c:5.1f} above C")


if __name__ == "__main__":
    main()
