/* The table of local kernels, by type. Blocks are untransposed and not empty unless a kernel says otherwise;
 * block.h has fronts that take any. */
#pragma once

#include "core/block.h"

/* Consecutive indices, with where they start in the source, in a packed message and in the target. */
typedef enum stage { AT_SOURCE, AT_MESSAGE, AT_TARGET } stage;

typedef struct index_run {
    int64_t start[3], length;
} index_run;

typedef struct run_list {
    index_run *runs;
    int64_t count, total;
} run_list;

/* to = alpha from + beta to, on the entries that two lists of runs select. */
typedef struct move {
    run_list rows, cols;
    block from, to; /* may be transposed; `from` may be conjugated */
    stage from_stage, to_stage;
    dla_scalar alpha, beta;
} move;

typedef struct blas_kernels {
    /* A and B may be transposed, and then conjugated. */
    void (*gemm)(dla_scalar alpha, block a, block b, dla_scalar beta, block c);
    /* `stored` describes T's storage. T may be transposed, and then conjugated. */
    void (*trsm)(dla_side side, triangle stored, block t, block b);
    void (*trmm)(dla_side side, triangle stored, dla_scalar alpha, block t, block b);
    /* C = alpha A B + beta C, or alpha B A + beta C, for one triangle of a symmetric or Hermitian A. */
    void (*symm)(dla_side side, bool hermitian, bool lower, dla_scalar alpha, block a, block b,
                 dla_scalar beta, block c);
    /* syrk or herk, or with a B, syr2k or her2k. A and B are both transposed, or neither is. */
    void (*rank_update)(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                        dla_scalar beta, block c);
    /* Pivots count from 1. getrf2 is the slower on many threads, but it copes with pivots at the range's
     * ends. */
    void (*getrf)(block a, int32_t *pivots);
    void (*getrf2)(block a, int32_t *pivots);
    /* Swaps rows i and pivots[i] - 1, for i from `start` up to `end`. */
    void (*laswp)(block a, int64_t start, int64_t end, const int32_t *pivots);
    /* The row of the first column's largest |re| + |im|. */
    int64_t (*iamax)(block column);
    void (*scal)(dla_scalar alpha, block column);
    double (*largest_magnitude)(block a);
} blas_kernels;

typedef struct loop_kernels {
    void (*move)(const move *m);
    /* Either block may be transposed. */
    void (*move_rows)(int64_t count, block from, const int32_t *from_rows, block to, const int32_t *to_rows);
    /* The same within one block, through `count` elements of scratch. */
    void (*permute_rows)(int64_t count, block a, const int32_t *from_rows, const int32_t *to_rows,
                         void *scratch);
    /* Either block may be transposed, and the factors may be real. */
    void (*scale_rows)(block factors, bool divide, block a);
} loop_kernels;

typedef struct entry_kernels {
    dla_scalar (*load)(const void *entry);
    void (*store)(void *entry, dla_scalar value);
    void (*convert)(int64_t count, dla_type from_type, const void *from, void *to);
    void (*fill)(block a, dla_scalar value);
    /* (row, col) is the block's place in the matrix. */
    void (*fill_random)(block a, int64_t row, int64_t col, uint64_t seed);
    /* Divides without forming a reciprocal. */
    void (*divide)(block a, dla_scalar divisor);
    /* The first column from `col` on with a part that is neither zero nor within [low, high] in magnitude,
     * or a.cols. NaN is within nothing. */
    int64_t (*find_outlier)(block a, int64_t col, double low, double high);
    /* Adds the magnitudes to sums[row], or to sums[col]. */
    void (*sum_magnitudes)(block a, bool by_row, double *sums);
    double (*sum_squares)(block a, double scale);
} entry_kernels;

typedef struct kernels {
    const blas_kernels *blas;
    const loop_kernels *loops;
    const entry_kernels *entries;
    double smallest, largest; /* the normal numbers' range */
} kernels;

const kernels *dlai_kernels(dla_type type);

/* Whether 1 / value is safe to multiply by. */
bool dlai_has_safe_reciprocal(dla_type type, dla_scalar value);

/* Why the type cannot hold the value, in words that the type's name completes; NULL if it can. */
const char *dlai_unfit_for(dla_type type, dla_scalar value);

extern const blas_kernels dlai_blas_s, dlai_blas_d, dlai_blas_c, dlai_blas_z;
extern const loop_kernels dlai_loops_s, dlai_loops_d, dlai_loops_c, dlai_loops_z;
extern const entry_kernels dlai_entries_s, dlai_entries_d, dlai_entries_c, dlai_entries_z;
