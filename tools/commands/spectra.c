/* dla eig and dla svd. */
#include "matrices.h"
#include "report.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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

/* The library reads one triangle, so it would answer for another matrix than the file's. */
static bool check_hermitian(invocation *in, const char *name, const dla_matrix *a) {
    dla_type type = dla_matrix_type(a);
    if (dla_matrix_rows(a) != dla_matrix_cols(a))
        return give_up(in, EXIT_USAGE, "%s is %" PRId64 " x %" PRId64 "; it must be square", name,
                       dla_matrix_rows(a), dla_matrix_cols(a));
    dla_matrix *skew = copy_matrix(in, a, type);
    double size, asymmetry;
    if (!skew || !check_input(in, name, a) || !succeeded(in, dla_add(DLA_CONJ_TRANS, -1, a, 1, skew)) ||
        !succeeded(in, dla_norm(DLA_NORM_MAX, a, &size)) ||
        !succeeded(in, dla_norm(DLA_NORM_MAX, skew, &asymmetry)))
        return false;
    double rounding = is_single(type) ? 1e-5 : 1e-12;
    return asymmetry <= rounding * fmin(size, DBL_MAX) ||
           give_up(in, EXIT_USAGE, "%s is not Hermitian: an entry differs by %g from its mirror's conjugate",
                   name, asymmetry);
}

static bool take_lowest(invocation *in, int64_t n, int64_t *count) {
    const char *text = flag_value(in, "lowest");
    *count = n;
    if (text && !parse_count(in, "--lowest", text, 1, count))
        return false;
    return *count <= n ||
           give_up(in, EXIT_USAGE, "--lowest is %s, and A has %" PRId64 " eigenvalues", text, n);
}

static void eig(invocation *in) {
    dla_matrix *a = read_matrix(in, in->operands[0]);
    dla_matrix *b = in->operand_count > 1 ? read_matrix(in, in->operands[1]) : NULL;
    int64_t n = dla_matrix_rows(a);
    dla_eigh_options options = {.subset = DLA_SUBSET_INDEX};
    if (in->exit_status || (b && !unify_types(in, &a, &b)) || !take_lowest(in, n, &options.count) ||
        !check_hermitian(in, "A", a) || (b && !check_hermitian(in, "B", b)))
        return;
    dla_matrix *x = flag_value(in, "vectors") ? new_matrix(in, dla_matrix_type(a), n, options.count) : NULL;
    double *values = new_values(in, options.count);
    report_matrix(in, a);
    double start = dla_seconds();
    if (!in->exit_status &&
        succeeded(in, b ? dla_eigh_generalized(DLA_FORM_AX_LBX, a, b, values, x, &options, NULL)
                        : dla_eigh(a, values, x, &options, NULL))) {
        double cube = pow((double)n, 3);
        report_speed(in, a, start,
                     (b ? 8 : 4) * cube / 3 +
                         (x ? (b ? 3 : 2) * cube * (double)options.count / fmax(1, (double)n) : 0));
        check_overflow(in, "the vectors", x);
        report_values(in, values, options.count, "lowest", "highest");
        write_if_asked(in, "vectors", x);
    }
    free(values);
}

static void svd(invocation *in) {
    dla_matrix *a = read_matrix(in, in->operands[0]);
    if (!a)
        return;
    int64_t m = dla_matrix_rows(a);
    int64_t n = dla_matrix_cols(a);
    int64_t count = m < n ? m : n;
    dla_matrix *u = flag_value(in, "left") ? new_matrix(in, dla_matrix_type(a), m, count) : NULL;
    dla_matrix *vh = flag_value(in, "right") ? new_matrix(in, dla_matrix_type(a), count, n) : NULL;
    double *values = new_values(in, count);
    report_matrix(in, a);
    double start = dla_seconds();
    if (!in->exit_status && succeeded(in, dla_svd(a, values, u, vh))) {
        double lengths = (double)((u ? m : 0) + (vh ? n : 0));
        report_speed(in, a, start,
                     2 * pow((double)count, 2) * ((double)(m + n) - 2 * (double)count / 3 + lengths));
        check_overflow(in, "the left vectors", u);
        check_overflow(in, "the right vectors", vh);
        report_values(in, values, count, "largest", "smallest");
        write_if_asked(in, "left", u);
        write_if_asked(in, "right", vh);
    }
    free(values);
}

__attribute__((constructor)) static void add_commands(void) {
    static command commands[] = {{"eig",
                                  "A [B]",
                                  "Solve A x = lambda x, or A x = lambda B x, for Hermitian matrices.",
                                  1,
                                  2,
                                  {{"values", 0, "W", "write the ascending eigenvalues to this file"},
                                   {"vectors", 0, "V", "write the eigenvectors to this file"},
                                   {"lowest", 0, "K", "find only the lowest K"}},
                                  .results = {"values", "vectors"},
                                  .run = eig},
                                 {"svd",
                                  "A",
                                  "Decompose A = U diag(S) VH, with thin vectors.",
                                  1,
                                  1,
                                  {{"values", 0, "S", "write the descending singular values to this file"},
                                   {"left", 0, "U", "write the left vectors to this file"},
                                   {"right", 0, "VH", "write the right vectors, as rows, to this file"}},
                                  .results = {"values", "left", "right"},
                                  .run = svd}};
    register_command(&commands[0]);
    register_command(&commands[1]);
}
