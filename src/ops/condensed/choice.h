/* The cost model of the reductions to tridiagonal and bidiagonal form, with the way back. */
#pragma once

#include "dist/handles/view.h"

typedef struct reduction_shape {
    dla_type type;
    int64_t rows, cols;
    bool bidiagonal;
    int64_t vectors; /* the most that are transformed back, on a side */
    bool one_stage;  /* whatever it costs */
} reduction_shape;

typedef struct reduction_choice {
    int rows, cols; /* of the grid */
    int64_t width;  /* of the band, or 0 for one stage */
} reduction_choice;

reduction_choice dlai_choose_reduction(const dla_grid *grid, reduction_shape s);

/* How many ranks chase, and how many consecutive sweeps each takes at a time. */
typedef struct chase_choice {
    int ranks;
    int64_t turn;
} chase_choice;

chase_choice dlai_choose_chase(const dla_grid *grid, int64_t n, int64_t width);

typedef struct brick_choice {
    int rows, cols;
    int64_t order;
    double seconds;
} brick_choice;

/* For n x `vectors` entries. */
brick_choice dlai_choose_bricks(const dla_grid *grid, dla_type type, int64_t n, int64_t width,
                                int64_t vectors);
