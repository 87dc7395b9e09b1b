/* Adding one view to a region of another. */
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"

/* The square that the diagonal crosses goes through the buffer, and the rest straight to its place. */
static void add_by_strips(call *c, region r, dla_scalar alpha, view from, dla_scalar beta, view to) {
    RELEASE_ON_RETURN(c);
    bool lower = r.kind == REGION_LOWER;
    int64_t count = to.rows.length, width = min64(dlai_tuning.mirror_panel, to.cols.length);
    block buffer = block_scratch(c, to.type, width, width);
    dlai_transfer_prepare(c, to.type, to.type);
    for (int64_t start = 0; start < to.cols.length && call_runs(c); start += width) {
        span cols = {start, min64(start + width, to.cols.length)};
        span some = region_rows(r, count, cols);
        span all = region_rows(r, count, lower ? (span){cols.end, cols.end} : (span){cols.start, cols.start});
        span crossed = lower ? (span){some.start, all.start} : (span){all.end, some.end};
        view_add(c, alpha, view_spans(from, all, cols), beta, view_spans(to, all, cols));
        view square = view_spans(to, crossed, cols);
        view copy = view_packed(square, square.rows, square.cols, buffer);
        view_copy(c, view_spans(from, crossed, cols), copy);
        region_add(region_from(r, crossed.start, cols.start), alpha, view_local(copy), beta, square);
    }
}

void dlai_add(call *c, region r, dla_scalar alpha, view from, dla_scalar beta, view to) {
    if (alpha == 0)
        view_scale(c, r, beta, to);
    else if (r.kind == REGION_ALL)
        view_add(c, alpha, from, beta, to);
    else if (!views_aligned(from, to) || from.transposed != to.transposed)
        add_by_strips(c, r, alpha, from, beta, to);
    else if (call_runs(c) && !(alpha == 1 && beta == 0 && views_identical(from, to)))
        region_add(r, alpha, view_local(from), beta, to);
}

void dlai_mirror(call *c, structure of_a, view a) {
    dlai_add(c, region_strict(!of_a.shape.lower), 1, structure_mirror(of_a, a), 0, a);
    if (of_a.kind == STRUCTURE_HERMITIAN)
        dlai_make_diagonal_real(c, a);
}
