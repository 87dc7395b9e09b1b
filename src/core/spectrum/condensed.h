/* Local work on a real symmetric tridiagonal or upper bidiagonal matrix, always in double precision. */
#pragma once

#include "core/block/block.h"

/* e[i] lies beside d[i], in row i. Both have n entries; the last of e is zero unless it is said to count. */
typedef struct condensed {
    int64_t n;
    double *d, *e;
} condensed;

/* How many eigenvalues of a tridiagonal matrix are at most `limit`. */
int64_t dlai_count_eigenvalues(condensed t, double limit);

/* The eigenvalues with ascending indices from `first` on, to the last bit that counting can tell. */
void dlai_bisect(condensed t, int64_t first, int64_t count, double *values);

/* Room for LAPACK's work on up to n x (n + 1). */
typedef struct condensed_work {
    double *numbers;
    int32_t *integers;
} condensed_work;

static inline int64_t condensed_work_numbers(int64_t n) {
    return (3 * n + 8) * (n + 1);
}

static inline int64_t condensed_work_integers(int64_t n) {
    return 8 * (n + 1);
}

/* These overwrite d with the values and spoil e, and return whether LAPACK converged. Eigenvalues ascend and
 * singular values descend. If V has n + 1 rows, the last of e counts and V's last column is a null vector. V
 * is stored transposed. */
bool dlai_tridiagonal_vectors(condensed t, block q, condensed_work work);
bool dlai_bidiagonal_vectors(condensed b, block u, block v, condensed_work work);
