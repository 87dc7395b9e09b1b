#include "support/systems.h"

/* Solves for the row sums, and checks the scaled residual. */
static dla_report solve_public(const char *name, dla_linsolve_options options, dla_status expected) {
    dla_matrix *a = read_public(name);
    dla_type type = dla_matrix_type(a);
    dense values = values_of(a);
    dense b = dense_product(values, dense_constant(values.cols, 1, 1));
    dla_matrix *x = lay(dla_world(), type, NULL, dense_constant(values.cols, 1, 0));
    dla_report report;
    dla_status status = dla_linsolve(a, lay(dla_world(), type, NULL, b), x, &options, &report);
    CHECK_THAT(status == expected, "%s: %s", name, status ? dla_error_message() : "no failure");
    if (status == DLA_OK)
        CHECK_BELOW(solve_residual(type, values, values_of(x), b), THRESHOLD);
    return report;
}

BRIEF_TEST(linsolve, public_matrices) {
    static const struct {
        const char *name;
        dla_method method;
        int64_t rank;
    } files[] = {{"collection/west0067.mtx", DLA_LU, 67},
                 {"collection/west0479.mtx", DLA_LU, 479},
                 {"collection/olm500.mtx", DLA_LU, 500},
                 {"collection/young1c.mtx", DLA_LU, 841},
                 {"collection/bcsstk01.mtx", DLA_CHOLESKY, 48},
                 {"collection/494_bus.mtx", DLA_CHOLESKY, 494},
                 {"collection/bcsstk13.mtx", DLA_CHOLESKY, 2003},
                 {"collection/mhd1280b.mtx", DLA_CHOLESKY, 1280},
                 {"collection/tumorAntiAngiogenesis_2.mtx", DLA_LDLT, 305},
                 {"collection/qc324_from_rb.mtx", DLA_LDLT, 324},
                 {"collection/ash219.mtx", DLA_QR, 85},
                 {"collection/illc1033.mtx", DLA_QR, 320},
                 {"collection/lp_e226.mtx", DLA_QR, 223}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        for (int mixed = 0; mixed <= (files[i].rank < 1000 && files[i].method != DLA_QR); mixed++) {
            dla_report report =
                solve_public(files[i].name, (dla_linsolve_options){.mixed_precision = mixed}, DLA_OK);
            CHECK_THAT(report.method == files[i].method && report.rank == files[i].rank &&
                           report.backward_error < 1e-14 && report.forward_error < 1e-3,
                       "%s: method %d, errors %g and %g", files[i].name, report.method, report.backward_error,
                       report.forward_error);
        }
    }
    static const char *const singular[] = {"collection/gent113.mtx", "collection/Ragusa16.mtx"};
    for (int i = 0; i < 2; i++) {
        solve_public(singular[i], (dla_linsolve_options){.mixed_precision = 1}, DLA_ERR_SINGULAR);
        CHECK(solve_public(singular[i], (dla_linsolve_options){.method = DLA_QR}, DLA_OK).rank ==
              (i ? 18 : 107));
    }
}
