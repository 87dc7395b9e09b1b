#include "support/device.h"

#include "device/stand_in/stand_in.h"
#include "support/harness.h"

#include <dlfcn.h>
#include <stdlib.h>

static bool is_loaded;
static tuning defaults;
static uint64_t state;
static int64_t resident_quarters;

static int64_t draw_apart(int64_t low, int64_t high) {
    state = mix_bits(state);
    return low + (int64_t)(state % (uint64_t)(high - low + 1));
}

void load_device(void) {
    const char *path = getenv("DLA_TEST_DEVICE");
    is_loaded = path != NULL;
    defaults = dlai_tuning;
    CHECK_THAT(!path || dlopen(path, RTLD_NOW | RTLD_GLOBAL), "%s", dlerror());
    if (is_loaded)
        setenv("DLA_DEVICE", "required", 0);
    tune_for_device(0, false);
}

void check_device_is_clear(void) {
    __typeof__(stand_in_count) *count;
    *(void **)&count = dlsym(RTLD_DEFAULT, "stand_in_count");
    stand_in_counts left = {0};
    if (count)
        count(&left);
    CHECK_THAT(left.live_objects == 0, "%d of CUDA's objects are left", (int)left.live_objects);
}

void tune_for_device(uint64_t seed, bool shrunk) {
    if (!is_loaded)
        return;
    state = seed;
    resident_quarters = draw_apart(0, 4);
    dlai_tuning.spoils_copies = true;
    dlai_tuning.device_flops = shrunk && draw_apart(0, 4) == 0 ? 2000 : 0;
    dlai_tuning.device_intensity = dlai_tuning.device_flops / 1000;
    if (shrunk && draw_apart(0, 1))
        dlai_tuning.stage_bytes = 512 * draw_apart(1, 16);
}

tuning untuned(void) {
    return defaults;
}

dla_memory draw_memory(void) {
    return is_loaded && draw_apart(1, 4) <= resident_quarters ? DLA_MEMORY_DEVICE : DLA_MEMORY_HOST;
}

void end_reaching(call *c) {
    if (c->gpu.has_session || !call_ok(c)) /* a success would replace the latest message */
        CHECK_THAT(call_settle(c), "%s", c->failure.message);
}
