/* Solving and multiplying with a triangular matrix. */
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"
#include "ops/shared/diagonal.h"

typedef struct triangular_request {
    bool solving;
    dla_side side;
    dla_triangle triangle;
    dla_op op;
    dla_diagonal diagonal;
    dla_scalar alpha;
} triangular_request;

/* B = alpha T^-1 B or alpha T B, for a matrix or for a vector as a column. */
static dla_status apply(const char *name, triangular_request r, const dla_matrix *a, operand b, bool is_row) {
    call c;
    halves t = {0};
    view x = {0};
    if (BEGIN_WITH_PACKED(&c, name, 1, {"a", a}, b) && check_side(&c, r.side) &&
        check_triangle(&c, r.triangle) && dlai_check_stored_triangle(&c, "a", a, r.triangle) &&
        dlai_check_op(&c, "op", r.op) && check_diagonal(&c, r.diagonal) &&
        dlai_check_scalar(&c, "alpha", r.alpha, a->view.type)) {
        named_view given = {b.name, is_row ? view_transpose(b.matrix->view) : b.matrix->view};
        t = matrix_halves_as(a, on_side(r.side, view_op(r.op, a->view)), r.triangle == DLA_LOWER);
        x = on_side(r.side, given.v);
        if (check_square_beside(&c, r.side, a->view, given) && check_apart(&c, NAMED(a), given) &&
            r.solving && r.diagonal != DLA_UNIT && r.alpha != 0)
            dlai_check_diagonal_nonzero(&c, "a", a);
    }
    bool unit = r.diagonal == DLA_UNIT;
    while (next_pass_writing(&c, b.matrix)) {
        if (r.solving)
            view_scale(&c, region_all(), r.alpha, x);
        else
            dlai_trmm_halves(&c, unit, r.alpha, t, x);
        if (r.solving && r.alpha != 0)
            dlai_trsm_halves(&c, unit, t, x);
    }
    return dlai_call_end(&c);
}

static dla_status on_matrix(const char *name, triangular_request r, const dla_matrix *a, dla_matrix *b) {
    return apply(name, r, a, (operand){"b", b}, false);
}

static dla_status on_vector(const char *name, triangular_request r, const dla_matrix *a, dla_vector *x) {
    return apply(name, r, a, (operand)VECTOR(x), matrix_is_valid(dlai_vector_operand(x)) && x->is_row);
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
