/* Householder reflectors on views, as steps. Views may lie at any offset on any of the call's grids.
 *
 * Reflectors are stored as by geqrf: Q = H_0 H_1 ..., where H_j = I - tau_j v v^H, and v is zero above row j,
 * one in it, and column j of the view below it. `tau` is a column that every rank of the call holds. */
#pragma once

#include "core/progress.h"
#include "dist/handles/view.h"

/* A = Q R in place, for an untransposed A; tau has min(rows, cols) entries. Entries must be finite, and the
 * columns' norms well below overflow. */
void dlai_geqrf(call *c, view a, block tau, progress_state *so_far);

/* C = op(Q) C. The first tau.rows columns of V are read, and only below the diagonal. Conjugating both V and
 * tau gives conj(Q). Either view may be transposed. In a call with stages it reports, and may be cancelled.
 */
void dlai_reflect(call *c, dla_op op, view v, block tau, view target);

/* The first columns of Q. */
void dlai_form_q(call *c, view v, block tau, view q);
