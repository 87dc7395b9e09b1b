/* Block Krylov methods, on vectors whose rows are dealt over the call's ranks: each has some whole rows as a
 * packed block. Rank 0 solves the small problems, and all decisions rest on its results or on reductions. */
#pragma once

#include "dist/handles/view.h"

/* y = A x, or y = M^-1 x. It may fail the call, and then agrees. */
typedef void linear_map(void *context, block x, block y);

typedef struct krylov {
    call *c;
    linear_map *multiply, *precondition;                 /* the second may be NULL */
    bool (*proceeds)(void *context, const double *left); /* optional: hears what remains of each residual */
    void *context;
    dla_type type;
    int64_t order, rows; /* all, and this rank's */
    int64_t width;       /* the most columns */
    int64_t dimension;   /* of GMRES's search space, and at least the width */
    int64_t iterations, most_iterations;

    block basis, directions, small;
    double *sizes, *left, *norms; /* by column; the last has room for three more such */
    dla_scalar *coefficients;     /* of a block in the basis: dimension + width for each column */
    struct hessenberg *hessenberg;
} krylov;

/* These take the scratch, once the fields above the gap are set. */
void dlai_gmres_plan(krylov *k);
void dlai_cg_plan(krylov *k);

/* One run from zero for A D = R, until the residuals have fallen by these factors; a column with a factor of
 * 1 or more gets zeros. Returns whether they have, by the method's own recurrence. R is spoilt. */
typedef bool krylov_cycle(krylov *k, block r, const double *reductions, block d);
krylov_cycle dlai_gmres_cycle, dlai_cg_cycle;

/* What the methods share. */
void dlai_krylov_plan(krylov *k, int64_t basis, int64_t directions);

/* The columns' two-norms; infinite for NaN. Collective. */
void dlai_krylov_norms(const krylov *k, block v, double *norms);

/* Divides R's columns by their `sizes`, and sets `left`. Returns whether they are finite. Collective. */
bool dlai_krylov_start(krylov *k, block r, const double *reductions);

bool dlai_krylov_has_reduced(const krylov *k, const double *reductions, int64_t count);

/* Multiplies D's columns by the sizes. */
void dlai_krylov_finish(const krylov *k, block d);

/* Makes the `added` columns that follow the first `count` of V orthonormal to those and to each other, and
 * sets their coefficients. One of which no more than `negligible` is left, as a share, is dropped. Returns
 * the new count, or -1 if they are not finite. Collective. */
int64_t dlai_extend_basis(krylov *k, block v, int64_t count, int64_t added, double negligible);

static inline dla_scalar *krylov_coefficients(const krylov *k, int64_t col) {
    return k->coefficients + col * (k->dimension + k->width);
}

static inline bool krylov_goes_on(const krylov *k) {
    return k->iterations < k->most_iterations && (!k->proceeds || k->proceeds(k->context, k->left));
}
