/* The coupling system. At distance 1, 2, 4, ... a part takes over the remainder of the one so far after it.
 */
#include "dist/move/messages.h"
#include "ops/band/factors.h"

/* The equations that LU leaves of the parts from `first` up to `end`. */
static int64_t remaining_rows(const band_factors *f, int64_t first, int64_t end) {
    return (first > 0 ? f->after : 0) + (end < f->shape.parts ? f->before : 0);
}

static band_merge plan_merge(call *c, const dla_matrix *handle, const band_factors *f, int64_t distance) {
    int part = f->shape.part;
    int64_t width = separator_width(f);
    int64_t earlier = part > 0 ? width : 0;
    int64_t later = part + 2 * distance < f->shape.parts ? width : 0;
    int64_t own_rows = remaining_rows(f, part, part + distance);
    int64_t its_rows = remaining_rows(f, part + distance, part + 2 * distance);
    band_merge m = {.partner = (int)(part + distance)};
    m.own[UNKNOWNS] = (placement){{{0, 0, width}, {width, width + later, earlier}}};
    m.its[UNKNOWNS] = (placement){{{0, width, later}, {later, 0, width}}};
    m.own[EQUATIONS] = f->definite ? m.own[UNKNOWNS] : (placement){{{0, 0, own_rows}}};
    m.its[EQUATIONS] = f->definite ? m.its[UNKNOWNS] : (placement){{{0, own_rows, its_rows}}};
    int64_t cols = width + later + earlier;
    m.front = band_kept_block(c, handle, f->definite ? cols : own_rows + its_rows, cols);
    m.steps = dlai_band_keep(c, handle, width, type_size(m.front.type));
    return m;
}

void dlai_band_plan_tree(call *c, const dla_matrix *handle, band_factors *f) {
    int part = f->shape.part;
    f->parent = -1;
    for (int64_t distance = 1; part >= 0 && distance < f->shape.parts && separator_width(f) > 0;
         distance *= 2) {
        if (part & distance) {
            f->parent = (int)(part - distance);
            return;
        }
        if (part + distance < f->shape.parts)
            f->merges[f->merge_count++] = plan_merge(c, handle, f, distance);
    }
}

static void send_to(const band_factors *f, int part, block message) {
    send_block(f->shape.grid->group->all, band_rank_of_part(&f->shape, part), CHANNEL_PANELS, message);
}

static block receive_from(const band_factors *f, int part, block message) {
    return receive_block(f->shape.grid->group->all, band_rank_of_part(&f->shape, part), CHANNEL_PANELS,
                         message);
}

static block packed_copy(block from, block buffer) {
    block copy = block_reshape(buffer, from.rows, from.cols);
    block_copy(from, copy);
    return copy;
}

static void add_rows(placement rows, block from, block front) {
    for (const piece *p = rows.pieces; p < rows.pieces + 2; p++)
        dlai_block_add(1, block_rows(from, p->from, p->from + p->count), 1,
                       block_rows(front, p->to, p->to + p->count));
}

static block take_rows(placement rows, block front, block to) {
    for (const piece *p = rows.pieces; p < rows.pieces + 2; p++)
        block_copy(block_rows(front, p->to, p->to + p->count), block_rows(to, p->from, p->from + p->count));
    return to;
}

static void add_remainder(const placement where[2], block remainder, block front) {
    for (const piece *p = where[UNKNOWNS].pieces; p < where[UNKNOWNS].pieces + 2; p++)
        add_rows(where[EQUATIONS], block_cols(remainder, p->from, p->from + p->count),
                 block_cols(front, p->to, p->to + p->count));
}

/* A front in two by two blocks. Cholesky keeps U = L^H, so that both methods substitute alike. */
typedef struct quarters {
    block pivots, right, below, rest;
} quarters;

static quarters quarters_of(const band_factors *f, const band_merge *m) {
    int64_t width = separator_width(f);
    block top = block_rows(m->front, 0, width);
    block bottom = block_rows(m->front, width, m->front.rows);
    return (quarters){block_cols(top, 0, width), block_cols(top, width, top.cols),
                      block_cols(bottom, 0, width), block_cols(bottom, width, top.cols)};
}

/* The separator's columns of a front, seen as a band that has all of their diagonals. */
static band_elimination as_band(const band_factors *f, const band_merge *m) {
    band_elimination e = {m->front.rows, separator_width(f), m->front.rows - 1, .factors = m->front,
                          .steps = m->steps};
    e.factors.ld++;
    e.method = f->definite ? BAND_DEFINITE : m->reflected ? BAND_REFLECTED : BAND_PIVOTED;
    return e;
}

dla_scalar dlai_band_front_pivot(const band_factors *f, const band_merge *m, int64_t col) {
    band_elimination e = as_band(f, m);
    return dlai_block_band_pivot(&e, col);
}

/* x = L^-1 P x, or Q^H x. */
static void eliminate(const band_factors *f, const band_merge *m, block x) {
    if (m->reflected) {
        band_elimination e = as_band(f, m);
        dlai_block_band_solve_lower(&e, 0, x);
        return;
    }
    quarters q = quarters_of(f, m);
    block top = block_rows(x, 0, q.pivots.rows);

    dlai_block_laswp(x, 0, top.rows, m->steps);
    dlai_block_trsm(UNIT_LOWER, q.pivots, top);
    dlai_block_gemm(-1, q.below, top, 1, block_rows(x, top.rows, x.rows));
}

static void eliminate_adjoint(const band_factors *f, const band_merge *m, block x) {
    if (m->reflected) {
        band_elimination e = as_band(f, m);
        dlai_block_band_solve(&e, BAND_L_ADJOINT, x);
        return;
    }
    quarters q = quarters_of(f, m);
    block top = block_rows(x, 0, q.pivots.rows);
    dlai_block_gemm(-1, block_adjoint(q.below), block_rows(x, top.rows, x.rows), 1, top);
    dlai_block_trsm(UNIT_UPPER, block_adjoint(q.pivots), top);
    for (int64_t i = top.rows - 1; i >= 0; i--)
        dlai_block_laswp(x, i, i + 1, m->steps);
}

static void substitute(const band_factors *f, const band_merge *m, block x) {
    quarters q = quarters_of(f, m);
    block top = block_rows(x, 0, q.pivots.rows);
    dlai_block_gemm(-1, q.right, block_rows(x, top.rows, x.rows), 1, top);
    dlai_block_trsm(UPPER, q.pivots, top);
}

static void substitute_adjoint(const band_factors *f, const band_merge *m, block x) {
    quarters q = quarters_of(f, m);
    block top = block_rows(x, 0, q.pivots.rows);
    dlai_block_trsm(LOWER, block_adjoint(q.pivots), top);
    dlai_block_gemm(-1, block_adjoint(q.right), top, 1, block_rows(x, top.rows, x.rows));
}

static void assemble(const band_merge *m, block own, block its) {
    dlai_block_fill(m->front, 0);
    add_remainder(m->own, own, m->front);
    add_remainder(m->its, its, m->front);
}

static void factor_definite_front(const band_factors *f, const band_merge *m, bad_pivots *bad) {
    int64_t failed = dlai_block_potrf(block_transpose(quarters_of(f, m).pivots));
    if (failed >= 0)
        bad->vanishing = separator_start(f, m->partner) + failed;
    else
        substitute_adjoint(f, m, block_cols(m->front, separator_width(f), m->front.cols));
}

/* L's entries are at most 1 whatever the scale, so they do not count. */
static bool front_has_grown(const band_merge *m, int64_t width, double largest) {
    for (int64_t j = 0; j < m->front.cols && width > HARMLESS_WIDTH; j++)
        if (dlai_band_has_grown(block_part(m->front, 0, j, j < width ? j + 1 : m->front.rows, 1), largest,
                                4 * width))
            return true;
    return false;
}

static void factor_general_front(const band_factors *f, band_merge *m, block own, block its,
                                 bad_pivots *bad) {
    int64_t width = separator_width(f);
    block others = block_cols(m->front, width, m->front.cols);
    double largest = dlai_block_largest_part(m->front);
    dlai_block_getrf2(block_cols(m->front, 0, width), m->steps);
    eliminate(f, m, others);
    m->reflected = front_has_grown(m, width, largest);
    if (m->reflected) {
        band_elimination e = as_band(f, m);
        assemble(m, own, its);
        dlai_block_band_qr(&e);
        eliminate(f, m, others);
    }
    for (int64_t j = 0; j < width; j++)
        note_pivot(bad, separator_start(f, m->partner) + j, dlai_block_get(m->front, j, j));
}

/* A Cholesky that has failed passes that on, so that nobody blames a pivot that follows from it. */
void dlai_band_factor_tree(band_factors *f, block buffer, bad_pivots *bad) {
    block remainder = f->part.remainder;
    int64_t failed_there = INT64_MAX;
    for (band_merge *m = f->merges; m < f->merges + f->merge_count; m++) {
        block its =
            block_reshape(buffer, placement_size(m->its[EQUATIONS]), placement_size(m->its[UNKNOWNS]));
        assemble(m, remainder, receive_from(f, m->partner, its));
        receive_from(f, m->partner, RECORD(failed_there));
        bad->vanishing = min64(bad->vanishing, failed_there);
        if (!f->definite)
            factor_general_front(f, m, remainder, its, bad);
        else if (bad->vanishing == INT64_MAX)
            factor_definite_front(f, m, bad);
        remainder = quarters_of(f, m).rest;
    }
    if (f->parent >= 0) {
        send_to(f, f->parent, packed_copy(remainder, buffer));
        send_to(f, f->parent, RECORD(bad->vanishing));
    }
}

static int64_t size_in(space in, block b) {
    return in == EQUATIONS ? b.rows : b.cols;
}

/* The right-hand sides of one front. Those of the level below the first are the part's border. */
static block level_rows(const band_factors *f, int level, space in, block work) {
    int64_t start = 3 * separator_width(f) * level;
    return block_rows(work, start, start + size_in(in, f->merges[level].front));
}

static block passed_up(const band_factors *f, int level, space in, block border, block work) {
    if (level < 0)
        return block_rows(border, 0, size_in(in, f->part.remainder));
    block x = level_rows(f, level, in, work);
    return block_rows(x, separator_width(f), x.rows);
}

void dlai_band_solve_tree(const band_factors *f, band_route route, block border, block fronts, block buffer) {
    for (int level = 0; level < f->merge_count; level++) {
        const band_merge *m = &f->merges[level];
        block x = level_rows(f, level, route.up, fronts);
        block its = block_reshape(buffer, placement_size(m->its[route.up]), x.cols);
        dlai_block_fill(x, 0);
        add_rows(m->own[route.up], passed_up(f, level - 1, route.up, border, fronts), x);
        add_rows(m->its[route.up], receive_from(f, m->partner, its), x);
        (route.up == EQUATIONS ? eliminate : substitute_adjoint)(f, m, x);
    }
    if (f->parent >= 0) {
        send_to(f, f->parent,
                packed_copy(passed_up(f, f->merge_count - 1, route.up, border, fronts), buffer));
        block solved = passed_up(f, f->merge_count - 1, route.down, border, fronts);
        block_copy(receive_from(f, f->parent, block_reshape(buffer, solved.rows, solved.cols)), solved);
    }
    for (int level = f->merge_count - 1; level >= 0; level--) {
        const band_merge *m = &f->merges[level];
        block x = level_rows(f, level, route.down, fronts);
        block its = block_reshape(buffer, placement_size(m->its[route.down]), x.cols);
        (route.down == UNKNOWNS ? substitute : eliminate_adjoint)(f, m, x);
        send_to(f, m->partner, take_rows(m->its[route.down], x, its));
        take_rows(m->own[route.down], x, passed_up(f, level - 1, route.down, border, fronts));
    }
}
