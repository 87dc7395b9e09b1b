#include "ops/linsolve/heavy_rows.h"

#include "dist/move/messages.h"
#include "dist/move/rows.h"
#include "ops/shared/weights.h"
#include <float.h>
#include <string.h>

/* Ranking by exponent leaves rows of like size in their order. */
typedef struct ranked_row {
    int32_t exponent, index;
} ranked_row;

enum { ZERO_ROW = -2000, NO_ROW = -3000 };

heavy_rows dlai_heavy_rows_plan(call *c, view a) {
    int64_t count = a.cols.length;
    heavy_rows h = {a, .sizes = dlai_call_zeros(c, axis_count(a.rows), sizeof(double))};
    h.weights = dlai_call_zeros(c, axis_count(a.rows), sizeof(double));
    h.units = dlai_call_zeros(c, axis_count(a.cols), sizeof(double));
    h.shares = dlai_call_zeros(c, count, sizeof *h.shares);
    h.ranking = dlai_call_scratch(c, count * a.rows.procs, sizeof *h.ranking);
    h.from = dlai_call_scratch(c, 2 * count, sizeof *h.from);
    h.to = dlai_call_zeros(c, 2 * count, sizeof *h.to);
    h.ceilings = dlai_call_scratch(c, count, sizeof *h.ceilings);
    return h;
}

static bool precedes(ranked_row x, ranked_row y) {
    return x.exponent > y.exponent || (x.exponent == y.exponent && x.index < y.index);
}

static void enter(ranked_row *ranking, int64_t count, ranked_row row) {
    int64_t place = count;
    while (place > 0 && precedes(row, ranking[place - 1]))
        place--;
    if (place == count)
        return;
    memmove(ranking + place + 1, ranking + place, (size_t)(count - place - 1) * sizeof *ranking);
    ranking[place] = row;
}

static void measure_rows(heavy_rows *h) {
    view a = h->a;
    block mine = view_local(a);
    dlai_block_tally(TALLY_MAXIMA, mine, (weighting){0}, h->sizes, h->units);
    max_across(col_peers(a), block_of_doubles(h->sizes, mine.rows));
    max_across(row_peers(a), block_of_doubles(h->units, mine.cols));
    for (int64_t j = 0; j < mine.cols; j++)
        h->units[j] = scale_for(h->units[j]);
    dlai_block_tally(TALLY_MAXIMA, mine, (weighting){NULL, h->units}, h->weights, NULL);
    max_across(col_peers(a), block_of_doubles(h->weights, mine.rows));
    for (int64_t i = 0; i < mine.rows; i++) {
        if (h->sizes[i] > 0) {
            h->least_size = fmin(h->least_size, h->sizes[i]);
            h->least_weight = fmin(h->least_weight, h->weights[i]);
        }
    }
}

static ranked_row ranked(const heavy_rows *h, int64_t local) {
    return (ranked_row){h->sizes[local] > 0 ? ilogb(h->sizes[local]) : ZERO_ROW,
                        (int32_t)axis_global(h->a.rows, local)};
}

static void rank_rows(heavy_rows *h) {
    view a = h->a;
    int64_t count = a.cols.length;
    ranked_row *own = h->ranking + count * a.rows.me;
    for (int64_t k = 0; k < count; k++)
        own[k] = (ranked_row){NO_ROW, 0};
    for (int64_t i = 0, rows = axis_count(a.rows); i < rows; i++)
        enter(own, count, ranked(h, i));
    gather_shares(row_peers(a), block_of_records(h->ranking, count, sizeof *h->ranking));
    for (int64_t k = count; k < count * a.rows.procs; k++)
        enter(h->ranking, count, h->ranking[k]);
}

/* Step k is left with the rows from the k-th of the ranking on, and with all that are not in it. */
static void find_ceilings(heavy_rows *h) {
    axis rows = h->a.rows;
    int64_t last = h->a.cols.length - 1;
    double root = sqrt((double)rows.length), heaviest = 0;
    for (int64_t i = 0, count = axis_count(rows); i < count; i++)
        if (precedes(h->ranking[last], ranked(h, i)))
            heaviest = fmax(heaviest, h->weights[i]);
    for (int64_t k = last; k >= 0; k--) {
        if (axis_owns(rows, h->ranking[k].index))
            heaviest = fmax(heaviest, h->weights[axis_local(rows, h->ranking[k].index)]);
        h->shares[k] = fmin(1, fmax(2 * root * heaviest, DBL_MIN));
        h->ceilings[k] = ldexp(root, h->ranking[k].exponent + 1);
    }
    max_across(row_peers(h->a), block_of_doubles(h->shares, last + 1));
    h->evenness = ldexp(1, h->ranking[last].exponent - h->ranking[0].exponent);
}

/* The rows that make way go where the heavy ones were. `to` first marks the heavy rows that are at the top.
 */
static void list_moves(heavy_rows *h) {
    int32_t count = (int32_t)h->a.cols.length;
    for (int32_t k = 0; k < count; k++) {
        h->from[k] = h->ranking[k].index;
        if (h->from[k] < count)
            h->to[h->from[k]] = true;
    }
    h->moves = count;
    for (int32_t k = 0, light = 0; k < count; k++) {
        if (h->from[k] < count)
            continue;
        while (h->to[light])
            light++;
        h->from[h->moves] = light++;
        h->to[h->moves++] = h->from[k];
    }
    for (int32_t k = 0; k < count; k++)
        h->to[k] = k;
}

void dlai_heavy_rows_find(call *c, heavy_rows *h) {
    h->least_size = h->least_weight = h->evenness = INFINITY;
    if (h->a.rows.me >= 0 && h->a.cols.length > 0) {
        measure_rows(h);
        rank_rows(h);
        list_moves(h);
        find_ceilings(h);
    }
    double least[] = {h->least_size, h->least_weight, h->evenness};
    min_across(c->comm, block_of_doubles(least, 3));
    h->least_size = least[0];
    h->least_weight = least[1];
    h->evenness = least[2];
}

void dlai_heavy_rows_move(call *c, const heavy_rows *h, bool back, view b) {
    dlai_move_rows(c, call_runs(c) ? h->moves : 2 * h->a.cols.length, back ? h->to : h->from,
                   back ? h->from : h->to, b);
}
