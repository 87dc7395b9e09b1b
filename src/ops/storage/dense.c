/* Dense storage as a kind. */
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"

static void fill(const dla_matrix *a, dla_scalar off_diagonal, dla_scalar on_diagonal) {
    dlai_block_fill(view_local(a->view), off_diagonal);
    dlai_fill_diagonal(a->view, on_diagonal);
}

static void scale(dla_scalar alpha, const dla_matrix *a) {
    dlai_block_scale(alpha, view_local(a->view));
}

static void add(call *c, dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta,
                const dla_matrix *b) {
    dlai_add(c, region_all(), alpha, view_op(op, a->view), beta, b->view);
}

static bool check_entries(call *c, const char *name, region r, const dla_matrix *a) {
    return dlai_check_finite_in(c, name, r, a->view);
}

static void allocate_like(call *c, dla_matrix *a, const dla_matrix *model, dla_type type) {
    dlai_matrix_allocate_like(c, a, model->view, type);
}

static view vectors(call *c, const dla_matrix *a, dla_type type, int64_t rows, int64_t cols) {
    return view_scratch_on(c, a->view.grid, type, rows, cols);
}

static void tally_entries(call *c, tally kind, const dla_matrix *a, weighting w, double *first,
                          double *second) {
    dlai_tally(c, kind, a->view, w, first, second);
}

static void weigh_entries(const dla_matrix *from, weighting w, const dla_matrix *to) {
    dlai_weigh(from->view, w, false, to->view);
}

static void multiply(call *c, const dla_matrix *a, const product *p) {
    (void)a;
    dlai_gemm(c, p->alpha, p->a, p->b, p->beta, p->c);
}

static double norm(call *c, dla_norm_kind kind, structure of_a, const dla_matrix *a) {
    return dlai_norm(c, kind, of_a, a->view);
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
    double *gaps = found->gaps;
    for (int64_t start = 0; start < n && fmin(gaps[0], gaps[1]) <= tolerance; start += buffer.cols) {
        span rows = {start, n};
        span cols = {start, min64(n, start + buffer.cols)};
        view strip = view_spans(a, rows, cols);
        view mirror = view_packed(strip, strip.rows, strip.cols, buffer);
        view_copy(c, view_spans(view_transpose(a), rows, cols), mirror);
        dlai_block_compare(view_local(strip), view_local(mirror), gaps);
        max_across(c->comm, block_of_doubles(gaps, 2));
    }
    found->symmetric = gaps[0] <= tolerance;
    found->hermitian = gaps[1] <= tolerance;
}

/* With an empty range, every entry but zero is an outlier. */
static survey survey_entries(call *c, const dla_matrix *matrix, double tolerance) {
    RELEASE_ON_RETURN(c);
    view a = matrix->view;
    block buffer =
        block_scratch(c, a.type, axis_count(a.rows), min64(a.cols.length, dlai_tuning.mirror_panel));
    dlai_transfer_prepare(c, a.type, a.type);
    if (call_prepares(c))
        return (survey){0};
    int32_t holds[3] = {!has_outlier(region_strict(false), a, 1, 0),
                        !has_outlier(region_strict(true), a, 1, 0), diagonal_is_positive_here(a)};
    min_across(c->comm, block_of_indices(holds, 3));
    survey found = {.lower = holds[0], .upper = holds[1], .positive_diagonal = holds[2]};
    compare_with_mirror(c, a, buffer, tolerance, &found);
    return found;
}

static void complete(call *c, const dla_matrix *a, structure of_a, dla_matrix *whole) {
    allocate_like(c, whole, a, a->view.type);
    while (dlai_next_pass(c)) {
        dlai_add(c, region_triangle(of_a.shape.lower), 1, a->view, 0, whole->view);
        if (is_mirrored(of_a))
            dlai_mirror(c, of_a, whole->view);
    }
}

static void scan(call *c, factoring *work) {
    view a = work->f->matrix.view;
    work->extreme = dlai_has_extreme_entries(factors_region(work->f), a);
    if (work->extreme)
        dlai_check_finite_in(c, "the matrix", factors_region(work->f), a);
}

const storage_kind dlai_dense_storage = {.fill = fill,
                                         .scale = scale,
                                         .check_finite = check_entries,
                                         .row_length = dla_matrix_cols,
                                         .allocate_like = allocate_like,
                                         .vectors = vectors,
                                         .tally = tally_entries,
                                         .weigh = weigh_entries,
                                         .multiply = multiply,
                                         .add = add,
                                         .norm = norm,
                                         .survey = survey_entries,
                                         .complete = complete,
                                         .allocate_factors = dlai_factors_allocate,
                                         .scan = scan,
                                         .methods = {[DLA_LU] = &dlai_lu,
                                                     [DLA_CHOLESKY] = &dlai_cholesky,
                                                     [DLA_CHOLESKY_PIVOTED] = &dlai_cholesky_pivoted,
                                                     [DLA_LDLT] = &dlai_ldl,
                                                     [DLA_LDLH] = &dlai_ldl,
                                                     [DLA_QR] = &dlai_qr,
                                                     [DLA_QR_PIVOTED] = &dlai_qr,
                                                     [DLA_TRIANGULAR] = &dlai_triangular,
                                                     [DLA_LQ] = &dlai_qr},
                                         .factors_in_place = true};
