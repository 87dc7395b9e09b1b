/* Generalized problems whose B is singular, or nearly so. */
#include "checks.h"

static dense adjoint_times(dense x, dense y) {
    return dense_product(dense_op(DLA_CONJ_TRANS, x), y);
}

static dense between(dense x, dense a, dense y) {
    return adjoint_times(x, dense_product(a, y));
}

/* X is B-orthonormal, and its residuals vanish within the basis. */
static void check_within(dla_type type, dense a, dense b, dense basis, const double *values, dense x) {
    double size = dense_norm(basis) * dense_norm(x) * (double)a.rows;
    CHECK_BELOW(scaled_error(type, between(x, b, x), dense_identity(x.cols), size * dense_norm(b)),
                THRESHOLD);
    CHECK_BELOW(scaled_error(type, between(basis, a, x), between(basis, b, dense_weighted(x, values, 1)),
                             100 * size * dense_norm(a)),
                THRESHOLD);
}

TEST(eigen, overlap) {
    SWEEP (20) {
        dla_type type = draw_type();
        int64_t n = draw_size(40), rank = draw(0, n), kept, found;
        double *spectrum = case_memory(n, sizeof *spectrum), small = draw(0, 1) && rank > 0 ? 1e-4 : 0;
        for (int64_t i = 0; i < n; i++)
            spectrum[i] = i < rank ? 4 / (1 + (double)(i % 8)) : i % 2 ? small : -small;
        dense a = draw_awkward(type, n, n, true), b = with_spectrum(type, n, n, spectrum, true);
        dla_eigh_options options = {.triangle = draw_triangle(), .overlap_tolerance = 1e-3};
        dla_matrix *stored_a = place_triangle(type, a, options.triangle),
                   *stored_b = place_triangle(type, b, options.triangle);
        dla_matrix *whole = place_unset(type, n, n), *basis;
        OK(dla_orthogonalizer(stored_b, whole, &options, &kept));
        CHECK(kept == rank && dense_norm(dense_part(values_of(whole), 0, kept, n, n - kept)) == 0);
        OK(dla_matrix_view(whole, 0, 0, n, kept, &basis));
        dense columns = values_of(keep(basis));
        CHECK_BELOW(orthogonality(type, columns, dense_product(b, columns)), 8 * THRESHOLD);
        dense projected = between(columns, a, columns);
        request r =
            draw_request(type, reference_values(0, projected, projected), kept, 100 * dense_norm(a), 1);
        r.options.triangle = options.triangle;
        /* A subset that goes beyond the kept directions is cut short. */
        r.options.count += r.options.subset == DLA_SUBSET_INDEX && r.first + r.count == kept ? n - kept : 0;
        double *values = case_memory(n, sizeof *values);
        for (int again = 0; again < 2; again++) {
            dla_matrix *x = place_unset(type, n, r.count);
            r.options.overlap_tolerance = again ? 0 : options.overlap_tolerance;
            OK(again ? dla_eigh_projected(stored_a, basis, values, x, &r.options, &found)
                     : dla_eigh_generalized(DLA_FORM_AX_LBX, stored_a, stored_b, values, x, &r.options,
                                            &found));
            check_eigenvalues(&r, values, found);
            check_within(type, a, b, columns, values, values_of(x));
        }
    }
}

BRIEF_TEST(eigen, overlap_refusals) {
    dense steps = dense_identity(9);
    AT(steps, 4, 4) = 1e-12;
    dla_matrix *a = place(NULL, DLA_F64, dense_identity(9)), *b = place(NULL, DLA_F64, steps),
               *x = place(NULL, DLA_F64, steps);
    dla_eigh_options options = {.overlap_tolerance = 1e-8};
    double values[9];
    int64_t found;
    FAILS(dla_eigh_generalized(DLA_FORM_ABX_LX, a, b, values, x, &options, NULL), DLA_ERR_ARGUMENT,
          "DLA_FORM_AX_LBX");
    FAILS(dla_eigh_generalized(DLA_FORM_AX_LBX, a, b, values, place_unset(DLA_F64, 9, 7), &options, &found),
          DLA_ERR_ARGUMENT, "7 columns");
    CHECK(found == 8);
    FAILS(dla_eigh_projected(a, x, values, x, NULL, NULL), DLA_ERR_ARGUMENT, "overlaps");
    FAILS(dla_eigh_projected(a, place_unset(DLA_F64, 9, 2), values, x, NULL, NULL), DLA_ERR_NOT_FINITE,
          "of basis");
    FAILS(dla_eigh_projected(a, place_unset(DLA_F64, 9, 10), values, x, NULL, NULL), DLA_ERR_ARGUMENT,
          "basis");
    FAILS(dla_orthogonalizer(b, x, NULL, NULL), DLA_ERR_ARGUMENT, "kept");
    OK(dla_matrix_set(b, 4, 4, -1e-3));
    FAILS(dla_orthogonalizer(b, x, &options, &found), DLA_ERR_NOT_DEFINITE, "semidefinite");
    FAILS(dla_eigh_generalized(DLA_FORM_AX_LBX, a, b, values, x, &options, NULL), DLA_ERR_NOT_DEFINITE,
          "semidefinite");
    CHECK(dense_equal(values_of(x), steps));
    SURVIVES_ALLOCATION_FAILURES(dla_eigh_generalized(DLA_FORM_AX_LBX, a, x, values, x, &options, &found));
    CHECK(found == 8);
}
