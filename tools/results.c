#include "results.h"

#include "files.h"
#include "report.h"

enum { MOST_PRINTED_ROWS = 20, MOST_PRINTED_COLS = 8 };

bool write_if_asked(invocation *in, const char *flag_name, const dla_matrix *a) {
    const char *path = flag_value(in, flag_name);
    return in->exit_status == 0 && (!path || write_file(in, a, path, NULL));
}

static bool prints_result(const invocation *in, const dla_matrix *a) {
    for (int i = 0; i < MAX_RESULTS && in->command->results[i]; i++)
        if (flag_value(in, in->command->results[i]))
            return false;
    return !flag_value(in, "json") && dla_matrix_rows(a) <= MOST_PRINTED_ROWS &&
           dla_matrix_cols(a) <= MOST_PRINTED_COLS;
}

/* The report comes first, and by then the matrix is gone. */
static bool print_later(invocation *in, const char *title, const dla_matrix *a) {
    size_t bytes;
    FILE *text = open_memstream(&in->printed_result, &bytes);
    if (has_memory(in, text, "the result"))
        succeeded(in, dla_matrix_print(a, flag_value(in, "quiet") ? NULL : title, text));
    if (text)
        fclose(text);
    return in->exit_status == 0;
}

bool write_or_print(invocation *in, const char *flag_name, const char *title, const dla_matrix *a,
                    bool is_flat) {
    const char *path = flag_value(in, flag_name);
    if (in->exit_status != 0 || !path)
        return in->exit_status == 0 && (!prints_result(in, a) || print_later(in, title, a));
    array_file f;
    const file_format *kind = split_output(path, &f);
    return write_file(in, a, path, &(dla_write_options){.flat = is_flat && kind && kind->has_flat});
}
