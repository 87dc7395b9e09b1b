/* What the parts of dla_linsolve() share. What is solved is (R A C) (C^-1 X) = R B, for diagonal R and C of
 * powers of two. Arrays by row or by column of A lie as its storage kind has them, and a rank may hold only a
 * part. All other numbers here are the same on every rank, so all ranks take the same turns. */
#pragma once

#include "dist/move/messages.h"
#include "ops/checkpoint/checkpoint.h"
#include "ops/qr/qr.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"
#include <dla/linsolve.h>

/* Right-hand sides and their solutions. */
typedef struct columns {
    view b, x;
    double *b_sizes; /* by column, the largest magnitude */
    double *boosts;  /* what each column of both is multiplied by, to stay clear of the range's ends */
} columns;

/* Another R and C. */
typedef struct suggestion {
    bool made;
    double *scales; /* one after the other */
} suggestion;

typedef struct linear_system {
    call *c;
    const dla_matrix *matrix; /* A, of any storage kind */
    view a;                   /* its view */
    columns wanted;
    slab slab; /* if those are slab views: for the way in and out */
    dla_linsolve_options options;
    checkpoints *checkpoints; /* or NULL */
    dla_report report;
    dla_triangle triangle; /* to factor */
    weighting scales;      /* R and C */
    suggestion *suggested; /* outlasts the attempts that are given up */
    double largest;        /* the magnitude of A's largest entry */
    bool unstable;         /* elimination let the entries grow too much for its verdict to count */
    bool unsettled;        /* refinement left some equation with an error far above its own terms' rounding */
    double norm;           /* the infinity norm of R A C */
    dla_factors *kept;     /* the latest attempt's factors, if the caller wants them */
    bool solved;           /* there is a result, even if the call fails */
} linear_system;

/* What rounding errors in a sum of n terms come to, unless they conspire. */
static inline double rounding_level(dla_type type, int64_t n) {
    return fmax(10, sqrt((double)n)) * unit_roundoff(type);
}

/* What they come to if they do, as when the terms are equal. */
static inline double rounding_bound(dla_type type, int64_t n) {
    return (10 + (double)n / 4) * unit_roundoff(type);
}

static inline bool keeps_symmetry(dla_method method) {
    return method == DLA_CHOLESKY || method == DLA_CHOLESKY_PIVOTED || method_is_ldl(method);
}

static inline bool is_numerical_failure(dla_status status) {
    return status == DLA_ERR_SINGULAR || status == DLA_ERR_NO_CONVERGENCE || status == DLA_ERR_RANGE;
}

/* The method of the checkpoint that the call began with, or 0. */
static inline dla_method resumed_method(const linear_system *s) {
    return s->checkpoints ? s->checkpoints->found : 0;
}

/* For a Hermitian matrix that is not definite. A checkpoint of version 1 may be LU's. */
static inline dla_method indefinite_method(const linear_system *s) {
    return !storage_of(s->matrix)->methods[DLA_LDLT] || resumed_method(s) == DLA_LU ? DLA_LU
           : type_is_complex(s->a.type)                                             ? DLA_LDLH
                                                                                    : DLA_LDLT;
}

/* Other scales count only if the estimates bear them out. */
static inline bool may_rescale(const linear_system *s) {
    return !s->options.no_equilibration && !s->options.no_estimates && s->a.rows.length > 0;
}

/* The most terms in a row of A X. */
static inline int64_t row_terms(const linear_system *s) {
    return storage_of(s->matrix)->row_length(s->matrix);
}

/* The length of this rank's arrays for a square A, which is n in the comments below. */
static inline int64_t held_count(const linear_system *s) {
    return held_by_row(s->wanted.x);
}

/* The ranks over which a sum or a maximum of such arrays is completed. */
static inline comm holders(const linear_system *s) {
    return holders_by_row(s->c, s->wanted.x);
}

static inline double largest_held(const linear_system *s, const double *numbers) {
    return largest_of_all(holders(s), dlai_largest_of(numbers, held_count(s)));
}

static inline void tally_matrix(const linear_system *s, tally kind, weighting w, double *first,
                                double *second) {
    storage_of(s->matrix)->tally(s->c, kind, s->matrix, w, first, second);
}

static inline view vectors_scratch(const linear_system *s, dla_type type, int64_t rows, int64_t cols) {
    return storage_of(s->matrix)->vectors(s->c, s->matrix, type, rows, cols);
}

/* Chooses R and C, from the largest magnitudes of A's rows, which it may overwrite, and columns. `room` holds
 * 6 n numbers, and must last. */
void dlai_equilibrate(linear_system *s, bool symmetrically, double *by_row, const double *by_col,
                      double *room);

/* These choose R and C anew, by slower methods whose results do not depend on the units of A's rows and
 * columns. They return whether the results differ enough to try them. They agree, and may fail the call. */
typedef bool rescaling(linear_system *s, bool symmetrically);
rescaling dlai_rescale_as_suggested, dlai_rescale_by_fit;

/* Sets the suggestion, from factors with the present scales and through two arrays of n numbers. A step. */
void dlai_suggest_scales(const linear_system *s, const dla_factors *f, double *room[2]);

/* Sets the logarithms of R and C, one after the other, that bring those of A's nonzero entries nearest to 0.
 * `room` holds 8 n numbers. */
void dlai_fit_exponents(const linear_system *s, double *exponents, double *room);

/* Makes `scales` bring each size to about 1, and returns it; or NULL if the sizes are alike and moderate. */
const double *dlai_scales_if_needed(const linear_system *s, const double *sizes, int64_t count,
                                    double *scales);

/* Solves a system whose checks have passed, and writes x if there is a result. */
void dlai_solve_system(linear_system *s, view b, view x);

/* The same with the options for least squares, and their check. */
void dlai_solve_restated(linear_system *s, view b, view x);
bool dlai_check_restatement(call *c, const dla_linsolve_options *o, view a, view b);

/* Makes the kept factors those of A itself. It agrees. */
void dlai_give_factors(linear_system *s);

/* These make attempts until one settles the matter. */
void dlai_try_square(linear_system *s, dla_method method);
void dlai_try_least_squares(linear_system *s);

/* Factors a working copy, or returns NULL. `rule` may be NULL. Collective, and failures are agreed. */
dla_factors *dlai_factor_copy(linear_system *s, const dla_matrix *copy, dla_method method, deflation *rule);

/* The same for a copy of R A C in that precision. `copy` is a zeroed handle, which gets it, or NULL. */
dla_factors *dlai_factor_scaled(linear_system *s, dla_method method, dla_type precision, dla_matrix *copy);

/* One attempt each: they solve, fill in the report, and fail on all ranks alike. */
void dlai_solve_square(linear_system *s, dla_method method, dla_type precision);
void dlai_solve_by_given(linear_system *s, dla_method method, dla_type precision);
void dlai_solve_least_squares(linear_system *s, dla_method method, dla_type precision);

/* Fails the call if the estimated condition leaves no digit. */
void dlai_judge_condition(linear_system *s);

/* Room for the solutions of these right-hand sides. */
columns dlai_columns_plan(const linear_system *s, view b);

struct fit;
struct rough_inverse;

/* Improves solutions step by step with approximate factors. */
typedef struct refiner {
    const linear_system *s;
    columns columns;
    view residual;     /* R (B - A X) */
    view given, found; /* before and after a solve */
    const dla_factors *f;
    struct rough_inverse *rough; /* in place of the factors, or NULL */
    const struct fit *fit;       /* for least squares, or NULL */
    double *residual_sizes, *x_sizes, *scaled_x_sizes, *first_sizes, *spare; /* by column */
    double *reciprocals;                                                     /* of C, or NULL */
} refiner;

/* Takes its scratch. The second is the step that stands for all of its work in the first pass. */
refiner dlai_refiner_plan(const linear_system *s, columns which, const dla_factors *f,
                          const struct fit *least_squares);
void dlai_refiner_prepare(const refiner *r);

/* A step: Y -= A X. */
static inline void subtract_product(const linear_system *s, view x, view y) {
    storage_of(s->matrix)->multiply(s->c, s->matrix, &(product){-1, 1, s->a, x, y});
}

/* Chooses the boosts, and finds and measures the first solution. */
void dlai_refiner_start(const refiner *r);

/* Adds the solution for the measured residual to X. */
void dlai_refiner_correct(const refiner *r);

/* Computes the residual and the sizes of it, of X and of C^-1 X. */
void dlai_refiner_measure(const refiner *r);

/* The relative error that a measured column gets from underflow, once its boost is taken out. */
double dlai_refiner_underflow(const refiner *r, int64_t col);

/* A quotient in which 0 / 0 is 0, and NaN infinite. */
static inline double ratio(double part, double whole) {
    return part == 0 ? 0 : isnan(part / whole) ? INFINITY : part / whole;
}
