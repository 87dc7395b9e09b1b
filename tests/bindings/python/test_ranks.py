"""What happens on one rank has one outcome on all."""

import os
import signal
import threading
import time

import numpy as np
import pytest
from samples import RANK, SIZE, assert_close, assert_same

import dla

LAST = SIZE - 1
several_ranks = pytest.mark.skipif(SIZE == 1, reason="needs several ranks")


def fail_on_last(error):
    if RANK == LAST:
        raise error


def test_grids():
    world = dla.world
    assert world.sum(RANK + 1) == SIZE * (SIZE + 1) // 2
    assert_same(world.max([RANK, -0.5]), [LAST, -0.5])
    assert world.min(RANK) == 0 and world.broadcast({"of": RANK}, LAST) == {"of": LAST}
    assert world.reshape(1, 1).position == (None if RANK else (0, 0))
    half = world.split(RANK % 2)
    assert (half.rank, half.size) == (RANK // 2, (SIZE + 1 - RANK % 2) // 2)
    whole, part = dla.random((9, 9), seed=1), dla.zeros((9, 9), grid=half)
    dla.redistribute(whole.T, part.T)
    for _ in range(RANK % 2 + 1):
        part = part @ part
    dla.redistribute(None if RANK % 2 else part, whole)
    assert_close(whole, dla.matrix_power(dla.random((9, 9), seed=1), 2).gather())


def test_exceptions_in_callbacks():
    def entry(i, j):
        if i.size > 1:
            fail_on_last(KeyError("no such element"))
        return i

    with pytest.raises(KeyError, match="no such element") as caught:
        dla.fromfunction(entry, (40, 40), block=2)
    assert RANK == LAST or f"on rank {LAST}" in str(caught.value.__cause__)
    with pytest.raises(ZeroDivisionError):
        dla.schur(np.eye(3), sort=lambda w: fail_on_last(ZeroDivisionError()))
    a = dla.zeros((40, 40), block=2)
    with pytest.raises(IndexError), a.assembly() as patches:
        patches.add(0, 0, 1)
        patches.add(40 if RANK == LAST else 1, 0, 0)
    assert a[0, 0] == SIZE
    with pytest.raises(FloatingPointError), np.errstate(invalid="raise"):
        np.sqrt(-a)


@several_ranks
def test_exception_that_cannot_be_sent():
    class Local(Exception):
        pass

    with pytest.raises(dla.CallbackError, match="Local: words"):
        dla.fromfunction(lambda i: fail_on_last(Local("words")) or 0, 9)


@several_ranks
def test_arguments_that_differ():
    own = dla.ones((2 * SIZE * SIZE, 3), block=1)[2 * SIZE * RANK :][: 2 * SIZE]
    one_entry = np.eye(50)
    one_entry[20, 31] = RANK
    shuffled = np.arange(9.0)[[0, 1, 2, 4, 3, 5, 6, 7, 8] if RANK else slice(None)]
    for attempt in (
        lambda: dla.zeros(3 + RANK),
        lambda: dla.inv(one_entry),
        lambda: dla.ones(9) + shuffled,
        lambda: dla.ones(9) * -(RANK + 1),
        lambda: dla.diags([shuffled], [0]),
        lambda: own.gather(),
        lambda: own.__imul__(2),
        lambda: own.sum(),
        lambda: dla.ones(9)[[RANK, 0]],
    ):
        with pytest.raises(dla.ArgumentError, match="differs between ranks"):
            attempt()
    assert_same(dla.asarray(np.eye(3, 4, order="CF"[RANK % 2])), np.eye(3, 4))


def test_too_large():
    with pytest.raises(MemoryError):
        dla.zeros((10**8, 10**8))
    with pytest.raises(dla.UnsupportedError, match="limit"):
        dla.zeros(2**31)


def test_progress(capsys):
    a, heard = dla.random((400, 400)), []
    with dla.progress(lambda *report: heard.append(report)):
        dla.svd(a)
    assert len(heard) > 3 and heard == sorted(heard) and heard[-1] == ("svd", 1)
    with dla.progress():
        dla.factor(a)
    shown = capsys.readouterr().err
    assert shown == "" if RANK else shown.endswith("#] 100%\n")
    for function in (dla.eigvalsh, dla.inv, lambda a: dla.factor(a, "ldlt")):
        with pytest.raises(EOFError), dla.progress(lambda *_: fail_on_last(EOFError())):
            function(a)


@pytest.mark.parametrize("name", ["eigh", "svd", "eig"])
def test_ctrl_c_on_one_rank_cancels_all(name):
    """The timer's thread can only run if the call has released the GIL."""
    a, handler = dla.random((5000, 5000)), signal.getsignal(signal.SIGINT)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    start = time.process_time()
    a[:1000, :1000] @ a[:1000, 1000:2000]
    patience = 1.5 + 50 * dla.world.max(time.process_time() - start)
    start = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        if RANK == LAST:
            timer.start()
        getattr(dla, name)(a)
    assert time.process_time() - start < patience
    assert signal.getsignal(signal.SIGINT) is handler


def test_blocks_that_end_together():
    a, x = dla.random((50, 50), block=4), dla.ones(50)
    for round in range(10):
        timer = threading.Timer(
            0.02 + 0.001 * round, os.kill, (os.getpid(), signal.SIGINT)
        )
        with pytest.raises(KeyboardInterrupt), dla.world.together():
            if RANK == round % SIZE:
                timer.start()
            while True:
                dla.norm(a @ x - 2 * x)
        assert dla.norm(x, 1) == 50
    with pytest.raises(KeyError), dla.world.together():
        fail_on_last(KeyError())
        with dla.world.reshape(1).together():
            dla.inv(a)
    with dla.world.together():
        with pytest.raises(EOFError), dla.world.together():
            fail_on_last(EOFError())
        assert dla.world.sum(1) == SIZE


def test_other_threads_run_meanwhile():
    a, done, ticks = dla.random((900, 900)), threading.Event(), []

    def tick():
        while not done.wait(0.002):
            ticks.append(time.monotonic())

    thread = threading.Thread(target=tick)
    thread.start()
    start = time.monotonic()
    dla.eigh(a)
    end = time.monotonic()
    done.set()
    thread.join()
    assert (
        np.diff([start, *[t for t in ticks if start < t < end], end]).max()
        < (end - start) / 2
    )


def test_c_interface():
    lib, ffi = dla.capi.lib, dla.capi.ffi
    a, total = dla.eye(5, dtype=complex), ffi.new("dla_scalar *")
    assert (
        lib.dla_shift_diagonal((1, 2), a.handle) == lib.dla_trace(a.handle, total) == 0
    )
    assert (total.real, total.imag) == (10, 10)
    assert dla.__version__.startswith(
        f"{lib.DLA_VERSION_MAJOR}.{lib.DLA_VERSION_MINOR}."
    )
