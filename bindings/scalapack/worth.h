/* Which calls are large enough for dla to be the faster. */
#pragma once

#include "context.h"

/* The kinds of work, each with a crossover of its own. */
typedef enum work_kind {
    PRODUCT,
    RANK_K_UPDATE,
    TRIANGULAR_PRODUCT,
    TRIANGULAR_SOLVE,
    COPY,
    LU,
    CHOLESKY,
    SOLVE,
    INVERSE,
    QR,
    ALL_EIGENVALUES,
    FEW_EIGENVALUES,
    SINGULAR_VALUES
} work_kind;

/* A kind of work, and three sizes whose product measures it. */
typedef struct work {
    work_kind kind;
    int64_t sizes[3];
} work;

bool is_worth_serving(work w, dla_type type, place p);
