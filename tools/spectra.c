#include "spectra.h"

#include "matrices.h"
#include "report.h"
#include "results.h"

#include <inttypes.h>
#include <stdlib.h>

double *new_values(invocation *in, int64_t count) {
    double *values = malloc((size_t)(count + 1) * sizeof *values);
    if (has_memory(in, values, "the values"))
        return values;
    free(values);
    return NULL;
}

void report_values(invocation *in, const double *values, int64_t count, const char *first, const char *last) {
    report_count(in, "values", count);
    if (count > 0) {
        report_number(in, first, values[0]);
        report_number(in, last, values[count - 1]);
    }
    dla_matrix *column = new_matrix(in, DLA_F64, count, 1);
    if (column && succeeded(in, dla_matrix_scatter(column, DLA_ALL_RANKS, values, count)) &&
        check_overflow(in, "the values", column))
        write_or_print(in, "values", "values", column, false);
}

bool take_count(invocation *in, const char *flag_text, int64_t most, const char *what, int64_t *count) {
    const char *text = flag_value(in, flag_text + 2);
    if (text && !parse_count(in, flag_text, text, 1, count))
        return false;
    return *count <= most ||
           give_up(in, EXIT_USAGE, "%s is %s, and A has %" PRId64 " %s", flag_text, text, most, what);
}

double take_tolerance(invocation *in, const char *name, bool applies, const char *needed) {
    const char *text = flag_value(in, name);
    char *end;
    double tolerance = text ? strtod(text, &end) : 0;
    if (text && (*end || !(tolerance > 0 && tolerance < 1)))
        give_up(in, EXIT_USAGE, "--%s is \"%s\"; it must be a number between 0 and 1", name, text);
    if (text && !applies)
        give_up(in, EXIT_USAGE, "--%s needs %s", name, needed);
    return tolerance;
}
