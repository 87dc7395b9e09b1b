/* Messages and collective operations on packed blocks. Results have the same bits on every rank. */
#pragma once

#include "dist/handles/view.h"

/* Its address, for a message that touches it so. */
static inline char *on_the_wire(comm peers, block b, intent how) {
    if (peers.size > 1)
        block_fetch(b, how);
    return b.data;
}

static inline intent role_in_broadcast(comm peers, int root) {
    return peers.rank == root ? TO_READ : TO_OVERWRITE;
}

static inline void replicate(comm peers, int root, block b) {
    dlai_comm_broadcast(peers, root, on_the_wire(peers, b, role_in_broadcast(peers, root)), block_bytes(b));
}

static inline request replicate_start(comm peers, int root, block b) {
    return dlai_comm_broadcast_start(peers, root, on_the_wire(peers, b, role_in_broadcast(peers, root)),
                                     block_bytes(b));
}

/* An object of the host's as a block. */
#define RECORD(object) block_of_records(&(object), 1, sizeof(object))

/* Gives the ranks beyond the grid what all those on it have. Collective over the call. */
void dlai_tell_idle_ranks(call *c, const dla_grid *grid, block b);

/* Each rank provides one of equal shares, in their order. This is the first. They have no mirror. */
static inline void gather_shares(comm peers, block first) {
    dlai_comm_allgather(peers, first.data, block_bytes(first));
}

static inline void sum_to(comm peers, int root, block b) {
    dlai_comm_reduce(peers, root, REDUCE_SUM, b.type, on_the_wire(peers, b, TO_UPDATE), b.rows * b.cols);
}

static inline void reduce_across(comm peers, reduction op, block b) {
    dlai_comm_allreduce(peers, op, b.type, on_the_wire(peers, b, TO_UPDATE), b.rows * b.cols);
}

static inline void sum_across(comm peers, block b) {
    reduce_across(peers, REDUCE_SUM, b);
}

static inline void max_across(comm peers, block b) {
    reduce_across(peers, REDUCE_MAX, b);
}

static inline void min_across(comm peers, block b) {
    reduce_across(peers, REDUCE_MIN, b);
}

/* For entries that are the same on the ranks that have them, and zero elsewhere. It keeps every bit. */
static inline void merge_across(comm peers, block b) {
    dla_type word = b.type == DLA_BYTE ? DLA_BYTE : DLA_I32;
    dlai_comm_allreduce(peers, REDUCE_OR, word, on_the_wire(peers, b, TO_UPDATE),
                        block_bytes(b) / type_size(word));
}

static inline double largest_of_all(comm peers, double mine) {
    max_across(peers, block_of_doubles(&mine, 1));
    return mine;
}

static inline dla_scalar sum_of_all(comm peers, dla_scalar mine) {
    sum_across(peers, block_packed(DLA_C128, &mine, 1, 1));
    return mine;
}

/* Never to or from the caller itself. */
static inline request send_start(comm peers, int to, channel line, block b) {
    return dlai_comm_send(peers, to, line, on_the_wire(peers, b, TO_READ), block_bytes(b));
}

static inline request receive_start(comm peers, int from, channel line, block b) {
    return dlai_comm_receive(peers, from, line, on_the_wire(peers, b, TO_OVERWRITE), block_bytes(b));
}

/* These wait, and skip an empty block. */
static inline void swap_blocks(comm peers, channel line, int to, block sent, int from, block received) {
    comm_swap(peers, line, to, on_the_wire(peers, sent, TO_READ), block_bytes(sent), from,
              on_the_wire(peers, received, TO_OVERWRITE), block_bytes(received));
}

static inline void send_block(comm peers, int to, channel line, block b) {
    swap_blocks(peers, line, to, b, to, (block){0});
}

static inline block receive_block(comm peers, int from, channel line, block b) {
    swap_blocks(peers, line, from, (block){0}, from, b);
    return b;
}

/* Between a block with all of an axis's rows and one with this process's. Local. */
void dlai_pick_owned(axis rows, block whole, block mine);
void dlai_place_owned(axis rows, block mine, block whole);

/* The process with the first row gets all in the packed `whole`. Collective over the peers. */
void dlai_gather_to_owner(comm peers, axis rows, block mine, block whole);

/* For the next function, on square views of up to that order. */
static inline block on_owner_scratch(call *c, view model, int64_t order) {
    return block_scratch(c, model.type, model.rows.procs > 1 ? 2 * order * order + 1 : 0, 1);
}

/* Has one process apply the kernel to the lower triangle of a view within one process column. All get that
 * triangle of the result as a block, and what the kernel returned. Collective over that column. */
block dlai_on_owner(view a, int64_t (*kernel)(block lower), block room, int64_t *returned);
