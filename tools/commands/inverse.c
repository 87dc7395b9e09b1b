#include "factors.h"
#include "matrices.h"
#include "report.h"
#include "results.h"

#include <math.h>

typedef struct verdict {
    dla_method method;
    double rcond, error;
} verdict;

/* Where plain factors leave few digits, equilibration and refinement may still find them. */
static verdict invert(invocation *in, const dla_matrix *a, dla_matrix *x) {
    factored f = factor_matrix(in, x, 0);
    verdict v = {dla_factors_method(f.factors), f.rcond,
                 fmax(f.error, epsilon_of(dla_matrix_type(a)) / f.rcond)};
    bool is_sound = trusted_digits(v.error) >= FEW_DIGITS;
    if (in->exit_status == 0 && is_sound)
        succeeded(in, dla_inverse(f.factors, x));
    dla_factors_destroy(f.factors);
    dla_report report;
    if (in->exit_status == 0 && !is_sound && succeeded(in, dla_matrix_fill_identity(x)) &&
        succeeded(in, dla_linsolve(a, x, x, NULL, &report)))
        v = (verdict){report.method, report.rcond, report.forward_error};
    return v;
}

static void inverse(invocation *in) {
    dla_matrix *a = read_matrix(in, in->operands[0]);
    if (!check_input(in, "A", a) || !check_square(in, "A", a))
        return;
    report_matrix(in, a);
    dla_matrix *x = copy_matrix(in, a, dla_matrix_type(a));
    double start = dla_seconds();
    verdict v = invert(in, a, x);
    if (in->exit_status != 0)
        return;
    report_speed(in, a, start, 3 * factor_operations(v.method, a, 0));
    report_text(in, "method", method_name(v.method));
    report_number(in, "condition", 1 / v.rcond);
    report_count(in, "trusted_digits", trusted_digits(v.error));
    if (write_or_print(in, "output", "inverse", x, false))
        warn_of_digits(in, trusted_digits(v.error), "the inverse", 1 / v.rcond);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {"inverse",
                        "A",
                        "Compute the inverse of A.",
                        1,
                        1,
                        {{"output", 'o', "X", .help = "write the inverse to this file"}},
                        .results = {"output"},
                        .run = inverse};
    register_command(&c);
}
