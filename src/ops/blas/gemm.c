/* The public products of general matrices and vectors. */
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"
#include "ops/blas/methods.h"
#include "ops/shared/storage.h"

static bool check_product(call *c, dla_scalar alpha, named_view a, named_view b, dla_scalar beta,
                          named_view sum) {
    return dlai_check_scalar(c, "alpha", alpha, a.v.type) && dlai_check_scalar(c, "beta", beta, a.v.type) &&
           dlai_check_size(c, b.name, b.v, a.v.cols.length, b.v.cols.length) &&
           dlai_check_size(c, sum.name, sum.v, a.v.rows.length, b.v.cols.length) && check_apart(c, a, sum) &&
           check_apart(c, b, sum);
}

/* The rest of the checks, after those of the operands. */
static product matrix_product(call *this, dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a,
                              const dla_matrix *b, dla_scalar beta, const dla_matrix *c) {
    if (!dlai_check_op(this, "op_a", op_a) || !dlai_check_op(this, "op_b", op_b))
        return (product){0};
    product p = {alpha, beta, view_op(op_a, a->view), view_op(op_b, b->view), c->view};
    check_product(this, alpha, (named_view){"a", p.a},
                  (named_view){op_b == DLA_NO_TRANS ? "b" : "op(b)", p.b}, beta, NAMED(c));
    return p;
}

/* Either factor may be a band or packed matrix. With one on the right, the product is transposed. */
dla_status dla_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a, const dla_matrix *b,
                    dla_scalar beta, dla_matrix *c) {
    call this;
    bool turned = matrix_is_dense(a) && !matrix_is_dense(b);
    const operand factors[] = {{"a", a}, {"b", b}};
    const dla_matrix *first = factors[turned].matrix;
    BEGIN_WITH_ANY(&this, factors[turned], factors[!turned], {"c", c});
    dlai_call_share(&this, "the band matrix's side", turned);
    masked_product m = {.p = matrix_product(&this, op_a, op_b, alpha, a, b, beta, c)};
    m = turned ? masked_product_transpose(&m) : m;
    while (next_pass_writing(&this, c))
        storage_of(first)->multiply(&this, first, &m.p);
    return dlai_call_end(&this);
}

dla_status dla_gemm_using(dla_algorithm algorithm, dla_op op_a, dla_op op_b, dla_scalar alpha,
                          const dla_matrix *a, const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    call this;
    if (BEGIN_WITH(&this, {"a", a}, {"b", b}, {"c", c}))
        dlai_check_choice(&this, "algorithm", (int)algorithm, DLA_ALGORITHM_AUTO, DLA_ALGORITHM_REPLICATED);
    masked_product m = {matrix_product(&this, op_a, op_b, alpha, a, b, beta, c), .algorithm = algorithm};
    while (next_pass_writing(&this, c))
        dlai_masked_product(&this, &m);
    return dlai_call_end(&this);
}

dla_status dla_gemmt(dla_triangle used_triangle, dla_op op_a, dla_op op_b, dla_scalar alpha,
                     const dla_matrix *a, const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    call this;
    if (BEGIN_WITH(&this, {"a", a}, {"b", b}, {"c", c}) && check_triangle(&this, used_triangle))
        dlai_check_square(&this, "c", c->view);
    product p = matrix_product(&this, op_a, op_b, alpha, a, b, beta, c);
    while (next_pass_writing(&this, c))
        dlai_gemmt(&this, used_triangle == DLA_LOWER, alpha, p.a, p.b, beta, p.c);
    return dlai_call_end(&this);
}

dla_status dla_gemv(dla_op op, dla_scalar alpha, const dla_matrix *a, const dla_vector *x, dla_scalar beta,
                    dla_vector *y) {
    call c;
    if (BEGIN_WITH_ANY(&c, {"a", a}, VECTOR(x), VECTOR(y)) && dlai_check_op(&c, "op", op))
        check_product(&c, alpha, (named_view){"a", view_op(op, a->view)}, NAMED_COLUMN(x), beta,
                      NAMED_COLUMN(y));
    while (next_pass_writing(&c, dlai_vector_operand(y)))
        storage_of(a)->multiply(
            &c, a, &(product){alpha, beta, view_op(op, a->view), vector_column(x), vector_column(y)});
    return dlai_call_end(&c);
}

static dla_status add_outer_product(const char *name, dla_op op, dla_scalar alpha, const dla_vector *x,
                                    const dla_vector *y, dla_matrix *a) {
    call c;
    if (BEGIN_AS(&c, name, VECTOR(x), VECTOR(y), {"a", a}))
        check_product(&c, alpha, NAMED_COLUMN(x), (named_view){"y", view_op(op, vector_column(y))}, 1,
                      NAMED(a));
    while (next_pass_writing(&c, a))
        dlai_masked_product(
            &c, &(masked_product){{alpha, 1, vector_column(x), view_op(op, vector_column(y)), a->view},
                                  .algorithm = DLA_ALGORITHM_SUMMA});
    return dlai_call_end(&c);
}

dla_status dla_ger(dla_scalar alpha, const dla_vector *x, const dla_vector *y, dla_matrix *a) {
    return add_outer_product(__func__, DLA_TRANS, alpha, x, y, a);
}

dla_status dla_gerc(dla_scalar alpha, const dla_vector *x, const dla_vector *y, dla_matrix *a) {
    return add_outer_product(__func__, DLA_CONJ_TRANS, alpha, x, y, a);
}
