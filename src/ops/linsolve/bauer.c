/* No scaling has a condition number below the spectral radius of |A^-1| |A|, and its Perron vector w attains
 * that with C = w and R = 1 / (|A| w) (Bauer, Numer. Math. 5, 1963). A few steps of the power method come
 * near enough. Solves with random signs stand in for |A^-1|. */
#include "ops/factor/fronts.h"
#include "ops/linsolve/system.h"

enum { STEPS = 3, PROBES = 4 };

/* Raises C by one step, and returns the most that an entry rose by. */
static double step(const linear_system *s, const dla_factors *f, view column, uint64_t seed, double *cols,
                   double *room[2]) {
    int64_t n = held_count(s);
    double *terms = room[0], *sizes = room[1], *raised = s->suggested->scales;
    tally_matrix(s, TALLY_ROW_SUMS, (weighting){s->scales.rows, cols}, terms, sizes);
    double scale = dlai_normalize(holders(s), terms, n), rise = 1;
    for (int64_t i = 0; i < n; i++)
        raised[i] = cols[i];
    for (uint64_t probe = 0; probe < PROBES; probe++) {
        dlai_fill_random(AS_MATRIX(column), seed * PROBES + probe);
        dlai_weigh(column, (weighting){terms, NULL}, false, column);
        dlai_solve(s->c, f, DLA_NO_TRANS, column, column);
        view_maxima(s->c, column, (weighting){s->scales.cols, NULL}, sizes, NULL);
        for (int64_t i = 0; i < n; i++)
            raised[i] = fmax(raised[i], sizes[i] * scale);
    }
    for (int64_t i = 0; i < n; i++) {
        rise = fmax(rise, raised[i] / cols[i]);
        cols[i] = raised[i];
    }
    rise = largest_of_all(holders(s), rise);
    /* C and R stay as far from the range's ends as they were. */
    for (int64_t i = 0; i < n; i++)
        cols[i] /= sqrt(rise);
    return rise;
}

void dlai_suggest_scales(const linear_system *s, const dla_factors *f, double *room[2]) {
    RELEASE_ON_RETURN(s->c);
    int64_t n = held_count(s);
    view column = vectors_scratch(s, s->a.type, s->a.rows.length, 1);
    if (call_prepares(s->c)) {
        dlai_solve(s->c, f, DLA_NO_TRANS, column, column);
        return;
    }
    double *rows = s->suggested->scales, *cols = s->suggested->scales + n;
    for (int64_t i = 0; i < n; i++)
        cols[i] = s->scales.cols ? s->scales.cols[i] : 1;
    double radius = 1;
    for (uint64_t k = 0; k < STEPS && isfinite(radius); k++)
        radius = step(s, f, column, k, cols, room);
    s->suggested->made = radius * rounding_level(s->a.type, s->a.rows.length) < 1;
    if (!s->suggested->made)
        return;
    for (int64_t i = 0; i < n; i++)
        cols[i] = 1 / scale_for(cols[i]);
    tally_matrix(s, TALLY_ROW_SUMS, (weighting){s->scales.rows, cols}, room[0], room[1]);
    for (int64_t i = 0; i < n; i++)
        rows[i] =
            power_of_two((s->scales.rows ? ilogb(s->scales.rows[i]) : 0) + ilogb(scale_for(room[0][i])));
}
