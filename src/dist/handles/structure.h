/* Matrices that one triangle stands for, and where that triangle lies. */
#pragma once

#include "dist/handles/view.h"

typedef enum structure_kind {
    STRUCTURE_GENERAL,
    STRUCTURE_SYMMETRIC,
    STRUCTURE_HERMITIAN, /* the diagonal's imaginary parts are ignored */
    STRUCTURE_TRIANGULAR
} structure_kind;

/* The matrix that a view stands for. Unless it is general, only one triangle is read. */
typedef struct structure {
    structure_kind kind;
    triangle shape;
} structure;

static const structure GENERAL = {.kind = STRUCTURE_GENERAL},
                       HERMITIAN_LOWER = {STRUCTURE_HERMITIAN, {.lower = true}};

static inline bool is_mirrored(structure form) {
    return form.kind == STRUCTURE_SYMMETRIC || form.kind == STRUCTURE_HERMITIAN;
}

static inline bool is_hermitian_in(dla_type type, structure form) {
    return form.kind == STRUCTURE_HERMITIAN || (is_mirrored(form) && !type_is_complex(type));
}

/* The transpose, conjugated too for a Hermitian structure. */
static inline dla_op mirror_op(structure form) {
    return form.kind == STRUCTURE_HERMITIAN ? DLA_CONJ_TRANS : DLA_TRANS;
}

static inline view structure_mirror(structure form, view v) {
    return view_op(mirror_op(form), v);
}

/* A triangle as two views. The first has the leading columns of a lower one, or rows of an upper one, and the
 * second the square that remains. A dense matrix is all in the first. */
typedef struct halves {
    view part[2];
    bool lower;
} halves;

static inline halves halves_of_view(view v, bool lower) {
    return (halves){{v, view_part(v, 0, 0, 0, 0)}, lower};
}

static inline bool is_undivided(halves h) {
    return view_is_empty(h.part[1]);
}

/* The row and column at which a part begins. */
static inline int64_t halves_start(halves h, int which) {
    return which ? diagonal_length(h.part[0]) : 0;
}

static inline halves halves_op(dla_op op, halves h) {
    return (halves){{view_op(op, h.part[0]), view_op(op, h.part[1])}, h.lower == (op == DLA_NO_TRANS)};
}

/* An upper triangle transposed, or its adjoint. */
static inline halves halves_as_lower(dla_op op, halves h) {
    return halves_op(h.lower ? DLA_NO_TRANS : op, h);
}

/* A part's square on the diagonal. */
static inline view halves_corner(halves h, int which) {
    int64_t order = diagonal_length(h.part[which]);
    return view_part(h.part[which], 0, 0, order, order);
}

/* The rectangle between the two. */
static inline view halves_side(halves h) {
    view first = h.part[0];
    int64_t order = diagonal_length(first);
    return h.lower ? view_rows(first, order, first.rows.length) : view_cols(first, order, first.cols.length);
}

/* The rows of x that go with a corner. */
static inline view halves_rows(halves h, int which, view x) {
    int64_t start = halves_start(h, which);
    return view_rows(x, start, start + diagonal_length(h.part[which]));
}
