/* Pairwise epochs, on messages alone. A completion sends each owner a parcel of records, and posts all of its
 * sends and receives at once, so an owner that has seen a parcel's label can serve it without deadlock. */
#include "ops/access/access.h"

#include <sched.h>
#include <string.h>

/* On the epoch's own communicator. */
static const channel LABELS = CHANNEL_PIVOTS, RECORDS = CHANNEL_ROUTER, ANSWERS = CHANNEL_ROWS;

typedef struct label {
    int64_t updates, gets;
} label;

/* One allocation. The records are the updates, then the gets, then room for the answers. */
typedef struct parcel {
    struct parcel *next;
    label label;
    char *records;
    int64_t filled, request_count;
    request requests[];
} parcel;

void dlai_pairwise_prepare(call *c, access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    int size = c->comm.size;
    s->comm = comm_alone();
    s->awaited = dlai_call_zeros(c, size, sizeof *s->awaited);
    s->reachable = dlai_call_zeros(c, size, sizeof *s->reachable);
    s->sent = dlai_call_zeros(c, size, sizeof *s->sent);
    s->served = dlai_call_zeros(c, size, sizeof *s->served);
    s->expected = dlai_call_zeros(c, size, sizeof *s->expected);
    s->filling = dlai_call_zeros(c, size, sizeof(parcel *));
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

static void serve_records(access_epoch *e, int origin, int64_t count, bool are_gets) {
    const pairwise_state *s = &e->pairwise;
    int64_t size = e->backlog.record_bytes;
    for (int64_t done = 0; done < count; done += s->inbox_records) {
        int64_t bytes = min64(s->inbox_records, count - done) * size;
        comm_swap(s->comm, RECORDS, origin, NULL, 0, origin, s->inbox, bytes);
        for (int64_t at = 0; at < bytes; at += size)
            (are_gets ? dlai_backlog_answer : dlai_backlog_apply)(&e->backlog, s->inbox + at);
        comm_swap(s->comm, ANSWERS, origin, s->inbox, are_gets ? bytes : 0, origin, NULL, 0);
    }
}

static void serve_parcel(access_epoch *e, int origin) {
    pairwise_state *s = &e->pairwise;
    label l = {0};
    comm_swap(s->comm, LABELS, origin, NULL, 0, origin, &l, sizeof l);
    serve_records(e, origin, l.updates, false);
    serve_records(e, origin, l.gets, true);
    s->awaited[origin] = false;
    s->served[origin]++;
}

/* Returns whether the post still awaits a parcel. */
static bool serve_arrivals(access_epoch *e, bool from_anyone) {
    pairwise_state *s = &e->pairwise;
    bool more = false;
    for (int origin = 0; origin < e->comm.size; origin++) {
        if ((from_anyone || s->awaited[origin]) && dlai_comm_probe(s->comm, origin, LABELS))
            serve_parcel(e, origin);
        more = more || s->awaited[origin];
    }
    return more;
}

/* Frees the parcels that are done with, and returns whether any of the others awaits answers. */
static bool collect_parcels(access_epoch *e) {
    bool unanswered = false;
    for (parcel **link = &e->pairwise.in_flight, *p; (p = *link);) {
        while (p->request_count > 0 && dlai_comm_test(&p->requests[p->request_count - 1]))
            p->request_count--;
        if (p->request_count > 0) {
            unanswered = unanswered || p->label.gets > 0;
            link = &p->next;
            continue;
        }
        for (int64_t i = 0; i < p->label.gets; i++)
            dlai_backlog_take_answer(&e->backlog, p->records + (p->filled + i) * e->backlog.record_bytes);
        *link = p->next;
        dlai_free(p);
    }
    return unanswered;
}

void dlai_pairwise_progress(access_epoch *e) {
    serve_arrivals(e, false);
    collect_parcels(e);
}

static parcel *allocate_parcel(const access_epoch *e, label l) {
    int64_t most = e->pairwise.inbox_records;
    int64_t requests = 1 + ceil_div(l.updates, most) + 2 * ceil_div(l.gets, most);
    int64_t head_bytes = round_up((int64_t)sizeof(parcel) + requests * (int64_t)sizeof(request), 64);
    parcel *p = dlai_allocate(head_bytes + (l.updates + 2 * l.gets) * e->backlog.record_bytes, false);
    if (p)
        *p = (parcel){.label = l, .records = (char *)p + head_bytes};
    return p;
}

static bool allocate_parcels(access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    const backlog *b = &e->backlog;
    dlai_backlog_settle(&e->backlog);
    int64_t *gets = memset(s->expected, 0, (size_t)b->ranks * sizeof *gets);
    for (int64_t i = 0; i < b->get_count; i++)
        gets[b->gets[i].owner] += dlai_backlog_get_records(&b->gets[i]);
    for (int owner = 0; owner < b->ranks; owner++) {
        s->filling[owner] =
            s->reachable[owner] ? allocate_parcel(e, (label){b->lists[owner].count, gets[owner]}) : NULL;
        if (s->reachable[owner] && !s->filling[owner]) {
            while (owner > 0)
                dlai_free(s->filling[--owner]);
            return false;
        }
    }
    return true;
}

static void *room_in_parcel(void *context, int owner) {
    const access_epoch *e = context;
    parcel *p = e->pairwise.filling[owner];
    return p->records + p->filled++ * e->backlog.record_bytes;
}

static void start_messages(const access_epoch *e, int owner, channel line, int64_t first, int64_t count) {
    const pairwise_state *s = &e->pairwise;
    parcel *p = s->filling[owner];
    for (int64_t done = 0; done < count; done += s->inbox_records) {
        char *records = p->records + (first + done) * e->backlog.record_bytes;
        int64_t bytes = min64(s->inbox_records, count - done) * e->backlog.record_bytes;
        p->requests[p->request_count++] = line == ANSWERS
                                              ? dlai_comm_receive(s->comm, owner, line, records, bytes)
                                              : dlai_comm_send(s->comm, owner, line, records, bytes);
    }
}

static void send_parcel(access_epoch *e, int owner) {
    pairwise_state *s = &e->pairwise;
    parcel *p = s->filling[owner];
    p->requests[p->request_count++] = dlai_comm_send(s->comm, owner, LABELS, &p->label, sizeof p->label);
    start_messages(e, owner, RECORDS, 0, p->label.updates);
    start_messages(e, owner, RECORDS, p->label.updates, p->label.gets);
    start_messages(e, owner, ANSWERS, p->filled, p->label.gets);
    p->next = s->in_flight;
    s->in_flight = p;
    s->sent[owner]++;
    s->reachable[owner] = false;
}

dla_status dla_access_complete(dla_matrix *a) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_PAIRWISE);
    if (e && check_started(&c, e, true) && (allocate_parcels(e) || dlai_fail_backlog(&c))) {
        dlai_backlog_pack_updates(&e->backlog, room_in_parcel, e);
        dlai_backlog_pack_gets(&e->backlog, room_in_parcel, e);
        dlai_backlog_clear(&e->backlog);
        for (int owner = 0; owner < e->comm.size; owner++)
            if (e->pairwise.reachable[owner])
                send_parcel(e, owner);
        e->pairwise.started = false;
        while (collect_parcels(e)) {
            serve_arrivals(e, false);
            sched_yield();
        }
    }
    return dlai_call_end(&c);
}

dla_status dla_access_wait(dla_matrix *a) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_PAIRWISE);
    if (e && check_posted(&c, e, true)) {
        while (serve_arrivals(e, false))
            sched_yield();
        e->pairwise.posted = false;
    }
    return dlai_call_end(&c);
}

void dlai_pairwise_serve_until_all_arrive(access_epoch *e) {
    request arrivals = dlai_comm_barrier_start(e->pairwise.comm);
    while (!dlai_comm_test(&arrivals)) {
        serve_arrivals(e, true);
        sched_yield();
    }
}

void dlai_pairwise_drain(access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    dlai_comm_alltoall(s->comm, s->sent, s->expected);
    for (int origin = 0; origin < e->comm.size; origin++) {
        while (s->served[origin] < s->expected[origin])
            serve_parcel(e, origin);
        s->awaited[origin] = s->reachable[origin] = false;
    }
    while (s->in_flight)
        collect_parcels(e);
    s->posted = s->started = false;
}
