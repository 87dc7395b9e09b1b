/* One node of a simulated cluster; see scripts/simulate. It times one operation, checks its residual, and
 * prints the GFLOP/s per node. Under mpiexec it measures a real cluster in the same way.
 *
 * Usage: node lu|cholesky|gemm|fox ORDER [inner=K] [rows=P] [block=N] [row=METHOD] [col=METHOD] [ahead=0] */
#include "core/settings.h"

#include <float.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static char **settings;

/* SimGrid takes only its first rank for a main thread. */
int MPI_Is_thread_main(int *flag) {
    *flag = 1;
    return MPI_SUCCESS;
}

static void must(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

static const char *setting(const char *prefix) {
    for (char **word = settings; *word; word++)
        if (strncmp(*word, prefix, strlen(prefix)) == 0)
            return *word + strlen(prefix);
    return NULL;
}

static int number(const char *prefix, int otherwise) {
    return setting(prefix) ? (int)strtol(setting(prefix), NULL, 10) : otherwise;
}

static void choose_broadcast(dla_grid *grid, dla_scope scope, const char *name) {
    if (name)
        must(dla_grid_set_broadcast(grid, scope,
                                    strcmp(name, "ring") == 0   ? DLA_BROADCAST_RING
                                    : strcmp(name, "tree") == 0 ? DLA_BROADCAST_TREE
                                                                : DLA_BROADCAST_NATIVE));
}

static dla_matrix *random_matrix(dla_grid *grid, int rows, int cols, uint64_t seed) {
    dla_layout layout = {.block_rows = number("block=", 0), .block_cols = number("block=", 0)};
    dla_matrix *a;
    must(dla_matrix_create(grid, DLA_F64, rows, cols, &layout, &a));
    must(dla_matrix_fill_random(a, seed));
    return a;
}

static double norm_of(const dla_matrix *a) {
    double norm;
    must(dla_norm(DLA_NORM_FROBENIUS, a, &norm));
    return norm;
}

/* When the last rank gets here. */
static double time_on(dla_grid *grid) {
    must(dla_grid_barrier(grid, DLA_SCOPE_ALL));
    return dla_seconds();
}

typedef struct outcome {
    double flops, seconds, residual;
} outcome;

static void fill_system(dla_matrix *a, dla_method method) {
    must(dla_matrix_fill_random(a, 1));
    if (method == DLA_CHOLESKY)
        must(dla_shift_diagonal((double)dla_matrix_rows(a), a));
}

static outcome factor(dla_grid *grid, dla_method method, int n) {
    dla_matrix *a = random_matrix(grid, n, n, 1);
    dla_matrix *b = random_matrix(grid, n, 1, 2);
    dla_matrix *x = random_matrix(grid, n, 1, 2);
    dla_factors *factors;
    fill_system(a, method);
    double start = time_on(grid);
    must(dla_factor(a, method, NULL, &factors));
    double seconds = time_on(grid) - start;
    must(dla_solve(factors, DLA_NO_TRANS, x, x));
    fill_system(a, method);
    must(method == DLA_LU ? dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, a, x, 1, b)
                          : dla_symm(DLA_LEFT, DLA_LOWER, -1, a, x, 1, b));
    return (outcome){(method == DLA_LU ? 2.0 : 1.0) * n * n * n / 3, seconds,
                     norm_of(b) / (norm_of(a) * norm_of(x))};
}

static outcome multiply(dla_grid *grid, dla_algorithm algorithm, int n, int inner) {
    dla_matrix *a = random_matrix(grid, n, inner, 1);
    dla_matrix *b = random_matrix(grid, inner, n, 2);
    dla_matrix *c = random_matrix(grid, n, n, 3);
    double start = time_on(grid);
    must(dla_gemm_using(algorithm, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, b, 0, c));
    double seconds = time_on(grid) - start;
    dla_matrix *x = random_matrix(grid, n, 1, 4);
    dla_matrix *bx = random_matrix(grid, inner, 1, 5);
    dla_matrix *difference = random_matrix(grid, n, 1, 6);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, b, x, 0, bx));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, bx, 0, difference));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, c, x, 1, difference));
    return (outcome){2.0 * n * n * inner, seconds, norm_of(difference) / (norm_of(a) * norm_of(bx))};
}

int main(int argc, char **argv) {
    if (argc < 3)
        return EXIT_FAILURE;
    /* SimGrid starts most ranks with a null error handler, which it then refuses to take back. */
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    must(dla_init(NULL, NULL));
    settings = argv + 3;
    const char *name = argv[1];
    int n = (int)strtol(argv[2], NULL, 10);
    dla_grid *grid;
    must(dla_grid_create(dla_world(), number("rows=", 0), 0, &grid));
    choose_broadcast(grid, DLA_SCOPE_ROW, setting("row="));
    choose_broadcast(grid, DLA_SCOPE_COL, setting("col="));
    dlai_tuning.look_ahead = number("ahead=", 1);
    outcome got = strcmp(name, "lu") == 0 ? factor(grid, DLA_LU, n)
                  : strcmp(name, "cholesky") == 0
                      ? factor(grid, DLA_CHOLESKY, n)
                      : multiply(grid, strcmp(name, "fox") == 0 ? DLA_ALGORITHM_FOX : DLA_ALGORITHM_AUTO, n,
                                 number("inner=", n));
    bool accurate = got.residual < sqrt(n) * 30 * DBL_EPSILON;
    if (dla_grid_rank(grid) == 0 && accurate)
        printf("%.2f\n", got.flops / got.seconds / dla_grid_size(grid) / 1e9);
    else if (dla_grid_rank(grid) == 0)
        fprintf(stderr, "the residual is %g\n", got.residual);
    must(dla_finalize());
    MPI_Finalize();
    return accurate ? EXIT_SUCCESS : EXIT_FAILURE;
}
