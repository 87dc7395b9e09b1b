/* What the parts of this family share, and what other fronts hand to it when an operand is a band matrix. */
#pragma once

#include "dist/move/router.h"
#include "ops/algorithms.h"
#include "ops/factor/factors.h"

/* Fills a zeroed handle, which may be NULL after a failure. It checks and shares the arguments. */
void dlai_band_allocate(call *c, dla_matrix *a, dla_grid *grid, dla_type type, int64_t n, int64_t lower,
                        int64_t upper);

/* Makes a zeroed handle stand for a band matrix, described by a copy of `shape` at the start of `bytes`
 * zeroed ones. Returns those, or NULL after a failure. */
void *dlai_band_adopt(call *c, dla_matrix *a, const band *shape, int64_t bytes);

/* Zeroed memory that lasts as long as the handle's storage. */
void *dlai_band_keep(call *c, const dla_matrix *a, int64_t count, int64_t size);

static inline block band_kept_block(call *c, const dla_matrix *a, int64_t rows, int64_t cols) {
    dla_type type = a->view.type;
    return block_packed(type, dlai_band_keep(c, a, rows * cols, type_size(type)), rows, cols);
}

/* Begins a call whose first operand must be a band matrix, and the second, if it has a name, a dense one. */
bool dlai_band_begin(call *c, const char *name, const dla_matrix *a, const char *other_name,
                     const dla_matrix *other);

/* Sets the entries within the band. Local. */
void dlai_band_fill(const band *b, dla_scalar off_diagonal, dla_scalar on_diagonal);

/* That the main diagonal and so many below and above it are finite, on this process. */
bool dlai_band_check_finite(call *c, const char *name, const band *b, int64_t below, int64_t above);

/* What the router carries between kinds of storage. */
typedef struct moving_entry {
    int32_t row, col;
    dla_scalar value;
} moving_entry;

static inline void post_entry(router *r, int rank, int64_t row, int64_t col, dla_scalar value) {
    *(moving_entry *)dlai_router_add(r, rank) = (moving_entry){(int32_t)row, (int32_t)col, value};
}

/* As dlai_gemm_prepare(), where `b` holds the entries of the left or the right factor. */
job *dlai_band_product_prepare(call *c, const product *wanted, const band *b, bool on_the_left);

/* The public functions, when a factor is a band matrix. */
dla_status dlai_band_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a,
                          const dla_matrix *b, dla_scalar beta, dla_matrix *c);
dla_status dlai_band_gemv(dla_op op, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                          dla_scalar beta, dla_vector *y);

/* As dlai_norm_prepare(). */
job *dlai_band_norm_prepare(call *c, dla_norm_kind kind, structure of_b, const band *b, double *norm);

bool dlai_band_check_method(call *c, dla_method kind);

/* As dlai_factors_allocate(), for checked options. */
dla_factors *dlai_band_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                        const dla_factor_options *options);
