/* Draws a layout from its definition, so that the grid may be larger than the running job. */
#include "report.h"

#include <inttypes.h>

enum { MOST_DRAWN = 16, MOST_LISTED = 1 << 16 };

typedef struct dealt {
    int64_t length, block;
    int procs;
} dealt;

static int64_t share_of(dealt d, int process) {
    int64_t rest = d.length % (d.block * d.procs) - process * d.block;
    return d.length / (d.block * d.procs) * d.block + (rest < 0 ? 0 : rest < d.block ? rest : d.block);
}

static bool is_drawn(dealt d, int64_t index) {
    return index < MOST_DRAWN && index * d.block < d.length;
}

static void draw_owners(dealt rows, dealt cols, const dla_grid *running) {
    int width = snprintf(NULL, 0, " %" PRId64, cols.length > rows.length ? cols.length : rows.length);
    width = width < 5 ? 5 : width;
    printf("The rank that owns each block, by the block's first row and column:\n\n%*s |", width, "");
    for (int64_t j = 0; is_drawn(cols, j); j++)
        printf("%*" PRId64, width, j * cols.block);
    putchar('\n');
    for (int64_t i = 0; is_drawn(rows, i); i++) {
        printf("%*" PRId64 " |", width, i * rows.block);
        for (int64_t j = 0; is_drawn(cols, j); j++)
            printf("%*" PRId64, width,
                   running ? dla_grid_rank_at(running, (int)(i % rows.procs), (int)(j % cols.procs))
                           : i % rows.procs * cols.procs + j % cols.procs);
        puts(cols.length > MOST_DRAWN * cols.block ? "  ..." : "");
    }
    printf(rows.length > MOST_DRAWN * rows.block ? "%*s |\n\n" : "\n", width, "...");
}

static void report_shares(invocation *in, const char *key, dealt d) {
    if (!flag_value(in, "json")) {
        char range[64];
        snprintf(range, sizeof range, "%" PRId64 " to %" PRId64 " on a rank", share_of(d, d.procs - 1),
                 share_of(d, 0));
        report_text(in, key, range);
        return;
    }
    json_t *shares = json_array();
    for (int process = 0; process < d.procs; process++)
        json_array_append_new(shares, json_integer(share_of(d, process)));
    json_object_set_new(in->report, key, shares);
}

static void show_layout(invocation *in) {
    double start = dla_seconds();
    dealt rows = {.procs = in->grid_rows ? in->grid_rows : dla_grid_rows(dla_world())};
    dealt cols = {.procs = in->grid_cols ? in->grid_cols : dla_grid_cols(dla_world())};
    if (rows.procs > MOST_LISTED || cols.procs > MOST_LISTED)
        give_up(in, EXIT_USAGE, "--grid may have at most %d rows and columns", MOST_LISTED);
    if (in->exit_status != 0 || !parse_count(in, "ROWS", in->operands[0], 0, &rows.length) ||
        !parse_count(in, "COLS", in->operands[1], 0, &cols.length) ||
        !succeeded(in, dla_layout_resolve(rows.procs, cols.procs, rows.length, cols.length, &in->layout)))
        return;
    rows.block = in->layout.block_rows;
    cols.block = in->layout.block_cols;
    json_object_update_new(in->report, json_pack("{s[II] s[ii] s[II]}", "size", (json_int_t)rows.length,
                                                 (json_int_t)cols.length, "grid", rows.procs, cols.procs,
                                                 "block", (json_int_t)rows.block, (json_int_t)cols.block));
    report_shares(in, "local_rows", rows);
    report_shares(in, "local_columns", cols);
    if (flag_value(in, "json"))
        report_number(in, "seconds", dla_seconds() - start);
    else if (is_printer())
        draw_owners(rows, cols, in->grid_rows ? NULL : dla_world());
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "layout",         "ROWS COLS",       "Draw which rank owns what, for any --grid and --block.", 2, 2,
        .any_grid = true, .run = show_layout};
    register_command(&c);
}
