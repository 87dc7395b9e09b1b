#include "support/exact.h"
#include "support/operands.h"
#include "support/peer.h"
#include "support/systems.h"
#include <lapacke.h>

/* The whole Q, as LAPACK reads it from gelqf's storage. */
static dense lapack_q(dense packed, const dla_factors *f, dla_type type) {
    int64_t steps = min64(packed.rows, packed.cols), n = packed.cols;
    void *tau = case_memory(steps, type_size(type));
    OK(dla_factors_unwrap(f, DLA_AS_LAPACK, NULL, tau));
    dla_matrix *scalars = lay(dla_world(), type, NULL, dense_constant(steps, 1, 0));
    OK(dla_matrix_scatter(scalars, DLA_ALL_RANKS, tau, steps));
    dense q = {n, n, dense_constant(n, n + 1, 0).entries}; /* OpenBLAS 0.3.21 reads one column beyond */
    EACH (q, i, j)
        AT(q, i, j) = i < steps ? AT(packed, i, j) : 0;
    CHECK(LAPACKE_zunglq(LAPACK_COL_MAJOR, (int)n, (int)n, (int)steps, q.entries, (int)max64(1, n),
                         values_of(scalars).entries) == 0);
    return q;
}

static void check_q(const dla_factors *f, dla_type type, dense q) {
    int64_t n = q.rows, count = draw(0, n);
    dla_matrix *rows = place(NULL, type, dense_constant(count, n, NAN));
    OK(dla_qr_form_q(f, rows));
    CHECK_CLOSE(type, values_of(rows), dense_part(q, 0, 0, count, n), n);
    bool left = draw(0, 1);
    dla_op op = draw_op();
    dense values = dense_random(type, left ? n : count, left ? count : n);
    dla_matrix *c = place(NULL, type, values);
    OK(dla_qr_apply_q(f, left ? DLA_LEFT : DLA_RIGHT, op, c));
    CHECK_CLOSE(type, values_of(c),
                left ? dense_product(dense_op(op, q), values) : dense_product(values, dense_op(op, q)), n);
}

TEST(qr, lq_factors) {
    SWEEP (40) {
        dla_type type = draw_type();
        int64_t m = draw_size(30), n = draw(0, 2) ? draw_size(30) : m;
        dense values = m == n ? dense_for(DLA_LU, 0, type, n) : dense_random(type, m, n);
        dla_matrix *a = place(NULL, type, values), *l;
        dla_factors *f = factored(a, DLA_LQ, 0), *loaded;
        dense q = lapack_q(values_of(a), f, type);
        OK(dla_factors_part(f, DLA_PART_LEFT, &l));
        CHECK_CLOSE(type, dense_product(values_of(keep(l)), dense_part(q, 0, 0, min64(m, n), n)), values, n);
        check_q(f, type, q);
        FAILS(dla_factors_part(f, DLA_PART_RIGHT, &l), DLA_ERR_ARGUMENT, "Q is not stored");
        if (m != n)
            continue;
        OK(dla_factors_save(f, temporary_path("factors")));
        OK(dla_factors_load(draw_grid(), temporary_path("factors"), NULL, &loaded));
        check_factors_solve(values, keep_factors(loaded), type, draw_op(), 3);
        dla_scalar phases[2];
        OK(dla_log_determinant(f, NULL, &phases[0]));
        OK(dla_log_determinant(factored(place(NULL, type, values), DLA_LU, 0), NULL, &phases[1]));
        CHECK_BELOW(cabs(phases[0] - phases[1]), 1e4 * epsilon_of(type));
    }
    dla_matrix *x = place(NULL, DLA_F64, dense_constant(3, 1, 1));
    FAILS(dla_solve(factored(place(NULL, DLA_F64, dense_constant(3, 3, 1)), DLA_LQ, 0), DLA_NO_TRANS, x, x),
          DLA_ERR_SINGULAR, "singular");
}

TEST(accuracy, lq_solves) {
    SWEEP (40) {
        int64_t shorter = draw(1, 15), longer = shorter + draw(1, 30);
        hard core = draw_core(draw_type(), GENERAL, shorter, longer, shorter);
        if (core.condition * epsilon_of(core.type) > 1e-4)
            continue;
        hard h = at_range_end(core, (int)draw(-1, 1));
        h.a = dense_rounded(h.type, dense_sum(h.shift > 0 ? 0x1p-4 : 1, h.a, 0, h.a)); /* so that L fits */
        h = draw(0, 2) ? h : hard_op(DLA_TRANS, h);
        dla_op op = draw_op();
        hard seen = hard_op(op, h);
        dense b = draw_right_hand_sides(seen, 2);
        dla_matrix *x = place(NULL, h.type, dense_constant(seen.a.cols, 2, NAN));
        OK(dla_solve(factored(place(NULL, h.type, h.a), DLA_LQ, 0), op, place(NULL, h.type, b), x));
        wide expected = exact_least_squares(wide_of(seen.a), wide_of(b));
        CHECK_AS_LAPACK(h, reported_error(values_of(x), expected),
                        reported_error(lapack_least_squares(seen, DLA_NO_TRANS, b, 0), expected),
                        h.condition);
    }
}
