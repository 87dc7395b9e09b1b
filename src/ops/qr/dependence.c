/* Whether unpivoted factors can be solved with. For the columns' norms D, entry j of R^-H D e, with a random
 * e, is about the reciprocal of the least relative change to A's columns that makes column j depend on the
 * earlier ones. A wide matrix takes R's pseudo-inverse, and the same then goes for its rows. */
#include "dist/handles/region.h"
#include "ops/algorithms.h"
#include "ops/qr/column_norms.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/weights.h"

enum { PROBES = 8 };

void dlai_column_norms_of_r(call *c, view r, double *norms, double *spare) {
    block mine = view_local(r);
    double largest = type_largest(r.type);
    int64_t n = r.cols.length;
    dlai_block_fill(block_packed(DLA_F64, norms, n, 1), 0);
    for (int64_t j = 0; j < mine.cols; j++) {
        block column = region_local_column(region_triangle(false), r, mine, j);
        norms[axis_global(r.cols, j)] = fmin(largest, dlai_block_nrm2(column));
    }
    dlai_combine_norms(c->comm, norms, spare, n);
    for (int64_t j = 0; j < n; j++)
        norms[j] = fmin(largest, norms[j]);
    dlai_comm_broadcast(c->comm, 0, norms, n * (int64_t)sizeof *norms);
}

typedef struct probing {
    view r, probes;
    row_factors z; /* of a wide matrix */
    job *by_z, *by_triangle, *by_r;
    double *norms, *sizes, *shares;
} probing;

static probing prepare(call *c, view r) {
    int64_t m = r.rows.length, n = r.cols.length;
    probing p = {r, dlai_scratch_beside(c, r, n, PROBES), .norms = dlai_call_scratch(c, n, sizeof(double))};
    p.sizes = dlai_call_scratch(c, n, sizeof(double));
    p.shares = dlai_call_scratch(c, n, sizeof(double));
    view t = view_op(DLA_CONJ_TRANS, r);
    if (m < n) {
        p.z = dlai_row_factors_prepare(c, t);
        p.by_z = dlai_reflect_prepare(
            c, &(reflection){p.z.packed, p.z.tau, DLA_LEFT, DLA_CONJ_TRANS, p.probes, false});
        t = view_rows(p.z.packed, 0, m);
    } else {
        p.by_r = dlai_trsm_prepare(c, &(triangular_system){1, {.lower = false}, r, p.probes});
    }
    p.by_triangle =
        dlai_trsm_prepare(c, &(triangular_system){1, {.lower = m == n}, t, view_rows(p.probes, 0, m)});
    return p;
}

/* Sets the sizes of the results' rows. */
static void probe(call *c, probing *p) {
    view results = view_rows(p->probes, 0, p->r.rows.length);
    dlai_column_norms_of_r(c, p->r, p->norms, p->sizes);
    /* R times a result that still passes must not overflow. */
    double u = unit_roundoff(p->r.type);
    double shrink = dlai_largest_of(p->norms, p->r.cols.length) > type_largest(p->r.type) * u * u ? u * u : 1;
    for (int64_t j = 0; j < p->r.cols.length; j++)
        p->norms[j] *= shrink;
    dlai_fill_random(p->probes, 1);
    dlai_weigh(p->probes, (weighting){p->norms, NULL}, false, p->probes);
    if (p->by_z) {
        dlai_row_factors_run(c, &p->z);
        job_run(p->by_z);
    }
    job_run(p->by_triangle);
    view_maxima(c, results, (weighting){p->z.room.needed ? p->z.room.scales : NULL, NULL}, p->sizes, NULL);
    for (int64_t i = 0; i < results.rows.length; i++)
        p->sizes[i] /= shrink;
}

/* Errors of one sign belong to a few columns, such as constant ones, and average out in a dependence that is
 * spread over many, as a large square matrix's is. One more solve shows the largest share that a column has
 * in it. */
static double concentration(call *c, const probing *p) {
    int64_t n = p->r.cols.length;
    job_run(p->by_r);
    view_maxima(c, p->probes, (weighting){p->norms, NULL}, p->shares, NULL);
    double largest = dlai_largest_of(p->shares, n), squares = 0;
    for (int64_t i = 0; i < n; i++)
        squares += (p->shares[i] / largest) * (p->shares[i] / largest);
    return fmin(1, sqrt(2 / squares));
}

void dlai_qr_check_independent(call *c, const dla_factors *f) {
    view a = f->matrix.view;
    int64_t steps = diagonal_length(a);
    probing p = prepare(c, view_rows(a, 0, steps));
    if (!dlai_call_agree(c))
        return;
    probe(c, &p);
    bool wide = steps < a.cols.length;
    double noise = qr_noise(a.type, max64(a.rows.length, a.cols.length));
    if (!wide && dlai_largest_of(p.sizes, steps) * noise >= 1)
        noise = fmax(qr_noise(a.type, 0), noise * concentration(c, &p));
    for (int64_t step = 0; step < steps && call_ok(c); step++) {
        int64_t i = wide ? steps - 1 - step : step;
        if (p.sizes[i] * noise < 1)
            continue;
        if (wide)
            dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, i, i,
                         "the matrix is singular to working precision: its rows depend on each other; "
                         "DLA_QR_PIVOTED solves such a system");
        else
            dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, i, i,
                         "the matrix is singular to working precision: column %" PRI_INDEX
                         " depends on the earlier ones; DLA_QR_PIVOTED solves such a system",
                         i);
    }
    dlai_call_agree(c);
}
