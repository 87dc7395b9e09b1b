/* ScaLAPACK has neither LDL nor pivoted Cholesky, so the peer is the LU solver that its users fall back on.
 */
#include "scalapack.h"

typedef void solve_routine(const int *n, const int *count, MATRIX_PARAMETERS, int *pivots, MATRIX_PARAMETERS,
                           int *info);
solve_routine pdgesv_, pzgesv_;

enum { INDEFINITE_LOWER, INDEFINITE_UPPER, DEFINITE };

static double uniform(uint64_t key) {
    for (int pass = 0; pass < 3; pass++)
        key = (key ^ (key >> 29)) * 0x9e3779b97f4a7c15U;
    return (double)(key >> 11) * 0x1p-52 - 1;
}

/* Unless it is definite the diagonal is no larger than the rest, so nearly every step searches for its pivot.
 */
static int fill_symmetric(void *context, int64_t top, int64_t col, int64_t rows, int64_t cols, void *block,
                          int64_t ld) {
    const trial *t = context;
    int64_t parts = t->row->type == DLA_C128 ? 2 : 1;
    for (int64_t j = col; j < col + cols; j++) {
        for (int64_t i = top; i < top + rows; i++) {
            double *entry = (double *)block + (i - top + (j - col) * ld) * parts;
            int64_t key = i < j ? i * t->n + j : j * t->n + i;
            for (int64_t part = 0; part < parts; part++)
                entry[part] = uniform((uint64_t)(key * parts + part + 1));
            if (i == j && t->row->variant == DEFINITE)
                entry[0] += (double)t->n;
        }
    }
    return 0;
}

static double flops(const trial *t) {
    return (double)t->n * (double)t->n * (double)t->n / 3;
}

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 0);
    must(dla_matrix_fill(t->a, fill_symmetric, t));
    t->b = trial_matrix(t, t->n, 1, 2);
    t->pivots = trial_memory(t, t->n + t->layout.block_rows, sizeof(int));
}

static void solve(trial *t) {
    dla_factor_options options = {.triangle = t->row->variant == INDEFINITE_UPPER ? DLA_UPPER : DLA_LOWER};
    must(dla_factor(t->a, t->row->variant == DEFINITE ? DLA_CHOLESKY_PIVOTED : DLA_LDLT, &options,
                    &t->factors));
    must(dla_solve(t->factors, DLA_NO_TRANS, t->b, t->b));
}

static void solve_peer(trial *t) {
    (t->row->type == DLA_F64 ? pdgesv_ : pzgesv_)(BY_REFERENCE(t->n), BY_REFERENCE(1), WHOLE(t->a), t->pivots,
                                                  WHOLE(t->b), &(int){0});
}

static double check_solution(trial *t) {
    must(dla_matrix_fill(t->a, fill_symmetric, t));
    return solve_residual(DLA_NO_TRANS, t->a, t->b, trial_matrix(t, t->n, 1, 2));
}

#define SOLVING                                                                                              \
    .flops = flops, .prepare = prepare, .run = solve, .run_peer = solve_peer, .residual = check_solution

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"ldl", "pdgesv", DLA_F64, .n = 4000, SOLVING},
        {"ldl-complex", "pzgesv", DLA_C128, .n = 3000, SOLVING},
        {"ldl-complex-upper", "pzgesv", DLA_C128, .n = 3000, .variant = INDEFINITE_UPPER, SOLVING},
        {"cholesky-pivoted", "pdgesv", DLA_F64, .n = 4000, .variant = DEFINITE, SOLVING},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
