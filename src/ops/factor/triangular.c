/* A triangular matrix as its own factor. */
#include "ops/algorithms.h"
#include "ops/factor/factors.h"
#include "ops/inverse/inverse.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/triangles.h"

typedef struct inspection {
    job job;
    call *c;
    view t;
} inspection;

static void inspect(job *self) {
    const inspection *plan = (inspection *)self;
    dlai_check_diagonal_nonzero(plan->c, "the matrix", plan->t);
}

static job *prepare_factor(call *c, dla_factors *f) {
    inspection *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (inspection){{inspect}, c, f->matrix.view};
    dlai_check_finite_lower(c, "the matrix", view_as_lower(f->matrix.view, f->options.triangle));
    return (job *)plan;
}

static job *prepare_solve(call *c, const dla_factors *f, dla_op op, view x) {
    triangle shape = {.lower = (f->options.triangle == DLA_LOWER) == (op == DLA_NO_TRANS)};
    return dlai_trsm_prepare(c, &(triangular_system){1, shape, view_op(op, f->matrix.view), x});
}

static job *prepare_inverse(call *c, const dla_factors *f, view x) {
    bool lower = f->options.triangle == DLA_LOWER;
    job *copy = dlai_add_prepare(c, region_triangle(lower), 1, f->matrix.view, 0, x);
    job *clear = dlai_add_prepare(c, region_strict(!lower), 0, x, 0, x);
    job *invert = dlai_trtri_prepare(c, view_as_lower(x, f->options.triangle), false);
    return dlai_sequence_prepare(c, dlai_sequence_prepare(c, copy, clear), invert);
}

const factorization dlai_triangular = {.prepare_factor = prepare_factor,
                                       .prepare_solve = prepare_solve,

                                       .prepare_inverse = prepare_inverse};
