#include "dist/handles/sharing.h"

#include "core/limits.h"
#include "core/threads.h"

/* Less than this is not worth asking the kernel what else is in use. */
enum { LARGE_REQUEST = 16 << 20 };

typedef struct demand {
    int64_t ranks, held;
    int64_t untouched; /* what the call has just taken, and the kernel does not count yet */
} demand;

typedef struct claim {
    limit_list limits;
    demand demand;
} claim;

/* For each of this rank's limits, over the ranks that are under it. In turns, so that it needs no memory. */
static void add_up(comm host, demand own, demand totals[MAX_LIMITS]) {
    const claim mine = {*dlai_limits(), own};
    for (int i = 0; i < mine.limits.count; i++)
        totals[i] = own;
    for (int step = 1; step < host.size; step++) {
        claim theirs = {0};
        comm_swap(host, CHANNEL_TILES, (host.rank + step) % host.size, &mine, sizeof mine,
                  (host.rank + host.size - step) % host.size, &theirs, sizeof theirs);
        for (int i = 0; i < mine.limits.count; i++)
            for (int j = 0; j < theirs.limits.count; j++)
                if (mine.limits.each[i].owner == theirs.limits.each[j].owner)
                    totals[i] = (demand){totals[i].ranks + 1, totals[i].held + theirs.demand.held,
                                         totals[i].untouched + theirs.demand.untouched};
    }
}

/* A quota that all of the group's ranks here share is taken to hold the job's other ranks here as well. */
shares dlai_even_shares(comm host) {
    const limit_list *limits = dlai_limits();
    demand totals[MAX_LIMITS];
    add_up(host, (demand){.ranks = 1}, totals);
    shares least = {INT64_MAX, INT64_MAX};
    for (int i = 0; i < limits->count; i++) {
        limit l = limits->each[i];
        int64_t ranks = totals[i].ranks;
        if (l.kind == RESOURCE_CPU && ranks == host.size)
            ranks = max64(ranks, dlai_launched_on_host());
        int64_t *share = l.kind == RESOURCE_CPU ? &least.cpu : &least.memory;
        *share = min64(*share, l.amount / ranks);
    }
    return least;
}

void dlai_share_host(group *g) {
    shares own = dlai_even_shares(g->host);
    g->memory_share = own.memory;
    int32_t users[MAX_CORES];
    dlai_mark_usable_cores(users);
    dlai_comm_allreduce(g->host, REDUCE_SUM, DLA_I32, users, MAX_CORES);
    dlai_share_cores(users, own.cpu / 1000);
}

bool dlai_memory_is_tight(const call *c) {
    int64_t held = dlai_bytes_held();
    return held > c->group->memory_share ||
           (held - c->held_before >= LARGE_REQUEST && dlai_host_memory() < dlai_limits()->each[0].amount);
}

/* A control group also counts the program's own memory, and that of ranks outside the group. */
void dlai_check_memory(call *c) {
    const limit_list *limits = dlai_limits();
    int64_t held = dlai_bytes_held();
    demand totals[MAX_LIMITS];
    add_up(c->group->host, (demand){1, held, max64(0, held - c->held_before)}, totals);
    for (int i = 0; i < limits->count; i++) {
        limit l = limits->each[i];
        if (l.kind != RESOURCE_MEMORY)
            continue;
        int64_t needed = totals[i].held;
        if (totals[i].untouched >= LARGE_REQUEST)
            needed = max64(needed, dlai_memory_in_use(i) + totals[i].untouched);
        if (needed > l.amount)
            dlai_fail(&c->failure, DLA_ERR_MEMORY,
                      "%" PRId64 " bytes of memory are needed %s %" PRId64 ", for %" PRId64 " rank%s", needed,
                      l.owner ? "in a control group whose limit is" : "on a host that has", l.amount,
                      totals[i].ranks, totals[i].ranks > 1 ? "s" : "");
    }
}
