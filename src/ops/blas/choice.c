/* Picks a product's method by its busiest process's time, counted in multiply-adds. Every rank picks alike,
 * because only sizes and layouts enter. */
#include "ops/blas/methods.h"

static const double WORD_COST = 50;

/* Between methods that move the same words, these decide: against keeping in step, and more so against panels
 * that are large beside the operands. */
static const double LOCKSTEP_PENALTY = 1.1, MEMORY_PENALTY = 1.25;

static double share(axis x) {
    return (double)axis_largest_count(x);
}

/* Words to give each process the rows of `source` that match its rows of `target`. */
static double words_to_spread(view source, view target) {
    bool aligned = source.grid == target.grid && axis_aligned(source.rows, target.rows);
    int passes = !aligned + (grid_positions(target.grid) > target.rows.procs);
    return aligned && source.cols.procs == 1 ? 0 : passes * share(target.rows) * (double)source.cols.length;
}

static double cost_keeping_c(const product *p) {
    double words = words_to_spread(p->a, p->c) + words_to_spread(view_transpose(p->b), view_transpose(p->c));
    return share(p->c.rows) * share(p->c.cols) * (double)p->a.cols.length + WORD_COST * words;
}

/* Partial sums cost double: they are added as well as sent, and no work hides them. */
static double cost_keeping_a(const masked_product *m) {
    const product *p = &m->p;
    double n = (double)p->c.cols.length;
    if (m->of_c.kind != REGION_ALL || p->c.rows.length < p->c.cols.length)
        return INFINITY;
    double words = words_to_spread(p->b, view_transpose(p->a)) + 2 * share(p->a.rows) * n;
    double penalty = 8 * fmin(n, (double)dlai_tuning.product_panel) > share(p->a.rows) ? MEMORY_PENALTY : 1;
    return penalty * (share(p->a.rows) * share(p->a.cols) * n + WORD_COST * words);
}

/* Each process holds a whole C, which must be small beside its share of A and B. */
static double cost_inner(const product *p) {
    double m = (double)p->c.rows.length;
    double n = (double)p->c.cols.length;
    double k = (double)p->a.cols.length / grid_positions(p->c.grid);
    if (8 * m * n > k * (m + n))
        return INFINITY;
    double moved = columns_are_whole(p->a) ? n : columns_are_whole(view_transpose(p->b)) ? m : m + n;
    return LOCKSTEP_PENALTY * (m * n * k + WORD_COST * (moved * k + m * n));
}

static bool is_replicated(view v) {
    return v.rows.procs * v.cols.procs < grid_positions(v.grid);
}

static void take_cheapest(call *c, const masked_product *m) {
    const product *p = &m->p;
    masked_product transposed = masked_product_transpose(m);
    bool whole_a = m->of_a.kind == REGION_ALL;
    double keeping_c = cost_keeping_c(p);
    double keeping_a = cost_keeping_a(m);
    double keeping_b = whole_a ? cost_keeping_a(&transposed) : INFINITY;
    double inner = whole_a ? cost_inner(p) : INFINITY;
    if (keeping_c <= fmin(inner, fmin(keeping_a, keeping_b)))
        dlai_product_keeping_c(c, m->b_mirrors_a && p->c.cols.procs == 1 ? &transposed : m);
    else if (inner <= fmin(keeping_a, keeping_b))
        dlai_product_inner(c, m);
    else
        dlai_product_keeping_a(c, keeping_a <= keeping_b ? m : &transposed);
}

void dlai_product_distributed(call *c, const masked_product *m) {
    const product *p = &m->p;
    if (m->algorithm == DLA_ALGORITHM_FOX)
        dlai_product_fox(c, p);
    else if (m->algorithm == DLA_ALGORITHM_SUMMA || is_replicated(p->a) || is_replicated(p->b) ||
             is_replicated(p->c))
        dlai_product_keeping_c(c, m);
    else
        take_cheapest(c, m);
}
