/* Tridiagonalization in two stages, for eigenvalues alone. The first reduces the matrix to a band by matrix
 * products, a block column at a time. The band has O(n) entries, and the first rank finishes it. */
#include "dist/handles/region.h"
#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "ops/condensed/reduction.h"

typedef struct band_reducer {
    call *c;
    condensation problem;
    int64_t width;
    int32_t *row_indices, *col_indices;
    block x, y;           /* [V W] by local row, and [W V] by local column */
    block panel, sums;    /* whole block columns */
    block t, small, band; /* the first rank's; the band is seen as the square matrix */
} band_reducer;

/* The first rank gets the block column from its diagonal on, padded with zeros to at least two blocks. */
static block collect_panel(const band_reducer *b, int64_t first) {
    view a = b->problem.a;
    int64_t n = a.rows.length;
    block panel = block_reshape(b->panel, max64(n - first, 2 * b->width), b->width);
    view mine = view_spans(a, (span){first, n}, (span){first, min64(n, first + b->width)});
    dlai_block_fill(panel, 0);
    dlai_region_fill(region_strict(false), mine, 0);
    dlai_block_scatter_rows(view_local(mine), b->row_indices + axis_local(a.rows, first), first, true, panel);
    sum_to(members_of(b->problem.a), 0, panel);
    return panel;
}

/* Leaves V below the diagonal block, with its ones and zeros written out. */
static void factor_panel(const band_reducer *b, int64_t first, block panel) {
    block below = block_rows(panel, b->width, panel.rows);
    dlai_block_geqrt3(below, b->t);
    for (int64_t j = 0; j < min64(b->width, b->band.cols - first); j++) {
        int64_t count = min64(b->width + 1, b->band.rows - first - j);
        block column = block_part(panel, j, j, count, 1);
        block_copy(column, block_part(b->band, first + j, first + j, count, 1));
        block_copy(block_adjoint(column),
                   block_part(b->band, first + j, first + j, 1, min64(count, b->width)));
        dlai_block_fill(block_part(below, 0, j, j, 1), 0);
        dlai_block_set(below, j, j, 1);
    }
}

/* A V becomes W = A V T - V T^H V^H A V T / 2, with which the reflection is A - V W^H - W V^H. */
static void finish_product(const band_reducer *b, block v, block w) {
    block_trmm_right(UPPER, 1, b->t, w);
    dlai_block_gemm(1, block_adjoint(v), w, 0, b->small);
    dlai_block_trmm(LOWER, -0.5, block_adjoint(b->t), b->small);
    dlai_block_gemm(1, v, b->small, 1, w);
}

/* A = (I - V T V^H)^H A (I - V T V^H), from row and column `first` on. */
static void reflect(const band_reducer *b, int64_t first, block v) {
    comm members = members_of(b->problem.a);
    view a = b->problem.a;
    const int32_t *rows = b->row_indices + axis_local(a.rows, first);
    const int32_t *cols = b->col_indices + axis_local(a.cols, first);
    a = view_part(a, first, first, v.rows, v.rows);
    block x = block_rows(b->x, 0, axis_count(a.rows));
    block y = block_rows(b->y, 0, axis_count(a.cols));
    block v_rows = block_cols(x, 0, b->width), w_rows = block_cols(x, b->width, x.cols);
    block w_cols = block_cols(y, 0, b->width), v_cols = block_cols(y, b->width, y.cols);
    block w = block_reshape(b->sums, v.rows, b->width);
    dlai_block_gather_rows(v, rows, first, v_rows);
    dlai_block_gather_rows(v, cols, first, v_cols);
    dlai_block_fill(w_rows, 0);
    dlai_block_fill(w_cols, 0);
    dlai_block_fill(w, 0);
    dlai_multiply_region(b->c, region_triangle(true), EDGE_REAL_PARTS, 1, a, v_cols, w_rows);
    dlai_multiply_region(b->c, region_strict(false), EDGE_AS_STORED, 1, view_adjoint(a), v_rows, w_cols);
    dlai_block_scatter_rows(w_rows, rows, first, true, w);
    dlai_block_scatter_rows(w_cols, cols, first, true, w);
    sum_to(members, 0, w);
    if (members.rank == 0)
        finish_product(b, v, w);
    replicate(members, 0, w);
    dlai_block_gather_rows(w, rows, first, w_rows);
    dlai_block_gather_rows(w, cols, first, w_cols);
    update_lower(b->c, -1, x, block_adjoint(y), a);
}

static void run(const band_reducer *b) {
    comm members = members_of(b->problem.a);
    int64_t n = b->problem.a.rows.length;

    for (int64_t first = 0; first < n; first += b->width) {
        block panel = collect_panel(b, first);
        if (members.rank == 0)
            factor_panel(b, first, panel);
        replicate(members, 0, panel);
        if (first + b->width < n)
            reflect(b, first + b->width, block_rows(panel, b->width, n - first));
    }
    if (members.rank == 0)
        dlai_block_chase_bulges(b->band, b->width, b->problem.result.d, b->problem.result.e);
}

/* Column j holds rows j - width to j + 2 width, for the mirror image and the bulges. */
static block band_scratch(call *c, dla_type type, int64_t n, int64_t width) {
    char *data = dlai_call_zeros(c, (3 * width + 1) * n, type_size(type));
    return (block){type, data ? data + width * type_size(type) : NULL, n, n, 3 * width, false, false};
}

void dlai_tridiagonalize_in_stages(call *c, const condensation *problem) {
    RELEASE_ON_RETURN(c);
    view a = problem->a;
    int64_t width = a.cols.block;
    band_reducer b = {c, *problem, width, .row_indices = global_indices(c, a.rows)};
    b.col_indices = global_indices(c, a.cols);
    b.x = block_scratch(c, a.type, axis_count(a.rows), 2 * width);
    b.y = block_scratch(c, a.type, axis_count(a.cols), 2 * width);
    b.panel = block_scratch(c, a.type, a.rows.length + 2 * width, width);
    b.sums = block_scratch(c, a.type, a.rows.length, width);
    b.t = block_scratch(c, a.type, width, width);
    b.small = block_scratch(c, a.type, width, width);
    b.band = band_scratch(c, a.type, a.grid->group->all.rank == 0 ? a.rows.length : 0, width);
    if (call_runs(c))
        run(&b);
}
