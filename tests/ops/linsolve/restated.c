/* Least squares with a ridge, weights and constraints. */
#include "support/exact.h"
#include "support/operands.h"
#include "support/systems.h"
#include <lapacke.h>

typedef struct problem {
    dla_type type;
    dense a, b, weights, c, d; /* the last three may have no entries */
    double ridge;
} problem;

typedef struct outcome {
    dla_status status;
    dla_report report;
    dense x;
} outcome;

static outcome solve(problem p) {
    dla_linsolve_options options = {.ridge = p.ridge};
    if (p.weights.entries)
        options.weights = place_vector(draw(0, 1) ? DLA_F64 : p.type, p.weights);
    if (p.c.entries) {
        options.constraints = place(NULL, p.type, p.c);
        options.constraint_values = place(NULL, p.type, p.d);
    }
    dla_matrix *x = place(NULL, p.type, dense_constant(p.a.cols, p.b.cols, 5));
    outcome o = {0};
    o.status = dla_linsolve(place(NULL, p.type, p.a), place(NULL, p.type, p.b), x, &options, &o.report);
    o.x = values_of(x);
    return o;
}

/* [C; sqrt(W) A; sqrt(ridge) I], or the same of the right-hand sides. */
static wide stacked(problem p, bool sides) {
    dense top = sides ? p.d : p.c, middle = sides ? p.b : p.a;
    wide all = wide_of(dense_constant(top.rows + middle.rows + p.a.cols, middle.cols, 0));
    EACH (top, i, j)
        AT(all, i, j) = AT(top, i, j);
    EACH (middle, i, j)
        AT(all, top.rows + i, j) =
            AT(middle, i, j) * (p.weights.entries ? sqrtl(creal(AT(p.weights, i, 0))) : 1);
    for (int64_t j = 0; j < all.cols && !sides; j++)
        AT(all, top.rows + middle.rows + j, j) = sqrtl(p.ridge);
    return all;
}

/* By eliminating one unknown with each constraint, in long double. */
static wide exact(problem p) {
    wide a = stacked(p, false), b = stacked(p, true);
    int64_t count = p.c.rows, n = a.cols, *solved = case_memory(count, sizeof *solved);
    bool *is_solved = case_memory(n, sizeof *is_solved);
    for (int64_t k = 0; k < count; k++) {
        long double best = -1;
        for (int64_t j = 0; j < n; j++) {
            long double size = cabsl(AT(a, k, j)) / dense_norm(dense_part(p.a, 0, j, p.a.rows, 1));
            solved[k] = !is_solved[j] && size > best ? j : solved[k];
            best = is_solved[j] ? best : fmaxl(best, size);
        }
        is_solved[solved[k]] = true;
        for (int64_t i = 0; i < a.rows; i++) {
            long double _Complex factor = i == k ? 0 : AT(a, i, solved[k]) / AT(a, k, solved[k]);
            for (int64_t j = 0; j < n + b.cols; j++)
                *(j < n ? &AT(a, i, j) : &AT(b, i, j - n)) -=
                    factor * (j < n ? AT(a, k, j) : AT(b, k, j - n));
        }
    }
    for (int64_t k = 0; k < count; k++) /* these rows can always be met, so they no longer weigh */
        for (int64_t i = 0; i < a.rows; i++)
            AT(a, i, solved[k]) = i == k ? AT(a, k, solved[k]) : 0;
    wide free_part = wide_of(dense_constant(a.rows, n, 0)), rest = wide_of(dense_constant(a.rows, b.cols, 0));
    EACH (a, i, j)
        AT(free_part, i, j) = i >= count || is_solved[j] ? AT(a, i, j) : 0;
    EACH (b, i, j)
        AT(rest, i, j) = i >= count ? AT(b, i, j) : 0;
    wide x = exact_least_squares(free_part, rest), gap = wide_difference(b, wide_product(a, x));
    EACH (p.d, k, j)
        AT(x, solved[k], j) += AT(gap, k, j) / AT(a, k, solved[k]);
    return x;
}

static dense draw_weights(int64_t m) {
    dense weights = dense_constant(m, 1, 0);
    EACH (weights, i, j)
        AT(weights, i, j) = ldexp((double)draw(1, 7), (int)draw(-4, 4));
    return weights;
}

static void add_constraints(problem *p, int64_t count) {
    p->c = dense_random(p->type, count, p->a.cols);
    p->d = dense_random(p->type, count, p->b.cols);
}

TEST(linsolve, ridge_weights_and_constraints) {
    SWEEP (60) {
        problem p = {draw_type(), .ridge = draw(0, 1) ? ldexp(3, (int)draw(-6, 3)) : 0};
        int64_t n = draw_size(12), m = p.ridge > 0 ? draw(1, 30) : 2 * n + draw(1, 10);
        p.a = dense_random(p.type, m, n);
        p.b = dense_random(p.type, m, draw_size(3));
        /* A b that is all but orthogonal to A would be ill-conditioned. */
        p.b = dense_rounded(p.type, dense_sum(1, p.b, 1, dense_product(p.a, dense_constant(n, p.b.cols, 1))));
        if (draw(0, 1))
            p.weights = draw_weights(m);
        if (draw(0, 1))
            add_constraints(&p, draw(0, 5) ? draw(0, n / 2) : n);
        outcome o = solve(p);
        OK(o.status);
        double error = reported_error(o.x, exact(p));
        CHECK(error <= o.report.forward_error);
        CHECK_BELOW(error, (p.c.rows == n ? 1e4 : 300) * epsilon_of(p.type));
        CHECK_BELOW(o.report.forward_error, 1e8 * epsilon_of(p.type));
    }
}

static dense lapack_constrained(problem p) {
    int m = (int)p.a.rows, n = (int)p.a.cols, count = (int)p.c.rows;
    dense x = dense_constant(n, 1, NAN);
    LAPACKE_zgglse(LAPACK_COL_MAJOR, m, n, count, dense_op(DLA_NO_TRANS, p.a).entries, m,
                   dense_op(DLA_NO_TRANS, p.c).entries, count, dense_op(DLA_NO_TRANS, p.b).entries,
                   dense_op(DLA_NO_TRANS, p.d).entries, x.entries);
    return x;
}

static dense upside_down(dense a) {
    dense turned = dense_constant(a.rows, a.cols, 0);
    EACH (a, i, j)
        AT(turned, a.rows - 1 - i, j) = AT(a, i, j);
    return turned;
}

/* In two orders of the rows, since one may be lucky by a digit. */
static double lapack_error(problem p, wide expected) {
    double error = reported_error(lapack_constrained(p), expected);
    p.a = upside_down(p.a);
    p.b = upside_down(p.b);
    return fmax(error, reported_error(lapack_constrained(p), expected));
}

TEST(accuracy, restated_fits) {
    SWEEP (50) {
        int64_t n = draw(2, 12), m = n + draw(1, 30);
        hard h =
            with_units(draw_core(draw_type(), GENERAL, m, n, n), (grading)draw(LEVEL, UNLIKE_UNITS), 0, 15);
        if (h.condition * epsilon_of(h.type) > 1e-4)
            continue;
        problem p = {h.type, h.a, .b = draw_right_hand_sides(h, 1)};
        if (sweep_case % 3 == 0) {
            p.ridge = ldexp(1, (int)draw(-40, 10));
            p.weights = draw_weights(m);
        } else {
            add_constraints(&p, draw(1, n - 1));
            EACH (p.c, i, j)
                AT(p.c, i, j) *= ldexp(1, sweep_case % 3 == 1 ? h.col_exponents[j] : 0);
        }
        outcome o = solve(p);
        OK(o.status);
        wide expected = exact(p);
        double error = reported_error(o.x, expected);
        CHECK(error <= o.report.forward_error || o.report.forward_error >= 1);
        if (p.c.rows > 0 && !type_is_single(h.type))
            CHECK_AS_LAPACK(h, error, lapack_error(p, expected), h.condition);
    }
}

/* An intercept beside one column for each group is deficient, until the groups' effects must sum to zero. */
TEST(linsolve, constraints_and_rank) {
    SWEEP (8) {
        problem p = {draw_type(), dense_constant(12, 4, 0), .b = dense_constant(12, 1, 0)};
        for (int64_t i = 0; i < 12; i++) {
            AT(p.a, i, 0) = AT(p.a, i, 1 + i % 3) = 1;
            AT(p.b, i, 0) = (double)(1 + 3 * (i % 3));
        }
        p.c = (dense){2, 4, (dla_scalar[]){0, 0, 1, 3, 1, 3, 1, 3}};
        p.d = (dense){2, 1, (dla_scalar[]){3, 9}};
        outcome o = solve(p);
        OK(o.status);
        CHECK(o.report.rank == 4);
        CHECK_CLOSE(p.type, o.x, ((dense){4, 1, (dla_scalar[]){3, -2, 1, 4}}), 4);
        AT(p.d, 1, 0) = 9.5;
        o = solve(p);
        FAILS(o.status, DLA_ERR_SINGULAR, "contradict");
        CHECK(dense_equal(o.x, dense_constant(4, 1, 5)));
        p.c = (dense){1, 4, (dla_scalar[]){0, 1, -1, 0}};
        p.d = dense_constant(1, 1, -3);
        o = solve(p);
        OK(o.status);
        CHECK(o.report.rank == 3);
        CHECK_CLOSE(p.type, o.x, ((dense){4, 1, (dla_scalar[]){3, -2, 1, 4}}), 4);
    }
}

/* The heavy row is one of the others, or repeats the constraint. */
TEST(linsolve, constraints_keep_light_rows) {
    SWEEP (12) {
        int64_t n = draw(3, 10), m = 4 * n, heavy = draw(0, m - 1);
        problem p = {draw_type(), .weights = dense_constant(m, 1, 1)};
        dense x = dense_random(p.type, n, 1);
        p.a = dense_random(p.type, m, n);
        p.c = sweep_case % 2 ? dense_part(p.a, heavy, 0, 1, n) : dense_random(p.type, 1, n);
        p.b = dense_rounded(p.type, dense_product(p.a, x));
        p.d = dense_rounded(p.type, dense_product(p.c, x));
        AT(p.weights, heavy, 0) = pow(epsilon_of(p.type), -2);
        outcome o = solve(p);
        OK(o.status);
        CHECK(o.report.rank == n);
        CHECK_CLOSE(p.type, o.x, x, n);
    }
}

/* x is A^H b / ridge, to working precision. */
TEST(linsolve, huge_ridge) {
    SWEEP (8) {
        problem p = {draw_type(), .ridge = 0x1p80};
        p.a = dense_random(p.type, draw(5, 30), draw(5, 30));
        p.b = dense_random(p.type, p.a.rows, 1);
        outcome o = solve(p);
        OK(o.status);
        CHECK_CLOSE(p.type, dense_sum(p.ridge, o.x, 0, o.x),
                    dense_product(dense_op(DLA_CONJ_TRANS, p.a), p.b), p.a.rows);
    }
}

BRIEF_TEST(linsolve, restated_refusals) {
    problem p = {DLA_F64, dense_random(DLA_F64, 9, 3), dense_random(DLA_F64, 9, 1), .ridge = -1};
    FAILS(solve(p).status, DLA_ERR_ARGUMENT, "ridge");
    p.ridge = 1;
    p.weights = draw_weights(9);
    AT(p.weights, 4, 0) = -1;
    FAILS(solve(p).status, DLA_ERR_ARGUMENT, "weight 4");
    AT(p.weights, 4, 0) = NAN;
    FAILS(solve(p).status, DLA_ERR_NOT_FINITE, "weights");
    AT(p.weights, 4, 0) = 0;
    add_constraints(&p, 1);
    dla_matrix *a = place(NULL, DLA_F64, p.a), *b = place(NULL, DLA_F64, p.b),
               *x = place(NULL, DLA_F64, dense_constant(3, 1, 0));
    dla_linsolve_options options = {
        .ridge = 1, .weights = place_vector(DLA_F64, p.weights), .constraints = place(NULL, DLA_F64, p.c)};
    FAILS(dla_linsolve(a, b, x, &options, NULL), DLA_ERR_ARGUMENT, "go together");
    options.constraint_values = b;
    FAILS(dla_linsolve(a, b, x, &options, NULL), DLA_ERR_ARGUMENT, "constraint_values is 9 x 1");
    options.constraint_values = place(NULL, DLA_F64, p.d);
    SURVIVES_ALLOCATION_FAILURES(dla_linsolve(a, b, x, &options, NULL));
    CHECK_BELOW(reported_error(values_of(x), exact(p)), 1e-13);
}
