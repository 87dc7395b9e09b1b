/* The secular equation 1 + sum of weight^2 / (pole - x) = 0, whose roots are the eigenvalues of a diagonal
 * matrix plus one of rank one. With the poles and x squared, they are the singular values of a diagonal
 * matrix with one full row. The vectors follow Gu and Eisenstat, SIAM J. Matrix Anal. Appl. 16 (1995), 79 and
 * 172. */
#pragma once

#include "core/axis.h"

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

/* Over a stretch of roots, the entries for distant poles are smooth functions of the root. So they can be
 * interpolated from a few of Chebyshev's points, with a relative error of one roundoff. */
typedef struct interpolation {
    double origin, center, radius; /* the last two are shifts, as a root's is */
    int points;
} interpolation;

enum { MOST_POINTS = 30 };

interpolation dlai_secular_interpolation(const secular *s, const secular_root *roots, int64_t count,
                                         bool single);

/* The poles that are not distant. */
span dlai_secular_near_poles(const secular *s, interpolation over);

/* The points, as if they were roots. */
void dlai_secular_points(interpolation over, secular_root *points);

/* factor times the weight of each point in the root's entries. */
void dlai_secular_interpolate(const secular *s, interpolation over, const secular_root *points,
                              secular_root root, double factor, double *weights);
