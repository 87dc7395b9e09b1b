#include "ops/linsolve/rough.h"

#include <string.h>

enum { WIDEST = 16, FEWEST_ITERATIONS = 40 };

static void weigh_rows(const double *weights, block from, block to) {
    dlai_block_weigh(from, (weighting){weights, NULL}, false, to);
}

static void precondition(void *context, block x, block y) {
    const rough_inverse *r = context;
    bool adjoint = r->op != DLA_NO_TRANS;
    if (r->undoing[adjoint])
        weigh_rows(r->undoing[adjoint], x, y);
    dlai_precondition(&r->factors, r->op, r->undoing[adjoint] ? y : x, y);
    if (r->undoing[!adjoint])
        weigh_rows(r->undoing[!adjoint], y, y);
}

/* A step. */
static void multiply_input(const rough_inverse *r, dla_op op, int64_t cols) {
    const linear_system *s = r->s;
    storage_of(s->matrix)->multiply(
        s->c, s->matrix,
        &(product){1, 0, view_op(op, s->a), view_cols(r->input, 0, cols), view_cols(r->output, 0, cols)});
}

static void multiply(void *context, block x, block y) {
    const rough_inverse *r = context;
    bool adjoint = r->op != DLA_NO_TRANS;
    weigh_rows(r->scales[!adjoint], x, y);
    dlai_collect(&r->dealing, y, view_cols(r->input, 0, x.cols));
    multiply_input(r, r->op, x.cols);
    dlai_deal(&r->dealing, view_cols(r->output, 0, x.cols), y);
    weigh_rows(r->scales[adjoint], y, y);
}

/* The iterations may cost about as much as a factorization, those of the estimates included. Their vectors
 * take no more memory than a few copies of a band. */
static void plan_iterations(rough_inverse *r, int64_t count) {
    const linear_system *s = r->s;
    int64_t n = s->a.rows.length, width = min64(count, WIDEST);
    int64_t load = max64(count, WIDEST) + (s->options.no_estimates ? 0 : 4LL * WIDEST);
    int64_t most = max64(FEWEST_ITERATIONS, row_terms(s) / 4 / load);
    int64_t dimension = min64(min64(n, 4 * row_terms(s)), max64(min64(most, 200), 30 * width));
    r->k = (krylov){s->c,
                    multiply,
                    precondition,
                    NULL,
                    r,
                    s->a.type,
                    n,
                    r->dealing.rows,
                    width,
                    max64(width, dimension),
                    .most_iterations = most};
    dlai_gmres_plan(&r->k);
    r->d = block_scratch(s->c, s->a.type, r->dealing.rows, width);
    r->input = vectors_scratch(s, s->a.type, n, width);
    r->output = vectors_scratch(s, s->a.type, n, width);
}

static void prepare(const rough_inverse *r) {
    dlai_preconditioner_prepare(&r->factors);
    for (int64_t cols = 1; cols <= r->k.width; cols++) {
        multiply_input(r, DLA_NO_TRANS, cols);
        multiply_input(r, DLA_CONJ_TRANS, cols);
    }
}

void dlai_rough_plan(rough_inverse *r, const linear_system *s, const dla_factors *f, bool given,
                     int64_t count) {
    call *c = s->c;
    count = max64(1, count);
    *r = (rough_inverse){s, given, .may_iterate = dlai_call_permits_copy(c)};
    r->dealing = dlai_dealing(c, s->a.grid, s->a.rows.length, view_is_slab(s->wanted.x) ? &s->slab : NULL);
    r->factors = dlai_preconditioner_plan(&r->dealing, f, s->a.type, count);
    r->factors.size = sqrt(given || !(s->scales.rows || s->scales.cols) ? fmax(s->largest, DBL_MIN) : 1);
    r->x = block_scratch(c, s->a.type, r->dealing.rows, count);
    for (int side = 0; side < 2; side++) {
        const double *scales = r->scales[side] =
            dealt_weights(&r->dealing, side ? s->scales.cols : s->scales.rows);
        r->undoing[side] = given && scales ? dlai_call_scratch(c, r->dealing.rows, sizeof(double)) : NULL;
        for (int64_t i = 0; r->undoing[side] && i < r->dealing.rows; i++)
            r->undoing[side][i] = 1 / scales[i];
    }
    if (r->may_iterate)
        plan_iterations(r, count);
}

/* Each block of columns gets the iterations that are left, and the slowest counts. */
static void iterate(rough_inverse *r, block x) {
    krylov *k = &r->k;
    double reductions[WIDEST];
    dlai_block_fill(block_of_doubles(reductions, WIDEST), r->reduction);
    int64_t before = k->iterations, after = before;
    for (int64_t first = 0; first < x.cols; first += k->width) {
        block some = block_cols(x, first, min64(x.cols, first + k->width)),
              d = block_cols(r->d, 0, some.cols);
        k->iterations = before;
        r->fell_short = !dlai_gmres_cycle(k, some, reductions, d) || r->fell_short;
        block_copy(d, some);
        after = max64(after, k->iterations);
    }
    k->iterations = after;
}

void dlai_rough_solve(rough_inverse *r, dla_op op, view x) {
    block mine = block_cols(r->x, 0, x.cols.length);
    r->op = op;
    dlai_deal(&r->dealing, x, mine);
    if (r->iterates)
        iterate(r, mine);
    else
        precondition(r, mine, mine);
    dlai_collect(&r->dealing, mine, x);
}

/* Once a solve has fallen short, the estimate is void, and the others do not iterate. */
static void solve_for_estimate(call *c, const void *context, dla_op op, view x) {
    rough_inverse *r = (rough_inverse *)context;
    r->k.iterations = r->fell_short ? r->k.most_iterations : 0;
    if (call_runs(c))
        dlai_rough_solve(r, op, x);
    else if (op == DLA_NO_TRANS)
        prepare(r);
}

invertible dlai_rough_invertible(rough_inverse *r) {
    return (invertible){r->s->matrix, solve_for_estimate, r, r->given};
}

dla_factors *dlai_widen_factors(call *c, const dla_factors *f) {
    dla_matrix copy = {0};
    storage_of(&f->matrix)
        ->allocate_like(c, &copy, &f->matrix, type_is_complex(f->scalars.type) ? DLA_C128 : DLA_F64);
    dla_factors *wide = call_ok(c) ? dlai_factors_allocate(c, &copy, f->kind, &f->options) : NULL;
    if (dlai_call_agree(c)) {
        dlai_block_convert(matrix_stored(&f->matrix), matrix_stored(&copy));
        dlai_block_convert(f->scalars, wide->scalars);
        memcpy(wide->pivots, f->pivots, (size_t)f->rank * sizeof *f->pivots);
    }
    dlai_matrix_clear(&copy);
    return wide;
}
