#include "dist/handles/device.h"

#include "core/device/bus.h"
#include "core/device/lapack.h"
#include "core/device/mirror.h"

/* A mirror that lasts as scratch does. Its columns follow. */
typedef struct attachment {
    mirror mirror;
    struct attachment *earlier;
    bool is_scratch;
} attachment;

bool dlai_device_suits(const group *g, double flops, view *const *views) {
    double entries[2] = {0, 0}, ranks = g->all.size;
    for (view *const *v = views; *v; v++)
        entries[(*v)->on_device] += (double)(*v)->rows.length * (double)(*v)->cols.length;
    return flops > 0 && (entries[1] >= entries[0] ||
                         dlai_repays_the_bus(views[0]->type, flops / ranks, entries[0] / ranks));
}

static int64_t work_end(const gpu_use *u) {
    return round_up(u->work_bytes[0], DEVICE_ALIGNMENT);
}

/* Without room, which a step that was not prepared may lack, the block is sent whenever it is needed. */
static void attach(call *c, block b, bool is_scratch) {
    gpu_use *u = &c->gpu;
    if (block_is_empty(b))
        return;
    block host = block_as_bytes(b), device = mirror_shape(b);
    int64_t start = u->used, end = start + round_up(device.ld * device.cols, DEVICE_ALIGNMENT);
    if (call_runs(c) && (!u->memory || end > u->size))
        return;
    attachment *a =
        dlai_arena_take(&u->records, (int64_t)sizeof *a + host.cols * (int64_t)sizeof(column_state));
    u->used = end;
    u->size = max64(u->size, end);
    if (!a)
        return;
    device.data = u->memory + work_end(u) + start;
    *a = (attachment){{.sides = {host, device}, .columns = (column_state *)(a + 1)}, u->newest, is_scratch};
    if (dlai_mirror_link(&a->mirror, is_scratch ? -1 : ON_DEVICE))
        u->newest = a;
}

void dlai_use_device(call *c, view *const *views) {
    gpu_use *u = &c->gpu;
    if (c->phase == PHASE_CHECKING || u->forgoes || (call_runs(c) && !u->anyone_uses))
        return;
    if (call_runs(c) && !u->serves)
        u->outer_venue = (int)dlai_change_venue(u->has_session ? VENUE_DEVICE : dlai_venue());
    u->serves = u->is_asked = true;
    for (view *const *v = views; *v; v++) {
        if (!(*v)->on_device)
            attach(c, view_local(**v), false);
        (*v)->on_device = true;
    }
}

block dlai_mirror_scratch(call *c, block room) {
    attach(c, block_packed(DLA_BYTE, room.data, block_bytes(room), 1), true);
    return room;
}

/* The solver's workspace may depend on the leading dimension, which the mirror settles later. */
bool dlai_prepare_solver(call *c, solver_job job) {
    gpu_use *u = &c->gpu;
    if (block_is_empty(job.a) || !(call_prepares(c) ? dlai_call_try_gpu(c) : u->has_session))
        return true;
    block *operands[] = {&job.a, &job.b, &job.vh};
    for (int i = 0; i < 3; i++) {
        operands[i]->data = NULL;
        operands[i]->ld = min64(MAX_DIMENSION, max64(operands[i]->ld, operands[i]->rows) + DEVICE_ALIGNMENT);
    }
    int64_t bytes[2];
    if (!dlai_solver_bytes(job, bytes))
        return false;
    for (int i = 0; i < 2 && call_prepares(c); i++)
        u->work_bytes[i] = max64(u->work_bytes[i], bytes[i]);
    if (call_runs(c)) {
        dlai_session->work = block_packed(DLA_BYTE, u->memory, u->work_bytes[0], 1);
        dlai_session->host_work = block_packed(DLA_BYTE, u->host_work, u->work_bytes[1], 1);
    }
    return true;
}

void dlai_gpu_reserve(call *c) {
    gpu_use *u = &c->gpu;
    int64_t bytes = work_end(u) + u->size;
    u->used = u->records.used = 0;
    u->serves = false;
    if (!call_ok(c) || !dlai_call_try_gpu(c) || bytes == 0)
        return;
    u->records.memory = dlai_call_scratch(c, 1, u->records.size + u->work_bytes[1]);
    u->host_work = u->records.memory ? u->records.memory + u->records.size : NULL;
    if (call_ok(c) && !(u->memory = dlai_gpu->allocate(bytes, false)))
        dlai_gpu_lacks(c, bytes);
}

void dlai_gpu_release(call *c, gpu_mark earlier) {
    gpu_use *u = &c->gpu;
    for (; u->newest != earlier.newest; u->newest = u->newest->earlier) {
        if (!u->newest->is_scratch)
            dlai_mirror_use(&u->newest->mirror, ON_HOST, TO_READ);
        dlai_mirror_unlink(&u->newest->mirror);
    }
    dlai_arena_release(&u->records, earlier.record_bytes);
    u->used = earlier.bytes;
    if (call_runs(c) && u->serves && !earlier.serves)
        dlai_change_venue((venue)u->outer_venue);
    u->serves = earlier.serves;
}

void dlai_gpu_free(call *c) {
    gpu_use *u = &c->gpu;
    dlai_gpu_release(c, (gpu_mark){0});
    if (u->memory) {
        dlai_await_device();
        dlai_gpu->release(u->memory, false);
        dlai_session->work = (block){0};
    }
    u->memory = NULL;
    u->is_asked = false;
    u->size = u->work_bytes[0] = u->work_bytes[1] = 0;
    u->records = (arena){0};
}
