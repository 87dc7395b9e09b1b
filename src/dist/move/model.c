#include "dist/move/model.h"

enum { SHORT_RING = 4, SHORTEST_SEGMENT = 32 << 10 };
static const double ROOT_RELIEF = 1.5; /* the time that it is worth for the root to send only one copy */
static const double SLOW_NETWORK = 64; /* flops in the time of a byte */

static double rounds_among(int members) {
    return members > 1 ? 32 - __builtin_clz((unsigned)members - 1) : 0;
}

/* `sharers` such wires go through each host's network link at once. */
static wire wire_of(const machine *m, int members, int together, int sharers, double bytes) {
    bool local = together >= members;
    return (wire){members, together, rounds_among(members), local ? m->host.latency : m->network.latency,
                  fmax(bytes / m->host.bandwidth, local ? 0 : sharers * bytes / m->network.bandwidth)};
}

static prices prices_of(const machine *m, const int procs[2], const int together[2], dla_type type) {
    double bytes = (double)type_size(type);
    int crowd = together[OVER_ROWS] * together[OVER_COLS];
    prices p = {(type_is_complex(type) ? 8 : 2) / m->flops / (type_is_single(type) ? 2 : 1),
                bytes / m->host.bandwidth, bytes,
                .all = wire_of(m, procs[OVER_ROWS] * procs[OVER_COLS], crowd, crowd, bytes)};
    for (direction over = OVER_ROWS; over <= OVER_COLS; over++)
        p.over[over] = wire_of(m, procs[over], together[over], together[other_direction(over)], bytes);
    return p;
}

/* The first process row and column stand for all. */
prices dlai_prices(const dla_grid *grid, dla_type type) {
    const cluster *k = &grid->group->cluster;
    int together[2] = {1, 1};
    for (direction over = OVER_ROWS; over <= OVER_COLS && k->crowd > 1; over++)
        for (int i = 1; i < grid->procs[over]; i++)
            together[over] +=
                k->host_of[over == OVER_ROWS ? grid_rank_at(grid, i, 0) : grid_rank_at(grid, 0, i)] ==
                k->host_of[grid_rank_at(grid, 0, 0)];
    return prices_of(&k->machine, grid->procs, together, type);
}

prices dlai_subgrid_prices(const cluster *k, int rows, int cols, dla_type type) {
    int together[2] = {(int)min64(rows, k->crowd), (int)min64(cols, max64(1, k->crowd / rows))};
    return prices_of(&k->machine, (int[]){rows, cols}, together, type);
}

double dlai_transfer_seconds(const prices *p, double entries, double messages) {
    return entries * (p->copy + p->all.entry) + messages * p->all.latency;
}

/* One of y's processes meets x's blocks in a cycle that is a multiple of both cycles. */
double dlai_axis_partners(axis x, axis y) {
    if (x.procs == 1 || x.length == 0)
        return 1;
    int64_t in_use = min64(x.procs, ceil_div(x.length + x.offset % x.block, x.block));
    int64_t per_run = y.procs == 1 ? in_use : ceil_div(min64(y.block, y.length), x.block);
    int64_t runs = min64(ceil_div(y.length, y.block * y.procs),
                         x.block * x.procs / common_divisor(x.block * x.procs, y.block * y.procs));
    return (double)min64(in_use, per_run * runs);
}

double dlai_copy_seconds(const prices *p, view from, view to) {
    double senders = dlai_axis_partners(from.rows, to.rows) * dlai_axis_partners(from.cols, to.cols);
    double receivers = dlai_axis_partners(to.rows, from.rows) * dlai_axis_partners(to.cols, from.cols);
    double given = largest_share(from), taken = largest_share(to);
    return dlai_transfer_seconds(p, fmax(given, taken), senders + receivers) + fmin(given, taken) * p->copy;
}

double dlai_weigh_choice(double seconds, int64_t key) {
    if (!dlai_tuning.whim || isinf(seconds))
        return seconds;
    return (double)mix_bits(dlai_tuning.whim + mix_bits((uint64_t)key));
}

/* A ring of s segments takes (hops + s - 1) (latency + time / s), and in a tree a member's children share its
 * link. Data that is needed in turn goes round while the ranks compute, so each hop waits for a poll; unless
 * the ring is short, only a network that is slow beside the arithmetic makes its hops worth that. */
broadcast_choice dlai_choose_broadcast(double flops, link_speed speed, int members, int64_t bytes,
                                       urgency use, dla_broadcast wanted) {
    double transfer = (double)bytes / speed.bandwidth,
           hops = use == NEEDED_IN_TURN ? fmin(2, members - 1) : members - 1;
    double best = floor(fmin(sqrt((hops - 1) * transfer / speed.latency), (double)bytes / SHORTEST_SEGMENT));
    double segments =
        fmin(fmin(MAX_RING_SEGMENTS, (double)bytes), fmax(1, dlai_tuning.whim ? (double)(bytes % 5) : best));
    double by_ring = (hops + segments - 1) * (2 * speed.latency + transfer / segments);
    double rounds = rounds_among(members),
           by_tree = rounds * (2 * speed.latency + transfer * (rounds + 1) / 2);
    bool ring_pays = use == NEEDED_IN_TURN ? members <= SHORT_RING || flops > SLOW_NETWORK * speed.bandwidth
                                           : by_ring < ROOT_RELIEF * by_tree;
    if (wanted == DLA_BROADCAST_RING || (wanted == DLA_BROADCAST_AUTO && ring_pays))
        return (broadcast_choice){SHAPE_RING, (int)segments};
    return (broadcast_choice){
        wanted == DLA_BROADCAST_AUTO && use == NEEDED_IN_TURN ? SHAPE_BINARY : SHAPE_BINOMIAL, 1};
}
