#include "support/samples.h"
#include <dla/mpi.h>

TEST(grid, maps_and_descriptors) {
    SWEEP (10) {
        int size = (int)draw(1, world_size());
        int rows = size % 2 ? 1 : 2;
        int *map = case_memory(size, sizeof *map);
        for (int i = 0; i < size; i++)
            map[i] = world_size() - 1 - i;
        dla_grid *grid;
        OK(dla_grid_from_map(MPI_COMM_WORLD, rows, size / rows, map, &grid));
        keep_grid(grid);
        CHECK(dla_grid_rank_at(grid, rows - 1, 0) == map[rows - 1]);

        dla_layout layout = {.block_rows = 3, .block_cols = 2, .first_row = rows - 1};
        int64_t local_rows, local_cols;
        OK(dla_layout_local_size(grid, 11, 11, &layout, &local_rows, &local_cols));
        int descriptor[9] = {1, 0, 11, 11, 3, 2, rows - 1, 0, (int)local_rows + 2};
        double *data = case_memory(descriptor[8] * local_cols, sizeof *data);
        if (dla_grid_row(grid) < 0)
            descriptor[2] = descriptor[4] = -1;
        dla_matrix *a;
        OK(dla_matrix_wrap_scalapack(grid, DLA_F64, descriptor, data, &a));
        dense values = dense_random(DLA_F64, 11, 11);
        OK(dla_redistribute(place(NULL, DLA_F64, values), keep(a)));
        CHECK(world_rank() != map[rows - 1] || data[descriptor[8] + 2] == AT(values, 2, 1));

        dla_factors *lu;
        dense b = dense_random(DLA_F64, 11, 2);
        dla_matrix *x = place(NULL, DLA_F64, b);
        OK(dla_factor(a, DLA_LU, NULL, &lu));
        OK(dla_solve(keep_factors(lu), DLA_NO_TRANS, x, x));
        CHECK_BELOW(solve_residual(DLA_F64, values, values_of(x), b), THRESHOLD);
    }
}

BRIEF_TEST(grid, own_communicator) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, -world_rank(), &half);
    int rank;
    MPI_Comm_rank(half, &rank);
    dla_grid *grid;
    OK(dla_grid_from_comm(half, 0, 0, &grid));
    MPI_Comm_free(&half);
    CHECK(dla_grid_rank(keep_grid(grid)) == rank);
    CHECK(dense_equal(values_of(lay(grid, DLA_F32, NULL, dense_identity(40))), dense_identity(40)));
    FAILS(dla_grid_from_map(MPI_COMM_WORLD, 1, 2, (int[]){0, 0}, &grid), DLA_ERR_ARGUMENT, "map");
    FAILS(dla_grid_from_comm(MPI_COMM_NULL, 0, 0, &grid), DLA_ERR_ARGUMENT, "MPI_COMM_NULL");
}

TEST(grid, gives_a_communicator) {
    SWEEP (6) {
        dla_grid *grid;
        OK(dla_grid_split(draw_grid(), world_rank() % (int)draw(1, 3), &grid));
        MPI_Comm given;
        OK(dla_grid_comm(grid, &given));
        int rank, sum = world_rank(), expected = sum;
        MPI_Comm_rank(given, &rank);
        MPI_Request any;
        MPI_Irecv(&(char){0}, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, given, &any);
        OK(dla_grid_sum(grid, DLA_SCOPE_ALL, DLA_I32, &expected, 1));
        CHECK(rank == dla_grid_rank(grid));
        dla_grid_destroy(grid);
        MPI_Send(&(char){1}, 1, MPI_CHAR, rank, 0, given);
        MPI_Wait(&any, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, given);
        CHECK(sum == expected);
        MPI_Comm_free(&given);
    }
    FAILS(dla_grid_comm(dla_world(), NULL), DLA_ERR_ARGUMENT, "communicator is NULL");
}
