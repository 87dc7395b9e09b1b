/* Pivoted QR treats each row as accurately as its own size allows, if the largest rows come first (Cox and
 * Higham, Numerical Analysis 1997). Only those that become R's need to be in order. */
#pragma once

#include "dist/handles/view.h"

/* A row's size is its largest magnitude. Its weight is its size once each column has the size 1. Ranks beyond
 * the grid have only the last three. */
typedef struct heavy_rows {
    view a;
    double *sizes, *weights;    /* by local row */
    double *units;              /* by local column */
    struct ranked_row *ranking; /* as many as A has columns, from each process row */
    int32_t *from, *to;
    int64_t moves;
    double *ceilings, *shares;       /* for `deflation` */
    double least_size, least_weight; /* of the rows that are not zero */
    double evenness;                 /* the size of R's last row over that of its first */
} heavy_rows;

/* For an untransposed matrix that is no wider than tall. */
heavy_rows dlai_heavy_rows_plan(call *c, view a);

/* Collective over the call. */
void dlai_heavy_rows_find(call *c, heavy_rows *h);

/* A step that brings those rows of `b` to the top, or takes them back. */
void dlai_heavy_rows_move(call *c, const heavy_rows *h, bool back, view b);
