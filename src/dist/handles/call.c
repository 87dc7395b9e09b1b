#include "dist/handles/call.h"

#include "core/callback.h"
#include "core/progress.h"
#include "dist/handles/passes.h"
#include "dist/handles/world.h"
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

void dlai_call_begin_on(call *c, const char *name, comm members) {
    c->name = name;
    c->failure.status = DLA_OK;
    c->agreed = false;
    c->comm = members;
    c->group = NULL;
    c->anyone_listens = false;
    c->phase = PHASE_CHECKING;
    c->workspace = (workspace){0};
    c->arena = (arena){0};
    c->held_before = dlai_bytes_held();
    c->shared_count = 0;
    memset(c->foreign, 0, sizeof c->foreign);
    c->claim_count = 0;
    c->tile_buffers = NULL;
    c->tile_bytes = 0;
    c->has_optional_copy = c->forgoes_copies = c->has_idle_ranks = c->forgoes_idling = false;
    c->in_flight = NULL;
    c->open_broadcasts = 0;
    c->overlapped_flops = c->unpolled_flops = 0;
    c->gpu = (gpu_use){0};
    take_reading(&c->began);
}

void dlai_call_begin_local(call *c, const char *name) {
    dlai_call_begin_on(c, name, comm_alone());
}

/* A callback may call dla from the thread that has the claim already. */
static bool claim(call *c, using_thread *user) {
    static _Thread_local char this_thread;
    const void *found = NULL;
    if (atomic_compare_exchange_strong(user, &found, &this_thread))
        c->claims[c->claim_count++] = user;
    return !found || found == &this_thread;
}

bool dlai_call_claim(call *c, group *g) {
    static using_thread in_transport;
    thread_support support = dlai_comm_thread_support();
    if (support == THREADS_NOT_THIS_ONE)
        return dlai_fail(
            &c->failure, DLA_ERR_STATE,
            "MPI was started for its main thread alone; others need at least MPI_THREAD_SERIALIZED");
    if (g && support != THREADS_NEED_NO_TRANSPORT && !claim(c, &g->user))
        return dlai_fail(
            &c->failure, DLA_ERR_STATE,
            "another thread is in a call on this group; dla_grid_duplicate() gives a thread its own");
    if (support == THREADS_IN_TURN && !claim(c, &in_transport))
        return dlai_fail(&c->failure, DLA_ERR_STATE,
                         "another thread is in a call, and MPI was started without MPI_THREAD_MULTIPLE; "
                         "dla_init() asks for that if DLA_THREAD_MULTIPLE is 1");
    return true;
}

/* Reports come in the midst of an algorithm, where several ranks cannot agree. */
static void end_escaped_report(void *state) {
    call *c = state;
    if (c->comm.size > 1)
        dlai_comm_abort("an exception or a longjmp left the progress callback; to cancel, return nonzero");
    dlai_call_end(c);
}

void dlai_call_take_back_progress(call *c) {
    dlai_reset_progress(end_escaped_report, c);
}

bool dlai_call_begin(call *c, const char *name, const dla_grid *grid) {
    dlai_call_begin_local(c, name);
    if (!dlai_check_grid(c, grid) || !dlai_grid_usable(&c->failure, grid) || !dlai_call_claim(c, grid->group))
        return false;
    if (dlai_world_awaits_connection(grid->group) && !dlai_world_connect(&c->failure))
        return false;
    c->group = grid->group;
    c->comm = grid->group->all;
    dlai_reset_progress(end_escaped_report, c);
    if (c->began.time >= 0)
        dlai_take_peak_bytes();
    return true;
}

static const int *foreign_ranks(const call *c, const group *g) {
    for (int i = 0; i < MAX_FOREIGN; i++)
        if (c->foreign[i].group == g)
            return c->foreign[i].ranks;
    return NULL;
}

bool dlai_call_admit(call *c, const char *operand, const dla_grid *grid, bool smaller_allowed) {
    const group *g = grid->group;
    if (!call_ok(c) || g == c->group || foreign_ranks(c, g))
        return call_ok(c);
    int *ranks = dlai_call_scratch(c, c->comm.size, sizeof *ranks);
    if (!ranks || !dlai_grid_usable(&c->failure, grid) || !dlai_call_claim(c, grid->group))
        return false;
    if (dlai_world_awaits_connection(g))
        return dlai_fail(&c->failure, DLA_ERR_STATE, "%s is from before dla_finalize()", operand);
    dlai_comm_translate(c->comm, g->all, ranks);
    int common = 0;
    for (int rank = 0; rank < c->comm.size; rank++)
        common += ranks[rank] >= 0;
    if (common < g->all.size || (common < c->comm.size && !smaller_allowed))
        return REFUSE(c, "%s lives on %s", operand,
                      smaller_allowed ? "a group that is not within the other operand's"
                                      : "other processes than the other operands; redistribute it first");
    int slot = 0;
    while (c->foreign[slot].group)
        slot++;
    c->foreign[slot].group = g;
    c->foreign[slot].ranks = ranks;
    return true;
}

int dlai_call_rank_in(const call *c, const dla_grid *grid, int rank) {
    return grid->group == c->group ? rank : foreign_ranks(c, grid->group)[rank];
}

/* Values beyond the table's room are folded into its last entry. */
static void share(call *c, shared_value shared) {
    if (c->shared_count < MAX_SHARED) {
        c->shared[c->shared_count++] = shared;
        return;
    }
    shared_value *last = &c->shared[MAX_SHARED - 1];
    uint64_t digest = mix_bits((uint64_t)last->value) + (uint64_t)shared.value;
    *last = (shared_value){.name = "an argument", .value = (int64_t)digest, .is_digest = true};
}

void dlai_call_share(call *c, const char *name, int64_t value) {
    share(c, (shared_value){.name = name, .value = value});
}

void dlai_call_share_of(call *c, const char *name, const char *owner, int64_t value) {
    share(c, (shared_value){.name = name, .owner = owner, .value = value});
}

void dlai_call_share_position(call *c, const char *name, int64_t position) {
    share(c, (shared_value){.name = name, .value = position, .is_position = true});
}

void dlai_call_share_digest(call *c, const char *name, uint64_t digest) {
    share(c, (shared_value){.name = name, .value = (int64_t)digest, .is_digest = true});
}

typedef struct visit {
    call *c;
    void (*body)(void *state);
    void *state;
} visit;

static void run_visit(void *state) {
    const visit *v = state;
    v->body(v->state);
}

static void end_escaped_call(void *state) {
    call *c = ((const visit *)state)->c;
    dlai_fail(&c->failure, DLA_ERR_CALLBACK, "an exception or a longjmp left the callback");
    dlai_call_agree(c);
    dlai_call_end(c);
}

void dlai_call_back(call *c, void (*body)(void *state), void *state) {
    dlai_guard_callback(run_visit, end_escaped_call, &(visit){c, body, state});
}

dla_status dlai_call_end(call *c) {
    if (c->phase == PHASE_PREPARING)
        dlai_fail(&c->failure, DLA_ERR_STATE, "the call was prepared, but never run");
    call_settle(c);
    dlai_workspace_free(&c->workspace);
    while (c->claim_count > 0)
        *c->claims[--c->claim_count] = NULL;
    if (c->began.time >= 0)
        dlai_charge(c->name, &c->began, c->group != NULL);
    dlai_comm_check(&c->failure);
    if (!call_ok(c))
        dlai_failure_prefix(&c->failure, "%s: ", c->name);
    return dlai_failure_publish(&c->failure);
}

bool dlai_check_pointer(call *c, const char *name, const void *pointer) {
    return pointer ? call_ok(c) : REFUSE(c, "%s is NULL", name);
}

bool dlai_check_grid(call *c, const dla_grid *grid) {
    if (!grid)
        return REFUSE(c, "the grid is NULL%s", dla_world() ? "" : "; dla_world() needs dla_init() first");
    return grid_is_valid(grid) ? call_ok(c) : REFUSE(c, "the grid is not a grid handle");
}

bool dlai_check_index(call *c, const char *name, int64_t index, int64_t limit) {
    if (index < 0 || index >= limit)
        return REFUSE(c, "%s is %" PRId64 "; it must be at least 0 and below %" PRId64, name, index, limit);
    return call_ok(c);
}

bool dlai_check_position(call *c, const char *name, int64_t position, int64_t limit) {
    if (position < 0 || position >= limit)
        return REFUSE(c, "%s is %" PRI_INDEX "; it must be at least %" PRI_INDEX " and below %" PRI_INDEX,
                      name, position, (int64_t)0, limit);
    return call_ok(c);
}

bool dlai_check_choice(call *c, const char *name, int value, int first, int last) {
    dlai_call_share(c, name, value);
    if (value < first || value > last)
        return REFUSE(c, "%s is %d, which is not among its choices", name, value);
    return call_ok(c);
}

bool dlai_check_reserved(call *c, const char *name, const void *words, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        if (((const char *)words)[i])
            return REFUSE(c, "the reserved words of %s are not zero; zero the whole struct first", name);
    return call_ok(c);
}
