"""Matrix products."""

from ._errors import check
from ._progress import Watch
from ._types import ONE, ZERO
from ._view import View, to_layout
from .capi import lib

# C's products neither report nor stop, so a long one is cut along its inner dimension
# into slices of about so many multiply-adds on each rank.
SLICE_WORK = 1 << 34
NARROWEST_SLICE = 1536


def _add_product(a: View, b: View, beta: int, c: View, is_gram: bool) -> None:
    """C = A B + beta C; if B is A's transpose or adjoint, only its lower triangle."""
    scalar = ONE if beta else ZERO
    if not is_gram:
        check(lib.dla_gemm(a.op, b.op, ONE, a.handle, b.handle, scalar, c.handle))
    elif a.conjugated or b.conjugated:
        check(lib.dla_herk(lib.DLA_LOWER, a.op, 1, a.handle, beta, c.handle))
    else:
        check(lib.dla_syrk(lib.DLA_LOWER, a.op, ONE, a.handle, scalar, c.handle))


def multiply(a: View, b: View) -> View:
    a, b = a.with_op(), b.with_op()
    if not (a.is_dense or b.is_dense):
        raise TypeError("one factor of a product must be dense; see Matrix.todense()")
    layout = to_layout(None, a.on_device or b.on_device)
    is_gram = a.handle is b.handle and a.transposed != b.transposed
    c = View.zeros(a.grid, a.dtype, a.rows, b.cols, layout)
    inner = width = a.cols
    work = a.rows * b.cols * inner if a.is_dense and b.is_dense else 0
    with Watch(c.grid, work) as watch:
        slices = min(work // (SLICE_WORK * c.grid.size), inner // NARROWEST_SLICE)
        if slices > 1 and watch.is_active:
            width = inner // slices // NARROWEST_SLICE * NARROWEST_SLICE
        for start in range(0, inner, max(1, width)):
            if start:
                watch.report("multiply", start / inner)
                watch.agree()
            count = min(width, inner - start)
            left, right = (
                a.part(0, start, a.rows, count),
                b.part(start, 0, count, b.cols),
            )
            _add_product(left, right, int(start > 0), c, is_gram)
        if is_gram:
            mirror = a.op if a.transposed else b.op
            check(lib.dla_mirror_triangle(lib.DLA_LOWER, mirror, c.handle))
        if width < inner:
            watch.report("multiply", 1.0)
    return c
