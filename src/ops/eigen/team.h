/* The ranks that reduce a matrix to condensed form. They talk at every column, so a small problem is faster
 * on few of them. */
#pragma once

#include "dist/handles/view.h"

/* It must stay in place while it is in use. */
typedef struct team {
    dla_grid *grid; /* the operand's, or `line` */
    dla_grid line;  /* one row of the group's first ranks */
    comm members;   /* between joining and leaving; its rank 0 is the group's */
} team;

/* `whole_columns` asks for a single process row. */
void dlai_team_choose(team *t, dla_grid *grid, int64_t n, bool whole_columns);

/* Uninitialized, in square blocks that start on the first process. */
view dlai_team_matrix(call *c, const team *t, dla_type type, int64_t rows, int64_t cols);

/* Returns whether this rank is a member. Collective over the members. */
bool dlai_team_join(team *t);
void dlai_team_leave(team *t);

/* Room for the global index of each local one, and the filling of it. */
int32_t *dlai_indices_prepare(call *c, axis x);
void dlai_indices_list(axis x, int32_t *indices);
