#include "bands.h"
#include "factors.h"
#include "matrices.h"
#include "report.h"
#include "spectra.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { LOWER, UPPER };

static void find_bandwidths(invocation *in, const dla_matrix *a, int64_t widths[2]) {
    widths[LOWER] = is_band(a) ? dla_band_lower(a) : 0;
    widths[UPPER] = is_band(a) ? dla_band_upper(a) : 0;
    dla_local own;
    if (is_band(a) || !succeeded(in, dla_matrix_local(a, &own)))
        return;
    dla_type type = dla_matrix_type(a);
    int64_t parts = is_complex(type) ? 2 : 1;
    for (int64_t j = 0; j < own.cols; j++) {
        int64_t first = 0, end = parts * own.rows, column = parts * j * own.ld;
        while (first < end && get_part(type, own.data, column + first) == 0)
            first++;
        while (first < end && get_part(type, own.data, column + end - 1) == 0)
            end--;
        if (first == end)
            continue;
        int64_t above = dla_matrix_global_col(a, j) - dla_matrix_global_row(a, first / parts);
        int64_t below = dla_matrix_global_row(a, (end - 1) / parts) - dla_matrix_global_col(a, j);
        widths[UPPER] = above > widths[UPPER] ? above : widths[UPPER];
        widths[LOWER] = below > widths[LOWER] ? below : widths[LOWER];
    }
    succeeded(in, dla_grid_max(in->grid, DLA_SCOPE_ALL, DLA_I64, widths, 2));
}

static const char *name_structure(invocation *in, const dla_matrix *a, const int64_t widths[2], bool finite) {
    if (widths[LOWER] == 0 || widths[UPPER] == 0)
        return widths[LOWER] ? "lower triangular" : widths[UPPER] ? "upper triangular" : "diagonal";
    if (!finite || dla_matrix_rows(a) != dla_matrix_cols(a))
        return "general";
    if (asymmetry(in, "A", DLA_TRANS, a) <= rounding_asymmetry(a))
        return "symmetric";
    return asymmetry(in, "A", DLA_CONJ_TRANS, a) <= rounding_asymmetry(a) ? "hermitian" : "general";
}

/* Returns whether the entries are finite. */
static bool describe(invocation *in, const dla_matrix *a) {
    static const char *const keys[] = {[DLA_NORM_ONE] = "norm_1",
                                       [DLA_NORM_INF] = "norm_inf",
                                       [DLA_NORM_FROBENIUS] = "norm_frobenius",
                                       [DLA_NORM_MAX] = "norm_max"};
    double norms[DLA_NORM_MAX + 1] = {0};
    for (dla_norm_kind kind = DLA_NORM_ONE; kind <= DLA_NORM_MAX; kind++)
        succeeded(in, dla_norm(kind, a, &norms[kind]));
    bool finite = is_band(a) ? isfinite(norms[DLA_NORM_MAX]) : is_finite(in, a);
    int64_t widths[2];
    find_bandwidths(in, a, widths);
    report_matrix(in, a);
    report_text(in, "structure", name_structure(in, a, widths, finite));
    report_count(in, "lower", widths[LOWER]);
    report_count(in, "upper", widths[UPPER]);
    report_text(in, "finite", finite ? "yes" : "no");
    for (dla_norm_kind kind = DLA_NORM_ONE; kind <= DLA_NORM_MAX; kind++)
        report_number(in, keys[kind], norms[kind]);
    return finite;
}

static void report_determinant(invocation *in, const dla_factors *factors, dla_type type) {
    double logarithm;
    dla_scalar phase;
    if (!succeeded(in, dla_log_determinant(factors, &logarithm, &phase)))
        return;
    double magnitude = exp(logarithm);
    if (isnormal(magnitude) || phase == 0) {
        report_number(in, "determinant", creal(phase) * magnitude);
        if (is_complex(type))
            report_number(in, "determinant_imaginary", cimag(phase) * magnitude);
    }
    report_number(in, "log_determinant", logarithm);
    report_number(in, is_complex(type) ? "phase" : "sign", is_complex(type) ? carg(phase) : creal(phase));
}

static void report_spread(invocation *in, const dla_matrix *a) {
    int64_t count = dla_matrix_rows(a) < dla_matrix_cols(a) ? dla_matrix_rows(a) : dla_matrix_cols(a);
    double *values = new_values(in, count);
    if (values && succeeded(in, dla_svd_largest(a, count, values, NULL, NULL, NULL)))
        report_number(in, "condition", count > 0 ? values[0] / values[count - 1] : 1);
    free(values);
}

static void info(invocation *in) {
    bool wants_condition = flag_value(in, "condition"), wants_determinant = flag_value(in, "determinant");
    dla_matrix *band = read_band(in, in->operands[0], DLA_DEFAULT_TYPE, false);
    if (band)
        warn(in, dla_file_warning());
    dla_matrix *a = band ? band : read_matrix(in, in->operands[0]);
    if (a && !describe(in, a) && (wants_condition || wants_determinant))
        give_up(in, EXIT_USAGE, "A has an entry that is not finite");
    bool is_square = dla_matrix_rows(a) == dla_matrix_cols(a);
    if (in->exit_status == 0 && (wants_determinant || (wants_condition && is_square))) {
        factored f = factor_matrix(in, a, DLA_LU);
        if (in->exit_status == 0 && wants_condition)
            report_number(in, "condition", 1 / f.rcond);
        if (in->exit_status == 0 && wants_determinant)
            report_determinant(in, f.factors, dla_matrix_type(a));
        dla_factors_destroy(f.factors);
    } else if (in->exit_status == 0 && wants_condition)
        report_spread(in, a);
    dla_matrix_destroy(band);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "info",
        "A",
        "Report A's size, type, structure and norms.",
        1,
        1,
        {{"condition", .help = "add the condition number"}, {"determinant", .help = "add the determinant"}},
        .run = info};
    register_command(&c);
}
