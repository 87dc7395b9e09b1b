/* Remote access over TCP on the loopback interface. Open MPI 4 makes no windows there unless it is told how.
 * The settings are read when MPI starts, which is why these tests make them before their frame does. */
#include "support/samples.h"
#include <dla/mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void choose_transport(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strstr(argv[i], "access/tcp"))
            setenv("OMPI_MCA_btl", "self,tcp", 1);
        if (strstr(argv[i], "access/tcp_with_windows"))
            setenv("OMPI_MCA_osc", "pt2pt", 1);
    }
}

static void add_ones(dla_matrix *a) {
    OK(dla_accumulate(a, 0, 0, 5, 5, dense_constant(5, 5, 1).entries, 5));
}

static dla_matrix *spread_zeros(void) {
    return lay(dla_world(), DLA_C128, &(dla_layout){.block_rows = 2, .block_cols = 2},
               dense_constant(5, 5, 0));
}

BRIEF_TEST(access, tcp_deferred_and_pairwise) {
    dla_matrix *a = spread_zeros();
    OK(dla_access_begin(a, DLA_ACCESS_DEFERRED));
    add_ones(a);
    OK(dla_access_end(a));
    OK(dla_access_begin(a, DLA_ACCESS_PAIRWISE));
    OK(dla_access_post(a, (int[]){0, 1, 2}, 3));
    OK(dla_access_start(a, (int[]){0, 1, 2}, 3));
    add_ones(a);
    OK(dla_access_complete(a));
    OK(dla_access_wait(a));
    OK(dla_access_end(a));
    CHECK(dense_equal(values_of(a), dense_constant(5, 5, 6)));
}

/* The last rank works alone at the end, while the others wait in the program's own call of MPI. */
static void share_out_tasks(void) {
    dla_matrix *a = spread_zeros(), *counter = spread_zeros();
    OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
    OK(dla_access_begin(counter, DLA_ACCESS_IMMEDIATE));
    for (int64_t task = 0; dla_access_next(counter, 1, &task) == DLA_OK && task < 20;)
        add_ones(a);
    OK(dla_access_flush(a));
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == world_size() - 1) {
        dense got = dense_constant(5, 5, NAN);
        add_ones(a);
        OK(dla_get(a, 0, 0, 5, 5, got.entries, 5));
        CHECK(dense_equal(got, dense_constant(5, 5, 21)));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    OK(dla_access_end(counter));
    OK(dla_access_end(a));
    CHECK(dense_equal(values_of(a), dense_constant(5, 5, 21)));
}

/* The owner of the lock enters MPI only when the holder is past its destroy, which it shows by a file. */
static void destroy_under_a_lock(void) {
    const char *destroyed = temporary_path("destroyed");
    dla_matrix *a = spread_zeros();
    dla_matrix *part;
    OK(dla_matrix_view(a, 0, 0, 5, 5, &part));
    OK(dla_access_begin(part, DLA_ACCESS_IMMEDIATE));
    if (world_rank() == 0) {
        OK(dla_access_lock(part, DLA_LOCK_EXCLUSIVE, 1));
        add_ones(part);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        dla_matrix_destroy(part);
        CHECK(symlink("nothing", destroyed) == 0);
    }
    for (double start = dla_seconds(); readlink(destroyed, &(char){0}, 1) < 0; usleep(1000))
        CHECK(dla_seconds() < start + 60);
    if (world_rank() == 1) {
        OK(dla_access_lock(part, DLA_LOCK_EXCLUSIVE, 1));
        OK(dla_access_unlock(part, 1));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() > 0)
        dla_matrix_destroy(part);
    FAILS(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL), DLA_ERR_STATE,
          "abandoned"); /* the lock went before its updates */
    CHECK(dense_equal(values_of(a), dense_constant(5, 5, 1)));
}

BRIEF_TEST(access, tcp_immediate) {
    share_out_tasks();
    destroy_under_a_lock();
}

BRIEF_TEST(access, tcp_with_windows) {
    share_out_tasks();
    destroy_under_a_lock();
}
