#include "dist/operands.h"
#include "ops/algorithms.h"

static bool check_product(call *c, const product *p) {
    return dlai_check_scalar(c, "alpha", p->alpha, p->c.type) &&
           dlai_check_scalar(c, "beta", p->beta, p->c.type) &&
           dlai_check_size(c, "op(b)", p->b, p->a.cols.length, p->b.cols.length) &&
           dlai_check_size(c, "c", p->c, p->a.rows.length, p->b.cols.length) &&
           dlai_check_apart(c, "a", view_local(p->a), "c", view_local(p->c)) &&
           dlai_check_apart(c, "b", view_local(p->b), "c", view_local(p->c));
}

dla_status dla_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a, const dla_matrix *b,
                    dla_scalar beta, dla_matrix *c) {
    call this;
    job *work = NULL;
    if (BEGIN_WITH(&this, {"a", a}, {"b", b}, {"c", c}) && dlai_check_op(&this, "op_a", op_a) &&
        dlai_check_op(&this, "op_b", op_b)) {
        product p = {alpha, beta, view_op(op_a, a->view), view_op(op_b, b->view), c->view};
        if (check_product(&this, &p))
            work = dlai_gemm_prepare(&this, &p);
    }
    if (dlai_agree_to_write(&this, c))
        job_run(work);
    return dlai_call_end(&this);
}
