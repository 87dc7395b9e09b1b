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

/* Whether the largest of the remaining diagonal falls by 2^8 within 32 rows. The last few could be small by
 * chance. */
static bool falls_steeply(block diagonal) {
    enum { ROWS = 32, FALL = 256, LAST_FEW = 4 };
    double near = 0, far = 0;
    for (int64_t i = diagonal.rows - 1; i >= 0; i--) {
        near = fmax(near, fabs(creal(dlai_block_get(diagonal, i, 0))));
        if (i >= diagonal.rows - LAST_FEW)
            far = near;
        else if (i + ROWS < diagonal.rows)
            far = fmax(far, fabs(creal(dlai_block_get(diagonal, i + ROWS, 0))));
        if (far > 0 && near > FALL * far)
            return true;
    }
    return false;
}

static bool should_reverse(block diagonal, dla_triangle given) {
    enum { CLEAR_RISE = 4 };
    double rise = trend(diagonal);
    return fabs(rise) >= CLEAR_RISE ? rise > 0 : given == DLA_UPPER;
}

bool dlai_orient_band(block lower, dla_triangle given) {
    if (!should_reverse(block_transpose(block_rows(lower, 0, 1)), given))
        return false;
    for (int64_t i = 0; i < lower.rows; i++) {
        for (int64_t j = 0, mirror = lower.cols - 1 - i; j <= mirror; j++, mirror--) {
            dla_scalar entry = dlai_block_get(lower, i, j);
            dlai_block_set(lower, i, j, conj(dlai_block_get(lower, i, mirror)));
            dlai_block_set(lower, i, mirror, conj(entry));
        }
    }
    return true;
}

orientation dlai_orientation(call *c, view a, dla_triangle given) {
    RELEASE_ON_RETURN(c);
    block diagonal = block_scratch(c, a.type, a.rows.length, 1);
    if (call_prepares(c))
        return (orientation){.reversed = true}; /* which needs the more */
    gather_diagonal(c, a, diagonal);
    bool reversed = should_reverse(diagonal, given);
    if (reversed)
        dlai_block_reverse_rows(diagonal);
    return (orientation){reversed, falls_steeply(diagonal)};
}

void dlai_reverse_rows(call *c, view a) {
    RELEASE_ON_RETURN(c);
    int32_t *order = dlai_call_scratch(c, a.rows.length, sizeof *order);
    for (int64_t i = 0; i < a.rows.length && call_runs(c); i++)
        order[i] = (int32_t)(a.rows.length - 1 - i);
    dlai_permute_rows(c, order, false, a);
}
