#include "ops/shared/weights.h"

#include "dist/move/messages.h"

/* Where a part starts in the arrays by row. */
static int64_t first_row(view a, local_part p) {
    return view_is_slab(a) ? axis_local(a.rows, p.rows.start) : p.rows.start;
}

static weighting weights_in(weighting w, view a, local_part p) {
    return (weighting){w.rows ? w.rows + first_row(a, p) : NULL, w.cols ? w.cols + p.cols.start : NULL};
}

void dlai_tally(call *c, tally kind, view a, weighting w, double *first, double *second) {
    bool by_row[] = {true, kind == TALLY_ROW_SUMS};
    block results[] = {block_of_doubles(first, first ? held_by_row(a) : 0),
                       block_of_doubles(second, !second     ? 0
                                                : by_row[1] ? held_by_row(a)
                                                            : a.cols.length)};
    for (int i = 0; i < 2; i++)
        dlai_block_fill(results[i], 0);
    for (local_part p = {0}; view_next_part(a, &p);)
        dlai_block_tally(kind, p.entries, weights_in(w, a, p), first ? first + first_row(a, p) : NULL,
                         second ? second + (by_row[1] ? first_row(a, p) : p.cols.start) : NULL);
    for (int i = 0; i < 2; i++)
        if (results[i].rows > 0 && !(by_row[i] && view_is_slab(a)))
            reduce_across(c->comm, kind == TALLY_MAXIMA ? REDUCE_MAX : REDUCE_SUM, results[i]);
}

void dlai_weigh(view from, weighting w, bool adding, view to) {
    for (local_part p = {0}, q = {0}; view_next_part(from, &p) && view_next_part(to, &q);)
        dlai_block_weigh(p.entries, weights_in(w, from, p), adding, q.entries);
}

void dlai_fill_random(const dla_matrix *a, uint64_t seed) {
    for (local_part p = {0}; matrix_next_part(a, &p);)
        dlai_block_fill_random(p.entries, p.rows.start, p.cols.start, seed);
}

double dlai_largest_of(const double *numbers, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = numbers[i] > largest ? numbers[i] : largest;
    return largest;
}

double dlai_normalize(comm peers, double *numbers, int64_t count) {
    double largest = largest_of_all(peers, dlai_largest_of(numbers, count));
    for (int64_t i = 0; i < count; i++)
        numbers[i] /= largest;
    return largest;
}

void dlai_scale_rows(block factors, bool divide, view a) {
    for (local_part p = {0}; view_next_part(a, &p);)
        dlai_block_scale_rows(block_rows(factors, p.rows.start, p.rows.end), divide, p.entries);
}
