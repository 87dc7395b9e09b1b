#include "ops/access/parcels.h"

#include "dist/move/messages.h"
#include <string.h>

/* On the epoch's own communicator. */
static const channel LABELS = CHANNEL_PIVOTS, UPDATES = CHANNEL_ROUTER, GETS = CHANNEL_TILES,
                     ANSWERS = CHANNEL_ROWS, FAREWELLS = CHANNEL_PANELS;

typedef struct label {
    int64_t updates, gets;
} label;

/* One allocation. The records are the updates, then the gets, then room for the answers. */
typedef struct parcel {
    in_transit transit;
    int owner;
    bool awaits_answers;
    label label;
    char *records;
    const update_tile **order; /* room to sort the updates, if there are gets */
    int64_t filled;
    int64_t update_requests; /* the first ones, with the label's */
    request requests[];
} parcel;

static void serve_records(access_epoch *e, int origin, int64_t count, channel line) {
    const pairwise_state *s = &e->pairwise;
    int64_t size = e->backlog.record_bytes;
    for (int64_t done = 0; done < count; done += s->inbox_records) {
        int64_t bytes = min64(s->inbox_records, count - done) * size;
        receive_block(s->comm, origin, line, block_packed(DLA_BYTE, s->inbox, bytes, 1));
        for (int64_t at = 0; at < bytes && !e->epoch.abandoned; at += size)
            (line == GETS ? dlai_backlog_answer : dlai_backlog_apply)(&e->backlog, s->inbox + at);
        send_block(s->comm, origin, ANSWERS, block_packed(DLA_BYTE, s->inbox, line == GETS ? bytes : 0, 1));
    }
}

bool dlai_parcel_has_arrived(const access_epoch *e, int origin) {
    return dlai_comm_probe(e->pairwise.comm, origin, LABELS);
}

void dlai_parcel_apply(access_epoch *e, int origin) {
    pairwise_state *s = &e->pairwise;
    serve_records(e, origin, s->held[origin], UPDATES);
    s->unapplied -= s->held[origin];
    s->held[origin] = 0;
}

void dlai_parcel_open(access_epoch *e, int origin) {
    pairwise_state *s = &e->pairwise;
    dlai_parcel_apply(e, origin);
    label l = {0};
    receive_block(s->comm, origin, LABELS, RECORD(l));
    serve_records(e, origin, l.gets, GETS);
    s->held[origin] = l.updates;
    s->served[origin]++;
}

static void take_answers(access_epoch *e, const parcel *p) {
    backlog *b = &e->backlog;
    char *answers = p->records + p->filled * b->record_bytes;
    dlai_backlog_update_answers(b, p->records, p->label.updates, p->order, answers, p->label.gets);
    for (int64_t i = 0; i < p->label.gets; i++)
        dlai_backlog_take_answer(b, answers + i * b->record_bytes);
}

bool dlai_parcels_collect(access_epoch *e, int *deserter) {
    bool due = false;
    for (in_transit **link = &e->pairwise.in_flight; *link;) {
        parcel *p = (parcel *)*link;
        bool deserted = p->awaits_answers && dlai_has_said_farewell(e, p->owner);
        bool answered = dlai_transit_test(&p->transit) <= p->update_requests;
        if (p->awaits_answers && answered)
            take_answers(e, p);
        else if (deserted)
            *deserter = p->owner;
        p->awaits_answers = p->awaits_answers && !answered && !deserted;
        due = due || p->awaits_answers;
        if (p->transit.count > 0) {
            link = &p->transit.next;
            continue;
        }
        *link = p->transit.next;
        dlai_free(p);
    }
    return due;
}

static parcel *allocate_parcel(const access_epoch *e, label l) {
    int64_t most = e->pairwise.inbox_records;
    int64_t requests = 1 + ceil_div(l.updates, most) + 2 * ceil_div(l.gets, most);
    int64_t head_bytes = round_up((int64_t)sizeof(parcel) + requests * (int64_t)sizeof(request), 64);
    int64_t order_start = head_bytes + (l.updates + 2 * l.gets) * e->backlog.record_bytes;
    char *start =
        dlai_allocate(order_start + (l.gets ? l.updates * (int64_t)sizeof(update_tile *) : 0), false);
    if (start)
        *(parcel *)start = (parcel){.awaits_answers = l.gets > 0,
                                    .label = l,
                                    .records = start + head_bytes,
                                    .order = (const update_tile **)(start + order_start)};
    return (parcel *)start;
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
        p->requests[p->transit.count++] =
            line == ANSWERS ? receive_start(s->comm, owner, line, block_packed(DLA_BYTE, records, bytes, 1))
                            : send_start(s->comm, owner, line, block_packed(DLA_BYTE, records, bytes, 1));
    }
}

static void send_parcel(access_epoch *e, int owner) {
    pairwise_state *s = &e->pairwise;
    parcel *p = s->filling[owner];
    p->owner = owner;
    p->transit.requests = p->requests;
    p->requests[p->transit.count++] = send_start(s->comm, owner, LABELS, RECORD(p->label));
    start_messages(e, owner, UPDATES, 0, p->label.updates);
    p->update_requests = p->transit.count;
    start_messages(e, owner, GETS, p->label.updates, p->label.gets);
    start_messages(e, owner, ANSWERS, p->filled, p->label.gets);
    p->transit.next = s->in_flight;
    s->in_flight = &p->transit;
    s->unapplied += p->label.updates;
    s->sent[owner]++;
    s->reachable[owner] = false;
}

bool dlai_parcels_send(access_epoch *e) {
    if (!allocate_parcels(e))
        return false;
    dlai_backlog_pack_updates(&e->backlog, room_in_parcel, e);
    dlai_backlog_pack_gets(&e->backlog, room_in_parcel, e);
    dlai_backlog_clear(&e->backlog);
    for (int owner = 0; owner < e->comm.size; owner++)
        if (e->pairwise.reachable[owner])
            send_parcel(e, owner);
    return true;
}

void dlai_pairwise_say_farewell(access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    for (int rank = 0; rank < s->comm.size; rank++)
        if (rank != s->comm.rank)
            s->farewells[rank] = send_start(s->comm, rank, FAREWELLS, (block){0});
}

bool dlai_has_said_farewell(const access_epoch *e, int rank) {
    return dlai_comm_probe(e->pairwise.comm, rank, FAREWELLS);
}

void dlai_hear_farewells(access_epoch *e) {
    pairwise_state *s = &e->pairwise;
    for (int rank = 0; rank < s->comm.size; rank++) {
        request hearing =
            rank != s->comm.rank ? receive_start(s->comm, rank, FAREWELLS, (block){0}) : (request){0};
        dlai_comm_wait(&hearing);
    }
    for (int rank = 0; rank < s->comm.size; rank++)
        dlai_comm_wait(&s->farewells[rank]);
}
