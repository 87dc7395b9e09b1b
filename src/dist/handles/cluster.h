/* What the cost model knows about a group. It is the same on every rank. */
#pragma once

#include "core/machine.h"
#include "dist/comm/comm.h"

typedef struct cluster {
    machine machine;
    int64_t memory; /* the least share of any rank */
    int size, hosts;
    int crowd;                    /* the most ranks on one host */
    bool has_gpus, requires_gpus; /* all ranks; and DLA_DEVICE on any */
    /* One allocation, which is NULL for a single rank. */
    int *host_of; /* by rank: the lowest rank on its host */
    int *by_host; /* the ranks, host after host */
    int *spare;   /* 3 * size numbers for whoever has claimed the group; the first `size` are left zero */
    int64_t question[16], answer[4]; /* the model's latest choice of a layout */
} cluster;

/* Takes rank 0's machine. Collective. A failure may be one rank's alone. */
cluster dlai_cluster_survey(failure *f, comm all, comm host, machine here, int64_t memory_share);

/* Derives the rest from `host_of`. */
void dlai_cluster_sort(cluster *k);

void dlai_cluster_free(cluster *k);

/* Whether some ranks share a host, and some do not. */
static inline bool cluster_is_nested(const cluster *k) {
    return k->hosts > 1 && k->hosts < k->size;
}

/* Fills in a grid's tables, of `size` numbers each. It takes the first hosts, and fills them column by
 * column, since pivots, row swaps and trees of reflectors all go down process columns. */
void dlai_cluster_place(const cluster *k, int rows, int cols, int *ranks, int *positions);
