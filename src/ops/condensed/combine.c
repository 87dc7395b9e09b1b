/* A process copies a strip of its rows of the old vectors, and rotates, permutes and multiplies it. The
 * result goes where the strip came from, so no second matrix is needed.
 *
 * The multipliers are a Cauchy matrix. For a panel of roots, only the near poles take a full product; the
 * distant ones are multiplied for a few points, from which the roots are interpolated. */
#include "dist/handles/device.h"
#include "dist/move/model.h"
#include "ops/condensed/merge.h"

/* The strip has room for half of the columns, and for some that rotations bring in. */
combiner dlai_combiner_plan(call *c, dla_type type, int64_t n, int64_t rows) {
    int64_t height = min64(rows, 4 * dlai_tuning.merge_panel), width = min64(n, dlai_tuning.merge_panel);
    combiner w = {.strip = panel_scratch(c, type, max64(n, height * (n / 2 + n / 16 + 1)), 1)};
    w.panel = block_scratch(c, type, max64(width, MOST_POINTS), max64(width, MOST_POINTS));
    w.product = block_scratch(c, type, height, width);
    w.distant = block_scratch(c, type, height, MOST_POINTS);
    w.places = dlai_call_scratch(c, n, sizeof *w.places);
    w.targets = dlai_call_scratch(c, n, sizeof *w.targets);
    w.active.poles = dlai_call_scratch(c, n, sizeof(double));
    w.active.weights = dlai_call_scratch(c, n, sizeof(double));
    w.vector = dlai_call_scratch(c, w.panel.rows, sizeof(double));
    w.roots = dlai_call_scratch(c, w.panel.cols, sizeof *w.roots);
    w.factors = dlai_call_scratch(c, w.panel.cols, sizeof *w.factors);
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

/* Moves the poles' columns to the front of the strip, in their order. */
static void keep_active(combiner *w, const recipe *r, block strip, int64_t taken) {
    for (int64_t place = 0; place < taken; place++)
        w->targets[place] = -1;
    secular *active = &w->active;
    *active = (secular){0, r->equation.squared, active->poles, active->weights};
    for (int32_t pole = 0; pole < r->equation.count; pole++) {
        if (w->places[r->columns[pole]] < 0)
            continue;
        w->targets[w->places[r->columns[pole]]] = (int32_t)active->count;
        active->poles[active->count] = r->equation.poles[pole];
        active->weights[active->count++] = r->equation.weights[pole];
    }
    w->has_first_pole = r->equation.count > 0 && w->places[r->columns[0]] >= 0;
    for (int32_t place = 0; place < taken; place++) {
        for (int32_t target; (target = w->targets[place]) >= 0 && target != place;
             w->targets[target] = target) {
            (w->targets[target] < 0 ? block_copy : dlai_block_swap)(column_at(strip, place),
                                                                    column_at(strip, target));
            w->targets[place] = w->targets[target];
        }
    }
}

/* sum += the strip's columns for these poles, times their entries in the roots' vectors. Without factors,
 * those are 1. */
static void add_product(const combiner *w, const recipe *r, block strip, span poles,
                        const secular_root *roots, const double *factors, block sum) {
    for (int64_t start = poles.start; start < poles.end; start += w->panel.rows) {
        secular some = {min64(w->panel.rows, poles.end - start), w->active.squared, w->active.poles + start,
                        w->active.weights + start};
        block panel = block_reshape(w->panel, some.count, sum.cols);
        for (int64_t j = 0; j < sum.cols; j++) {
            dlai_secular_vector(&some, roots[j], factors ? factors[j] : 1, w->vector);
            if (r->left && w->has_first_pole && start == 0)
                w->vector[0] = factors ? -factors[j] : -1;
            dlai_block_convert(block_of_doubles(w->vector, some.count), column_at(panel, j));
        }
        dlai_block_gemm(1, block_cols(strip, start, start + some.count), panel, 1, sum);
    }
}

/* Sets the product for the distant poles, if that saves work, and else to zero. Returns the other poles. */
static span interpolate(const combiner *w, const recipe *r, block strip, block product) {
    interpolation over =
        dlai_secular_interpolation(&w->active, w->roots, product.cols, type_is_single(strip.type));
    span near = dlai_secular_near_poles(&w->active, over), all = {0, strip.cols};
    double saved = (double)((strip.cols - span_length(near)) * (product.cols - 2 * (int64_t)over.points) -
                            over.points * product.cols);
    if (product.cols < 2 || !(dlai_weigh_choice(-saved, near.end) < dlai_weigh_choice(0, -1))) {
        dlai_block_fill(product, 0);
        return all;
    }
    secular_root points[MOST_POINTS];
    dlai_secular_points(over, points);
    block distant = block_reshape(w->distant, strip.rows, over.points),
          weights = block_reshape(w->panel, over.points, product.cols);
    dlai_block_fill(distant, 0);
    add_product(w, r, strip, (span){0, near.start}, points, NULL, distant);
    add_product(w, r, strip, (span){near.end, all.end}, points, NULL, distant);
    for (int64_t j = 0; j < product.cols; j++) {
        dlai_secular_interpolate(&w->active, over, points, w->roots[j], w->factors[j], w->vector);
        dlai_block_convert(block_of_doubles(w->vector, over.points), column_at(weights, j));
    }
    dlai_block_gemm(1, distant, weights, 0, product);
    return near;
}

static void multiply(const combiner *w, const recipe *r, block strip, block mine) {
    for (span cols = {r->wanted.start, r->wanted.start}; cols.start < r->wanted.end; cols.start = cols.end) {
        int64_t count = 0;
        for (; cols.end < r->wanted.end && count < w->product.cols; cols.end++) {
            int32_t root = r->outcomes[cols.end].root;
            if (root >= 0) {
                w->roots[count] = r->roots[root];
                w->factors[count++] = r->factors[root];
            }
        }
        if (count == 0)
            return;
        bool in_place = count == span_length(cols);
        block product =
            in_place ? block_cols(mine, cols.start, cols.end) : block_reshape(w->product, strip.rows, count);
        add_product(w, r, strip, interpolate(w, r, strip, product), w->roots, w->factors, product);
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
        keep_active(w, r, strip, taken);
        multiply(w, r, block_cols(strip, 0, w->active.count), mine);
    }
}

void dlai_combine(combiner *w, const recipe *r, view q) {
    combine_half(w, r, q, (span){0, r->split});
    combine_half(w, r, q, (span){r->split, q.rows.length});
}
