/* NumPy's .npy format. */
#pragma once

#include "dist/handles/matrix.h"
#include "io/encoding.h"

#define NPY_MAGIC "\x93NUMPY"

/* NumPy itself refuses longer headers by default. */
enum { NPY_MAGIC_BYTES = 6, NPY_LONGEST_HEADER = 10000, NPY_HEAD_BYTES = 12 + NPY_LONGEST_HEADER };

typedef struct npy_header {
    encoding encoding;
    bool by_rows;
    int64_t rows, cols;
    int64_t offset; /* of the data */
} npy_header;

/* `head` has room for NPY_HEAD_BYTES and a terminator, and holds the start of a file of `size` bytes. Local.
 */
bool dlai_npy_parse(call *c, const char *path, char *head, int64_t size, npy_header *h);

/* The bodies of dla_matrix_read() and dla_matrix_write(), with `spooled` as in dlai_input_open(). Collective.
 */
void dlai_npy_read(call *c, const char *path, int spooled, dla_grid *grid, dla_type type,
                   const dla_layout *layout, structure form, dla_matrix *a);
void dlai_npy_write(call *c, const char *path, const dla_matrix *matrix, const dla_write_options *options);
