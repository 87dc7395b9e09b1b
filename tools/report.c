#include "report.h"

#include "formats/format.h"
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool is_copy;

static bool prints;

bool is_printer(void) {
    return prints;
}

void start_printing(const invocation *in) {
    prints = dla_grid_rank(dla_world()) <= 0 && !is_copy;
    if (in->exit_status != 0 && is_printer())
        fprintf(stderr, "dla: %s\n", json_string_value(json_object_get(in->report, "error")));
}

/* The report's member has a line for each. */
void warn(invocation *in, const char *warning) {
    if (!*warning || !is_printer())
        return;
    clear_progress();
    fprintf(stderr, "dla: warning: %s\n", warning);
    const char *earlier = json_string_value(json_object_get(in->report, "warning"));
    char *all;
    if (flag_value(in, "json") &&
        asprintf(&all, "%s%s%s", earlier ? earlier : "", earlier ? "\n" : "", warning) >= 0) {
        report_text(in, "warning", all);
        free(all);
    }
}

bool give_up(invocation *in, int exit_status, const char *format, ...) {
    if (in->exit_status != 0)
        return false;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    clear_progress();
    if (is_printer())
        fprintf(stderr, "dla: %s\n", message);
    report_text(in, "error", message);
    in->exit_status = exit_status;
    return false;
}

bool succeeded(invocation *in, dla_status status) {
    if (status == DLA_OK)
        return true;
    bool numerical = status == DLA_ERR_SINGULAR || status == DLA_ERR_NOT_DEFINITE ||
                     status == DLA_ERR_RANGE || status == DLA_ERR_NO_CONVERGENCE;
    const char *after_function = strstr(dla_error_message(), ": ");
    const char *message = after_function ? after_function + 2 : dla_error_message();
    if (status == DLA_ERR_CANCELLED)
        return give_up(in, EXIT_BY_SIGNAL + SIGTERM, "%s", message);
    if (status == DLA_ERR_DEVICE)
        return give_up(in, EXIT_DEVICE, "%s", message);
    bool has_position = dla_error_row() >= 0 && dla_error_col() >= 0;
    if (has_position) {
        report_count(in, "error_row", dla_error_row());
        report_count(in, "error_column", dla_error_col());
    }
    return give_up(in, numerical ? EXIT_NUMERICAL : EXIT_USAGE, "%s%s", message,
                   has_position ? " (counting from 0)" : "");
}

bool has_memory(invocation *in, bool has_own, const char *what) {
    int32_t lacks = !has_own;
    return succeeded(in, dla_grid_max(in->grid, DLA_SCOPE_ALL, DLA_I32, &lacks, 1)) &&
           ((has_own && !lacks) || give_up(in, EXIT_USAGE, "there is no memory for %s", what));
}

void report_text(invocation *in, const char *key, const char *text) {
    json_t *value = json_string(text);
    if (!value) { /* a file's name or contents need not be UTF-8, and JSON must */
        char *ascii = strdup(text);
        for (char *letter = ascii; letter && *letter; letter++)
            if (*letter & 0x80)
                *letter = '?';
        value = json_string(ascii);
        free(ascii);
    }
    json_object_set_new(in->report, key, value);
}

void report_count(invocation *in, const char *key, int64_t count) {
    json_object_set_new(in->report, key, json_integer(count));
}

void report_number(invocation *in, const char *key, double number) {
    json_object_set_new(in->report, key, isfinite(number) ? json_real(number) : json_null());
}

void report_matrix(invocation *in, const dla_matrix *a) {
    static const char *const types[] = {"", "float32", "float64", "complex64", "complex128"};
    dla_layout layout = {0};
    dla_matrix_layout(a, &layout);
    const dla_grid *grid = dla_matrix_grid(a);
    json_object_update_new(
        in->report, json_pack("{s[II] ss ss s[ii] s[II]}", "size", (json_int_t)dla_matrix_rows(a),
                              (json_int_t)dla_matrix_cols(a), "type", types[dla_matrix_type(a)], "backend",
                              dla_backend(), "grid", dla_grid_rows(grid), dla_grid_cols(grid), "block",
                              (json_int_t)layout.block_rows, (json_int_t)layout.block_cols));
}

bool watch_device(invocation *in) {
    int device = -1;
    if (succeeded(in, dla_grid_device(in->grid, &device)) && device >= 0)
        dla_counters_enable(true);
    if (device >= 0 && dla_grid_size(in->grid) == 1)
        dla_set_progress(NULL, NULL);
    return in->exit_status == 0;
}

void report_speed(invocation *in, const dla_matrix *a, double start, double operations) {
    dla_counters counted;
    dla_counters_get(NULL, &counted);
    double most[] = {dla_seconds() - start, counted.device_flops};
    dla_grid_max(dla_matrix_grid(a), DLA_SCOPE_ALL, DLA_F64, most, 2);
    double seconds = most[0];
    report_text(in, "device", most[1] > 0 ? "gpu" : "cpu");
    report_number(in, "seconds", seconds);
    report_number(in, "gflops", (is_complex(dla_matrix_type(a)) ? 4 : 1) * operations / seconds / 1e9);
}

static void print_value(FILE *stream, const json_t *value) {
    if (json_is_string(value))
        fputs(json_string_value(value), stream);
    else if (json_is_integer(value))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(stream, "%.4g", json_real_value(value));
    else if (json_is_null(value))
        fputs("not finite", stream);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? " x " : "", stream);
        print_value(stream, json_array_get(value, i));
    }
}

static void print_line(FILE *stream, const char *key, const json_t *value) {
    char label[64];
    snprintf(label, sizeof label, "%s",
             strcmp(key, "gflops") == 0    ? "GFLOP/s"
             : strcmp(key, "seconds") == 0 ? "time"
                                           : key);
    for (char *gap = strchr(label, '_'); gap; gap = strchr(gap, '_'))
        *gap = ' ';
    fprintf(stream, "%-19s ", label);
    print_value(stream, value);
    fputs(strcmp(key, "seconds") == 0 ? " s\n" : "\n", stream);
}

void print_report(const invocation *in) {
    clear_progress();
    if (!is_printer() || json_object_size(in->report) == 0)
        return;
    FILE *stream = in->reports_on_stderr ? stderr : stdout;
    if (flag_value(in, "json")) {
        json_dumpf(in->report, stream, 0);
        fputc('\n', stream);
    } else if (in->exit_status == 0) {
        bool is_quiet = flag_value(in, "quiet");
        for (void *member = json_object_iter(in->report); member && !is_quiet;
             member = json_object_iter_next(in->report, member))
            print_line(stream, json_object_iter_key(member), json_object_iter_value(member));
        if (in->printed_result)
            fprintf(stream, "%s%s", is_quiet ? "" : "\n", in->printed_result);
    }
}

int64_t trusted_digits(double relative_error) {
    return relative_error < 1 ? (int64_t)fmin(15, -log10(relative_error)) : 0;
}

void warn_of_digits(invocation *in, int64_t digits, const char *result, double condition) {
    enum { HARMLESS_CONDITION = 1000 };
    char warning[200];
    int length =
        snprintf(warning, sizeof warning, "only %" PRId64 " digit(s) of %s can be trusted", digits, result);
    if (!isnan(condition))
        snprintf(warning + length, sizeof warning - (size_t)length, "; the condition number is about %.1e%s",
                 condition,
                 condition < HARMLESS_CONDITION
                     ? ", so unlike units or growth in the elimination are to blame"
                     : "");
    if (digits < FEW_DIGITS)
        warn(in, warning);
}

bool warn_of_rank(invocation *in, int64_t rank, const dla_matrix *a) {
    char warning[160];
    snprintf(warning, sizeof warning,
             "A has rank %" PRId64 ", so the solution is the shortest of many least-squares solutions", rank);
    bool is_deficient = rank < dla_matrix_rows(a) && rank < dla_matrix_cols(a);
    if (is_deficient)
        warn(in, warning);
    return is_deficient;
}
