/* A band matrix times a dense one. */
#include "dist/move/slab.h"
#include "ops/band/band.h"

/* A conjugated A is applied to the conjugate of X, and the result is conjugated back. */
void dlai_band_multiply(call *c, const dla_matrix *a, const product *p) {
    RELEASE_ON_RETURN(c);
    const band *b = matrix_band(a);
    if (p->alpha == 0 || view_is_empty(p->c)) {
        view_scale(c, region_all(), p->beta, p->c);
        return;
    }
    view x = p->a.conjugated ? view_conjugate(p->b) : p->b;
    slab input = dlai_slab_plan(c, b, p->a.transposed ? band_row_cut(b) : band_col_cut(b));
    slab output = dlai_slab_plan(c, b, p->a.transposed ? band_col_cut(b) : band_row_cut(b));
    block x_part = block_scratch(c, x.type, slab_rows(&input), x.cols.length);
    block result = block_scratch(c, x.type, slab_rows(&output), x.cols.length);
    if (call_prepares(c))
        return;
    dlai_slab_load(&input, dlai_slab_end(&input, x), x_part);
    count_flops(x.type, 2 * (double)(b->stored.rows * span_length(band_rows(b))) * (double)x.cols.length);
    if (b->part >= 0)
        dlai_block_gbmv(p->a.transposed, b->stored, b->upper + band_rows(b).start - band_cols(b).start,
                        x_part, result);
    result.conjugated = p->a.conjugated;
    dlai_slab_store(&output, p->alpha, result, p->beta, dlai_slab_end(&output, p->c));
}
