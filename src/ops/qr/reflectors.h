/* Householder reflectors on views, as jobs that may run more than once. Views may be transposed, and lie at
 * any offset on any of the call's grids. The prepare functions check nothing, and return NULL after a
 * failure.
 *
 * Reflectors are stored as by geqrf: Q = H_0 H_1 ..., where H_j = I - tau_j v v^H, and v is zero above row j,
 * one in it, and column j of the view below it. `tau` is a column that every rank of the call holds. */
#pragma once

#include "dist/handles/view.h"

/* A = Q R in place; tau gets min(rows, cols) entries. For LQ, pass A transposed: then A = R^T Q^T. Entries
 * must be finite, and the columns' norms well below overflow. Progress is reported as `task`, unless that is
 * NULL. */
job *dlai_qr_prepare(call *c, view a, block tau, const char *task);

/* C = op(Q) C on the left, or C op(Q) on the right. */
typedef struct reflection {
    view v;    /* its first tau.rows columns are read, and only below the diagonal */
    block tau; /* conjugating both this and `v` gives conj(Q) */
    dla_side side;
    dla_op op;
    view c;
    bool forms_q; /* C is first set to the identity, whose zeros are skipped; for DLA_LEFT and DLA_NO_TRANS */
} reflection;

job *dlai_reflect_prepare(call *c, const reflection *r);
