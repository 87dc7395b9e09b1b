/* The operands of one piece of work on the device. Those without a mirror go through a stage, and a block
 * that lies in a stage is taken as it is. */
#pragma once

#include "core/device/bus.h"
#include "core/device/mirror.h"

/* It starts zeroed. */
typedef struct launch {
    int count;
    location used[3];
    block result[2]; /* a staged one, by side */
} launch;

/* The block on the device, seen the same way. */
block dlai_launch_take(launch *l, staging where, block b, intent how);
/* The same for reading, but never conjugated without being transposed. */
block dlai_launch_operand(launch *l, staging where, block b);
/* Due after the work has been asked for. It waits for a staged result. */
void dlai_launch_end(const launch *l);

/* Room in a stage, stored the way that the model is. */
block dlai_stage_like(staging where, block model);
int64_t dlai_stage_entries(dla_type type);
/* Whether the first two can take the block. */
bool dlai_fits_device(block b);
bool dlai_fits_as_operand(block b);

static inline bool is_mirrored_block(block b) {
    return dlai_locate(b).mirror != NULL;
}

static inline double products(block result, int64_t each) {
    return 2 * (double)(result.rows * result.cols) * (double)each;
}

/* As count_flops(). */
void dlai_count_device_flops(dla_type type, double flops);

#define DEVICE(operation, ...) dlai_gpu->operation(dlai_session->queue, __VA_ARGS__)
