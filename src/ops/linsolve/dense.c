/* How dla_linsolve() reads a dense matrix. */
#include "core/settings.h"
#include "dist/handles/region.h"
#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/linsolve/system.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/weights.h"

/* With an empty range, every entry but zero is an outlier. */
static bool is_zero_here(region r, view a) {
    block mine = view_local(a);
    for (int64_t j = 0; j < mine.cols; j++) {
        span rows = region_local_rows(r, a, j);
        block column = block_part(mine, rows.start, j, rows.end - rows.start, 1);
        if (!block_is_empty(column) && dlai_block_find_outlier(column, 0, 1, 0) == 0)
            return false;
    }
    return true;
}

static bool diagonal_is_positive_here(view a) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);)
        for (int64_t i = 0; i < entries.rows; i++)
            if (creal(dlai_block_get(entries, i, 0)) <= 0)
                return false;
    return true;
}

/* Strip by strip, so that a general matrix costs only the first. */
static void compare_with_mirror(call *c, view a, block buffer, double tolerance, survey *found) {
    int64_t n = a.rows.length;
    double gaps[2] = {0};
    for (int64_t start = 0; start < n && fmin(gaps[0], gaps[1]) <= tolerance; start += buffer.cols) {
        span rows = {start, n};
        span cols = {start, min64(n, start + buffer.cols)};
        view strip = view_spans(a, rows, cols);
        view mirror = view_packed(strip, strip.rows, strip.cols, buffer.data);
        view_copy(c, view_spans(view_transpose(a), rows, cols), mirror);
        dlai_block_compare(view_local(strip), view_local(mirror), gaps);
        dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_F64, gaps, 2);
    }
    found->symmetric = gaps[0] <= tolerance;
    found->hermitian = gaps[1] <= tolerance;
}

static void tally_entries(const linear_system *s, tally kind, weighting w, double *first, double *second) {
    dlai_tally(s->c, kind, s->a, w, first, second);
}

static survey survey_entries(const linear_system *s, double tolerance) {
    call *c = s->c;
    view a = s->a;
    block buffer =
        block_scratch(c, a.type, axis_count(a.rows), min64(a.cols.length, dlai_tuning.mirror_panel));
    dlai_transfer_prepare(c, a.type, a.type);
    if (!dlai_call_agree(c))
        return (survey){0};
    int32_t holds[3] = {is_zero_here(region_strict(false), a), is_zero_here(region_strict(true), a),
                        diagonal_is_positive_here(a)};
    dlai_comm_allreduce(c->comm, REDUCE_MIN, DLA_I32, holds, 3);
    survey found = {.lower = holds[0], .upper = holds[1], .positive_diagonal = holds[2]};
    compare_with_mirror(c, a, buffer, tolerance, &found);
    return found;
}

static void load(const linear_system *s, weighting w, dla_type type, dla_matrix *copy) {
    dlai_matrix_allocate_like(s->c, copy, s->a, type);
    if (dlai_call_agree(s->c))
        dlai_weigh(s->a, w, false, copy->view);
}

static job *prepare_subtraction(const linear_system *s, view x, view y) {
    return dlai_gemm_prepare(s->c, &(product){-1, 1, s->a, x, y});
}

const storage_kind dlai_dense_storage = {tally_entries, survey_entries, load, prepare_subtraction};
