/* A process row collects a strip of the old vectors' rows. Then rotating, permuting and multiplying are all
 * local, and the result goes where the strip came from, so no second matrix is needed. */
#include "ops/condensed/merge.h"

combiner dlai_combiner_plan(call *c, dla_type type, int64_t n, int64_t rows) {
    int64_t height = min64(rows, 2 * dlai_tuning.merge_panel);
    int64_t width = min64(n, dlai_tuning.merge_panel);
    combiner w = {.strip = block_scratch(c, type, height, n)};
    w.panel = block_scratch(c, type, n, width);
    w.product = block_scratch(c, type, height, width);
    w.places = dlai_call_scratch(c, n, sizeof *w.places);
    w.poles_at = dlai_call_scratch(c, n, sizeof *w.poles_at);
    w.active.poles = dlai_call_scratch(c, n, sizeof(double));
    w.active.weights = dlai_call_scratch(c, n, sizeof(double));
    w.vector = dlai_call_scratch(c, n, sizeof(double));
    return w;
}

/* Returns the number of places that are taken. */
static int64_t collect(combiner *w, view q, span half, block mine, block strip) {
    for (int64_t j = 0; j < q.cols.length; j++)
        w->places[j] = -1;
    int64_t taken = 0;
    for (int peer = 0; peer < q.cols.procs; peer++) {
        axis theirs = axis_on(q.cols, peer);
        span local = {axis_local(theirs, half.start), axis_local(theirs, half.end)};
        block part = block_cols(strip, taken, taken + span_length(local));
        if (peer == q.cols.me)
            block_copy(block_cols(mine, local.start, local.end), part);
        replicate(col_peers(q), peer, part);
        for (int64_t j = local.start; j < local.end; j++)
            w->places[axis_global(theirs, j)] = (int32_t)taken++;
    }
    return taken;
}

static block placed_column(combiner *w, block strip, int32_t column, int64_t *taken) {
    if (w->places[column] < 0) {
        w->places[column] = (int32_t)(*taken)++;
        dlai_block_fill(column_at(strip, w->places[column]), 0);
    }
    return column_at(strip, w->places[column]);
}

static void rotate(combiner *w, const recipe *r, block strip, int64_t *taken) {
    for (const rotation *g = r->rotations; g < r->rotations + r->rotation_count; g++) {
        if (w->places[g->kept] < 0 && w->places[g->dropped] < 0)
            continue;
        block kept = placed_column(w, strip, g->kept, taken);
        dlai_block_rot(kept, placed_column(w, strip, g->dropped, taken), g->c, g->s);
    }
}

static void store_deflated(const combiner *w, const recipe *r, axis cols, block strip, block mine) {
    for (int64_t j = axis_local(cols, r->wanted.start), end = axis_local(cols, r->wanted.end); j < end; j++) {
        outcome new = r->outcomes[axis_global(cols, j)];
        if (new.root < 0 && w->places[new.column] < 0)
            dlai_block_fill(column_at(mine, j), 0);
        else if (new.root < 0)
            block_copy(column_at(strip, w->places[new.column]), column_at(mine, j));
    }
}

/* Moves the poles' columns to the front of the strip. Returns where the first pole's went, or -1. */
static int64_t keep_active(combiner *w, const recipe *r, block strip, int64_t taken) {
    for (int64_t place = 0; place < taken; place++)
        w->poles_at[place] = -1;
    for (int32_t pole = 0; pole < r->equation.count; pole++)
        if (w->places[r->columns[pole]] >= 0)
            w->poles_at[w->places[r->columns[pole]]] = pole;
    secular *active = &w->active;
    active->squared = r->equation.squared;
    active->count = 0;
    int64_t first_pole = -1;
    for (int64_t place = 0; place < taken; place++) {
        int32_t pole = w->poles_at[place];
        if (pole < 0)
            continue;
        if (active->count < place)
            block_copy(column_at(strip, place), column_at(strip, active->count));
        first_pole = pole == 0 ? active->count : first_pole;
        active->poles[active->count] = r->equation.poles[pole];
        active->weights[active->count++] = r->equation.weights[pole];
    }
    return first_pole;
}

static void generate(const combiner *w, const recipe *r, int32_t root, int64_t first_pole, block column) {
    double *vector = w->vector;
    dlai_secular_vector(&w->active, r->roots[root], r->factors[root], vector);
    if (r->left && first_pole >= 0)
        vector[first_pole] = -r->factors[root];
    dlai_block_convert(block_of_doubles(vector, column.rows), column);
}

static void multiply(const combiner *w, const recipe *r, axis cols, int64_t first_pole, block strip,
                     block mine) {
    block panel = block_reshape(w->panel, strip.cols, w->panel.cols);
    int64_t stop = axis_local(cols, r->wanted.end);
    for (int64_t start = axis_local(cols, r->wanted.start), end; start < stop; start = end) {
        int64_t count = 0;
        for (end = start; end < stop && count < panel.cols; end++) {
            int32_t root = r->outcomes[axis_global(cols, end)].root;
            if (root >= 0)
                generate(w, r, root, first_pole, column_at(panel, count++));
        }
        bool in_place = count == end - start;
        block product =
            in_place ? block_cols(mine, start, end) : block_part(w->product, 0, 0, strip.rows, count);
        dlai_block_gemm(1, strip, block_cols(panel, 0, count), 0, product);
        for (int64_t j = start, done = 0; j < end && !in_place; j++)
            if (r->outcomes[axis_global(cols, j)].root >= 0)
                block_copy(column_at(product, done++), column_at(mine, j));
    }
}

static void combine_half(combiner *w, const recipe *r, view q, span half) {
    block rows = view_local(view_rows(q, half.start, half.end));
    int64_t strips = rows.rows > 0 ? ceil_div(rows.rows, w->strip.rows) : 0;
    for (int64_t i = 0; i < strips; i++) {
        block mine = block_rows(rows, rows.rows * i / strips, rows.rows * (i + 1) / strips);
        block strip = block_reshape(w->strip, mine.rows, q.cols.length);
        int64_t taken = collect(w, q, half, mine, strip);
        rotate(w, r, strip, &taken);
        store_deflated(w, r, q.cols, strip, mine);
        int64_t first_pole = keep_active(w, r, strip, taken);
        multiply(w, r, q.cols, first_pole, block_cols(strip, 0, w->active.count), mine);
    }
}

void dlai_combine(combiner *w, const recipe *r, view q) {
    combine_half(w, r, q, (span){0, r->split});
    combine_half(w, r, q, (span){r->split, q.rows.length});
}
