/* Files where the ranks differ in what they see, and where the program has its own use for MPI-IO. */
#include "core/settings.h"
#include "support/files.h"
#include "support/systems.h"
#include <fcntl.h>
#include <mpi.h>
#include <sys/stat.h>
#include <unistd.h>

/* The last rank gets a folder of its own, as on a host's own disk. */
static void part_ways(void) {
    const char *own = temporary_path(world_rank() == world_size() - 1 ? "last" : "rest");
    mkdir(own, 0777);
    CHECK(chdir(own) == 0);
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
}

static void write_filled(const char *name, int64_t n, double corner) {
    dla_matrix *a;
    OK(dla_matrix_create(dla_world(), DLA_F64, n, n, NULL, &a));
    OK(dla_matrix_fill_constant(keep(a), 1));
    OK(dla_matrix_set(a, n - 1, n - 1, corner));
    OK(dla_matrix_write(a, temporary_path(name), NULL));
}

static dla_status checkpoint(double diagonal, const char *path) {
    dense values = dense_sum(diagonal, dense_identity(80), 1, dense_constant(80, 80, 1));
    dla_factors *f;
    dla_status status =
        dla_factor_resumable(lay(dla_world(), DLA_F64, NULL, values), DLA_LU, NULL, path, 0, NULL, &f);
    dla_factors_destroy(f);
    return status;
}

TEST_ON(shared_files, ranks_that_see_other_files, 3) {
    enum { N = 600 }; /* several chunks of the comparison */
    part_ways();
    dla_matrix *a;
    write_filled("rest/a.npy", N, 2);
    FAILS(dla_matrix_read(dla_world(), "a.npy", DLA_F64, NULL, &a), DLA_ERR_IO, "rank 2 cannot reach");
    for (int64_t n = N + 1; n >= N; n--) {
        write_filled("last/a.npy", n, 3);
        FAILS(dla_matrix_read(dla_world(), "a.npy", DLA_F64, NULL, &a), DLA_ERR_IO, "another file on rank 2");
    }
    write_filled("last/a.npy", N, 2);
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_read(dla_world(), "a.npy", DLA_F64, NULL, &a));
    dla_scalar corner;
    OK(dla_matrix_get(keep(a), N - 1, N - 1, &corner));
    CHECK(corner == 2);
    FAILS(dla_matrix_write(a, "a.npy", NULL), DLA_ERR_IO, "all ranks share");
    FAILS(dla_matrix_check_write(dla_world(), "a.npy", NULL), DLA_ERR_IO, "all ranks share");

    OK(checkpoint(5, temporary_path("rest/saved")));
    OK(checkpoint(6, temporary_path("last/saved")));
    dla_factors *f;
    FAILS(dla_factors_load(dla_world(), "saved", NULL, &f), DLA_ERR_IO, "another file on rank 2");
    FAILS(checkpoint(5, "saved"), DLA_ERR_IO, "all ranks share");
    FAILS(checkpoint(5, "new"), DLA_ERR_IO, "all ranks share");
}

/* A descriptor means something else on every rank, so rank 0 moves all the data. */
TEST_ON(shared_files, descriptor_of_rank_0, 2, 3) {
    SWEEP (12) {
        dlai_tuning.tile_elements = draw(2, 40);
        dla_type type = draw_type();
        dense values = dense_random(type, draw_size(40), draw_size(12));
        const char *path = temporary_file("held", "", 0);
        const char *link = temporary_path("link.npy");
        int descriptor = open(world_rank() == 0 ? path : "/dev/null", O_RDWR);
        CHECK(dup2(descriptor, 200) == 200 && close(descriptor) == 0);
        CHECK(world_rank() > 0 || access(link, F_OK) == 0 || symlink("/dev/fd/200", link) == 0);
        OK(dla_matrix_write(place(NULL, type, values), link,
                            &(dla_write_options){.c_order = (int)draw(0, 1)}));
        CHECK(dense_equal(read_values(path, type), values) && dense_equal(read_values(link, type), values));
    }
}

static void fail_in_handler(MPI_File *file, int *code, ...) {
    (void)file;
    CHECK_THAT(false, "the program's handler got error %d", *code);
}

TEST_ON(shared_files, programs_error_handler, 2) {
    MPI_Errhandler fatal, after;
    MPI_File_create_errhandler(fail_in_handler, &fatal);
    MPI_File_set_errhandler(MPI_FILE_NULL, fatal);
    dla_matrix *a = place(NULL, DLA_F64, dense_random(DLA_F64, 99, 99));
    limit_file_size(20000);
    dla_status status = dla_matrix_write(a, temporary_path("a.npy"), NULL);
    limit_file_size(0);
    FAILS(status, DLA_ERR_IO, "cannot write");
    MPI_File_get_errhandler(MPI_FILE_NULL, &after);
    CHECK(after == fatal);
}
