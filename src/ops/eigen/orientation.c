#include "ops/eigen/orientation.h"

#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"

/* By how much a straight line through the exponents rises, or 0 if it explains less than half of their
 * variance. Only correctly rounded operations, so all ranks find the same. */
static double trend(block diagonal) {
    double count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int64_t i = 0; i < diagonal.rows; i++) {
        double entry = creal(dlai_block_get(diagonal, i, 0));
        if (entry == 0)
            continue;
        double place = (double)i / (double)diagonal.rows, exponent = ilogb(entry);
        count++;
        x += place;
        y += exponent;
        xx += place * place;
        xy += place * exponent;
        yy += exponent * exponent;
    }
    double spread = count * xx - x * x, covariance = count * xy - x * y;
    return count > 1 && 2 * covariance * covariance > spread * (count * yy - y * y) ? covariance / spread : 0;
}

bool dlai_should_reverse(call *c, view a, dla_triangle given) {
    RELEASE_ON_RETURN(c);
    enum { CLEAR_RISE = 4 };
    block diagonal = block_scratch(c, a.type, a.rows.length, 1);
    if (call_prepares(c))
        return true; /* which needs the more */
    dlai_gather_diagonal(c, a, diagonal);
    double rise = trend(diagonal);
    return fabs(rise) >= CLEAR_RISE ? rise > 0 : given == DLA_UPPER;
}

void dlai_reverse_rows(call *c, view a) {
    RELEASE_ON_RETURN(c);
    int32_t *order = dlai_call_scratch(c, a.rows.length, sizeof *order);
    for (int64_t i = 0; i < a.rows.length && call_runs(c); i++)
        order[i] = (int32_t)(a.rows.length - 1 - i);
    dlai_permute_rows(c, order, false, a);
}
