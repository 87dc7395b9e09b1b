/* The Hermitian eigenproblems and the SVD. dla keeps A, so ScaLAPACK can have a call that fails in any way.
 */
#include "ops/foreign/reductions.h"
#include "workspace.h"

#include <complex.h>
#include <dla/eigen.h>
#include <dla/svd.h>
#include <string.h>
#include <sys/param.h>

static dla_matrix *matrix_if_any(const operand *a) {
    return a ? a->matrix : NULL;
}

/* `vectors` is the leading term for them. */
static bool accept_with_room(request *r, work_kind kind, eigen_work *room, const int64_t least[3],
                             double vectors, int *info) {
    const operand *a = &r->operands[0];
    int n = a->axes[ROWS].count;
    return accept_after_query(r, (work){kind, {n, n, n}},
                              (workspace){{{&room->work, r->type, least[0]},
                                           {&room->rwork, real_type(r->type), least[1]},
                                           {&room->iwork, DLA_I32, least[2]}},
                                          MAX(vectors, panel_entries(a, a)),
                                          info});
}

bool serve_heev(request *r, void *arguments) {
    heevd_arguments *x = arguments;
    bool divides = r->routine->family == HEEVD;
    const operand *a = declare(r, x->a, *x->n, *x->n);
    const operand *z = divides || is_one_of(x->job, "V") ? declare(r, x->z, *x->n, *x->n) : NULL;
    /* p?heevd does not check LIWORK, and nothing at all if N is 0. */
    int64_t least[3] = {AS_QUERIED, AS_QUERIED, is_complex(r->type) ? 0 : AS_QUERIED};
    double vectors = z ? share_of_entries(r, *x->n, *x->n) : 0;
    if (*x->n == 0 || !accept_with_room(r, ALL_EIGENVALUES, &x->room, least, vectors, x->info))
        return false;
    double *values = borrow_memory(r, *x->n, sizeof *values);
    dla_eigh_options options = {.triangle = triangle_named(x->uplo)};
    if (!values || !has_succeeded(dla_eigh(a->matrix, values, matrix_if_any(z), &options, NULL)))
        return false;
    store_reals(values, *x->n, r->type, x->values);
    return true;
}

static int64_t largest_share(axis x, int length) {
    x.me = x.source;
    return held_before(x, length);
}

/* These drivers answer a query with the best lengths, and refuse only those below the documented minimum for
 * `count` vectors. */
static void find_least_room(const request *r, const expert_arguments *x, int count, int64_t least[3]) {
    axis rows = r->operands[0].axes[ROWS], cols = r->operands[0].axes[COLS];
    int64_t n = *x->n, nb = cols.block, procs = (int64_t)rows.procs * cols.procs;
    int nn = MAX(*x->n, MAX(cols.block, 2));
    int64_t np = largest_share(rows, x->form == ABSENT ? *x->n : nn);
    int64_t for_reduction = nb * (np + 1), for_vectors = 0;
    int64_t for_values = 5 * (int64_t)nn;
    if (count > 0) {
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

/* The number of eigenvalues asked for, or 0 for an interval. */
static int wanted_count(const expert_arguments *x) {
    if (!is_one_of(x->range, "I"))
        return is_one_of(x->range, "V") ? 0 : *x->n;
    return (int)MAX(0, MIN(*x->n, (int64_t)*x->last - *x->first + 1));
}

/* For an interval, ScaLAPACK finds as many vectors as fit every process's workspace, and sets INFO if there
 * are more. Collective. */
static int room_for_vectors(const request *r, const expert_arguments *x) {
    if (!is_one_of(x->range, "V"))
        return wanted_count(x);
    if (r->routine->family == HEEVR || r->overflow.length)
        return *x->n;
    int lacking = 0;
    for (; lacking < *x->n; lacking++) {
        int64_t least[3];
        find_least_room(r, x, *x->n - lacking, least);
        if (*x->room.work.length >= least[0] && (!is_complex(r->type) || *x->room.rwork.length >= least[1]))
            break;
    }
    keep_largest(r->context, &lacking, 1);
    return *x->n - lacking;
}

static dla_eigh_options options_for(const request *r, const expert_arguments *x) {
    dla_eigh_options options = {.triangle = triangle_named(x->uplo)};
    if (is_one_of(x->range, "I")) {
        options.subset = DLA_SUBSET_INDEX;
        options.first = *x->first - 1;
        options.count = wanted_count(x);
    } else if (is_one_of(x->range, "V")) {
        options.subset = DLA_SUBSET_INTERVAL;
        options.lower = creal(number_at(x->lower, real_type(r->type)));
        options.upper = creal(number_at(x->upper, real_type(r->type)));
    }
    return options;
}

/* dla's vectors all converge and are orthogonal, so there are no failures or clusters to list. */
static void describe_vectors(const request *r, const expert_arguments *x) {
    int64_t procs = (int64_t)r->place.procs[ROWS] * r->place.procs[COLS];
    *x->vectors_found = *x->found;
    if (x->failed == ABSENT)
        return;
    memset(x->failed, 0, (size_t)*x->found * sizeof *x->failed);
    memset(x->clusters, 0, 2 * (size_t)procs * sizeof *x->clusters);
    for (int64_t i = 0; i < procs; i++)
        store_reals((double[]){-1}, 1, r->type, (char *)x->gaps + i * dla_type_size(real_type(r->type)));
}

static bool solve_expertly(request *r, const expert_arguments *x, const dla_factors *b, const operand *z) {
    dla_eigh_options options = options_for(r, x);
    dla_matrix *a = r->operands[0].matrix;
    dla_matrix *vectors = z ? borrow_view(r, z->matrix, *x->n, room_for_vectors(r, x)) : NULL;
    double *values = borrow_memory(r, *x->n, sizeof *values);
    int64_t found;
    if (!values || (z && !vectors) ||
        !has_succeeded(b ? dla_eigh_factored((dla_eigh_form)*x->form, a, b, values, vectors, &options, &found)
                         : dla_eigh(a, values, vectors, &options, &found)))
        return false;
    *x->found = (int)found;
    store_reals(values, found, r->type, x->values);
    if (z)
        describe_vectors(r, x);
    return true;
}

/* B is left with its Cholesky factor. */
static bool solve_generalized(request *r, const expert_arguments *x, const operand *b, const operand *z) {
    const dla_matrix *saved = save(r, b);
    if (!saved)
        return false;
    dla_factors *factors;
    dla_factor_options options = {.triangle = triangle_named(x->uplo)};
    bool solved = has_succeeded(dla_factor(b->matrix, DLA_CHOLESKY, &options, &factors)) &&
                  solve_expertly(r, x, factors, z);
    dla_factors_destroy(factors);
    if (!solved)
        restore(b, saved);
    return solved;
}

bool serve_selection(request *r, void *arguments) {
    expert_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->n, *x->n);
    const operand *b = x->form == ABSENT ? NULL : declare(r, x->b, *x->n, *x->n);
    const operand *z = is_one_of(x->job, "V") ? declare(r, x->z, *x->n, *x->n) : NULL;
    /* p?heevr's are those for eigenvalues alone, without a panel. */
    int64_t least[3] = {(is_complex(r->type) ? 1 : 17) * (int64_t)*x->n + 2, 17LL * *x->n + 2, 12LL * *x->n};
    if (operand_has_layout(a) && r->routine->family != HEEVR)
        find_least_room(r, x, z ? wanted_count(x) : 0, least);
    /* p?hegvx finds this illegal only after its query. */
    r->objection = r->objection || (z && !operand_starts_a_block(z));
    work_kind kind = wanted_count(x) > *x->n / 2 ? ALL_EIGENVALUES : FEW_EIGENVALUES;
    double vectors = z ? share_of_entries(r, *x->n, is_one_of(x->range, "V") ? *x->n : wanted_count(x)) : 0;
    return accept_with_room(r, kind, &x->room, least, vectors, x->info) &&
           (b ? solve_generalized(r, x, b, z) : solve_expertly(r, x, NULL, z));
}

/* p?hengst needs no more than p?hegst, to which it turns unless it has the queried length. */
bool serve_hegst(request *r, void *arguments) {
    hegst_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->n, *x->n), *b = declare(r, x->b, *x->n, *x->n);
    work w = {REDUCTION, {*x->n, *x->n, *x->n}};
    workspace room = plain_workspace(r, &x->work, panel_entries(a, a), x->info);
    if (operand_has_layout(a))
        room.demands[0].least = a->axes[ROWS].block * MAX(3, largest_share(a->axes[ROWS], *x->n) + 1);
    if (!(x->work.length == ABSENT ? accept_after_empty_call(r, w, &x->n, x->info)
                                   : accept_after_query(r, w, room)))
        return false;
    store_reals((double[]){1}, 1, r->type, x->scale);
    return has_succeeded(
        dlai_layer_hegst((dla_eigh_form)*x->form, triangle_named(x->uplo), a->matrix, b->matrix));
}

bool serve_gesvd(request *r, void *arguments) {
    gesvd_arguments *x = arguments;
    int count = MIN(*x->m, *x->n);
    const operand *a = declare(r, x->a, *x->m, *x->n);
    const operand *u = is_one_of(x->job_u, "V") ? declare(r, x->u, *x->m, count) : NULL;
    const operand *vh = is_one_of(x->job_vh, "V") ? declare(r, x->vh, count, *x->n) : NULL;
    double vectors = share_of_entries(r, count, u ? *x->m : 0) + share_of_entries(r, count, vh ? *x->n : 0);
    if (!accept_after_query(r, (work){SINGULAR_VALUES, {*x->m, *x->n, count}},
                            plain_workspace(r, &x->work, MAX(vectors, panel_entries(a, a)), x->info)))
        return false;
    double *values = borrow_memory(r, count, sizeof *values);
    if (!values || !has_succeeded(dla_svd(a->matrix, values, matrix_if_any(u), matrix_if_any(vh))))
        return false;
    store_reals(values, count, r->type, x->values);
    return true;
}
