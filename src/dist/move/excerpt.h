/* A bounded part of the whole matrix that a packed one stands for, as a dense view. */
#pragma once

#include "dist/handles/matrix.h"

typedef struct excerpt {
    const dla_matrix *a;
    view room, spare;
} excerpt;

/* For parts of up to that size. */
excerpt dlai_excerpt_plan(call *c, const dla_matrix *a, int64_t rows, int64_t cols);

static inline view excerpt_room(const excerpt *e, span rows, span cols) {
    return view_part(e->room, 0, 0, span_length(rows), span_length(cols));
}

/* Into that room, and from it into the stored triangle. Collective over the call. */
view dlai_excerpt_load(call *c, const excerpt *e, span rows, span cols);
void dlai_excerpt_store(call *c, const excerpt *e, span rows, span cols);
