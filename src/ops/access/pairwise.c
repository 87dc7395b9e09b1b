/* Pairwise epochs, on messages alone: who may reach whom, and who waits for whom. */
#include "ops/access/parcels.h"

#include <sched.h>

void dlai_pairwise_prepare(call *c, access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    int size = c->comm.size;
    s->comm = comm_alone();
    s->awaited = dlai_call_zeros(c, size, sizeof *s->awaited);
    s->reachable = dlai_call_zeros(c, size, sizeof *s->reachable);
    s->sent = dlai_call_zeros(c, size, sizeof *s->sent);
    s->served = dlai_call_zeros(c, size, sizeof *s->served);
    s->waited_for = dlai_call_zeros(c, size, sizeof *s->waited_for);
    s->held = dlai_call_zeros(c, size, sizeof *s->held);
    s->farewells = dlai_call_zeros(c, size, sizeof *s->farewells);
    s->expected = dlai_call_zeros(c, size, sizeof *s->expected);
    s->filling = dlai_call_zeros(c, size, sizeof(struct parcel *));
    s->inbox_records = e->router.capacity;
    s->inbox = e->router.inbox; /* the router runs only after the last parcel is served */
}

static bool check_open(call *c, bool open, bool wanted, const char *opener, const char *closer) {
    if (open != wanted)
        dlai_fail(&c->failure, DLA_ERR_STATE, "%s %s() is open; call %s() first", open ? "an earlier" : "no",
                  opener, open ? closer : opener);
    return call_ok(c);
}

static bool check_started(call *c, const access_epoch *e, bool wanted) {
    return check_open(c, e->pairwise.started, wanted, "dla_access_start", "dla_access_complete");
}

static bool check_posted(call *c, const access_epoch *e, bool wanted) {
    return check_open(c, e->pairwise.posted, wanted, "dla_access_post", "dla_access_wait");
}

typedef struct inspection {
    call *c;
    const access_epoch *e;
} inspection;

static bool check_owner(void *context, const piece *p) {
    const inspection *in = context;
    return p->owner == in->e->comm.rank || in->e->pairwise.reachable[p->owner] ||
           dlai_fail(&in->c->failure, DLA_ERR_STATE,
                     "some of the entries are on rank %d, which dla_access_start() did not list", p->owner);
}

bool dlai_pairwise_check(call *c, access_epoch *e, const patch *whole) {
    return check_started(c, e, true) && visit_pieces(&e->a, whole, check_owner, &(inspection){c, e});
}

/* A rank needs no messages to reach itself. */
static bool mark_ranks(call *c, const access_epoch *e, int count, const int *ranks, bool *marks) {
    if (count < 0)
        REFUSE(c, "count is %d", count);
    if (count > 0)
        dlai_check_pointer(c, "the list of ranks", ranks);
    for (int i = 0; i < count && call_ok(c); i++)
        dlai_check_index(c, "a listed rank", ranks[i], e->comm.size);
    for (int i = 0; i < count && call_ok(c); i++)
        marks[ranks[i]] = ranks[i] != e->comm.rank;
    return call_ok(c);
}

dla_status dla_access_post(dla_matrix *a, const int *origins, int count) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_PAIRWISE);
    if (e && check_posted(&c, e, false))
        e->pairwise.posted = mark_ranks(&c, e, count, origins, e->pairwise.awaited);
    return dlai_call_end(&c);
}

dla_status dla_access_start(dla_matrix *a, const int *owners, int count) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_PAIRWISE);
    if (e && check_started(&c, e, false))
        e->pairwise.started = mark_ranks(&c, e, count, owners, e->pairwise.reachable);
    return dlai_call_end(&c);
}

static bool is_missing(const pairwise_state *s, int origin) {
    return s->awaited[origin] && s->served[origin] <= s->waited_for[origin];
}

/* Returns whether the post still awaits a parcel. None is to come from an origin that has abandoned the
 * epoch; *deserter gets its rank, if that is asked for. */
static bool serve_post(access_epoch *e, int *deserter) {
    pairwise_state *s = &e->pairwise;
    bool more = false;
    for (int origin = 0; origin < e->comm.size; origin++) {
        if (!is_missing(s, origin))
            continue;
        bool deserted = deserter && dlai_has_said_farewell(e, origin);
        if (dlai_parcel_has_arrived(e, origin)) {
            dlai_parcel_open(e, origin);
        } else if (deserted) {
            *deserter = origin;
            s->awaited[origin] = false;
        }
        more = more || is_missing(s, origin);
    }
    return more;
}

void dlai_pairwise_progress(access_epoch *e) {
    serve_post(e, NULL);
    dlai_parcels_collect(e, &(int){0});
}

static void check_deserter(call *c, int deserter) {
    if (deserter >= 0)
        dlai_fail(&c->failure, DLA_ERR_STATE, "rank %d has abandoned the epoch", deserter);
}

dla_status dla_access_complete(dla_matrix *a) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_PAIRWISE);
    if (e && check_started(&c, e, true) && (dlai_parcels_send(e) || dlai_fail_backlog(&c))) {
        e->pairwise.started = false;
        int deserter = -1;
        while (dlai_parcels_collect(e, &deserter)) {
            serve_post(e, NULL);
            sched_yield();
        }
        check_deserter(&c, deserter);
    }
    return dlai_call_end(&c);
}

dla_status dla_access_wait(dla_matrix *a) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_PAIRWISE);
    if (e && check_posted(&c, e, true)) {
        pairwise_state *s = &e->pairwise;
        int deserter = -1;
        while (serve_post(e, &deserter))
            sched_yield();
        for (int origin = 0; origin < e->comm.size; origin++) {
            if (s->awaited[origin])
                dlai_parcel_apply(e, origin);
            s->waited_for[origin] += s->awaited[origin];
            s->awaited[origin] = false;
        }
        s->posted = false;
        check_deserter(&c, deserter);
    }
    return dlai_call_end(&c);
}

void dlai_pairwise_serve_anyone(void *context) {
    access_epoch *e = context;
    for (int origin = 0; origin < e->comm.size; origin++)
        if (dlai_parcel_has_arrived(e, origin))
            dlai_parcel_open(e, origin);
}

bool dlai_pairwise_expects_updates(const access_epoch *e) {
    const pairwise_state *s = &e->pairwise;
    bool expects = false;
    for (int origin = 0; origin < e->comm.size && !expects; origin++)
        expects = s->held[origin] > 0 || is_missing(s, origin) || dlai_parcel_has_arrived(e, origin);
    return expects;
}

void dlai_pairwise_drain(access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    dlai_comm_alltoall(s->comm, s->sent, s->expected);
    for (int origin = 0; origin < e->comm.size; origin++) {
        while (s->served[origin] < s->expected[origin])
            dlai_parcel_open(e, origin);
        dlai_parcel_apply(e, origin);
        s->waited_for[origin] = s->served[origin];
        s->awaited[origin] = s->reachable[origin] = false;
    }
    while (s->in_flight)
        dlai_parcels_collect(e, &(int){0});
    s->posted = s->started = false;
    if (e->epoch.abandoned)
        dlai_hear_farewells(e);
}
