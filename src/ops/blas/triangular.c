/* Solving and multiplying with a triangular matrix. */
#include "dist/move/relayout.h"
#include "ops/blas/fronts.h"
#include "ops/blas/methods.h"
#include "ops/shared/diagonal.h"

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

typedef struct triangular_request {
    bool solving;
    dla_side side;
    dla_triangle triangle;
    dla_op op;
    dla_diagonal diagonal;
    dla_scalar alpha;
} triangular_request;

/* The rest of a call whose operands have passed. */
static job *prepare(call *c, triangular_request r, view a, named_view b) {
    triangular_system s = {
        .alpha = r.alpha, .t = on_side(r.side, view_op(r.op, a)), .b = on_side(r.side, b.v)};
    s.shape = (triangle){(r.triangle == DLA_LOWER) != s.t.transposed, r.diagonal == DLA_UNIT};
    if (!check_side(c, r.side) || !check_triangle(c, r.triangle) || !dlai_check_op(c, "op", r.op) ||
        !check_diagonal(c, r.diagonal) || !dlai_check_scalar(c, "alpha", r.alpha, a.type) ||
        !check_square_beside(c, r.side, a, b) || !check_apart(c, (named_view){"a", a}, b))
        return NULL;
    if (!r.solving)
        return dlai_trmm_prepare(c, &s);
    if (!s.shape.unit && r.alpha != 0)
        dlai_check_diagonal_nonzero(c, "a", s.t);
    return dlai_trsm_prepare(c, &s);
}

static dla_status on_matrix(const char *name, triangular_request r, const dla_matrix *a, dla_matrix *b) {
    call c;
    bool begun = BEGIN_AS(&c, name, {"a", a}, {"b", b});
    job *work;
    call checked = c;
    do
        work = begun ? prepare(&c, r, a->view, NAMED(b)) : NULL;
    while (dlai_agree_or_prepare_again(&c, &checked));
    if (dlai_may_write(&c, b))
        job_run(work);
    return dlai_call_end(&c);
}

static dla_status on_vector(const char *name, triangular_request r, const dla_matrix *a, dla_vector *x) {
    call c;
    bool begun = BEGIN_AS(&c, name, {"a", a}, VECTOR(x));
    return finish_call(&c, begun ? prepare(&c, r, a->view, NAMED_COLUMN(x)) : NULL, dlai_vector_operand(x));
}

dla_status dla_trsm(dla_side side, dla_triangle used_triangle, dla_op op, dla_diagonal diagonal,
                    dla_scalar alpha, const dla_matrix *a, dla_matrix *b) {
    return on_matrix(__func__, (triangular_request){true, side, used_triangle, op, diagonal, alpha}, a, b);
}

dla_status dla_trmm(dla_side side, dla_triangle used_triangle, dla_op op, dla_diagonal diagonal,
                    dla_scalar alpha, const dla_matrix *a, dla_matrix *b) {
    return on_matrix(__func__, (triangular_request){false, side, used_triangle, op, diagonal, alpha}, a, b);
}

dla_status dla_trsv(dla_triangle used_triangle, dla_op op, dla_diagonal diagonal, const dla_matrix *a,
                    dla_vector *x) {
    return on_vector(__func__, (triangular_request){true, DLA_LEFT, used_triangle, op, diagonal, 1}, a, x);
}

dla_status dla_trmv(dla_triangle used_triangle, dla_op op, dla_diagonal diagonal, const dla_matrix *a,
                    dla_vector *x) {
    return on_vector(__func__, (triangular_request){false, DLA_LEFT, used_triangle, op, diagonal, 1}, a, x);
}
