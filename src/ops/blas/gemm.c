/* The public products of general matrices and vectors. */
#include "ops/band/band.h"
#include "ops/blas/fronts.h"
#include "ops/blas/methods.h"

/* `m` holds all but the operands. */
static job *prepare(call *c, masked_product m, named_view a, named_view b, named_view sum) {
    m.p = (product){m.p.alpha, m.p.beta, a.v, b.v, sum.v};
    if (!dlai_check_scalar(c, "alpha", m.p.alpha, a.v.type) ||
        !dlai_check_scalar(c, "beta", m.p.beta, a.v.type) ||
        !dlai_check_size(c, b.name, b.v, a.v.cols.length, b.v.cols.length) ||
        !dlai_check_size(c, sum.name, sum.v, a.v.rows.length, b.v.cols.length) || !check_apart(c, a, sum) ||
        !check_apart(c, b, sum))
        return NULL;
    return dlai_masked_product_prepare(c, &m);
}

/* `used_triangle` is NULL for all of C. */
static dla_status multiply(const char *name, masked_product m, const dla_triangle *used_triangle, dla_op op_a,
                           dla_op op_b, const dla_matrix *a, const dla_matrix *b, dla_matrix *c) {
    call this;
    job *work = NULL;
    if (BEGIN_AS(&this, name, {"a", a}, {"b", b}, {"c", c}) &&
        dlai_check_choice(&this, "algorithm", (int)m.algorithm, DLA_ALGORITHM_AUTO, DLA_ALGORITHM_FOX) &&
        dlai_check_op(&this, "op_a", op_a) && dlai_check_op(&this, "op_b", op_b) &&
        (!used_triangle ||
         (check_triangle(&this, *used_triangle) && dlai_check_square(&this, "c", c->view)))) {
        m.of_c = used_triangle ? region_triangle(*used_triangle == DLA_LOWER) : region_all();
        work = prepare(&this, m, (named_view){"a", view_op(op_a, a->view)},
                       (named_view){op_b == DLA_NO_TRANS ? "b" : "op(b)", view_op(op_b, b->view)}, NAMED(c));
    }
    return finish_call(&this, work, c);
}

static masked_product with_scalars(dla_algorithm algorithm, dla_scalar alpha, dla_scalar beta) {
    return (masked_product){.p = {.alpha = alpha, .beta = beta}, .algorithm = algorithm};
}

dla_status dla_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a, const dla_matrix *b,
                    dla_scalar beta, dla_matrix *c) {
    if (matrix_band(a) || matrix_band(b))
        return dlai_band_gemm(op_a, op_b, alpha, a, b, beta, c);
    return multiply(__func__, with_scalars(DLA_ALGORITHM_AUTO, alpha, beta), NULL, op_a, op_b, a, b, c);
}

dla_status dla_gemm_using(dla_algorithm algorithm, dla_op op_a, dla_op op_b, dla_scalar alpha,
                          const dla_matrix *a, const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    return multiply(__func__, with_scalars(algorithm, alpha, beta), NULL, op_a, op_b, a, b, c);
}

dla_status dla_gemmt(dla_triangle used_triangle, dla_op op_a, dla_op op_b, dla_scalar alpha,
                     const dla_matrix *a, const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    return multiply(__func__, with_scalars(DLA_ALGORITHM_AUTO, alpha, beta), &used_triangle, op_a, op_b, a, b,
                    c);
}

dla_status dla_gemv(dla_op op, dla_scalar alpha, const dla_matrix *a, const dla_vector *x, dla_scalar beta,
                    dla_vector *y) {
    if (matrix_band(a))
        return dlai_band_gemv(op, alpha, a, x, beta, y);
    call c;
    job *work = NULL;
    if (BEGIN_WITH(&c, {"a", a}, VECTOR(x), VECTOR(y)) && dlai_check_op(&c, "op", op))
        work = prepare(&c, with_scalars(DLA_ALGORITHM_AUTO, alpha, beta),
                       (named_view){"a", view_op(op, a->view)}, NAMED_COLUMN(x), NAMED_COLUMN(y));
    return finish_call(&c, work, dlai_vector_operand(y));
}

static dla_status add_outer_product(const char *name, dla_op op, dla_scalar alpha, const dla_vector *x,
                                    const dla_vector *y, dla_matrix *a) {
    call c;
    job *work = NULL;
    if (BEGIN_AS(&c, name, VECTOR(x), VECTOR(y), {"a", a}))
        work = prepare(&c, with_scalars(DLA_ALGORITHM_SUMMA, alpha, 1), NAMED_COLUMN(x),
                       (named_view){"y", view_op(op, vector_column(y))}, NAMED(a));
    return finish_call(&c, work, a);
}

dla_status dla_ger(dla_scalar alpha, const dla_vector *x, const dla_vector *y, dla_matrix *a) {
    return add_outer_product(__func__, DLA_TRANS, alpha, x, y, a);
}

dla_status dla_gerc(dla_scalar alpha, const dla_vector *x, const dla_vector *y, dla_matrix *a) {
    return add_outer_product(__func__, DLA_CONJ_TRANS, alpha, x, y, a);
}
