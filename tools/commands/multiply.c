#include "matrices.h"
#include "report.h"
#include "results.h"

#include <inttypes.h>

static const char *const algorithms[] = {[DLA_ALGORITHM_AUTO] = "auto",
                                         [DLA_ALGORITHM_SUMMA] = "summa",
                                         [DLA_ALGORITHM_FOX] = "fox",
                                         [DLA_ALGORITHM_REPLICATED] = "replicated",
                                         NULL};

static void multiply(invocation *in) {
    int algorithm = flag_choice(in, "algorithm");
    dla_matrix *a = read_matrix(in, in->operands[0]);
    dla_matrix *b = read_matrix(in, in->operands[1]);
    if (!unify_types(in, &a, &b))
        return;
    int64_t k = dla_matrix_cols(a);
    if (dla_matrix_rows(b) != k) {
        give_up(in, EXIT_USAGE, "A has %" PRId64 " columns, and B has %" PRId64 " rows", k,
                dla_matrix_rows(b));
        return;
    }
    if (!check_input(in, "A", a) || !check_input(in, "B", b))
        return;
    dla_matrix *c = new_matrix(in, dla_matrix_type(a), dla_matrix_rows(a), dla_matrix_cols(b));
    if (!c)
        return;
    report_matrix(in, c);
    report_text(in, "algorithm", algorithms[algorithm]);
    double start = dla_seconds();
    if (succeeded(in, dla_gemm_using((dla_algorithm)algorithm, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, b, 0, c))) {
        report_speed(in, c, start, 2 * (double)dla_matrix_rows(c) * (double)dla_matrix_cols(c) * (double)k);
        check_overflow(in, "the product", c);
        write_or_print(in, "output", "product", c, false);
    }
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {"multiply",
                        "A B",
                        "Compute C = A B.",
                        2,
                        2,
                        {{"output", 'o', "C", .help = "write the product to this file"},
                         {"algorithm", 0, "NAME", "auto, summa, fox or replicated", algorithms}},
                        .results = {"output"},
                        .run = multiply};
    register_command(&c);
}
