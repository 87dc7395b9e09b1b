#include "io/npy.h"

#include "core/progress.h"
#include "dist/move/excerpt.h"
#include "io/shared_file.h"
#include "io/stored_array.h"
#include <inttypes.h>
#include <string.h>

enum { DATA_OFFSET = 128, PREFIX_BYTES = 10 };

/* A single row or column is the same in both orders. */
static view in_file_order(view a, bool by_rows) {
    return by_rows && diagonal_length(a) > 1 ? view_transpose(a) : a;
}

/* A packed matrix goes through an excerpt, a strip of the file's lines at a time. */
typedef struct npy_data {
    stored_array array;
    excerpt strip; /* zeroed for a dense matrix */
    bool by_rows;
} npy_data;

static npy_data prepare(call *c, const dla_matrix *a, bool by_rows, encoding e) {
    if (!matrix_is_packed(a))
        return (npy_data){.array = dlai_array_prepare(c, in_file_order(a->view, by_rows), e)};
    int64_t n = a->view.rows.length, width = min64(n, dlai_tuning.mirror_panel);
    excerpt strip = dlai_excerpt_plan(c, a, by_rows ? width : n, by_rows ? n : width);
    return (npy_data){dlai_array_prepare(c, by_rows ? view_transpose(strip.room) : strip.room, e), strip,
                      by_rows};
}

static void move_data(npy_data *d, array_action action, file *f, int64_t offset) {
    stored_array *array = &d->array;
    const char *task = action == ARRAY_READ ? "read" : "write";
    if (!d->strip.a) {
        array->task = task;
        dlai_array_run(array, action, f, offset);
        return;
    }
    int64_t n = array->a.rows.length, width = array->a.cols.length;
    for (; array->first_col < n && !array->c->agreed; array->first_col += width) {
        span all = {0, n}, lines = {array->first_col, min64(n, array->first_col + width)};
        span rows = d->by_rows ? lines : all, cols = d->by_rows ? all : lines;
        dlai_progress(task, (double)lines.start / (double)n);
        if (action == ARRAY_WRITE)
            dlai_excerpt_load(array->c, &d->strip, rows, cols);
        array->a = view_cols(array->a, 0, span_length(lines));
        if (dlai_array_run(array, action, f, offset + lines.start * n * array->encoding.bytes) &&
            action == ARRAY_READ)
            dlai_excerpt_store(array->c, &d->strip, rows, cols);
    }
}

void dlai_npy_read(call *c, const char *path, int spooled, dla_grid *grid, dla_type type,
                   const dla_layout *layout, structure form, dla_matrix *a) {
    char head[NPY_HEAD_BYTES + 1];
    file input;
    int64_t size;
    npy_header h = {0};
    view shape;
    npy_data data = {0};
    if (dlai_input_open(c, &input, path, spooled, &size, head, NPY_HEAD_BYTES) &&
        dlai_npy_parse(c, path, head, size, &h) &&
        dlai_check_file_size(c, path, size, array_end(h.offset, h.rows, h.cols, h.encoding.bytes)) &&
        dlai_matrix_describe(c, grid, type ? type : dlai_encoding_type(h.encoding), h.rows, h.cols, layout,
                             &shape))
        matrix_allocate_as(c, a, shape, form);
    if (call_ok(c))
        data = prepare(c, a, h.by_rows, h.encoding);
    if (dlai_call_agree(c))
        move_data(&data, ARRAY_READ, &input, h.offset);
    dlai_file_close(&input);
}

static void write_header(file *output, view a, const dla_write_options *options) {
    char shape[32];
    if (options->flat)
        snprintf(shape, sizeof shape, "%" PRId64 ",", a.rows.length * a.cols.length);
    else
        snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64, a.rows.length, a.cols.length);
    char head[DATA_OFFSET] = NPY_MAGIC "\1";
    head[PREFIX_BYTES - 2] = DATA_OFFSET - PREFIX_BYTES;
    encoding e = little_endian(a.type);
    int end = PREFIX_BYTES + snprintf(head + PREFIX_BYTES, sizeof head - PREFIX_BYTES,
                                      "{'descr': '<%c%d', 'fortran_order': %s, 'shape': (%s), }", e.kind,
                                      e.bytes, options->c_order || options->flat ? "False" : "True", shape);
    memset(head + end, ' ', (size_t)(DATA_OFFSET - end));
    head[DATA_OFFSET - 1] = '\n';
    dlai_file_write(output, 0, head, sizeof head);
}

void dlai_npy_write(call *c, const char *path, const dla_matrix *matrix, const dla_write_options *options) {
    view a = matrix->view;
    if (options->flat && a.rows.length != 1 && a.cols.length != 1)
        REFUSE(c, "only a single row or column can be written in one dimension");
    npy_data data = prepare(c, matrix, options->c_order, little_endian(a.type));
    shared_output output;
    if (dlai_output_open(c, &output, path)) {
        if (c->comm.rank == 0)
            write_header(&output.file, a, options);
        move_data(&data, ARRAY_WRITE, &output.file, DATA_OFFSET);
    }
    dlai_output_close(c, &output);
}
