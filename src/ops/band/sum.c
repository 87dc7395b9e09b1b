/* Sums and multiples of band matrices. Two of unlike widths may be cut differently, so a sum goes diagonal by
 * diagonal through the redistribution engine. */
#include "dist/move/slab.h"
#include "ops/band/band.h"
#include <inttypes.h>

void dlai_band_scale(dla_scalar alpha, const dla_matrix *a) {
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_scale(alpha, p.entries);
}

static bool check_room(call *c, dla_op op, const band *a, const band *b) {
    int64_t lower = op == DLA_NO_TRANS ? a->lower : a->upper, upper = a->lower + a->upper - lower;
    if (a == b && op != DLA_NO_TRANS)
        return REFUSE(c, "b overlaps a");
    if (min64(lower, a->n - 1) > b->lower || min64(upper, a->n - 1) > b->upper)
        return REFUSE(
            c, "op(a) has the bandwidths %" PRId64 " and %" PRId64 ", and b only %" PRId64 " and %" PRId64,
            lower, upper, b->lower, b->upper);
    return call_ok(c);
}

void dlai_band_add(call *c, dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta,
                   const dla_matrix *b) {
    RELEASE_ON_RETURN(c);
    const band *x = matrix_band(a), *y = matrix_band(b);
    slab from = dlai_slab_plan(c, x, band_row_cut(x)), to = dlai_slab_plan(c, y, band_row_cut(y));
    if (!check_room(c, op, x, y) || call_prepares(c))
        return;
    for (int64_t offset = -min64(y->lower, y->n - 1); offset <= min64(y->upper, y->n - 1); offset++) {
        int64_t mirrored = op == DLA_NO_TRANS ? offset : -offset;
        block target = band_own_diagonal(y, offset);
        if (alpha == 0 || !band_includes(x, 0, mirrored)) {
            dlai_block_scale(beta, target);
            continue;
        }
        block source = band_own_diagonal(x, mirrored);
        from.cut = band_diagonal_cut(x, mirrored);
        to.cut = band_diagonal_cut(y, offset);
        dlai_slab_add(alpha, &from, op == DLA_CONJ_TRANS ? block_conjugate(source) : source, beta, &to,
                      target);
    }
}
