/* Whether factors are still in their storage. A write through dla is noticed as it happens. One through the
 * program's own pointer is found by a fingerprint, of O(1) entries in each local column. */
#include "dist/move/region.h"
#include "ops/factor/factors.h"
#include <string.h>

enum { SHORT_COLUMN = 16, SAMPLES = 2 };

static uint64_t with_entries(uint64_t digest, block mine, span rows, int64_t col) {
    int64_t bytes = (rows.end - rows.start) * type_size(mine.type);
    for (int64_t offset = 0; offset < bytes; offset += (int64_t)sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, block_at(mine, rows.start, col) + offset, sizeof word);
        digest = (digest ^ digest >> 32 ^ word) * 0x9e3779b97f4a7c15U;
    }
    return digest;
}

/* The other triangle is the program's to use. */
static uint64_t fingerprint(const dla_factors *f) {
    view a = f->matrix.view;
    block mine = view_local(a);
    region used = f->kind == DLA_LU || method_is_qr(f->kind)
                      ? region_all()
                      : region_triangle(f->options.triangle == DLA_LOWER);
    uint64_t digest = 0;
    for (int64_t j = 0; j < mine.cols && mine.data; j++) {
        span rows = region_local_rows(used, a, j);
        int64_t count = rows.end - rows.start;
        if (count <= SHORT_COLUMN) {
            digest = with_entries(digest, mine, rows, j);
            continue;
        }
        int64_t diagonal = axis_local(a.rows, min64(axis_global(a.cols, j), a.rows.length));
        digest = with_entries(digest, mine,
                              (span){max64(rows.start, diagonal - 1), min64(rows.end, diagonal + 2)}, j);
        for (int64_t k = SAMPLES * j; k < SAMPLES * (j + 1); k++) {
            int64_t row = rows.start + (int64_t)(mix_bits((uint64_t)k) % (uint64_t)count);
            digest = with_entries(digest, mine, (span){row, row + 1}, j);
        }
    }
    return digest;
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
