#include "traffic.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77, MOST_RANKS = 1024 };

static double sent[2][MOST_RANKS]; /* messages and bytes, by receiver */

/* The monitor reports each message to this function of its own, which the program's replaces. Open MPI 4.1
 * withdraws the variables by which MPI_T would give the counts. */
__attribute__((visibility("default"))) void mca_common_monitoring_record_pml(int to, size_t bytes, int tag);

void mca_common_monitoring_record_pml(int to, size_t bytes, int tag) {
    (void)tag;
    sent[0][to]++;
    sent[1][to] += (double)bytes;
}

void must(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

void start_counting(void) {
    setenv("OMPI_MCA_pml", "ob1,monitoring", 1);
    setenv("OMPI_MCA_pml_monitoring_enable", "1", 1);
    must(dla_init(NULL, NULL));
#ifndef OPEN_MPI
    must(dla_finalize());
    exit(SKIPPED);
#endif
    if (dla_grid_size(dla_world()) > MOST_RANKS)
        abort();
}

traffic take_traffic(int (*host_of)(int rank)) {
    double counted[2][MOST_RANKS];
    memcpy(counted, sent, sizeof sent);
    int me = dla_grid_rank(dla_world()), size = dla_grid_size(dla_world());
    double out[2] = {0}, in[2], abroad = 0;
    for (int i = 0; i < 2; i++) {
        for (int rank = 0; rank < size; rank++) {
            out[i] += counted[i][rank];
            abroad += i == 1 && host_of && host_of(rank) != host_of(me) ? counted[i][rank] : 0;
        }
    }
    for (int i = 0; i < 2; i++)
        MPI_Reduce_scatter_block(counted[i], &in[i], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double most[3] = {out[0] + in[0], out[1] + in[1], out[1] > in[1] ? out[1] : in[1]};
    must(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, most, 3));
    must(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, &abroad, 1));
    memset(sent, 0, sizeof sent);
    return (traffic){most[0], most[1], most[2], abroad};
}

dla_matrix *random_matrix(dla_grid *grid, int rows, int cols, int block) {
    dla_matrix *a;
    must(dla_matrix_create(grid, DLA_F64, rows, cols, &(dla_layout){.block_rows = block, .block_cols = block},
                           &a));
    must(dla_matrix_fill_random(a, 1));
    return a;
}
