/* The cost model, in seconds on the busiest rank. Only shapes, layouts and the group's cluster enter, so
 * every rank and every run makes the same choices. This file prices the parts that algorithms are made of. */
#pragma once

#include "dist/handles/view.h"

/* Messages among some processes. */
typedef struct wire {
    int members;
    int together;   /* how many of them share a host */
    double rounds;  /* of a tree over them */
    double latency; /* of a message */
    double entry;   /* and for each of its entries */
} wire;

typedef struct prices {
    double multiply_add; /* in a large product */
    double copy;         /* of an entry */
    double bytes;        /* of an entry */
    wire over[2];        /* the processes that an axis is dealt over, by its direction */
    wire all;            /* all of the grid's, talking at once */
} prices;

prices dlai_prices(const dla_grid *grid, dla_type type);

/* For what dlai_subgrid() would give. */
prices dlai_subgrid_prices(const cluster *k, int rows, int cols, dla_type type);

/* A local product. The corrections are for reading and writing C, and for packing A and B. */
static inline double product_seconds(const prices *p, double m, double n, double k) {
    return p->multiply_add * (m * n * (k + 8) + k * (13 * m + 8 * n));
}

static inline double message_seconds(wire l, double entries) {
    return l.members > 1 ? l.latency + entries * l.entry : 0;
}

/* A short broadcast or reduction. Each round also waits for the later of two ranks. */
static inline double tree_seconds(wire l, double entries) {
    return l.rounds * (l.latency + message_seconds(l, entries));
}

/* The redistribution engine, where the busiest rank sends or receives so many entries in so many messages. */
double dlai_transfer_seconds(const prices *p, double entries, double messages);

/* The most entries of a view that any rank holds. */
static inline double largest_share(view v) {
    return (double)axis_largest_count(v.rows) * (double)axis_largest_count(v.cols);
}

/* How many of x's processes hold indices that one of y's does. */
double dlai_axis_partners(axis x, axis y);

/* A copy between layouts, which need only their axes. */
double dlai_copy_seconds(const prices *p, view from, view to);

/* Whether every rank has the memory to spare for so many entries, the operands' included. */
static inline bool memory_allows(const cluster *k, const prices *p, double entries) {
    return entries * p->bytes <= (double)k->memory / 2;
}

/* A choice's time, or under the tests' whim a random one for that key. */
double dlai_weigh_choice(double seconds, int64_t key);

/* What a copy must leave of the time, to be worth its memory and the model's errors. */
static const double WORTH_A_COPY = 0.9;

/* How a broadcast's data is used. */
typedef enum urgency {
    NEEDED_BY_ALL, /* at the same time */
    NEEDED_IN_TURN /* first by the root's successor, which is the next root */
} urgency;

enum { MAX_RING_SEGMENTS = 8 };

typedef enum route_shape {
    SHAPE_RING,
    SHAPE_BINOMIAL,
    SHAPE_BINARY /* the root's successor is a leaf, and nobody sends more than two copies */
} route_shape;

typedef struct broadcast_choice {
    route_shape shape;
    int segments;
} broadcast_choice;

/* Among so many hosts, or ranks of one host. Only DLA_BROADCAST_AUTO leaves the method open. */
broadcast_choice dlai_choose_broadcast(double flops, link_speed speed, int members, int64_t bytes,
                                       urgency use, dla_broadcast wanted);
