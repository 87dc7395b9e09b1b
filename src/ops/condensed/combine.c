/* A process copies a strip of its rows of the old vectors, and rotates, permutes and multiplies it. The
 * result goes where the strip came from, so no second matrix is needed. */
#include "ops/condensed/merge.h"

/* The strip has room for half of the columns, and for some that rotations bring in. */
combiner dlai_combiner_plan(call *c, dla_type type, int64_t n, int64_t rows) {
    int64_t height = min64(rows, 4 * dlai_tuning.merge_panel), width = min64(n, dlai_tuning.merge_panel);
    combiner w = {.strip = block_scratch(c, type, max64(n, height * (n / 2 + n / 16 + 1)), 1)};
    w.panel = block_scratch(c, type, width, width);
    w.product = block_scratch(c, type, height, width);
    w.places = dlai_call_scratch(c, n, sizeof *w.places);
    w.poles_at = dlai_call_scratch(c, n, sizeof *w.poles_at);
    w.active.poles = dlai_call_scratch(c, n, sizeof(double));
    w.active.weights = dlai_call_scratch(c, n, sizeof(double));
    w.vector = dlai_call_scratch(c, width, sizeof(double));
    return w;
}

/* Returns the number of places that are taken. */
static int64_t collect(combiner *w, span half, block mine, block strip) {
    for (int64_t j = 0; j < mine.cols; j++)
        w->places[j] = (int32_t)(j >= half.start && j < half.end ? j - half.start : -1);
    block_copy(block_cols(mine, half.start, half.end), block_cols(strip, 0, span_length(half)));
    return span_length(half);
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

static void store_deflated(const combiner *w, const recipe *r, block strip, block mine) {
    for (int64_t j = r->wanted.start; j < r->wanted.end; j++) {
        outcome new = r->outcomes[j];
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

/* The rows for some of the active poles, of the multipliers of these new columns that belong to roots. */
static void generate(const combiner *w, const recipe *r, span cols, span poles, int64_t first_pole,
                     block panel) {
    secular some = {span_length(poles), w->active.squared, w->active.poles + poles.start,
                    w->active.weights + poles.start};
    for (int64_t j = cols.start, count = 0; j < cols.end; j++) {
        int32_t root = r->outcomes[j].root;
        if (root < 0)
            continue;
        dlai_secular_vector(&some, r->roots[root], r->factors[root], w->vector);
        if (r->left && first_pole >= poles.start && first_pole < poles.end)
            w->vector[first_pole - poles.start] = -r->factors[root];
        dlai_block_convert(block_of_doubles(w->vector, some.count), column_at(panel, count++));
    }
}

static void multiply(const combiner *w, const recipe *r, int64_t first_pole, block strip, block mine) {
    for (span cols = {r->wanted.start, r->wanted.start}; cols.start < r->wanted.end; cols.start = cols.end) {
        int64_t count = 0;
        for (; cols.end < r->wanted.end && count < w->panel.cols; cols.end++)
            count += r->outcomes[cols.end].root >= 0;
        bool in_place = count == span_length(cols);
        block product =
            in_place ? block_cols(mine, cols.start, cols.end) : block_reshape(w->product, strip.rows, count);
        for (span poles = {0}; poles.start < max64(1, strip.cols); poles.start += w->panel.rows) {
            poles.end = min64(strip.cols, poles.start + w->panel.rows);
            block panel = block_part(w->panel, 0, 0, span_length(poles), count);
            generate(w, r, cols, poles, first_pole, panel);
            dlai_block_gemm(1, block_cols(strip, poles.start, poles.end), panel, poles.start > 0, product);
        }
        for (int64_t j = cols.start, done = 0; j < cols.end && !in_place; j++)
            if (r->outcomes[j].root >= 0)
                block_copy(column_at(product, done++), column_at(mine, j));
    }
}

static void combine_half(combiner *w, const recipe *r, view q, span half) {
    block rows = view_local(view_rows(q, half.start, half.end));
    if (rows.rows == 0)
        return;
    int64_t places = min64(rows.cols, span_length(half) + r->rotation_count);
    int64_t strips = ceil_div(rows.rows, min64(w->product.rows, w->strip.rows / places));
    for (int64_t i = 0; i < strips; i++) {
        block mine = block_rows(rows, rows.rows * i / strips, rows.rows * (i + 1) / strips);
        block strip = block_reshape(w->strip, mine.rows, places);
        int64_t taken = collect(w, half, mine, strip);
        rotate(w, r, strip, &taken);
        store_deflated(w, r, strip, mine);
        int64_t first_pole = keep_active(w, r, strip, taken);
        multiply(w, r, first_pole, block_cols(strip, 0, w->active.count), mine);
    }
}

void dlai_combine(combiner *w, const recipe *r, view q) {
    combine_half(w, r, q, (span){0, r->split});
    combine_half(w, r, q, (span){r->split, q.rows.length});
}
