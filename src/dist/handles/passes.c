#include "dist/handles/passes.h"
#include <string.h>

const char *_Atomic dlai_overrunning_call;

static void *allocate(call *c, int64_t count, int64_t size, bool zeroed) {
    if (!call_ok(c))
        return NULL;
    int64_t bytes;
    void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : dlai_allocate(bytes, zeroed);
    if (!memory)
        dlai_fail(&c->failure, DLA_ERR_MEMORY,
                  "cannot get %.0f bytes of memory; this process may use %" PRId64
                  ", of which dla holds %" PRId64,
                  (double)count * (double)size, dlai_host_memory(), dlai_bytes_held());
    return memory;
}

static void *allocate_scratch(call *c, int64_t count, int64_t size, bool zeroed) {
    void *memory = allocate(c, count, size, zeroed);
    if (memory)
        dlai_workspace_adopt(&c->workspace, memory);
    return memory;
}

void *dlai_call_allocate(call *c, int64_t count, int64_t size) {
    return allocate(c, count, size, true);
}

static void *overrun(call *c, int64_t bytes) {
    void *memory = dlai_allocate(bytes, false);
    if (!memory)
        dlai_comm_abort("a call cannot get memory that it had not reserved");
    dlai_overrunning_call = c->name;
    dlai_workspace_adopt(&c->workspace, memory);
    return memory;
}

void *dlai_call_scratch(call *c, int64_t count, int64_t size) {
    if (c->phase == PHASE_CHECKING)
        return allocate_scratch(c, count, size, false);
    int64_t bytes;
    void *memory =
        dlai_arena_take(&c->arena, __builtin_mul_overflow(count, size, &bytes) ? INT64_MAX : bytes);
    return memory || call_prepares(c) ? memory : overrun(c, bytes);
}

void *dlai_call_zeros(call *c, int64_t count, int64_t size) {
    if (c->phase == PHASE_CHECKING)
        return allocate_scratch(c, count, size, true);
    void *memory = dlai_call_scratch(c, count, size);
    return memory ? memset(memory, 0, (size_t)(count * size)) : NULL;
}

void dlai_call_reserve_tiles(call *c, int64_t bytes) {
    if (bytes <= c->tile_bytes)
        return;
    c->tile_bytes = bytes;
    if (c->phase == PHASE_CHECKING)
        c->tile_buffers = allocate_scratch(c, 1, bytes, false);
    else if (c->phase == PHASE_RUNNING)
        c->tile_buffers = overrun(c, bytes);
}

void dlai_call_release(call *c, scratch_mark earlier) {
    if (c->phase != PHASE_CHECKING) {
        if (c->gpu.serves)
            dlai_gpu_release(c, earlier.gpu);
        dlai_arena_release(&c->arena, earlier.arena_used);
        return;
    }
    dlai_workspace_rewind(&c->workspace, earlier.workspace);
    c->tile_buffers = earlier.tile_buffers;
    c->tile_bytes = earlier.tile_bytes;
}

bool dlai_call_permits_copy(call *c) {
    c->has_optional_copy = !c->forgoes_copies;
    return c->has_optional_copy;
}

bool dlai_call_permits_idling(call *c) {
    c->has_idle_ranks = !c->forgoes_idling;
    return c->has_idle_ranks;
}

static bool start_preparing(call *c) {
    c->phase = PHASE_PREPARING;
    c->arena = (arena){0};
    c->has_optional_copy = c->has_idle_ranks = false;
    return true;
}

static void end_passes(call *c) {
    if (c->gpu.is_asked)
        dlai_gpu_free(c);
    c->phase = PHASE_CHECKING;
    dlai_call_release(c, c->before_passes);
    c->arena = (arena){0};
}

static bool prepare_again(call *c) {
    c->held_before = dlai_bytes_held();
    c->shared_count = c->shared_before_passes;
    return start_preparing(c);
}

/* Copies are given up only if they may be all that is wrong. */
static bool agree_or_prepare_again(call *c, bool was_sound) {
    if (dlai_call_agree(c) && !(c->has_idle_ranks && c->anyone_listens) && c->gpu.verdict != GPU_LACKING)
        return false;
    end_passes(c);
    if (call_ok(c)) {
        *(c->gpu.verdict == GPU_LACKING ? &c->gpu.forgoes : &c->forgoes_idling) = true;
        return prepare_again(c);
    }
    if (c->failure.status != DLA_ERR_MEMORY)
        return false;
    int32_t anywhere[2] = {c->has_optional_copy, !was_sound};
    dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_I32, anywhere, 2);
    if (!anywhere[0] || anywhere[1])
        return false;
    dlai_drop_spares();
    call_forget_failure(c);
    c->forgoes_copies = true;
    return prepare_again(c);
}

static bool start_running(call *c) {
    c->phase = PHASE_CHECKING;
    dlai_failure_take_announced(&c->failure);
    bool was_sound = call_ok(c);
    if (c->tile_bytes > c->before_passes.tile_bytes)
        c->tile_buffers = allocate_scratch(c, 1, c->tile_bytes, false);
    static char nothing[1];
    c->arena.memory = c->arena.size > 0 ? allocate_scratch(c, 1, c->arena.size, false) : nothing;
    c->arena.used = 0;
    if (c->gpu.is_asked)
        dlai_gpu_reserve(c);
    if (agree_or_prepare_again(c, was_sound))
        return true;
    c->phase = call_ok(c) ? PHASE_RUNNING : PHASE_CHECKING;
    return call_ok(c);
}

bool dlai_next_pass(call *c) {
    if (c->phase == PHASE_PREPARING)
        return start_running(c);
    if (c->phase == PHASE_RUNNING) {
        end_passes(c);
        return false;
    }
    if (c->agreed)
        return false;
    c->before_passes = call_mark(c);
    c->shared_before_passes = c->shared_count;
    c->has_optional_copy = c->forgoes_copies = c->has_idle_ranks = c->forgoes_idling = c->gpu.forgoes = false;
    return call_ok(c) ? start_preparing(c) : start_running(c);
}
