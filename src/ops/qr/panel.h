/* One panel of reflectors: its factorization by a process column, and its application. */
#pragma once

#include "dist/handles/view.h"

/* The processes that the view's rows are dealt over. */
static inline comm row_peers(view v) {
    return v.rows.procs > 1 ? v.grid->peers[v.rows.over] : comm_alone();
}

/* I - V T V^H, with this process's rows of V. */
typedef struct block_reflector {
    block top;   /* those of the diagonal block, with its ones and zeros written out */
    block below; /* the others */
    block t;
} block_reflector;

/* Shows `mine`, this process's `rows` of a factored panel, as a reflector. `room` holds a diagonal block. */
block_reflector dlai_block_reflector(axis rows, block mine, block t, void *room);

/* Multiplies by the reflector or its adjoint, through room for t.rows of the target's local rows. Collective
 * over the target's process column. */
void dlai_block_reflect(call *c, const block_reflector *h, bool adjoint, view target, void *room);

typedef struct panel_tree {
    comm peers;
    char *room;
} panel_tree;

/* For panels of `a` of up to `width` columns. */
panel_tree dlai_panel_tree_prepare(call *c, view a, int64_t width);

/* Factors a panel in place, from this process's `rows` of it, and gives all the same T, which is packed. The
 * panel is no wider than tall. Collective over the process column. */
void dlai_panel_qr(panel_tree tree, axis rows, block mine, block t);
