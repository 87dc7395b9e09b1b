/* The norms by which pivoted QR chooses: of what remains of each of this process's columns. */
#pragma once

#include "ops/qr/qr.h"

/* The arrays go by local column, and are the same down a process column. */
typedef struct column_norms {
    view a;
    const headroom *room;
    deflation *rule;       /* or NULL */
    double smallest_scale; /* of the headroom */
    int64_t finished;      /* so many local columns have been pivots */
    int32_t *origins;
    double *norms;      /* infinite if it has to be computed anew */
    double *exact;      /* as last computed */
    double *noise;      /* in the remaining rows */
    double *full_noise; /* if all rows were as heavy as the heaviest */
    double *parts, *largest_parts;
} column_norms;

column_norms dlai_norms_plan(call *c, view a, const headroom *room, deflation *rule);
void dlai_norms_start(column_norms *n);

/* Turns each rank's two-norms of its parts into those of the wholes, with no square that could overflow. */
void dlai_combine_norms(comm peers, double *norms, double *spare, int64_t count);

/* Computes the infinite ones from `rest`, the unfinished columns from that step's row on, and deflates.
 * Collective over the process column. */
void dlai_norms_refresh(column_norms *n, int64_t step, block rest);

/* A local column's norm without its own scale, and its noise over its norm. */
double dlai_comparable_norm(const column_norms *n, int64_t col);
double dlai_relative_noise(const column_norms *n, int64_t col);

/* The first unfinished column has moved to the pivot's place. */
void dlai_norms_retire(column_norms *n, int64_t pivot);

/* The owner of the step's row subtracts the adjoint of `owed` from it, and takes it out of the norms. Then
 * the process column shares them. */
void dlai_norms_finish_row(column_norms *n, int64_t step, block row, block owed, double pivot_noise);
void dlai_norms_share(column_norms *n, int owner);
