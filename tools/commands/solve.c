#include "matrices.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>

static dla_matrix *row_sums(invocation *in, const dla_matrix *a) {
    dla_matrix *ones = new_matrix(in, dla_matrix_type(a), dla_matrix_cols(a), 1);
    dla_matrix *sums = new_matrix(in, dla_matrix_type(a), dla_matrix_rows(a), 1);
    if (sums && succeeded(in, dla_matrix_fill_constant(ones, 1)))
        succeeded(in, dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, ones, 0, sums));
    return sums;
}

static double norm_of(invocation *in, const dla_matrix *a) {
    double norm = NAN;
    succeeded(in, dla_norm(DLA_NORM_INF, a, &norm));
    return norm;
}

/* Overwrites b with the residual. */
static double backward_error(invocation *in, const dla_matrix *a, const dla_matrix *x, dla_matrix *b) {
    double scale = norm_of(in, b);
    scale += norm_of(in, a) * norm_of(in, x);
    succeeded(in, dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, a, x, 1, b));
    return scale == 0 ? 0 : norm_of(in, b) / scale;
}

static bool check_shapes(invocation *in, const dla_matrix *a, const dla_matrix *b) {
    int64_t n = dla_matrix_rows(a);
    if (dla_matrix_cols(a) != n)
        return give_up(in, EXIT_USAGE, "A is %" PRId64 " x %" PRId64 "; it must be square", n,
                       dla_matrix_cols(a));
    if (dla_matrix_rows(b) != n)
        return give_up(in, EXIT_USAGE, "B has %" PRId64 " rows, and A has %" PRId64, dla_matrix_rows(b), n);
    return true;
}

static void solve(invocation *in) {
    flag_choice(in, "method", (const char *const[]){"auto", "lu", NULL});
    dla_matrix *a = read_matrix(in, in->operands[0]);
    dla_matrix *b = in->operand_count > 1 ? read_matrix(in, in->operands[1]) : row_sums(in, a);
    if (!unify_types(in, &a, &b) || !check_shapes(in, a, b))
        return;
    dla_matrix *factored = copy_matrix(in, a, dla_matrix_type(a));
    dla_matrix *x = copy_matrix(in, b, dla_matrix_type(b));
    report_matrix(in, a);
    report_text(in, "method", "lu");
    dla_factors *lu = NULL;
    double start = dla_seconds();
    if (x && succeeded(in, dla_factor(factored, DLA_LU, NULL, &lu)) &&
        succeeded(in, dla_solve(lu, DLA_NO_TRANS, x, x))) {
        double n = (double)dla_matrix_rows(a);
        report_speed(in, a, start, 2 * n * n * (n / 3 + (double)dla_matrix_cols(b)));
        double error = backward_error(in, a, x, b);
        report_number(in, "backward_error", error);
        if (!isfinite(error))
            give_up(in, EXIT_NUMERICAL, "the solution is not finite");
        write_if_asked(in, "output", x);
    }
    dla_factors_destroy(lu);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "solve",
        "A [B]",
        "Solve A X = B. Without B, it is A times a vector of ones.",
        1,
        2,
        {{"output", 'o', "X", "write the solution to this file"}, {"method", 0, "NAME", "auto or lu"}},
        .run = solve};
    register_command(&c);
}
