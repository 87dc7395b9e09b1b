/* Scaling and squaring, as in Al-Mohy and Higham (SIAM J. Matrix Anal. Appl. 31(3), 2009): exp(A) is r(A /
 * 2^s)^(2^s) for a Padé approximant r = (V - U)^-1 (V + U), where V is even and U is odd.
 *
 * A is balanced, which suits the pivots, but s must serve the given units too, and may then be far larger
 * than the eigenvalues need. So a 1 stays apart from its diagonal entry while it would swamp the rest. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/functions/triangular.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

/* The degrees, and the sizes up to which their backward error is below the rounding of a double. */
enum { LOW_DEGREE = 7, HIGH_DEGREE = 13 };
static const double LOW_REACH = 0.95, HIGH_REACH = 4.25;

typedef struct exponential {
    call *c;
    view a, powers[3], odd, spare; /* A^2, A^4 and A^6 */
    dla_factors *divider;
    schur_form units; /* of the balancing */
    double *ones;     /* 1 where it is apart from the diagonal entry, else 0 */
    double *sums;     /* room */
    block diagonal;   /* of a triangular A; else it has no rows */
    block entries;    /* room for a diagonal */
    int degree, squarings;
} exponential;

/* In the given units, by rows. */
static double given_norm(const exponential *e, view v) {
    double *sums = e->sums;
    dlai_tally(e->c, TALLY_ROW_SUMS, v, (weighting){e->units.scales[1], e->units.scales[0]}, sums,
               sums + v.rows.length);
    return fmin(dlai_largest_of(sums, v.rows.length), type_largest(DLA_F64));
}

/* A step. The powers are there once `counts` says so. */
static void halve(exponential *e, int times, int counts) {
    e->squarings += times;
    dlai_scale_by_power(e->c, region_all(), e->a, -times);
    for (int i = 0; i < counts; i++)
        dlai_scale_by_power(e->c, region_all(), e->powers[i], -2 * (i + 1) * times);
}

/* A step, until no entry has a larger exponent. */
static void halve_below(exponential *e, int exponent) {
    double largest = call_runs(e->c) ? dlai_largest_part(e->c, region_all(), e->a) : 0;
    halve(e, largest > 0 ? (int)max64(0, ilogb(largest) - exponent) : 0, 0);
}

/* Cancellation can make the powers small while their rounding errors are not. So the error's first term is
 * bounded through |A| too, and this returns how many more halvings that asks for. */
static int halvings_for_rounding(const exponential *e, int degree) {
    int64_t n = e->a.rows.length;
    double *x = e->sums, *y = x + n, excess = -log2(unit_roundoff(e->a.type));
    dlai_block_fill(block_of_doubles(x, n), 1);
    for (int k = 0; k <= 2 * degree; k++) {
        dlai_tally(e->c, TALLY_ROW_SUMS, e->a, (weighting){NULL, x}, y, y + n);
        double growth = dlai_normalize(comm_alone(), y, n);
        if (growth == 0)
            return 0;
        block_copy(block_of_doubles(y, n), block_of_doubles(x, n));
        if (k > 0) /* the coefficient is (m!)^2 / ((2m)! (2m + 1)!) */
            excess += log2(growth) + (k <= degree ? log2(k) : -log2(k)) - log2(k + 1);
    }
    return (int)fmax(0, ceil(excess / (2 * degree)));
}

/* The scales have a limit. */
static bool may_be_unbalanced(const exponential *e) {
    return e->units.is_scaled &&
           fmax(dlai_largest_of(e->units.scales[0], e->units.n),
                dlai_largest_of(e->units.scales[1], e->units.n)) >= largest_scale(e->a.type);
}

/* A step. A matrix whose powers are much smaller than its norm's needs fewer squarings. */
static void choose_scaling(exponential *e) {
    call *c = e->c;
    halve_below(e, (type_is_single(e->a.type) ? 19 : 100) - ilogb((double)e->a.rows.length + 1));
    if (may_be_unbalanced(e)) /* then the columns' diagonal entries must be their pivots */
        halve_below(e, -2 - ilogb((double)e->a.rows.length));
    for (int i = 0; i < 3; i++)
        dlai_gemm(c, 1, i ? e->powers[i - 1] : e->a, i ? e->powers[0] : e->a, 0, e->powers[i]);
    e->degree = HIGH_DEGREE;
    if (call_prepares(c))
        return;
    double size = fmax(pow(given_norm(e, e->powers[1]), 1.0 / 4), pow(given_norm(e, e->powers[2]), 1.0 / 6));
    size = largest_of_all(c->comm, size);
    if (size <= LOW_REACH && largest_of_all(c->comm, halvings_for_rounding(e, LOW_DEGREE)) == 0) {
        e->degree = LOW_DEGREE;
        return;
    }
    halve(e, size > HIGH_REACH ? ilogb(size / HIGH_REACH) + 1 : 0, 3);
    halve(e, (int)largest_of_all(c->comm, halvings_for_rounding(e, HIGH_DEGREE)), 3);
}

/* A step: the sum of b[2 k] A^(2 k). It may replace A^4. */
static void even_polynomial(const exponential *e, const double *b, view sum) {
    for (int i = 0; i < 3 && e->degree == HIGH_DEGREE; i++)
        view_add(e->c, b[8 + 2 * i], e->powers[i], i > 0, e->spare);
    view_add(e->c, b[4], e->powers[1], 0, sum);
    view_add(e->c, b[2], e->powers[0], 1, sum);
    view_add(e->c, b[6], e->powers[2], 1, sum);
    dlai_shift_diagonal(e->c, sum, b[0], NULL);
    if (e->degree == HIGH_DEGREE)
        dlai_gemm(e->c, 1, e->powers[2], e->spare, 1, sum);
}

/* A step: r - I = 2 (V - U)^-1 U, in the spare matrix. */
static void approximate(const exponential *e) {
    double b[HIGH_DEGREE + 1] = {1};
    for (int k = 1; k <= e->degree; k++)
        b[k] = b[k - 1] * (e->degree - k + 1) / (k * (2 * e->degree - k + 1));
    even_polynomial(e, b + 1, e->odd);
    even_polynomial(e, b, e->powers[1]);
    dlai_gemm(e->c, 2, e->a, e->odd, 0, e->spare);
    view_add(e->c, -0.5, e->spare, 1, e->powers[1]);
    dlai_divide(e->c, e->divider, e->spare);
    if (call_runs(e->c))
        dlai_block_fill(block_of_doubles(e->ones, e->a.rows.length), 1);
}

/* Adds the ones to the diagonal entries that have grown, or to all. Returns whether any are still apart. */
static bool absorb_ones(const exponential *e, view x, bool all) {
    int64_t n = x.rows.length;
    if (dlai_largest_of(e->ones, n) == 0)
        return false;
    gather_diagonal(e->c, x, e->entries);
    for (int64_t i = 0; i < n; i++) {
        e->sums[i] = all || scalar_size(dlai_block_get(e->entries, i, 0)) > 0.5 ? e->ones[i] : 0;
        e->ones[i] -= e->sums[i];
    }
    dlai_shift_diagonal(e->c, x, 0, e->sums);
    return dlai_largest_of(e->ones, n) > 0;
}

/* A triangle's diagonal is known at every stage, which keeps the digits of a stiff problem's small entries.
 */
static void restore_diagonal(const exponential *e, view x, int squarings_left) {
    block entries;
    for (span run = {0};
         call_runs(e->c) && e->diagonal.rows > 0 && dlai_next_diagonal_run(x, &run, &entries);)
        for (int64_t i = run.start; i < run.end; i++)
            if (e->ones[i] == 0)
                dlai_block_set(entries, i - run.start, 0,
                               cexp(dlai_block_get(e->diagonal, i, 0) * ldexp(1, -squarings_left)));
}

/* A step: (D + X)^2 = D + (D X + X D + X^2), where D has the ones that are apart. */
static void square(const exponential *e, view x, int squarings_left, view result) {
    bool apart = call_runs(e->c) && absorb_ones(e, x, false);
    restore_diagonal(e, x, squarings_left);
    if (apart) {
        dlai_weigh(x, (weighting){e->ones, NULL}, false, result);
        dlai_weigh(x, (weighting){NULL, e->ones}, true, result);
    }
    dlai_gemm(e->c, 1, x, x, apart, result);
}

/* A step. A lower triangle is transposed, so that the solve keeps its zeros. Returns whether it was. */
static bool load(exponential *e, view a) {
    int32_t has_entries[2] = {true, true};
    if (call_runs(e->c)) {
        for (int lower = 0; lower < 2; lower++)
            has_entries[lower] = has_outlier(region_strict(lower), a, 1, 0);
        max_across(e->c->comm, block_of_indices(has_entries, 2));
        e->diagonal.rows = has_entries[0] && has_entries[1] ? 0 : e->diagonal.rows;
    }
    a = has_entries[0] ? a : view_transpose(a);
    view_copy(e->c, a, e->a);
    if (call_runs(e->c) && e->diagonal.rows > 0)
        gather_diagonal(e->c, e->a, e->diagonal);
    halve_below(e, type_is_single(a.type) ? 100 : 600);
    e->units.exponents[0] = e->squarings;
    dlai_balance_by_scaling(&e->units, a, (view){0});
    return !has_entries[0];
}

static void unbalance(const exponential *e, view x) {
    if (call_runs(e->c) && e->units.is_scaled)
        dlai_weigh(x, (weighting){e->units.scales[1], e->units.scales[0]}, false, x);
}

/* Balancing would have raised the entries that the first halvings have flushed. Fails alike on all ranks. */
static bool check_span(const exponential *e, view a) {
    double least = ldexp(type_smallest(a.type), e->units.exponents[0]);
    if (call_prepares(e->c) || !e->units.is_scaled || e->units.exponents[0] == 0 ||
        largest_of_all(e->c->comm, has_outlier(region_all(), a, least, INFINITY)) == 0)
        return true;
    return dlai_fail(&e->c->failure, DLA_ERR_RANGE,
                     "a's entries span more than %s can hold while it is scaled", type_name(a.type));
}

/* A step. */
static void exponentiate(exponential *e, view a, const dla_matrix *result) {
    call *c = e->c;
    bool transposed = load(e, a);
    if (!check_span(e, a))
        return;
    choose_scaling(e);
    double products = 8 + e->squarings;
    if (!call_begins_stage(c, 1) || !call_proceeds(c, 3 / products))
        return;
    approximate(e);
    view x[] = {e->spare, e->odd};
    int k = 0;
    for (; k < (call_runs(c) ? e->squarings : 1) && call_proceeds(c, (8 + k) / products); k++) {
        if (k == e->squarings - 1) /* the result may be in range only in the given units */
            unbalance(e, x[k % 2]);
        square(e, x[k % 2], e->squarings - k, x[!(k % 2)]);
    }
    view power = x[k % 2];
    if (call_runs(c))
        absorb_ones(e, power, true);
    restore_diagonal(e, power, 0);
    if (e->squarings == 0)
        unbalance(e, power);
    dlai_deliver(c, "the exponential", transposed ? view_transpose(power) : power, result);
}

dla_status dla_expm(const dla_matrix *a, dla_matrix *x) {
    call c;
    if (!dlai_begin_function(&c, __func__, "expm", a, x))
        return call_refuse(&c);
    int64_t n = a->view.rows.length;
    exponential e = {&c, .diagonal = block_scratch(&c, a->view.type, n, 1)};
    view *matrices[] = {&e.a, &e.powers[0], &e.powers[1], &e.powers[2], &e.odd, &e.spare};
    for (int i = 0; i < 6; i++)
        *matrices[i] = view_scratch_on(&c, a->view.grid, a->view.type, n, n);
    e.divider = dlai_divider_plan(&c, e.powers[1]);
    e.entries = block_scratch(&c, a->view.type, n, 1);
    e.sums = dlai_call_scratch(&c, 3 * n, sizeof *e.sums);
    e.units = (schur_form){&c, n, .a = e.a};
    double **lists[] = {&e.ones, &e.units.scales[0], &e.units.scales[1]};
    for (int i = 0; i < 3; i++)
        *lists[i] = dlai_call_scratch(&c, n, sizeof(double));
    while (dlai_next_pass(&c))
        exponentiate(&e, a->view, x);
    return call_end_stages(&c);
}
