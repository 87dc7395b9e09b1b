/* The secular equation 1 + sum of weight^2 / (pole - x) = 0, whose roots are the eigenvalues of a diagonal
 * matrix plus one of rank one. With the poles and x squared, they are the singular values of a diagonal
 * matrix with one full row. The vectors follow Gu and Eisenstat, SIAM J. Matrix Anal. Appl. 16 (1995), 79 and
 * 172. */
#pragma once

#include "core/common.h"

/* The poles ascend strictly and no weight is zero. */
typedef struct secular {
    int64_t count;
    bool squared;
    double *poles, *weights;
} secular;

/* A root as the nearest pole and a shift from it (or from its square), which keeps its distance from every
 * pole accurate. */
typedef struct secular_root {
    double origin, shift;
} secular_root;

static inline double secular_value(const secular *s, secular_root root) {
    return s->squared ? sqrt(root.origin * root.origin + root.shift) : root.origin + root.shift;
}

/* The root that follows the pole. `scratch` holds `count` numbers. */
secular_root dlai_secular_solve(const secular *s, int64_t pole, double *scratch);

/* The pole's weight in the equation whose roots are exactly these. */
double dlai_secular_weight(const secular *s, const secular_root *roots, int64_t pole, double *scratch);

/* vector = factor weights / (poles - root). */
void dlai_secular_vector(const secular *s, secular_root root, double factor, double *vector);
