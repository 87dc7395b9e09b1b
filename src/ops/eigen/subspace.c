/* Subspace iteration with Chebyshev filters (Zhou, Saad, Tiago and Chelikowsky, J. Comput. Phys. 219, 2006).
 * A polynomial that is small from the highest Ritz value to the end of the spectrum grows fast below, where
 * the wanted eigenvalues are. */
#include "core/spectrum/condensed.h"
#include "dist/handles/stages.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/eigen/iterations.h"
#include "ops/eigen/solver.h"
#include "ops/shared/scan.h"

enum { LANCZOS_STEPS = 12, HIGHEST_DEGREE = 24, MOST_ROUNDS = 100, TRIAL_ROUNDS = 3 };

/* T_degree((x - center) / radius). */
typedef struct filter {
    double center, radius;
    int64_t degree;
} filter;

typedef struct iterator {
    call *c;
    double scale;
    view a;
    int64_t wanted;
    double tolerance;
    struct {
        double lowest, highest; /* Ritz values */
        double bound;           /* above the spectrum */
    } ends;
    view x, image, spare, other;
    double *values;
    view start;              /* gets an orthonormal basis of the first vectors */
    int rounds, first_round; /* the second is that of the latest start */
    filter filters[MOST_ROUNDS];
} iterator;

static double real_dot(const call *c, view x, view y) {
    return creal(sum_of_all(c->comm, dlai_block_dot(view_local(view_conjugate(x)), view_local(y))));
}

/* A few steps of Lanczos's method. Its last residual bounds how far the spectrum goes beyond its values. */
static void find_ends(iterator *t) {
    call *c = t->c;
    view previous = view_cols(t->image, 0, 1), current = view_cols(t->spare, 0, 1);
    double d[LANCZOS_STEPS], e[LANCZOS_STEPS];
    dlai_start_subspace(c, view_cols(current, 0, 0), UINT64_MAX, current);
    double length = call_runs(c) ? sqrt(real_dot(c, current, current)) : 1;
    int64_t steps = 0;
    for (; steps < LANCZOS_STEPS && length > unit_roundoff(t->a.type); steps++) {
        view_scale(c, region_all(), 1 / length, current);
        dlai_gemm(c, t->scale, t->a, current, steps ? -length : 0, previous);
        if (call_prepares(c))
            return;
        view next = previous;
        d[steps] = real_dot(c, current, next);
        dlai_block_add(-d[steps], view_local(current), 1, view_local(next));
        e[steps] = length = sqrt(real_dot(c, next, next));
        previous = current;
        current = next;
    }
    dlai_bisect((condensed){steps, d, e}, 0, 1, &t->ends.lowest);
    dlai_bisect((condensed){steps, d, e}, steps - 1, 1, &t->ends.highest);
    t->ends.bound = t->ends.highest + length;
}

/* X gets the Ritz vectors of its span, and `image` their products with A. */
static bool take_ritz_pairs(const iterator *t) {
    call *c = t->c;
    RELEASE_ON_RETURN(c);
    view h = view_scratch_on(c, t->x.grid, t->x.type, t->x.cols.length, t->x.cols.length);
    if (call_runs(c) && !isfinite(dlai_largest_part(c, region_all(), t->x)))
        return false;
    dlai_orthonormalize(c, t->x, t->spare);
    if (t->rounds == t->first_round)
        view_copy(c, view_cols(t->spare, 0, t->wanted), t->start);
    dlai_gemm(c, t->scale, t->a, t->spare, 0, t->other);
    dlai_gemm(c, 1, view_adjoint(t->spare), t->other, 0, h);
    if (c->agreed || !dlai_eigh(c, h, t->values, h))
        return false;
    dlai_gemm(c, 1, t->spare, h, 0, t->x);
    dlai_gemm(c, 1, t->other, h, 0, t->image);
    return true;
}

/* The logarithm of the filter's growth with each degree. */
static double growth(filter f, double value) {
    return acosh(fmax(1, (f.center - value) / f.radius));
}

enum { CONVERGED = 0, TOO_SLOW = -1 };

/* The next filter, whose degree may be one of those. The direct method takes as long as n / size products
 * with the subspace. */
static filter choose_filter(const iterator *t, double residual) {
    int64_t n = t->a.rows.length, size = t->x.cols.length;
    double last = t->values[t->wanted - 1], edge = t->values[size - 1],
           lowest = fmin(t->ends.lowest, t->values[0]);
    double allowed = t->tolerance * fmax(fabs(lowest), fabs(t->ends.highest)), gain = 0, spent = 0;
    for (const filter *f = t->filters; f < t->filters + t->rounds; f++) {
        if (f >= t->filters + t->first_round)
            gain += (double)f->degree * (growth(*f, last - allowed) - growth(*f, edge));
        spent += (double)f->degree + 1;
    }
    if (residual <= allowed && gain >= gain_needed(n))
        return (filter){.degree = CONVERGED};
    filter next = {(t->ends.bound + edge) / 2, (t->ends.bound - edge) / 2, TOO_SLOW};
    double degree = fmax(log(2 * residual / allowed), gain_needed(n) - gain) / growth(next, last);
    if (!(next.radius > allowed) || t->rounds == MOST_ROUNDS ||
        (t->rounds - t->first_round >= TRIAL_ROUNDS &&
         !(spent + degree <= 150 + 2 * (double)n / (double)size)))
        return next;
    /* The lowest vectors must not drown the others. */
    double safe = -log(unit_roundoff(t->a.type)) / 2 / growth(next, lowest);
    next.degree = (int64_t)fmax(1, fmin(HIGHEST_DEGREE, fmin(safe, degree + 2)));
    return next;
}

/* By the recurrence T_(k+1) = 2 x T_k - T_(k-1). */
static void apply_filter(iterator *t, filter f) {
    dlai_block_add(-f.center / f.radius, view_local(t->x), 1 / f.radius, view_local(t->image));
    for (int64_t k = 1; k <= f.degree; k++) {
        view previous = t->x;
        t->x = t->image;
        t->image = previous;
        if (k == f.degree)
            break;
        dlai_gemm(t->c, 2 * t->scale / f.radius, t->a, t->x, -1, previous);
        dlai_block_add(-2 * f.center / f.radius, view_local(t->x), 1, view_local(previous));
    }
}

static bool iterate(iterator *t) {
    call *c = t->c;
    for (;; t->rounds++) {
        stretch outer = dlai_freeze_stage();
        bool proceeds = take_ritz_pairs(t);
        dlai_thaw_stage(outer);
        if (!proceeds)
            return false;
        double residual = dlai_worst_residual(c, t->image, t->x, t->values, t->wanted, t->spare);
        if (call_prepares(c))
            return true;
        filter next = choose_filter(t, residual);
        replicate(c->comm, 0, RECORD(next));
        if (next.degree <= CONVERGED)
            return next.degree == CONVERGED;
        if (!call_proceeds(c, t->rounds / (t->rounds + 4.0)))
            return false;
        apply_filter(t, t->filters[t->rounds] = next);
    }
}

bool dlai_subspace_iteration(call *c, double scale, view a, iteration asked, double *values, view x) {
    RELEASE_ON_RETURN(c);
    int64_t n = a.rows.length, size = subspace_size(x.cols.length);
    iterator t = {c,
                  scale,
                  a,
                  x.cols.length,
                  reachable(asked.tolerance, a.type, n),
                  .values = dlai_call_scratch(c, size, sizeof(double))};
    t.x = view_scratch_on(c, a.grid, a.type, n, size);
    t.image = view_scratch(c, t.x, t.x.rows, t.x.cols);
    t.spare = view_scratch(c, t.x, t.x.rows, t.x.cols);
    t.other = view_scratch(c, t.x, t.x.rows, t.x.cols);
    find_ends(&t);
    t.start = x;
    for (bool again = true; again; t.first_round = t.rounds) {
        dlai_start_subspace(c, view_cols(x, 0, t.rounds ? t.wanted : asked.guesses), (uint64_t)t.rounds, t.x);
        if (!iterate(&t))
            return false;
        view found = view_cols(t.x, 0, t.wanted);
        again = asked.guesses > 0 && dlai_guesses_are_outgrown(c, t.start, found);
        view_copy(c, found, x);
    }
    if (call_runs(c))
        block_copy(block_of_doubles(t.values, t.wanted), block_of_doubles(values, t.wanted));
    return true;
}
