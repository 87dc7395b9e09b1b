#include "ops/shared/triangles.h"

#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"

void dlai_fill_lower(view v, dla_scalar value) {
    dlai_region_fill(region_triangle(true), v, value);
}

void dlai_fill_diagonal(view v, dla_scalar value) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(v, &run, &entries);)
        dlai_block_fill(entries, value);
}

void dlai_copy_lower(view from, view to) {
    region_add(region_triangle(true), 1, view_local(from), 0, to);
}

bool dlai_check_finite_lower(call *c, const char *name, view v) {
    return call_ok(c) && dlai_check_finite_in(c, name, region_triangle(!v.transposed),
                                              v.transposed ? view_transpose(v) : v);
}
