/* A program that starts small, calls in more processes for one large solve, and lets them go again. */
#include <dla/dla.h>
#include <dla/spawn.h>
#include <stdlib.h>

enum { ORDER = 300, COPIES = 2 };

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

/* All ranks of the grown grid run this. The copies hold no part of a, b and x, and pass NULL. */
static void solve_on(dla_grid *grown, const dla_matrix *a, const dla_matrix *b, dla_matrix *x) {
    dla_matrix *spread_a;
    dla_matrix *spread_x;
    dla_factors *lu;
    check(dla_matrix_create(grown, DLA_F64, ORDER, ORDER, NULL, &spread_a));
    check(dla_matrix_create(grown, DLA_F64, ORDER, 1, NULL, &spread_x));
    check(dla_redistribute(a, spread_a));
    check(dla_redistribute(b, spread_x));
    check(dla_factor(spread_a, DLA_LU, NULL, &lu));
    check(dla_solve(lu, DLA_NO_TRANS, spread_x, spread_x));
    check(dla_redistribute(spread_x, x));
    dla_factors_destroy(lu);
    dla_matrix_destroy(spread_a);
    dla_matrix_destroy(spread_x);
    check(dla_grid_release(grown));
}

int main(int argc, char **argv) {
    check(dla_init(&argc, &argv));
    if (dla_spawned_grid()) {
        solve_on(dla_spawned_grid(), NULL, NULL, NULL);
        return (int)dla_finalize();
    }

    dla_matrix *a;
    dla_matrix *b;
    dla_matrix *x;
    check(dla_matrix_create(dla_world(), DLA_F64, ORDER, ORDER, NULL, &a));
    check(dla_matrix_create(dla_world(), DLA_F64, ORDER, 1, NULL, &b));
    check(dla_matrix_create(dla_world(), DLA_F64, ORDER, 1, NULL, &x));
    check(dla_matrix_fill_random(a, 1));
    check(dla_matrix_fill_constant(b, 1));

    dla_grid *grown;
    check(dla_grid_spawn(dla_world(), COPIES, argc > 1 ? argv[1] : NULL, &grown));
    int ranks = dla_grid_size(grown);
    solve_on(grown, a, b, x);

    double residual;
    check(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, a, x, 1, b));
    check(dla_norm(DLA_NORM_MAX, b, &residual));
    if (dla_grid_rank(dla_world()) == 0)
        printf("solved on %d ranks, checked on %d: residual %.1e\n", ranks, dla_grid_size(dla_world()),
               residual);
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
    dla_matrix_destroy(x);
    check(dla_finalize());
    return residual < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
