/* The algorithms that fronts and other algorithms build on. Each prepare function checks nothing, takes its
 * workspace from the call, and returns NULL after a failure. Running a job is collective over the call, and
 * may be repeated. Triangles are as seen through the views. */
#pragma once

#include "dist/handles/view.h"

/* C = alpha A B + beta C, with any transposition and conjugation of A and B in their views. */
typedef struct product {
    dla_scalar alpha, beta;
    view a, b, c;
} product;

/* B = alpha T^-1 B. A system on the right is this one transposed. */
typedef struct triangular_system {
    dla_scalar alpha;
    triangle shape;
    view t, b;
} triangular_system;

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

/* The transpose, conjugated too for a Hermitian structure. */
static inline view structure_mirror(structure form, view v) {
    return view_op(form.kind == STRUCTURE_HERMITIAN ? DLA_CONJ_TRANS : DLA_TRANS, v);
}

job *dlai_gemm_prepare(call *c, const product *p);

/* Reads and writes only one triangle of C, with the diagonal. */
job *dlai_gemmt_prepare(call *c, const product *p, bool lower);

/* For a square A of any structure. */
job *dlai_structured_product_prepare(call *c, const product *p, structure of_a);

/* One triangle of C = alpha A A' + beta C or, if `twice`, of C = alpha A B' + alpha' B A' + beta C, where '
 * transposes, and conjugates too if C is Hermitian. A and B have C's rows. */
job *dlai_rank_update_prepare(call *c, const product *p, structure of_c, bool twice);

job *dlai_trsm_prepare(call *c, const triangular_system *s);

/* B = alpha T B. */
job *dlai_trmm_prepare(call *c, const triangular_system *s);

/* to = alpha from + beta to within a region, for any layouts. */
job *dlai_add_prepare(call *c, region r, dla_scalar alpha, view from, dla_scalar beta, view to);

/* Writes out a symmetric or Hermitian matrix in full. */
job *dlai_mirror_prepare(call *c, structure of_a, view a);

/* Drops the imaginary parts of the diagonal. Local. */
void dlai_make_diagonal_real(view a);

/* Multiplies or divides row i by entry i of a column of any type. For columns, transpose `a`. */
job *dlai_scale_rows_prepare(call *c, view factors, bool divide, view a);

/* The same by a column of a's type or its real one, which every rank has whole. Local. */
void dlai_scale_rows(block factors, bool divide, view a);

/* Row order[i] becomes row i or, if `inverse`, the other way round. For columns, transpose `a`. Every rank
 * has the whole order, which is read when the job runs. */
job *dlai_permute_rows_prepare(call *c, const int32_t *order, bool inverse, view a);

/* Running it sets *norm, to the same bits on every rank. A triangular matrix need not be square. */
job *dlai_norm_prepare(call *c, dla_norm_kind kind, structure of_a, view a, double *norm);

/* A job that runs two others. */
job *dlai_sequence_prepare(call *c, job *first, job *second);
