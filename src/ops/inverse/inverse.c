/* The inverse from factors. */
#include "ops/inverse/inverse.h"

#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "ops/algorithms.h"
#include "ops/factor/factors.h"
#include "ops/shared/scan.h"
#include "ops/shared/triangles.h"

/* A^-1 = L^-H L^-1. */
static job *prepare_cholesky_half(call *c, const dla_factors *f, view x) {
    view l = view_as_lower(x, f->options.triangle);
    job *copy =
        dlai_add_prepare(c, region_triangle(f->options.triangle == DLA_LOWER), 1, f->matrix.view, 0, x);
    job *invert = dlai_sequence_prepare(c, copy, dlai_trtri_prepare(c, l, false));
    return dlai_sequence_prepare(c, invert, dlai_lauum_prepare(c, l));
}

job *dlai_cholesky_prepare_inverse(call *c, const dla_factors *f, view x) {
    job *half = prepare_cholesky_half(c, f, x);
    structure form = {STRUCTURE_HERMITIAN, {.lower = f->options.triangle == DLA_LOWER}};
    return dlai_sequence_prepare(c, half, dlai_mirror_prepare(c, form, x));
}

typedef struct identity_solve {
    job job;
    view x;
    view solution; /* x, unless that holds the factors */
    job *solve;
} identity_solve;

static void solve_for_identity(job *self) {
    const identity_solve *plan = (identity_solve *)self;
    dlai_block_fill(view_local(plan->solution), 0);
    dlai_fill_diagonal(plan->solution, 1);
    job_run(plan->solve);
    if (plan->solution.data != plan->x.data)
        block_copy(view_local(plan->solution), view_local(plan->x));
}

static job *prepare_by_solving(call *c, const dla_factors *f, view x) {
    bool in_place = dlai_blocks_overlap(view_local(f->matrix.view), view_local(x));
    view solution = in_place ? view_scratch(c, x, x.rows, x.cols) : x;
    job *solve = dlai_solve_prepare(c, f, DLA_NO_TRANS, solution, solution);
    identity_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (identity_solve){{solve_for_identity}, x, solution, solve};
    return (job *)plan;
}

static bool check_invertible(call *c, const dla_factors *f, view x) {
    view a = f->matrix.view;
    return dlai_check_solvable(c, f) && dlai_check_square(c, "the factored matrix", a) &&
           dlai_check_full_rank(c, f) && dlai_check_size(c, "x", x, a.rows.length, a.cols.length) &&
           (views_identical(a, x) || dlai_check_apart(c, "the factors", view_local(a), "x", view_local(x)));
}

static job *prepare(call *c, const dla_factors *f, view x, bool half) {
    if (half)
        return prepare_cholesky_half(c, f, x);
    return (f->method->prepare_inverse ? f->method->prepare_inverse : prepare_by_solving)(c, f, x);
}

static dla_status invert(const char *name, const dla_factors *f, dla_matrix *x, bool half) {
    call c;
    bool valid =
        dlai_call_begin_with(
            &c, name, (const operand[]){{"factors", dlai_factors_operand(f)}, {"x", x}, {NULL, NULL}}) &&
        check_invertible(&c, f, x->view) &&
        (!half || f->kind == DLA_CHOLESKY ||
         REFUSE(&c, "it takes DLA_CHOLESKY's factors; dla_inverse() takes any"));
    job *work;
    call checked = c;
    do
        work = valid ? prepare(&c, f, x->view, half) : NULL;
    while (dlai_agree_or_prepare_again(&c, &checked));
    if (dlai_check_independent(&c, f) && dlai_may_write(&c, x)) {
        job_run(work);
        region written =
            f->kind == DLA_CHOLESKY ? region_triangle(f->options.triangle == DLA_LOWER) : region_all();
        dlai_agree_on_range(&c, "the inverse", written, x->view);
    }
    return dlai_call_end(&c);
}

dla_status dla_inverse(const dla_factors *factors, dla_matrix *x) {
    return invert(__func__, factors, x, false);
}

dla_status dla_inverse_triangle(const dla_factors *factors, dla_matrix *x) {
    return invert(__func__, factors, x, true);
}
