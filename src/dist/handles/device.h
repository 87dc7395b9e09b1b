/* A call's use of the GPU. Its memory there is prepared and released as scratch is, and if any rank cannot
 * get it, all prepare again for the host. */
#pragma once

#include "core/device/driver.h"
#include "dist/handles/view.h"

/* Whether work of so many real flops on these views belongs on the GPUs: most of their entries live there, or
 * it repays moving the others. The same on every rank. The list ends at its first NULL. */
bool dlai_device_suits(const group *g, double flops, view *const *views);

#define DEVICE_SUITS(g, flops, ...)                                                                          \
    ((g) && (g)->cluster.has_gpus && dlai_device_suits(g, flops, (view *const[]){__VA_ARGS__, NULL}))

void dlai_use_device(call *c, view *const *views);

/* If so, mirrors the views, marks them `on_device`, and has arithmetic on them run there. A step, which lasts
 * as scratch does; the host then has the results. */
#define USE_DEVICE(c, flops, ...)                                                                            \
    (DEVICE_SUITS((c)->group, flops, __VA_ARGS__) ? dlai_use_device(c, (view *const[]){__VA_ARGS__, NULL})   \
                                                  : (void)0)

/* The flops of a product, from the result and the inner dimension. */
static inline double product_flops(view result, int64_t inner) {
    return 2 * (double)result.rows.length * (double)result.cols.length * (double)inner;
}

block dlai_mirror_scratch(call *c, block room);

/* Scratch for panels that the device may use several times, which then cross the bus only once. The device
 * must not use any of it while a message is coming in. */
static inline block panel_scratch(call *c, dla_type type, int64_t rows, int64_t cols) {
    block room = block_scratch(c, type, rows, cols);
    return c->gpu.serves ? dlai_mirror_scratch(c, room) : room;
}

bool dlai_prepare_solver(call *c, solver_job job);

/* A step, due just before the block operation: its workspace on the device, for blocks of these shapes.
 * Returns false if the work is meant for the device, but its solver refuses that size. */
static inline bool prepare_solver(call *c, solver_job job) {
    return !c->gpu.serves || dlai_prepare_solver(c, job);
}
