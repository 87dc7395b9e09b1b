#include "dist/operands.h"
#include "ops/blas/methods.h"
#include "ops/matrix/diagonal.h"

typedef struct local_system {
    job job;
    triangular_system s;
} local_system;

static void solve_locally(job *self) {
    const triangular_system *s = &((local_system *)self)->s;
    dlai_block_scale(s->alpha, view_local(s->b));
    if (s->alpha != 0)
        dlai_block_trsm(s->shape, view_local(s->t), view_local(s->b));
}

job *dlai_trsm_prepare(call *c, const triangular_system *s) {
    if (s->alpha != 0 && !view_is_empty(s->b) && !views_on_one_process(s->t, s->b))
        return dlai_blas_distributed.trsm(c, s);
    local_system *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (local_system){{solve_locally}, *s};
    return (job *)plan;
}

static bool check_system(call *c, dla_side side, const triangular_system *s) {
    view b = side == DLA_LEFT ? s->b : view_transpose(s->b);
    int64_t n = s->t.rows.length;
    return dlai_check_scalar(c, "alpha", s->alpha, b.type) && dlai_check_square(c, "a", s->t) &&
           dlai_check_size(c, "b", b, side == DLA_LEFT ? n : b.rows.length,
                           side == DLA_LEFT ? b.cols.length : n) &&
           dlai_check_apart(c, "a", view_local(s->t), "b", view_local(b)) &&
           (s->shape.unit || s->alpha == 0 || dlai_check_diagonal_nonzero(c, "a", s->t));
}

dla_status dla_trsm(dla_side side, dla_triangle part, dla_op op, dla_diagonal diagonal, dla_scalar alpha,
                    const dla_matrix *a, dla_matrix *b) {
    call c;
    job *work = NULL;
    if (BEGIN_WITH(&c, {"a", a}, {"b", b}) && dlai_check_choice(&c, "side", (int)side, DLA_LEFT, DLA_RIGHT) &&
        dlai_check_choice(&c, "triangle", (int)part, DLA_LOWER, DLA_UPPER) && dlai_check_op(&c, "op", op) &&
        dlai_check_choice(&c, "diagonal", (int)diagonal, DLA_NON_UNIT, DLA_UNIT)) {
        triangular_system s = {.alpha = alpha, .t = view_op(op, a->view), .b = b->view};
        if (side == DLA_RIGHT) {
            s.t = view_transpose(s.t);
            s.b = view_transpose(s.b);
        }
        s.shape.lower = (part == DLA_LOWER) != s.t.transposed;
        s.shape.unit = diagonal == DLA_UNIT;
        if (check_system(&c, side, &s))
            work = dlai_trsm_prepare(&c, &s);
    }
    if (dlai_agree_to_write(&c, b))
        job_run(work);
    return dlai_call_end(&c);
}
