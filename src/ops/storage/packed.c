/* Packed storage as a kind. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"

static void fill(const dla_matrix *a, dla_scalar off_diagonal, dla_scalar on_diagonal) {
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_fill(block_flat(p.entries), off_diagonal);
    for (int which = 0; which < 2; which++)
        dlai_fill_diagonal(dlai_packed_halves(a).part[which], on_diagonal);
}

static void scale(dla_scalar alpha, const dla_matrix *a) {
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_scale(alpha, block_flat(p.entries));
}

static void add(call *c, dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta,
                const dla_matrix *b) {
    halves from = halves_op(op, dlai_packed_halves(a)), to = dlai_packed_halves(b);
    if (is_mirrored(a->form) && from.lower != to.lower)
        from = halves_op(mirror_op(a->form), from);
    bool alike = a->form.kind == b->form.kind ||
                 (is_hermitian_in(a->view.type, a->form) && is_hermitian_in(b->view.type, b->form));
    if (!alike || from.lower != to.lower)
        REFUSE(c, "op(a) and b are packed with unlike structures");
    if (b->form.kind == STRUCTURE_HERMITIAN && (cimag(alpha) != 0 || cimag(beta) != 0))
        REFUSE(c, "alpha and beta must be real, so that b stays Hermitian");
    for (int which = 0; which < 2 && call_ok(c); which++)
        dlai_add(c, region_triangle(to.lower), alpha, from.part[which], beta, to.part[which]);
}

/* The region can only leave out the diagonal. */
static bool check_entries(call *c, const char *name, region r, const dla_matrix *a) {
    if (!has_outlier(region_all(), matrix_entries(a), 0, type_largest(a->view.type)))
        return call_ok(c);
    for (local_part p = {0}; matrix_next_part(a, &p);) {
        for (int64_t k = 0; k < p.entries.rows * p.entries.cols; k++) {
            int64_t row = p.rows.start + k % p.entries.rows, col = p.cols.start + k / p.entries.rows;
            dla_scalar entry = dlai_block_get(block_flat(p.entries), k, 0);
            if (!scalar_is_finite(entry) && (row != col || r.shift == 0))
                return dlai_fail_not_finite(c, name, row, col, entry);
        }
    }
    return call_ok(c);
}

static void allocate_like(call *c, dla_matrix *a, const dla_matrix *model, dla_type type) {
    view shape = model->view;
    shape.type = type;
    dlai_call_share(c, "type", type);
    if (dlai_check_element_type(c, type))
        dlai_packed_allocate(c, a, shape, model->form);
}

static view vectors(call *c, const dla_matrix *a, dla_type type, int64_t rows, int64_t cols) {
    return dlai_dense_storage.vectors(c, a, type, rows, cols);
}

typedef struct count {
    tally kind;
    weighting w;
    double *first, *second;
} count;

static const double *from(const double *weights, int64_t start) {
    return weights ? weights + start : NULL;
}

/* The entries are contiguous. A row is taken as a column where the tally allows, which is faster. */
static void count_run(count t, span rows, span cols, block entries) {
    if (t.kind != TALLY_ROW_SUMS && span_length(cols) > 1) {
        count_run((count){t.kind, {t.w.cols, t.w.rows}, t.second, t.first}, cols, rows, entries);
        return;
    }
    dlai_block_tally(t.kind, block_reshape(entries, span_length(rows), span_length(cols)),
                     (weighting){from(t.w.rows, rows.start), from(t.w.cols, cols.start)},
                     t.first ? t.first + rows.start : NULL,
                     t.second ? t.second + (t.kind == TALLY_ROW_SUMS ? rows : cols).start : NULL);
}

/* Counts the diagonal entry, which a part can have at either end, and returns the rest. */
static local_part count_diagonal(count t, structure form, local_part p) {
    bool first = p.rows.start == p.cols.start;
    block run = p.entries = block_flat(p.entries);
    if (!first && p.rows.end != p.cols.end)
        return p;
    span *along = span_length(p.cols) > 1 ? &p.cols : &p.rows;
    int64_t index = first ? along->start++ : --along->end;
    dla_scalar value = form.shape.unit ? 1 : dlai_block_get(run, first ? 0 : run.rows - 1, 0), room;
    block entry = block_packed(run.type, &room, 1, 1);
    dlai_block_set(entry, 0, 0, form.kind == STRUCTURE_HERMITIAN ? creal(value) : value);
    count_run(t, (span){index, index + 1}, (span){index, index + 1}, entry);
    p.entries = block_rows(run, first, run.rows - !first);
    return p;
}

static void count_all(call *c, count t, structure form, bool transposed, const dla_matrix *a) {
    int64_t n = a->view.rows.length;
    block results[] = {block_of_doubles(t.first, t.first ? n : 0),
                       block_of_doubles(t.second, t.second ? n : 0)};
    for (int i = 0; i < 2; i++)
        dlai_block_fill(results[i], 0);
    for (local_part p = {0}; matrix_next_part(a, &p);) {
        local_part rest = count_diagonal(t, form, p);
        if (is_mirrored(form) || !transposed)
            count_run(t, rest.rows, rest.cols, rest.entries);
        if (is_mirrored(form) || transposed)
            count_run(t, rest.cols, rest.rows, rest.entries);
    }
    for (int i = 0; i < 2; i++)
        if (results[i].rows > 0)
            reduce_across(c->comm, t.kind == TALLY_MAXIMA ? REDUCE_MAX : REDUCE_SUM, results[i]);
}

static void tally_entries(call *c, tally kind, const dla_matrix *a, weighting w, double *first,
                          double *second) {
    count_all(c, (count){kind, w, first, second}, a->form, false, a);
}

static void weigh_entries(const dla_matrix *source, weighting w, const dla_matrix *to) {
    for (local_part p = {0}, q = {0}; matrix_next_part(source, &p) && matrix_next_part(to, &q);)
        dlai_block_weigh(p.entries, (weighting){from(w.rows, p.rows.start), from(w.cols, p.cols.start)},
                         false, q.entries);
}

static void multiply(call *c, const dla_matrix *a, const product *p) {
    dlai_multiply_halves(c, p, a->form.kind, matrix_halves_as(a, p->a, a->form.shape.lower));
}

static double largest_sum(call *c, dla_norm_kind kind, structure of_a, const dla_matrix *a) {
    RELEASE_ON_RETURN(c);
    int64_t n = a->view.rows.length;
    double *sums = dlai_call_scratch(c, 2 * n, sizeof *sums);
    if (call_prepares(c))
        return 0;
    count_all(c, (count){TALLY_ROW_SUMS, .first = sums, .second = sums + n}, of_a, kind == DLA_NORM_ONE, a);
    return dlai_block_largest_magnitude(block_of_doubles(sums, n));
}

static double norm(call *c, dla_norm_kind kind, structure of_a, const dla_matrix *a) {
    of_a = of_a.kind == STRUCTURE_GENERAL ? a->form : of_a;
    if (kind == DLA_NORM_ONE || kind == DLA_NORM_INF)
        return largest_sum(c, kind, of_a, a);
    halves h = dlai_packed_halves(a);
    double parts[4] = {dlai_norm(c, kind, GENERAL, halves_side(h))};
    parts[1] = is_mirrored(of_a) ? parts[0] : 0;
    for (int which = 0; which < 2; which++)
        parts[2 + which] = dlai_norm(c, kind, of_a, halves_corner(h, which));
    double largest = dlai_block_largest_magnitude(block_of_doubles(parts, 4));
    if (kind == DLA_NORM_MAX || !isfinite(largest) || call_prepares(c))
        return largest;
    double whole = hypot(hypot(parts[0], parts[1]), hypot(parts[2], parts[3]));
    replicate(c->comm, 0, RECORD(whole));
    return whole;
}

/* Cholesky is the only method for a Hermitian matrix, so it is tried whatever the diagonal. */
static survey survey_entries(call *c, const dla_matrix *a, double tolerance) {
    (void)c, (void)tolerance;
    structure form = a->form;
    return (survey){.lower = !is_mirrored(form) && form.shape.lower,
                    .upper = !is_mirrored(form) && !form.shape.lower,
                    .symmetric = form.kind == STRUCTURE_SYMMETRIC,
                    .hermitian = is_hermitian_in(a->view.type, form),
                    .positive_diagonal = true};
}

static void complete(call *c, const dla_matrix *a, structure of_a, dla_matrix *whole) {
    dlai_check_stored_triangle(c, "a", a, of_a.shape.lower ? DLA_LOWER : DLA_UPPER);
    dlai_matrix_share(whole, a, a->view);
    whole->form = of_a;
    dlai_call_agree(c);
}

/* The factors see their matrix as triangular. */
static dla_factors *allocate_factors(call *c, const dla_matrix *a, dla_method kind,
                                     const dla_factor_options *options) {
    dla_factor_options chosen = options ? *options : (dla_factor_options){0};
    chosen.triangle = chosen.triangle ? chosen.triangle : dla_packed_triangle(a);
    dla_factors *f = dlai_factors_allocate(c, a, kind, &chosen);
    if (f && check_storage_takes(c, a, kind) && dlai_check_stored_triangle(c, "a", a, chosen.triangle) &&
        (kind != DLA_CHOLESKY || is_hermitian_in(a->view.type, a->form) ||
         REFUSE(c, "Cholesky needs a packed matrix that is Hermitian, or real and symmetric"))) {
        f->matrix.form.kind = STRUCTURE_TRIANGULAR;
        return f;
    }
    dla_factors_destroy(f);
    return NULL;
}

static void scan(call *c, factoring *work) {
    check_entries(c, "the matrix", region_all(), work->original);
}

const storage_kind dlai_packed_storage = {
    .fill = fill,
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
    .allocate_factors = allocate_factors,
    .scan = scan,
    .methods = {[DLA_CHOLESKY] = &dlai_cholesky, [DLA_TRIANGULAR] = &dlai_triangular},
    .lack = "a packed matrix is factored only as DLA_CHOLESKY or DLA_TRIANGULAR; dla_packed_to_dense() "
            "converts it",
    .factors_in_place = true};
