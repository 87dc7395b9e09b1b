/* Factors, and what each method supplies. */
#pragma once

#include "core/block/watch.h"
#include "dist/handles/matrix.h"

enum { FACTORS_TAG = 0x646c6146 };

/* A determinant as phase * exp(log_magnitude). */
typedef struct determinant {
    double log_magnitude;
    dla_scalar phase;
} determinant;

/* The factor is not zero. */
void dlai_determinant_multiply(determinant *total, dla_scalar factor);

/* The job multiplies the ranks' shares, and gives all the same result. */
typedef determinant determinant_share(const dla_factors *f);
job *dlai_determinant_from_shares(call *c, const dla_factors *f, determinant_share *own_share,
                                  determinant *result);

typedef struct factorization {
    /* Checks the entries that the method reads. Its job fills in the handle, and may fail the call on some
     * ranks; after DLA_ERR_SINGULAR the factors are complete. */
    job *(*prepare_factor)(call *c, dla_factors *f);
    /* Overwrites the right-hand sides of a square system. The job may run more than once. */
    job *(*prepare_solve)(call *c, const dla_factors *f, dla_op op, view x);
    /* If present, dla_solve() takes this instead, for any shape and rank. x may be identical to b. */
    job *(*prepare_least_squares)(call *c, const dla_factors *f, dla_op op, view b, view x);
    /* Of a square matrix. The job gives every rank the same result. Without it, the determinant is the
     * product of the diagonal, with the sign of the swaps for LU, and squared for either Cholesky. */
    job *(*prepare_determinant)(call *c, const dla_factors *f, determinant *result);
    /* Optional: faster than solving for the identity. x may be the factored matrix. */
    job *(*prepare_inverse)(call *c, const dla_factors *f, view x);
    /* Optional: fails if the factors are singular to working precision. It prepares and agrees for itself. */
    void (*check_independent)(call *c, const dla_factors *f);
} factorization;

/* All but the matrix and its guards is the same on every rank. */
struct dla_factors {
    uint32_t tag;
    dla_method kind;
    const factorization *method;
    dla_factor_options options; /* with the triangle filled in */
    dla_matrix matrix;
    watch watch;
    uint64_t fingerprint;     /* of this process's entries */
    _Atomic bool independent; /* the method's check has passed */
    int64_t zero_pivot;       /* the first, or -1 */
    int64_t rank;             /* min(rows, cols), unless the method reveals it */
    block scalars;            /* a column of min(rows, cols): geqrf's tau, or sytrf_rk's e */
    /* One per column, from 0: getrf's swaps; the permutation of pstrf or geqp3; or sytrf_rk's swaps, where
     * those of a 2 x 2 block are complemented, and so equal LAPACK's negative entries. */
    int32_t pivots[];
};

static inline bool factors_are_valid(const dla_factors *f) {
    return f && f->tag == FACTORS_TAG;
}

/* The factors as an operand. Invalid ones give a matrix that the checks refuse. */
const dla_matrix *dlai_factors_operand(const dla_factors *f);

/* Starts to guard complete factors against writes, which the check then finds. */
void dlai_factors_guard(dla_factors *f);
bool dlai_check_not_stale(call *c, const dla_factors *f);

static inline bool factors_are_singular(const dla_factors *f) {
    return f->zero_pivot >= 0 || f->rank < min64(f->matrix.view.rows.length, f->matrix.view.cols.length);
}

static inline bool method_is_qr(dla_method kind) {
    return kind == DLA_QR || kind == DLA_QR_PIVOTED;
}

static inline bool method_is_ldl(dla_method kind) {
    return kind == DLA_LDLT || kind == DLA_LDLH;
}

static inline bool method_reveals_rank(dla_method kind) {
    return kind == DLA_CHOLESKY_PIVOTED || kind == DLA_QR_PIVOTED;
}

/* Begins a call whose one operand is the fresh factors of a square matrix. */
bool dlai_call_begin_with_square(call *c, const char *name, const dla_factors *f);

/* Workspace in the layout that suits its size. */
view dlai_default_scratch(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols);

/* That the factors are fresh and have no zero pivot. */
bool dlai_check_solvable(call *c, const dla_factors *f);

/* In a call that has agreed: the method's check, which passing factors take only once. Collective. */
bool dlai_check_independent(call *c, const dla_factors *f);

bool dlai_check_tolerance(call *c, double tolerance);
bool dlai_check_full_rank(call *c, const dla_factors *f);
bool dlai_fail_zero_pivot(call *c, int64_t index);

/* That the sizes fit A X = B, and that x overlaps neither, unless it is b. `name` is A's. */
bool dlai_check_right_hand_sides(call *c, const char *name, view a, view b, view x);

/* X = op(A)^-1 B, or the least-squares solution, by whichever job the method has. x may be identical to b. */
job *dlai_solve_prepare(call *c, const dla_factors *f, dla_op op, view b, view x);

/* In a call that has agreed, runs a method's job and agrees again. Returns whether the factors are complete.
 */
bool dlai_factor_run(call *c, dla_matrix *overwritten, job *work);

/* Ends a call that makes factors, after the last agreement: hands them over if they are complete, and
 * destroys them if not. */
dla_status dlai_factors_deliver(call *c, dla_factors *made, bool complete, dla_factors **result);

job *dlai_lu_prepare_inverse(call *c, const dla_factors *f, view x);
job *dlai_cholesky_prepare_inverse(call *c, const dla_factors *f, view x);

/* A handle on `a` with zeroed pivots and scalars, or NULL after a failure. It checks and shares the method
 * and the options, which may be NULL. dla_factors_destroy() frees it. */
dla_factors *dlai_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                   const dla_factor_options *options);

extern const factorization dlai_lu, dlai_cholesky, dlai_cholesky_pivoted, dlai_ldlt, dlai_ldlh, dlai_qr,
    dlai_qr_pivoted, dlai_triangular;
