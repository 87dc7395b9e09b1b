/* How many elements the C functions touch in their arrays. twins.txt names these.
 * They give 0 where a function ignores the array, or will refuse its other arguments. */
#pragma once

#include <dla/dla.h>
#include <stdbool.h>

typedef struct shape {
    int64_t rows, cols;
} shape;

/* ScaLAPACK's descriptor. */
enum { DESC_M = 2, DESC_N, DESC_MB, DESC_NB, DESC_RSRC, DESC_CSRC, DESC_LLD, DESC_ENTRIES };

static inline int64_t dlaf_span(int64_t rows, int64_t cols, int64_t ld) {
    return rows > 0 && cols > 0 && ld >= rows ? (cols - 1) * ld + rows : 0;
}

static inline int64_t dlaf_listed_rows(const dla_matrix *a, int count, int ld) {
    return dlaf_span(count, dla_matrix_cols(a), ld);
}

/* On the root. */
int64_t dlaf_whole(const dla_matrix *a, int root, int ld);
int64_t dlaf_whole_by_rows(const dla_matrix *a, int root, int ld);
int64_t dlaf_band(const dla_matrix *a, int root, int ld);
int64_t dlaf_diagonal(const dla_matrix *a, int offset, int root);

/* Whether a broadcast writes its array here. */
bool dlaf_receives(const dla_grid *grid, dla_scope scope, int root);

/* This rank's part. */
shape dlaf_part(const dla_grid *grid, int rows, int cols, const dla_layout *layout);
shape dlaf_described_part(const dla_grid *grid, const int *descriptor);

/* The smaller, and at least 0. */
int64_t dlaf_at_most(int64_t a, int64_t b);

int64_t dlaf_eigenvalues(const dla_matrix *a, const dla_matrix *vectors, const dla_eigh_options *options);
int64_t dlaf_chosen(const dla_matrix *a, const dla_eig_options *options);
int64_t dlaf_shorter_side(const dla_matrix *a);
int64_t dlaf_permutation(const dla_factors *factors);
int64_t dlaf_steps(const dla_factors *factors);

/* The arrays of dla_factors_wrap() and dla_factors_unwrap(). */
int64_t dlaf_pivots(const dla_matrix *a, dla_method method, dla_convention convention);
int64_t dlaf_scalars(const dla_matrix *a, dla_method method, dla_convention convention);

static inline int64_t dlaf_pivots_of(const dla_factors *factors, dla_convention convention) {
    return dlaf_pivots(dla_factors_matrix(factors), dla_factors_method(factors), convention);
}

static inline int64_t dlaf_scalars_of(const dla_factors *factors, dla_convention convention) {
    return dlaf_scalars(dla_factors_matrix(factors), dla_factors_method(factors), convention);
}
