/* This process's part in a tree or a ring over a process row or column. One member on each host gets the data
 * from another host, and passes it on within its own. */
#pragma once

#include "dist/move/model.h"

enum { MAX_CHILDREN = 34 };

/* Members are numbered as the grid's peers. */
typedef struct route {
    int parent; /* -1 at the root */
    int segments;
    int child_count, children[MAX_CHILDREN];
} route;

route dlai_route(const dla_grid *grid, direction over, int root, int64_t bytes, urgency use);
