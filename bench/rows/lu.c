#include "scalapack.h"

typedef void factor_routine(const int *m, const int *n, MATRIX_PARAMETERS, int *pivots, int *info);
typedef void solve_routine(const char *op, const int *n, const int *count, MATRIX_PARAMETERS,
                           const int *pivots, MATRIX_PARAMETERS, int *info, size_t op_length);
factor_routine ALL_TYPES(getrf);
solve_routine ALL_TYPES(getrs);

static double flops(const trial *t) {
    return 2.0 / 3 * (double)t->n * (double)t->n * (double)t->n;
}

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->b = trial_matrix(t, t->n, 1, 2);
    t->pivots = trial_memory(t, t->n + t->layout.block_rows, sizeof(int));
}

static void factor(trial *t) {
    must(dla_factor(t->a, DLA_LU, &(dla_factor_options){.tournament = t->row->variant}, &t->factors));
}

static void factor_peer(trial *t) {
    FOR_TYPE(t, getrf)(BY_REFERENCE(t->n), BY_REFERENCE(t->n), WHOLE(t->a), t->pivots, &(int){0});
}

static void solve(trial *t) {
    if (t->is_peer)
        FOR_TYPE(t, getrs)
    ("N", BY_REFERENCE(t->n), BY_REFERENCE(1), WHOLE(t->a), t->pivots, WHOLE(t->b), &(int){0}, 1);
    else must(dla_solve(t->factors, DLA_NO_TRANS, t->b, t->b));
}

static void prepare_factors(trial *t) {
    prepare(t);
    (t->is_peer ? factor_peer : factor)(t);
}

static double check_solution(trial *t) {
    must(dla_matrix_fill_random(t->a, 1));
    return solve_residual(DLA_NO_TRANS, t->a, t->b, trial_matrix(t, t->n, 1, 2));
}

static double check_factors(trial *t) {
    solve(t);
    return check_solution(t);
}

#define FACTORING                                                                                            \
    .flops = flops, .prepare = prepare, .run = factor, .run_peer = factor_peer, .residual = check_factors

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"lu", "p?getrf", DLA_F64, .n = 4000, .any_type = true, FACTORING},
        {"lu-1000", "pdgetrf", DLA_F64, .n = 1000, FACTORING},
        {"lu-8000", "pdgetrf", DLA_F64, .n = 8000, FACTORING},
        {"lu-2x1", "pdgetrf", DLA_F64, .n = 4000, .grid_rows = 2, FACTORING},
        {"lu-tournament", "pdgetrf", DLA_F64, .n = 4000, .variant = 1, FACTORING},
        {"lu-complex", "pzgetrf", DLA_C128, .n = 3000, FACTORING},
        {"solve-one", "p?getrs", DLA_F64, .n = 4000, .any_type = true, .prepare = prepare_factors,
         .run = solve, .run_peer = solve, .residual = check_solution},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
