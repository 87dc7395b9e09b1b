#include "ops/qr/headroom.h"

#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

/* A reflector's sums stay within a few times the column's norm. Rounding errors must not be subnormal, or
 * they would exceed the unit roundoff. */
double dlai_headroom_for(dla_type type, int64_t rows, double size) {
    double most = type_largest(type) / (16 * sqrt((double)rows));
    double u = unit_roundoff(type);
    if (size > most)
        return isinf(size) ? 1 : power_of_two(ilogb(most) - ilogb(size) - 1);
    return size > 0 && size < type_smallest(type) / u ? 1 / (u * u) : 1;
}

static void scale_columns(const headroom *h, bool dividing, region r, view v, const int32_t *order) {
    block mine = view_local(v);
    for (int64_t j = 0; j < mine.cols && h->needed; j++) {
        int64_t col = axis_global(v.cols, j);
        double scale = h->scales[order ? order[col] : col];
        dlai_block_scale(dividing ? 1 / scale : scale, region_local_column(r, v, mine, j));
    }
}

headroom dlai_make_headroom(call *c, view v, const bool *extreme) {
    headroom h = {.scales = dlai_call_scratch(c, v.cols.length, sizeof(double))};
    if (call_prepares(c) ||
        !holds_on_any_rank(c->comm, extreme ? *extreme : dlai_has_extreme_entries(region_all(), v)))
        return h;
    if (v.transposed)
        view_maxima(c, view_transpose(v), (weighting){0}, h.scales, NULL);
    else
        view_maxima(c, v, (weighting){0}, NULL, h.scales);
    for (int64_t j = 0; j < v.cols.length; j++) {
        h.scales[j] = dlai_headroom_for(v.type, v.rows.length, h.scales[j]);
        h.needed = h.needed || h.scales[j] != 1;
    }
    scale_columns(&h, false, region_all(), v, NULL);
    return h;
}

void dlai_headroom_undo(const headroom *h, region r, view v, const int32_t *order) {
    scale_columns(h, true, r, v, order);
}
