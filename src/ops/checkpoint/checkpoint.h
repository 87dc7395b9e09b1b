/* A factorization with a checkpoint at every pause. */
#pragma once

#include "ops/shared/method.h"

typedef struct checkpoints {
    const char *path;
    double seconds;
    int64_t *resumed_from; /* may be NULL */
    dla_method found;      /* the method of the file, if one was looked for and found */
    bool claimed; /* the file is this call's, so another factorization starts afresh and replaces it */
} checkpoints;

static inline bool method_can_resume(dla_method method) {
    return method == DLA_LU || method == DLA_CHOLESKY || method_is_ldl(method) || method == DLA_QR;
}

/* A method of 0 is yet to be chosen. */
bool dlai_check_checkpoints(call *c, const checkpoints *wanted, dla_method method);

/* Sets `found`. Collective, and agreed. */
void dlai_look_for_checkpoint(call *c, checkpoints *wanted);

/* In place of dlai_factor(). */
bool dlai_factor_resumably(call *c, factoring *work, checkpoints *wanted);
