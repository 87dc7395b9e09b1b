/* The Schur form Q^H A Z of a matrix, or of a pencil with Q^H B Z, in working storage.
 *
 * What a stage finds decides the sizes of the next. So, unless they are called steps, these functions make
 * their own passes, and return whether the call is still without a failure. */
#pragma once

#include "dist/handles/stages.h"
#include "dist/handles/view.h"

typedef enum schur_parts {
    VALUES_ALONE, /* the form is then right only on its diagonal */
    FORM_ALONE,
    FORM_AND_VECTORS
} schur_parts;

/* A view that is absent has no grid. */
typedef struct schur_form {
    call *c;
    int64_t n;
    view a, b;
    view q, z; /* each rank has whole rows. A single matrix has only Z */
    schur_parts parts;
    eigenvalue *values; /* of the working matrices, and the same on every rank */

    /* The working matrices began as diag(scales[0]) A diag(scales[1]) / 2^exponents[0], and B likewise. */
    double *scales[2];
    bool is_scaled; /* or else they are all 1, and need not be set */
    int exponents[2];
    double norms[2];            /* Frobenius's, of the working matrices */
    long double given_norms[2]; /* and of the given ones */
    double noise;               /* the rounding error in A's form; 0 if a permutation gave it */
    double least_column;        /* the norm of A's smallest, for the eigenvectors of a graded matrix */
} schur_form;

static inline bool has_b(const schur_form *f) {
    return f->b.grid != NULL;
}

static inline view left_vectors(const schur_form *f) {
    return has_b(f) ? f->q : f->z;
}

/* What counts as zero on B's diagonal. */
static inline double negligible_in_b(const schur_form *f) {
    return 2 * unit_roundoff(f->a.type) * f->norms[1];
}

/* The first row from `row` on at which a diagonal block begins. */
static inline int64_t cut_at(const eigenvalue *values, int64_t n, int64_t row) {
    return row >= n ? n : row + (values[row].order == 0);
}

/* Takes scratch that lasts, outside the passes. Without `pencil`, B is absent. */
schur_form dlai_schur_plan(call *c, view like, bool pencil, schur_parts parts);

/* Fills the form, in that share of the remaining time. Unless `scaling`, it is not scaled. */
bool dlai_schur_compute(schur_form *f, view a, view b, bool scaling, double share);

/* A step that copies A and B, scaled by the exponents alone. */
void dlai_schur_load(schur_form *f, view a, view b);

/* A step that undoes the scaling of A's form or B's, and copies it. */
void dlai_schur_store(const schur_form *f, bool of_b, view to);

/* alpha and beta of the given matrices. `betas` is NULL for a single matrix. Fails alike on all ranks if one
 * overflows. */
bool dlai_schur_values(const schur_form *f, const int32_t *order, dla_scalar *alphas, double *betas);

/* How many alphas and betas are both rounding errors. If any are, the check fails, alike on all ranks. */
int64_t dlai_zero_pairs(const schur_form *f);
bool dlai_check_regular(const schur_form *f);

/* Balancing stops there, and at its reciprocal. */
static inline double largest_scale(dla_type type) {
    return type_is_single(type) ? 0x1p40 : 0x1p400;
}

/* Steps that make rows and columns alike in size, and that permute a single matrix so that it is triangular
 * beyond the returned rows. The first takes the matrices that were loaded. Row i was row order[i]. */
void dlai_balance_by_scaling(schur_form *f, view a, view b);
span dlai_balance_by_permuting(schur_form *f, int32_t *order);

/* A step, as gehrd within those rows and columns. Every rank gets tau, which has one entry less. It returns
 * false if it is cancelled. */
bool dlai_hessenberg(call *c, view a, span rows, block tau);

/* A step, on a copy of B. */
bool dlai_b_may_be_singular(const schur_form *f);

/* Makes A Hessenberg and B triangular. */
bool dlai_hessenberg_triangular(schur_form *f);

/* A step from there to the Schur form. */
bool dlai_schur_iterate(schur_form *f);

/* A step that moves the selected eigenvalues to the top. */
bool dlai_schur_reorder(schur_form *f);

/* Adds the squares within a region of each column of a view, times scale^2, into `sums`, which all ranks get.
 */
void dlai_column_squares(call *c, region r, view v, double scale, double *sums);

/* A step that multiplies the region by 2^exponent, which the type need not hold. */
void dlai_scale_by_power(call *c, region r, view v, int exponent);

/* What lies below the subdiagonal. */
static inline region below_hessenberg(void) {
    return (region){REGION_LOWER, 2};
}
