#include "bench.h"

#include <lapacke.h>

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->b = trial_matrix(t, t->n, 1, 2);
}

static void solve(trial *t) {
    must(dla_factor(t->a, DLA_QR, NULL, &t->factors));
    must(dla_solve(t->factors, DLA_NO_TRANS, t->b, t->b));
}

static void solve_peer(trial *t) {
    dla_local a = {0};
    must(dla_matrix_local(t->a, &a));
    LAPACKE_dgels(LAPACK_COL_MAJOR, 'N', (int)t->n, (int)t->n, 1, a.data, (int)a.ld, local_data(t->b),
                  (int)t->n);
}

static double check(trial *t) {
    return solve_residual(DLA_NO_TRANS, trial_matrix(t, t->n, t->n, 1), t->b, trial_matrix(t, t->n, 1, 2));
}

__attribute__((constructor)) static void add_rows(void) {
    static const row only = {"serial-qr",
                             "LAPACKE_dgels",
                             DLA_F64,
                             .n = 3000,
                             .peer_has_no_layout = true,
                             .prepare = prepare,
                             .run = solve,
                             .run_peer = solve_peer,
                             .residual = check};
    register_rows(&only, 1);
}
