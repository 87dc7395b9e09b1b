/* Inverses and products of triangles: the choice of algorithm, and the public front. */
#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "ops/inverse/inverse.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/triangles.h"

typedef struct local_step {
    job job;
    block l;
    bool unit;
} local_step;

static void invert(job *self) {
    dlai_block_trtri(((local_step *)self)->l, ((local_step *)self)->unit);
}

static void square(job *self) {
    dlai_block_lauum(((local_step *)self)->l);
}

static void multiply(job *self) {
    dlai_block_upper_times_lower(((local_step *)self)->l);
}

static job *prepare_local(call *c, local_step step) {
    local_step *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = step;
    return (job *)plan;
}

static bool is_distributed(view l) {
    return grid_positions(l.grid) > 1 && !view_is_empty(l);
}

job *dlai_trtri_prepare(call *c, view l, bool unit) {
    return is_distributed(l) ? dlai_inverse_distributed.trtri(c, l, unit)
                             : prepare_local(c, (local_step){{invert}, view_local(l), unit});
}

job *dlai_lauum_prepare(call *c, view l) {
    return is_distributed(l) ? dlai_inverse_distributed.lauum(c, l)
                             : prepare_local(c, (local_step){{square}, view_local(l), false});
}

job *dlai_upper_times_lower_prepare(call *c, view a) {
    return is_distributed(a) ? dlai_inverse_distributed.upper_times_lower(c, a)
                             : prepare_local(c, (local_step){{multiply}, view_local(a), false});
}

dla_status dla_trtri(dla_triangle used_triangle, dla_diagonal diagonal, dla_matrix *a) {
    call c;
    bool lower = used_triangle == DLA_LOWER;
    region used = diagonal == DLA_UNIT ? region_strict(lower) : region_triangle(lower);
    bool valid = BEGIN_WITH(&c, {"a", a}) &&
                 dlai_check_choice(&c, "triangle", (int)used_triangle, DLA_LOWER, DLA_UPPER) &&
                 dlai_check_choice(&c, "diagonal", (int)diagonal, DLA_NON_UNIT, DLA_UNIT) &&
                 dlai_check_square(&c, "a", a->view) && dlai_check_finite_in(&c, "a", used, a->view) &&
                 (diagonal == DLA_UNIT || dlai_check_diagonal_nonzero(&c, "a", a->view));
    job *work;
    call checked = c;
    do
        work = valid ? dlai_trtri_prepare(&c, view_as_lower(a->view, used_triangle), diagonal == DLA_UNIT)
                     : NULL;
    while (dlai_agree_or_prepare_again(&c, &checked));
    if (dlai_may_write(&c, a)) {
        job_run(work);
        dlai_agree_on_range(&c, "the inverse", used, a->view);
    }
    return dlai_call_end(&c);
}
