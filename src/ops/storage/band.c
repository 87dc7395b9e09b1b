/* Band storage as a kind. */
#include "ops/band/band.h"
#include "dist/move/messages.h"
#include "dist/move/slab.h"
#include "ops/band/mirror.h"
#include "ops/shared/storage.h"

static void fill(const dla_matrix *a, dla_scalar off_diagonal, dla_scalar on_diagonal) {
    const band *b = matrix_band(a);
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_fill(p.entries, off_diagonal);
    dlai_block_fill(band_diagonal(b, 0, band_rows(b)), on_diagonal);
}

static int64_t row_length(const dla_matrix *a) {
    return min64(a->view.cols.length, matrix_band(a)->stored.rows);
}

static void allocate_like(call *c, dla_matrix *a, const dla_matrix *model, dla_type type) {
    const band *b = matrix_band(model);
    dlai_band_allocate(c, a, b->grid, type, b->n, b->lower, b->upper);
}

/* On one process, any view holds the part's rows, and the program's own then need no copy. */
static view vectors(call *c, const dla_matrix *a, dla_type type, int64_t rows, int64_t cols) {
    return c->comm.size == 1 ? view_scratch_on(c, a->view.grid, type, rows, cols)
                             : dlai_slab_view(c, matrix_band(a), type, cols);
}

static slab plan_slab(call *c, const dla_matrix *a) {
    return dlai_slab_plan(c, matrix_band(a), band_row_cut(matrix_band(a)));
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
static void compare_unpaired(const band *b, block zeros, double gaps[2]) {
    int64_t paired = min64(b->lower, b->upper);
    block rest = b->lower > b->upper ? block_rows(b->stored, b->upper + paired + 1, b->stored.rows)
                                     : block_rows(b->stored, 0, b->upper - paired);
    dlai_block_fill(zeros, 0);
    for (int64_t j = 0; j < rest.cols && rest.rows > 0; j++)
        dlai_block_compare(column_at(rest, j), zeros, gaps);
}

/* Only Cholesky gains from structure here, so nothing else is looked for. */
static survey survey_entries(call *c, const dla_matrix *a, double tolerance) {
    RELEASE_ON_RETURN(c);
    const band *b = matrix_band(a);
    comparison found = {.tolerance = tolerance};
    mirror m;
    dlai_mirror_plan(c, &m, b, compare, &found);
    block zeros = block_scratch(c, a->view.type, b->stored.rows, 1);
    if (call_prepares(c))
        return (survey){0};
    compare_unpaired(b, zeros, found.gaps);
    dlai_mirror_walk(&m, b, true);
    int32_t holds[2] = {found.gaps[1] <= tolerance, true};
    block main = band_diagonal(b, 0, band_rows(b));
    for (int64_t j = 0; j < main.cols && holds[0] && holds[1]; j++)
        holds[1] = creal(dlai_block_get(main, 0, j)) > 0;
    min_across(c->comm, block_of_indices(holds, 2));
    max_across(c->comm, block_of_doubles(found.gaps, 2));
    return (survey){
        .hermitian = holds[0], .positive_diagonal = holds[1], .gaps = {found.gaps[0], found.gaps[1]}};
}

static void store_conjugates(void *context, block entries, block images) {
    (void)context;
    block_copy(block_conjugate(entries), images);
}

/* Always Hermitian. The two may be cut differently, so the given triangle too arrives as a mirror image. */
static void complete(call *c, const dla_matrix *a, structure of_a, dla_matrix *whole) {
    const band *from = matrix_band(a);
    bool lower = of_a.shape.lower;
    int64_t width = lower ? from->lower : from->upper;
    dlai_band_allocate(c, whole, from->grid, from->stored.type, from->n, width, width);
    while (dlai_next_pass(c)) {
        const band *to = matrix_band(whole);
        mirror m;
        dlai_mirror_plan(c, &m, to, store_conjugates, NULL);
        if (call_prepares(c))
            continue;
        dlai_mirror_walk(&m, from, lower);
        dlai_mirror_walk(&m, to, !lower);
        dlai_block_make_real(band_diagonal(to, 0, band_rows(to)));
    }
}

/* Cholesky searches only after it has failed. */
static void scan(call *c, factoring *work) {
    if (work->f->kind == DLA_LU)
        dlai_band_check_finite(c, "the matrix", region_all(), work->original);
}

const storage_kind dlai_band_storage = {
    .fill = fill,
    .scale = dlai_band_scale,
    .check_finite = dlai_band_check_finite,
    .row_length = row_length,
    .allocate_like = allocate_like,
    .vectors = vectors,
    .plan_slab = plan_slab,
    .tally = dlai_band_tally,
    .weigh = dlai_band_weigh,
    .multiply = dlai_band_multiply,
    .add = dlai_band_add,
    .norm = dlai_band_norm,
    .survey = survey_entries,
    .complete = complete,
    .allocate_factors = dlai_band_factors_allocate,
    .scan = scan,
    .methods = {[DLA_LU] = &dlai_band_method, [DLA_CHOLESKY] = &dlai_band_method},
    .lack = "a band matrix takes only DLA_LU and DLA_CHOLESKY"};
