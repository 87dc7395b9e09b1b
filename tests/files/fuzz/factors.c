#include "input.h"
#include "io/factor_file.h"
#include <string.h>
#include <zlib.h>

enum { MAX_BYTES = 4096 };

/* Random changes would never get past the length and the checksums, so most inputs get the right ones. */
static size_t mend(factor_header *h, size_t size) {
    if (h->rows >= 0 && h->rows < 12 && h->cols >= 0 && h->cols < 12 && h->type >= DLA_F32 &&
        h->type <= DLA_C128) {
        size_t lists = (size_t)factor_lists_bytes(h);
        int64_t count = h->packed == 1 ? (h->rows + 1) * ceil_div(h->cols, 2) : h->rows * h->cols;
        size_t entries = (size_t)(count * type_size((dla_type)h->type));
        h->lists_checksum = crc32_z(0, (const Bytef *)(h + 1), lists);
        h->entries_checksum = crc32_z(0, (const Bytef *)(h + 1) + lists, entries);
        size = sizeof *h + lists + entries;
    }
    h->header_checksum = crc32_z(0, (const Bytef *)h, offsetof(factor_header, header_checksum));
    return size;
}

/* Whatever loads must be safe to solve with. */
static void solve_with(const dla_factors *f) {
    dla_matrix *b = NULL;
    dla_matrix *x = NULL;
    view a = f->matrix.view;
    if (max64(a.rows.length, a.cols.length) < MAX_BYTES &&
        dla_matrix_create(dla_world(), a.type, a.rows.length, 1, NULL, &b) == DLA_OK &&
        dla_matrix_create(dla_world(), a.type, a.cols.length, 1, NULL, &x) == DLA_OK)
        dla_solve(f, DLA_NO_TRANS, b, x);
    dla_matrix_destroy(b);
    dla_matrix_destroy(x);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    union {
        factor_header header;
        char bytes[MAX_BYTES];
    } copy = {.bytes = {0}};
    size = size < MAX_BYTES ? size : MAX_BYTES;
    memcpy(copy.bytes, data, size);
    const char *path = input_file(copy.bytes, size % 4 == 1 ? size : mend(&copy.header, size));
    dla_factors *f;
    dla_status status = dla_factors_load(dla_world(), path, NULL, &f);
    if (f)
        solve_with(f);
    dla_factors_destroy(f);
    check_outcome(status);
    return 0;
}
