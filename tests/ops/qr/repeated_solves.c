/* Wide and deficient factors take their second factorization only once. */
#include "core/settings.h"
#include "support/systems.h"

typedef struct deficient {
    dla_type type;
    int64_t rows, cols;
    dla_matrix *stored;
    dla_factors *factors;
} deficient;

/* A wide matrix for DLA_QR, and a square one of that rank for the pivoted methods. */
static deficient factor_deficient(dla_method method, int64_t n, int64_t rank) {
    deficient d = {draw_type(), method == DLA_QR ? rank : n, .cols = n};
    dense wide = dense_random(d.type, rank, n);
    for (int64_t i = 0; i < rank; i++)
        AT(wide, i, i) += 4 * sqrt((double)n);
    dense a = method == DLA_QR ? wide : dense_product(dense_op(DLA_CONJ_TRANS, wide), wide);
    d.stored = place(NULL, d.type, dense_rounded(d.type, a));
    OK(dla_factor(d.stored, method, &(dla_factor_options){.triangle = draw_triangle(), .tolerance = 1e-3},
                  &d.factors));
    CHECK(dla_factors_rank(keep_factors(d.factors)) == rank);
    return d;
}

/* Over all ranks, in a real type. */
static double flops_of_solve(deficient d, dla_op op, const dla_matrix *b, dla_matrix *x) {
    dla_counters cost;
    dla_counters_enable(1);
    dla_counters_reset();
    OK(dla_solve(d.factors, op, b, x));
    OK(dla_counters_get("dla_solve", &cost));
    dla_counters_enable(0);
    OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, &cost.flops, 1));
    return cost.flops / (type_is_complex(d.type) ? 4 : 1);
}

static const dla_method METHODS[] = {DLA_QR, DLA_QR_PIVOTED, DLA_CHOLESKY_PIVOTED};

/* Two sets of reflectors take 4 n^2 flops each, and n^2 for each column of a panel to form T. The
 * factorization takes over 300 n^2. */
TEST_ON(qr, later_solves_are_quadratic, 1, 4) {
    enum { N = 300, RANK = 280, PANEL = 4 };
    SWEEP (6) {
        dlai_tuning.reflector_panel = PANEL;
        deficient d = factor_deficient(METHODS[sweep_case % 3], N, RANK);
        int64_t first = draw(0, 2);
        for (int i = 0; i < 3; i++) {
            dla_op op = (dla_op)(DLA_NO_TRANS + (first + i) % 3);
            bool plain = op == DLA_NO_TRANS;
            dla_matrix *b = place(NULL, d.type, dense_random(d.type, plain ? d.rows : d.cols, 1));
            dla_matrix *x = place(NULL, d.type, dense_constant(plain ? d.cols : d.rows, 1, NAN));
            double flops = flops_of_solve(d, op, b, x), most = 2.0 * (2 * (4 + PANEL) + 2) * N * N;
            CHECK(i == 0 ? flops > 8 * most : flops < most);
            dense solution = values_of(x);
            OK(dla_matrix_fill_constant(x, 0));
            CHECK_BELOW(flops_of_solve(d, op, b, x), most);
            CHECK(dense_equal(values_of(x), solution));
        }
    }
}

static dla_status solve_or_leave(deficient d, const dla_matrix *b, dla_matrix *x, dense before) {
    dla_status status = dla_solve(d.factors, DLA_NO_TRANS, b, x);
    CHECK(status == DLA_OK || dense_equal(values_of(x), before));
    return status;
}

BRIEF_TEST(qr, first_solve_without_memory) {
    SWEEP (6) {
        deficient d = factor_deficient(METHODS[sweep_case % 3], 30, 17);
        dense before = dense_constant(d.cols, 2, 7);
        dla_matrix *b = place(NULL, d.type, dense_random(d.type, d.rows, 2)),
                   *x = place(NULL, d.type, before);
        fail_allocations_on((int)draw(0, world_size() - 1));
        SURVIVES_ALLOCATION_FAILURES(solve_or_leave(d, b, x, before));
        dense solution = values_of(x);
        OK(dla_solve(d.factors, DLA_NO_TRANS, b, x));
        CHECK(dense_equal(values_of(x), solution));
        OK(dla_matrix_fill_constant(d.stored, 1));
        FAILS(dla_solve(d.factors, DLA_NO_TRANS, b, x), DLA_ERR_STALE, "written");
    }
}
