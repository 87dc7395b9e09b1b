#include "factors.h"
#include "matrices.h"
#include "report.h"

#include <math.h>

static const char *const choices[] = {"auto", "lu", "cholesky", "ldl", "qr", "pivoted-qr", "lq", NULL};

static bool fail_as_singular(invocation *in, const char *degree) {
    return give_up(in, EXIT_NUMERICAL,
                   "A is singular%s; dla solve can tell if its units are to blame, and --method pivoted-qr "
                   "gives factors for the shortest least-squares solution",
                   degree);
}

/* The rank test of QR's solve finds dependent columns, which its factorization passes over. */
static bool check_solvable(invocation *in, const dla_factors *factors, const dla_matrix *a) {
    dla_matrix *b = new_matrix(in, dla_matrix_type(a), dla_matrix_rows(a), 1);
    dla_matrix *x = new_matrix(in, dla_matrix_type(a), dla_matrix_cols(a), 1);
    dla_status status = x ? dla_solve(factors, DLA_NO_TRANS, b, x) : DLA_OK;
    return status == DLA_ERR_SINGULAR ? fail_as_singular(in, " to working precision") : succeeded(in, status);
}

/* dla solve --factors cannot tell how far they can be trusted, so this is the place to say it. */
static void judge(invocation *in, const factored *f, const dla_matrix *a) {
    int64_t rank = dla_factors_rank(f->factors), digits = trusted_digits(f->error);
    if (dla_factors_method(f->factors) == DLA_QR_PIVOTED)
        report_count(in, "rank", rank);
    if (warn_of_rank(in, rank, a) || !check_solvable(in, f->factors, a) ||
        dla_matrix_rows(a) < dla_matrix_cols(a))
        return;
    if (!isnan(f->rcond))
        report_number(in, "condition", 1 / f->rcond);
    report_count(in, "trusted_digits", digits);
    if (digits < FEW_DIGITS && f->rcond < epsilon_of(dla_matrix_type(a)))
        fail_as_singular(in, " to working precision");
    else
        warn_of_digits(in, digits, "a solution", 1 / f->rcond);
}

static void factor(invocation *in) {
    static const dla_method methods[] = {0, DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_QR, DLA_QR_PIVOTED, DLA_LQ};
    dla_method method = methods[flag_choice(in, "method")];
    dla_matrix *a = read_matrix(in, in->operands[0]);
    if (!check_input(in, "A", a))
        return;
    report_matrix(in, a);
    factored f = factor_matrix(in, a, method);
    if (f.status == DLA_ERR_SINGULAR)
        fail_as_singular(in, "");
    if (in->exit_status == 0) {
        method = dla_factors_method(f.factors);
        report_speed(in, a, dla_seconds() - f.seconds, factor_operations(method, a, 0));
        report_text(in, "method", method_name(method));
        judge(in, &f, a);
    }
    if (in->exit_status == 0 && flag_value(in, "output"))
        succeeded(in, dla_factors_save(f.factors, flag_value(in, "output")));
    dla_factors_destroy(f.factors);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {"factor",
                        "A",
                        "Factor A, for dla solve --factors.",
                        1,
                        1,
                        {{"output", 'o', "F", .help = "save the factors in this file"},
                         {"method", 0, "NAME", "auto, lu, cholesky, ldl, qr, pivoted-qr or lq", choices}},
                        .results = {"output"},
                        .saves_factors = true,
                        .run = factor};
    register_command(&c);
}
