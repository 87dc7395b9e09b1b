/* Whether unpivoted factors can be solved with. For the columns' norms D, entry j of R^-H D e, with a random
 * e, is about the reciprocal of the least relative change to A's columns that makes column j depend on the
 * earlier ones. A wide matrix takes R's pseudo-inverse, and the same then goes for its rows. */
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/qr/column_norms.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/weights.h"

enum { PROBES = 8 };

void dlai_column_norms(call *c, region used, view r, double *norms, double *spare) {
    block mine = view_local(r);
    block_fetch(mine, TO_READ);
    double largest = type_largest(r.type);
    int64_t n = r.cols.length;
    dlai_block_fill(block_of_doubles(norms, n), 0);
    for (int64_t j = 0; j < mine.cols; j++) {
        block column = region_local_column(used, r, mine, j);
        norms[axis_global(r.cols, j)] = fmin(largest, dlai_block_nrm2(column));
    }
    dlai_combine_norms(c->comm, norms, spare, n);
    for (int64_t j = 0; j < n; j++)
        norms[j] = fmin(largest, norms[j]);
    replicate(c->comm, 0, block_of_doubles(norms, n));
}

typedef struct probing {
    view r, probes;
    double *norms, *sizes;
} probing;

/* D e, times the factor that it returns: R times a result that still passes must not overflow. */
static double make_probes(call *c, const probing *p) {
    int64_t n = p->r.cols.length;
    dlai_column_norms(c, region_triangle(false), p->r, p->norms, p->sizes);
    double u = unit_roundoff(p->r.type);
    double shrink = dlai_largest_of(p->norms, n) > type_largest(p->r.type) * u * u ? u * u : 1;
    dlai_block_scale(shrink, block_of_doubles(p->norms, n));
    dlai_fill_random(AS_MATRIX(p->probes), 1);
    dlai_weigh(p->probes, (weighting){p->norms, NULL}, false, p->probes);
    return shrink;
}

/* A step that sets the sizes of the results' rows. `z` is zeroed unless R is wide. */
static void probe(call *c, const probing *p, const row_factors *z) {
    RELEASE_ON_RETURN(c);
    int64_t m = p->r.rows.length, n = p->r.cols.length;
    view results = view_rows(p->probes, 0, m);
    double shrink = call_runs(c) ? make_probes(c, p) : 1;
    if (m < n) {
        dlai_reflect(c, DLA_CONJ_TRANS, z->packed, z->tau, p->probes);
        dlai_trsm(c, UPPER, view_rows(z->packed, 0, m), results);
    } else {
        dlai_trsm(c, LOWER, view_adjoint(p->r), results);
    }
    if (call_prepares(c))
        return;
    view_maxima(c, results, (weighting){z->room.needed ? z->room.scales : NULL, NULL}, p->sizes, NULL);
    for (int64_t i = 0; i < m; i++)
        p->sizes[i] /= shrink;
}

/* Errors of one sign belong to a few columns, such as constant ones, and average out in a dependence that is
 * spread over many, as a large square matrix's is. One more solve shows the largest share that a column has
 * in it. */
static double concentration(call *c, const probing *p) {
    RELEASE_ON_RETURN(c);
    int64_t n = p->r.cols.length;
    double *weights = dlai_call_scratch(c, n, sizeof *weights);
    dlai_trsm(c, UPPER, p->r, p->probes);
    if (call_prepares(c))
        return 1;
    view_maxima(c, p->probes, (weighting){p->norms, NULL}, weights, NULL);
    double largest = dlai_largest_of(weights, n), squares = 0;
    for (int64_t i = 0; i < n; i++)
        squares += (weights[i] / largest) * (weights[i] / largest);
    return fmin(1, sqrt(2 / squares));
}

void dlai_qr_check_independent(call *c, const dla_factors *f) {
    RELEASE_ON_RETURN(c);
    view a = factors_as_qr(f);
    row_factors z = f->rank < a.cols.length ? dlai_row_factors(c, f, DLA_NO_TRANS) : (row_factors){0};
    if (f->kind == DLA_QR_PIVOTED || c->agreed)
        return;
    int64_t steps = diagonal_length(a), n = a.cols.length;
    probing p = {view_rows(a, 0, steps), .probes = dlai_scratch_beside(c, a, n, PROBES)};
    p.norms = dlai_call_scratch(c, n, sizeof(double));
    p.sizes = dlai_call_scratch(c, n, sizeof(double));
    probe(c, &p, &z);
    bool wide = steps < a.cols.length;
    double noise = qr_noise(a.type, max64(a.rows.length, a.cols.length));
    if (!wide && (call_prepares(c) || dlai_largest_of(p.sizes, steps) * noise >= 1))
        noise = fmax(qr_noise(a.type, 0), noise * concentration(c, &p));
    for (int64_t step = 0; step < steps && call_runs(c) && call_ok(c); step++) {
        int64_t i = wide ? steps - 1 - step : step;
        if (p.sizes[i] * noise < 1)
            continue;
        if (wide)
            dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, i, i,
                         "the matrix is singular to working precision: its %s depend on each other; "
                         "DLA_QR_PIVOTED solves such a system",
                         f->kind == DLA_LQ ? "columns" : "rows");
        else
            dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, i, i,
                         "the matrix is singular to working precision: %s %" PRI_INDEX
                         " depends on the earlier ones; DLA_QR_PIVOTED solves such a system",
                         f->kind == DLA_LQ ? "row" : "column", i);
    }
    dlai_call_agree(c);
}
