/* Grids hang on a context's communicator as an attribute, so that they go with it in gridexit, whatever
 * becomes of the context's number. */
#include "context.h"

#include "failure.h"
#include <pthread.h>
#include <stdlib.h>

void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_get(int context, int what, int *value);
MPI_Comm Cblacs2sys_handle(int handle);
extern void openblas_set_num_threads(int threads) __attribute__((weak));

enum { SYSTEM_HANDLE_OF_CONTEXT = 10, KEPT_GRIDS = 8 };

typedef struct known_grids {
    dla_grid *own;
    dla_grid *mapped[KEPT_GRIDS]; /* the most recently used first */
} known_grids;

static int attribute_key;

place place_in(int context) {
    place p;
    Cblacs_gridinfo(context, &p.procs[0], &p.procs[1], &p.me[0], &p.me[1]);
    return p;
}

MPI_Comm communicator_of(int context) {
    int handle;
    Cblacs_get(context, SYSTEM_HANDLE_OF_CONTEXT, &handle);
    return Cblacs2sys_handle(handle);
}

static int forget(MPI_Comm communicator, int key, void *attribute, void *state) {
    (void)communicator, (void)key, (void)state;
    known_grids *known = attribute;
    dla_grid_destroy(known->own);
    for (int i = 0; i < KEPT_GRIDS; i++)
        dla_grid_destroy(known->mapped[i]);
    free(known);
    return MPI_SUCCESS;
}

static void create_key(void) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &attribute_key, NULL);
}

static known_grids *grids_on(MPI_Comm communicator) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    known_grids *known;
    int found;
    MPI_Comm_get_attr(communicator, attribute_key, &known, &found);
    if (!found) {
        known = zeroed(1, sizeof *known);
        MPI_Comm_set_attr(communicator, attribute_key, known);
    }
    return known;
}

/* A new grid shares out the host's cores among the ranks' BLAS, which here is the program's business. */
static dla_grid *make_grid(MPI_Comm communicator, const int procs[2], const int *map) {
    int threads = dla_blas_threads();
    dla_grid *grid;
    require(map ? dla_grid_from_map(communicator, procs[0], procs[1], map, &grid)
                : dla_grid_from_comm(communicator, procs[0], procs[1], &grid));
    if (dla_blas_threads() != threads)
        openblas_set_num_threads(threads);
    return grid;
}

dla_grid *grid_of(int context) {
    MPI_Comm communicator = communicator_of(context);
    known_grids *known = grids_on(communicator);
    if (!known->own)
        known->own = make_grid(communicator, place_in(context).procs, NULL);
    return known->own;
}

static bool has_map(const dla_grid *grid, const int procs[2], const int *map) {
    bool same = grid && dla_grid_rows(grid) == procs[0] && dla_grid_cols(grid) == procs[1];
    for (int i = 0; same && i < procs[0] * procs[1]; i++)
        same = dla_grid_rank_at(grid, i % procs[0], i / procs[0]) == map[i];
    return same;
}

dla_grid *grid_within(int context, const int procs[2], const int *map) {
    if (has_map(grid_of(context), procs, map))
        return grid_of(context);
    MPI_Comm communicator = communicator_of(context);
    dla_grid **kept = grids_on(communicator)->mapped;
    int slot = 0;
    while (slot < KEPT_GRIDS - 1 && !has_map(kept[slot], procs, map))
        slot++;
    dla_grid *grid = kept[slot];
    if (!has_map(grid, procs, map)) {
        dla_grid_destroy(grid);
        grid = make_grid(communicator, procs, map);
    }
    for (; slot > 0; slot--)
        kept[slot] = kept[slot - 1];
    return kept[0] = grid;
}
