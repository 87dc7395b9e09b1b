/* Which calls are large enough for dla to be the faster. */
#pragma once

#include "context.h"

/* The kinds of work, each with a crossover of its own. */
typedef enum work_kind {
    ANY_SIZE,
    NO_SIZE,
    PRODUCT,
    SYMMETRIC_PRODUCT,
    RANK_K_UPDATE,
    TRIANGULAR_PRODUCT,
    TRIANGULAR_SOLVE,
    UNSHARED_SOLVE, /* every process has all right-hand sides */
    COPY,
    SUM,
    LU,
    CHOLESKY,
    SOLVE,
    INVERSE,
    QR,
    REFLECTORS,
    ALL_EIGENVALUES,
    FEW_EIGENVALUES,
    REDUCTION,
    SINGULAR_VALUES,
    SCHUR
} work_kind;

/* A kind of work, and three sizes whose product measures it. */
typedef struct work {
    work_kind kind;
    int64_t sizes[3];
} work;

/* `across` processes share the right-hand sides. */
static inline work triangular_solve(int m, int n, int order, int across) {
    return (work){across > 1 ? TRIANGULAR_SOLVE : UNSHARED_SOLVE, {m, n, order}};
}

bool is_worth_serving(work w, dla_type type, place p);
