/* The Schur method, by halves as in Deadman, Higham and Ralha (PARA 2012): U11 and U22 are the roots of T11
 * and T22, and U11 U12 + U12 U22 = T12. */
#include "ops/functions/root.h"

#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

static void take_upper_side(function_form *t) {
    for (int64_t i = 0; i < t->f.n; i++) {
        eigenvalue *v = &t->f.values[i];
        if (v->order == 1 && creal(v->alpha) < 0 && fabs(cimag(v->alpha)) <= zero_level(t))
            v->alpha = make_scalar(creal(v->alpha), 0);
    }
}

bool dlai_function_form(call *c, view a, function_form *t) {
    t->f = dlai_schur_plan(c, a, false, FORM_AND_VECTORS);
    t->beside = block_scratch(c, a.type, t->f.n, 2);
    t->images = dlai_call_scratch(c, t->f.n, sizeof *t->images);
    return dlai_schur_compute(&t->f, a, (view){0}, true, 0.7);
}

bool dlai_read_blocks(function_form *t, int64_t rows, const char *function) {
    const schur_form *f = &t->f;
    take_upper_side(t);
    if (type_is_complex(f->a.type) || rows == 0)
        return true;
    for (int64_t i = 0; i < rows; i++)
        if (f->values[i].order == 1 && creal(f->values[i].alpha) < 0)
            return dlai_fail(
                &f->c->failure, DLA_ERR_RANGE,
                "a has the negative eigenvalue %g, so its principal %s is not real; use a complex type",
                ldexp(creal(f->values[i].alpha), f->exponents[0]), function);
    for (int below = 0; below < 2; below++) {
        block entries = block_part(t->beside, 0, below, rows - 1, 1);
        gather_diagonal(f->c, view_part(f->a, below, !below, rows - 1, rows - 1), entries);
        for (int64_t i = 0; i < entries.rows; i++)
            if (f->values[i].order == 2)
                dlai_block_divide(block_rows(entries, i, i + 1), cimag(f->values[i].alpha));
    }
    return true;
}

void dlai_write_blocks(const function_form *t, int64_t rows, view x) {
    block entry;
    for (int64_t i = 0; i < rows; i++) {
        if (view_holds(x, i, i, &entry))
            dlai_block_set(entry, 0, 0, t->images[i]);
        for (int below = 0; below < 2 && t->f.values[i].order == 2; below++)
            if (view_holds(x, i + below, i + !below, &entry))
                dlai_block_set(entry, 0, 0, dlai_block_get(t->beside, i, below) * cimag(t->images[i]));
    }
}

/* A step, which has the roots of the parts before and after the cut. */
static void join_roots(call *c, quasi_triangle u, int64_t middle) {
    span first = {0, middle}, second = {middle, u.t.rows.length};
    dlai_triangular_sylvester(c, false, triangle_part(u, first), triangle_part(u, second),
                              view_spans(u.t, first, second));
}

/* A step, which has the diagonal blocks' roots. */
static void complete_root(call *c, quasi_triangle u) {
    int64_t n = u.t.rows.length;
    if (n == 0 || n == u.values[0].order)
        return;
    complete_root(c, triangle_part(u, (span){0, middle_cut(u)}));
    complete_root(c, triangle_part(u, (span){middle_cut(u), n}));
    join_roots(c, u, middle_cut(u));
}

/* A defective eigenvalue at 0 or on the negative axis is split by rounding, into some whose roots nearly
 * cancel. The root's square is then far larger than the matrix in its terms. */
bool dlai_triangular_root(const function_form *t, int64_t rank) {
    const schur_form *f = &t->f;
    call *c = f->c;
    quasi_triangle u = {f->a, f->values};
    double before = call_runs(c) ? dlai_largest_part(c, region_all(), f->a) : 0;
    if (call_runs(c))
        dlai_write_blocks(t, rank, f->a);
    complete_root(c, triangle_part(u, (span){0, rank}));
    join_roots(c, u, rank);
    double after = call_runs(c) ? dlai_largest_part(c, region_all(), f->a) : 0;
    if (f->noise > 0 && after > sqrt(before) * sqrt(fmax(1000, 0.01 / sqrt(unit_roundoff(f->a.type)))))
        return dlai_fail(&c->failure, DLA_ERR_SINGULAR,
                         "to working precision, a has a defective eigenvalue at 0 or on the negative axis");
    return isfinite(after) ||
           dlai_fail(&c->failure, DLA_ERR_RANGE, "a square root overflows %s", type_name(f->a.type));
}

void dlai_function_of_matrix(const function_form *t, view x) {
    const schur_form *f = &t->f;
    dlai_change_basis(f->c, false, f->z, x, f->z);
    if (call_runs(f->c) && f->is_scaled)
        dlai_weigh(x, (weighting){f->scales[1], f->scales[0]}, false, x);
}

/* If some eigenvalue is 0 or negative by a rounding error, all that are as small count as 0. They go last,
 * where their block must be negligible. Returns how many others there are. */
static int64_t split_off_zeros(function_form *t) {
    schur_form *f = &t->f;
    call *c = f->c;
    int64_t rank = 0;
    bool any = false;
    take_upper_side(t);
    for (int64_t i = 0; i < f->n; i++) {
        dla_scalar value = f->values[i].alpha;
        rank += f->values[i].selected = scalar_size(value) > zero_level(t);
        any = any || (!f->values[i].selected && creal(value) <= 0 && cimag(value) == 0);
    }
    if (!any)
        return f->n;
    view zeros = view_spans(f->a, (span){rank, f->n}, (span){rank, f->n});
    while (dlai_next_pass(c))
        dlai_schur_reorder(f);
    if (call_ok(c) &&
        dlai_largest_part(c, region_all(), zeros) > 128 * unit_roundoff(zeros.type) * f->norms[0])
        dlai_fail(&c->failure, DLA_ERR_SINGULAR,
                  "a has no principal square root: its eigenvalue 0 is defective");
    dlai_block_fill(view_local(zeros), 0);
    return rank;
}

dla_status dla_sqrtm(const dla_matrix *a, dla_matrix *x) {
    call c;
    if (!dlai_begin_function(&c, __func__, "sqrtm", a, x))
        return call_refuse(&c);
    function_form t;
    int64_t rank = dlai_function_form(&c, a->view, &t) ? split_off_zeros(&t) : 0;
    int odd = t.f.exponents[0] % 2;
    if (call_ok(&c) && dlai_read_blocks(&t, rank, "square root"))
        for (int64_t i = 0; i < rank; i++)
            t.images[i] = csqrt(t.f.values[i].alpha * ldexp(1, odd));
    while (dlai_next_pass(&c)) {
        dlai_scale_by_power(&c, region_all(), t.f.a, odd);
        if (!call_begins_stage(&c, 1) || !dlai_triangular_root(&t, rank))
            continue;
        dlai_scale_by_power(&c, region_all(), t.f.a, t.f.exponents[0] / 2);
        dlai_function_of_matrix(&t, t.f.a);
        dlai_deliver(&c, "the square root", t.f.a, x);
    }
    return call_end_stages(&c);
}
