#include "ops/shared/scan.h"

#include "dist/move/messages.h"
#include <inttypes.h>
#include <math.h>

bool dlai_find_not_finite(block part, int64_t *row, int64_t *col) {
    *col = dlai_block_find_outlier(part, 0, 0, type_largest(part.type));
    for (*row = 0; *col < part.cols && *row < part.rows; ++*row)
        if (!scalar_is_finite(dlai_block_get(part, *row, *col)))
            return true;
    return false;
}

bool dlai_has_extreme_entries(region r, view v) {
    double margin =
        type_is_single(v.type) ? 0x1p48 : 0x1p106; /* twice a mantissa, of cancellation or growth */
    return has_outlier(r, v, type_smallest(v.type) * margin, type_largest(v.type) / margin);
}

bool dlai_agree_on_range(call *c, const char *name, region r, view v) {
    if (call_runs(c) && has_outlier(r, v, 0, type_largest(v.type)))
        dlai_fail(&c->failure, DLA_ERR_RANGE, "%s overflows %s", name, type_name(v.type));
    return dlai_call_agree(c);
}

bool dlai_fail_not_finite(call *c, const char *name, int64_t row, int64_t col, dla_scalar entry) {
    return dlai_fail_at(&c->failure, DLA_ERR_NOT_FINITE, row, col,
                        "entry (%" PRI_INDEX ", %" PRI_INDEX ") of %s is %s", row, col, name,
                        isnan(scalar_size(entry)) ? "NaN" : "infinite");
}

bool dlai_check_finite_in(call *c, const char *name, region r, view v) {
    if (!call_ok(c) || !has_outlier(r, v, 0, type_largest(v.type)))
        return call_ok(c);
    for (int64_t j = 0;; j++) {
        block column = region_local_column(r, v, view_local(v), j);
        int64_t i;
        if (dlai_find_not_finite(column, &i, &(int64_t){0}))
            return dlai_fail_not_finite(c, name, axis_global(v.rows, region_local_rows(r, v, j).start + i),
                                        axis_global(v.cols, j), dlai_block_get(column, i, 0));
    }
}

double dlai_largest_part(call *c, region r, view v) {
    block mine = view_local(v);
    double largest = 0;
    block_fetch(mine, TO_READ);
    for (int64_t j = 0; j < mine.cols; j++)
        largest = fmax(largest, dlai_block_largest_part(region_local_column(r, v, mine, j)));
    return largest_of_all(c->comm, largest);
}

static bool find_unfit(block b, dla_type type, int64_t *row, int64_t *col) {
    bool drops_parts = type_is_complex(b.type) && !type_is_complex(type);
    if (!drops_parts && (type_is_single(b.type) || !type_is_single(type)))
        return false;
    for (int64_t j = 0; (j = drops_parts ? j : dlai_block_find_outlier(b, j, 0, type_largest(type))) < b.cols;
         j++)
        for (int64_t i = 0; i < b.rows; i++)
            if (dlai_unfit_for(type, dlai_block_get(b, i, j))) {
                *row = i;
                *col = j;
                return true;
            }
    return false;
}

bool dlai_check_convertible(call *c, const char *name, const dla_matrix *a, dla_type type) {
    int64_t i, j;
    block stored = matrix_stored(a);
    if (!find_unfit(stored, type, &i, &j))
        return call_ok(c);
    int64_t row, col;
    matrix_position(a, i, j, &row, &col);
    return dlai_fail_at(&c->failure, DLA_ERR_RANGE, row, col,
                        "entry (%" PRI_INDEX ", %" PRI_INDEX ") of %s %s %s", row, col, name,
                        dlai_unfit_for(type, dlai_block_get(stored, i, j)), type_name(type));
}
