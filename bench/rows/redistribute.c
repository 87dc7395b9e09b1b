#include "scalapack.h"

#include <math.h>

void pdgemr2d_(const int *m, const int *n, MATRIX_PARAMETERS, MATRIX_PARAMETERS, const int *context);

/* The blocks are the task here, so only the peer's grid varies. */
static void prepare(trial *t) {
    t->layout = (dla_layout){.block_rows = 128, .block_cols = 128};
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->layout = (dla_layout){.block_rows = 48, .block_cols = 48};
    t->b = trial_matrix(t, t->n, t->n, 0);
}

static void copy(trial *t) {
    must(dla_redistribute(t->a, t->b));
}

static void copy_peer(trial *t) {
    pdgemr2d_(BY_REFERENCE(t->n), BY_REFERENCE(t->n), WHOLE(t->a), WHOLE(t->b),
              BY_REFERENCE(describe(t->a).fields[1]));
}

static double check(trial *t) {
    const dla_matrix *expected = trial_matrix(t, t->n, t->n, 1);
    dla_local local = {0};
    must(dla_matrix_local(t->b, &local));
    const double *got = local.data;
    const double *wanted = local_data(expected);
    for (int64_t j = 0; j < local.cols; j++)
        for (int64_t i = 0; i < local.rows; i++)
            if (got[i + j * local.ld] != wanted[i + j * local.ld])
                return INFINITY;
    return 0;
}

__attribute__((constructor)) static void add_rows(void) {
    static const row only = {
        "redistribute",        "pdgemr2d",       DLA_F64, .n = 4000, .prepare = prepare, .run = copy,
        .run_peer = copy_peer, .residual = check};
    register_rows(&only, 1);
}
