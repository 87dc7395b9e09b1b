/* Whether factors are still in their storage. A write through dla is noticed as it happens. One through the
 * program's own pointer is found by a fingerprint, of O(1) entries in each local column. */
#include "dist/handles/region.h"
#include "ops/factor/factors.h"

/* The other triangle is the program's to use. */
static uint64_t fingerprint(const dla_factors *f) {
    view a = f->matrix.view;

    region used = f->kind == DLA_LU || method_is_qr(f->kind)
                      ? region_all()
                      : region_triangle(f->options.triangle == DLA_LOWER);
    return a.data ? dlai_block_sample(view_staircase(used, a), view_local(a)) : 0;
}

void dlai_factors_guard(dla_factors *f) {
    dlai_watch_start(&f->watch, view_local(f->matrix.view));
    f->fingerprint = fingerprint(f);
}

bool dlai_check_not_stale(call *c, const dla_factors *f) {
    const storage *s = f->matrix.storage;
    bool program_can_write = !s->owned || s->is_lent;
    if (f->watch.overwritten || (program_can_write && fingerprint(f) != f->fingerprint))
        return dlai_fail(&c->failure, DLA_ERR_STALE,
                         "the factors' matrix has been written to since dla_factor()");
    return call_ok(c);
}
