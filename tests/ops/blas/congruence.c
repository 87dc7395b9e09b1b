#include "support/spectra.h"

static void check_hermitian_result(dla_type type, const dla_matrix *c, dense expected, double scale) {
    dense got = values_of(c);
    CHECK(dense_equal(got, dense_op(DLA_CONJ_TRANS, got)));
    CHECK_BELOW(scaled_error(type, got, expected, scale), THRESHOLD);
}

TEST(blas, congruence) {
    SWEEP (24) {
        dla_type type = draw_type();
        int64_t n = draw_size(40), order = draw(0, 2) ? draw_size(40) : n;
        dla_triangle part = draw_triangle();
        dla_op op = draw(0, 1) ? DLA_NO_TRANS : DLA_CONJ_TRANS;
        dense a = draw_awkward(type, n, n, true), x = dense_random(type, order, n),
              xh = dense_op(DLA_CONJ_TRANS, x);
        dla_matrix *stored = place(NULL, type, dense_triangle(a, part, NAN)),
                   *c = order == n ? stored : place_unset(type, order, order);
        OK(dla_congruence(part, op, stored, place(NULL, type, op == DLA_NO_TRANS ? x : xh), c));
        check_hermitian_result(type, c, dense_product(x, dense_product(a, xh)),
                               dense_norm(x) * dense_norm(a) * dense_norm(xh));
    }
}

TEST(blas, density) {
    SWEEP (24) {
        dla_type type = draw_type();
        int64_t n = draw_size(40), cols = draw_size(40), count = draw(0, cols);
        dense x = dense_random(type, n, cols), used = dense_part(x, 0, 0, n, count),
              adjoint = dense_op(DLA_CONJ_TRANS, used);
        double *weights = case_memory(count, sizeof *weights);
        for (int64_t i = 0; i < count; i++)
            weights[i] = (double)draw(-4, 4) / 4;
        for (int64_t i = n * count; i < n * cols; i++)
            x.entries[i] = NAN;
        dla_matrix *c = place_unset(type, n, n);
        OK(dla_density(place(NULL, type, x), count, weights, c));
        check_hermitian_result(type, c, dense_product(dense_weighted(used, weights, 1), adjoint),
                               dense_norm(used) * dense_norm(adjoint));
    }
}

BRIEF_TEST(blas, congruence_refusals) {
    dla_matrix *a = place(NULL, DLA_C64, dense_identity(3)),
               *x = place(NULL, DLA_C64, dense_constant(3, 2, 1));
    FAILS(dla_congruence(DLA_LOWER, DLA_TRANS, a, x, a), DLA_ERR_ARGUMENT, "DLA_CONJ_TRANS");
    FAILS(dla_congruence(DLA_LOWER, DLA_NO_TRANS, a, x, a), DLA_ERR_ARGUMENT, "x is");
    FAILS(dla_congruence(DLA_LOWER, DLA_CONJ_TRANS, a, x, a), DLA_ERR_ARGUMENT, "c is");
    FAILS(dla_congruence(DLA_LOWER, DLA_NO_TRANS, a, a, a), DLA_ERR_ARGUMENT, "overlaps");
    FAILS(dla_density(x, 3, (double[3]){0}, a), DLA_ERR_ARGUMENT, "2 columns");
    FAILS(dla_density(x, 2, NULL, a), DLA_ERR_ARGUMENT, "weights");
    FAILS(dla_density(x, 2, (double[]){1, 1e300}, a), DLA_ERR_ARGUMENT, "not finite");
    if (world_size() > 1)
        FAILS(dla_density(x, 2, (double[]){1, world_rank()}, a), DLA_ERR_ARGUMENT, "weights");
    CHECK(dense_equal(values_of(a), dense_identity(3)));
}
