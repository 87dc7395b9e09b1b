/* Checks of a call's operands. Each returns whether the call is still without a failure. */
#pragma once

#include "dist/handles/matrix.h"

typedef struct operand {
    const char *name;
    const dla_matrix *matrix;
} operand;

/* Begins a call over its operands' processes, checks that they are of one type, and shares their shapes. The
 * list ends with a NULL name. They must be dense, except that a set bit i lets operand i be a band or a
 * packed matrix. */
bool dlai_call_begin_with(call *c, const char *name, unsigned bands, unsigned packed,
                          const operand *operands);

#define BEGIN_TAKING(c, name, bands, packed, ...)                                                            \
    dlai_call_begin_with(c, name, bands, packed, (const operand[]){__VA_ARGS__, {NULL, NULL}})
#define BEGIN_AS(c, name, ...) BEGIN_TAKING(c, name, 0, 0, __VA_ARGS__)
#define BEGIN_WITH(c, ...) BEGIN_AS(c, __func__, __VA_ARGS__)
#define BEGIN_WITH_PACKED(c, name, packed, ...) BEGIN_TAKING(c, name, 0, packed, __VA_ARGS__)

/* The first operand may be a band matrix, or of any kind. */
#define BEGIN_WITH_BAND(c, ...) BEGIN_TAKING(c, __func__, 1, 0, __VA_ARGS__)
#define BEGIN_AS_WITH_ANY(c, name, ...) BEGIN_TAKING(c, name, 1, 1, __VA_ARGS__)
#define BEGIN_WITH_ANY(c, ...) BEGIN_AS_WITH_ANY(c, __func__, __VA_ARGS__)

/* For a further operand of a call that has begun, of any type and, if `any_kind`, storage. */
bool dlai_admit_operand(call *c, operand o, bool any_kind);

/* Begins a call over the largest group of the operands that are valid, and checks only that none is in
 * an epoch of remote access. */
bool dlai_call_begin_on_largest(call *c, const char *name, const operand *operands);

/* For operands that the call did not begin with. It also reaches those on the GPU. */
bool dlai_check_outside_epochs(call *c, const operand *operands);

void dlai_share_view(call *c, const char *name, view v);

/* A vector as an operand. An invalid one gives a matrix that the checks refuse. */
const dla_matrix *dlai_vector_operand(const dla_vector *x);

/* That it is a dense matrix. */
bool dlai_check_matrix(call *c, const char *name, const dla_matrix *a);

/* That a packed matrix stores this triangle. Any other passes. */
bool dlai_check_stored_triangle(call *c, const char *name, const dla_matrix *a, dla_triangle part);

bool dlai_check_structure(call *c, dla_structure kind, dla_triangle part, structure *form);
bool dlai_check_element_type(call *c, dla_type type);
bool dlai_check_op(call *c, const char *name, dla_op op);

/* That the type can hold the scalar. The second also shares it. */
bool dlai_check_fit(call *c, const char *name, dla_scalar value, dla_type type);
bool dlai_check_scalar(call *c, const char *name, dla_scalar value, dla_type type);

bool dlai_check_size(call *c, const char *name, view v, int64_t rows, int64_t cols);
bool dlai_check_square(call *c, const char *name, view v);

/* That the part lies within the matrix. */
bool dlai_check_part(call *c, view v, int64_t row, int64_t col, int64_t rows, int64_t cols);

/* That a matrix of either kind has room for the value, on the rank that owns the position. */
bool dlai_check_in_band(call *c, const dla_matrix *a, int64_t row, int64_t col, dla_scalar value);

/* The caller's rows x cols array. */
bool dlai_check_array(call *c, const void *data, int64_t rows, int64_t cols, int64_t ld);

bool dlai_check_apart(call *c, const char *input_name, block input, const char *output_name, block output);

/* dlai_call_agree(), after which factors that depend on the output are stale. */
bool dlai_agree_to_write(call *c, const dla_matrix *output);

/* Its second half, for a call that has agreed. A step. */
bool dlai_may_write(call *c, const dla_matrix *output);

/* dlai_next_pass(), likewise. */
static inline bool next_pass_writing(call *c, const dla_matrix *output) {
    return dlai_next_pass(c) && (call_prepares(c) || dlai_may_write(c, output));
}
