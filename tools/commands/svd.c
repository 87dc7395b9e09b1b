/* dla svd. */
#include "matrices.h"
#include "report.h"
#include "results.h"
#include "spectra.h"

#include <stdlib.h>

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

__attribute__((constructor)) static void add_command(void) {
    static command this = {
        "svd",
        "A",
        "Decompose A = U diag(S) VH, with thin vectors.",
        1,
        1,
        {{"values", 0, "S", .help = "write the descending singular values to this file"},
         {"left", 0, "U", .help = "write the left vectors to this file"},
         {"right", 0, "VH", .help = "write the right vectors, as rows, to this file"},
         {"largest", 0, "K", .help = "find only the largest K"},
         {"tolerance", 0, "T", .help = "allow iteration for those, to residuals of T times A's norm"}},
        .results = {"values", "left", "right"},
        .run = svd};
    register_command(&this);
}
