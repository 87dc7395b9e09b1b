#include "ops/eigen/orientation.h"

#include "ops/algorithms.h"
#include "ops/shared/diagonal.h"

orientation dlai_orientation_prepare(call *c, view a) {
    int64_t n = a.rows.length;
    orientation o = {a, .diagonal = block_scratch(c, a.type, n, 1)};
    o.order = dlai_call_scratch(c, n, sizeof *o.order);
    o.reverse = dlai_mirror_prepare(c, (structure){STRUCTURE_HERMITIAN, {.lower = true}}, a);
    o.reverse = dlai_sequence_prepare(c, o.reverse, dlai_permute_rows_prepare(c, o.order, false, a));
    o.reverse =
        dlai_sequence_prepare(c, o.reverse, dlai_permute_rows_prepare(c, o.order, false, view_transpose(a)));
    return o;
}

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

void dlai_orient(call *c, orientation *o, dla_triangle given) {
    enum { CLEAR_RISE = 4 };
    dlai_gather_diagonal(c, o->a, o->diagonal);
    double rise = trend(o->diagonal);
    o->reversed = fabs(rise) >= CLEAR_RISE ? rise > 0 : given == DLA_UPPER;
    if (!o->reversed)
        return;
    for (int64_t i = 0; i < o->diagonal.rows; i++)
        o->order[i] = (int32_t)(o->diagonal.rows - 1 - i);
    job_run(o->reverse);
}
