#include "ops/access/packets.h"

#include "core/settings.h"
#include "dist/move/messages.h"
#include "ops/access/windows.h"
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

/* On the epoch's own communicator. */
static const channel PACKETS = CHANNEL_ROUTER, REPLIES = CHANNEL_ROWS;

/* What a column of an update costs through the window, and the fewest that are worth a message. */
#define SECONDS_PER_COLUMN 2e-6
enum { FEW_COLUMNS = 32 };

enum { SMALLEST_PACKET = 4096, UPDATES_BETWEEN_SERVING = 256, PREFETCHED_ORDERS = 8 };

/* An order's kind is one of these, or a dla_combination. */
enum { GET = DLA_COMBINE_MIN + 1, ADD_TO_WORD };

/* An update's values follow it, and a question follows the others. For a word, `row` is its number. */
typedef struct order {
    int32_t row, col;
    uint16_t rows, cols;
    int32_t kind;
} order;

typedef struct question {
    void *answer;
    uint64_t ld_or_step;
} question;

typedef struct label {
    uint64_t claims; /* the value of the origin's word, for whoever claims this packet first */
} label;

typedef struct packet {
    char *bytes;
    int64_t size, answer_size, columns;
} packet;

typedef struct parting_packet {
    label label;
    order order;
    question question;
} parting_packet;

/* The answers to `sent` arrive in the bytes of `filling`, which is empty until then. */
typedef struct outbox {
    packet filling, sent;
    bool is_due; /* `sent` may not have been carried out */
    uint64_t claims;
    request sending, receiving;
    parting_packet parting;
    uint64_t parting_answer;
    request parting_requests[2];
} outbox;

typedef struct post {
    comm comm;
    int64_t capacity, most_entries; /* of a packet, and of an order */
    outbox *outboxes;               /* by owner */
    bool holds_updates;
    int until_serving;

    service service;
    atomic_flag is_busy; /* with this rank's entries and words: any thread's call of MPI may serve */
    packet inbox;
    char *answers;
    int origin; /* of the inbox's packet, or -1 */
    request receiving, replying;
} post;

static packet empty_packet(char *bytes) {
    return (packet){bytes, .size = sizeof(label)};
}

post *dlai_post_prepare(call *c, view a) {
    int ranks = c->comm.size;
    int64_t capacity =
        min64(dlai_tuning.packet_bytes, max64(SMALLEST_PACKET, 4 * dlai_tuning.router_bytes / ranks / 8 * 8));
    post *p = dlai_call_zeros(c, 1, sizeof *p);
    outbox *outboxes = dlai_call_zeros(c, ranks, sizeof *outboxes);
    char *bytes = dlai_call_scratch(c, 2 * (ranks + 1LL), capacity);
    if (!p || !outboxes || !bytes)
        return NULL;
    *p = (post){comm_alone(),
                capacity,
                (capacity - (int64_t)sizeof(parting_packet)) / type_size(a.type),
                outboxes,
                .is_busy = ATOMIC_FLAG_INIT,
                .inbox = empty_packet(bytes),
                .answers = bytes + capacity,
                .origin = -1};
    for (int owner = 0; owner < ranks; owner++) {
        outboxes[owner].filling = empty_packet(bytes += 2 * capacity);
        outboxes[owner].sent = empty_packet(bytes + capacity);
    }
    return p;
}

static block bytes_at(char *start, int64_t count) {
    return block_packed(DLA_BYTE, start, count, 1);
}

static bool has_windows(const access_epoch *e) {
    return e->immediate.entries.open;
}

/* Reading a packet. */

static inline int64_t value_bytes(const backlog *b, const order *o) {
    return o->kind == ADD_TO_WORD ? 8 : (b->entry_bytes * o->rows * o->cols + 7) & ~7;
}

static inline order *next_order(const backlog *b, order *o) {
    return (order *)((char *)(o + 1) + (o->kind < GET ? value_bytes(b, o) : (int64_t)sizeof(question)));
}

static order *first_order(const packet *k) {
    return (order *)(k->bytes + sizeof(label));
}

static order *end_of(const packet *k) {
    return (order *)(k->bytes + k->size);
}

static inline order *prefetch(const backlog *b, order *o, const order *end) {
    if (o == end)
        return o;
    for (int64_t j = 0; o->kind < GET && j < min64(o->cols, TILE_COLS); j++) {
        __builtin_prefetch(own_entry(b, o->row, o->col + j), 1);
        __builtin_prefetch(own_entry(b, o->row + o->rows - 1, o->col + j), 1);
    }
    return next_order(b, o);
}

/* On this rank's entries. Returns the size of the answers. */
static int64_t carry_out(access_epoch *e, const packet *k, char *answers) {
    const backlog *b = &e->backlog;
    int64_t answered = 0;
    order *ahead = first_order(k), *end = end_of(k);
    for (int i = 0; i < PREFETCHED_ORDERS; i++)
        ahead = prefetch(b, ahead, end);
    if (has_windows(e))
        dlai_guard(e, b->me, DLA_LOCK_EXCLUSIVE);
    for (order *o = first_order(k); o < end; o = next_order(b, o)) {
        ahead = prefetch(b, ahead, end);
        if (o->kind < GET) {
            dlai_block_combine(b->mine.type, (dla_combination)o->kind, o->rows, o->cols, o + 1, o->rows,
                               own_entry(b, o->row, o->col), b->mine.ld);
            continue;
        }
        if (o->kind == GET) {
            dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, o->rows, o->cols,
                               own_entry(b, o->row, o->col), b->mine.ld, answers + answered, o->rows);
        } else {
            memcpy(answers + answered, &e->immediate.own_words[o->row], sizeof(uint64_t));
            e->immediate.own_words[o->row] += ((const question *)(o + 1))->ld_or_step;
        }
        answered += value_bytes(b, o);
    }
    if (has_windows(e))
        dlai_unguard(e, b->me, DLA_LOCK_EXCLUSIVE);
    return answered;
}

static void take_answers(const backlog *b, const packet *k, const char *answers) {
    for (order *o = first_order(k); k->answer_size > 0 && o < end_of(k); o = next_order(b, o)) {
        const question *q = (const question *)(o + 1);
        if (o->kind == GET)
            dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, o->rows, o->cols, answers, o->rows,
                               q->answer, (int64_t)q->ld_or_step);
        if (o->kind == ADD_TO_WORD)
            memcpy(q->answer, answers, sizeof(uint64_t));
        answers += o->kind < GET ? 0 : value_bytes(b, o);
    }
}

static void apply_through_window(access_epoch *e, int owner, const packet *k) {
    dlai_guard(e, owner, DLA_LOCK_EXCLUSIVE);
    for (order *o = first_order(k); o < end_of(k); o = next_order(&e->backlog, o))
        dlai_windows_combine(e, (dla_combination)o->kind,
                             &(piece){owner, o->row, o->col, o->rows, o->cols, (char *)(o + 1), o->rows});
    dlai_unguard(e, owner, DLA_LOCK_EXCLUSIVE);
}

static bool wins_claim(const access_epoch *e, int origin, int owner, const packet *k) {
    return dlai_window_add(e->immediate.words, owner, FIRST_CLAIM + origin, 1) ==
           ((const label *)k->bytes)->claims;
}

/* The owner's side. */

static bool serve_one(access_epoch *e) {
    post *p = e->immediate.post;
    if (p->origin < 0 && (p->origin = dlai_comm_probe_any(p->comm, PACKETS, &p->inbox.size)) >= 0)
        p->receiving = receive_start(p->comm, p->origin, PACKETS, bytes_at(p->inbox.bytes, p->inbox.size));
    if (p->origin < 0 || !dlai_comm_test(&p->receiving) || !dlai_comm_test(&p->replying))
        return false;
    bool is_mine = !has_windows(e) || wins_claim(e, p->origin, e->comm.rank, &p->inbox);
    int64_t answered = is_mine ? carry_out(e, &p->inbox, p->answers) : 0;
    p->replying = send_start(p->comm, p->origin, REPLIES, bytes_at(p->answers, answered));
    p->origin = -1;
    return true;
}

void dlai_post_serve(void *context) {
    access_epoch *e = context;
    post *p = e->immediate.post;
    if (atomic_flag_test_and_set(&p->is_busy))
        return;
    for (int served = 0; served < e->comm.size && serve_one(e);)
        served++;
    atomic_flag_clear(&p->is_busy);
}

/* The origin's side. */

static bool has_returned(outbox *box) {
    return dlai_comm_test(&box->receiving) && dlai_comm_test(&box->sending);
}

static void await_packet(access_epoch *e, int owner) {
    outbox *box = &e->immediate.post->outboxes[owner];
    if (!box->is_due)
        return;
    box->is_due = false;
    double deadline =
        has_windows(e) ? dla_seconds() + SECONDS_PER_COLUMN * (double)box->sent.columns : (double)INFINITY;
    for (; !has_returned(box); sched_yield()) {
        dlai_post_serve(e);
        if (dla_seconds() < deadline)
            continue;
        deadline = INFINITY;
        box->claims++;
        if (wins_claim(e, e->comm.rank, owner, &box->sent)) {
            apply_through_window(e, owner, &box->sent);
            return;
        }
    }
    take_answers(&e->backlog, &box->sent, box->filling.bytes);
}

static void send_packet(const post *p, int owner) {
    outbox *box = &p->outboxes[owner];
    char *spare = box->sent.bytes;
    box->sent = box->filling;
    box->filling.bytes = spare;
    *(label *)box->sent.bytes = (label){box->claims++};
    box->receiving = receive_start(p->comm, owner, REPLIES, bytes_at(spare, box->sent.answer_size));
    box->sending = send_start(p->comm, owner, PACKETS, bytes_at(box->sent.bytes, box->sent.size));
    box->is_due = true;
}

static void carry_out_own(access_epoch *e, const packet *k, char *answers) {
    post *p = e->immediate.post;
    while (atomic_flag_test_and_set(&p->is_busy))
        sched_yield();
    carry_out(e, k, answers);
    atomic_flag_clear(&p->is_busy);
    take_answers(&e->backlog, k, answers);
}

/* Empties the packet that is being filled. An owner that has not yet dropped a claimed one is busy. */
static void dispatch(access_epoch *e, int owner) {
    outbox *box = &e->immediate.post->outboxes[owner];
    if (box->filling.size == sizeof(label))
        return;
    await_packet(e, owner);
    if (owner == e->comm.rank)
        carry_out_own(e, &box->filling, box->sent.bytes);
    else if (has_windows(e) && (box->filling.columns < FEW_COLUMNS || !has_returned(box)))
        apply_through_window(e, owner, &box->filling);
    else
        send_packet(e->immediate.post, owner);
    box->filling = empty_packet(box->filling.bytes);
}

/* Returns the room for the order's values or question. */
static inline void *add_order(access_epoch *e, int owner, order o) {
    const post *p = e->immediate.post;
    outbox *box = &p->outboxes[owner];
    packet *k = &box->filling;
    int64_t values = value_bytes(&e->backlog, &o);
    int64_t size = (int64_t)sizeof o + (o.kind < GET ? values : (int64_t)sizeof(question));
    int64_t answer_size = o.kind < GET ? 0 : values;
    if (k->size + size > p->capacity || k->answer_size + answer_size > p->capacity)
        dispatch(e, owner);
    if (box->sent.answer_size > 0)
        await_packet(e, owner);
    order *place = end_of(k);
    *place = o;
    k->size += size;
    k->answer_size += answer_size;
    k->columns += o.cols;
    return place + 1;
}

typedef struct ordering {
    access_epoch *e;
    int kind;
} ordering;

static inline bool order_part(void *context, const piece *p) {
    const ordering *in = context;
    void *room =
        add_order(in->e, p->owner,
                  (order){(int32_t)p->row, (int32_t)p->col, (uint16_t)p->rows, (uint16_t)p->cols, in->kind});
    if (in->kind == GET)
        *(question *)room = (question){p->data, (uint64_t)p->ld};
    else
        dlai_block_combine(in->e->a.type, DLA_COMBINE_REPLACE, p->rows, p->cols, p->data, p->ld, room,
                           p->rows);
    return true;
}

static inline bool order_piece(void *context, const piece *p) {
    const access_epoch *e = ((const ordering *)context)->e;
    if (p->rows * p->cols <= e->immediate.post->most_entries)
        return order_part(context, p);
    visit_parts(p, e->a.type, e->immediate.post->most_entries, order_part, context);
    return true;
}

void dlai_post_update(access_epoch *e, dla_combination how, const patch *whole) {
    post *p = e->immediate.post;
    ordering in = {e, (int)how};
    piece only;
    if (is_one_piece(&e->a, whole, e->backlog.latest, &only))
        order_piece(&in, &only);
    else
        visit_pieces(&e->a, whole, order_piece, &in);
    p->holds_updates = true;
    if (p->until_serving-- == 0) {
        p->until_serving = UPDATES_BETWEEN_SERVING;
        dlai_post_serve(e);
    }
}

static void complete_all(access_epoch *e) {
    for (int step = 1; step <= e->comm.size; step++)
        dispatch(e, (e->comm.rank + step) % e->comm.size);
    for (int owner = 0; owner < e->comm.size; owner++)
        await_packet(e, owner);
    e->immediate.post->holds_updates = false;
}

bool dlai_post_holds_updates(const access_epoch *e) {
    return e->immediate.post->holds_updates;
}

void dlai_post_flush(access_epoch *e) {
    if (dlai_post_holds_updates(e))
        complete_all(e);
}

void dlai_post_get(access_epoch *e, const patch *whole) {
    visit_pieces(&e->a, whole, order_piece, &(ordering){e, GET});
    complete_all(e);
    dlai_post_serve(e); /* the program may be polling an entry of its own */
}

uint64_t dlai_post_add(access_epoch *e, int owner, int word, uint64_t step) {
    uint64_t previous = 0;
    *(question *)add_order(e, owner, (order){word, .kind = ADD_TO_WORD}) = (question){&previous, step};
    dispatch(e, owner);
    await_packet(e, owner);
    if (owner == e->comm.rank) /* others must get their turn at the word */
        dlai_post_serve(e);
    return previous;
}

void dlai_post_parting_add(access_epoch *e, int owner, int word, uint64_t step) {
    const post *p = e->immediate.post;
    outbox *box = &p->outboxes[owner];
    char *answer = (char *)&box->parting_answer;
    box->parting = (parting_packet){.order = {word, .kind = ADD_TO_WORD}, .question = {answer, step}};
    if (owner == e->comm.rank) {
        carry_out_own(e, &(packet){(char *)&box->parting, .size = sizeof box->parting}, answer);
        return;
    }
    box->parting_requests[0] = receive_start(p->comm, owner, REPLIES, RECORD(box->parting_answer));
    box->parting_requests[1] = send_start(p->comm, owner, PACKETS, RECORD(box->parting));
}

void dlai_post_open(call *c, access_epoch *e) {
    post *p = e->immediate.post;
    p->comm = dlai_comm_duplicate(c->comm);
    p->service = (service){dlai_post_serve, e, NULL};
    if (dlai_call_agree(c) && !has_windows(e) && !dlai_service_start(&p->service))
        dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "this MPI cannot make a window; use DLA_ACCESS_DEFERRED");
    if (!dlai_call_agree(c)) {
        dlai_service_stop(&p->service);
        dlai_comm_free(&p->comm);
    }
}

static void wait_serving(access_epoch *e, request *r) {
    for (; !dlai_comm_test(r); sched_yield())
        dlai_post_serve(e);
}

void dlai_post_close(access_epoch *e) {
    post *p = e->immediate.post;
    dlai_post_flush(e);
    for (outbox *box = p->outboxes; box < p->outboxes + e->comm.size; box++) {
        request *requests[] = {&box->sending, &box->receiving, box->parting_requests,
                               box->parting_requests + 1};
        for (size_t i = 0; i < sizeof requests / sizeof(request *); i++)
            wait_serving(e, requests[i]);
    }
    int64_t nothing = 0;
    request all_done = dlai_comm_max_start(p->comm, &nothing, 1);
    wait_serving(e, &all_done);
    dlai_service_stop(&p->service);
    dlai_comm_wait(&p->replying);
    dlai_comm_free(&p->comm);
}
