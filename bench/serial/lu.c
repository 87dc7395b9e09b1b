#include "bench.h"

#include <lapacke.h>

static int leading_dimension(const dla_matrix *a) {
    dla_local local = {0};
    must(dla_matrix_local(a, &local));
    return (int)local.ld;
}

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->b = trial_matrix(t, t->n, 1, 2);
    t->pivots = trial_memory(t, t->n, sizeof(int));
}

static void solve(trial *t) {
    must(dla_factor(t->a, DLA_LU, NULL, &t->factors));
    must(dla_solve(t->factors, DLA_NO_TRANS, t->b, t->b));
}

static void solve_peer(trial *t) {
    LAPACKE_dgesv_work(LAPACK_COL_MAJOR, (int)t->n, 1, local_data(t->a), leading_dimension(t->a), t->pivots,
                       local_data(t->b), leading_dimension(t->b));
}

static double check(trial *t) {
    return solve_residual(DLA_NO_TRANS, trial_matrix(t, t->n, t->n, 1), t->b, trial_matrix(t, t->n, 1, 2));
}

__attribute__((constructor)) static void add_rows(void) {
    static const row only = {"serial-lu",  "LAPACKE_dgesv_work",       DLA_F64,
                             .n = 4000,    .peer_has_no_layout = true, .prepare = prepare,
                             .run = solve, .run_peer = solve_peer,     .residual = check};
    register_rows(&only, 1);
}
