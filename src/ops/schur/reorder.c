/* An odd-even sort of blocks: each window of two blocks moves its selected eigenvalues to its top. */
#include "ops/schur/windows.h"

static int64_t reorder_kernel(const windows *all, const window *w, local_pencil p, eigenvalue *values) {
    (void)w;
    return dlai_block_reorder(p, values, all->work) ? 0 : -1;
}

/* From the first eigenvalue that is not selected to the last that is. */
static span out_of_order(const eigenvalue *values, span rows) {
    while (rows.start < rows.end && values[rows.start].selected)
        rows.start++;
    while (rows.start < rows.end && !values[rows.end - 1].selected)
        rows.end--;
    return rows;
}

bool dlai_schur_reorder(schur_form *f) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    int64_t size = min64(f->n, f->a.rows.block);
    windows all = dlai_windows_plan(f, 2 * size + 1);
    for (int64_t round = 0; call_runs(c) && span_length(out_of_order(f->values, (span){0, f->n})) > 0;
         round++) {
        for (int64_t top = -(round % 2) * size, start = 0, end; start < f->n; top += 2 * size, start = end) {
            end = cut_at(f->values, f->n, top + 2 * size);
            span rows = out_of_order(f->values, (span){start, end});
            if (span_length(rows) > 0)
                dlai_round_add(&all, (window){rows, .kernel = reorder_kernel});
        }
        if (dlai_round_finish(&all) < 0) {
            dlai_fail(&c->failure, DLA_ERR_NO_CONVERGENCE,
                      "a selected eigenvalue is too close to another to change places with it");
            return dlai_call_agree(c);
        }
        if (!call_proceeds(c, (double)(round * size) / (double)(f->n + 2 * size)))
            return false;
    }
    dlai_windows_end(&all);
    return true;
}
