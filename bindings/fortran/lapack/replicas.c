#include "lapack/replicas.h"

#include "core/common.h"
#include <string.h>

enum { PANEL = 64, LANES = 8 };

static char *entry_at(const operand *x, int64_t bytes, int64_t row, int64_t col) {
    return (char *)x->data + (row + col * x->ld) * bytes;
}

/* Each step is one to one, and the lanes are independent, so that this keeps up with the memory. */
static void absorb(uint64_t *lanes, const char *bytes) {
    for (size_t i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, bytes + i * sizeof word, sizeof word);
        word = (lanes[i] ^ word) * 0x9e3779b97f4a7c15U;
        lanes[i] = word << 29 | word >> 35;
    }
}

int64_t dlaf_replica_checksum(const operand *x, dla_type type) {
    int64_t bytes = dla_type_size(type);
    uint64_t lanes[LANES] = {0};
    for (int col = 0; col < x->cols && x->read_rows > 0; col++) {
        bool apart = x->has_unit_diagonal || x->is_hermitian;
        if (x->is_hermitian)
            absorb(lanes, memcpy((char[sizeof lanes]){0}, entry_at(x, bytes, col, col), (size_t)bytes / 2));
        const char *next = entry_at(x, bytes, x->triangle == DLA_LOWER ? col + apart : 0, col);
        const char *end = entry_at(x, bytes, x->triangle == DLA_UPPER ? col + !apart : x->read_rows, col);
        for (; (size_t)(end - next) > sizeof lanes; next += sizeof lanes)
            absorb(lanes, next);
        char rest[sizeof lanes] = {0};
        absorb(lanes, memcpy(rest, next, (size_t)(end - next)));
    }
    uint64_t checksum = 0;
    for (int i = 0; i < LANES; i++)
        checksum = mix_bits(checksum ^ lanes[i]);
    return (int64_t)(checksum >> 1);
}

/* Saves or restores the part of a diagonal block that lies outside the triangle. */
static void move_corner(const operand *x, int64_t bytes, int first, int width, char *saved, bool restore) {
    for (int j = 0; j < width; j++) {
        int start = x->triangle == DLA_LOWER ? 0 : j + 1;
        size_t length = (size_t)((x->triangle == DLA_LOWER ? j : width - start) * bytes);
        char *entries = entry_at(x, bytes, first + start, first + j);
        memcpy(restore ? entries : saved, restore ? saved : entries, length);
        saved += length;
    }
}

static dla_status return_panel(const operand *x, int first, int width) {
    dla_scalar saved[PANEL * PANEL / 2];
    int64_t bytes = dla_type_size(dla_matrix_type(x->matrix));
    int top = x->triangle == DLA_LOWER ? first : 0;
    int bottom = x->triangle == DLA_LOWER ? x->rows : first + width;
    dla_matrix *panel = NULL;
    bool failed = dla_matrix_view(x->matrix, top, first, bottom - top, width, &panel) != DLA_OK;
    /* A rank without the memory for a view still joins the others, and makes them refuse. */
    void *array = failed ? NULL : entry_at(x, bytes, top, first);
    move_corner(x, bytes, first, width, (char *)saved, false);
    dla_status status = dla_matrix_gather(failed ? x->matrix : panel, DLA_ALL_RANKS, array, x->ld);
    move_corner(x, bytes, first, width, (char *)saved, true);
    dla_matrix_destroy(panel);
    return status;
}

dla_status dlaf_return_replica(const operand *x) {
    if (!x->triangle)
        return dla_matrix_gather(x->matrix, DLA_ALL_RANKS, x->data, x->ld);
    dla_status status = DLA_OK;
    for (int first = 0; first < x->cols && status == DLA_OK; first += PANEL)
        status = return_panel(x, first, x->cols - first < PANEL ? x->cols - first : PANEL);
    return status;
}
