/* Factoring and solving band systems. A variant is twice the diagonals on each side, plus the kind. */
#include "scalapack.h"

#include <lapacke.h>

void pdptsv_(const int *n, const int *count, double *diagonal, double *below, const int *first_col,
             const int *layout, double *b, const int *first_row, const int *b_layout, double *work,
             const int *work_size, int *info);

enum { GENERAL, DEFINITE };

static int width_of(const trial *t) {
    return t->row->variant / 2;
}

static bool is_definite(const trial *t) {
    return t->row->variant % 2 == DEFINITE;
}

static double uniform(uint64_t i, uint64_t j) {
    uint64_t bits = (i * 0x9e3779b97f4a7c15U + j) * 0xbf58476d1ce4e5b9U;
    return (double)(((bits ^ bits >> 29) * 0x94d049bb133111ebU) >> 11) * 0x1p-52 - 1;
}

/* The general matrix is not dominant, so that it needs pivoting throughout. */
static double entry(const trial *t, int64_t i, int64_t j) {
    if (!is_definite(t))
        return uniform((uint64_t)i, (uint64_t)j);
    return i == j ? 2 * width_of(t) + 1 : uniform((uint64_t)(i > j ? i : j), (uint64_t)(i > j ? j : i));
}

static int fill_entries(void *context, int64_t top, int64_t left, int64_t rows, int64_t cols, void *block,
                        int64_t ld) {
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            ((double *)block)[i + j * ld] = entry(context, top + i, left + j);
    return 0;
}

static void prepare_operands(trial *t) {
    must(dla_matrix_create_band(t->grid, DLA_F64, t->n, width_of(t), width_of(t), &t->a));
    must(dla_matrix_fill(trial_adopt(t, t->a), fill_entries, t));
    t->b = trial_matrix(t, t->n, 1, 2);
}

/* The peers' arrays, which are in place before the clock starts. */
typedef struct arrays {
    int64_t first, count;
    double *a, *b, *work;
} arrays;

static int height_of(const trial *t) {
    return is_definite(t) ? width_of(t) + 1 : 3 * width_of(t) + 1;
}

/* A tridiagonal matrix is kept diagonal by diagonal, and a wider one column by column. */
static void prepare_arrays(trial *t, int64_t first, int64_t count) {
    arrays *p = t->work = trial_memory(t, 1, sizeof *p);
    int height = height_of(t);
    *p = (arrays){first, count, trial_memory(t, count * height, sizeof(double)),
                  trial_memory(t, t->n, sizeof(double)), NULL};
    t->pivots = trial_memory(t, count, sizeof(int));
    must(dla_matrix_gather(t->b, DLA_ALL_RANKS, p->b, t->n));
    for (int64_t j = 0; j < count; j++) {
        for (int64_t i = 0; i < height; i++)
            p->a[width_of(t) == 1 ? j + i * count : i + j * height] =
                entry(t, first + j + i + width_of(t) + 1 - height, first + j);
        t->pivots[j] = 1;
    }
}

static void prepare(trial *t) {
    prepare_operands(t);
    if (t->is_peer)
        prepare_arrays(t, 0, dla_grid_rank(t->grid) == 0 ? t->n : 0);
}

static void solve(trial *t) {
    must(dla_factor(t->a, is_definite(t) ? DLA_CHOLESKY : DLA_LU, NULL, &t->factors));
    must(dla_solve(t->factors, DLA_NO_TRANS, t->b, t->b));
}

static void solve_by_lapack(trial *t) {
    const arrays *p = t->work;
    int n = (int)p->count;
    int width = width_of(t);
    if (n == 0)
        return;
    if (width == 1 && is_definite(t))
        LAPACKE_dptsv_work(LAPACK_COL_MAJOR, n, 1, p->a, p->a + n, p->b, n);
    else if (width == 1)
        LAPACKE_dgtsv_work(LAPACK_COL_MAJOR, n, 1, p->a + 3 * t->n, p->a + 2 * t->n, p->a + n + 1, p->b, n);
    else if (is_definite(t))
        LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', n, width, 1, p->a, height_of(t), p->b, n);
    else
        LAPACKE_dgbsv_work(LAPACK_COL_MAJOR, n, width, width, 1, p->a, height_of(t), t->pivots, p->b, n);
}

static int64_t block_of(const trial *t) {
    return (t->n + dla_grid_size(t->grid) - 1) / dla_grid_size(t->grid);
}

static int work_size(const trial *t) {
    return (int)(3 * block_of(t)) + 24 * dla_grid_size(t->grid) + 16;
}

static void prepare_blocks(trial *t) {
    prepare_operands(t);
    if (!t->is_peer)
        return;
    prepare_arrays(t, block_of(t) * dla_grid_rank(t->grid), block_of(t));
    arrays *p = t->work;
    p->work = trial_memory(t, work_size(t), sizeof(double));
    for (int i = 0; i < work_size(t); i++)
        p->work[i] = 1;
    t->c = trial_matrix(t, 1, 1, 0);
    describe(t->c);
}

static void solve_by_scalapack(trial *t) {
    const arrays *p = t->work;
    int layout[7] = {501, describe(t->c).fields[1], (int)t->n, (int)p->count, 0, (int)p->count};
    int b_layout[7] = {502, layout[1], layout[2], layout[3], 0, layout[3]};
    pdptsv_(BY_REFERENCE(t->n), BY_REFERENCE(1), p->a, p->a + p->count, BY_REFERENCE(1), layout,
            p->b + p->first, BY_REFERENCE(1), b_layout, p->work, BY_REFERENCE(work_size(t)), &(int){0});
}

/* Band elimination's error does not grow with n, so the residual is scaled by the bandwidth instead. */
static double check(trial *t) {
    const arrays *p = t->work;
    if (t->is_peer) {
        for (int64_t i = 0; i < t->n; i++)
            p->b[i] = i >= p->first && i < p->first + p->count ? p->b[i] : 0;
        must(dla_grid_sum(t->grid, DLA_SCOPE_ALL, DLA_F64, p->b, t->n));
        must(dla_matrix_scatter(t->b, DLA_ALL_RANKS, p->b, t->n));
    }
    return solve_residual(DLA_NO_TRANS, t->a, t->b, trial_matrix(t, t->n, 1, 2)) * (double)t->n / width_of(t);
}

#define SYSTEM(width, kind)                                                                                  \
    DLA_F64, .variant = 2 * (width) + (kind), .peer_has_no_layout = true, .run = solve, .residual = check
#define BESIDE_LAPACK .prepare = prepare, .run_peer = solve_by_lapack

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"band-lu", "dgbsv", SYSTEM(50, GENERAL), .n = 1000000, BESIDE_LAPACK},
        {"band-lu-short", "dgbsv", SYSTEM(50, GENERAL), .n = 100000, BESIDE_LAPACK},
        {"band-cholesky", "dpbsv", SYSTEM(50, DEFINITE), .n = 1000000, BESIDE_LAPACK},
        {"band-cholesky-short", "dpbsv", SYSTEM(50, DEFINITE), .n = 100000, BESIDE_LAPACK},
        {"tridiagonal-lu", "dgtsv", SYSTEM(1, GENERAL), .n = 10000000, BESIDE_LAPACK},
        {"tridiagonal", "dptsv", SYSTEM(1, DEFINITE), .n = 10000000, BESIDE_LAPACK},
        {"tridiagonal-pdptsv", "pdptsv", SYSTEM(1, DEFINITE), .n = 10000000, .grid_rows = 1,
         .prepare = prepare_blocks, .run_peer = solve_by_scalapack},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
