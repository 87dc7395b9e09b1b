/* A grid costs up to four communicators, and programs make thousands of contexts. So contexts with the same
 * processes in the same order share their grids, and a process keeps only those that it used last. */
#include "grids.h"

#include "context.h"
#include "core/blas_threads.h"
#include "status.h"
#include <string.h>

enum { KEPT_GRIDS = 8 };

typedef struct kept_grid {
    dla_grid *grid;
    MPI_Group members;
    MPI_Aint serial;
} kept_grid;

static kept_grid kept[KEPT_GRIDS]; /* the most recently used first */

/* Comparing groups takes time quadratic in their size, so a communicator remembers its last grid's serial. */
static int serial_key = MPI_KEYVAL_INVALID;

static bool has_map(const dla_grid *grid, const int procs[2], const int *map) {
    bool same = dla_grid_rows(grid) == procs[ROWS] && dla_grid_cols(grid) == procs[COLS];
    for (int i = 0; same && i < procs[ROWS] * procs[COLS]; i++) {
        int row = i % procs[ROWS], col = i / procs[ROWS];
        same = dla_grid_rank_at(grid, row, col) == (map ? map[i] : row * procs[COLS] + col);
    }
    return same;
}

static bool has_members(const kept_grid *k, MPI_Comm communicator) {
    void *serial;
    int found, likeness;
    MPI_Comm_get_attr(communicator, serial_key, &serial, &found);
    if (found && (MPI_Aint)serial == k->serial)
        return true;
    MPI_Group members;
    MPI_Comm_group(communicator, &members);
    MPI_Group_compare(members, k->members, &likeness);
    MPI_Group_free(&members);
    return likeness == MPI_IDENT;
}

/* A new grid shares out the host's cores among the ranks' BLAS, which here is the program's business. */
static dla_grid *make_grid(MPI_Comm communicator, const int procs[2], const int *map) {
    int threads = dla_blas_threads();
    dla_grid *grid;
    dla_status status = map ? dla_grid_from_map(communicator, procs[ROWS], procs[COLS], map, &grid)
                            : dla_grid_from_comm(communicator, procs[ROWS], procs[COLS], &grid);
    if (dla_blas_threads() != threads)
        set_blas_threads(threads);
    /* Nothing has been written yet, so ScaLAPACK can stand in for a lack of communicators. */
    return status != DLA_ERR_COMMUNICATION && has_succeeded(status) ? grid : NULL;
}

/* dla ends the job if MPI cannot duplicate the program's communicator, for it has none to agree on then. */
static bool has_communicator_left(int context) {
    MPI_Comm communicator = communicator_of(context), spare;
    MPI_Errhandler programs_handler;
    MPI_Comm_get_errhandler(communicator, &programs_handler);
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
    bool made = MPI_Comm_dup(communicator, &spare) == MPI_SUCCESS;
    MPI_Comm_set_errhandler(communicator, programs_handler);
    MPI_Errhandler_free(&programs_handler);
    if (made)
        MPI_Comm_free(&spare);
    return holds_everywhere(context, made);
}

static void replace(kept_grid *k, int context, const int procs[2], const int *map) {
    static MPI_Aint made;
    MPI_Comm communicator = communicator_of(context);
    if (k->grid) {
        dla_grid_destroy(k->grid);
        MPI_Group_free(&k->members);
    }
    k->grid = has_communicator_left(context) ? make_grid(communicator, procs, map) : NULL;
    k->serial = ++made;
    if (k->grid)
        MPI_Comm_group(communicator, &k->members);
}

/* If any member has dropped the grid, all replace it. So those who keep one always keep the same. */
dla_grid *grid_within(int context, const int procs[2], const int *map) {
    if (serial_key == MPI_KEYVAL_INVALID)
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &serial_key, NULL);
    MPI_Comm communicator = communicator_of(context);
    int slot = 0;
    while (slot < KEPT_GRIDS &&
           !(has_map(kept[slot].grid, procs, map) && has_members(&kept[slot], communicator)))
        slot++;
    bool found = slot < KEPT_GRIDS;
    slot = found ? slot : KEPT_GRIDS - 1;
    kept_grid wanted = kept[slot];
    if (!holds_everywhere(context, found))
        replace(&wanted, context, procs, map);
    memmove(kept + 1, kept, (size_t)slot * sizeof *kept);
    kept[0] = wanted;
    MPI_Comm_set_attr(communicator, serial_key,
                      (void *)wanted.serial); /* NOLINT(performance-no-int-to-ptr) */
    return wanted.grid;
}

bool wake_blas(void) {
    enum { ORDER = 64 };
    static bool awake;
    if (awake)
        return true;
    dla_grid *alone = make_grid(MPI_COMM_SELF, (int[]){1, 1}, NULL);
    dla_matrix *a = NULL;
    dla_factors *factors = NULL;
    awake = dla_matrix_create(alone, DLA_F64, ORDER, ORDER, NULL, &a) == DLA_OK &&
            dla_matrix_fill_identity(a) == DLA_OK && dla_factor(a, DLA_LU, NULL, &factors) == DLA_OK;
    dla_factors_destroy(factors);
    dla_matrix_destroy(a);
    dla_grid_destroy(alone);
    return awake;
}
