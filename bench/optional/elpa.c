/* The eigensolver beside ELPA's two solvers. */
#include "rows/eigen.h"

#include <elpa/elpa.h>
#include <mpi.h>
#include <stdlib.h>

static void check(int error) {
    if (error != ELPA_OK) {
        fprintf(stderr, "dla-bench: ELPA: %s\n", elpa_strerr(error));
        exit(EXIT_FAILURE);
    }
}

static void set(elpa_t handle, const char *name, int64_t value) {
    int error;
    elpa_set_integer(handle, name, (int)value, &error);
    check(error);
}

/* ELPA takes the leading dimension as the number of local rows. */
static void solve(trial *t, int solver) {
    dla_local local = {0};
    must(dla_matrix_local(t->a, &local));
    int error;
    check(elpa_init(ELPA_API_VERSION));
    elpa_t handle = elpa_allocate(&error);
    check(error);
    set(handle, "na", t->n);
    set(handle, "nev", t->n);
    set(handle, "local_nrows", local.ld);
    set(handle, "local_ncols", local.cols);
    set(handle, "nblk", t->layout.block_rows);
    set(handle, "mpi_comm_parent", MPI_Comm_c2f(MPI_COMM_WORLD));
    set(handle, "process_row", dla_grid_rank(t->grid) / dla_grid_cols(t->grid));
    set(handle, "process_col", dla_grid_rank(t->grid) % dla_grid_cols(t->grid));
    check(elpa_setup(handle));
    set(handle, "solver", solver);
    if (t->c)
        elpa_eigenvectors_double(handle, local.data, t->work, local_data(t->c), &error);
    else
        elpa_eigenvalues_double(handle, local.data, t->work, &error);
    check(error);
    elpa_deallocate(handle, &error);
    elpa_uninit(&error);
}

static void one_stage(trial *t) {
    solve(t, ELPA_SOLVER_1STAGE);
}

static void two_stages(trial *t) {
    solve(t, ELPA_SOLVER_2STAGE);
}

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"eigh-elpa1", "ELPA, one stage", DLA_F64, .n = 4000, ALL_PAIRS, .run_peer = one_stage},
        {"eigh-elpa2", "ELPA, two stages", DLA_F64, .n = 4000, ALL_PAIRS, .run_peer = two_stages},
        {"eigh-values-elpa2", "ELPA, two stages", DLA_F64, .n = 4000, VALUES_ONLY, .run_peer = two_stages},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
