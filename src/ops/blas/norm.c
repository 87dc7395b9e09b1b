/* Norms of general, symmetric and triangular matrices. */
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"
#include "ops/shared/storage.h"

typedef struct measurement {
    call *c;
    structure form;
    view a;      /* untransposed */
    block entry; /* a diagonal one, as it counts */
    double total, scale;
    double *by_row, *by_col; /* local sums; either may be NULL */
    double *by_index;        /* a symmetric matrix's, whole */
} measurement;

/* Takes entries from local (row, col) on, which `mirrored` says stand for the other triangle's too. */
typedef void visitor(measurement *s, block entries, int64_t row, int64_t col, bool mirrored);

static void visit_diagonal_entry(measurement *s, visitor *visit, int64_t local_col) {
    int64_t index = axis_global(s->a.cols, local_col);
    block stored;
    if (index >= s->a.rows.length || !view_holds(s->a, index, index, &stored))
        return;
    dla_scalar value = s->form.shape.unit ? 1 : dlai_block_get(stored, 0, 0);
    dlai_block_set(s->entry, 0, 0, s->form.kind == STRUCTURE_HERMITIAN ? creal(value) : value);
    visit(s, s->entry, axis_local(s->a.rows, index), local_col, false);
}

static void visit_entries(measurement *s, visitor *visit) {
    block mine = view_local(s->a);
    if (block_is_empty(mine))
        return;
    if (s->form.kind == STRUCTURE_GENERAL) {
        visit(s, mine, 0, 0, false);
        return;
    }
    for (int64_t j = 0; j < mine.cols; j++) {
        span rows = region_local_rows(region_strict(s->form.shape.lower), s->a, j);
        if (rows.start < rows.end)
            visit(s, block_part(mine, rows.start, j, span_length(rows), 1), rows.start, j,
                  is_mirrored(s->form));
        visit_diagonal_entry(s, visit, j);
    }
}

static double larger(double x, double y) {
    return x > y || isnan(x) ? x : y;
}

static void keep_largest(measurement *s, block entries, int64_t row, int64_t col, bool mirrored) {
    (void)row, (void)col, (void)mirrored;
    s->total = larger(s->total, dlai_block_largest_magnitude(entries));
}

static void add_squares(measurement *s, block entries, int64_t row, int64_t col, bool mirrored) {
    (void)row, (void)col;
    s->total += (1 + mirrored) * dlai_block_sum_squares(entries, s->scale);
}

static void add_magnitudes(measurement *s, block entries, int64_t row, int64_t col, bool mirrored) {

    if (s->by_col)
        dlai_block_sum_magnitudes(entries, false, s->by_col + col);
    if (mirrored || !s->by_col)
        dlai_block_sum_magnitudes(entries, true, s->by_row + row);
}

static double largest_entry(measurement *s) {
    s->total = 0;
    visit_entries(s, keep_largest);
    return largest_of_all(s->c->comm, s->total);
}

static double frobenius(measurement *s) {
    double largest = largest_entry(s);
    if (largest == 0 || !isfinite(largest))
        return largest;
    s->scale = scale_for_squares(largest);
    s->total = 0;
    visit_entries(s, add_squares);
    return sqrt(creal(sum_of_all(s->c->comm, s->total))) / s->scale;
}

static double largest_total(const measurement *s, comm peers, double *sums, int64_t count) {
    sum_to(peers, 0, block_of_doubles(sums, count));
    double largest = 0;
    for (int64_t i = 0; i < count && peers.rank == 0; i++)
        largest = larger(largest, sums[i]);
    return largest_of_all(s->c->comm, largest);
}

static void add_by_index(double *by_index, axis x, const double *sums) {
    for (int64_t i = 0, count = axis_count(x); i < count; i++)
        by_index[axis_global(x, i)] += sums[i];
}

static double largest_sum(measurement *s) {
    view a = s->a;
    visit_entries(s, add_magnitudes);
    if (!s->by_col)
        return largest_total(s, col_peers(a), s->by_row, axis_count(a.rows));
    if (!s->by_row)
        return largest_total(s, row_peers(a), s->by_col, axis_count(a.cols));
    add_by_index(s->by_index, a.rows, s->by_row);
    add_by_index(s->by_index, a.cols, s->by_col);
    return largest_total(s, s->c->comm, s->by_index, a.rows.length);
}

double dlai_norm(call *c, dla_norm_kind kind, structure of_a, view a) {
    RELEASE_ON_RETURN(c);
    measurement s = {c, of_a, a.transposed ? view_transpose(a) : a, .entry = block_scratch(c, a.type, 1, 1)};
    s.form.shape.lower = of_a.shape.lower != a.transposed;
    bool sums = kind == DLA_NORM_ONE || kind == DLA_NORM_INF, by_col = (kind == DLA_NORM_ONE) != a.transposed;
    if (sums && (by_col || is_mirrored(of_a)))
        s.by_col = dlai_call_zeros(c, axis_count(s.a.cols), sizeof(double));
    if (sums && (!by_col || is_mirrored(of_a)))
        s.by_row = dlai_call_zeros(c, axis_count(s.a.rows), sizeof(double));
    if (sums && is_mirrored(of_a))
        s.by_index = dlai_call_zeros(c, a.rows.length, sizeof(double));
    return call_prepares(c)       ? 0
           : sums                 ? largest_sum(&s)
           : kind == DLA_NORM_MAX ? largest_entry(&s)
                                  : frobenius(&s);
}

static dla_status measure(const char *name, dla_norm_kind kind, structure_kind form,
                          dla_triangle used_triangle, dla_diagonal diagonal, const dla_matrix *a,
                          double *norm) {
    call c;

    structure of_a = {form, {used_triangle == DLA_LOWER, diagonal == DLA_UNIT}};
    if (BEGIN_AS_WITH_ANY(&c, name, {"a", a}) && check_norm_kind(&c, kind) &&
        check_triangle(&c, used_triangle) && check_diagonal(&c, diagonal) &&
        dlai_check_pointer(&c, "norm", norm) &&
        (form == STRUCTURE_GENERAL || dlai_check_stored_triangle(&c, "a", a, used_triangle)) &&
        is_mirrored(of_a))
        dlai_check_square(&c, "a", a->view);
    double found = 0;
    while (dlai_next_pass(&c))
        found = storage_of(a)->norm(&c, kind, of_a, a);
    if (call_ok(&c))
        *norm = found;
    return dlai_call_end(&c);
}

dla_status dla_norm(dla_norm_kind kind, const dla_matrix *a, double *norm) {
    return measure(__func__, kind, STRUCTURE_GENERAL, DLA_LOWER, DLA_NON_UNIT, a, norm);
}

dla_status dla_norm_symmetric(dla_norm_kind kind, dla_triangle used_triangle, const dla_matrix *a,
                              double *norm) {
    return measure(__func__, kind, STRUCTURE_SYMMETRIC, used_triangle, DLA_NON_UNIT, a, norm);
}

dla_status dla_norm_hermitian(dla_norm_kind kind, dla_triangle used_triangle, const dla_matrix *a,
                              double *norm) {
    return measure(__func__, kind, STRUCTURE_HERMITIAN, used_triangle, DLA_NON_UNIT, a, norm);
}

dla_status dla_norm_triangular(dla_norm_kind kind, dla_triangle used_triangle, dla_diagonal diagonal,
                               const dla_matrix *a, double *norm) {
    return measure(__func__, kind, STRUCTURE_TRIANGULAR, used_triangle, diagonal, a, norm);
}

dla_status dla_nrm2(const dla_vector *x, double *norm) {
    call c;

    if (BEGIN_WITH(&c, VECTOR(x)))
        dlai_check_pointer(&c, "norm", norm);
    double found = 0;
    while (dlai_next_pass(&c))
        found = dlai_norm(&c, DLA_NORM_FROBENIUS, GENERAL, vector_column(x));
    if (call_ok(&c))
        *norm = found;
    return dlai_call_end(&c);
}
