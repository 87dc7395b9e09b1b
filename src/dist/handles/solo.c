#include "dist/handles/solo.h"

#include <string.h>

bool dlai_solo_begin(call *c, solo *s, view *a) {
    *s = (solo){c, a->grid->group->all, c->comm, c->group, .holder = view_owner(*a, 0, 0)};
    if (s->members.rank != s->holder)
        return false;
    s->group = (group){.all = comm_alone(), .host = comm_alone(), .memory_share = INT64_MAX};
    s->group.cluster =
        dlai_cluster_survey(&c->failure, comm_alone(), comm_alone(), a->grid->group->cluster.machine, 0);
    s->grid = (dla_grid){.tag = GRID_TAG, .lent = true, .group = &s->group};
    dlai_grid_arrange(&s->grid, 1, 1);
    c->comm = comm_alone();
    c->group = &s->group;
    a->grid = &s->grid;
    a->rows = grid_axis(a->grid, a->rows.over, a->rows.length, a->rows.block, 0);
    a->cols = grid_axis(a->grid, a->cols.over, a->cols.length, a->cols.block, 0);
    return true;
}

void dlai_solo_end(solo *s, int count, const block *results) {
    call *c = s->c;
    RELEASE_ON_RETURN(c);
    c->comm = s->outer_comm;
    c->group = s->outer_group;

    c->agreed = false;
    int64_t bytes = 1;
    for (int i = 0; i < count; i++)
        bytes += block_bytes(results[i]);
    char *message = dlai_call_scratch(c, bytes, 1), *next = message;
    if (call_prepares(c))
        return;
    bool holds = s->members.rank == s->holder;
    *next++ = (char)!call_ok(c);
    for (int i = 0; i < count && holds; next += block_bytes(results[i++]))
        memcpy(next, results[i].data, (size_t)block_bytes(results[i]));
    dlai_comm_broadcast(s->members, s->holder, message, bytes);
    for (int i = 0; i < count && !holds; next += block_bytes(results[i++]))
        memcpy(results[i].data, next, (size_t)block_bytes(results[i]));
    if (*message)
        dlai_comm_broadcast(s->members, s->holder, &c->failure, sizeof c->failure);
}
