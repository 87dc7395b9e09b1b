/* What follows from the SVD. */
#include "dist/handles/operands.h"
#include "ops/blas/blas.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"
#include "ops/svd/solver.h"

static bool take_tolerance(call *c, const dla_rank_options *options, view a, double *tolerance) {
    dla_rank_options o = options ? *options : (dla_rank_options){0};
    bool given = o.has_tolerance || o.tolerance != 0;
    *tolerance =
        given ? o.tolerance : (double)max64(a.rows.length, a.cols.length) * 2 * unit_roundoff(a.type);
    if (!(*tolerance >= 0 && isfinite(*tolerance)))
        return REFUSE(c, "the tolerance is %g; it must be finite and not negative", *tolerance);
    return dlai_check_reserved(c, "the options", o.reserved, sizeof o.reserved) &&
           dlai_check_scalar(c, "the tolerance", *tolerance, DLA_F64);
}

static int64_t rank_of(const svd *s, double tolerance) {
    int64_t rank = 0;
    while (rank < s->count && s->values[rank] > tolerance * s->values[0])
        rank++;
    return rank;
}

/* What the singular values alone tell. */
typedef struct summary {
    int64_t rank;
    double norm, condition;
} summary;

/* In a call whose other arguments have been checked. */
static bool summarize(call *c, const dla_matrix *a, double tolerance, summary *found) {
    *found = (summary){.condition = 1};
    if (call_ok(c))
        check_finite(c, "a", a->view);
    dlai_stages_begin("svd");
    for (svd s; dlai_next_pass(c);)
        if (dlai_svd(c, a->view, (svd_request){diagonal_length(a->view), -1, -1, NULL}, &s) && call_runs(c) &&
            s.count > 0)
            *found = (summary){rank_of(&s, tolerance), s.values[0],
                               s.values[s.count - 1] > 0 ? s.values[0] / s.values[s.count - 1] : INFINITY};
    return call_ok(c);
}

dla_status dla_numerical_rank(const dla_matrix *a, const dla_rank_options *options, int64_t *rank) {
    call c;
    summary found;
    double tolerance = 0;
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_pointer(&c, "rank", rank))
        take_tolerance(&c, options, a->view, &tolerance);
    if (summarize(&c, a, tolerance, &found))
        *rank = found.rank;
    return call_end_stages(&c);
}

dla_status dla_spectral_norm(const dla_matrix *a, double *norm) {
    call c;
    summary found;
    BEGIN_WITH(&c, {"a", a});
    dlai_check_pointer(&c, "norm", norm);
    if (summarize(&c, a, 0, &found))
        *norm = found.norm;
    return call_end_stages(&c);
}

dla_status dla_condition_number(const dla_matrix *a, double *condition) {
    call c;
    summary found;
    BEGIN_WITH(&c, {"a", a});
    dlai_check_pointer(&c, "condition", condition);
    if (summarize(&c, a, 0, &found))
        *condition = found.condition;
    return call_end_stages(&c);
}

static bool check_largest(call *c, const svd *s, dla_type type) {
    return s->values[0] <= type_largest(type) ||
           dlai_fail(&c->failure, DLA_ERR_RANGE, "the largest singular value overflows %s", type_name(type));
}

/* A step: X = V diag(values)^+ U^H B, where B may be NULL for the identity. Returns the rank. */
static int64_t apply_pseudo_inverse(call *c, const svd *s, double tolerance, const dla_matrix *b,
                                    dla_matrix *x) {
    dla_type type = x->view.type;
    int64_t kept = call_runs(c) ? rank_of(s, tolerance) : 0;
    if (kept > 0 && !check_largest(c, s, type))
        return 0;
    block divisors = block_scratch(c, real_type_of(type), call_runs(c) ? kept : s->count, 1);
    view coefficients =
        b ? view_scratch_on(c, s->u.grid, type, s->count, b->view.cols.length) : view_transpose(s->u);
    if (b)
        dlai_gemm(c, 1, view_adjoint(s->u), b->view, 0, coefficients);
    if (kept > 0) {
        dlai_block_convert(block_of_doubles(s->values, kept), divisors);
        dlai_scale_rows(divisors, true, view_rows(coefficients, 0, kept));
    }
    view_fill(c, region_all(), view_rows(coefficients, kept, s->count), 0);
    dlai_may_write(c, x);
    dlai_gemm(c, 1, s->v, b ? coefficients : view_adjoint(s->u), 0, x->view);
    dlai_agree_on_range(c, "x", region_all(), x->view);
    return kept;
}

static dla_status invert(call *c, const dla_matrix *a, const dla_matrix *b, dla_matrix *x, double tolerance,
                         int64_t *rank) {
    int64_t kept = 0;
    if (call_ok(c))
        check_finite(c, "a", a->view);
    dlai_stages_begin("svd");
    for (svd s; dlai_next_pass(c);)
        if (dlai_svd(c, a->view, thin_svd(a->view), &s))
            kept = apply_pseudo_inverse(c, &s, tolerance, b, x);
    if (call_ok(c) && rank)
        *rank = kept;
    return call_end_stages(c);
}

dla_status dla_pseudo_inverse(const dla_matrix *a, dla_matrix *x, const dla_rank_options *options,
                              int64_t *rank) {
    call c;
    double tolerance = 0;
    if (BEGIN_WITH(&c, {"a", a}, {"x", x}) && take_tolerance(&c, options, a->view, &tolerance))
        dlai_check_size(&c, "x", x->view, a->view.cols.length, a->view.rows.length);
    return invert(&c, a, NULL, x, tolerance, rank);
}

dla_status dla_svd_least_squares(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                                 const dla_rank_options *options, int64_t *rank) {
    call c;
    double tolerance = 0;
    if (BEGIN_WITH(&c, {"a", a}, {"b", b}, {"x", x}) && take_tolerance(&c, options, a->view, &tolerance) &&
        dlai_check_size(&c, "b", b->view, a->view.rows.length, b->view.cols.length) &&
        dlai_check_size(&c, "x", x->view, a->view.cols.length, b->view.cols.length))
        check_finite(&c, "b", b->view);
    return invert(&c, a, b, x, tolerance, rank);
}

/* A step: the unitary factor is U V^H, and H is V diag(values) V^H or U diag(values) U^H. */
static void form_polar_factors(call *c, const svd *s, dla_side h_side, dla_matrix *u, dla_matrix *h) {
    block weights = block_scratch(c, real_type_of(s->u.type), s->count, 1);
    if (h && call_runs(c) && s->count > 0) {
        if (!check_largest(c, s, s->u.type))
            return;
        dlai_block_convert(block_of_doubles(s->values, s->count), weights);
    }
    if (u && dlai_may_write(c, u))
        dlai_gemm(c, 1, s->u, view_adjoint(s->v), 0, u->view);
    if (h && dlai_may_write(c, h))
        dlai_density(c, h_side == DLA_RIGHT ? s->v : s->u, weights, true, h->view);
}

dla_status dla_polar(dla_side h_side, const dla_matrix *a, dla_matrix *u, dla_matrix *h) {
    call c;
    if (dlai_svd_begin(&c, __func__, a, (operand){"u", u}, (operand){"h", h}) &&
        dlai_check_choice(&c, "side", (int)h_side, DLA_LEFT, DLA_RIGHT) &&
        (!u || dlai_check_size(&c, "u", u->view, a->view.rows.length, a->view.cols.length)) && h) {
        int64_t order = (h_side == DLA_RIGHT ? a->view.cols : a->view.rows).length;
        dlai_check_size(&c, "h", h->view, order, order);
    }
    for (svd s; dlai_next_pass(&c);)
        if (dlai_svd(&c, a->view, thin_svd(a->view), &s))
            form_polar_factors(&c, &s, h_side, u, h);
    return call_end_stages(&c);
}
