#include "ops/linsolve/heavy_rows.h"

#include "core/settings.h"
#include "core/weight_kernels.h"
#include "dist/rows.h"
#include "ops/qr/panel.h"
#include <string.h>

/* Ranking by exponent leaves rows of like size in their order. */
typedef struct ranked_row {
    int32_t exponent, index;
} ranked_row;

enum { ZERO_ROW = -2000, NO_ROW = -3000 };

heavy_rows dlai_heavy_rows_prepare(call *c, view a) {
    int64_t count = a.cols.length;
    heavy_rows h = {a, .sizes = dlai_call_zeros(c, axis_count(a.rows), sizeof(double))};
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

static void rank_rows(heavy_rows *h) {
    view a = h->a;
    block mine = view_local(a);
    int64_t count = a.cols.length;
    weight_kernels_of(a.type)->tally[TALLY_MAXIMA](mine, (weighting){0}, h->sizes, NULL);
    dlai_comm_allreduce(row_peers(view_transpose(a)), REDUCE_MAX, DLA_F64, h->sizes, mine.rows);
    ranked_row *own = h->ranking + count * a.rows.me;
    for (int64_t k = 0; k < count; k++)
        own[k] = (ranked_row){NO_ROW, 0};
    for (int64_t i = 0; i < mine.rows; i++) {
        double size = h->sizes[i];
        enter(own, count, (ranked_row){size > 0 ? ilogb(size) : ZERO_ROW, (int32_t)axis_global(a.rows, i)});
        h->lightest = size > 0 ? fmin(h->lightest, size) : h->lightest;
    }
    dlai_comm_allgather(row_peers(a), h->ranking, count * (int64_t)sizeof *h->ranking);
    for (int64_t k = count; k < count * a.rows.procs; k++)
        enter(h->ranking, count, h->ranking[k]);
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
    h->lightest = INFINITY;
    if (h->a.rows.me >= 0) {
        rank_rows(h);
        list_moves(h);
        for (int64_t k = 0; k < h->a.cols.length; k++)
            h->ceilings[k] = ldexp(sqrt((double)h->a.rows.length), h->ranking[k].exponent + 1);
    }
    dlai_comm_allreduce(c->comm, REDUCE_MIN, DLA_F64, &h->lightest, 1);
}

typedef struct row_move {
    job job;
    const heavy_rows *rows;
    bool back;
    block b;
    row_exchange exchange;
} row_move;

static void move_rows(job *self) {
    row_move *m = (row_move *)self;
    const heavy_rows *h = m->rows;
    dlai_rows_plan(&m->exchange, 0, h->moves, m->back ? h->to : h->from, m->back ? h->from : h->to);
    dlai_rows_permute(&m->exchange, m->b);
}

job *dlai_heavy_rows_prepare_move(call *c, const heavy_rows *h, bool back, view b) {
    row_exchange exchange = dlai_rows_prepare(c, b, 2 * h->a.cols.length, dlai_tuning.permute_width, false);
    row_move *m = dlai_call_scratch(c, 1, sizeof *m);
    if (m)
        *m = (row_move){{move_rows}, h, back, view_local(b), exchange};
    return (job *)m;
}
