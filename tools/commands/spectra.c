/* dla eig and dla svd. */
#include "bands.h"
#include "matrices.h"
#include "report.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Room on every rank, or on none. */
static double *new_values(invocation *in, int64_t count) {
    double *values = malloc((size_t)(count + 1) * sizeof *values);
    int32_t missing = !values;
    if (succeeded(in, dla_grid_max(in->grid, DLA_SCOPE_ALL, DLA_I32, &missing, 1)) && !missing)
        return values;
    give_up(in, EXIT_USAGE, "there is no memory for %" PRId64 " values", count);
    free(values);
    return NULL;
}

static void report_values(invocation *in, const double *values, int64_t count, const char *first,
                          const char *last) {
    report_count(in, "values", count);
    if (count > 0) {
        report_number(in, first, values[0]);
        report_number(in, last, values[count - 1]);
    }
    dla_matrix *column = new_matrix(in, DLA_F64, count, 1);
    if (column && succeeded(in, dla_matrix_scatter(column, DLA_ALL_RANKS, values, count)) &&
        check_overflow(in, "the values", column))
        write_if_asked(in, "values", column);
}

/* A file's band matrix is DLA_F64 or DLA_C128. */
static bool measure_band_asymmetry(invocation *in, const dla_matrix *a, double *asymmetry) {
    int64_t n = dla_matrix_rows(a), parts = dla_matrix_type(a) == DLA_C128 ? 2 : 1,
            widths[] = {dla_band_lower(a), dla_band_upper(a)};
    double *below = new_values(in, 2 * parts * n);
    if (!below)
        return false;
    double *sides[] = {below, below + parts * n};
    *asymmetry = 0;
    for (int64_t offset = 0; (offset <= widths[0] || offset <= widths[1]) && !in->exit_status; offset++) {
        memset(below, 0, (size_t)(2 * parts * n) * sizeof *below);
        for (int upper = 0; upper < 2; upper++)
            if (offset <= widths[upper])
                succeeded(in,
                          dla_band_gather_diagonal(a, upper ? offset : -offset, DLA_ALL_RANKS, sides[upper]));
        for (int64_t i = 0; i < parts * n; i++)
            *asymmetry = fmax(*asymmetry, fabs(sides[0][i] + (i % parts ? sides[1][i] : -sides[1][i])));
    }
    free(below);
    return !in->exit_status;
}

static bool measure_asymmetry(invocation *in, const char *name, const dla_matrix *a, double *asymmetry) {
    dla_matrix *skew = copy_matrix(in, a, dla_matrix_type(a));
    return skew && check_input(in, name, a) && succeeded(in, dla_add(DLA_CONJ_TRANS, -1, a, 1, skew)) &&
           succeeded(in, dla_norm(DLA_NORM_MAX, skew, asymmetry));
}

/* The library reads one triangle, so it would answer for another matrix than the file's. */
static bool check_hermitian(invocation *in, const char *name, const dla_matrix *a) {
    if (dla_matrix_rows(a) != dla_matrix_cols(a))
        return give_up(in, EXIT_USAGE, "%s is %" PRId64 " x %" PRId64 "; it must be square", name,
                       dla_matrix_rows(a), dla_matrix_cols(a));
    double size, asymmetry;
    if (!succeeded(in, dla_norm(DLA_NORM_MAX, a, &size)))
        return false;
    if (is_band(a) && !isfinite(size))
        return give_up(in, EXIT_USAGE, "%s has an entry that is not finite", name);
    if (!(is_band(a) ? measure_band_asymmetry(in, a, &asymmetry)
                     : measure_asymmetry(in, name, a, &asymmetry)))
        return false;
    double rounding = is_single(dla_matrix_type(a)) ? 1e-5 : 1e-12;
    return asymmetry <= rounding * fmin(size, DBL_MAX) ||
           give_up(in, EXIT_USAGE, "%s is not Hermitian: an entry differs by %g from its mirror's conjugate",
                   name, asymmetry);
}

/* Leaves the count as it is without the flag. */
static bool take_count(invocation *in, const char *flag_text, int64_t most, const char *what,
                       int64_t *count) {
    const char *text = flag_value(in, flag_text + 2);
    if (text && !parse_count(in, flag_text, text, 1, count))
        return false;
    return *count <= most ||
           give_up(in, EXIT_USAGE, "%s is %s, and A has %" PRId64 " %s", flag_text, text, most, what);
}

/* 0 without the flag. */
static double take_tolerance(invocation *in, const char *name, bool applies, const char *needed) {
    const char *text = flag_value(in, name);
    char *end;
    double tolerance = text ? strtod(text, &end) : 0;
    if (text && (*end || !(tolerance > 0 && tolerance < 1)))
        give_up(in, EXIT_USAGE, "--%s is \"%s\"; it must be a number between 0 and 1", name, text);
    if (text && !applies)
        give_up(in, EXIT_USAGE, "--%s needs %s", name, needed);
    return tolerance;
}

static bool take_options(invocation *in, int64_t n, dla_eigh_options *o) {
    bool lowest = flag_value(in, "lowest"), highest = flag_value(in, "highest");
    *o = (dla_eigh_options){.subset = DLA_SUBSET_INDEX, .count = n};
    o->iteration_tolerance = take_tolerance(in, "tolerance", lowest || highest, "--lowest or --highest");
    o->overlap_tolerance = take_tolerance(in, "overlap-tolerance", in->operand_count > 1, "a matrix B");
    if (lowest && highest)
        give_up(in, EXIT_USAGE, "--lowest and --highest cannot both be given");
    return take_count(in, highest ? "--highest" : "--lowest", n, "eigenvalues", &o->count) &&
           !in->exit_status;
}

/* B becomes the orthogonalizer. Returns a view of its kept columns, for the caller to destroy. */
static dla_matrix *find_basis(invocation *in, dla_matrix *b, dla_eigh_options *o) {
    dla_matrix *basis = NULL;
    int64_t kept;
    if (!succeeded(in, dla_orthogonalizer(b, b, o, &kept)))
        return NULL;
    report_count(in, "kept", kept);
    o->overlap_tolerance = 0;
    if (o->count > kept && (flag_value(in, "lowest") || flag_value(in, "highest")))
        give_up(in, EXIT_USAGE, "%" PRId64 " eigenvalues are asked for, and B keeps %" PRId64 " directions",
                o->count, kept);
    o->count = o->count < kept ? o->count : kept;
    succeeded(in, dla_matrix_view(b, 0, 0, dla_matrix_rows(b), kept, &basis));
    return basis;
}

/* B's condition number, after equilibration, is how much the values' errors may grow. */
static void warn_if_nearly_singular(invocation *in, const dla_matrix *b) {
    dla_matrix *x = new_matrix(in, dla_matrix_type(b), dla_matrix_rows(b), 1);
    dla_report report = {0};
    dla_status status =
        x ? dla_linsolve(b, x, x, &(dla_linsolve_options){.method = DLA_CHOLESKY, .triangle = DLA_LOWER},
                         &report)
          : DLA_OK;
    if (!x || (status != DLA_ERR_SINGULAR && status != DLA_ERR_NOT_DEFINITE && !succeeded(in, status)))
        return;
    double condition = report.rcond > 0 ? 1 / report.rcond : INFINITY;
    int64_t digits = trusted_digits(condition * (is_single(dla_matrix_type(b)) ? FLT_EPSILON : DBL_EPSILON));
    report_number(in, "condition", condition);
    char warning[200];
    snprintf(warning, sizeof warning,
             "only %" PRId64 " digit(s) of the eigenvalues can be trusted; B's condition number is about "
             "%.1e, and --overlap-tolerance drops its smallest directions",
             digits, condition);
    if (digits < FEW_DIGITS)
        warn(in, warning);
}

static double eigen_operations(const dla_matrix *a, bool generalized, int64_t vectors) {
    double n = (double)dla_matrix_rows(a);
    return n * n *
           (is_band(a) ? 6 * (double)dla_band_lower(a)
                       : (generalized ? 8 : 4) * n / 3 + (generalized ? 3 : 2) * (double)vectors);
}

static void find_eigenpairs(invocation *in, const dla_matrix *a, dla_matrix *b, dla_eigh_options o) {
    report_matrix(in, a);
    double start = dla_seconds();
    dla_matrix *basis = o.overlap_tolerance > 0 ? find_basis(in, b, &o) : NULL;
    o.first = flag_value(in, "highest") ? dla_matrix_cols(basis ? basis : a) - o.count : 0;
    dla_matrix *x =
        flag_value(in, "vectors") ? new_matrix(in, dla_matrix_type(a), dla_matrix_rows(a), o.count) : NULL;
    double *values = new_values(in, o.count);
    dla_status status = in->exit_status ? DLA_OK
                        : basis         ? dla_eigh_projected(a, basis, values, x, &o, NULL)
                        : b             ? dla_eigh_generalized(DLA_FORM_AX_LBX, a, b, values, x, &o, NULL)
                                        : dla_eigh(a, values, x, &o, NULL);
    if (succeeded(in, status) && !in->exit_status) {
        report_speed(in, a, start, eigen_operations(a, b, x ? o.count : 0));
        check_overflow(in, "the vectors", x);
        if (b && !basis)
            warn_if_nearly_singular(in, b);
        report_values(in, values, o.count, "lowest", "highest");
        write_if_asked(in, "vectors", x);
    }
    if (status == DLA_ERR_NOT_DEFINITE && is_printer())
        fputs("dla: if B is semidefinite, --overlap-tolerance drops its smallest directions\n", stderr);
    dla_matrix_destroy(basis);
    free(values);
}

static void eig(invocation *in) {
    dla_matrix *band =
        in->operand_count == 1 ? read_band(in, in->operands[0], DLA_DEFAULT_TYPE, false) : NULL;
    if (band)
        warn(in, dla_file_warning());
    dla_matrix *a = band ? band : read_matrix(in, in->operands[0]);
    dla_matrix *b = in->operand_count > 1 ? read_matrix(in, in->operands[1]) : NULL;
    dla_eigh_options options;
    if (!in->exit_status && (!b || unify_types(in, &a, &b)) &&
        take_options(in, dla_matrix_rows(a), &options) && check_hermitian(in, "A", a) &&
        (!b || check_hermitian(in, "B", b)))
        find_eigenpairs(in, a, b, options);
    dla_matrix_destroy(band);
}

static void svd(invocation *in) {
    dla_matrix *a = read_matrix(in, in->operands[0]);
    if (!a)
        return;
    int64_t m = dla_matrix_rows(a);
    int64_t n = dla_matrix_cols(a);
    int64_t shorter = m < n ? m : n, count = shorter;
    dla_svd_options options = {.iteration_tolerance =
                                   take_tolerance(in, "tolerance", flag_value(in, "largest"), "--largest")};
    if (!take_count(in, "--largest", shorter, "singular values", &count))
        return;
    dla_matrix *u = flag_value(in, "left") ? new_matrix(in, dla_matrix_type(a), m, count) : NULL;
    dla_matrix *vh = flag_value(in, "right") ? new_matrix(in, dla_matrix_type(a), count, n) : NULL;
    double *values = new_values(in, count);
    report_matrix(in, a);
    double start = dla_seconds();
    if (!in->exit_status && succeeded(in, dla_svd_largest(a, count, values, u, vh, &options))) {
        double lengths = (double)((u ? m : 0) + (vh ? n : 0));
        report_speed(
            in, a, start,
            2 * (double)shorter *
                ((double)shorter * ((double)(m + n) - 2 * (double)shorter / 3) + (double)count * lengths));
        check_overflow(in, "the left vectors", u);
        check_overflow(in, "the right vectors", vh);
        report_values(in, values, count, "largest", "smallest");
        write_if_asked(in, "left", u);
        write_if_asked(in, "right", vh);
    }
    free(values);
}

__attribute__((constructor)) static void add_commands(void) {
    static command commands[] = {
        {"eig",
         "A [B]",
         "Solve A x = lambda x, or A x = lambda B x, for Hermitian matrices.",
         1,
         2,
         {{"values", 0, "W", "write the ascending eigenvalues to this file"},
          {"vectors", 0, "V", "write the eigenvectors to this file"},
          {"lowest", 0, "K", "find only the lowest K"},
          {"highest", 0, "K", "find only the highest K"},
          {"tolerance", 0, "T", "allow iteration for those, to residuals of T times A's norm"},
          {"overlap-tolerance", 0, "T", "drop B's eigenvalues up to T times its largest"}},
         .results = {"values", "vectors"},
         .run = eig},
        {"svd",
         "A",
         "Decompose A = U diag(S) VH, with thin vectors.",
         1,
         1,
         {{"values", 0, "S", "write the descending singular values to this file"},
          {"left", 0, "U", "write the left vectors to this file"},
          {"right", 0, "VH", "write the right vectors, as rows, to this file"},
          {"largest", 0, "K", "find only the largest K"},
          {"tolerance", 0, "T", "allow iteration for those, to residuals of T times A's norm"}},
         .results = {"values", "left", "right"},
         .run = svd}};
    register_command(&commands[0]);
    register_command(&commands[1]);
}
