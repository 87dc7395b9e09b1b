/* Beginning, fencing and ending an epoch. */
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/handles/residence.h"
#include "dist/handles/world.h"
#include "ops/access/packets.h"
#include <inttypes.h>

static access_epoch *check_epoch(call *c, dla_matrix *a, int mode) {
    static const char *const names[] = {"DLA_ACCESS_DEFERRED", "DLA_ACCESS_IMMEDIATE", "DLA_ACCESS_PAIRWISE"};
    access_epoch *e = (access_epoch *)a->epoch;
    if (!e)
        dlai_fail(&c->failure, DLA_ERR_STATE,
                  "no epoch is open on this handle; call dla_access_begin() first");
    else if (mode != ANY_MODE && mode != (int)e->mode)
        dlai_fail(&c->failure, DLA_ERR_STATE, "the epoch is %s, and this needs %s", names[e->mode],
                  names[mode]);
    return call_ok(c) ? e : NULL;
}

access_epoch *dlai_access_enter(call *c, const char *name, dla_matrix *a, int mode) {
    dlai_call_begin_local(c, name);
    bool usable = dlai_check_matrix(c, "a", a) && dlai_grid_usable(&c->failure, a->view.grid);
    return usable ? check_epoch(c, a, mode) : NULL;
}

bool dlai_fail_backlog(call *c) {
    return dlai_fail(&c->failure, DLA_ERR_MEMORY,
                     "cannot get the memory for more transfers, with %" PRId64
                     " bytes held; dla_access_fence() frees that of the earlier ones",
                     dlai_bytes_held());
}

void dlai_access_leave_storage(access_epoch *e) {
    if (!e->storage)
        return;
    dlai_residence_end_epoch(e->storage, &e->epoch);
    epoch **link = &e->storage->epochs;
    while (*link != &e->epoch)
        link = &(*link)->next;
    *link = e->epoch.next;
    e->storage = NULL;
}

void dlai_access_free(access_epoch *e) {
    if (e->handle)
        e->handle->epoch = NULL;
    dlai_access_leave_storage(e);
    dlai_epoch_leave(&e->epoch, e->group);
    dlai_backlog_clear(&e->backlog);
    dlai_comm_free(&e->pairwise.comm);
    workspace memory = e->memory; /* which holds the epoch too */
    dlai_workspace_free(&memory);
}

static void attach(access_epoch *e, dla_matrix *a) {
    e->handle = a;
    e->storage = a->storage;
    e->group = a->view.grid->group;
    e->is_wrapped = dlai_is_programs_array(a->storage);
    e->epoch.next = a->storage->epochs;
    a->epoch = a->storage->epochs = &e->epoch;
    dlai_epoch_join(&e->epoch, e->group);
}

static access_epoch *prepare(call *c, view a, dla_access_mode mode) {
    access_epoch *e = dlai_call_zeros(c, 1, sizeof *e);
    if (!e)
        return NULL;
    *e = (access_epoch){
        {&dlai_access_hooks, view_local(a), view_local(a), .serves_at_fences = mode != DLA_ACCESS_DEFERRED},
        mode,
        a,
        c->comm,
        .backlog = dlai_backlog_prepare(c, a)};
    if (mode == DLA_ACCESS_IMMEDIATE)
        dlai_immediate_prepare(c, e);
    else
        e->router = dlai_router_plan(c, e->backlog.record_bytes, NULL, NULL, &e->backlog);
    if (mode == DLA_ACCESS_PAIRWISE)
        dlai_pairwise_prepare(c, e);
    return e;
}

dla_status dla_access_begin(dla_matrix *a, dla_access_mode mode) {
    call c;
    access_epoch *e = NULL;
    if (BEGIN_WITH(&c, {"a", a}) &&
        dlai_check_choice(&c, "mode", (int)mode, DLA_ACCESS_DEFERRED, DLA_ACCESS_PAIRWISE))
        e = prepare(&c, a->view, mode);
    if (e)
        dlai_residence_begin_epoch(a->storage);
    if (dlai_call_agree(&c) && c.comm.size > 1) {
        if (mode == DLA_ACCESS_IMMEDIATE)
            dlai_immediate_open(&c, e);
        if (mode == DLA_ACCESS_PAIRWISE) {
            e->pairwise.comm = dlai_comm_duplicate(c.comm);
            if (!dlai_call_agree(&c))
                dlai_comm_free(&e->pairwise.comm);
        }
    }
    if (call_ok(&c)) {
        e->memory = c.workspace; /* so that no fence can fail for memory */
        c.workspace = (workspace){0};
        attach(e, a);
    }
    return dlai_call_end(&c);
}

static void *room_in_router(void *context, int owner) {
    return dlai_router_add(context, owner);
}

static void deliver_backlog(access_epoch *e) {
    router *r = &e->router;
    dlai_backlog_settle(&e->backlog);
    r->deliver = dlai_backlog_apply;
    r->take_back = NULL;
    dlai_backlog_pack_updates(&e->backlog, room_in_router, r);
    dlai_router_finish(r);
    r->deliver = dlai_backlog_answer;
    r->take_back = dlai_backlog_take_answer;
    dlai_backlog_pack_gets(&e->backlog, room_in_router, r);
    dlai_router_finish(r);
    dlai_backlog_clear(&e->backlog);
}

typedef void server(void *context);

static server *server_of(const access_epoch *e) {
    return e && e->mode == DLA_ACCESS_PAIRWISE ? dlai_pairwise_serve_anyone
           : e && e->immediate.is_shared       ? dlai_post_serve
                                               : NULL;
}

static access_epoch *fence(call *c, const char *name, dla_matrix *a) {
    dlai_call_begin_local(c, name);
    bool begun = dlai_check_matrix(c, "a", a) && dlai_call_begin(c, name, a->view.grid);
    if (begun)
        call_reach(c, a);
    access_epoch *e = begun ? check_epoch(c, a, ANY_MODE) : NULL;
    if (e) {
        dlai_share_view(c, "a", a->view);
        dlai_call_share(c, "the epoch's mode", e->mode);
        dlai_call_share_digest(c, "the epoch", (uint64_t)e->epoch.number);
    }
    /* Other ranks may need this one before they can come to the fence. */
    if (e && e->mode == DLA_ACCESS_IMMEDIATE)
        dlai_immediate_settle(e);
    if (!dlai_call_agree_serving(c, server_of(e), e))
        return NULL;
    if (e->mode == DLA_ACCESS_PAIRWISE)
        dlai_pairwise_drain(e);
    if (e->mode == DLA_ACCESS_IMMEDIATE)
        dlai_immediate_flush(e);
    else
        deliver_backlog(e);
    if (holds_on_any_rank(c->comm, e->updated))
        dlai_note_write(e->epoch.exposed);
    e->updated = false;
    dlai_residence_fence(a->storage, &e->epoch);
    return e;
}

dla_status dla_access_fence(dla_matrix *a) {
    call c;
    fence(&c, __func__, a);
    return dlai_call_end(&c);
}

dla_status dla_access_end(dla_matrix *a) {
    call c;
    access_epoch *e = fence(&c, __func__, a);
    if (e) {
        if (e->mode == DLA_ACCESS_IMMEDIATE)
            dlai_immediate_close(e);
        dlai_access_free(e);
    }
    return dlai_call_end(&c);
}

dla_status dla_access_progress(dla_matrix *a) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, ANY_MODE);
    if (e && e->mode == DLA_ACCESS_PAIRWISE)
        dlai_pairwise_progress(e);
    if (e && e->immediate.is_shared)
        dlai_post_serve(e);
    if (e)
        dlai_comm_probe(e->comm, e->comm.rank, CHANNEL_ROUTER);
    return dlai_call_end(&c);
}
