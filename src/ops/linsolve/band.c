/* How dla_linsolve() reads a band matrix. */
#include "ops/band/band.h"
#include "ops/band/mirror.h"
#include "ops/linsolve/system.h"
#include "ops/shared/weights.h"

static weighting weights_at(weighting w, int64_t row, int64_t col) {
    return (weighting){w.rows ? w.rows + row : NULL, w.cols ? w.cols + col : NULL};
}

static double *from(double *numbers, int64_t start) {
    return numbers ? numbers + start : NULL;
}

static void tally_entries(const linear_system *s, tally kind, weighting w, double *first, double *second) {
    const band *b = matrix_band(s->band);
    double *const results[] = {first, second};
    for (int k = 0; k < 2; k++)
        dlai_block_fill(block_packed(DLA_F64, results[k], results[k] ? b->n : 0, 1), 0);
    for (span cols = band_cols(b), rows; cols.start < cols.end; cols.start++) {
        block column = band_column(b, cols.start, &rows);
        dlai_block_tally(kind, column, weights_at(w, rows.start, cols.start), from(first, rows.start),
                         from(second, kind == TALLY_ROW_SUMS ? rows.start : cols.start));
    }
    for (int k = 0; k < 2; k++)
        if (results[k])
            dlai_comm_allreduce(s->c->comm, reduction_of(kind), DLA_F64, results[k], b->n);
}

typedef struct comparison {
    double tolerance;
    double gaps[2];
} comparison;

static void compare(void *context, block entries, block images) {
    comparison *so_far = context;
    if (so_far->gaps[1] <= so_far->tolerance)
        dlai_block_compare(entries, images, so_far->gaps);
}

/* The diagonals whose mirror images lie outside the band. */
static double largest_unpaired(const band *b) {
    int64_t paired = min64(b->lower, b->upper);
    block rest = b->lower > b->upper ? block_rows(b->stored, b->upper + paired + 1, b->stored.rows)
                                     : block_rows(b->stored, 0, b->upper - paired);
    return block_is_empty(rest) ? 0 : dlai_block_largest_magnitude(rest);
}

/* Only Cholesky gains from structure here, so nothing else is looked for. */
static survey survey_entries(const linear_system *s, double tolerance) {
    const band *b = matrix_band(s->band);
    comparison found = {tolerance, {0, largest_unpaired(b)}};
    mirror *m = dlai_mirror_walk_prepare(s->c, b, compare, &found);
    if (!dlai_call_agree(s->c))
        return (survey){0};
    dlai_mirror_walk(m, b, true);
    int32_t holds[2] = {found.gaps[1] <= tolerance, true};
    block main = band_diagonal(b, 0, band_rows(b));
    for (int64_t j = 0; j < main.cols && holds[0] && holds[1]; j++)
        holds[1] = creal(dlai_block_get(main, 0, j)) > 0;
    dlai_comm_allreduce(s->c->comm, REDUCE_MIN, DLA_I32, holds, 2);
    return (survey){.hermitian = holds[0], .positive_diagonal = holds[1]};
}

/* Band factors have their own storage, so a matrix that needs no change needs no copy. */
static void load(const linear_system *s, weighting w, dla_type type, dla_matrix *copy) {
    const band *b = matrix_band(s->band);
    if (!w.rows && !w.cols && type == b->stored.type) {
        dlai_matrix_share(copy, s->band, s->a);
        return;
    }
    dlai_band_allocate(s->c, copy, b->grid, type, b->n, b->lower, b->upper);
    if (!dlai_call_agree(s->c))
        return;
    for (span cols = band_cols(b), rows; cols.start < cols.end; cols.start++) {
        block column = band_column(b, cols.start, &rows);
        dlai_block_weigh(column, weights_at(w, rows.start, cols.start), false,
                         band_column(matrix_band(copy), cols.start, &(span){0}));
    }
}

static job *prepare_subtraction(const linear_system *s, view x, view y) {
    return dlai_band_product_prepare(s->c, &(product){-1, 1, s->a, x, y}, matrix_band(s->band), true);
}

const storage_kind dlai_band_storage = {tally_entries, survey_entries, load, prepare_subtraction};
