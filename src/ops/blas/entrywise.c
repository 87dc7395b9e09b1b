/* The public operations that pair each entry of a matrix or vector with the same entry of another. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"
#include "ops/shared/storage.h"

static bool check_sum(call *c, dla_scalar alpha, named_view a, dla_scalar beta, named_view b) {
    return dlai_check_scalar(c, "alpha", alpha, b.v.type) && dlai_check_scalar(c, "beta", beta, b.v.type) &&
           check_matching(c, a, b);
}

dla_status dla_add(dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta, dla_matrix *b) {
    call c;
    unsigned both = storage_of(a) == storage_of(b) ? 3 : 0;
    if (BEGIN_TAKING(&c, __func__, both, both, {"a", a}, {"b", b}) && dlai_check_op(&c, "op", op))
        check_sum(&c, alpha, (named_view){"a", view_op(op, a->view)}, beta, NAMED(b));
    while (next_pass_writing(&c, b))
        storage_of(b)->add(&c, op, alpha, a, beta, b);
    return dlai_call_end(&c);
}

dla_status dla_add_triangle(dla_triangle used_triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                            dla_scalar beta, dla_matrix *b) {
    call c;
    if (BEGIN_WITH(&c, {"a", a}, {"b", b}) && check_triangle(&c, used_triangle) &&
        dlai_check_op(&c, "op", op))
        check_sum(&c, alpha, (named_view){"a", view_op(op, a->view)}, beta, NAMED(b));
    while (next_pass_writing(&c, b))
        dlai_add(&c, region_triangle(used_triangle == DLA_LOWER), alpha, view_op(op, a->view), beta, b->view);
    return dlai_call_end(&c);
}

static dla_status add_vectors(const char *name, dla_scalar alpha, const dla_vector *x, dla_scalar beta,
                              dla_vector *y) {
    call c;

    if (BEGIN_AS(&c, name, VECTOR(x), VECTOR(y)))
        check_sum(&c, alpha, NAMED_COLUMN(x), beta, NAMED_COLUMN(y));
    while (next_pass_writing(&c, dlai_vector_operand(y)))
        dlai_add(&c, region_all(), alpha, vector_column(x), beta, vector_column(y));
    return dlai_call_end(&c);
}

dla_status dla_copy(const dla_vector *x, dla_vector *y) {
    return add_vectors(__func__, 1, x, 0, y);
}

dla_status dla_axpy(dla_scalar alpha, const dla_vector *x, dla_vector *y) {
    return add_vectors(__func__, alpha, x, 1, y);
}

static dla_status scale(const char *name, dla_scalar alpha, operand a) {
    call c;
    if (BEGIN_AS_WITH_ANY(&c, name, a))
        check_alpha_for(&c, alpha, a.matrix);
    if (dlai_agree_to_write(&c, a.matrix))
        storage_of(a.matrix)->scale(alpha, a.matrix);
    return dlai_call_end(&c);
}

dla_status dla_scale(dla_scalar alpha, dla_matrix *a) {
    return scale(__func__, alpha, (operand){"a", a});
}

dla_status dla_scal(dla_scalar alpha, dla_vector *x) {
    return scale(__func__, alpha, (operand)VECTOR(x));
}

dla_status dla_swap(dla_vector *x, dla_vector *y) {
    call c;
    if (BEGIN_WITH(&c, VECTOR(x), VECTOR(y)))
        check_matching(&c, NAMED_COLUMN(x), NAMED_COLUMN(y));
    while (next_pass_writing(&c, dlai_vector_operand(x))) {
        dlai_may_write(&c, dlai_vector_operand(y));
        view first = vector_column(x), saved = view_scratch(&c, first, first.rows, first.cols);
        view_copy(&c, vector_column(y), saved);
        view_copy(&c, first, vector_column(y));
        view_copy(&c, saved, first);
    }
    return dlai_call_end(&c);
}

/* The entries of `v` that match this process's of the model. A step, whose scratch lasts. */
static block matching(call *c, view v, view model) {
    if (views_aligned(v, model))
        return view_local(v);
    view copy = view_scratch(c, model, model.rows, model.cols);
    view_copy(c, v, copy);
    return view_local(copy);
}

dla_status dla_multiply_entries(const dla_matrix *a, dla_matrix *b) {
    call c;
    if (BEGIN_WITH(&c, {"a", a}, {"b", b}))
        check_matching(&c, NAMED(a), NAMED(b));
    while (next_pass_writing(&c, b)) {
        block factors = matching(&c, a->view, b->view), mine = view_local(b->view);
        for (int64_t j = 0; j < mine.cols && call_runs(&c); j++)
            dlai_block_scale_rows(column_at(factors, j), false, column_at(mine, j));
    }
    return dlai_call_end(&c);
}

/* The rest of a call whose operands have passed. */
static dla_status sum_products(call *c, bool conjugated, view a, named_view b, dla_scalar *result) {
    if (check_same_size(c, a, b))
        dlai_check_pointer(c, "result", result);
    while (dlai_next_pass(c)) {
        block partner = matching(c, b.v, a);
        if (call_runs(c))
            *result =
                sum_of_all(c->comm, dlai_block_dot(view_local(conjugated ? view_conjugate(a) : a), partner));
    }
    return dlai_call_end(c);
}

dla_status dla_inner_product(const dla_matrix *a, const dla_matrix *b, dla_scalar *result) {
    call c;
    if (!BEGIN_WITH(&c, {"a", a}, {"b", b}))
        return call_refuse(&c);
    return sum_products(&c, true, a->view, NAMED(b), result);
}

static dla_status dot(const char *name, bool conjugated, const dla_vector *x, const dla_vector *y,
                      dla_scalar *result) {
    call c;
    if (!BEGIN_AS(&c, name, VECTOR(x), VECTOR(y)))
        return call_refuse(&c);
    return sum_products(&c, conjugated, vector_column(x), NAMED_COLUMN(y), result);
}

dla_status dla_dot(const dla_vector *x, const dla_vector *y, dla_scalar *result) {
    return dot(__func__, false, x, y, result);
}

dla_status dla_dotc(const dla_vector *x, const dla_vector *y, dla_scalar *result) {
    return dot(__func__, true, x, y, result);
}
