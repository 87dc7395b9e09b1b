#include "ops/matrix/scan.h"

#include "core/kernels.h"
#include <inttypes.h>
#include <math.h>

static int64_t next_outlier(block part, int64_t col, double low, double high) {
    return block_is_empty(part) ? part.cols
                                : dlai_kernels(part.type)->entries->find_outlier(part, col, low, high);
}

bool dlai_find_not_finite(block part, int64_t *row, int64_t *col) {
    *col = next_outlier(part, 0, 0, dlai_kernels(part.type)->largest);
    for (*row = 0; *col < part.cols && *row < part.rows; ++*row)
        if (!scalar_is_finite(dlai_block_get(part, *row, *col)))
            return true;
    return false;
}

bool dlai_check_finite(call *c, const char *name, view v, bool *has_tiny_entries) {
    const kernels *kernel = dlai_kernels(v.type);
    block mine = view_local(v);
    double cancellation = type_is_single(v.type) ? 0x1p48 : 0x1p106; /* twice a whole mantissa */
    int64_t first = next_outlier(mine, 0, kernel->smallest * cancellation, kernel->largest);
    *has_tiny_entries = first < mine.cols;
    int64_t i, j;
    if (!dlai_find_not_finite(block_cols(mine, first, mine.cols), &i, &j))
        return call_ok(c);
    dla_scalar value = dlai_block_get(mine, i, first + j);
    int64_t row = axis_global(v.rows, i);
    int64_t col = axis_global(v.cols, first + j);
    return dlai_fail_at(&c->failure, DLA_ERR_NOT_FINITE, row, col,
                        "entry (%" PRI_INDEX ", %" PRI_INDEX ") of %s is %s", row, col, name,
                        isnan(creal(value)) || isnan(cimag(value)) ? "NaN" : "infinite");
}

bool dlai_check_convertible(call *c, const char *name, view v, dla_type type) {
    bool drops_parts = type_is_complex(v.type) && !type_is_complex(type);
    if (!drops_parts && (type_is_single(v.type) || !type_is_single(type)))
        return call_ok(c);
    block mine = view_local(v);
    for (int64_t j = 0;
         (j = drops_parts ? j : next_outlier(mine, j, 0, dlai_kernels(type)->largest)) < mine.cols; j++) {
        for (int64_t i = 0; i < mine.rows; i++) {
            const char *problem = dlai_unfit_for(type, dlai_block_get(mine, i, j));
            if (!problem)
                continue;
            int64_t row = axis_global(v.rows, i);
            int64_t col = axis_global(v.cols, j);
            return dlai_fail_at(&c->failure, DLA_ERR_RANGE, row, col,
                                "entry (%" PRI_INDEX ", %" PRI_INDEX ") of %s %s %s", row, col, name, problem,
                                type_name(type));
        }
    }
    return call_ok(c);
}
