#include "ops/factor/condition.h"

#include "dist/handles/operands.h"
#include "dist/move/transfer.h"

/* diag(entries) / largest, where NULL entries are ones. */
typedef struct weights {
    const double *entries;
    double largest;
} weights;

estimator dlai_estimator_prepare(call *c, const dla_factors *f) {
    view a = f->matrix.view;
    int64_t n = a.rows.length;
    estimator e = {.c = c, .column = dlai_default_scratch(c, a.grid, a.type, n, 1)};
    e.search.vectors = block_scratch(c, a.type, n, 2);
    e.search.signs = dlai_call_scratch(c, n, sizeof *e.search.signs);
    e.solves[0] = dlai_solve_prepare(c, f, DLA_NO_TRANS, e.column, e.column);
    e.solves[1] = dlai_solve_prepare(c, f, DLA_CONJ_TRANS, e.column, e.column);
    return e;
}

static weights weights_of(const double *entries, int64_t count) {
    weights w = {entries, entries ? 0 : 1};
    for (int64_t i = 0; entries && i < count; i++)
        w.largest = fmax(w.largest, entries[i]);
    return w;
}

/* Returns whether the result is finite. */
static bool weigh(block x, weights w, double scale) {
    bool finite = true;
    for (int64_t i = 0; i < x.rows; i++) {
        dla_scalar entry = dlai_block_get(x, i, 0);
        finite = finite && scalar_is_finite(entry);
        dlai_block_set(x, i, 0, entry * scale * (w.entries ? w.entries[i] / w.largest : 1));
    }
    return finite;
}

/* The solves get vectors of the size sqrt(norm), so that neither they nor their results leave the range. */
static double half_scale(double norm) {
    return norm > 0 && isfinite(norm) ? ldexp(1, ilogb(norm) / 2) : 1;
}

/* The estimate, times half_scale(norm) and over the two largest weights. */
static double search(const estimator *e, dla_norm_kind kind, double norm, const weights sides[2]) {
    call *c = e->c;
    norm_search s = e->search;
    block x = block_cols(s.vectors, 0, 1);
    bool steering = c->comm.rank == 0;
    for (bool finite = true;;) {
        if (steering && finite)
            dlai_block_lacn2(&s);
        double state[2] = {finite ? s.wanted : 0, finite ? s.estimate : INFINITY};
        dlai_comm_broadcast(c->comm, 0, state, sizeof state);
        if (state[0] == 0)
            return state[1];
        bool adjoint = (state[0] == 2) == (kind == DLA_NORM_ONE);
        if (steering)
            weigh(x, sides[!adjoint], half_scale(norm));
        dlai_transfer(c, 1, endpoint_of_array(c, x, 0), 0, endpoint_on_grid(e->column));
        job_run(e->solves[adjoint]);
        dlai_transfer(c, 1, endpoint_on_grid(e->column), 0, endpoint_of_array(c, x, 0));
        finite = !steering || weigh(x, sides[adjoint], 1);
    }
}

double dlai_estimate_inverse(const estimator *e, dla_norm_kind kind, double norm, const double *left,
                             const double *right) {
    int64_t n = e->column.rows.length;
    weights sides[2] = {weights_of(left, n), weights_of(right, n)};
    if (n == 0 || sides[0].largest == 0 || sides[1].largest == 0)
        return 0;
    return search(e, kind, norm, sides) * (sides[1].largest / half_scale(norm)) * sides[0].largest;
}

double dlai_estimate_rcond(const estimator *e, dla_norm_kind kind, double norm) {
    if (e->column.rows.length == 0 || norm == 0)
        return e->column.rows.length == 0;
    double scaled = search(e, kind, norm, (const weights[]){{NULL, 1}, {NULL, 1}});
    return scaled > 0 ? fmin(1, half_scale(norm) / norm / scaled) : 0;
}

dla_status dla_rcond(const dla_factors *factors, dla_norm_kind kind, double norm, double *rcond) {
    call c;
    estimator e = {0};
    if (dlai_call_begin_with_square(&c, __func__, factors) &&
        dlai_check_choice(&c, "kind", (int)kind, DLA_NORM_ONE, DLA_NORM_INF) &&
        dlai_check_scalar(&c, "norm", norm, DLA_F64) && dlai_check_pointer(&c, "rcond", rcond)) {
        if (!(norm >= 0))
            REFUSE(&c, "the norm is %g; it must be at least 0", norm);
        else if (!factors_are_singular(factors))
            e = dlai_estimator_prepare(&c, factors);
    }
    if (dlai_call_agree(&c)) {
        *rcond = e.c ? dlai_estimate_rcond(&e, kind, norm) : 0;
    } else if (c.failure.status == DLA_ERR_SINGULAR &&
               rcond) { /* QR finds a zero pivot only as it prepares to solve */
        c.failure.status = DLA_OK;
        *rcond = 0;
    }
    return dlai_call_end(&c);
}
