#include "core/settings.h"

#include <stdlib.h>

tuning dlai_tuning = {
    .message_bytes = 1 << 30,
    .tile_elements = 1 << 15,
    .router_bytes = 1 << 20,
    .packet_bytes = 60 << 10,
    .window_rows = 256,

    .strip_width = 256,
    .permute_width = 16,

    .slice_flops = 200000000,
    .factor_panel = 256,
    .update_width = 256,
    .ldl_panel = 128,
    .pivoted_qr_panel = 32,
    .reflector_panel = 256,
    .product_panel = 256,
    .trsm_panel = 256,
    .inverse_panel = 256,
    .reduction_panel = 32,
    .merge_panel = 256,
    .schur_block = 64,
    .mirror_panel = 256,
    .smallest_block = 32,
    .few_columns = 256,
    .tsqr_leaf_rows = 8192,

    .divide_leaf = 25,
    .hegst_leaf = 512,
    .equation_leaf = 256,
    .schur_patience = 300,
    .triangular_passes = 12,
    .band_part_rows = 256,
    .device_flops = 2000000000,
    .device_intensity = 400,

    .stage_bytes = INT64_MAX,

};

/* Returns 0 unless the text starts with a positive int. */
static int leading_count(const char *text, char **end) {
    long long value = strtoll(text, end, 10);
    return value > 0 && value <= INT32_MAX ? (int)value : 0;
}

void dlai_default_shape(failure *f, int size, int *rows, int *cols) {
    *rows = 1;
    for (int candidate = 2; candidate <= size / candidate; candidate++)
        if (size % candidate == 0)
            *rows = candidate;
    *cols = size / *rows;

    const char *text = getenv("DLA_GRID");
    if (!text || !*text)
        return;
    char *end;
    int wanted_rows = leading_count(text, &end);
    int wanted_cols = *end == 'x' || *end == 'X' ? leading_count(end + 1, &end) : 0;
    if (!wanted_rows || !wanted_cols || *end) {
        dlai_fail(f, DLA_ERR_ARGUMENT, "DLA_GRID is \"%.40s\"; it must be a shape such as 2x3", text);
    } else if ((int64_t)wanted_rows * wanted_cols == size) {
        *rows = wanted_rows;
        *cols = wanted_cols;
    }
}

/* Larger blocks speed up the local products, and smaller ones balance the load. */
int64_t dlai_preferred_block(int64_t length, int procs) {
    int64_t share = length / procs;
    return share < 256 ? 32 : share < 1024 ? 64 : share < 3072 ? 128 : 192;
}

int64_t dlai_block_setting(failure *f) {
    const char *text = getenv("DLA_BLOCK");
    if (!text || !*text)
        return 0;
    char *end;
    int block = leading_count(text, &end);
    if (!block || *end)
        dlai_fail(f, DLA_ERR_ARGUMENT, "DLA_BLOCK is \"%.40s\"; it must be a positive whole number", text);
    return block;
}

int64_t dlai_default_block(int64_t length, int64_t other_length, int procs) {
    int64_t small = 4 * dlai_tuning.smallest_block;
    return max64(length, other_length) <= small ? small : dlai_preferred_block(length, procs);
}

int64_t dlai_device_block(int64_t length, int64_t other_length, int procs) {
    return max64(dlai_default_block(length, other_length, procs),
                 min64(512, 4 * dlai_preferred_block(length, procs)));
}
