/* What the public functions of this family share. Checks return whether the call is still without a failure.
 */
#pragma once

#include "dist/handles/operands.h"
#include "ops/shared/algebra.h"

#define VECTOR(x)                                                                                            \
    { #x, dlai_vector_operand(x) }

/* An operand that has passed, with its name for messages. */
typedef struct named_view {
    const char *name;
    view v;
} named_view;

#define NAMED(a) ((named_view){#a, (a)->view})
#define NAMED_COLUMN(x) ((named_view){#x, vector_column(x)})

/* An operation on the right is the one on the left, transposed. */
static inline view on_side(dla_side side, view v) {
    return side == DLA_RIGHT ? view_transpose(v) : v;
}

static inline bool check_side(call *c, dla_side side) {
    return dlai_check_choice(c, "side", (int)side, DLA_LEFT, DLA_RIGHT);
}

static inline bool check_triangle(call *c, dla_triangle used_triangle) {
    return dlai_check_choice(c, "triangle", (int)used_triangle, DLA_LOWER, DLA_UPPER);
}

static inline bool check_update_op(call *c, structure_kind kind, dla_op op, dla_type type) {
    bool hermitian = kind == STRUCTURE_HERMITIAN;
    if (type_is_complex(type) && op == (hermitian ? DLA_TRANS : DLA_CONJ_TRANS))
        return REFUSE(c, "op must be DLA_NO_TRANS or %s for %s", hermitian ? "DLA_CONJ_TRANS" : "DLA_TRANS",
                      type_name(type));
    return dlai_check_op(c, "op", op);
}

static inline bool check_diagonal(call *c, dla_diagonal diagonal) {
    return dlai_check_choice(c, "diagonal", (int)diagonal, DLA_NON_UNIT, DLA_UNIT);
}

static inline bool check_norm_kind(call *c, dla_norm_kind kind) {
    return dlai_check_choice(c, "kind", (int)kind, DLA_NORM_ONE, DLA_NORM_MAX);
}

static inline bool check_same_size(call *c, view model, named_view b) {
    return dlai_check_size(c, b.name, b.v, model.rows.length, model.cols.length);
}

/* That A is square, and can stand on that side of B. */
static inline bool check_square_beside(call *c, dla_side side, view a, named_view b) {
    return dlai_check_square(c, "a", a) &&
           dlai_check_size(c, b.name, b.v, (side == DLA_LEFT ? a : b.v).rows.length,
                           (side == DLA_LEFT ? b.v : a).cols.length);
}

static inline bool check_apart(call *c, named_view input, named_view output) {
    return dlai_check_apart(c, input.name, view_local(input.v), output.name, view_local(output.v));
}

/* For operations that go entry by entry. */
static inline bool check_matching(call *c, named_view input, named_view output) {
    return check_same_size(c, input.v, output) &&
           (views_identical(input.v, output.v) || check_apart(c, input, output));
}

/* For a multiple of the matrix, or a term on its diagonal. */
static inline bool check_alpha_for(call *c, dla_scalar alpha, const dla_matrix *a) {
    return dlai_check_scalar(c, "alpha", alpha, a->view.type) &&
           (a->form.kind != STRUCTURE_HERMITIAN || cimag(alpha) == 0 ||
            REFUSE(c, "alpha must be real, so that a stays Hermitian"));
}

/* Begins a call on a matrix and a vector apart from it, which has its type or the real one of its precision.
 * The matrix is dense, unless it may be `packed`. */
bool dlai_begin_with_real_allowed(call *c, const char *name, const dla_matrix *a, bool packed,
                                  operand vector);
