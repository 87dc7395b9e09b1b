/* One panel of reflectors: its factorization by a process column, and its application. */
#pragma once

#include "dist/handles/view.h"

/* I - V T V^H, with this process's rows of V. */
typedef struct block_reflector {
    block top;   /* those of the diagonal block, with its ones and zeros written out */
    block below; /* the others */
    block t;
} block_reflector;

/* Shows `mine`, this process's `rows` of a factored panel, as a reflector. `room` holds a diagonal block. */
block_reflector dlai_block_reflector(axis rows, block mine, block t, block room);

/* Computes its packed T, from V^H V and tau. Collective over the peers. */
void dlai_form_t(comm peers, const block_reflector *h, block tau);

/* Multiplies by the reflector or its adjoint, through room for t.rows of the target's local rows. Collective
 * over the target's process column. */
void dlai_block_reflect(call *c, const block_reflector *h, bool adjoint, view target, block room);

/* Whether a panel with these rows is factored by a tree. */
static inline bool takes_tsqr(axis rows) {
    return rows.procs > 1 || rows.length > 2 * dlai_tuning.tsqr_leaf_rows;
}

/* For panels of `a` of up to `width` columns. */
block dlai_panel_tree_scratch(call *c, view a, int64_t width);

/* Factors a panel in place, and gives all the same T, which is packed. The panel is no wider than tall.
 * Collective over the process column that holds it. */
void dlai_panel_qr(block room, view a, block t);

/* The same by one sum and one broadcast, for a panel whose diagonal block has one owner. Unless its columns
 * are nearly orthogonal, it changes nothing and returns false. */
bool dlai_panel_qr_by_gram(block room, view a, block t);
