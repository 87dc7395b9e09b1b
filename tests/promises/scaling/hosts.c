/* 16 ranks that take turns on two pretended hosts: where the world's ranks sit, and what crosses the network.
 */
#include "traffic.h"

#include <mpi.h>
#include <stdlib.h>

enum { HOSTS = 2, N = 512 };

static int host_of(int rank) {
    return rank % HOSTS;
}

int MPI_Comm_split_type(MPI_Comm all, int kind, int key, MPI_Info hints, MPI_Comm *host) {
    (void)kind, (void)hints;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return MPI_Comm_split(all, host_of(rank), key, host);
}

static bool expect(bool holds, const char *what, double value) {
    if (dla_grid_rank(dla_world()) == 0)
        printf("%s: %g%s\n", what, value, holds ? "" : " FAILS");
    return holds;
}

static bool has_columns_within_hosts(const dla_grid *grid) {
    int strays = 0;
    for (int col = 0; col < dla_grid_cols(grid); col++)
        for (int row = 0; row < dla_grid_rows(grid); row++)
            strays += host_of(dla_grid_rank_at(grid, row, col)) != host_of(dla_grid_rank_at(grid, 0, col));
    return expect(strays == 0, "ranks on another host than their column's first", strays);
}

/* Each process row is on both hosts, and each column on one. So A crosses once, and B never. */
static bool crosses_once(dla_grid *grid, dla_broadcast method) {
    dla_matrix *a = random_matrix(grid, N, N, 0), *b = random_matrix(grid, N, N, 0),
               *c = random_matrix(grid, N, N, 0);
    must(dla_grid_set_broadcast(grid, DLA_SCOPE_ALL, method));
    take_traffic(NULL);
    must(dla_gemm_using(DLA_ALGORITHM_SUMMA, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, b, 0, c));
    double copies = take_traffic(host_of).between_hosts / (N * N * (double)sizeof(double));
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
    dla_matrix_destroy(c);
    return expect(copies >= 1 && copies < 1.01, "copies of A between the hosts", copies);
}

static bool solves(dla_grid *grid, dla_method method, int n) {
    dla_matrix *a = random_matrix(grid, n, n, 0), *b = random_matrix(grid, n, 2, 0),
               *x = random_matrix(grid, n, 2, 0);
    must(dla_mirror_triangle(DLA_LOWER, DLA_TRANS, a));
    must(dla_shift_diagonal(method == DLA_CHOLESKY ? n : 0, a));
    dla_report report;
    must(dla_linsolve(a, b, x, &(dla_linsolve_options){.method = method, .no_refinement = 1}, &report));
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
    dla_matrix_destroy(x);
    return expect(report.backward_error < 1e-13, "backward error", report.backward_error);
}

int main(void) {
    start_counting();
    dla_grid *by_rows;
    must(dla_grid_create(dla_world(), 4, 4, &by_rows));
    bool holds = has_columns_within_hosts(dla_world());
    holds = expect(dla_grid_rank_at(by_rows, 0, 1) == 1, "the second rank of a created grid",
                   dla_grid_rank_at(by_rows, 0, 1)) &&
            holds;
    for (int method = DLA_BROADCAST_TREE; method <= DLA_BROADCAST_AUTO; method++)
        holds = crosses_once(dla_world(), (dla_broadcast)method) &&
                crosses_once(by_rows, (dla_broadcast)method) && holds;
    for (int n = 200; n <= 800; n *= 4)
        holds = solves(dla_world(), DLA_LU, n) && solves(dla_world(), DLA_CHOLESKY, n) &&
                solves(dla_world(), DLA_QR, n) && holds;
    dla_grid_destroy(by_rows);
    must(dla_finalize());
    return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}
