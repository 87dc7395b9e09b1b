/* Whether a group has GPUs, and one verdict on what they did. */
#include "core/device/bus.h"
#include "core/threads.h"
#include "dist/handles/residence.h"

#include <stdlib.h>
#include <string.h>

void dlai_connect_gpus(failure *f, group *g) {
    const char *setting = getenv("DLA_DEVICE");
    setting = setting && *setting ? setting : "auto";
    bool is_off = strcmp(setting, "off") == 0, is_required = strcmp(setting, "required") == 0;
    if (!is_off && !is_required && strcmp(setting, "auto") != 0)
        dlai_fail(f, DLA_ERR_ARGUMENT, "DLA_DEVICE is \"%.40s\"; it must be auto, off or required", setting);
    const char *cause = is_off ? "DLA_DEVICE is off here" : dlai_choose_gpu(dlai_place_on_host(g->host.rank));
    int32_t anywhere[2] = {cause != NULL, is_required};
    dlai_comm_allreduce(g->all, REDUCE_MAX, DLA_I32, anywhere, 2);
    g->cluster.has_gpus = !anywhere[0];
    g->cluster.requires_gpus = anywhere[1];
    if (cause && anywhere[1])
        dlai_fail(f, DLA_ERR_DEVICE, "DLA_DEVICE requires a GPU, but %s", cause);
}

/* It takes dla's buffers now, before the program's own arrays can leave no room for them. */
dla_status dla_grid_device(const dla_grid *grid, int *device) {
    call c;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "device", device) &&
        c.group->cluster.has_gpus)
        dlai_call_try_gpu(&c);
    if (dlai_call_agree(&c))
        *device = c.group->cluster.has_gpus && c.gpu.verdict != GPU_LACKING ? dlai_gpu_index() : -1;
    return dlai_call_end(&c);
}

bool dlai_call_hold_gpu(call *c, failure *f) {
    return c->gpu.has_session = c->gpu.has_session || dlai_session_begin(f);
}

bool dlai_call_try_gpu(call *c) {
    failure ignored = {0};
    bool held = dlai_call_hold_gpu(c, c->group->cluster.requires_gpus ? &c->failure : &ignored);
    c->gpu.lacks = c->gpu.lacks || !held;
    return held;
}

void dlai_gpu_lacks(call *c, int64_t bytes) {
    c->gpu.lacks = true;
    if (c->group->cluster.requires_gpus)
        dlai_fail(&c->failure, DLA_ERR_MEMORY,
                  "cannot get %" PRId64 " bytes of memory on GPU %d, which DLA_DEVICE requires", bytes,
                  dlai_gpu_index());
}

gpu_vote dlai_gpu_vote(call *c) {
    bool lacks = c->gpu.lacks;
    c->gpu.lacks = false;
    if (c->gpu.has_session)
        dlai_session_check(&c->failure);
    return lacks ? GPU_LACKING : c->gpu.has_session ? GPU_USED : GPU_UNUSED;
}

/* Any other failure may only be a consequence. The ranks may have agreed on one, so this is no agreement. */
static void share_device_error(call *c) {
    int32_t first = c->failure.status == DLA_ERR_DEVICE ? c->comm.rank : INT32_MAX;
    dlai_comm_allreduce(c->comm, REDUCE_MIN, DLA_I32, &first, 1);
    if (first == INT32_MAX)
        return;
    bool is_news = holds_on_any_rank(c->comm, c->failure.status != DLA_ERR_DEVICE);
    dlai_comm_broadcast(c->comm, first, &c->failure, sizeof c->failure);
    if (is_news)
        dlai_failure_prefix(&c->failure, "on rank %d, ", first);
    c->agreed = true;
}

void dlai_gpu_settle(call *c) {
    if (c->gpu.has_session) {
        dlai_gpu_free(c);
        dlai_send_residents_home(c);
        dlai_session_check(&c->failure);
        dlai_session_end();
    }
    if (c->gpu.anyone_uses)
        share_device_error(c);
    c->gpu = (gpu_use){0};
}
