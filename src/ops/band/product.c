/* A band matrix times a dense one. */
#include "dist/handles/operands.h"
#include "ops/band/band.h"
#include "ops/band/slab.h"

typedef struct band_product {
    job job;
    dla_scalar alpha, beta;
    view a, x, result;
    slab input, output;
    block x_part, result_part;
} band_product;

/* A conjugated A is applied to the conjugate of X, and the result is conjugated back. */
static void multiply(job *self) {
    const band_product *p = (band_product *)self;
    const band *b = p->input.band;
    if (p->alpha == 0 || view_is_empty(p->result)) {
        dlai_block_scale(p->beta, view_local(p->result));
        return;
    }
    view x = p->x;
    x.conjugated = x.conjugated != p->a.conjugated;
    dlai_slab_load(&p->input, endpoint_on_grid(x), p->x_part);
    int64_t local_upper = b->upper + band_rows(b).start - band_cols(b).start;
    count_flops(x.type, 2 * (double)(b->stored.rows * span_length(band_rows(b))) * (double)x.cols.length);
    if (b->part >= 0)
        dlai_block_gbmv(p->a.transposed, b->stored, local_upper, p->x_part, p->result_part);
    block result = p->result_part;
    result.conjugated = p->a.conjugated;
    dlai_slab_store(&p->output, p->alpha, result, p->beta, endpoint_on_grid(p->result));
}

/* A product on the right is one on the left, transposed. */
job *dlai_band_product_prepare(call *c, const product *wanted, const band *b, bool on_the_left) {
    view a = on_the_left ? wanted->a : view_transpose(wanted->b);
    view x = on_the_left ? wanted->b : view_transpose(wanted->a);
    view result = on_the_left ? wanted->c : view_transpose(wanted->c);
    band_product *p = dlai_call_scratch(c, 1, sizeof *p);
    if (!p)
        return NULL;
    *p = (band_product){{multiply}, wanted->alpha, wanted->beta, a, x, .result = result};
    p->input = dlai_slab_prepare(c, b, a.transposed ? band_row_cut(b) : band_col_cut(b));
    p->output = dlai_slab_prepare(c, b, a.transposed ? band_col_cut(b) : band_row_cut(b));
    p->x_part = block_scratch(c, a.type, slab_rows(&p->input), x.cols.length);
    p->result_part = block_scratch(c, a.type, slab_rows(&p->output), x.cols.length);
    return &p->job;
}

static dla_status finish_product(call *c, const product *p, const band *b, bool on_the_left,
                                 const dla_matrix *output) {
    view x = on_the_left ? p->b : p->a;
    job *work = NULL;
    if (call_ok(c) && dlai_check_scalar(c, "alpha", p->alpha, x.type) &&
        dlai_check_scalar(c, "beta", p->beta, x.type) &&
        dlai_check_size(c, "the right factor", p->b, p->a.cols.length, p->b.cols.length) &&
        dlai_check_size(c, "the result", p->c, p->a.rows.length, p->b.cols.length) &&
        dlai_check_apart(c, "the dense factor", view_local(x), "the result", view_local(p->c)))
        work = dlai_band_product_prepare(c, p, b, on_the_left);
    if (dlai_agree_to_write(c, output))
        job_run(work);
    return dlai_call_end(c);
}

dla_status dlai_band_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a,
                          const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    call this;
    product p = {.alpha = alpha, .beta = beta};
    bool on_the_left = matrix_band(a);
    operand left = {"a", a};
    operand right = {"b", b};
    const operand operands[] = {
        on_the_left ? left : right, on_the_left ? right : left, {"c", c}, {NULL, NULL}};
    if (dlai_call_begin_with_band(&this, "dla_gemm", operands) && dlai_check_op(&this, "op_a", op_a) &&
        dlai_check_op(&this, "op_b", op_b))
        p = (product){alpha, beta, view_op(op_a, a->view), view_op(op_b, b->view), c->view};
    dlai_call_share(&this, "the band matrix's side", on_the_left);
    return finish_product(&this, &p, matrix_band(operands[0].matrix), on_the_left, c);
}

dla_status dlai_band_gemv(dla_op op, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                          dla_scalar beta, dla_vector *y) {
    call c;
    product p = {.alpha = alpha, .beta = beta};
    const operand operands[] = {
        {"a", a}, {"x", dlai_vector_operand(x)}, {"y", dlai_vector_operand(y)}, {NULL, NULL}};
    if (dlai_call_begin_with_band(&c, "dla_gemv", operands) && dlai_check_op(&c, "op", op))
        p = (product){alpha, beta, view_op(op, a->view), vector_column(x), vector_column(y)};
    return finish_product(&c, &p, matrix_band(a), true, dlai_vector_operand(y));
}
