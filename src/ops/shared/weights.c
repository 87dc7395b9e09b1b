#include "ops/shared/weights.h"

#include "dist/move/messages.h"

static weighting weights_in(weighting w, local_part p) {
    return (weighting){w.rows ? w.rows + p.rows.start : NULL, w.cols ? w.cols + p.cols.start : NULL};
}

void dlai_tally(call *c, tally kind, const dla_matrix *a, weighting w, double *first, double *second) {
    bool by_row = kind == TALLY_ROW_SUMS;
    block results[] = {block_of_doubles(first, first ? a->view.rows.length : 0),
                       block_of_doubles(second, second ? (by_row ? a->view.rows : a->view.cols).length : 0)};
    for (int i = 0; i < 2; i++)
        dlai_block_fill(results[i], 0);
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_tally(kind, p.entries, weights_in(w, p), first ? first + p.rows.start : NULL,
                         second ? second + (by_row ? p.rows : p.cols).start : NULL);
    for (int i = 0; i < 2; i++)
        if (results[i].rows > 0)
            reduce_across(c->comm, kind == TALLY_MAXIMA ? REDUCE_MAX : REDUCE_SUM, results[i]);
}

void dlai_weigh_matrix(const dla_matrix *from, weighting w, bool adding, const dla_matrix *to) {
    for (local_part p = {0}, q = {0}; matrix_next_part(from, &p) && matrix_next_part(to, &q);)
        dlai_block_weigh(p.entries, weights_in(w, p), adding, q.entries);
}

void dlai_fill_random(const dla_matrix *a, uint64_t seed) {
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_fill_random(p.entries, p.rows.start, p.cols.start, seed);
}

double dlai_largest_of(const double *numbers, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, numbers[i]);
    return largest;
}

void dlai_scale_rows(block factors, bool divide, view a) {
    for (local_part p = {0}; view_next_part(a, &p);)
        dlai_block_scale_rows(block_rows(factors, p.rows.start, p.rows.end), divide, p.entries);
}
