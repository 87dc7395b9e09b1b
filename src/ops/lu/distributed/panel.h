/* One panel of a distributed LU, and its factorization by the process column that owns it. */
#pragma once

#include "dist/handles/view.h"
#include "dist/move/broadcast.h"

/* A factored panel, as every process of a row gets it in one message. */
typedef struct panel {
    span cols;
    int32_t *pivots;  /* counted from the panel's first row; they start the message */
    int32_t *pausing; /* whether this is to be the stint's last panel */
    block top;        /* the diagonal block's factors */
    block below;      /* this process row's part of the rest of L */
    broadcast sending;
} panel;

/* Room for two of the messages by which a process column agrees on a pivot. */
typedef struct pivot_search {
    struct candidate *best, *offered;
} pivot_search;

pivot_search dlai_pivot_search_prepare(call *c, dla_type type, int64_t width);

/* Factors `a`, the panel from its diagonal down, in place, and sets p->pivots and p->top. Collective over the
 * process column. */
void dlai_panel_factor(pivot_search search, view a, const panel *p);

/* Copies the rows of `top` that this process holds to their places in `a`, whose columns it all holds. */
void dlai_store_top_rows(block top, view a);
