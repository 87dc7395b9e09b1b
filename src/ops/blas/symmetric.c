/* The public products with, and updates of, symmetric and Hermitian matrices. */
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"

typedef struct symmetric_request {
    const char *name;
    structure_kind kind;
    dla_triangle triangle;
    dla_scalar alpha, beta;
} symmetric_request;

#define REQUEST(kind, beta) ((symmetric_request){__func__, kind, used_triangle, alpha, beta})

static bool check_request(call *c, symmetric_request r, dla_type type) {
    return check_triangle(c, r.triangle) && dlai_check_scalar(c, "alpha", r.alpha, type) &&
           dlai_check_scalar(c, "beta", r.beta, type);
}

static product checked_product(call *c, symmetric_request r, dla_side side, named_view a, named_view b,
                               named_view sum) {
    if (check_side(c, side) && check_request(c, r, a.v.type) && check_square_beside(c, side, a.v, b) &&
        check_same_size(c, b.v, sum) && check_apart(c, a, sum))
        check_apart(c, b, sum);
    return (product){r.alpha, r.beta, on_side(side, a.v), on_side(side, b.v), on_side(side, sum.v)};
}

static dla_status finish_product(call *c, symmetric_request r, product p, const dla_matrix *a,
                                 const dla_matrix *output) {
    dlai_check_stored_triangle(c, "a", a, r.triangle);
    while (next_pass_writing(c, output))
        dlai_multiply_halves(c, &p, r.kind, matrix_halves_as(a, p.a, r.triangle == DLA_LOWER));
    return dlai_call_end(c);
}

static dla_status times_matrix(symmetric_request r, dla_side side, const dla_matrix *a, const dla_matrix *b,
                               dla_matrix *c) {
    call this;
    product p = {0};
    if (BEGIN_WITH_PACKED(&this, r.name, 1, {"a", a}, {"b", b}, {"c", c}))
        p = checked_product(&this, r, side, NAMED(a), NAMED(b), NAMED(c));
    return finish_product(&this, r, p, a, c);
}

static dla_status times_vector(symmetric_request r, const dla_matrix *a, const dla_vector *x, dla_vector *y) {
    call c;
    product p = {0};
    if (BEGIN_WITH_PACKED(&c, r.name, 1, {"a", a}, VECTOR(x), VECTOR(y)))
        p = checked_product(&c, r, DLA_LEFT, NAMED(a), NAMED_COLUMN(x), NAMED_COLUMN(y));
    return finish_product(&c, r, p, a, dlai_vector_operand(y));
}

dla_status dla_symm(dla_side side, dla_triangle used_triangle, dla_scalar alpha, const dla_matrix *a,
                    const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    return times_matrix(REQUEST(STRUCTURE_SYMMETRIC, beta), side, a, b, c);
}

dla_status dla_hemm(dla_side side, dla_triangle used_triangle, dla_scalar alpha, const dla_matrix *a,
                    const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    return times_matrix(REQUEST(STRUCTURE_HERMITIAN, beta), side, a, b, c);
}

dla_status dla_symv(dla_triangle used_triangle, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                    dla_scalar beta, dla_vector *y) {
    return times_vector(REQUEST(STRUCTURE_SYMMETRIC, beta), a, x, y);
}

dla_status dla_hemv(dla_triangle used_triangle, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                    dla_scalar beta, dla_vector *y) {
    return times_vector(REQUEST(STRUCTURE_HERMITIAN, beta), a, x, y);
}

/* In an update of rank k, B is A. */
static product checked_update(call *c, symmetric_request r, named_view a, named_view b, named_view sum) {
    int64_t n = a.v.rows.length;
    if (check_request(c, r, a.v.type) && check_same_size(c, a.v, b) &&
        dlai_check_size(c, sum.name, sum.v, n, n) && check_apart(c, a, sum))
        check_apart(c, b, sum);
    return (product){r.alpha, r.beta, a.v, b.v, sum.v};
}

static dla_status finish_update(call *c, symmetric_request r, bool twice, product p,
                                const dla_matrix *output) {
    dlai_check_stored_triangle(c, "the updated matrix", output, r.triangle);
    if (call_ok(c) && is_mirrored(output->form) && output->form.kind != r.kind &&
        type_is_complex(output->view.type))
        REFUSE(c, "the updated matrix is packed as %s, and would not stay so",
               r.kind == STRUCTURE_HERMITIAN ? "symmetric" : "Hermitian");
    while (next_pass_writing(c, output))
        dlai_rank_update_halves(c, &p, r.kind, matrix_halves(output, r.triangle == DLA_LOWER), twice);
    return dlai_call_end(c);
}

static dla_status update_by_matrices(symmetric_request r, bool twice, dla_op op, const dla_matrix *a,
                                     const dla_matrix *b, dla_matrix *c) {
    call this;
    product p = {0};
    if (BEGIN_WITH_PACKED(&this, r.name, 1 << 2, {"a", a}, {"b", b}, {"c", c}) &&
        check_update_op(&this, r.kind, op, a->view.type))
        p = checked_update(&this, r, (named_view){"a", view_op(op, a->view)},
                           (named_view){op == DLA_NO_TRANS ? "b" : "op(b)", view_op(op, b->view)}, NAMED(c));
    return finish_update(&this, r, twice, p, c);
}

static dla_status update_by_vectors(symmetric_request r, bool twice, const dla_vector *x, const dla_vector *y,
                                    dla_matrix *a) {
    call c;
    product p = {0};
    if (BEGIN_WITH_PACKED(&c, r.name, 1 << 2, VECTOR(x), VECTOR(y), {"a", a}))
        p = checked_update(&c, r, NAMED_COLUMN(x), NAMED_COLUMN(y), NAMED(a));
    return finish_update(&c, r, twice, p, a);
}

dla_status dla_syrk(dla_triangle used_triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                    dla_scalar beta, dla_matrix *c) {
    return update_by_matrices(REQUEST(STRUCTURE_SYMMETRIC, beta), false, op, a, a, c);
}

dla_status dla_herk(dla_triangle used_triangle, dla_op op, double alpha, const dla_matrix *a, double beta,
                    dla_matrix *c) {
    return update_by_matrices(REQUEST(STRUCTURE_HERMITIAN, beta), false, op, a, a, c);
}

dla_status dla_syr2k(dla_triangle used_triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                     const dla_matrix *b, dla_scalar beta, dla_matrix *c) {
    return update_by_matrices(REQUEST(STRUCTURE_SYMMETRIC, beta), true, op, a, b, c);
}

dla_status dla_her2k(dla_triangle used_triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                     const dla_matrix *b, double beta, dla_matrix *c) {
    return update_by_matrices(REQUEST(STRUCTURE_HERMITIAN, beta), true, op, a, b, c);
}

dla_status dla_syr(dla_triangle used_triangle, dla_scalar alpha, const dla_vector *x, dla_matrix *a) {
    return update_by_vectors(REQUEST(STRUCTURE_SYMMETRIC, 1), false, x, x, a);
}

dla_status dla_her(dla_triangle used_triangle, double alpha, const dla_vector *x, dla_matrix *a) {
    return update_by_vectors(REQUEST(STRUCTURE_HERMITIAN, 1), false, x, x, a);
}

dla_status dla_syr2(dla_triangle used_triangle, dla_scalar alpha, const dla_vector *x, const dla_vector *y,
                    dla_matrix *a) {
    return update_by_vectors(REQUEST(STRUCTURE_SYMMETRIC, 1), true, x, y, a);
}

dla_status dla_her2(dla_triangle used_triangle, dla_scalar alpha, const dla_vector *x, const dla_vector *y,
                    dla_matrix *a) {
    return update_by_vectors(REQUEST(STRUCTURE_HERMITIAN, 1), true, x, y, a);
}
