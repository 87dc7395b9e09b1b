/* The storage of band matrices. */
#include "dist/handles/band.h"

#include "dist/handles/matrix.h"

/* So that the height of LU's factors fits the BLAS's int. */
enum { MAX_BANDWIDTH = MAX_DIMENSION / 4 };

static bool check_bandwidth(call *c, const char *name, int64_t width) {
    dlai_call_share(c, name, width);
    if (width > MAX_BANDWIDTH)
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "%s is %" PRId64 ", more than the limit of %d",
                         name, width, MAX_BANDWIDTH);
    return width >= 0 ? call_ok(c) : REFUSE(c, "%s is %" PRId64, name, width);
}

/* A part has at least as many columns of its own as it shares with a neighbour. */
static int count_parts(const band *b) {
    int64_t shares = b->n / max64(2 * (b->lower + b->upper), dlai_tuning.band_part_rows);
    int64_t most = max64(shares - 2 * (int64_t)(END_SHARES - 1), shares >= 2 ? 2 : 1);
    return (int)min64(most, grid_positions(b->grid));
}

void *dlai_band_keep(call *c, const dla_matrix *a, int64_t count, int64_t size) {
    void *memory = dlai_call_allocate(c, count, size);
    if (memory)
        dlai_workspace_adopt(&a->storage->kept, memory);
    return memory;
}

void *dlai_band_adopt(call *c, dla_matrix *a, const band *shape, int64_t bytes) {
    view v;
    if (!dlai_matrix_describe(c, shape->grid, shape->stored.type, shape->n, shape->n, NULL, &v))
        return NULL;
    v.ld = 1;
    dlai_matrix_adopt(c, a, v);
    band *copy = dlai_band_keep(c, a, 1, bytes);
    if (copy) {
        *copy = *shape;
        a->storage->band = copy;
    }
    return copy;
}

void dlai_band_allocate(call *c, dla_matrix *a, dla_grid *grid, dla_type type, int64_t n, int64_t lower,
                        int64_t upper) {
    if (!check_bandwidth(c, "the lower bandwidth", lower) ||
        !check_bandwidth(c, "the upper bandwidth", upper))
        return;
    band *b = dlai_band_adopt(c, a, &(band){grid, n, lower, upper, .stored.type = type}, sizeof *b);
    if (!b)
        return;
    b->parts = count_parts(b);
    b->part = band_part_of_rank(b, dla_grid_rank(grid));
    b->stored = band_kept_block(c, a, lower + upper + 1, span_length(band_cols(b)));
}
