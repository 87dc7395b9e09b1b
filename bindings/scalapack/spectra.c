/* The Hermitian eigenproblems and the SVD. */
#include "request.h"

#include <complex.h>
#include <dla/eigen.h>
#include <dla/svd.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { NOT_CONVERGED = 1, NO_EIGENVALUES = 8, NOT_DEFINITE = 16 };

static dla_matrix *matrix_if_any(const operand *a) {
    return a ? a->matrix : NULL;
}

/* Frees `values`. */
static void deliver(const request *r, bool valid, double *values, int64_t count, void *array) {
    for (int64_t i = 0; !valid && i < count; i++)
        values[i] = NAN;
    store_reals(values, count, r->type, array);
    free(values);
}

static bool accept_with_room(request *r, eigen_work *room, const int64_t least[3], int *info) {
    work_demand demands[] = {{&room->work, r->type, least[0]},
                             {&room->rwork, real_type(r->type), least[1]},
                             {&room->iwork, DLA_I32, least[2]}};
    return accept_after_query(r, demands, 3, info);
}

void serve_heevd(request *r, void *arguments) {
    heevd_arguments *x = arguments;
    operand *a = declare(r, x->a, *x->n, *x->n, READ);
    operand *z = declare(r, x->z, *x->n, *x->n, WRITTEN);
    /* p?heevd does not check LIWORK. */
    int64_t least[3] = {AS_QUERIED, AS_QUERIED, is_complex(r->type) ? 0 : AS_QUERIED};
    if (!accept_with_room(r, &x->room, least, x->info))
        return;
    double *values = zeroed(*x->n, sizeof *values);
    dla_eigh_options options = {.triangle = triangle_named(x->uplo)};
    dla_status status = dla_eigh(a->matrix, values, z->matrix, &options, NULL);
    spoil_unless(status, BOTH_TRIANGLES, z->matrix);
    deliver(r, status == DLA_OK, values, *x->n, x->values);
    *x->info = status == DLA_OK ? 0 : NOT_CONVERGED;
}

static int64_t largest_share(axis x, int length) {
    x.me = x.source;
    return held_before(x, length);
}

/* These drivers answer a query with the best lengths, and refuse only those below the documented minimum. */
static void find_least_room(const request *r, const expert_arguments *x, int64_t least[3]) {
    axis rows = r->operands[0].axes[ROWS], cols = r->operands[0].axes[COLS];
    int64_t n = *x->n, nb = cols.block, procs = (int64_t)rows.procs * cols.procs;
    int nn = MAX(*x->n, MAX(cols.block, 2));
    int64_t np = largest_share(rows, x->form == ABSENT ? *x->n : nn);
    int64_t for_reduction = nb * (np + 1), for_vectors = 0;
    int64_t for_values = 5 * (int64_t)nn;
    if (is_one_of(x->job, "V") && !is_one_of(x->range, "V")) {
        int count = is_one_of(x->range, "I") ? (int)MIN(n, (int64_t)*x->last - *x->first + 1) : *x->n;
        int64_t local_vectors = np * largest_share(cols, MAX(count, MAX(cols.block, 2)));
        for_reduction =
            is_complex(r->type) ? (np + largest_share(cols, nn) + nb) * nb : 2 * nb * nb + local_vectors;
        for_values = is_complex(r->type) ? MAX(for_values, local_vectors) : for_values;
        for_vectors = (count + procs - 1) / procs * nn;
    }
    least[0] = is_complex(r->type) ? n + MAX(for_reduction, 3)
                                   : 5 * n + MAX(for_values, for_reduction) + for_vectors;
    least[1] = 4 * n + for_values + for_vectors;
    least[2] = AS_QUERIED;
}

static dla_eigh_options options_for(const request *r, const expert_arguments *x) {
    dla_eigh_options options = {.triangle = triangle_named(x->uplo)};
    if (is_one_of(x->range, "I")) {
        options.subset = DLA_SUBSET_INDEX;
        options.first = *x->first - 1;
        options.count = *x->last - *x->first + 1;
    } else if (is_one_of(x->range, "V")) {
        options.subset = DLA_SUBSET_INTERVAL;
        options.lower = creal(shared_number(r->grid, x->lower, real_type(r->type)));
        options.upper = creal(shared_number(r->grid, x->upper, real_type(r->type)));
    }
    return options;
}

/* dla's vectors all converge and are orthogonal, so there are no failures or clusters to list. */
static void describe_vectors(const request *r, const expert_arguments *x) {
    size_t procs = (size_t)dla_grid_size(r->grid);
    *x->vectors_found = *x->found;
    memset(x->failed, 0, (size_t)*x->found * sizeof *x->failed);
    memset(x->clusters, 0, 2 * procs * sizeof *x->clusters);
    memset(x->gaps, 0, procs * (size_t)dla_type_size(real_type(r->type)));
}

static void solve_expertly(request *r, const expert_arguments *x, const dla_factors *b, const operand *z) {
    dla_eigh_options options = options_for(r, x);
    dla_matrix *a = r->operands[0].matrix;
    dla_matrix *vectors =
        z ? view_of(z->matrix, 0, 0, *x->n, options.subset == DLA_SUBSET_INDEX ? options.count : *x->n)
          : NULL;
    double *values = zeroed(*x->n, sizeof *values);
    int64_t found = 0;
    bool solved =
        succeeded(b ? dla_eigh_factored((dla_eigh_form)*x->form, a, b, values, vectors, &options, &found)
                    : dla_eigh(a, values, vectors, &options, &found));
    dla_matrix_destroy(vectors);
    *x->found = solved ? (int)found : 0;
    *x->info = solved ? 0 : NO_EIGENVALUES;
    deliver(r, solved, values, *x->found, x->values);
    if (z)
        describe_vectors(r, x);
}

void serve_heevx_or_hegvx(request *r, void *arguments) {
    expert_arguments *x = arguments;
    operand *a = declare(r, x->a, *x->n, *x->n, READ);
    operand *b = x->form == ABSENT ? NULL : declare(r, x->b, *x->n, *x->n, WRITTEN);
    operand *z = is_one_of(x->job, "V") ? declare(r, x->z, *x->n, *x->n, WRITTEN) : NULL;
    int64_t least[3] = {0};
    if (operand_is_legal(a))
        find_least_room(r, x, least);
    if (!accept_with_room(r, &x->room, least, x->info))
        return;
    dla_factors *factors = NULL;
    dla_factor_options options = {.triangle = triangle_named(x->uplo)};
    if (!b || succeeded(dla_factor(b->matrix, DLA_CHOLESKY, &options, &factors))) {
        solve_expertly(r, x, factors, z);
    } else {
        x->failed[0] = failed_order();
        *x->info = NOT_DEFINITE;
    }
    dla_factors_destroy(factors);
}

void serve_gesvd(request *r, void *arguments) {
    gesvd_arguments *x = arguments;
    int count = MIN(*x->m, *x->n);
    operand *a = declare(r, x->a, *x->m, *x->n, READ);
    operand *u = is_one_of(x->job_u, "V") ? declare(r, x->u, *x->m, count, WRITTEN) : NULL;
    operand *vh = is_one_of(x->job_vh, "V") ? declare(r, x->vh, count, *x->n, WRITTEN) : NULL;
    if (!accept_after_query(r, &(work_demand){&x->work, r->type, AS_QUERIED}, 1, x->info))
        return;
    double *values = zeroed(count, sizeof *values);
    dla_status status = dla_svd(a->matrix, values, matrix_if_any(u), matrix_if_any(vh));
    spoil_unless(status, BOTH_TRIANGLES, matrix_if_any(u));
    spoil_unless(status, BOTH_TRIANGLES, matrix_if_any(vh));
    deliver(r, status == DLA_OK, values, count, x->values);
    *x->info = status == DLA_OK ? 0 : NOT_CONVERGED;
}
