/* What the tests of the suite "device" share. They run only on the stand-in for CUDA. */
#pragma once

#include "device/stand_in/stand_in.h"
#include "support/device.h"
#include "support/systems.h"

#include <dlfcn.h>

/* Calls a function of the stand-in, or of CUDA. */
#define STAND_IN(name, ...) (__extension__(__typeof__(name) *) dlsym(RTLD_DEFAULT, #name))(__VA_ARGS__)

static const dla_layout ON_GPU = {.memory = DLA_MEMORY_DEVICE};

static inline stand_in_counts counts_since(stand_in_counts earlier) {
    stand_in_counts now;
    STAND_IN(stand_in_count, &now);
    return (stand_in_counts){now.bytes_to_device - earlier.bytes_to_device,
                             now.bytes_to_host - earlier.bytes_to_host,
                             now.waits - earlier.waits,
                             now.launches - earlier.launches,
                             now.solver_calls - earlier.solver_calls,
                             now.device_bytes - earlier.device_bytes,
                             now.live_objects - earlier.live_objects};
}

static inline stand_in_counts counts_now(void) {
    return counts_since((stand_in_counts){0});
}

static inline bool lives_on_gpu(const dla_matrix *a) {
    dla_layout layout;
    OK(dla_matrix_layout(a, &layout));
    return layout.memory == DLA_MEMORY_DEVICE;
}

static inline bool on_any_rank(bool condition) {
    int32_t anywhere = condition;
    OK(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_I32, &anywhere, 1));
    return anywhere;
}

/* As DLA_DEVICE would. */
static inline void require_gpus(bool required) {
    dla_world()->group->cluster.requires_gpus = required;
}

static inline int ignore_progress(void *context, const char *task, double fraction) {
    (void)context, (void)task, (void)fraction;
    return 0;
}

static const dla_method GPU_METHODS[] = {DLA_LU, DLA_CHOLESKY, DLA_QR};
