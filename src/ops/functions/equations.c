/* The method of Bartels and Stewart: in the bases of A's and B's Schur forms, the equation is triangular. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/functions/triangular.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"

typedef struct equation {
    call *c;
    bool discrete, lyapunov;
    view given[2];
    schur_form forms[2];
    view x;
} equation;

static const schur_form *form_of(const equation *e, bool of_b) {
    return &e->forms[of_b && !e->lyapunov];
}

static quasi_triangle triangle_of(const equation *e, bool of_b, bool adjoint) {
    const schur_form *f = form_of(e, of_b);
    return (quasi_triangle){adjoint != (of_b && e->lyapunov) ? view_adjoint(f->a) : f->a, f->values};
}

static dla_scalar value_of(const equation *e, bool of_b, int64_t i) {
    const schur_form *f = form_of(e, of_b);
    return (of_b && e->lyapunov ? conj(f->values[i].alpha) : f->values[i].alpha) * ldexp(1, f->exponents[0]);
}

/* What the forms' rounding errors do to the equation, where A and B have these sizes. */
static double noise_at(const equation *e, double of_a, double of_b) {
    const schur_form *a = form_of(e, false), *b = form_of(e, true);
    return ldexp(a->noise, a->exponents[0]) * (e->discrete ? of_b : 1) +
           ldexp(b->noise, b->exponents[0]) * (e->discrete ? of_a : 1);
}

/* The least |lambda + mu|, or |1 - lambda mu|, in rounding errors. The ranks share the pairs. */
static double least_gap(const equation *e) {
    double least = INFINITY, roundoff = unit_roundoff(e->x.type);
    for (int64_t i = e->c->comm.rank; i < e->x.rows.length; i += e->c->comm.size) {
        dla_scalar lambda = value_of(e, false, i);
        for (int64_t j = 0; j < e->x.cols.length; j++) {
            dla_scalar mu = value_of(e, true, j);
            double gap = scalar_size(e->discrete ? 1 - lambda * mu : lambda + mu);
            double noise = noise_at(e, scalar_size(lambda), scalar_size(mu)) +
                           roundoff * (e->discrete ? 1 : scalar_size(lambda));
            least = fmin(least, gap > 0 ? gap / noise : 0);
        }
    }
    return -largest_of_all(e->c->comm, -least);
}

/* A step. Ill-conditioned eigenvalues can hide a gap of zero, so this estimates the equation's least singular
 * value, in rounding errors, by an adjoint solve and a plain one. They leave its vector in X. */
static double separation(const equation *e) {
    call *c = e->c;
    const schur_form *a = form_of(e, false), *b = form_of(e, true);
    double noise = 2 * noise_at(e, ldexp(a->norms[0], a->exponents[0]), ldexp(b->norms[0], b->exponents[0]));
    if (call_runs(c))
        dlai_fill_random(&(dla_matrix){.view = e->x}, 1);
    double size = dlai_norm(c, DLA_NORM_FROBENIUS, GENERAL, e->x);
    for (int adjoint = 1; adjoint >= 0 && noise > 0; adjoint--) {
        view_scale(c, region_all(), 1 / size, e->x);
        view_scale(c, region_all(), noise, e->x);
        dlai_triangular_sylvester(c, e->discrete, triangle_of(e, false, adjoint),
                                  triangle_of(e, true, adjoint), e->x);
        size = dlai_norm(c, DLA_NORM_FROBENIUS, GENERAL, e->x);
        if (call_runs(c) && !(size > type_smallest(e->x.type) && isfinite(size)))
            break;
    }
    return noise > 0 ? 1 / size : INFINITY;
}

/* A step, into the balanced units or back. */
static void change_units(const equation *e, bool back) {
    const schur_form *a = form_of(e, false), *b = form_of(e, true);
    if (call_runs(e->c) && (a->is_scaled || b->is_scaled))
        dlai_weigh(e->x, (weighting){a->scales[back], b->scales[back == e->lyapunov]}, false, e->x);
}

/* A step that takes X into the forms' units and bases, or back. */
static void transform(const equation *e, bool back) {
    if (!back)
        change_units(e, false);
    dlai_change_basis(e->c, !back, form_of(e, false)->z, e->x, form_of(e, true)->z);
    if (back)
        change_units(e, true);
}

/* A step, from C to the solution in the forms' bases. */
static void solve_transformed(const equation *e) {
    transform(e, false);
    dlai_triangular_sylvester(e->c, e->discrete, triangle_of(e, false, false), triangle_of(e, true, false),
                              e->x);
}

/* A step: X becomes the equation's left-hand side. */
static void apply(const equation *e) {
    RELEASE_ON_RETURN(e->c);
    view b = e->lyapunov ? view_adjoint(e->given[0]) : e->given[1];
    view image = view_scratch(e->c, e->x, e->x.rows, e->x.cols);
    dlai_gemm(e->c, 1, e->given[0], e->x, 0, image);
    if (e->discrete) {
        dlai_gemm(e->c, -1, image, b, 1, e->x);
    } else {
        dlai_gemm(e->c, 1, e->x, b, 1, image);
        view_copy(e->c, image, e->x);
    }
}

/* A step: the relative error with which a solve finds X again, from its image under the given matrices. */
static double recovery_error(const equation *e) {
    RELEASE_ON_RETURN(e->c);
    view error = view_scratch(e->c, e->x, e->x.rows, e->x.cols);
    double size = dlai_norm(e->c, DLA_NORM_FROBENIUS, GENERAL, e->x);
    view_copy(e->c, e->x, error);
    transform(e, true);
    apply(e);
    solve_transformed(e);
    view_add(e->c, -1, e->x, 1, error);
    return dlai_norm(e->c, DLA_NORM_FROBENIUS, GENERAL, error) / size;
}

/* Finds the Schur forms in the given units, and returns whether the solution is unique. The forms' errors in
 * one direction can be sqrt(n) times less than their norm, or a few times more, so in that range the worst
 * direction is tried. */
static bool decompose(equation *e, bool scaling) {
    call *c = e->c;
    for (int i = 0; i <= !e->lyapunov; i++) {
        schur_form *f = &e->forms[i];
        dlai_schur_compute(f, e->given[i], (view){0}, scaling, e->lyapunov || i ? 0.8 : 0.45);
        while (dlai_next_pass(c))
            dlai_schur_store(f, false, f->a);
    }
    double margin = call_ok(c) ? least_gap(e) / 2 : 0, least = 0;
    double doubtful = 1 / sqrt((double)max64(e->x.rows.length, e->x.cols.length));
    if (margin > doubtful && margin < pow(unit_roundoff(e->x.type), -2.0 / 3)) {
        while (dlai_next_pass(c))
            least = separation(e);
        margin = least > 0 ? fmin(margin, least) : 0;
    }
    bool unique = margin > 1;
    while (margin > doubtful && margin <= 16 && dlai_next_pass(c))
        unique = recovery_error(e) < (margin > 1 ? 1.0 / 4 : 1.0 / 32);
    return unique;
}

/* A step. */
static void solve(const equation *e, const dla_matrix *given) {
    call *c = e->c;
    bool hermitian = e->lyapunov && dlai_dense_storage.survey(c, given, 0).hermitian;
    view_copy(c, given->view, e->x);
    solve_transformed(e);
    transform(e, true);
    if (hermitian ||
        (e->lyapunov && call_prepares(c))) { /* either triangle alone would leave a large residual */
        view spare = e->forms[0].a;
        view_add(c, 0.5, view_adjoint(e->x), 0, spare);
        view_add(c, 1, spare, 0.5, e->x);
    }
}

static void fail_unsolvable(const equation *e) {
    if (e->discrete &&
        form_of(e, false)->given_norms[0] * form_of(e, true)->given_norms[0] > type_largest(e->x.type))
        dlai_fail(&e->c->failure, DLA_ERR_RANGE, "the equation's products overflow %s", type_name(e->x.type));
    else
        dlai_fail(&e->c->failure, DLA_ERR_SINGULAR,
                  "there is no unique solution: to working precision, an eigenvalue of a %s of %s is %d",
                  e->discrete ? "times one" : "plus one", e->lyapunov ? "its adjoint" : "b", e->discrete);
}

/* Badly scaled matrices can make an equation look singular, so it is tried balanced before it is refused. */
static dla_status solve_equation(call *c, dla_equation kind, const dla_matrix *a, const dla_matrix *b,
                                 const dla_matrix *given, const dla_matrix *x) {
    if (!call_ok(c) || !dlai_check_choice(c, "kind", (int)kind, DLA_CONTINUOUS, DLA_DISCRETE))
        return call_refuse(c);
    view matrices[] = {a->view, (b ? b : a)->view};
    int64_t m = matrices[0].rows.length, n = matrices[1].rows.length;
    if (!dlai_check_square(c, "a", matrices[0]) || !dlai_check_square(c, "b", matrices[1]) ||
        !dlai_check_size(c, "c", given->view, m, n) || !dlai_check_size(c, "x", x->view, m, n) ||
        !check_finite(c, "a", matrices[0]) || !check_finite(c, "b", matrices[1]) ||
        !check_finite(c, "c", given->view))
        return call_refuse(c);
    equation e = {c, kind == DLA_DISCRETE, .lyapunov = !b, .given = {matrices[0], matrices[1]}};
    for (int i = 0; i <= !e.lyapunov; i++)
        e.forms[i] = dlai_schur_plan(c, matrices[i], false, FORM_AND_VECTORS);
    view like = form_of(&e, n > m)->a;
    e.x = view_scratch(c, like, axis_part(like.rows, 0, m), axis_part(like.cols, 0, n));
    dlai_stages_begin("equation");
    if (!decompose(&e, false) && call_ok(c) && !decompose(&e, true) && call_ok(c))
        fail_unsolvable(&e);
    while (dlai_next_pass(c)) {
        if (!call_begins_stage(c, 1))
            continue;
        solve(&e, given);
        dlai_deliver(c, "the solution", e.x, x);
    }
    return call_end_stages(c);
}

dla_status dla_sylvester(dla_equation kind, const dla_matrix *a, const dla_matrix *b, const dla_matrix *c,
                         dla_matrix *x) {
    call this;
    BEGIN_WITH(&this, {"a", a}, {"b", b}, {"c", c}, {"x", x});
    return solve_equation(&this, kind, a, b, c, x);
}

dla_status dla_lyapunov(dla_equation kind, const dla_matrix *a, const dla_matrix *c, dla_matrix *x) {
    call this;
    BEGIN_WITH(&this, {"a", a}, {"c", c}, {"x", x});
    return solve_equation(&this, kind, a, NULL, c, x);
}
