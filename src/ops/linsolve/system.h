/* What the parts of dla_linsolve() share. What is solved is (R A C) (C^-1 X) = R B, for diagonal R and C of
 * powers of two. All numbers here are the same on every rank, so all ranks take the same turns. */
#pragma once

#include "ops/checkpoint/checkpoint.h"
#include "ops/linsolve/weights.h"
#include <dla/linsolve.h>

/* What a square matrix is found to be. */
typedef struct survey {
    bool lower, upper; /* triangular */
    bool symmetric, hermitian, positive_diagonal;
} survey;

typedef struct linear_system linear_system;

/* Everything that reads the entries of a square A, which may be dense or a band. */
typedef struct storage_kind {
    /* Both are collective, and as in weights.h. */
    void (*maxima)(const linear_system *s, weighting w, double *by_row, double *by_col);
    void (*row_sums)(const linear_system *s, weighting w, double *weighted, double *by_rows_alone);
    /* Mirrored entries may differ by the tolerance. It agrees, and may fail the call. */
    survey (*survey)(const linear_system *s, double tolerance);
    /* Fills a zeroed handle with the weighted matrix, ready to be factored. It agrees likewise. */
    void (*load)(const linear_system *s, weighting w, dla_type type, dla_matrix *copy);
    /* Y -= A X. */
    job *(*prepare_subtraction)(const linear_system *s, view x, view y);
} storage_kind;

extern const storage_kind dlai_dense_storage, dlai_band_storage;

/* Right-hand sides and their solutions. */
typedef struct columns {
    view b, x;
    double
        *boosts; /* what each column of both is multiplied by, to stay clear of the range's ends; or NULL */
} columns;

struct linear_system {
    call *c;
    const storage_kind *storage;
    view a;
    const dla_matrix *band; /* A if it is a band matrix, whose view has no entries; else NULL */
    columns wanted;
    dla_linsolve_options options;
    checkpoints *checkpoints; /* or NULL */
    dla_report report;
    dla_triangle triangle; /* to factor */
    weighting scales;      /* R and C */
    double norm;           /* the infinity norm of R A C */
    bool solved;           /* there is a result, even if the call fails */
};

static inline double unit_roundoff(dla_type type) {
    return type_is_single(type) ? 0x1p-24 : 0x1p-53;
}

/* What rounding errors in a sum of n terms come to, unless they conspire. */
static inline double rounding_level(dla_type type, int64_t n) {
    return fmax(10, sqrt((double)n)) * unit_roundoff(type);
}

/* For a Hermitian matrix that is not definite. */
static inline dla_method indefinite_method(const linear_system *s) {
    return s->band || s->checkpoints ? DLA_LU : type_is_complex(s->a.type) ? DLA_LDLH : DLA_LDLT;
}

/* The most terms in a row of A X. */
static inline int64_t row_terms(const linear_system *s) {
    return min64(s->a.cols.length, s->band ? matrix_band(s->band)->stored.rows : INT64_MAX);
}

/* Chooses R and C, from the largest magnitudes of A's rows, which it may overwrite, and columns. `room` holds
 * 6 n numbers, and must last. */
void dlai_equilibrate(linear_system *s, bool symmetrically, double *by_row, const double *by_col,
                      double *room);

/* Makes `scales` bring each size to about 1, and returns it; or NULL if the sizes are alike and moderate. */
const double *dlai_scales_if_needed(dla_type type, const double *sizes, int64_t count, double *scales);

/* These make attempts until one settles the matter. `largest` is the magnitude of A's largest entry. */
void dlai_try_square(linear_system *s, dla_method method, double largest);
void dlai_try_least_squares(linear_system *s);

/* Factors a working copy, or returns NULL. Collective, and failures are agreed. */
dla_factors *dlai_factor_copy(linear_system *s, const dla_matrix *copy, dla_method method);

/* One attempt each: they solve, fill in the report, and fail on all ranks alike. */
void dlai_solve_square(linear_system *s, dla_method method, dla_type precision);
void dlai_solve_by_qr(linear_system *s, dla_method method);

/* Fails the call if the estimated condition leaves no digit. */
void dlai_judge_condition(linear_system *s);

/* Improves solutions step by step with approximate factors. */
typedef struct refiner {
    const linear_system *s;
    columns columns;
    view residual;     /* R (B - A X) */
    view given, found; /* before and after a solve, in the factors' precision */
    job *subtraction, *solve;
    double *residual_sizes, *x_sizes, *scaled_x_sizes, *spare; /* by column */
    double *reciprocals;                                       /* of C, or NULL */
} refiner;

refiner dlai_refiner_prepare(const linear_system *s, columns which, const dla_factors *f, dla_op op);

/* Finds the first solution. */
void dlai_refiner_start(const refiner *r);

/* Adds the solution for the measured residual to X. */
void dlai_refiner_correct(const refiner *r);

/* Computes the residual and the sizes of it, of X and of C^-1 X. */
void dlai_refiner_measure(const refiner *r);

/* A quotient in which 0 / 0 is 0, and NaN infinite. */
static inline double ratio(double part, double whole) {
    return part == 0 ? 0 : isnan(part / whole) ? INFINITY : part / whole;
}
