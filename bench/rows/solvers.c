#include "scalapack.h"

void pdgetrf_(const int *m, const int *n, MATRIX_PARAMETERS, int *pivots, int *info);
void pdgetri_(const int *n, MATRIX_PARAMETERS, const int *pivots, double *work, const int *work_length,
              int *integers, const int *integers_length, int *info);
void pdgesv_(const int *n, const int *count, MATRIX_PARAMETERS, int *pivots, MATRIX_PARAMETERS, int *info);

enum { LARGEST_BLOCK = 256 };

static double cubes(const trial *t) {
    return t->row->variant * (double)t->n * (double)t->n * (double)t->n / 3;
}

static void prepare_system(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->b = trial_matrix(t, t->n, 1, 2);
    t->pivots = trial_memory(t, t->n + LARGEST_BLOCK, sizeof(int));
}

static void solve_mixed(trial *t) {
    must(dla_linsolve(t->a, t->b, t->b, &(dla_linsolve_options){.mixed_precision = 1}, NULL));
}

static void solve_peer(trial *t) {
    pdgesv_(BY_REFERENCE(t->n), BY_REFERENCE(1), WHOLE(t->a), t->pivots, WHOLE(t->b), &(int){0});
}

static double check_answer(trial *t) {
    must(dla_matrix_fill_random(t->a, 1));
    return solve_residual(DLA_NO_TRANS, t->a, t->b, trial_matrix(t, t->n, 1, 2));
}

/* Both sides start from ScaLAPACK's factors. */
static void prepare_inverse(trial *t) {
    prepare_system(t);
    pdgetrf_(BY_REFERENCE(t->n), BY_REFERENCE(t->n), WHOLE(t->a), t->pivots, &(int){0});
    if (t->is_peer)
        t->work = trial_memory(t, (t->n + LARGEST_BLOCK) * (LARGEST_BLOCK + 2), sizeof(double));
    else
        must(dla_factors_wrap(t->a, DLA_LU, NULL, DLA_AS_SCALAPACK, t->pivots, NULL, -1, &t->factors));
}

static void invert(trial *t) {
    must(dla_inverse(t->factors, t->a));
}

static void invert_peer(trial *t) {
    int64_t length = (t->n + LARGEST_BLOCK) * LARGEST_BLOCK;
    pdgetri_(BY_REFERENCE(t->n), WHOLE(t->a), t->pivots, t->work, BY_REFERENCE(length),
             (int *)t->work + 2 * length, BY_REFERENCE(4 * (t->n + LARGEST_BLOCK)), &(int){0});
}

static double check_inverse(trial *t) {
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->a, trial_matrix(t, t->n, 1, 2), 0, t->b));
    return check_answer(t);
}

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"inverse-lu", "pdgetri", DLA_F64, .n = 4000, .variant = 4, .flops = cubes,
         .prepare = prepare_inverse, .run = invert, .run_peer = invert_peer, .residual = check_inverse},
        {"solve-mixed", "pdgesv", DLA_F64, .n = 8000, .variant = 2, .flops = cubes, .prepare = prepare_system,
         .run = solve_mixed, .run_peer = solve_peer, .residual = check_answer},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
