/* The Hessenberg and Schur forms. */
#include "ops/foreign/reductions.h"
#include "reflectors.h"
#include "scan.h"

#include <complex.h>
#include <string.h>
#include <sys/param.h>

bool serve_gehrd(request *r, void *arguments) {
    gehrd_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->n, *x->n);
    int64_t order = (int64_t)*x->high - *x->low + 1, size = dla_type_size(r->type);
    double entries = qr_entries(a, a) * MAX(0, *x->high) / MAX(1, *x->n);
    if (!accept_after_query(r, (work){SCHUR, {order, order, order}},
                            plain_workspace(r, &x->work, entries, x->info)))
        return false;
    char *tau = borrow_memory(r, *x->n, size);
    if (!tau || !has_room_to_grow(a) ||
        !has_succeeded(dlai_layer_gehrd(a->matrix, *x->low - 1, *x->high, tau + (*x->low - 1) * size)))
        return false;
    deal_out(a->axes[COLS], *x->n - 1, tau, size, x->tau);
    return true;
}

/* The Schur form of H's rows and columns from `start` up to `end`. The rest of H is triangular. Results grow
 * in copies, so that the call can be passed on until the last moment. */
typedef struct iteration {
    request *r;
    int n, start, end;
    const operand *h, *z; /* Z may be NULL */
    bool wants_form, starts_z;
    int z_start, z_end; /* the rows of Z that change */
    dla_matrix *new_h, *new_z, *rotation;
} iteration;

/* Sets a part of `to` to that of `from`, times the rotation on the right or its adjoint on the left. */
static bool rotate(const iteration *it, dla_side side, dla_matrix *from, dla_matrix *to, int start, int end) {
    int order = it->end - it->start;
    if (start >= end)
        return true;
    dla_matrix *parts[] = {from, to};
    for (int i = 0; i < 2; i++)
        parts[i] = side == DLA_RIGHT ? borrow_part(it->r, parts[i], start, it->start, end - start, order)
                                     : borrow_part(it->r, parts[i], it->start, start, order, end - start);
    return parts[0] && parts[1] &&
           has_computed(side == DLA_RIGHT
                            ? dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, parts[0], it->rotation, 0, parts[1])
                            : dla_gemm(DLA_CONJ_TRANS, DLA_NO_TRANS, 1, it->rotation, parts[0], 0, parts[1]));
}

/* What lies below the subdiagonal may be a reduction's reflectors. */
static bool find_form(iteration *it, dla_scalar *values) {
    request *r = it->r;
    int order = it->end - it->start;
    it->new_h = save(r, it->h);
    dla_matrix *below = it->new_h ? borrow_part(r, it->new_h, 1, 0, it->n - 1, it->n) : NULL;
    dla_matrix *middle = below ? borrow_part(r, it->new_h, it->start, it->start, order, order) : NULL;
    if (!middle || !has_succeeded(dla_keep_triangle(DLA_UPPER, below)))
        return false;
    if (it->z || (it->wants_form && order < it->n)) {
        if (!has_succeeded(dla_matrix_create_like(middle, DLA_DEFAULT_TYPE, &it->rotation)))
            return false;
        r->matrices[r->matrix_count++] = it->rotation;
    }
    for (int i = 0; i < it->n; i++)
        if ((i < it->start || i >= it->end) && !has_succeeded(dla_matrix_get(it->new_h, i, i, &values[i])))
            return false;
    return has_succeeded(dla_schur(middle, it->wants_form ? middle : NULL, it->rotation, values + it->start,
                                   NULL, NULL)) &&
           (!it->wants_form || (rotate(it, DLA_RIGHT, it->h->matrix, it->new_h, 0, it->start) &&
                                rotate(it, DLA_LEFT, it->h->matrix, it->new_h, it->end, it->n)));
}

static bool find_vectors(iteration *it) {
    int order = it->end - it->start;
    it->new_z = save(it->r, it->z);
    if (!it->new_z || !it->starts_z)
        return it->new_z && rotate(it, DLA_RIGHT, it->z->matrix, it->new_z, it->z_start, it->z_end);
    dla_matrix *middle = borrow_part(it->r, it->new_z, it->start, it->start, order, order);
    return middle && has_succeeded(dla_matrix_fill_identity(it->new_z)) &&
           has_succeeded(dla_redistribute(it->rotation, middle));
}

/* p?lahqr has no query, and p?hseqr's reads H and forgets most of what it has found illegal. */
static bool is_legal(const iteration *it, const schur_arguments *x, const operand *z) {
    bool by_letters = it->r->routine->family == HSEQR;
    axis rows = it->h->axes[ROWS], cols = it->h->axes[COLS];
    int blocks[] = {cols.block, z->axes[ROWS].block, z->axes[COLS].block};
    bool legal = it->start >= 0 && it->start < it->end && it->end <= it->n && z->context == it->h->context &&
                 rows.block >= (by_letters ? 6 : 5) &&
                 memcmp(blocks, (int[]){rows.block, rows.block, rows.block}, sizeof blocks) == 0;
    if (by_letters)
        return legal && is_one_of(x->job, "ES") && is_one_of(x->job_z, "NIV");
    return legal && rows.source == 0 && cols.source == 0 && z->axes[ROWS].source == 0 &&
           z->axes[COLS].source == 0 && (!it->z || (it->z_start >= 0 && it->z_end <= it->n));
}

bool serve_schur(request *r, void *arguments) {
    static const int one = 1;
    schur_arguments *x = arguments;
    bool by_letters = r->routine->family == HSEQR;
    submatrix given_z = {x->z, &one, &one, x->z_descriptor};
    iteration it = {r, *x->n, MAX(0, *x->low) - 1, *x->high,
                    .h = declare(r, (submatrix){x->h, &one, &one, x->h_descriptor}, *x->n, *x->n)};
    it.wants_form = by_letters ? is_one_of(x->job, "S") : *(const int *)x->job;
    it.starts_z = by_letters && is_one_of(x->job_z, "I");
    if (by_letters ? is_one_of(x->job_z, "IV") : *(const int *)x->job_z)
        it.z = declare(r, given_z, *x->n, *x->n);
    it.z_start = by_letters ? it.start : MAX(0, *x->low_z) - 1;
    it.z_end = by_letters ? it.end : *x->high_z;
    operand z = operand_describe(given_z, *x->n, *x->n);
    r->objection = r->objection || !is_legal(&it, x, &z);

    int64_t order = (int64_t)it.end - it.start;
    work w = {SCHUR, {order, order, order}};
    workspace room = {
        {{&x->work, r->type, by_letters ? it.n : 3LL * it.n}, {by_letters ? &x->iwork : NULL, DLA_I32, 1}},
        by_letters ? share_of_entries(r, it.n, it.n) : 0,
        x->info};
    if (!accept_without_query(r, w, room))
        return false;
    dla_scalar *values = borrow_memory(r, it.n, sizeof *values);
    if (!values || !find_form(&it, values) || (it.z && !find_vectors(&it)))
        return false;
    if (it.wants_form)
        restore(it.h, it.new_h);
    if (it.z)
        restore(it.z, it.new_z);
    store_numbers(values, it.n, r->type, x->values);
    for (int i = 0; x->imaginary_parts != ABSENT && i < it.n; i++)
        store_reals((double[]){cimag(values[i])}, 1, r->type,
                    (char *)x->imaginary_parts + i * dla_type_size(r->type));
    if (by_letters && *x->work.length > 0 && *x->iwork.length > 0) { /* the lengths to give next time */
        store_numbers(&(dla_scalar){*x->work.length}, 1, r->type, x->work.data);
        *(int *)x->iwork.data = *x->iwork.length;
    }
    *x->info = 0;
    return true;
}
