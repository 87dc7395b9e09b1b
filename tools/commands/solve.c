#include "bands.h"
#include "matrices.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHECKPOINT_SECONDS = 600 };

typedef enum choice { AUTO, LU, CHOLESKY, LDL, QR, BAND, MIXED } choice;

static const char *const choices[] = {"auto", "lu", "cholesky", "ldl", "qr", "band", "mixed", NULL};

/* With the multiple of n^3 / 3 operations that each takes on a square matrix. */
static const struct {
    const char *name;
    double cost;
} methods[] = {{"none", 0},
               [DLA_LU] = {"lu", 2},
               [DLA_CHOLESKY] = {"cholesky", 1},
               [DLA_LDLT] = {"ldl", 1},
               [DLA_LDLH] = {"ldl", 1},
               [DLA_QR] = {"qr", 4},
               [DLA_QR_PIVOTED] = {"pivoted qr", 4},
               [DLA_TRIANGULAR] = {"triangular", 0}};

static dla_matrix *row_sums(invocation *in, const dla_matrix *a) {
    dla_matrix *ones = new_matrix(in, dla_matrix_type(a), dla_matrix_cols(a), 1);
    dla_matrix *sums = new_matrix(in, dla_matrix_type(a), dla_matrix_rows(a), 1);
    if (sums && succeeded(in, dla_matrix_fill_constant(ones, 1)))
        succeeded(in, dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, ones, 0, sums));
    double largest;
    if (is_finite(in, sums) || !succeeded(in, dla_norm(DLA_NORM_MAX, a, &largest)))
        return sums;
    if (isfinite(largest))
        check_overflow(in, "A times ones", sums);
    give_up(in, EXIT_USAGE, "A has an entry that is not finite");
    return sums;
}

static bool check_shapes(invocation *in, choice chosen, const dla_matrix *a, const dla_matrix *b) {
    int64_t rows = dla_matrix_rows(a);
    if (dla_matrix_cols(a) != rows && chosen != AUTO && chosen != QR && chosen != MIXED)
        return give_up(in, EXIT_USAGE, "A is %" PRId64 " x %" PRId64 "; for --method %s it must be square",
                       rows, dla_matrix_cols(a), choices[chosen]);
    if (dla_matrix_rows(b) != rows)
        return give_up(in, EXIT_USAGE, "B has %" PRId64 " rows, and A has %" PRId64, dla_matrix_rows(b),
                       rows);
    return true;
}

/* A complex matrix that is not symmetric may still be Hermitian. */
static dla_status solve_by(invocation *in, choice chosen, double interval, const dla_matrix *a,
                           const dla_matrix *b, dla_matrix *x, dla_report *report) {
    static const dla_method asked[MIXED + 1] = {
        [LU] = DLA_LU, [CHOLESKY] = DLA_CHOLESKY, [LDL] = DLA_LDLT, [QR] = DLA_QR};
    dla_linsolve_options options = {.method = asked[chosen], .mixed_precision = chosen == MIXED};
    if (flag_value(in, "checkpoint")) {
        stop_on_signal();
        return dla_linsolve_resumable(a, b, x, &options, flag_value(in, "checkpoint"), interval,
                                      &in->resumed_from, report);
    }
    dla_status status = dla_linsolve(a, b, x, &options, report);
    if (chosen != LDL || status != DLA_ERR_ARGUMENT)
        return status;
    options.method = DLA_LDLH;
    return dla_linsolve(a, b, x, &options, report);
}

static double operations(const dla_report *report, const dla_matrix *a, const dla_matrix *b,
                         int64_t columns_done) {
    if (is_band(a))
        return band_operations(a, report->method, dla_matrix_cols(b));
    double shorter = fmin((double)dla_matrix_rows(a), (double)dla_matrix_cols(a));
    double longer = fmax((double)dla_matrix_rows(a), (double)dla_matrix_cols(a));
    double factoring =
        shorter * shorter * (methods[report->method].cost * shorter / 3 + 2 * (longer - shorter));
    return factoring * pow(1 - (double)columns_done / fmax(1, shorter), 3) +
           2 * shorter * longer * (double)dla_matrix_cols(b);
}

static void report_accuracy(invocation *in, const dla_report *report, const dla_matrix *a) {
    static const char *const reasons[] = {[DLA_FALLBACK_RANGE] = "the entries do not fit single precision",
                                          [DLA_FALLBACK_NO_CONVERGENCE] =
                                              "refinement from single precision did not converge",
                                          [DLA_FALLBACK_GROWTH] = "elimination was unstable"};
    report_text(in, "method", is_band(a) ? "band" : methods[report->method].name);
    if (is_band(a))
        report_band(in, a, methods[report->method].name);
    report_text(in, "precision", is_single(report->precision) ? "single" : "double");
    if (report->fallback)
        report_text(in, "fallback", reasons[report->fallback]);
    report_text(in, "equilibrated", report->equilibrated ? "yes" : "no");
    report_count(in, "refinements", report->refinements);
    if (report->method == DLA_QR || report->method == DLA_QR_PIVOTED)
        report_count(in, "rank", report->rank);
    report_number(in, "condition", 1 / report->rcond);
    report_number(in, "backward_error", report->backward_error);
    report_number(in, "forward_error", report->forward_error);
    report_count(in, "trusted_digits", trusted_digits(report->forward_error));
}

static void warn_if_doubtful(invocation *in, const dla_report *report, const dla_matrix *a) {
    char warning[160];
    if (report->rank < dla_matrix_rows(a) && report->rank < dla_matrix_cols(a))
        snprintf(warning, sizeof warning,
                 "A has rank %" PRId64 ", so this is the shortest of many least-squares solutions",
                 report->rank);
    else if (trusted_digits(report->forward_error) < FEW_DIGITS)
        snprintf(warning, sizeof warning,
                 "only %" PRId64
                 " digit(s) of the solution can be trusted; the condition number is about %.1e",
                 trusted_digits(report->forward_error), 1 / report->rcond);
    else
        return;
    warn(in, warning);
}

static double checkpoint_interval(invocation *in) {
    const char *text = flag_value(in, "checkpoint-every");
    if (!text)
        return CHECKPOINT_SECONDS;
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0))
        give_up(in, EXIT_USAGE, "--checkpoint-every is \"%s\"; it must be a number of seconds", text);
    if (!flag_value(in, "checkpoint"))
        give_up(in, EXIT_USAGE, "--checkpoint-every needs --checkpoint");
    return seconds;
}

static void solve_system(invocation *in, choice chosen, double interval, const dla_matrix *a,
                         const dla_matrix *b) {
    dla_matrix *x = new_matrix(in, dla_matrix_type(b), dla_matrix_cols(a), dla_matrix_cols(b));
    if (!x)
        return;
    report_matrix(in, a);
    dla_report report = {0};
    double start = dla_seconds();
    dla_status status = solve_by(in, chosen, interval, a, b, x, &report);
    if (in->resumed_from > 0)
        report_count(in, "resumed_from_column", in->resumed_from);
    if (succeeded(in, status))
        report_speed(in, a, start, operations(&report, a, b, in->resumed_from));
    if (report.method)
        report_accuracy(in, &report, a);
    if (status == DLA_ERR_SINGULAR && chosen != QR && is_printer())
        fputs("dla: --method qr finds the shortest least-squares solution\n", stderr);
    if (write_if_asked(in, "output", x))
        warn_if_doubtful(in, &report, a);
}

static void solve(invocation *in) {
    double interval = checkpoint_interval(in);
    choice chosen = (choice)flag_choice(in, "method", choices);
    const char *path = in->operands[0];
    bool tries_band = chosen == BAND || (chosen == AUTO && !flag_value(in, "checkpoint"));
    dla_matrix *band = tries_band ? read_band(in, path, DLA_DEFAULT_TYPE, chosen == BAND) : NULL;
    if (band)
        warn(in, dla_file_warning());
    dla_matrix *a = band ? band : read_matrix(in, path);
    dla_matrix *b = in->operand_count > 1 ? read_matrix(in, in->operands[1]) : row_sums(in, a);
    if (dla_matrix_type(band) == DLA_F64 &&
        (dla_matrix_type(b) == DLA_C64 || dla_matrix_type(b) == DLA_C128)) {
        dla_matrix_destroy(band);
        a = band = read_band(in, path, DLA_C128, true);
    }
    if (unify_types(in, &a, &b) && check_shapes(in, chosen, a, b) &&
        (chosen != BAND || band ||
         succeeded(in, dla_band_from_dense(a, DLA_NARROWEST, DLA_NARROWEST, &band))))
        solve_system(in, chosen, interval, band ? band : a, b);
    dla_matrix_destroy(band);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "solve",
        "A [B]",
        "Solve A X = B, or by least squares. Without B, it is A times ones.",
        1,
        2,
        {{"output", 'o', "X", "write the solution to this file"},
         {"method", 0, "NAME", "auto, lu, cholesky, ldl, qr, band, or mixed precision"},
         {"checkpoint", 0, "FILE", "save the work in this file, and resume from it if it exists"},
         {"checkpoint-every", 0, "SECONDS", "how often; every 600 by default"}},
        .results = {"output"},
        .run = solve};
    register_command(&c);
}
