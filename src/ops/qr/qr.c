/* QR as a method: the checks and the scaling around both algorithms, the rank and the determinant. */
#include "ops/qr/qr.h"

#include "ops/lu/lu.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

typedef struct qr_job {
    job job;
    call *c;
    dla_factors *factors;
    bool has_extreme_entries;
    headroom room;
    job *algorithm;
    block diagonal;
} qr_job;

static void rescale_r(call *c, const headroom *room, const dla_factors *f) {
    view a = f->matrix.view;
    dlai_headroom_undo(room, region_triangle(false), a, f->pivots);
    int64_t i, j;
    if (dlai_find_not_finite(view_local(a), &i, &j))
        dlai_fail_at(&c->failure, DLA_ERR_RANGE, axis_global(a.rows, i), axis_global(a.cols, j),
                     "R overflows %s in column %" PRI_INDEX "; scale the matrix down", type_name(a.type),
                     axis_global(a.cols, j));
}

/* The diagonal is real, so all ranks compare exactly the same numbers. */
static int64_t numerical_rank(const dla_factors *f, block diagonal) {
    view a = f->matrix.view;
    double tolerance = f->options.has_tolerance
                           ? f->options.tolerance
                           : 2 * unit_roundoff(a.type) * (double)max64(a.rows.length, a.cols.length);
    int64_t rank = 0;
    while (rank < diagonal.rows && scalar_size(dlai_block_get(diagonal, rank, 0)) >
                                       tolerance * scalar_size(dlai_block_get(diagonal, 0, 0)))
        rank++;
    return rank;
}

static void factor(job *self) {
    qr_job *plan = (qr_job *)self;
    dla_factors *f = plan->factors;
    view a = f->matrix.view;
    order_reset(f->pivots, a.cols.length);
    dlai_headroom_make(&plan->room, a, plan->has_extreme_entries);
    job_run(plan->algorithm);
    if (plan->room.needed)
        rescale_r(plan->c, &plan->room, f);
    if (f->kind == DLA_QR_PIVOTED) {
        dlai_gather_diagonal(plan->c, a, plan->diagonal);
        f->rank = numerical_rank(f, plan->diagonal);
    }
}

job *dlai_qr_prepare_factor(call *c, dla_factors *f, deflation *rule) {
    view a = f->matrix.view;
    qr_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (qr_job){.job = {factor}, .c = c, .factors = f, .room = dlai_headroom_prepare(c, a.cols.length)};
    plan->algorithm = f->kind == DLA_QR
                          ? dlai_qr_prepare(c, a, f->scalars, "factor")
                          : dlai_pivoted_qr_prepare(c, a, f->scalars, f->pivots, &plan->room, rule);
    plan->diagonal = block_scratch(c, a.type, diagonal_length(a), 1);
    plan->has_extreme_entries = call_ok(c) && dlai_has_extreme_entries(region_all(), a);
    if (plan->has_extreme_entries)
        check_finite(c, "the matrix", a);
    return &plan->job;
}

static job *prepare_factor(call *c, dla_factors *f) {
    return dlai_qr_prepare_factor(c, f, NULL);
}

typedef struct determinant_job {
    job job;
    call *c;
    const dla_factors *factors;
    determinant *result;
    block diagonal;
    int32_t *order;
} determinant_job;

static double permutation_sign(const int32_t *permutation, int64_t n, int32_t *order) {
    double sign = 1;
    for (int64_t i = 0; i < n; i++)
        order[i] = permutation[i];
    for (int64_t i = 0; i < n; i++) {
        for (; order[i] != i; sign = -sign)
            order_swap(order, i, order[i]);
    }
    return sign;
}

/* A reflector's determinant is -tau / conj(tau), unless it is the identity. */
static void find_determinant(job *self) {
    determinant_job *plan = (determinant_job *)self;
    const dla_factors *f = plan->factors;
    int64_t n = plan->diagonal.rows;
    dlai_gather_diagonal(plan->c, f->matrix.view, plan->diagonal);
    determinant d = {0, f->kind == DLA_QR_PIVOTED ? permutation_sign(f->pivots, n, plan->order) : 1};
    for (int64_t i = 0; i < n; i++) {
        dla_scalar entry = dlai_block_get(plan->diagonal, i, 0);
        dla_scalar tau = dlai_block_get(f->scalars, i, 0);
        d.log_magnitude += log(cabs(entry));
        d.phase *= entry == 0 ? 0 : entry / cabs(entry) * (tau == 0 ? 1 : -tau / conj(tau));
    }
    *plan->result = d;
    dlai_comm_broadcast(plan->c->comm, 0, plan->result, sizeof d);
}

static job *prepare_determinant(call *c, const dla_factors *f, determinant *result) {
    int64_t n = f->scalars.rows;
    determinant_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan =
        (determinant_job){{find_determinant}, c, f, result, block_scratch(c, f->scalars.type, n, 1), NULL};
    plan->order = dlai_call_scratch(c, n, sizeof *plan->order);
    return &plan->job;
}

const factorization dlai_qr = {.prepare_factor = prepare_factor,
                               .prepare_solve = dlai_qr_prepare_solve,
                               .prepare_least_squares = dlai_qr_prepare_least_squares,
                               .prepare_determinant = prepare_determinant,
                               .check_independent = dlai_qr_check_independent};
const factorization dlai_qr_pivoted = {.prepare_factor = prepare_factor,
                                       .prepare_solve = dlai_qr_prepare_solve,
                                       .prepare_least_squares = dlai_qr_prepare_least_squares,
                                       .prepare_determinant = prepare_determinant};
