/* What the parts of QR share. */
#pragma once

#include "dist/handles/factors.h"
#include "ops/qr/headroom.h"

/* A rank that depends neither on the columns' units nor on the number of rows. A column's noise is the
 * largest norm that went into it, its own or that of a multiple of a pivot column. Once the rest of a column
 * is within the tolerance of its noise, it becomes zero. */
typedef struct deflation {
    double tolerance;
    /* By step, the most noise that the remaining rows can hold: outright, and as a share of a column's. Idle
     * ranks lack them. */
    const double *ceilings, *shares;
    double noise; /* a result: the largest of any column that became zero, on every rank */
} deflation;

/* A P = Q R in place, as by geqp3: column j of A P is column order[j] of A. The view is untransposed, and its
 * columns have been scaled by `room`, which the choice of pivots makes up for. `rule` may be NULL. A step,
 * whose results the ranks beyond the grid lack. */
void dlai_geqp3(call *c, view original, block tau, int32_t *order, const headroom *room, deflation *rule);

void dlai_qr_check_independent(call *c, const dla_factors *f);

/* R's rows as the columns of a tall matrix, with its own QR: R^H S = Z U. S is the headroom's. */
typedef struct row_factors {
    view packed;
    block tau;
    headroom room;
} row_factors;

/* Those of the first `rank` rows of a QR's R, or of a pivoted Cholesky's L^H. The handle keeps them from the
 * first call on, which agrees and may fail. For DLA_TRANS they are seen conjugated. A step. */
row_factors dlai_row_factors(call *c, const dla_factors *f, dla_op op);

/* The plan of any number of solves. If R is wider than its rank, it holds the factors of R's rows. */
typedef struct qr_solver {
    const dla_factors *f;
    row_factors z;
} qr_solver;

/* A step. It agrees. A plan is for DLA_TRANS, or for the other two. */
qr_solver dlai_qr_solver(call *c, const dla_factors *f, dla_op op);

/* A step: the least-squares solution of least norm. x may be identical to b. */
void dlai_qr_solve(call *c, const qr_solver *s, dla_op op, view b, view x);

/* A view without entries whose rows lie as those of `a`, so that reflectors only travel along process rows.
 */
view dlai_shape_beside(view a, int64_t rows, int64_t cols);

view dlai_scratch_beside(call *c, view a, int64_t rows, int64_t cols);

/* The two-norms of the columns within a region, on every rank, through as many spare numbers. */
void dlai_column_norms(call *c, region used, view r, double *norms, double *spare);

/* What rounding errors in QR come to, relative to a column's norm, even if they all have one sign. Sums over
 * the rows go in pieces of a few hundred. */
static inline double qr_noise(dla_type type, int64_t rows) {
    return (10 + (double)min64(rows, 600) / 3 + (double)rows / 8192) * unit_roundoff(type);
}
