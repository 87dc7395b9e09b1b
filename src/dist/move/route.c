#include "dist/move/route.h"

/* Members, in their order from the root on. */
typedef struct circle {
    int *members;
    int count;
    int mine; /* this process's place; negative if it has none */
} circle;

static void admit(circle *k, int member, int me) {
    k->mine = member == me ? k->count : k->mine;
    k->members[k->count++] = member;
}

static void adopt(route *r, circle k, int64_t place) {
    if (place < k.count)
        r->children[r->child_count++] = k.members[place];
}

/* In the binomial tree, a place's children lie above it by the powers of two that exceed it. */
static void link_up(route *r, circle k, route_shape shape) {
    int64_t me = k.mine, step = 1;
    if (me < 0)
        return;
    while (step <= me)
        step *= 2;
    if (me > 0)
        r->parent = k.members[shape == SHAPE_RING       ? me - 1
                              : shape == SHAPE_BINOMIAL ? me - step / 2
                              : me <= 2                 ? 0
                                                        : (me + 1) / 2];
    if (shape == SHAPE_RING)
        adopt(r, k, me + 1);
    for (; shape == SHAPE_BINOMIAL && me + step < k.count; step *= 2)
        adopt(r, k, me + step);
    for (int i = 1; shape == SHAPE_BINARY && me != 1 && i <= 2; i++)
        adopt(r, k, 2 * max64(0, me - 1) + i);
}

route dlai_route(const dla_grid *grid, direction over, int root, int64_t bytes, urgency use) {
    const cluster *k = &grid->group->cluster;
    int count = grid->procs[over], me = grid->me[over], *seen = k->spare;
    circle leaders = {seen + k->size, 0, -1}, mates = {leaders.members + k->size, 0, -1};
    /* Where the order is free it turns, so that the same members do not always have to pass data on. */
    unsigned turn = use == NEEDED_BY_ALL ? grid->broadcasts_started[over] % (unsigned)(count - 1) : 0;
    for (int place = 0; place < count; place++) {
        int member = place == 0 ? root : (root + 1 + (place - 1 + (int)turn) % (count - 1)) % count;
        int host = k->host_of[grid_peer(grid, over, member)];
        if (!seen[host]++)
            admit(&leaders, member, me);
        if (host == k->host_of[grid->group->all.rank])
            admit(&mates, member, me);
    }
    for (int i = 0; i < leaders.count; i++)
        seen[k->host_of[grid_peer(grid, over, leaders.members[i])]] = 0;
    bool local = leaders.count == 1;
    broadcast_choice choice =
        dlai_choose_broadcast(k->machine.flops, local ? k->machine.host : k->machine.network,
                              local ? count : leaders.count, bytes, use, grid->broadcast_methods[over]);
    route r = {-1, .segments = choice.segments};
    link_up(&r, leaders, choice.shape);
    link_up(&r, mates, choice.shape);
    return r;
}
