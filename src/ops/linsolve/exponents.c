/* The scaling of Curtis and Reid (J. Inst. Maths Applics 10, 1972): minimize the sum of
 * (log2 |a(i, j)| + r(i) + c(j))^2 over the nonzero entries, by conjugate gradients. A full matrix takes two
 * steps. A narrow band would take n, but what is left after a few hundred varies too slowly to matter. */
#include "ops/linsolve/system.h"

enum { MOST_STEPS = 300 };

static void apply(const linear_system *s, tally kind, const double *x, double *y) {
    int64_t n = held_count(s);
    tally_matrix(s, kind, (weighting){x, x + n}, y, y + n);
}

void dlai_fit_exponents(const linear_system *s, double *exponents, double *room) {
    int64_t count = 2 * held_count(s);
    double *nonzeros = room, *gradient = room + count, *search = room + 2 * count, *image = room + 3 * count;
    for (int64_t i = 0; i < count; i++) {
        exponents[i] = 0;
        search[i] = 0.5;
    }
    apply(s, TALLY_PATTERN, search, nonzeros);
    apply(s, TALLY_LOGS, exponents, gradient);
    double previous = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        double squares = 0, curvature = 0;
        for (int64_t i = 0; i < count; i++)
            squares += gradient[i] * ratio(gradient[i], nonzeros[i]);
        sum_across(holders(s), block_of_doubles(&squares, 1));
        if (!(squares > 1e-4))
            return;
        for (int64_t i = 0; i < count; i++)
            search[i] = squares / previous * search[i] - ratio(gradient[i], nonzeros[i]);
        apply(s, TALLY_PATTERN, search, image);
        for (int64_t i = 0; i < count; i++)
            curvature += search[i] * image[i];
        sum_across(holders(s), block_of_doubles(&curvature, 1));
        if (!(curvature > 0))
            return;
        for (int64_t i = 0; i < count; i++) {
            exponents[i] += squares / curvature * search[i];
            gradient[i] += squares / curvature * image[i];
        }
        previous = squares;
    }
}
