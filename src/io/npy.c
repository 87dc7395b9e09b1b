#include "io/npy.h"

#include "io/shared_file.h"
#include "io/stored_array.h"
#include <inttypes.h>
#include <string.h>

enum { DATA_OFFSET = 128, PREFIX_BYTES = 10 };

/* A single row or column is the same in both orders. */
static view in_file_order(view a, bool by_rows) {
    return by_rows && diagonal_length(a) > 1 ? view_transpose(a) : a;
}

void dlai_npy_read(call *c, const char *path, int spooled, dla_grid *grid, dla_type type,
                   const dla_layout *layout, dla_matrix *a) {
    char head[NPY_HEAD_BYTES + 1];
    file input;
    int64_t size;
    npy_header h = {0};
    view shape;
    stored_array array = {0};
    if (dlai_input_open(c, &input, path, spooled, &size, head, NPY_HEAD_BYTES) &&
        dlai_npy_parse(c, path, head, size, &h) &&
        dlai_check_file_size(c, path, size, array_end(h.offset, h.rows, h.cols, h.encoding.bytes)) &&
        dlai_matrix_describe(c, grid, type ? type : dlai_encoding_type(h.encoding), h.rows, h.cols, layout,
                             &shape))
        dlai_matrix_allocate(c, a, shape);
    if (call_ok(c))
        array = dlai_array_prepare(c, in_file_order(a->view, h.by_rows), h.encoding);
    array.task = "read";
    if (dlai_call_agree(c))
        dlai_array_run(&array, ARRAY_READ, &input, h.offset);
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

void dlai_npy_write(call *c, const char *path, view a, const dla_write_options *options) {
    if (options->flat && a.rows.length != 1 && a.cols.length != 1)
        REFUSE(c, "only a single row or column can be written in one dimension");
    stored_array array = dlai_array_prepare(c, in_file_order(a, options->c_order), little_endian(a.type));
    array.task = "write";
    shared_output output;
    if (dlai_output_open(c, &output, path)) {
        if (c->comm.rank == 0)
            write_header(&output.file, a, options);
        dlai_array_run(&array, ARRAY_WRITE, &output.file, DATA_OFFSET);
    }
    dlai_output_close(c, &output);
}
