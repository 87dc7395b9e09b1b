/* LU or Cholesky in stints, with a checkpoint after each. */
#pragma once

#include "ops/factor/factors.h"

typedef struct checkpoints {
    const char *path;
    double seconds;
    int64_t *resumed_from; /* may be NULL */
    dla_method found;      /* the method of the file, if there was one */
    bool claimed; /* the file is this call's, so another factorization starts afresh and replaces it */
} checkpoints;

static inline bool method_can_resume(dla_method method) {
    return method == DLA_LU || method == DLA_CHOLESKY;
}

/* A method of 0 is yet to be chosen. */
bool dlai_check_checkpoints(call *c, const checkpoints *wanted, dla_method method);

/* In place of the method's prepare_factor. Unlike that one's, this job agrees as it goes. */
job *dlai_resumable_prepare(call *c, dla_factors *f, checkpoints *wanted);
