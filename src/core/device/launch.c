#include "core/device/launch.h"

#include "core/meter.h"
#include "core/settings.h"

block dlai_stage_like(staging where, block model) {
    int64_t large = min64(where, STAGE_TILE), offset = large * STAGE_BYTES + (where - large) * TILE_BYTES;
    model.data = dlai_session->staging + offset;
    model.ld = max64(1, block_stored(model).rows);
    return model;
}

int64_t dlai_stage_entries(dla_type type) {
    return min64(STAGE_BYTES, dlai_tuning.stage_bytes) / type_size(type);
}

static bool is_staged(block b) {
    return (uintptr_t)b.data - (uintptr_t)dlai_session->staging < STAGING_BYTES;
}

static bool is_crooked(block b) {
    return b.conjugated && !b.transposed;
}

bool dlai_fits_device(block b) {
    return block_is_empty(b) || b.rows * b.cols <= dlai_stage_entries(b.type) || is_staged(b) ||
           is_mirrored_block(b);
}

bool dlai_fits_as_operand(block b) {
    return is_crooked(b) ? b.rows * b.cols <= dlai_stage_entries(b.type) : dlai_fits_device(b);
}

block dlai_launch_take(launch *l, staging where, block b, intent how) {
    if (is_staged(b))
        return b;
    location at = dlai_locate(b);
    if (at.mirror) {
        dlai_bring_to_device(&at, how);
        l->used[l->count++] = at;
        return at.device;
    }
    block staged = dlai_stage_like(where, b);
    dlai_fetch(b, how);
    if (how != TO_OVERWRITE)
        dlai_upload(COMPUTING, block_stored(b), block_stored(staged));
    if (how != TO_READ) {
        l->result[ON_HOST] = block_stored(b);
        l->result[ON_DEVICE] = block_stored(staged);
    }
    return staged;
}

/* conj(X) is the transpose of X^H. */
block dlai_launch_operand(launch *l, staging where, block b) {
    if (!is_crooked(b))
        return dlai_launch_take(l, where, b, TO_READ);
    block adjoint = block_transpose(dlai_launch_take(l, STAGE_SPARE, b, TO_READ));
    block straight = dlai_stage_like(where, block_packed(b.type, NULL, b.cols, b.rows));
    DEVICE(add, 1, adjoint, 0, straight, straight);
    return block_transpose(straight);
}

void dlai_launch_end(const launch *l) {
    for (int i = 0; i < l->count; i++)
        dlai_note_device_use(&l->used[i]);
    if (l->result[ON_HOST].data) {
        dlai_fetch(l->result[ON_HOST], TO_OVERWRITE);
        dlai_download(COMPUTING, l->result[ON_DEVICE], l->result[ON_HOST]);
        dlai_await_downloads();
    }
}

void dlai_count_device_flops(dla_type type, double flops) {
    double before = dlai_meter.flops;
    count_flops(type, flops);
    dlai_meter.device_flops += dlai_meter.flops - before;
}
