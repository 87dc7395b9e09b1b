#include "dist/staircase.h"

#include "dist/broadcast.h"

enum { LEAF = 32 };

static void update_leaf(dla_scalar alpha, block left, block right, view target) {
    dla_scalar room[LEAF * LEAF];
    block mine = view_local(target);
    block whole = view_local(view_packed(target, target.rows, target.cols, room));
    dlai_block_gemm(alpha, left, right, 0, whole);
    for (int64_t j = 0; j < mine.cols; j++) {
        int64_t top = axis_local(target.rows, axis_global(target.cols, j));
        dlai_block_add(1, block_part(whole, top, j, mine.rows - top, 1), 1,
                       block_part(mine, top, j, mine.rows - top, 1));
    }
}

/* Halving leaves nearly all of the work in large products. */
void dlai_update_lower(call *c, dla_scalar alpha, block left, block right, view target) {
    int64_t start = axis_next_owned(target.cols, 0);
    int64_t count = axis_local(target.cols, min64(target.rows.length, target.cols.length));
    if (count == 0)
        return;
    int64_t end = axis_global(target.cols, count - 1) + 1;
    int64_t top = axis_local(target.rows, start);
    int64_t bottom = axis_local(target.rows, end);
    dlai_gemm_polling(c, alpha, block_rows(left, bottom, left.rows), block_cols(right, 0, count), 1,
                      view_local(view_spans(target, (span){end, target.rows.length}, (span){start, end})));
    left = block_rows(left, top, bottom);
    view square = view_spans(target, (span){start, end}, (span){start, end});
    if (left.rows <= LEAF && count <= LEAF) {
        update_leaf(alpha, left, block_cols(right, 0, count), square);
    } else if (left.rows > 0) {
        int64_t n = end - start;
        int64_t half = axis_global(square.cols, count > LEAF ? round_up(count / 2, 8) : count / 2);
        int64_t split = axis_local(square.cols, half);
        dlai_update_lower(c, alpha, left, block_cols(right, 0, split), view_cols(square, 0, half));
        dlai_update_lower(c, alpha, block_rows(left, axis_local(square.rows, half), left.rows),
                          block_cols(right, split, count),
                          view_spans(square, (span){half, n}, (span){half, n}));
    }
}
