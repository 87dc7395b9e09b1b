/* dla_matrix_wrap_scalapack() takes only a grid that matches the descriptor's context. For 4 ranks. */
#include <dla/mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void pdelset_(double *a, const int *row, const int *col, const int *descriptor, const double *value);

enum { N = 8 };

static int context_of(const char *order, int rows, int cols) {
    int context;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, order, rows, cols);
    return context;
}

/* `refusal` is a part of the message, or NULL if the entries must come through. */
static void try_grid(int context, int rows, int cols, const int *map, const char *refusal) {
    int descriptor[9] = {1, context, N, N, 2, 2, 0, 0, N};
    double local[N * N] = {0}, whole[N * N];
    for (int i = 0; i < N * N && context >= 0; i++)
        pdelset_(local, &(int){i % N + 1}, &(int){i / N + 1}, descriptor, &(double){i});
    dla_grid *grid;
    dla_matrix *a;
    dla_grid_from_map(MPI_COMM_WORLD, rows, cols, map, &grid);
    dla_status status = dla_matrix_wrap_scalapack(grid, DLA_F64, descriptor, local, &a);
    bool right = refusal ? status == DLA_ERR_ARGUMENT && !a && strstr(dla_error_message(), refusal)
                         : status == DLA_OK && dla_matrix_gather(a, DLA_ALL_RANKS, whole, N) == DLA_OK;
    for (int i = 0; i < N * N && right && !refusal; i++)
        right = whole[i] == i;
    if (!right) {
        fprintf(stderr, "a %d x %d grid gave status %d: %s\n", rows, cols, status, dla_error_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    dla_matrix_destroy(a);
    dla_grid_destroy(grid);
}

int main(int argc, char **argv) {
    const int by_columns[] = {0, 1, 2, 3}, by_rows[] = {0, 2, 1, 3};
    MPI_Init(&argc, &argv);
    try_grid(context_of("Row", 2, 2), 2, 2, by_rows, NULL);
    try_grid(context_of("Col", 2, 2), 2, 2, by_columns, NULL);
    try_grid(context_of("Row", 1, 3), 1, 3, by_columns, NULL);
    try_grid(context_of("Col", 2, 2), 2, 2, by_rows, "(0, 1) in the grid, but at (1, 0)");
    try_grid(context_of("Row", 1, 4), 2, 2, by_rows, "context is 1 x 4");
    try_grid(context_of("Row", 4, 1), 1, 4, by_columns, "context is 4 x 1");
    try_grid(context_of("Row", 1, 4), 1, 3, by_columns, "context is 1 x 4");
    try_grid(context_of("Row", 1, 3), 1, 3, (int[]){0, 1, 3}, "not in the descriptor's context");
    MPI_Finalize();
    return 0;
}
