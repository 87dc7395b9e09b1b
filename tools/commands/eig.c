/* dla eig: the choice of solver, and the Hermitian one. */
#include "bands.h"
#include "matrices.h"
#include "report.h"
#include "results.h"
#include "spectra.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool is_hermitian(invocation *in, const char *name, const dla_matrix *a) {
    return asymmetry(in, name, DLA_CONJ_TRANS, a) <= rounding_asymmetry(a);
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
    int64_t digits = trusted_digits(condition * epsilon_of(dla_matrix_type(b)));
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
    report_text(in, "solver", "hermitian");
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
        fputs("dla: if B is semidefinite, --overlap-tolerance drops its smallest directions; --general takes "
              "any B\n",
              stderr);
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
        take_options(in, dla_matrix_rows(a), &options)) {
        bool hermitian = is_hermitian(in, "A", a);
        hermitian = (!b || (!in->exit_status && is_hermitian(in, "B", b))) && hermitian;
        if (hermitian && !flag_value(in, "general") && !flag_value(in, "left") &&
            !flag_value(in, "conditions"))
            find_eigenpairs(in, a, b, options);
        else if (!in->exit_status)
            find_general_eigenpairs(in, a, b, options.count);
    }
    dla_matrix_destroy(band);
}

__attribute__((constructor)) static void add_command(void) {
    static command this = {
        "eig",
        "A [B]",
        "Solve A x = lambda x, or A x = lambda B x.",
        1,
        2,
        {{"values", 0, "W", .help = "write the eigenvalues to this file, by ascending real part"},
         {"vectors", 0, "V", .help = "write the eigenvectors to this file"},
         {"lowest", 0, "K", .help = "find only the lowest K"},
         {"highest", 0, "K", .help = "find only the highest K"},
         {"tolerance", 0, "T", .help = "allow iteration for those, to residuals of T times A's norm"},
         {"overlap-tolerance", 0, "T", .help = "drop B's eigenvalues up to T times its largest"},
         {"general", .help = "take the general solver even for Hermitian matrices"},
         {"left", 0, "U", .help = "write its left eigenvectors to this file"},
         {"conditions", 0, "C", .help = "write its eigenvalues' condition numbers to this file"}},
        .results = {"values", "vectors", "left", "conditions"},
        .run = eig};
    register_command(&this);
}
