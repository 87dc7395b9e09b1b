#include "io/market.h"
#include "input.h"

/* A few bytes may rightly ask for a huge matrix, so those files are parsed and not stored. */
static bool is_small(const char *path) {
    call c;
    market_parser parser = {0};
    dlai_call_begin_local(&c, __func__);
    line_reader *lines = dlai_lines_open(&c, path);
    bool small =
        lines && dlai_market_start(&parser, lines) && parser.header.rows * parser.header.cols < 10000;
    while (!small && call_ok(&c) && dlai_market_next(&parser))
        continue;
    dlai_lines_close(lines);
    check_outcome(dlai_call_end(&c));
    return small;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = input_file(data, size);
    dlai_tuning.router_bytes = 256;
    if (is_small(path)) {
        dla_matrix *a;
        dla_status status = dla_matrix_read(dla_world(), path, (dla_type)(size % 5), NULL, &a);
        dla_matrix_destroy(a);
        check_outcome(status);
    }
    return 0;
}
