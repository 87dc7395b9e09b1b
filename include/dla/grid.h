/** @file
 * Process grids, and the collective operations that spare a program its own MPI calls.
 */
#ifndef DLA_GRID_H
#define DLA_GRID_H

#include <dla/types.h>

/** The grid of all processes, or NULL outside dla_init() and dla_finalize(). The library owns it. Its ranks
 * go row by row, but if dla_init() has started MPI on several hosts with several ranks, they go column by
 * column and host after host. Local. */
DLA_API dla_grid *dla_world(void);

/** Arranges the parent's group as rows x cols, row by row; 0 chooses. Ranks keep their numbers. Those beyond
 * rows * cols hold no data and still take part in every call. Collective. */
DLA_API dla_status dla_grid_create(dla_grid *parent, int rows, int cols, dla_grid **grid);

/** Makes a group, in the default shape, of the ranks that pass the same color, in the parent's order.
 * A rank with a negative color joins none and gets NULL. Collective over the parent. */
DLA_API dla_status dla_grid_split(dla_grid *parent, int color, dla_grid **grid);

/** The same ranks in the same places, as a group of their own: one thread can call on it while another calls
 * on the original. Collective. */
DLA_API dla_status dla_grid_duplicate(dla_grid *original, dla_grid **grid);

/** Gives up the handle; matrices on the grid stay usable. Ignores NULL and dla_world(). Local. */
DLA_API void dla_grid_destroy(dla_grid *grid);

/** This process's number in the group, or -1 for an invalid grid. Local. */
DLA_API int dla_grid_rank(const dla_grid *grid);

/** The number of processes in the group, or -1 for an invalid grid. Local. */
DLA_API int dla_grid_size(const dla_grid *grid);

/** The number of process rows, P, or -1 for an invalid grid. Local. */
DLA_API int dla_grid_rows(const dla_grid *grid);

/** The number of process columns, Q, or -1 for an invalid grid. Local. */
DLA_API int dla_grid_cols(const dla_grid *grid);

/** This process's row; -1 if it is beyond P * Q, or for an invalid grid. Local. */
DLA_API int dla_grid_row(const dla_grid *grid);

/** This process's column; -1 if it is beyond P * Q, or for an invalid grid. Local. */
DLA_API int dla_grid_col(const dla_grid *grid);

/** The rank at a position, or -1 if the grid has no such position. Local. */
DLA_API int dla_grid_rank_at(const dla_grid *grid, int row, int col);

/** Where a rank sits; both are -1 if it is beyond P * Q. Local. */
DLA_API dla_status dla_grid_position(const dla_grid *grid, int rank, int *row, int *col);

/** CUDA's number for this rank's GPU, which becomes the thread's current device; or -1, on all ranks, if the
 * grid works on the CPU, or a GPU has no room for dla's buffers. Collective. */
DLA_API dla_status dla_grid_device(const dla_grid *grid, int *device);

/** Who takes part in a barrier, broadcast or reduction. A rank beyond P * Q is alone in its row and column.
 */
typedef enum dla_scope {
    DLA_SCOPE_ALL = 0, /**< The whole group; a root is a rank. */
    DLA_SCOPE_ROW = 1, /**< The caller's process row; a root is a process column. */
    DLA_SCOPE_COL = 2  /**< The caller's process column; a root is a process row. */
} dla_scope;

/** How products and factorizations send a panel along a process row or column. */
typedef enum dla_broadcast {
    DLA_BROADCAST_NATIVE = 0, /**< MPI's own nonblocking broadcast. */
    DLA_BROADCAST_TREE = 1,   /**< A binomial spanning tree. */
    DLA_BROADCAST_RING = 2,   /**< From neighbour to neighbour. */
    DLA_BROADCAST_AUTO = 3    /**< The tree or the ring, by the cost model; the default. */
} dla_broadcast;

/** Chooses the method along the grid's rows, its columns or, with DLA_SCOPE_ALL, both. Results do not depend
 * on it. Collective over the whole group. */
DLA_API dla_status dla_grid_set_broadcast(dla_grid *grid, dla_scope scope, dla_broadcast method);

/** The method for DLA_SCOPE_ROW or DLA_SCOPE_COL. Local. */
DLA_API dla_status dla_grid_get_broadcast(const dla_grid *grid, dla_scope scope, dla_broadcast *method);

/** Measures the speed of the group's products and messages, which takes about a second on an idle machine,
 * and has rank 0 write a profile. Programs that start with its path in DLA_MACHINE choose their algorithms by
 * it. A file that cannot be written gives DLA_ERR_IO. Collective. */
DLA_API dla_status dla_tune(dla_grid *grid, const char *path);

/** Returns when every rank of the scope has called. Collective over the scope. */
DLA_API dla_status dla_grid_barrier(dla_grid *grid, dla_scope scope);

/** Copies `count` elements of any type, DLA_BYTE included, from the root to the others. Collective over the
 * scope. */
DLA_API dla_status dla_grid_broadcast(dla_grid *grid, dla_scope scope, int root, dla_type type, void *data,
                                      int64_t count);

/** Replaces each of `count` numbers by its sum over the scope, with the same bits on every rank. Collective
 * over the scope. */
DLA_API dla_status dla_grid_sum(dla_grid *grid, dla_scope scope, dla_type type, void *data, int64_t count);

/** As dla_grid_sum(), but the largest, for real and integer types. A NaN on any rank gives NaN. Collective
 * over the scope. */
DLA_API dla_status dla_grid_max(dla_grid *grid, dla_scope scope, dla_type type, void *data, int64_t count);

/** As dla_grid_max(), but the smallest. Collective over the scope. */
DLA_API dla_status dla_grid_min(dla_grid *grid, dla_scope scope, dla_type type, void *data, int64_t count);

#endif
