/* Looks through this process's entries, and fails the call at the first that will not do. */
#pragma once

#include "dist/handles/matrix.h"
#include "dist/handles/region.h"

/* Whether an entry of `part` is NaN or infinite; if so, its place in `part`, which is untransposed. */
bool dlai_find_not_finite(block part, int64_t *row, int64_t *col);

/* Whether a part of some entry is neither zero nor within [low, high] in magnitude. */
static inline bool has_outlier(region r, view v, double low, double high) {
    return dlai_block_has_outlier(view_staircase(r, v), view_local(v), low, high);
}

/* Whether some entry of the region is not finite, or so near an end of the range that a pivot could have no
 * safe reciprocal. */
bool dlai_has_extreme_entries(region r, view v);

bool dlai_fail_not_finite(call *c, const char *name, int64_t row, int64_t col, dla_scalar entry);
/* The view is untransposed. */
bool dlai_check_finite_in(call *c, const char *name, region r, view v);

static inline bool check_finite(call *c, const char *name, view v) {
    return dlai_check_finite_in(c, name, region_all(), v);
}

/* The step that ends the work on a result: all ranks fail with DLA_ERR_RANGE if it is not finite within the
 * region. */
bool dlai_agree_on_range(call *c, const char *name, region r, view v);

/* As dlai_block_largest_part(), for an untransposed view. Collective over the call. */
double dlai_largest_part(call *c, region r, view v);

/* That conversion to the type loses only digits. */
bool dlai_check_convertible(call *c, const char *name, const dla_matrix *a, dla_type type);
