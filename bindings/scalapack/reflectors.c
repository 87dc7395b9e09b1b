/* QR and LQ, and their Q. */
#include "reflectors.h"

#include "scan.h"
#include <string.h>
#include <sys/param.h>

static bool holds(axis x, int index) {
    return held_before(x, x.start + index + 1) > held_before(x, x.start + index);
}

void deal_out(axis x, int count, const void *all, int64_t size, void *array) {
    for (int i = 0; i < count; i++)
        if (holds(x, i))
            memcpy((char *)array + held_before(x, x.start + i) * size, (const char *)all + i * size,
                   (size_t)size);
}

bool serve_qr(request *r, void *arguments) {
    qr_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->m, *x->n);
    bool pivots = r->routine->family == GEQPF, by_rows = r->routine->family == GELQF;
    double block = a->axes[ROWS].block;
    workspace room = plain_workspace(r, &x->work,
                                     pivots    ? 0
                                     : by_rows ? block * (block + (double)*x->n / r->place.procs[COLS])
                                               : qr_entries(a, a),
                                     x->info);
    room.demands[1] = (work_demand){&x->rwork, real_type(r->type), AS_QUERIED};
    if (!accept_after_query(r, qr_work(pivots || by_rows ? REFLECTORS : QR, *x->m, *x->n), room))
        return false;
    int count = MIN(*x->m, *x->n);
    int64_t size = dla_type_size(r->type);
    void *tau = borrow_memory(r, count, size);
    int *order = pivots ? borrow_memory(r, *x->n, sizeof *order) : NULL;
    dla_factors *factors;
    if (!tau || (pivots && !order) || !has_room_to_grow(a) ||
        !has_succeeded(dla_factor(a->matrix,
                                  pivots    ? DLA_QR_PIVOTED
                                  : by_rows ? DLA_LQ
                                            : DLA_QR,
                                  NULL, &factors)))
        return false;
    has_succeeded(dla_factors_unwrap(factors, DLA_AS_LAPACK, order, tau));
    dla_factors_destroy(factors);
    deal_out(a->axes[by_rows ? ROWS : COLS], count, tau, size, x->tau);
    for (int j = 0; pivots && j < *x->n; j++)
        order[j] += a->axes[COLS].start;
    if (pivots)
        deal_out(a->axes[COLS], *x->n, order, sizeof *order, x->pivots);
    return true;
}

/* The first `count` columns of the operand, as they are in `vectors`. Each TAU is taken from the process that
 * holds its diagonal entry. Returns NULL on all processes if it fails. */
static dla_factors *wrap_reflectors(request *r, const operand *a, dla_matrix *vectors, int count,
                                    const void *tau) {
    axis rows = a->axes[ROWS], cols = a->axes[COLS];
    int64_t size = dla_type_size(r->type);
    char *all = vectors ? borrow_memory(r, count, size) : NULL;
    dla_matrix *leading = all ? borrow_view(r, vectors, rows.count, count) : NULL;
    if (!leading)
        return NULL;
    for (int j = 0; j < count; j++)
        if (holds(rows, j) && holds(cols, j))
            memcpy(all + j * size, (const char *)tau + held_before(cols, cols.start + j) * size,
                   (size_t)size);
    MPI_Allreduce(MPI_IN_PLACE, all, (int)(count * size / 4), MPI_UINT32_T, MPI_BOR,
                  communicator_of(r->context));
    dla_factors *factors = NULL;
    has_succeeded(dla_factors_wrap(leading, DLA_QR, NULL, DLA_AS_LAPACK, NULL, all, -1, &factors));
    return factors;
}

bool serve_ungqr(request *r, void *arguments) {
    qr_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->m, *x->n);
    if (!accept_after_query(r, (work){REFLECTORS, {*x->m, *x->n, *x->k}},
                            plain_workspace(r, &x->work, qr_entries(a, a), x->info)) ||
        *x->k == 0 || !is_finite_triangle(a, DLA_LOWER, DLA_UNIT))
        return false;
    dla_factors *factors = wrap_reflectors(r, a, save(r, a), *x->k, x->tau);
    bool served = factors && has_computed(dla_qr_form_q(factors, a->matrix));
    dla_factors_destroy(factors);
    return served;
}

static operand *declare_beyond(request *r, submatrix given, const int skipped[2], int rows, int cols) {
    int row = (int)MIN(INT32_MAX, (int64_t)*given.row + skipped[ROWS]);
    int col = (int)MIN(INT32_MAX, (int64_t)*given.col + skipped[COLS]);
    return declare(r, (submatrix){given.data, &row, &col, given.descriptor}, rows, cols);
}

/* The reflectors of a Hessenberg reduction begin below A(ILO, ILO), and act on the indices after ILO. */
bool serve_unmqr(request *r, void *arguments) {
    unmqr_arguments *x = arguments;
    bool left = is_one_of(x->side, "L"), is_hessenberg = x->k == ABSENT;
    int skipped = is_hessenberg ? MAX(1, *x->low) : 0;
    int count = is_hessenberg ? MAX(0, *x->high) - skipped : *x->k;
    int m = is_hessenberg && left ? count : *x->m, n = is_hessenberg && !left ? count : *x->n;
    const operand *a =
        declare_beyond(r, x->a, (int[]){skipped, skipped - is_hessenberg}, left ? m : n, count);
    const operand *c = declare_beyond(r, x->c, (int[]){left * skipped, !left * skipped}, m, n);
    if (!accept_after_query(r, (work){REFLECTORS, {m, n, count}},
                            plain_workspace(r, &x->work, qr_entries(c, a), x->info)) ||
        !is_finite_triangle(a, DLA_LOWER, DLA_UNIT) || !is_finite(c))
        return false;
    dla_factors *factors = wrap_reflectors(r, a, a->matrix, count, x->tau);
    bool served = factors && has_computed(dla_qr_apply_q(factors, left ? DLA_LEFT : DLA_RIGHT,
                                                         op_named(x->op), c->matrix));
    dla_factors_destroy(factors);
    return served;
}
