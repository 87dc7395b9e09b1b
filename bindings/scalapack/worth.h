/* Which calls are large enough for dla to be the faster. */
#pragma once

#include "context.h"

/* The kinds of work, each with a crossover of its own. */
typedef enum work_kind {
    ANY_SIZE,
    PRODUCT,
    SYMMETRIC_PRODUCT,
    RANK_K_UPDATE,
    RANK_2K_UPDATE,
    TRIANGULAR_PRODUCT,
    TRIANGULAR_SOLVE,
    COPY,
    TRANSPOSE,
    SUM,
    LOCAL_SUM,
    LU,
    CHOLESKY,
    SOLVE,
    INVERSE,
    QR,
    PIVOTED_QR,
    LQ,
    APPLYING_Q,
    FORMING_Q,
    ALL_EIGENPAIRS,
    EIGENPAIRS_BY_QR,
    EIGENPAIRS_BY_MRRR,
    EIGENVALUES_ALONE,
    FEW_EIGENVALUES,
    REDUCTION,
    FASTER_REDUCTION,
    SINGULAR_VALUES,
    HESSENBERG,
    SCHUR,
    SCHUR_BY_DOUBLE_SHIFTS
} work_kind;

/* A kind of work, and three sizes whose product measures it. */
typedef struct work {
    work_kind kind;
    int64_t sizes[3];
} work;

bool is_worth_serving(work w, dla_type type, place p);
