#include "support/exact.h"
#include "support/packed.h"
#include "support/systems.h"

typedef struct changing {
    dla_type type;
    dla_triangle part;
    dense a;
    dla_matrix *given;
    dla_factors *f;
} changing;

static changing start(dla_type type, dense a) {
    changing s = {type, draw_triangle(), .a = a};
    s.given = draw(0, 2) ? place(NULL, type, dense_triangle(a, s.part, NAN))
                         : place_packed(type, DLA_STRUCTURE_HERMITIAN, s.part, a);
    s.f = factored(s.given, DLA_CHOLESKY, s.part);
    return s;
}

static dense lower_factor(const changing *s) {
    dense stored = dense_triangle(values_of_any(dla_factors_matrix(s->f)), s->part, 0);
    return dense_op(s->part == DLA_LOWER ? DLA_NO_TRANS : DLA_CONJ_TRANS, stored);
}

static dense gram(dense x) {
    return dense_product(x, dense_op(DLA_CONJ_TRANS, x));
}

static dense without(dense a, int64_t first, int64_t count) {
    dense rest = dense_constant(a.rows - count, a.cols - count, 0);
    EACH (rest, i, j)
        AT(rest, i, j) = AT(a, i + (i >= first) * count, j + (j >= first) * count);
    return rest;
}

/* The new rows of L are random, with a diagonal that keeps it well conditioned. */
static void append(changing *s, int64_t count) {
    int64_t n = s->a.rows;
    dense l = dense_triangle(dense_random(s->type, n + count, n + count), DLA_LOWER, 0),
          old = lower_factor(s);
    EACH (l, i, j)
        AT(l, i, j) = i < n && j < n ? AT(old, i, j) : AT(l, i, j) + 8 * (i == j);
    dense grown = dense_rounded(s->type, gram(l)), columns = dense_part(grown, 0, n, n + count, count);
    EACH (s->a, i, j)
        AT(grown, i, j) = AT(s->a, i, j);
    EACH (columns, i, j)
        if (i >= n && (s->part == DLA_LOWER ? i - n < j : i - n > j))
            AT(columns, i, j) = NAN;
    OK(dla_cholesky_append(s->f, place(NULL, s->type, columns)));
    s->a = grown;
}

static void change(changing *s) {
    int64_t n = s->a.rows, first = draw(0, n), count = draw_size(draw(0, 5) ? 4 : 40), how = draw(0, 3);
    dense x = dense_random(s->type, n, count);
    if (how == 0) {
        OK(dla_cholesky_update(s->f, place(NULL, s->type, x)));
        s->a = dense_sum(1, s->a, 1, gram(x));
    } else if (how == 1) {
        x = dense_rounded(
            s->type, dense_sum(0.5 / sqrt((double)(n * count + 1)), dense_product(lower_factor(s), x), 0, x));
        OK(dla_cholesky_downdate(s->f, place(NULL, s->type, x)));
        s->a = dense_sum(1, s->a, -1, gram(x));
    } else if (how == 2) {
        append(s, count);
    } else {
        OK(dla_cholesky_remove(s->f, first, min64(count, n - first)));
        s->a = without(s->a, first, min64(count, n - first));
    }
}

TEST(cholesky, changes) {
    SWEEP (50) {
        dla_type type = draw_type();
        changing s = start(type, dense_definite(type, draw_size(draw(0, 9) ? 40 : 300 / world_size())));
        double scale = 0;
        for (int step = 0; step < 4; step++) {
            scale = fmax(scale, dense_norm(s.a));
            change(&s);
            dense l = lower_factor(&s);
            CHECK_BELOW(scaled_error(type, gram(l), s.a, fmax(scale, dense_norm(s.a))), THRESHOLD);
            for (int64_t i = 0; i < l.rows; i++)
                CHECK(creal(AT(l, i, i)) > 0 && cimag(AT(l, i, i)) == 0);
        }
        dla_factors *loaded;
        OK(dla_factors_save(s.f, temporary_path("factors")));
        OK(dla_factors_load(dla_world(), temporary_path("factors"), NULL, &loaded));
        check_factors_solve(gram(lower_factor(&s)), keep_factors(loaded), type, draw_op(), 1);
        CHECK(dla_factors_rank(s.f) == s.a.rows);
        if (!dla_packed_structure(s.given)) {
            dense stored = values_of(s.given);
            CHECK(dense_equal(stored, dense_triangle(stored, s.part, NAN)));
        }
    }
}

TEST(cholesky, refused_changes_keep_the_factors) {
    SWEEP (25) {
        dla_type type = draw_type();
        int64_t n = draw(1, 30), count = draw(1, draw(0, 3) ? 4 : 40);
        changing s = start(type, dense_definite(type, n));
        dense l = lower_factor(&s),
              x = dense_sum(0.01, dense_random(type, n, count), 0, dense_constant(n, count, 0));
        for (int64_t i = 0; i < n; i++)
            AT(x, i, count - 1) = 1.001 * AT(l, i, n / 2);
        FAILS(dla_cholesky_downdate(s.f, place(NULL, type, dense_rounded(type, x))), DLA_ERR_NOT_DEFINITE,
              "downdate");
        dense columns = dense_constant(n + 2, 2, 0);
        AT(columns, n, 0) = 1;
        FAILS(dla_cholesky_append(s.f, place(NULL, type, columns)), DLA_ERR_NOT_DEFINITE, "pivot");
        CHECK(dla_error_col() == n + 1);
        AT(columns, n + 1, 1) = NAN;
        FAILS(dla_cholesky_append(s.f, place(NULL, type, columns)), DLA_ERR_NOT_FINITE, "NaN");
        FAILS(dla_cholesky_update(s.f, place(NULL, type, dense_constant(n, 1, type_largest(type)))),
              DLA_ERR_RANGE, "overflows");
        FAILS(dla_cholesky_downdate(s.f, place(NULL, type, dense_constant(n, 1, type_largest(type)))),
              DLA_ERR_NOT_DEFINITE, "downdate");
        FAILS(dla_cholesky_update(s.f, place(NULL, type, columns)), DLA_ERR_ARGUMENT, "it must be");
        FAILS(dla_cholesky_remove(s.f, n, 1), DLA_ERR_ARGUMENT, "not among");
        CHECK(dense_equal(lower_factor(&s), l));
        check_factors_solve(s.a, s.f, type, DLA_NO_TRANS, 1);
        OK(dla_cholesky_update(s.f, place(NULL, type, dense_random(type, n, 1))));
        OK(dla_matrix_fill_identity(s.given));
        FAILS(dla_cholesky_remove(s.f, 0, 1), DLA_ERR_STALE, "written");
        FAILS(dla_cholesky_remove(factored(place(NULL, type, s.a), DLA_LU, 0), 0, 1), DLA_ERR_ARGUMENT,
              "DLA_CHOLESKY");
    }
}

/* The largest |a(i, j) - (L L^H)(i, j)| / sqrt(d(i, i) d(j, j)), which Cholesky keeps small in any units. */
static double error_in_units(dense l, wide a, wide d) {
    wide gap = wide_difference(wide_product(wide_of(l), wide_adjoint(wide_of(l))), a);
    double worst = 0;
    EACH (gap, i, j) {
        double error = (double)(cabsl(AT(gap, i, j)) / sqrtl(cabsl(AT(d, i, i)) * cabsl(AT(d, j, j))));
        worst = isnan(error) || error > worst ? error : worst;
    }
    return worst;
}

/* The downdate takes back an update in the rows' units, so it may leave the matrix nearly singular. */
TEST(accuracy, cholesky_changes) {
    SWEEP (40) {
        int64_t n = draw(2, 40), count = draw(1, 5);
        hard h =
            with_units(draw_core(draw_type(), DEFINITE, n, n, n), (grading)draw(LEVEL, UNLIKE_UNITS), 20, 20);
        if (h.condition * epsilon_of(h.type) > 1e-3)
            continue;
        changing s = start(h.type, h.a);
        double limit = 10 * sqrt((double)n) * epsilon_of(h.type);
        dense x = dense_random(h.type, n, count);
        EACH (x, i, j)
            AT(x, i, j) *= ldexp(1, ilogb(creal(AT(h.a, i, i))) / 2 - 2);
        dense minus_x = dense_sum(-1, x, 0, x);
        wide sum = wide_difference(wide_of(h.a), wide_product(wide_of(minus_x), wide_adjoint(wide_of(x))));
        OK(dla_cholesky_update(s.f, place(NULL, h.type, x)));
        CHECK_BELOW(error_in_units(lower_factor(&s), sum, sum), limit);
        OK(dla_cholesky_downdate(s.f, place(NULL, h.type, x)));
        CHECK_BELOW(error_in_units(lower_factor(&s), wide_of(h.a), sum), limit);
        s = start(h.type, dense_part(h.a, 0, 0, n - 1, n - 1));
        OK(dla_cholesky_append(s.f, place(NULL, h.type, dense_part(h.a, 0, n - 1, n, 1))));
        int64_t gone = draw(0, n - 1);
        OK(dla_cholesky_remove(s.f, gone, 1));
        wide rest = wide_of(without(h.a, gone, 1));
        CHECK_BELOW(error_in_units(lower_factor(&s), rest, rest), limit);
    }
}

BRIEF_TEST(cholesky, changes_without_memory) {
    SWEEP (4) {
        changing s = start(DLA_C128, dense_definite(DLA_C128, 12));
        dla_matrix *x = place(NULL, DLA_C128, dense_random(DLA_C128, 12, 5));
        dla_matrix *last = place(NULL, DLA_C128, dense_part(s.a, 0, 10, 12, 2));
        SURVIVES_ALLOCATION_FAILURES(dla_cholesky_update(s.f, x));
        SURVIVES_ALLOCATION_FAILURES(dla_cholesky_downdate(s.f, x));
        SURVIVES_ALLOCATION_FAILURES(dla_cholesky_remove(s.f, 10, 2));
        SURVIVES_ALLOCATION_FAILURES(dla_cholesky_append(s.f, last));
        check_factors_solve(s.a, s.f, DLA_C128, DLA_NO_TRANS, 1);
    }
}
