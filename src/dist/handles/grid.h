/* Groups of processes, and grids on them. */
#pragma once

#include "core/axis.h"
#include "dist/handles/cluster.h"

/* The thread that is using something, or NULL. */
typedef const void *_Atomic using_thread;

/* Grids that rearrange one another share a group. */
typedef struct group {
    _Atomic int references;
    comm all, host;
    using_thread user;
    int64_t memory_share; /* while no rank holds more than its share, all are within their limits */
    bool from_world;      /* usable only between dla_init() and dla_finalize() */
    cluster cluster;
    struct subgrid *subgrids;
    struct team *teams;
    struct epoch *epochs;
    int64_t epochs_begun;
    struct group *next_with_epochs;
} group;

enum { GRID_TAG = 0x646c6147 };

struct dla_grid {
    uint32_t tag;
    _Atomic int references;
    bool lent; /* the program holds no reference, so dla_grid_destroy() ignores it */
    group *group;
    int procs[2];  /* by direction, as are the next four */
    int me[2];     /* -1 beyond the grid */
    comm peers[2]; /* those that an axis in that direction is dealt over, ranked as in `me` */
    dla_broadcast broadcast_methods[2];
    unsigned broadcasts_started[2];
    int *ranks;     /* by position, row by row; NULL when ranks equal positions */
    int *positions; /* by rank, or -1; NULL likewise */
};

static inline bool grid_is_valid(const dla_grid *grid) {
    return grid && grid->tag == GRID_TAG;
}

static inline int grid_positions(const dla_grid *grid) {
    return grid->procs[OVER_ROWS] * grid->procs[OVER_COLS];
}

static inline int grid_rank_at(const dla_grid *grid, int row, int col) {
    int position = row * grid->procs[OVER_COLS] + col;
    return grid->ranks ? grid->ranks[position] : position;
}

/* A rank's process row or column: -1 beyond the grid or the group, else 0 for OVER_NOTHING. */
static inline int grid_coordinate(const dla_grid *grid, int rank, direction over) {
    int position = rank >= 0 && grid->positions ? grid->positions[rank] : rank;
    if (position < 0 || position >= grid_positions(grid))
        return -1;
    int cols = grid->procs[OVER_COLS];
    return over == OVER_ROWS ? position / cols : over == OVER_COLS ? position % cols : 0;
}

/* The rank in the group of one of this process's peers. */
static inline int grid_peer(const dla_grid *grid, direction over, int peer) {
    return over == OVER_ROWS ? grid_rank_at(grid, peer, grid->me[OVER_COLS])
                             : grid_rank_at(grid, grid->me[OVER_ROWS], peer);
}

static inline axis grid_axis(const dla_grid *grid, direction over, int64_t length, int64_t size, int first) {
    return (axis){length, size, size * first, grid->procs[over], grid->me[over], over};
}

/* An axis that every process of the grid holds whole. */
static inline axis grid_whole_axis(const dla_grid *grid, int64_t length) {
    return (axis){length, 1, 0, 1, grid->me[OVER_ROWS] < 0 ? -1 : 0, OVER_NOTHING};
}

/* An axis that one process row or column holds whole. */
static inline axis grid_axis_at(const dla_grid *grid, direction over, int64_t length, int holder) {
    return grid_axis(grid, over, length, max64(1, length), holder);
}

void dlai_grid_retain(dla_grid *grid);
void dlai_grid_release(dla_grid *grid);

/* Sets the shape and this process's place in it. Local. */
void dlai_grid_arrange(dla_grid *grid, int rows, int cols);

/* Makes and frees the row and column communicators. The first is collective. */
void dlai_grid_connect(dla_grid *grid);
void dlai_grid_disconnect(dla_grid *grid);

/* Starts a group on a duplicate of the communicator, and shares out its hosts. Collective; an agreement must
 * follow. */
void dlai_group_connect(failure *f, group *g, comm members);
void dlai_group_disconnect(group *g);

/* The body of the public functions that make a grid of the program's communicator. */
dla_status dlai_grid_adopt(const char *name, comm programs, int rows, int cols, bool mapped, const int *map,
                           dla_grid **grid);
