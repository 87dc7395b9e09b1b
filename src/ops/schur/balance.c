/* Balancing: a permutation that shows the eigenvalues that need no iteration, and a scaling by powers of two
 * that lowers the norm, and with it the rounding errors. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/schur/form.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

/* Adds this process's sums over one line of `a`, or over all of it, to those by row and by column. */
static void add_pattern(view a, span rows, span cols, const double *weights, double *sums) {
    view part = view_spans(a, rows, cols);
    for (local_part p = {0}; view_next_part(part, &p);)
        dlai_block_tally(TALLY_PATTERN, p.entries, (weighting){weights, weights},
                         sums + rows.start + p.rows.start, sums + a.rows.length + cols.start + p.cols.start);
}

/* Counts the entries that are not zero, by row and then by column, among the indices that have no place. */
typedef struct pattern {
    view a;
    double *halves, *counts, *lost;
    bool *placed;
} pattern;

/* Places the rows that are zero beside the diagonal last, and such columns first. Returns whether any were.
 */
static bool place_isolated(call *c, const pattern *p, span *rest, int32_t *order) {
    int64_t n = p->a.rows.length, before = span_length(*rest);
    dlai_block_fill(block_of_doubles(p->lost, 2 * n), 0);
    for (int64_t i = n - 1; i >= 0; i--) {
        if (p->placed[i] || (p->counts[i] > 0 && p->counts[n + i] > 0))
            continue;
        p->placed[i] = true;
        order[p->counts[i] > 0 ? rest->start++ : --rest->end] = (int32_t)i;
        add_pattern(p->a, (span){0, n}, (span){i, i + 1}, p->halves, p->lost);
        add_pattern(p->a, (span){i, i + 1}, (span){0, n}, p->halves, p->lost);
    }
    if (span_length(*rest) == before)
        return false;
    sum_across(c->comm, block_of_doubles(p->lost, 2 * n));
    dlai_block_axpy(-1, block_of_doubles(p->lost, 2 * n), block_of_doubles(p->counts, 2 * n));
    return true;
}

static span find_order(call *c, const pattern *p, block diagonal, int32_t *order) {
    int64_t n = p->a.rows.length;
    dlai_block_fill(block_of_doubles(p->halves, n), 0.5);
    dlai_tally(c, TALLY_PATTERN, p->a, (weighting){p->halves, p->halves}, p->counts, p->counts + n);
    gather_diagonal(c, p->a, diagonal);
    for (int64_t i = 0; i < 2 * n; i++)
        p->counts[i] -= dlai_block_get(diagonal, i % n, 0) != 0;
    span rest = {0, n};
    while (place_isolated(c, p, &rest, order))
        continue;
    for (int64_t i = 0, next = rest.start; i < n; i++)
        if (!p->placed[i])
            order[next++] = (int32_t)i;
    return rest;
}

span dlai_balance_by_permuting(schur_form *f, int32_t *order) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    pattern p = {f->a, .halves = dlai_call_scratch(c, f->n, sizeof(double))};
    p.counts = dlai_call_scratch(c, 2 * f->n, sizeof(double));
    p.lost = dlai_call_scratch(c, 2 * f->n, sizeof(double));
    p.placed = dlai_call_zeros(c, f->n, sizeof *p.placed);
    block diagonal = block_scratch(c, f->a.type, f->n, 1);
    span rest = call_runs(c) ? find_order(c, &p, diagonal, order) : (span){0};
    if (span_length(rest) < f->n) {
        dlai_permute_rows(c, order, false, f->a);
        dlai_permute_rows(c, order, false, view_transpose(f->a));
    }
    return rest;
}

/* Adds the magnitudes' sums by row and then by column. */
static void add_sums(view a, double *sums) {
    for (local_part p = {0}; view_next_part(a, &p);) {
        dlai_block_sum_magnitudes(p.entries, true, sums + p.rows.start);
        dlai_block_sum_magnitudes(p.entries, false, sums + a.rows.length + p.cols.start);
    }
}

/* As much of the step as keeps a scale well within the range. */
static double step_for(dla_type type, double scale, double step) {
    double limit = largest_scale(type);
    return fmax(1 / limit / scale, fmin(limit / scale, step));
}

/* Osborne's step makes row i and column i equal in size. All take theirs at once, so each goes half of the
 * way. The diagonal counts, which stops it where it would spoil the vectors (James, Langou and Lowery, 2014).
 * Steps of powers of two would stall on a long chain, such as a companion matrix.
 */
static void similarity_steps(const schur_form *f, double *sums) {
    for (int64_t i = 0; i < f->n; i++) {
        double gap = sums[i] > 0 && sums[f->n + i] > 0 ? log2(sums[i]) - log2(sums[f->n + i]) : 0;
        double step = fabs(gap) > 0.75 ? step_for(f->a.type, f->scales[1][i], exp2(gap / 4)) : 1;
        sums[f->n + i] = fabs(step - 1) > 0.01 ? step : 1;
        sums[i] = 1 / sums[f->n + i];
    }
}

/* Takes the sums of |A| + |B| in the rows, or in the columns, to the largest of them (Lemonnier and Van
 * Dooren, 2006). */
static void equivalence_steps(const schur_form *f, int side, double *sums) {
    double *mine = sums + side * f->n, largest = dlai_largest_of(mine, f->n);
    for (int64_t i = 0; i < f->n; i++) {
        int gap = mine[i] > 0 ? ilogb(largest) - ilogb(mine[i]) : 0;
        mine[i] = step_for(f->a.type, f->scales[side][i], power_of_two(gap > 2 ? gap : 0));
        sums[!side * f->n + i] = 1;
    }
}

/* The sums of |A| + |B|. If `alike`, each matrix counts as if all its entries had the sum 1. */
static void find_sums(const schur_form *f, bool alike, double *sums) {
    block all = block_of_doubles(sums, 2 * f->n * (1 + has_b(f)));
    dlai_block_fill(all, 0);
    for (int of_b = 0; of_b <= has_b(f); of_b++)
        add_sums(of_b ? f->b : f->a, sums + 2 * f->n * of_b);
    sum_across(f->c->comm, all);
    double totals[2] = {0};
    for (int64_t i = 0; i < 4 * f->n && has_b(f); i++)
        totals[i >= 2 * f->n] += sums[i];
    for (int64_t i = 0; i < 2 * f->n && has_b(f); i++)
        sums[i] = sums[i] / (alike && totals[0] > 0 ? totals[0] : 1) +
                  sums[2 * f->n + i] / (alike && totals[1] > 0 ? totals[1] : 1);
}

/* Returns whether it has changed the matrices. */
static bool take_steps(schur_form *f, const double *steps) {
    bool any = false;
    for (int64_t i = 0; i < 2 * f->n; i++) {
        any = any || steps[i] != 1;
        f->scales[i / f->n][i % f->n] *= steps[i];
    }
    for (int of_b = 0; of_b <= has_b(f) && any; of_b++)
        dlai_weigh(of_b ? f->b : f->a, (weighting){steps, steps + f->n}, false, of_b ? f->b : f->a);
    return any;
}

/* A step, which returns whether it has changed the matrices. Small ones can afford more steps. A pencil
 * begins with a similarity too, since equal sums would not show a change of units beside a diagonal B. */
static bool find_scales(schur_form *f) {
    enum { EQUIVALENCE_STEPS = 8 };
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    double *steps = dlai_call_scratch(c, 4 * f->n, sizeof *steps), entries = pow((double)f->n + 1, 2);
    bool changed = false;
    for (int k = 0; call_runs(c) && k < 200 + fmin(10 * entries, 0x1p24 / entries); k++) {
        find_sums(f, true, steps);
        similarity_steps(f, steps);
        if (!take_steps(f, steps))
            break;
        changed = true;
    }
    for (int of_b = 0; of_b < 2 && has_b(f) && changed; of_b++) {
        view m = of_b ? f->b : f->a;
        view_scale(c, region_all(), scale_for(dlai_largest_part(c, region_all(), m)), m);
    }
    for (int k = 0, idle = 0; call_runs(c) && has_b(f) && idle < 2 && k < EQUIVALENCE_STEPS; k++) {
        find_sums(f, false, steps);
        equivalence_steps(f, k % 2, steps);
        idle = take_steps(f, steps) ? 0 : idle + 1;
        changed = changed || idle == 0;
    }
    return changed;
}

/* The scales become powers of two, which are applied to the given entries without rounding. */
void dlai_balance_by_scaling(schur_form *f, view a, view b) {
    for (int i = 0; i < 2 && call_runs(f->c); i++)
        dlai_block_fill(block_of_doubles(f->scales[i], f->n), 1);
    if (!find_scales(f))
        return;
    for (int64_t i = 0; i < f->n; i++) {
        f->scales[1][i] = exp2(round(log2(f->scales[1][i])));
        f->scales[0][i] = has_b(f) ? exp2(round(log2(f->scales[0][i]))) : 1 / f->scales[1][i];
        f->is_scaled = f->is_scaled || f->scales[0][i] != 1 || f->scales[1][i] != 1;
    }
    for (int of_b = 0; of_b <= has_b(f); of_b++) {
        view m = of_b ? f->b : f->a;
        view_copy(f->c, of_b ? b : a, m);
        dlai_scale_by_power(f->c, region_all(), m, -f->exponents[of_b]);
        dlai_weigh(m, (weighting){f->scales[0], f->scales[1]}, false, m);
    }
}
