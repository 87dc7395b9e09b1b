/* ScaLAPACK's arrays that go with Householder reflectors. */
#pragma once

#include "workspace.h"

/* TAU and IPIV go with the rows or columns of the whole array. This gives the process its own of the first
 * `count` that go with `x`, from an array that has them all. */
void deal_out(axis x, int count, const void *all, int64_t size, void *array);

static inline work qr_work(work_kind kind, int m, int n) {
    return (work){kind, {m, n, m < n ? m : n}};
}

/* Their workspace holds a panel and its T. */
static inline double qr_entries(const operand *a, const operand *like) {
    return panel_entries(a, like) + (double)like->axes[COLS].block * like->axes[COLS].block;
}
