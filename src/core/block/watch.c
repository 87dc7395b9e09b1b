/* The watches form a treap by address, in which each node knows a block that covers its whole subtree. So a
 * write costs the logarithm of their number. */
#include "core/block/watch.h"

#include "core/block/device.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static watch *root;

static int64_t extent(block bytes) {
    return (bytes.cols - 1) * bytes.ld + bytes.rows;
}

/* Keeping a common stride tells apart the blocks that lie above one another in one array. */
static block cover(block first, block second) {
    int64_t offset = (intptr_t)second.data - (intptr_t)first.data;
    if (offset < 0)
        return cover(second, first);
    int64_t height = max64(first.rows, offset % first.ld + second.rows);
    if (first.ld == second.ld && height <= first.ld)
        return (block){DLA_BYTE, first.data, height, max64(first.cols, offset / first.ld + second.cols),
                       .ld = first.ld};
    return block_packed(DLA_BYTE, first.data, max64(extent(first), offset + extent(second)), 1);
}

static watch *refreshed(watch *w) {
    w->covered = w->watched;
    for (int side = 0; side < 2; side++)
        if (w->children[side])
            w->covered = cover(w->covered, w->children[side]->covered);
    return w;
}

static int side_of(const watch *w, const watch *node) {
    uintptr_t mine = (uintptr_t)w->watched.data, its = (uintptr_t)node->watched.data;
    return mine != its ? mine > its : (uintptr_t)w > (uintptr_t)node;
}

static bool outranks(const watch *w, const watch *other) {
    return mix_bits((uintptr_t)w) > mix_bits((uintptr_t)other);
}

static watch *inserted(watch *node, watch *w) {
    if (!node)
        return refreshed(w);
    int side = side_of(w, node);
    watch *child = node->children[side] = inserted(node->children[side], w);
    if (!outranks(child, node))
        return refreshed(node);
    node->children[side] = child->children[!side];
    child->children[!side] = refreshed(node);
    return refreshed(child);
}

static watch *joined(watch *before, watch *after) {
    if (!before || !after)
        return before ? before : after;
    if (outranks(before, after)) {
        before->children[1] = joined(before->children[1], after);
        return refreshed(before);
    }
    after->children[0] = joined(before, after->children[0]);
    return refreshed(after);
}

static watch *unlinked(watch *w) {
    w->linked = false;
    return joined(w->children[0], w->children[1]);
}

static watch *without(watch *node, const watch *w) {
    if (node == w)
        return unlinked(node);
    int side = side_of(w, node);
    node->children[side] = without(node->children[side], w);
    return refreshed(node);
}

static watch *without_overwritten(watch *node, block written) {
    if (!node || !dlai_addresses_overlap(written, node->covered))
        return node;
    for (int side = 0; side < 2; side++)
        node->children[side] = without_overwritten(node->children[side], written);
    if (!dlai_addresses_overlap(node->watched, written))
        return refreshed(node);
    node->overwritten = true;
    return unlinked(node);
}

void dlai_watch_start(watch *w, block watched) {
    *w = (watch){.watched = block_as_bytes(block_at_home(watched)),
                 .linked = !block_is_empty(watched) && watched.data};
    if (!w->linked)
        return;
    pthread_mutex_lock(&lock);
    root = inserted(root, w);
    pthread_mutex_unlock(&lock);
}

void dlai_watch_stop(watch *w) {
    pthread_mutex_lock(&lock);
    if (w->linked)
        root = without(root, w);
    pthread_mutex_unlock(&lock);
}

void dlai_note_write(block written) {
    pthread_mutex_lock(&lock);
    root = without_overwritten(root, block_at_home(written));
    pthread_mutex_unlock(&lock);
}
