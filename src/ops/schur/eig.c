/* The public eigensolvers for general matrices. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/schur/vectors.h"
#include "ops/shared/scan.h"
#include <stdlib.h>
#include <string.h>

typedef struct problem {
    call *c;
    const dla_matrix *a, *b;
    operand outputs[2];
    double *conditions;
    dla_eig_options options;
} problem;

static bool check_output(const problem *p, const operand *o, int64_t count) {
    call *c = p->c;
    view a = p->a->view;
    dla_type type = type_is_single(a.type) ? DLA_C64 : DLA_C128;
    if (!dlai_check_matrix(c, o->name, o->matrix) ||
        !dlai_call_admit(c, o->name, o->matrix->view.grid, false) ||
        !dlai_check_outside_epochs(c, (operand[]){*o, {0}}))
        return false;
    view v = o->matrix->view;
    dlai_share_view(c, o->name, v);
    if (v.type != type)
        return REFUSE(c, "%s is %s; the eigenvectors of a %s matrix need %s", o->name, type_name(v.type),
                      type_name(a.type), type_name(type));
    return dlai_check_size(c, o->name, v, a.rows.length, max64(count, v.cols.length)) &&
           dlai_check_apart(c, "a", view_local(a), o->name, view_local(v)) &&
           (!p->b || dlai_check_apart(c, "b", view_local(p->b->view), o->name, view_local(v)));
}

static bool check_options(call *c, dla_eig_options *o, int64_t n) {
    dla_scalar target = make_scalar(o->target_real, o->target_imaginary);
    if (!dlai_check_reserved(c, "the options", o->reserved, sizeof o->reserved) ||
        !dlai_check_choice(c, "the order", (int)o->order, DLA_BY_REAL_PART, DLA_BY_DISTANCE) ||
        !dlai_check_scalar(c, "the target", target, DLA_C128))
        return false;
    dlai_call_share(c, "descending", o->descending != 0);
    dlai_call_share(c, "no_balancing", o->no_balancing != 0);
    dlai_call_share_position(c, "first", o->first);
    dlai_call_share(c, "count", o->count);
    if (!scalar_is_finite(target))
        return REFUSE(c, "the target is not finite");
    if (target != 0 && o->order != DLA_BY_DISTANCE)
        return REFUSE(c, "a target is set, but the order is not DLA_BY_DISTANCE");
    if (o->first < 0 || o->first > n)
        return REFUSE(c, "first is %" PRI_INDEX ", and the matrix has %" PRId64 " eigenvalues", o->first, n);
    if (o->count < 0 || o->count > n - o->first)
        return REFUSE(
            c, "%" PRId64 " eigenvalues from number %" PRI_INDEX " on are not among the matrix's %" PRId64,
            o->count, o->first, n);
    o->count = o->count ? o->count : n - o->first;
    return true;
}

static bool check_problem(problem *p) {
    call *c = p->c;
    view a = p->a->view;
    const dla_matrix *left = p->outputs[LEFT_VECTORS].matrix, *right = p->outputs[RIGHT_VECTORS].matrix;
    dlai_call_share(c, "which results are NULL", !left + 2 * !right + 4 * !p->conditions);
    return dlai_check_square(c, "a", a) &&
           (!p->b || dlai_check_size(c, "b", p->b->view, a.rows.length, a.rows.length)) &&
           check_options(c, &p->options, a.rows.length) &&
           (!left || check_output(p, &p->outputs[LEFT_VECTORS], p->options.count)) &&
           (!right || check_output(p, &p->outputs[RIGHT_VECTORS], p->options.count)) &&
           (!left || !right ||
            dlai_check_apart(c, "left", view_local(left->view), "right", view_local(right->view))) &&
           check_finite(c, "a", a) && (!p->b || check_finite(c, "b", p->b->view));
}

enum { KEYS = 5 };

typedef struct ranked {
    long double keys[KEYS]; /* the last is its row */
} ranked;

static int compare_keys(const void *first, const void *second) {
    const long double *x = ((const ranked *)first)->keys, *y = ((const ranked *)second)->keys;
    for (int i = 0; i < KEYS; i++)
        if (x[i] != y[i])
            return x[i] < y[i] ? -1 : 1;
    return 0;
}

static ranked rank_of(const schur_form *f, const dla_eig_options *o, int64_t row) {
    eigenvalue v = f->values[row];
    if (v.beta == 0)
        return (ranked){{1 + (v.alpha == 0), [KEYS - 1] = row}};
    long double _Complex value = v.alpha * (ldexpl(1, f->exponents[0] - f->exponents[1]) / v.beta);
    long double sign = o->descending ? -1 : 1;
    long double key = o->order == DLA_BY_DISTANCE
                          ? cabsl(value - make_scalar(o->target_real, o->target_imaginary))
                      : o->order == DLA_BY_IMAGINARY_PART ? cimagl(value)
                                                          : creall(value);
    return (ranked){{0, sign * key, sign * creall(value), sign * cimagl(value), row}};
}

/* Rows of the Schur form. */
typedef struct selection {
    ranked *ranks;
    int32_t *sorted;
    int32_t *chosen; /* in their own order */
    int32_t *places; /* where the vectors stand among those, in the sorted order */
    int32_t *lists;
    double *conditions;
    bool *flawed; /* the balanced vectors, and then those that replace them */
} selection;

static selection selection_scratch(call *c, int64_t n, int64_t count) {
    selection s = {.ranks = dlai_call_scratch(c, n, sizeof(ranked))};
    s.sorted = dlai_call_scratch(c, n, sizeof(int32_t));
    s.chosen = dlai_call_scratch(c, count, sizeof(int32_t));
    s.places = dlai_call_scratch(c, count, sizeof(int32_t));
    s.lists = dlai_call_scratch(c, 2 * n, sizeof(int32_t));
    s.conditions = dlai_call_scratch(c, count, sizeof(double));
    s.flawed = dlai_call_zeros(c, 2 * count, sizeof(bool));
    return s;
}

static void select_values(const schur_form *f, const dla_eig_options *o, const selection *s) {
    for (int64_t i = 0; i < f->n; i++)
        s->ranks[i] = rank_of(f, o, i);
    qsort(s->ranks, (size_t)f->n, sizeof *s->ranks, compare_keys);
    for (int64_t i = 0; i < f->n; i++)
        s->sorted[i] = (int32_t)s->ranks[i].keys[KEYS - 1];
    replicate(f->c->comm, 0, block_of_indices(s->sorted, f->n));
    int32_t *numbers = s->lists;
    for (int64_t i = 0; i < f->n; i++)
        numbers[s->sorted[i]] = (int32_t)(i - o->first);
    for (int32_t row = 0, count = 0; row < f->n; row++) {
        if (numbers[row] >= 0 && numbers[row] < o->count) {
            s->places[numbers[row]] = count;
            s->chosen[count++] = row;
        }
    }
}

static view output_of(const problem *p, int side) {
    const dla_matrix *output = p->outputs[side].matrix;
    return output && dlai_may_write(p->c, output) ? view_cols(output->view, 0, p->options.count) : (view){0};
}

/* Completes the request. Returns whether it has found a flaw. */
static bool find_vectors(const problem *p, const schur_form *f, const selection *s, vector_request r) {
    r.a = p->a->view;
    r.b = p->b ? p->b->view : (view){0};
    r.count = p->options.count;
    r.chosen = s->chosen;
    r.lists = s->lists;
    r.conditions = p->conditions ? s->conditions : NULL;
    while (dlai_next_pass(p->c)) {
        for (int side = 0; side < 2; side++)
            r.outputs[side] = output_of(p, side);
        if (call_begins_stage(p->c, 1))
            dlai_eigenvectors(f, &r);
    }
    return call_ok(p->c) && r.flawed && memchr(r.flawed, true, (size_t)r.count);
}

static bool decompose(const problem *p, schur_form *f, bool scaling) {
    return dlai_schur_compute(f, p->a->view, p->b ? p->b->view : (view){0}, scaling, f->parts ? 0.85 : 1) &&
           dlai_schur_values(f, NULL, NULL, NULL);
}

/* Balancing has spoilt some vectors. The form without it gives others, for the same eigenvalues, which are
 * nearly always the better ones. If they turn out to be spoilt too, that form gives all results. */
static void mend_vectors(const problem *p, schur_form *f, const selection *s) {
    RELEASE_ON_RETURN(p->c);
    schur_form plain = *f;
    plain.values = dlai_call_zeros(p->c, f->n, sizeof *plain.values);
    eigenvalue *shifts = dlai_call_scratch(p->c, f->n, sizeof *shifts);
    if (!decompose(p, &plain, false))
        return;
    for (int64_t i = 0; i < f->n; i++) {
        shifts[i] = f->values[i];
        shifts[i].alpha *=
            ldexp(1, f->exponents[0] - f->exponents[1] - plain.exponents[0] + plain.exponents[1]);
    }
    if (!find_vectors(
            p, &plain, s,
            (vector_request){.flawed = s->flawed + p->options.count, .values = shifts, .wanted = s->flawed}))
        return;
    plain.values = memcpy(f->values, plain.values, (size_t)f->n * sizeof *f->values);
    *f = plain;
    select_values(f, &p->options, s);
    find_vectors(p, f, s, (vector_request){0});
}

static dla_status solve(problem *p, dla_scalar *alphas, double *betas) {
    call *c = p->c;
    if (!call_ok(c) || !check_problem(p))
        return call_refuse(c);
    bool has_vectors =
        (p->outputs[0].matrix || p->outputs[1].matrix || p->conditions) && p->options.count > 0;
    schur_form f = dlai_schur_plan(c, p->a->view, p->b, has_vectors ? FORM_AND_VECTORS : VALUES_ALONE);
    selection s = selection_scratch(c, f.n, p->options.count);
    dlai_stages_begin("eig");
    if (!decompose(p, &f, !p->options.no_balancing))
        return call_end_stages(c);
    bool is_regular = dlai_zero_pairs(&f) == 0;
    select_values(&f, &p->options, &s);
    if (has_vectors &&
        find_vectors(p, &f, &s, (vector_request){.flawed = f.is_scaled && is_regular ? s.flawed : NULL}))
        mend_vectors(p, &f, &s);
    while (has_vectors && dlai_next_pass(c))
        for (int side = 0; side < 2; side++)
            if (output_of(p, side).grid)
                dlai_permute_rows(c, s.places, false, view_transpose(output_of(p, side)));
    if (call_ok(c)) {
        dlai_schur_values(&f, s.sorted, alphas, betas);
        for (int64_t i = 0; i < p->options.count && p->conditions; i++)
            p->conditions[i] =
                s.conditions[s.places[i]] <= type_largest(f.a.type) ? s.conditions[s.places[i]] : INFINITY;
        if (p->conditions)
            replicate(c->comm, 0, block_of_doubles(p->conditions, p->options.count));
        if (!is_regular)
            dlai_check_regular(&f);
    }
    return call_end_stages(c);
}

dla_status dla_eig(const dla_matrix *a, dla_scalar *values, dla_matrix *left, dla_matrix *right,
                   double *conditions, const dla_eig_options *options) {
    call c;
    BEGIN_WITH(&c, {"a", a});
    problem p = {&c,         a,
                 NULL,       {{"left", left}, {"right", right}},
                 conditions, options ? *options : (dla_eig_options){0}};
    return solve(&p, values, NULL);
}

dla_status dla_eig_generalized(const dla_matrix *a, const dla_matrix *b, dla_scalar *alpha, double *beta,
                               dla_matrix *left, dla_matrix *right, double *conditions,
                               const dla_eig_options *options) {
    call c;
    BEGIN_WITH(&c, {"a", a}, {"b", b});
    problem p = {
        &c, a, b, {{"left", left}, {"right", right}}, conditions, options ? *options : (dla_eig_options){0}};
    return solve(&p, alpha, beta);
}
