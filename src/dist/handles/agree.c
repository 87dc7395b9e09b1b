/* One verdict on all ranks, at the price of one small reduction when all is well. */
#include "core/progress.h"
#include "dist/comm/window.h"
#include "dist/handles/epoch.h"
#include "dist/handles/sharing.h"
#include <inttypes.h>
#include <sched.h>

/* A maximum of `high` and of its complement `not_low` gives a value's range over the ranks. */
typedef struct range {
    int64_t high, not_low;
} range;

typedef struct ballot {
    range function, failed, arguments;
    int64_t memory_tight, abandoned, lost, listens, gpu; /* only their maxima matter */
} ballot;
_Static_assert(sizeof(ballot) < 128, "on 32 ranks or more, Open MPI reduces 128 bytes in far more messages");

static range range_of(int64_t value) {
    return (range){value, ~value};
}

static bool is_unanimous(range r) {
    return r.high == ~r.not_low;
}

static int64_t text_digest(const char *text) {
    uint64_t digest = 0;
    while (*text)
        digest = digest * 131 + (unsigned char)*text++;
    return (int64_t)digest;
}

static void adopt_first_failure(call *c, bool all_failed) {
    const failure *f = &c->failure;
    int64_t place = call_ok(c) ? INT64_MAX : (f->col + 1) * (MAX_DIMENSION + 1LL) + f->row + 1;
    int64_t first = place;
    dlai_comm_allreduce(c->comm, REDUCE_MIN, DLA_I64, &first, 1);
    int32_t rank = place == first ? c->comm.rank : INT32_MAX;
    dlai_comm_allreduce(c->comm, REDUCE_MIN, DLA_I32, &rank, 1);
    dlai_comm_broadcast(c->comm, rank, &c->failure, sizeof c->failure);
    bool blames_rank = f->status == DLA_ERR_ARGUMENT || f->status == DLA_ERR_MEMORY ||
                       f->status == DLA_ERR_CALLBACK || f->status == DLA_ERR_COMMUNICATION ||
                       f->status == DLA_ERR_DEVICE;
    if (!all_failed && blames_rank && (f->row < 0 || f->status != DLA_ERR_ARGUMENT))
        dlai_failure_prefix(&c->failure, "on rank %d, ", rank);
}

static void report_difference(call *c, const shared_value *shared, range r) {
    if (shared->is_position) {
        REFUSE(c, "%s differs between ranks, from %" PRI_INDEX " to %" PRI_INDEX, shared->name, ~r.not_low,
               r.high);
        return;
    }
    char values[80] = "";
    if (!shared->is_digest)
        snprintf(values, sizeof values, ", from %" PRId64 " to %" PRId64, ~r.not_low, r.high);
    REFUSE(c, "%s%s%s differs between ranks%s", shared->name, shared->owner ? " of " : "",
           shared->owner ? shared->owner : "", values);
}

/* Once their digests have differed. */
static void compare_values(call *c) {
    static const shared_value unnamed = {.name = "an argument", .is_digest = true};
    range values[MAX_SHARED];
    for (int i = 0; i < MAX_SHARED; i++)
        values[i] = range_of(i < c->shared_count ? c->shared[i].value : 0);
    dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_I64, values, 2 * (int64_t)MAX_SHARED);
    for (int i = 0; i < MAX_SHARED && call_ok(c); i++)
        if (!is_unanimous(values[i]))
            report_difference(c, i < c->shared_count ? &c->shared[i] : &unnamed, values[i]);
}

/* A reduction that does not block is slower, and matches only its like. */
static void count_votes(const call *c, ballot *votes, void (*serve)(void *), void *context) {
    enum { WORDS = sizeof *votes / sizeof(int64_t) };
    if (!c->group || !dlai_epochs_serve(c->group)) {
        dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_I64, votes, WORDS);
        return;
    }
    request counting = dlai_comm_max_start(c->comm, (int64_t *)votes, WORDS);
    while (serve && !dlai_comm_test(&counting)) {
        serve(context);
        sched_yield();
    }
    dlai_comm_wait(&counting);
}

static void vote(call *c, void (*serve)(void *), void *context) {
    ballot votes = {.function = range_of(text_digest(c->name)), .failed = range_of(!call_ok(c))};
    votes.memory_tight = c->group && dlai_memory_is_tight(c);
    uint64_t digest = 0;
    for (int i = 0; i < c->shared_count; i++)
        digest = mix_bits(digest) + (uint64_t)c->shared[i].value;
    votes.arguments = range_of((int64_t)digest);
    votes.abandoned = c->group && dlai_epochs_abandoned(c->group);
    votes.lost = c->group && dlai_take_losses();
    votes.listens = c->anyone_listens;
    votes.gpu = c->gpu.verdict;
    count_votes(c, &votes, serve, context);
    c->gpu.verdict = is_unanimous(votes.function) ? (gpu_vote)votes.gpu : GPU_UNUSED;
    c->anyone_listens = votes.listens;

    bool lost = (votes.abandoned && c->group && dlai_epochs_close_abandoned(c->group)) || votes.lost;
    if (lost || !is_unanimous(votes.function)) {
        c->failure.status = DLA_OK;
        c->name = is_unanimous(votes.function) ? c->name : "dla";
        if (lost)
            dlai_fail_for_loss(&c->failure);
        else
            REFUSE(c, "the ranks are calling different functions");
        return;
    }
    if (votes.failed.high) {
        adopt_first_failure(c, is_unanimous(votes.failed));
        return;
    }
    if (!is_unanimous(votes.arguments))
        compare_values(c);
    if (!call_ok(c)) {
        adopt_first_failure(c, true);
    } else if (votes.memory_tight) {
        dlai_check_memory(c);
        if (holds_on_any_rank(c->comm, !call_ok(c)))
            adopt_first_failure(c, true);
    }
}

static void decide_alone(call *c) {
    if (dlai_take_losses())
        dlai_fail_for_loss(&c->failure);
    else if (dlai_memory_is_tight(c))
        dlai_check_memory(c);
}

bool dlai_call_agree(call *c) {
    return dlai_call_agree_serving(c, NULL, NULL);
}

bool dlai_call_agree_serving(call *c, void (*serve)(void *context), void *context) {
    if (c->agreed || c->phase == PHASE_PREPARING)
        return call_ok(c);
    c->anyone_listens = dlai_progress_wanted();
    dlai_failure_take_announced(&c->failure);
    dlai_comm_check(&c->failure);
    c->gpu.verdict = c->gpu.has_session || c->gpu.lacks ? dlai_gpu_vote(c) : GPU_UNUSED;
    if (c->comm.size > 1)
        vote(c, serve, context);
    else if (c->group && call_ok(c))
        decide_alone(c);
    c->held_before = dlai_bytes_held();
    c->gpu.anyone_uses = c->gpu.anyone_uses || c->gpu.verdict != GPU_UNUSED;
    c->shared_count = 0;
    c->agreed = !call_ok(c);
    return call_ok(c);
}
