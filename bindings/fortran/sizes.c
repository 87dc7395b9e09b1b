#include "sizes.h"

#include <stdlib.h>

int64_t dlaf_at_most(int64_t a, int64_t b) {
    int64_t smaller = a < b ? a : b;
    return smaller > 0 ? smaller : 0;
}

static bool is_root(const dla_matrix *a, int root) {
    return root == DLA_ALL_RANKS || root == dla_grid_rank(dla_matrix_grid(a));
}

int64_t dlaf_whole(const dla_matrix *a, int root, int ld) {
    return is_root(a, root) && dla_band_lower(a) < 0 ? dlaf_span(dla_matrix_rows(a), dla_matrix_cols(a), ld)
                                                     : 0;
}

int64_t dlaf_whole_by_rows(const dla_matrix *a, int root, int ld) {
    return is_root(a, root) && dla_band_lower(a) < 0 ? dlaf_span(dla_matrix_cols(a), dla_matrix_rows(a), ld)
                                                     : 0;
}

int64_t dlaf_band(const dla_matrix *a, int root, int ld) {
    return is_root(a, root) ? dlaf_span(dla_band_lower(a) + dla_band_upper(a) + 1, dla_matrix_cols(a), ld)
                            : 0;
}

int64_t dlaf_diagonal(const dla_matrix *a, int offset, int root) {
    bool exists = offset >= -dla_band_lower(a) && offset <= dla_band_upper(a);
    return exists && is_root(a, root) ? dla_matrix_rows(a) - llabs(offset) : 0;
}

bool dlaf_receives(const dla_grid *grid, dla_scope scope, int root) {
    return root != (scope == DLA_SCOPE_ROW   ? dla_grid_col(grid)
                    : scope == DLA_SCOPE_COL ? dla_grid_row(grid)
                                             : dla_grid_rank(grid));
}

shape dlaf_part(const dla_grid *grid, int rows, int cols, const dla_layout *layout) {
    shape part = {0};
    dla_layout_local_size(grid, rows, cols, layout, &part.rows, &part.cols);
    return part;
}

shape dlaf_described_part(const dla_grid *grid, const int *descriptor) {
    if (!descriptor || dla_grid_row(grid) < 0)
        return (shape){0};
    dla_layout layout = {.block_rows = descriptor[DESC_MB],
                         .block_cols = descriptor[DESC_NB],
                         .first_row = descriptor[DESC_RSRC],
                         .first_col = descriptor[DESC_CSRC]};
    return dlaf_part(grid, descriptor[DESC_M], descriptor[DESC_N], &layout);
}

int64_t dlaf_eigenvalues(const dla_matrix *a, const dla_matrix *vectors, const dla_eigh_options *options) {
    int64_t n = dlaf_shorter_side(a);
    if (options && options->subset == DLA_SUBSET_INDEX)
        return dlaf_at_most(n, options->count);
    return dlaf_at_most(
        n, options && options->subset == DLA_SUBSET_INTERVAL && vectors ? dla_matrix_cols(vectors) : n);
}

int64_t dlaf_chosen(const dla_matrix *a, const dla_eig_options *options) {
    int64_t n = dlaf_shorter_side(a);
    return dlaf_at_most(n, !options ? n : options->count ? options->count : n - options->first);
}

int64_t dlaf_shorter_side(const dla_matrix *a) {
    return dlaf_at_most(dla_matrix_rows(a), dla_matrix_cols(a));
}

static bool is_qr(dla_method method) {
    return method == DLA_QR || method == DLA_QR_PIVOTED;
}

static bool is_ldl(dla_method method) {
    return method == DLA_LDLT || method == DLA_LDLH;
}

int64_t dlaf_permutation(const dla_factors *factors) {
    const dla_matrix *a = dla_factors_matrix(factors);
    return is_qr(dla_factors_method(factors)) ? dla_matrix_cols(a) : dla_matrix_rows(a);
}

static int64_t steps(const dla_matrix *a, dla_method method) {
    return method == DLA_QR_PIVOTED ? dla_matrix_cols(a) : dlaf_shorter_side(a);
}

int64_t dlaf_steps(const dla_factors *factors) {
    return steps(dla_factors_matrix(factors), dla_factors_method(factors));
}

/* How many of the first `count` entries this rank has. ScaLAPACK deals them out as LU's rows, or else as the
 * columns. */
static int64_t held(const dla_matrix *a, dla_method method, dla_convention convention, int64_t count) {
    if (convention != DLA_AS_SCALAPACK)
        return count;
    int64_t last = -1;
    while (last < 0 && count-- > 0)
        last = method == DLA_LU ? dla_matrix_local_row(a, count) : dla_matrix_local_col(a, count);
    return last + 1;
}

int64_t dlaf_pivots(const dla_matrix *a, dla_method method, dla_convention convention) {
    bool has_pivots =
        method == DLA_LU || is_ldl(method) || method == DLA_CHOLESKY_PIVOTED || method == DLA_QR_PIVOTED;
    return has_pivots ? held(a, method, convention, steps(a, method)) : 0;
}

int64_t dlaf_scalars(const dla_matrix *a, dla_method method, dla_convention convention) {
    return is_qr(method) || is_ldl(method) ? held(a, method, convention, dlaf_shorter_side(a)) : 0;
}
