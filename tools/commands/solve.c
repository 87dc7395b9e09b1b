#include "bands.h"
#include "factors.h"
#include "matrices.h"
#include "report.h"
#include "results.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHECKPOINT_SECONDS = 600 };

typedef enum choice { AUTO, LU, CHOLESKY, LDL, QR, BAND, MIXED } choice;

static const char *const choices[] = {"auto", "lu", "cholesky", "ldl", "qr", "band", "mixed", NULL};

typedef struct request {
    choice chosen;
    double interval;      /* between checkpoints */
    dla_factors *factors; /* that --factors has given */
    bool is_flat;         /* B has one dimension */
} request;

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

/* Factors of another matrix only cost time, since the report is A's. For least squares they are not used. */
static dla_status solve_given_factors(const dla_factors *factors, const dla_matrix *a, const dla_matrix *b,
                                      dla_matrix *x, dla_report *report) {
    bool is_square = dla_matrix_rows(a) == dla_matrix_cols(a);
    return dla_linsolve(a, b, x, &(dla_linsolve_options){.factors = is_square ? factors : NULL}, report);
}

static dla_status solve_once(invocation *in, const dla_linsolve_options *options, double interval,
                             const dla_matrix *a, const dla_matrix *b, dla_matrix *x, dla_report *report) {
    const char *path = flag_value(in, "checkpoint");
    if (!path)
        return dla_linsolve(a, b, x, options, report);
    stop_on_signal(in);
    return dla_linsolve_resumable(a, b, x, options, path, interval, &in->resumed_from, report);
}

/* A complex matrix that is not symmetric may still be Hermitian. */
static dla_status solve_by(invocation *in, choice chosen, double interval, const dla_matrix *a,
                           const dla_matrix *b, dla_matrix *x, dla_report *report) {
    static const dla_method asked[MIXED + 1] = {
        [LU] = DLA_LU, [CHOLESKY] = DLA_CHOLESKY, [LDL] = DLA_LDLT, [QR] = DLA_QR};
    dla_linsolve_options options = {.method = asked[chosen], .mixed_precision = chosen == MIXED};
    dla_status status = solve_once(in, &options, interval, a, b, x, report);
    if (chosen != LDL || status != DLA_ERR_ARGUMENT || !is_complex(dla_matrix_type(a)) ||
        asymmetry(in, "A", DLA_TRANS, a) == 0)
        return status;
    options.method = DLA_LDLH;
    return solve_once(in, &options, interval, a, b, x, report);
}

static double solve_operations(const dla_matrix *a, const dla_matrix *b) {
    return 2 * (double)dla_matrix_rows(a) * (double)dla_matrix_cols(a) * (double)dla_matrix_cols(b);
}

static double operations(const dla_report *report, const dla_matrix *a, const dla_matrix *b,
                         int64_t columns_done) {
    return is_band(a) ? band_operations(a, report->method, dla_matrix_cols(b))
                      : factor_operations(report->method, a, columns_done) + solve_operations(a, b);
}

static void report_accuracy(invocation *in, const dla_report *report, const dla_matrix *a) {
    static const char *const reasons[] = {[DLA_FALLBACK_RANGE] = "the entries do not fit single precision",
                                          [DLA_FALLBACK_NO_CONVERGENCE] =
                                              "refinement from the first factors did not converge",
                                          [DLA_FALLBACK_GROWTH] = "elimination was unstable"};
    report_text(in, "method", is_band(a) ? "band" : method_name(report->method));
    if (is_band(a))
        report_band(in, a, method_name(report->method));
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

static void solve_system(invocation *in, const request *r, const dla_matrix *a, const dla_matrix *b) {
    dla_matrix *x = new_matrix(in, dla_matrix_type(b), dla_matrix_cols(a), dla_matrix_cols(b));
    if (!x)
        return;
    report_matrix(in, a);
    dla_report report = {0};
    double start = dla_seconds();
    dla_status status = r->factors ? solve_given_factors(r->factors, a, b, x, &report)
                                   : solve_by(in, r->chosen, r->interval, a, b, x, &report);
    if (in->resumed_from > 0)
        report_count(in, "resumed_from_column", in->resumed_from);
    if (succeeded(in, status))
        report_speed(in, a, start,
                     r->factors ? solve_operations(a, b) : operations(&report, a, b, in->resumed_from));
    if (report.method)
        report_accuracy(in, &report, a);
    if (status == DLA_ERR_SINGULAR && r->chosen != QR && !r->factors && is_printer())
        fputs("dla: --method qr finds the shortest least-squares solution\n", stderr);
    if (write_or_print(in, "output", "solution", x, r->is_flat) && report.method &&
        !warn_of_rank(in, report.rank, a))
        warn_of_digits(in, trusted_digits(report.forward_error), "the solution", 1 / report.rcond);
}

/* Without A there is no residual, and so no report of errors. */
static void solve_by_factors_alone(invocation *in, request *r) {
    const dla_matrix *packed = dla_factors_matrix(r->factors);
    dla_matrix *b = read_right_side(in, in->operands[0], dla_matrix_rows(packed), &r->is_flat);
    dla_type type = common_type(dla_matrix_type(packed), dla_matrix_type(b));
    if (!b || !check_shapes(in, AUTO, packed, b))
        return;
    b = dla_matrix_type(b) == type ? b : copy_matrix(in, b, type);
    dla_matrix *x = new_matrix(in, type, dla_matrix_cols(packed), dla_matrix_cols(b));
    if (!x)
        return;
    report_matrix(in, packed);
    double start = dla_seconds();
    if (!succeeded(in, solve_with_factors(in, r->factors, b, x)))
        return;
    report_speed(in, x, start, solve_operations(packed, b));
    report_text(in, "method", method_name(dla_factors_method(r->factors)));
    report_text(in, "precision", is_single(dla_matrix_type(packed)) ? "single" : "double");
    if (write_or_print(in, "output", "solution", x, r->is_flat))
        warn_of_rank(in, dla_factors_rank(r->factors), packed);
}

static bool check_factors(invocation *in, const dla_factors *factors, const dla_matrix *a) {
    const dla_matrix *packed = dla_factors_matrix(factors);
    if (dla_matrix_rows(packed) != dla_matrix_rows(a) || dla_matrix_cols(packed) != dla_matrix_cols(a))
        return give_up(
            in, EXIT_USAGE,
            "A is %" PRId64 " x %" PRId64 ", and the factors are of a %" PRId64 " x %" PRId64 " matrix",
            dla_matrix_rows(a), dla_matrix_cols(a), dla_matrix_rows(packed), dla_matrix_cols(packed));
    return true;
}

static void solve_by_factors_and_matrix(invocation *in, request *r) {
    dla_matrix *a = read_matrix(in, in->operands[0]);
    dla_matrix *b = read_right_side(in, in->operands[1], dla_matrix_rows(a), &r->is_flat);
    dla_type type = common_type(dla_matrix_type(dla_factors_matrix(r->factors)), dla_matrix_type(b));
    if (b && dla_matrix_type(b) != type)
        b = copy_matrix(in, b, type);
    if (unify_types(in, &a, &b) && check_factors(in, r->factors, a) && check_shapes(in, AUTO, a, b))
        solve_system(in, r, a, b);
}

static void solve_afresh(invocation *in, request *r) {
    choice chosen = r->chosen;
    const char *path = in->operands[0];
    bool tries_band = chosen == BAND || (chosen == AUTO && !flag_value(in, "checkpoint"));
    dla_matrix *band = tries_band ? read_band(in, path, DLA_DEFAULT_TYPE, chosen == BAND) : NULL;
    if (band)
        warn(in, dla_file_warning());
    dla_matrix *a = band ? band : read_matrix(in, path);
    dla_matrix *b = in->operand_count > 1
                        ? read_right_side(in, in->operands[1], dla_matrix_rows(a), &r->is_flat)
                        : row_sums(in, a);
    if (dla_matrix_type(band) == DLA_F64 && is_complex(dla_matrix_type(b))) {
        dla_matrix_destroy(band);
        a = band = read_band(in, path, DLA_C128, true);
    }
    if (unify_types(in, &a, &b) && check_shapes(in, chosen, a, b) &&
        (chosen != BAND || band ||
         succeeded(in, dla_band_from_dense(a, DLA_NARROWEST, DLA_NARROWEST, &band))))
        solve_system(in, r, band ? band : a, b);
    dla_matrix_destroy(band);
}

static void solve(invocation *in) {
    request r = {.interval = checkpoint_interval(in)};
    r.chosen = (choice)flag_choice(in, "method");
    const char *saved = flag_value(in, "factors");
    if (saved && (flag_value(in, "method") || flag_value(in, "checkpoint")))
        give_up(in, EXIT_USAGE,
                "--factors leaves nothing to factor, so it takes no --method or --checkpoint");
    if (!saved)
        solve_afresh(in, &r);
    else if (in->exit_status == 0 &&
             succeeded(in, dla_factors_load(in->grid, saved, &in->layout, &r.factors)))
        (in->operand_count > 1 ? solve_by_factors_and_matrix : solve_by_factors_alone)(in, &r);
    dla_factors_destroy(r.factors);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "solve",
        "A [B]",
        "Solve A X = B, or by least squares. Without B, it is A times ones.",
        1,
        2,
        {{"output", 'o', "X", .help = "write the solution to this file"},
         {"method", 0, "NAME", "auto, lu, cholesky, ldl, qr, band, or mixed for single-precision factors",
          choices},
         {"factors", 0, "FILE", .help = "use those that dla factor has saved; a single operand is then B"},
         {"checkpoint", 0, "FILE", .help = "save the work in this file, and resume from it if it exists"},
         {"checkpoint-every", 0, "SECONDS", .help = "how often; every 600 by default"}},
        .results = {"output"},
        .run = solve};
    register_command(&c);
}
