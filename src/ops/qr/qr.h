/* What the parts of QR share. */
#pragma once

#include "ops/factor/factors.h"
#include "ops/qr/reflectors.h"

/* A P = Q R in place, as by geqp3: column j of A P is column order[j] of A. The view is untransposed. */
job *dlai_pivoted_qr_prepare(call *c, view a, block tau, int32_t *order);

job *dlai_qr_prepare_solve(call *c, const dla_factors *f, dla_op op, view x);
job *dlai_qr_prepare_least_squares(call *c, const dla_factors *f, dla_op op, view b, view x);

/* The power of two that leaves reflectors room to work on the view's entries: 1, unless some are near
 * overflow. Collective over the call. */
double dlai_headroom_scale(call *c, view v);

/* Reports that the first `done` columns are factored, unless the task is NULL. */
void dlai_qr_progress(const char *task, view a, int64_t done);
