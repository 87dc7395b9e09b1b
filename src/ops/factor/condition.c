#include "ops/factor/condition.h"

#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/factor/fronts.h"

/* diag(entries) / largest, where NULL entries are ones. */
typedef struct weights {
    const double *entries;
    double largest;
} weights;

static weights weights_of(const double *entries, int64_t count) {
    weights w = {entries, entries ? 0 : 1};
    for (int64_t i = 0; entries && i < count; i++)
        w.largest = fmax(w.largest, entries[i]);
    return w;
}

/* Returns whether the result is finite. */
static bool weigh_vector(block x, weights w, double scale) {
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
static double search(call *c, const dla_factors *f, dla_norm_kind kind, double norm, const weights sides[2]) {
    RELEASE_ON_RETURN(c);
    view a = f->matrix.view, column = view_scratch_on(c, a.grid, a.type, a.rows.length, 1);
    norm_search s = {.vectors = block_scratch(c, a.type, a.rows.length, 2)};
    s.signs = dlai_call_scratch(c, a.rows.length, sizeof *s.signs);
    if (call_prepares(c)) {
        dlai_solve(c, f, DLA_NO_TRANS, column, column);
        dlai_solve(c, f, DLA_CONJ_TRANS, column, column);
        return 0;
    }
    block x = column_at(s.vectors, 0);
    bool steering = c->comm.rank == 0;
    for (bool finite = true;;) {
        if (steering && finite)
            dlai_block_lacn2(&s);
        double state[2] = {finite ? s.wanted : 0, finite ? s.estimate : INFINITY};
        replicate(c->comm, 0, RECORD(state));
        if (state[0] == 0)
            return state[1];
        bool adjoint = (state[0] == 2) == (kind == DLA_NORM_ONE);
        if (steering)
            weigh_vector(x, sides[!adjoint], half_scale(norm));
        dlai_transfer(c, 1, endpoint_of_array(c, x, 0), 0, endpoint_on_grid(column));
        dlai_solve(c, f, adjoint ? DLA_CONJ_TRANS : DLA_NO_TRANS, column, column);
        dlai_transfer(c, 1, endpoint_on_grid(column), 0, endpoint_of_array(c, x, 0));
        finite = !steering || weigh_vector(x, sides[adjoint], 1);
    }
}

double dlai_estimate_inverse(call *c, const dla_factors *f, dla_norm_kind kind, double norm,
                             const double *left, const double *right) {
    int64_t n = f->matrix.view.rows.length;
    weights sides[2] = {weights_of(left, n), weights_of(right, n)};
    if (n == 0 || sides[0].largest == 0 || sides[1].largest == 0)
        return 0;
    return search(c, f, kind, norm, sides) * (sides[1].largest / half_scale(norm)) * sides[0].largest;
}

double dlai_estimate_rcond(call *c, const dla_factors *f, dla_norm_kind kind, double norm) {
    if (f->matrix.view.rows.length == 0 || norm == 0)
        return f->matrix.view.rows.length == 0;
    double scaled = search(c, f, kind, norm, (const weights[]){{NULL, 1}, {NULL, 1}});
    return scaled > 0 ? fmin(1, half_scale(norm) / norm / scaled) : 0;
}

dla_status dla_rcond(const dla_factors *factors, dla_norm_kind kind, double norm, double *rcond) {
    call c;

    if (dlai_call_begin_with_square(&c, __func__, factors) &&
        dlai_check_choice(&c, "kind", (int)kind, DLA_NORM_ONE, DLA_NORM_INF) &&
        dlai_check_scalar(&c, "norm", norm, DLA_F64) && dlai_check_pointer(&c, "rcond", rcond) &&
        !(norm >= 0))
        REFUSE(&c, "the norm is %g; it must be at least 0", norm);
    double found = 0;
    while (dlai_next_pass(&c))
        if (!factors_are_singular(factors))
            found = dlai_estimate_rcond(&c, factors, kind, norm);
    if (c.failure.status == DLA_ERR_SINGULAR &&
        rcond) /* QR finds a zero pivot only as it prepares to solve */
        call_forget_failure(&c);
    if (call_ok(&c))
        *rcond = found;
    return dlai_call_end(&c);
}
