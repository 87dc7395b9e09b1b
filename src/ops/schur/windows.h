/* The one step of chasing, deflating and reordering: a rank works on a small diagonal window, and all apply
 * its transformations by products. Windows that do not overlap make a round, in which they run at once. */
#pragma once

#include "ops/schur/form.h"

typedef struct window window;
typedef struct windows windows;

/* Runs on the window's rank, and may update the window's eigenvalues. A negative result is a failure. */
typedef int64_t (*window_kernel)(const windows *all, const window *w, local_pencil p, eigenvalue *values);

struct window {
    span rows;
    window_kernel kernel;
    chain bulges; /* these three are for the kernel */
    int64_t row;
    bool flag;
};

struct windows {
    schur_form *f;
    span kept; /* the rows and columns that are updated */
    /* Unless negative, A is full from this column on, and its part in a window is this column. */
    int64_t full_from;
    block work;

    /* Windows are numbered as they come, and kept in a ring until the vectors have had them. */
    int64_t most, in_ring, result;
    span round;
    int64_t applied; /* to the vectors */
    window *ring;
    int64_t after_large; /* a window of over two blocks has the one large message */
    block messages, large, matrices, exchanged;
    request *requests;
};

/* For windows of up to that order. Its scratch lasts. */
windows dlai_windows_plan(schur_form *f, int64_t order);

/* Adds a window to the round, which it may begin to run. A large one must be alone in it. These are
 * collective over the call. */
void dlai_round_add(windows *all, window w);

/* Due at the end: a rank updates its vectors while it would wait for another's window, so they lag. */
void dlai_windows_end(windows *all);

/* Ends the round, and returns the least of its kernels' results. */
int64_t dlai_round_finish(windows *all);

static inline int64_t run_window(windows *all, window w) {
    dlai_round_add(all, w);
    return dlai_round_finish(all);
}

/* How many windows of two blocks keep all process rows and columns at work. */
static inline int64_t windows_to_fill(const dla_grid *grid) {
    return ceil_div(max64(grid->procs[OVER_ROWS], grid->procs[OVER_COLS]), 2);
}
