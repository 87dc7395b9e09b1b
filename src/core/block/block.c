#include "core/block/device.h"

/* Whether any column of b meets the bytes [start, end), counted from b's first. */
static bool columns_meet(block b, int64_t start, int64_t end) {
    int64_t stride = b.ld * type_size(b.type);
    int64_t height = b.rows * type_size(b.type);
    int64_t first_to_end_after_start = start < height ? 0 : (start - height) / stride + 1;
    return first_to_end_after_start < b.cols && first_to_end_after_start * stride < end;
}

bool dlai_addresses_overlap(block a, block b) {
    if (block_is_empty(a) || block_is_empty(b) || !a.data || !b.data) /* a band matrix's view has no data */
        return false;
    a = block_stored(a);
    b = block_stored(b);
    int64_t start = (intptr_t)a.data - (intptr_t)b.data;
    int64_t stride = a.ld * type_size(a.type);
    int64_t height = a.rows * type_size(a.type);
    if (!columns_meet(b, start, start + (a.cols - 1) * stride + height))
        return false;
    for (int64_t col = 0; col < a.cols; col++)
        if (columns_meet(b, start + col * stride, start + col * stride + height))
            return true;
    return false;
}

bool dlai_blocks_overlap(block a, block b) {
    return dlai_addresses_overlap(block_at_home(a), block_at_home(b));
}

static bool overflows_float(double part) {
    return isfinite(part) && isinf((float)part);
}

const char *dlai_unfit_for(dla_type type, dla_scalar value) {
    if (!type_is_complex(type) && cimag(value) != 0)
        return "has an imaginary part, which has no place in";
    if (type_is_single(type) && (overflows_float(creal(value)) || overflows_float(cimag(value))))
        return "is too large for";
    return NULL;
}
