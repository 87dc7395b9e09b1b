/* Looks through this process's entries, and fails the call at the first that will not do. */
#pragma once

#include "dist/view.h"

/* Whether an entry of `part` is NaN or infinite; if so, its place in `part`, which is untransposed. */
bool dlai_find_not_finite(block part, int64_t *row, int64_t *col);

/* Also says whether some entry is so small that a pivot could be subnormal. */
bool dlai_check_finite(call *c, const char *name, view v, bool *has_tiny_entries);

/* That conversion to the type loses only digits. */
bool dlai_check_convertible(call *c, const char *name, view v, dla_type type);
