/* Norms and orthonormal bases of dealt vectors. */
#include "dist/move/messages.h"
#include "ops/krylov/krylov.h"
#include "ops/qr/column_norms.h"

void dlai_krylov_plan(krylov *k, int64_t basis, int64_t directions) {
    call *c = k->c;
    k->basis = block_scratch(c, k->type, k->rows, basis);
    k->directions = block_scratch(c, k->type, k->rows, directions);
    k->small = block_scratch(c, k->type, k->dimension + k->width, k->width);
    k->sizes = dlai_call_scratch(c, k->width, sizeof(double));
    k->left = dlai_call_zeros(c, k->width, sizeof(double));
    k->norms = dlai_call_scratch(c, 4 * k->width, sizeof(double));
    k->coefficients = dlai_call_scratch(c, (k->dimension + k->width) * k->width, sizeof(dla_scalar));
}

void dlai_krylov_norms(const krylov *k, block v, double *norms) {
    for (int64_t j = 0; j < v.cols; j++) {
        block column = column_at(v, j);
        norms[j] = isinf(dlai_block_largest_part(column)) ? INFINITY : dlai_block_nrm2(column);
    }
    dlai_combine_norms(k->c->comm, norms, k->norms + 3 * k->width, v.cols);
    for (int64_t j = 0; j < v.cols; j++)
        norms[j] = isnan(norms[j]) ? INFINITY : norms[j];
}

bool dlai_krylov_start(krylov *k, block r, const double *reductions) {
    dlai_krylov_norms(k, r, k->sizes);
    for (int64_t j = 0; j < k->width; j++) {
        k->left[j] = j < r.cols && reductions[j] < 1 && k->sizes[j] > 0;
        if (k->left[j] > 0 && isinf(k->sizes[j]))
            return false;
        if (k->left[j] > 0)
            dlai_block_divide(column_at(r, j), k->sizes[j]);
        else if (j < r.cols)
            dlai_block_fill(column_at(r, j), k->sizes[j] = 0);
    }
    return true;
}

bool dlai_krylov_has_reduced(const krylov *k, const double *reductions, int64_t count) {
    for (int64_t j = 0; j < count; j++)
        if (!(k->left[j] <= reductions[j]))
            return false;
    return true;
}

void dlai_krylov_finish(const krylov *k, block d) {
    dlai_block_weigh(d, (weighting){NULL, k->sizes}, false, d);
}

/* W -= V V^H W, for some of V's columns. W's coefficients begin at those of column `first`. */
static void project(const krylov *k, block v, span cols, block w, int64_t first) {
    block known = block_cols(v, cols.start, cols.end), found = block_reshape(k->small, known.cols, w.cols);
    if (block_is_empty(found))
        return;
    dlai_block_fill(found, 0);
    dlai_block_gemm(1, block_adjoint(known), w, 1, found);
    sum_across(k->c->comm, found);
    dlai_block_gemm(-1, known, found, 1, w);
    for (int64_t j = 0; j < found.cols; j++)
        for (int64_t i = 0; i < found.rows; i++)
            krylov_coefficients(k, first + j)[cols.start + i] += dlai_block_get(found, i, j);
}

/* Classical Gram-Schmidt twice: the block against the old columns, and each of its own against the new ones.
 * A column that loses most of its length in the latter is no longer orthogonal to the old ones. */
int64_t dlai_extend_basis(krylov *k, block v, int64_t count, int64_t added, double negligible) {
    enum { MOST_LOSS = 64 };
    block w = block_cols(v, count, count + added);
    double *before = k->norms, *after = before + k->width;
    dlai_block_fill(block_packed(DLA_C128, k->coefficients, k->dimension + k->width, added), 0);
    dlai_krylov_norms(k, w, before);
    for (int64_t j = 0; j < added; j++)
        if (isinf(after[j] = before[j]))
            return -1;
    for (int pass = 0; pass < 2; pass++)
        project(k, v, (span){0, count}, w, 0);
    if (count > 0)
        dlai_krylov_norms(k, w, after);
    int64_t next = count;
    for (int64_t j = 0; j < added; j++) {
        block column = column_at(w, j);
        double norm = after[j];
        for (int pass = 0; pass < 2; pass++)
            project(k, v, (span){count, next}, column, j);
        if (next > count)
            dlai_krylov_norms(k, column, &norm);
        if (norm * MOST_LOSS < after[j] && count > 0) {
            project(k, v, (span){0, next}, column, j);
            dlai_krylov_norms(k, column, &norm);
        }
        if (norm <= negligible * before[j] || next == k->order)
            continue;
        dlai_block_divide(column, norm);
        block_copy(column, column_at(v, next));
        krylov_coefficients(k, j)[next++] = norm;
    }
    return next;
}
