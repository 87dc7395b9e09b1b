#include "ops/linsolve/weights.h"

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

void dlai_maxima(call *c, view a, weighting w, double *by_row, double *by_col) {
    clear(by_row, a.rows);
    clear(by_col, a.cols);
    for (patch p = {0}; next_patch(a, &p);)
        weight_kernels_of(a.type)->maxima(entries_in(a, p), weights_in(w, p),
                                          by_row ? by_row + p.rows.start : NULL,
                                          by_col ? by_col + p.cols.start : NULL);
    combine(c, REDUCE_MAX, by_row, a.rows);
    combine(c, REDUCE_MAX, by_col, a.cols);
}

void dlai_row_sums(call *c, view a, weighting w, double *weighted, double *by_rows_alone) {
    clear(weighted, a.rows);
    clear(by_rows_alone, a.rows);
    for (patch p = {0}; next_patch(a, &p);)
        weight_kernels_of(a.type)->row_sums(entries_in(a, p), weights_in(w, p), weighted + p.rows.start,
                                            by_rows_alone + p.rows.start);
    combine(c, REDUCE_SUM, weighted, a.rows);
    combine(c, REDUCE_SUM, by_rows_alone, a.rows);
}

void dlai_weigh(view from, weighting w, bool adding, view to) {
    for (patch p = {0}; next_patch(to, &p);)
        weight_kernels_of(to.type)->scale(entries_in(from, p), weights_in(w, p), adding, entries_in(to, p));
}

double dlai_largest_of(const double *numbers, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, numbers[i]);
    return largest;
}
