/* Moves whole rows among the processes of a column, with one message between each pair. */
#pragma once

#include "dist/handles/view.h"

/* Local rows, grouped by the process that they go to or come from. */
typedef struct row_list {
    int32_t *rows;
    int64_t *starts; /* one per process, and the end */
    block box;       /* their entries on the way */
} row_list;

typedef struct row_exchange {
    comm peers;
    axis rows;
    bool collecting;
    int64_t strip; /* columns that the boxes have room for */
    row_list sent, received;
    request *requests;
} row_exchange;

/* For moves of up to `most_rows` rows of `a`, in strips of up to `strip` columns. */
row_exchange dlai_row_exchange_plan(call *c, view a, int64_t most_rows, int64_t strip, bool collecting);

/* Row from[i] is to become row to[i]; a NULL list is 0, 1, 2, ... The axis is a part of the plan's.
 * A collecting exchange ignores `to`: each process gets from[i] as its row i, for its slice of the columns.
 */
void dlai_rows_route(row_exchange *x, axis rows, int64_t count, const int32_t *from, const int32_t *to);

/* The columns of a strip that a process gets: all, or when collecting one of equal slices, of which the last
 * ones may be cut short. */
block dlai_rows_slice(const row_exchange *x, block strip, int peer);

/* One strip, with all of this process's rows. Starting reads it; finishing writes. */
void dlai_rows_start(row_exchange *x, block from);
void dlai_rows_finish(row_exchange *x, block to);

/* Carries out the moves in place, on any number of columns. */
void dlai_rows_permute(row_exchange *x, block a);

/* For few entries. The first gives every process the listed rows of `a`, in the packed `all`, by one
 * reduction. The second is local, and makes those the listed rows of `a`. Both use up the plan's route. */
void dlai_rows_merge(row_exchange *x, view a, const int32_t *from, block all);
void dlai_rows_deal(row_exchange *x, block all, const int32_t *to, view a);

/* All of that for one list of moves. A step, collective over each process column. */
void dlai_move_rows(call *c, int64_t count, const int32_t *from, const int32_t *to, view a);
