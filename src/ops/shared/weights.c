#include "ops/shared/weights.h"

#include <string.h>

/* Entries that are consecutive both in the matrix and in this process's storage. */
typedef struct patch {
    span rows, cols;
} patch;

/* Moves a patch, zeroed at first, down each run of columns in turn. */
static bool next_patch(view a, patch *p) {
    p->rows = axis_next_run(a.rows, p->rows.end);
    if (p->rows.start == p->rows.end || p->cols.start == p->cols.end)
        *p = (patch){axis_next_run(a.rows, 0), axis_next_run(a.cols, p->cols.end)};
    return p->rows.start < p->rows.end && p->cols.start < p->cols.end;
}

static block entries_in(view a, patch p) {
    return view_local(view_spans(a, p.rows, p.cols));
}

static weighting weights_in(weighting w, patch p) {
    return (weighting){w.rows ? w.rows + p.rows.start : NULL, w.cols ? w.cols + p.cols.start : NULL};
}

static void clear(double *numbers, axis x) {
    if (numbers)
        memset(numbers, 0, (size_t)x.length * sizeof *numbers);
}

static void combine(call *c, reduction op, double *numbers, axis x) {
    if (numbers)
        dlai_comm_allreduce(c->comm, op, DLA_F64, numbers, x.length);
}

void dlai_tally(call *c, tally kind, view a, weighting w, double *first, double *second) {
    bool by_row = kind == TALLY_ROW_SUMS;
    clear(first, a.rows);
    clear(second, by_row ? a.rows : a.cols);
    for (patch p = {0}; next_patch(a, &p);)
        dlai_block_tally(kind, entries_in(a, p), weights_in(w, p), first ? first + p.rows.start : NULL,
                         second ? second + (by_row ? p.rows : p.cols).start : NULL);
    combine(c, reduction_of(kind), first, a.rows);
    combine(c, reduction_of(kind), second, by_row ? a.rows : a.cols);
}

void dlai_weigh(view from, weighting w, bool adding, view to) {
    for (patch p = {0}; next_patch(to, &p);)
        dlai_block_weigh(entries_in(from, p), weights_in(w, p), adding, entries_in(to, p));
}

void dlai_fill_random(view a, uint64_t seed) {
    for (patch p = {0}; next_patch(a, &p);)
        dlai_block_fill_random(entries_in(a, p), p.rows.start, p.cols.start, seed);
}

double dlai_largest_of(const double *numbers, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, numbers[i]);
    return largest;
}
