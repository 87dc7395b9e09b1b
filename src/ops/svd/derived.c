/* What follows from the SVD. */
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "ops/algorithms.h"
#include "ops/shared/scan.h"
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

static int64_t rank_of(const svd_solver *s, double tolerance) {
    int64_t rank = 0;
    while (rank < s->count && s->values[rank] > tolerance * s->values[0])
        rank++;
    return rank;
}

/* In a call whose arguments have been checked. */
static bool find_values(call *c, svd_solver *s, const dla_matrix *a) {
    if (call_ok(c))
        dlai_svd_prepare(c, s, a->view, -1, -1);
    return dlai_call_agree(c) && dlai_svd_run(s);
}

dla_status dla_numerical_rank(const dla_matrix *a, const dla_rank_options *options, int64_t *rank) {
    call c;
    svd_solver s;
    double tolerance = 0;
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_pointer(&c, "rank", rank))
        take_tolerance(&c, options, a->view, &tolerance);
    if (find_values(&c, &s, a))
        *rank = rank_of(&s, tolerance);
    return dlai_call_end(&c);
}

dla_status dla_spectral_norm(const dla_matrix *a, double *norm) {
    call c;
    svd_solver s;
    BEGIN_WITH(&c, {"a", a});
    dlai_check_pointer(&c, "norm", norm);
    if (find_values(&c, &s, a))
        *norm = s.count > 0 ? s.values[0] : 0;
    return dlai_call_end(&c);
}

dla_status dla_condition_number(const dla_matrix *a, double *condition) {
    call c;
    svd_solver s;
    BEGIN_WITH(&c, {"a", a});
    dlai_check_pointer(&c, "condition", condition);
    if (find_values(&c, &s, a))
        *condition = s.count == 0                ? 1
                     : s.values[s.count - 1] > 0 ? s.values[0] / s.values[s.count - 1]
                                                 : INFINITY;
    return dlai_call_end(&c);
}

/* X = V diag(values)^+ U^H B, where B may be the identity. */
typedef struct inversion {
    svd_solver svd;
    double tolerance;
    view coefficients; /* a row per singular value */
    block divisors;
    job *project, *expand;
} inversion;

static void prepare_inversion(call *c, inversion *v, view a, const dla_matrix *b, view x) {
    int64_t count = min64(a.rows.length, a.cols.length);
    dlai_svd_prepare(c, &v->svd, a, count, count);
    v->divisors = block_scratch(c, real_type_of(a.type), count, 1);
    view adjoint = view_op(DLA_CONJ_TRANS, v->svd.u);
    v->coefficients =
        b ? dlai_working_matrix(c, a.grid, a.type, count, x.cols.length) : view_transpose(v->svd.u);
    v->project = b ? dlai_gemm_prepare(c, &(product){1, 0, adjoint, b->view, v->coefficients}) : NULL;
    v->expand = dlai_gemm_prepare(c, &(product){1, 0, v->svd.v, b ? v->coefficients : adjoint, x});
}

static void invert(call *c, inversion *v, dla_matrix *x, int64_t *rank) {
    const svd_solver *s = &v->svd;
    if (!dlai_call_agree(c) || !dlai_svd_run(&v->svd))
        return;
    int64_t kept = rank_of(s, v->tolerance);
    if (kept > 0 && s->values[0] > type_largest(x->view.type)) {
        dlai_fail(&c->failure, DLA_ERR_RANGE, "the largest singular value overflows %s",
                  type_name(x->view.type));
        return;
    }
    if (v->project)
        job_run(v->project);
    for (int64_t i = 0; i < s->count; i++)
        dlai_block_set(v->divisors, i, 0, i < kept ? s->values[i] : 1);
    dlai_scale_rows(v->divisors, true, v->coefficients);
    dlai_block_fill(view_local(view_rows(v->coefficients, kept, s->count)), 0);
    dlai_note_write(view_local(x->view));
    job_run(v->expand);
    if (dlai_agree_on_range(c, "x", region_all(), x->view) && rank)
        *rank = kept;
}

dla_status dla_pseudo_inverse(const dla_matrix *a, dla_matrix *x, const dla_rank_options *options,
                              int64_t *rank) {
    call c;
    inversion v;
    if (BEGIN_WITH(&c, {"a", a}, {"x", x}) && take_tolerance(&c, options, a->view, &v.tolerance) &&
        dlai_check_size(&c, "x", x->view, a->view.cols.length, a->view.rows.length))
        prepare_inversion(&c, &v, a->view, NULL, x->view);
    invert(&c, &v, x, rank);
    return dlai_call_end(&c);
}

dla_status dla_svd_least_squares(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                                 const dla_rank_options *options, int64_t *rank) {
    call c;
    inversion v;
    if (BEGIN_WITH(&c, {"a", a}, {"b", b}, {"x", x}) && take_tolerance(&c, options, a->view, &v.tolerance) &&
        dlai_check_size(&c, "b", b->view, a->view.rows.length, b->view.cols.length) &&
        dlai_check_size(&c, "x", x->view, a->view.cols.length, b->view.cols.length) &&
        check_finite(&c, "b", b->view))
        prepare_inversion(&c, &v, a->view, b, x->view);
    invert(&c, &v, x, rank);
    return dlai_call_end(&c);
}
