#include "support/bands.h"
#include "support/listener.h"
#include "support/packed.h"
#include "support/systems.h"

static int multiply(void *context, const dla_matrix *x, dla_matrix *y) {
    return (int)dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, context, x, 0, y);
}

static double two_norm(dense column) {
    double norm = 0;
    EACH (column, i, j)
        norm = hypot(norm, cabs(AT(column, i, j)));
    return norm;
}

static double worst_residual(dense a, dense x, dense b) {
    dense r = dense_sum(1, b, -1, dense_product(a, x));
    double worst = 0;
    for (int64_t j = 0; j < b.cols; j++) {
        double size = two_norm(dense_part(r, 0, j, r.rows, 1));
        double share = size == 0 ? 0 : size / two_norm(dense_part(b, 0, j, b.rows, 1));
        worst = isnan(share) || share > worst ? share : worst;
    }
    return worst;
}

static dla_status iterate(bool definite, dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                          const dla_iterative_options *options, dla_iterative_report *report) {
    return draw(0, 1) ? (definite ? dla_cg : dla_gmres)(a, b, x, options, report)
                      : (definite ? dla_cg_operator : dla_gmres_operator)(multiply, a, b, x, options, report);
}

/* With a zero, a repeated and a tiny column, if there is room. */
static dense awkward_columns(dla_type type, int64_t n) {
    dense b = dense_random(type, n, draw_size(draw(0, 5) ? 6 : 40));
    for (int64_t i = 0; i < n && b.cols >= 4; i++) {
        AT(b, i, 0) = 0;
        AT(b, i, 2) = AT(b, i, 1);
        AT(b, i, 3) *= 0x1p-60;
    }
    return b;
}

static const dla_factors *nearby_factors(dla_type type, dense a, bool definite) {
    dla_method method = definite ? (dla_method)draw(DLA_CHOLESKY, DLA_CHOLESKY_PIVOTED)
                                 : (const dla_method[]){DLA_LU, DLA_QR, DLA_QR_PIVOTED, DLA_LQ}[draw(0, 3)];
    type = type_is_complex(type) ? (dla_type)draw(DLA_C64, DLA_C128) : (dla_type)draw(DLA_F32, DLA_F64);
    dense near = dense_rounded(type, dense_sum(1, a, 0.25, dense_identity(a.rows)));
    bool packed = method == DLA_CHOLESKY && draw(0, 1);
    return factored(packed ? place_packed(type, DLA_STRUCTURE_HERMITIAN, DLA_LOWER, near)
                           : place(NULL, type, near),
                    method, 0);
}

TEST(krylov, sweep) {
    SWEEP (40) {
        dla_type type = draw_type();
        bool definite = draw(0, 1);
        int64_t n = draw_size(30);
        dense values = dense_for(definite ? DLA_CHOLESKY : DLA_LU, 0, type, n), b = awkward_columns(type, n);
        dla_matrix *a = definite && draw(0, 1)
                            ? place_packed(type, DLA_STRUCTURE_HERMITIAN, draw_triangle(), values)
                            : place(NULL, type, values);
        dla_iterative_options options = {draw(0, 1) ? nearby_factors(type, values, definite) : NULL,
                                         .has_guess = draw(0, 3) == 0};
        options.tolerance = draw(0, 1) ? 0 : 1000 * epsilon_of(type);
        options.restart = options.preconditioner ? draw(0, 4) : 0;
        dla_matrix *rhs = place(NULL, type, b);
        dla_matrix *x =
            draw(0, 1) ? rhs : place(NULL, type, options.has_guess ? b : dense_constant(n, b.cols, NAN));
        dla_iterative_report report;
        OK(iterate(definite, a, rhs, x, &options, &report));
        double tolerance = options.tolerance > 0 ? options.tolerance : sqrt(2 * unit_roundoff(type));
        double residual = worst_residual(values, values_of(x), b);
        CHECK(report.residual <= tolerance);
        CHECK_BELOW((double)report.iterations, options.preconditioner ? 20 : 3 * (double)n + 1);
        CHECK_BELOW(fabs(residual - report.residual), 100 * epsilon_of(type));
    }
}

/* A change of rank r takes r + 1 products in all, however many columns share them. */
TEST(krylov, columns_share_their_space) {
    enum { N = 60, RANK = 12 };
    SWEEP (6) {
        bool definite = sweep_case % 2;
        dla_type type = sweep_case < 4 ? DLA_C128 : DLA_F64;
        dense u = dense_random(type, N, RANK);
        dense values = dense_sum(1, dense_identity(N), 1, dense_product(u, dense_op(DLA_CONJ_TRANS, u)));
        dla_iterative_report reports[2];
        for (int i = 0; i < 2; i++) {
            dla_matrix *x = place(NULL, type, dense_random(type, N, i ? RANK : 1));
            OK(iterate(definite, place(NULL, type, values), x, x, NULL, &reports[i]));
        }
        CHECK(reports[0].iterations >= 8 && reports[1].iterations == 2);
    }
}

/* A single column would need hundreds of iterations. */
BRIEF_TEST(krylov, shared_space_survives_ill_conditioning) {
    enum { N = 96 };
    dense values = dense_identity(N), b = dense_random(DLA_F64, N, 20);
    for (int64_t i = 0; i < N; i++)
        AT(values, i, i) = pow(1e6, (double)i / N);
    dla_matrix *x = place(NULL, DLA_F64, b);
    OK(dla_cg(place(NULL, DLA_F64, values), x, x,
              &(dla_iterative_options){.tolerance = 1e-6, .max_iterations = 50}, NULL));
    CHECK_BELOW(worst_residual(values, values_of(x), b), 1e-6);
}

/* The residuals of neighbouring unit vectors nearly depend on each other under a smooth kernel. Penalties at
 * the ends of a chain make mixed directions lose their curvature. */
TEST(krylov, hard_definite_systems) {
    enum { N = 60 };
    SWEEP (4) {
        bool smooth = sweep_case == 0;
        dense values = toeplitz(DLA_F64, N, -1, 2.1, -1).values;
        AT(values, 0, 0) = AT(values, N - 1, N - 1) = pow(10, 5 + 5 * (double)sweep_case);
        EACH (values, i, j)
            AT(values, i, j) =
                smooth ? exp(-(double)((i - j) * (i - j)) / 500) + 1e-6 * (i == j) : AT(values, i, j);
        dense b = smooth ? dense_part(dense_identity(N), 0, 0, N, 8) : dense_random(DLA_F64, N, 4);
        dla_matrix *x = place(NULL, DLA_F64, b);
        OK(dla_cg(place(NULL, DLA_F64, values), x, x, NULL, NULL));
        CHECK_BELOW(worst_residual(values, values_of(x), b), 2e-8);
    }
}

/* The Laplacian's band factors, real and in single precision, precondition a complex dense matrix. */
TEST(krylov, other_kinds_and_scales) {
    SWEEP (8) {
        int64_t n = draw(20, 60);
        band_sample laplacian = toeplitz(DLA_F32, n, -1, 2, -1);
        const dla_factors *f =
            factored(place_band(NULL, laplacian), (dla_method)draw(DLA_LU, DLA_CHOLESKY), 0);
        double scale = ldexp(1, (int)draw(-1, 1) * 600);
        dense values = dense_sum(scale, laplacian.values, 1e-3 * I * scale, dense_identity(n));
        dense b = dense_sum(ldexp(1, (int)draw(-300, 300)), dense_random(DLA_C128, n, 2), 0,
                            dense_constant(n, 2, 0));
        dla_matrix *x = place(NULL, DLA_C128, b);
        dla_iterative_report report;
        dla_matrix *a = draw(0, 1) ? place(NULL, DLA_C128, values)
                                   : place_band(NULL, (band_sample){DLA_C128, 1, 1, values});
        OK(iterate(false, a, x, x, &(dla_iterative_options){f, .tolerance = 1e-11}, &report));
        CHECK(report.iterations < 12);
        CHECK_BELOW(worst_residual(values, values_of(x), b), 1.1e-11);
    }
}

static int fail_on_last_rank(void *context, const dla_matrix *x, dla_matrix *y) {
    return multiply(context, x, y) + 7 * (world_rank() == world_size() - 1);
}

static int give_nan(void *context, const dla_matrix *x, dla_matrix *y) {
    (void)context, (void)x;
    return (int)dla_matrix_fill_constant(y, NAN);
}

static void check_failures(bool definite, dense values, dense b) {
    dla_matrix *a = place(NULL, DLA_F64, values), *rhs = place(NULL, DLA_F64, b),
               *x = place(NULL, DLA_F64, b);
    dla_iterative_report report;
    FAILS(iterate(definite, a, rhs, x, &(dla_iterative_options){.max_iterations = 3}, &report),
          DLA_ERR_NO_CONVERGENCE, "the most allowed");
    CHECK(report.iterations == 3 && report.residual <= 1);
    CHECK_BELOW(fabs(worst_residual(values, values_of(x), b) - report.residual), 1e-12);
    FAILS(iterate(definite, a, rhs, x, &(dla_iterative_options){.tolerance = 1e-30}, &report),
          DLA_ERR_NO_CONVERGENCE, "no longer falls");
    CHECK_BELOW(worst_residual(values, values_of(x), b), 1e-13);
    FAILS((definite ? dla_cg_operator : dla_gmres_operator)(fail_on_last_rank, a, rhs, x, NULL, NULL),
          DLA_ERR_CALLBACK, "returned 7");
    FAILS((definite ? dla_cg_operator : dla_gmres_operator)(give_nan, a, rhs, x, NULL, NULL), DLA_ERR_RANGE,
          "not finite");
    listener heard = {"iterate", .cancels_at = world_rank() == 0 ? 3 : 0};
    dla_set_progress(listen_to, &heard);
    FAILS(iterate(definite, a, rhs, x, NULL, NULL), DLA_ERR_CANCELLED, "cancelled");
    heard = (listener){.task = "iterate"};
    OK(iterate(definite, a, rhs, x, NULL, NULL));
    dla_set_progress(NULL, NULL);
    CHECK(heard.latest == 1 && heard.reports > 5);
}

BRIEF_TEST(krylov, failures) {
    enum { N = 24 };
    dense values = dense_definite(DLA_F64, N), b = dense_random(DLA_F64, N, 2);
    check_failures(false, values, b);
    check_failures(true, values, b);
    dla_matrix *rhs = place(NULL, DLA_F64, b), *x = place(NULL, DLA_F64, b),
               *a = place(NULL, DLA_F64, values);
    FAILS(dla_cg(place(NULL, DLA_F64, dense_sum(-1, values, 0, values)), rhs, x, NULL, NULL),
          DLA_ERR_NOT_DEFINITE, "definite");
    dla_iterative_report report;
    for (int entry = 0; entry < 2; entry++) {
        FAILS(dla_gmres(place(NULL, DLA_F64, dense_constant(N, N, entry)), rhs, x, NULL, &report),
              DLA_ERR_NO_CONVERGENCE, "no longer");
        CHECK(report.residual > 0.5 && report.residual <= 1 && isfinite(dense_norm(values_of(x))));
    }
    dla_iterative_options options = {factored(place(NULL, DLA_C128, values), DLA_LU, 0), .restart = 0};
    FAILS(dla_gmres(a, rhs, x, &options, NULL), DLA_ERR_ARGUMENT, "the system is real");
    options.preconditioner = factored(place(NULL, DLA_F64, dense_identity(3)), DLA_LU, 0);
    FAILS(dla_gmres(a, rhs, x, &options, NULL), DLA_ERR_ARGUMENT, "24 x 24");
    FAILS(dla_gmres_operator(NULL, NULL, rhs, x, NULL, NULL), DLA_ERR_ARGUMENT, "NULL");
    options.preconditioner = factored(place(NULL, DLA_F64, values), DLA_QR, 0);
    SURVIVES_ALLOCATION_FAILURES(dla_gmres(a, rhs, x, &options, &report));
    CHECK(report.iterations == 1);
    OK(dla_matrix_set(a, 3, 4, NAN));
    FAILS(dla_cg(a, rhs, x, NULL, NULL), DLA_ERR_NOT_FINITE, "(3, 4) of a");
}
