/* The communication-avoiding QR of a panel.
 *
 * A tree of small factorizations compresses the rows below the diagonal block to a triangle, B = Z S, first
 * in pieces that fit the cache and then across the processes. The root factors [diagonal block; S]. Since Z
 * keeps lengths and leaves the diagonal block alone, the root's R and T are the panel's, and its vectors
 * times Z are the panel's Householder vectors; the way back down the tree forms that product. */
#include "dist/move/messages.h"
#include "ops/qr/panel.h"

typedef struct climb {
    comm peers;
    axis rows;
    int root;
    block top, t;
    block product; /* scratch of the same size */
    block row;     /* and of one row */
} climb;

static const double MOST_ERROR_GROWTH = 16;

static void form_gram(block a, block gram) {
    dlai_block_fill(gram, 0);
    dlai_block_rank_update(true, false, 1, block_adjoint(a), NULL, 1, gram);
}

static int64_t leaves_of(int64_t rows) {
    return ceil_div(rows, dlai_tuning.tsqr_leaf_rows);
}

block dlai_panel_tree_scratch(call *c, view a, int64_t width) {
    int64_t squares = 6; /* the diagonal block, the scratch and the root's stack */
    for (int64_t rows = axis_count(a.rows); rows > 1;
         rows = leaves_of(rows) > 1 ? leaves_of(rows) * width : 0)
        squares += 2 * leaves_of(rows);
    for (int64_t distance = 1; distance < a.rows.procs; distance *= 2)
        squares += 5;
    return block_scratch(c, a.type, width, squares * width);
}

static void compress(block leaf, block t, block s) {
    dlai_block_geqrt3(leaf, t);
    block_copy(block_rows(leaf, 0, s.rows), s);
    for (int64_t j = 0; j < s.cols; j++)
        dlai_block_fill(block_part(s, j + 1, j, s.rows - j - 1, 1), 0);
}

/* Overwrites the leaf's reflectors with their product with [S; 0]. S is upper triangular. */
static void expand(block leaf, block t, block s, block product) {
    block top = block_rows(leaf, 0, leaf.cols);
    block_copy(s, product);
    dlai_block_trmm(UNIT_UPPER, 1, block_adjoint(top), product);
    dlai_block_trmm(UPPER, -1, t, product);
    block_trmm_right(UPPER, 1, product, block_rows(leaf, leaf.cols, leaf.rows));
    dlai_block_trmm(UNIT_LOWER, 1, top, product);
    block_copy(s, top);
    dlai_block_add(1, product, 1, top);
}

/* If a leaf's columns are nearly orthogonal, the Cholesky factor of their Gram matrix is as good an S as
 * reflectors give, with Z = B S^-1, and much faster. If they are merely independent, solving with that factor
 * makes them so (Yamamoto, Nakatsukasa, Yanagisawa and Fukaya, ETNA 44, 2015). Returns whether either is the
 * case. */
static bool compress_by_gram(const climb *up, block leaf, block inverse, block s) {
    if (leaf.rows < 2 * leaf.cols || leaf.cols == 1)
        return false;
    form_gram(leaf, s);
    double growth = dlai_block_gram_factor(s, inverse, up->row);
    if (growth <= MOST_ERROR_GROWTH || growth > (type_is_single(leaf.type) ? 0x1p17 : 0x1p46))
        return growth <= MOST_ERROR_GROWTH;
    block first = up->product;
    block_copy(s, first);
    dlai_block_trsm(LOWER, block_transpose(first), block_transpose(leaf));
    form_gram(leaf, s);
    bool orthogonal = dlai_block_gram_factor(s, inverse, up->row) <= MOST_ERROR_GROWTH;
    block_trmm_right(UPPER, 1, first, orthogonal ? s : leaf);
    return orthogonal;
}

static void expand_by_gram(block leaf, block inverse, block s) {
    dlai_block_trmm(UPPER, 1, inverse, s);
    block_trmm_right(UPPER, 1, s, leaf);
}

static void to_vectors(const climb *up, block b, int64_t distance, block room);

static block leaf_of(block b, int64_t leaf, int64_t leaves) {
    return block_rows(b, b.rows * leaf / leaves, b.rows * (leaf + 1) / leaves);
}

static void through_leaves(const climb *up, block b, int64_t distance, block room) {
    int64_t leaves = leaves_of(b.rows);
    block stack = block_take(&room, leaves * b.cols, b.cols);
    block ts = block_take(&room, leaves * b.cols, b.cols);
    int64_t easy = 0;
    while (easy < leaves && compress_by_gram(up, leaf_of(b, easy, leaves), leaf_of(ts, easy, leaves),
                                             leaf_of(stack, easy, leaves)))
        easy++;
    for (int64_t i = easy; i < leaves; i++)
        compress(leaf_of(b, i, leaves), leaf_of(ts, i, leaves), leaf_of(stack, i, leaves));
    to_vectors(up, stack, distance, room);
    for (int64_t i = leaves - 1; i >= easy; i--)
        expand(leaf_of(b, i, leaves), leaf_of(ts, i, leaves), leaf_of(stack, i, leaves), up->product);
    for (int64_t i = easy - 1; i >= 0; i--)
        expand_by_gram(leaf_of(b, i, leaves), leaf_of(ts, i, leaves), leaf_of(stack, i, leaves));
}

/* Places count from the root. */
static int process_at(const climb *up, int64_t place) {
    return (int)((up->root + place) % up->peers.size);
}

static void through_parent(const climb *up, block b, int64_t parent, block room) {
    block message = block_take(&room, b.rows, b.cols);
    block_copy(b, message);
    send_block(up->peers, process_at(up, parent), CHANNEL_PIVOTS, message);
    receive_block(up->peers, process_at(up, parent), CHANNEL_PIVOTS, message);
    block_copy(message, b);
}

/* What the `count` processes from `place` on have compressed their rows to. */
static int64_t rows_of_branch(const climb *up, int64_t place, int64_t count) {
    int64_t width = up->t.cols;
    axis below = axis_part(up->rows, width, up->rows.length - width);
    int64_t rows = 0;
    for (int64_t i = place; i < min64(place + count, up->peers.size) && rows < width; i++)
        rows += axis_count(axis_on(below, process_at(up, i)));
    return min64(rows, width);
}

static block stack_up(block upper, block lower, block *room) {
    block stack = block_take(room, upper.rows + lower.rows, upper.cols);
    block_copy(upper, block_rows(stack, 0, upper.rows));
    block_copy(lower, block_rows(stack, upper.rows, stack.rows));
    return stack;
}

static void unstack(block stack, block upper, block lower) {
    block_copy(block_rows(stack, 0, upper.rows), upper);
    block_copy(block_rows(stack, upper.rows, stack.rows), lower);
}

static void with_child(const climb *up, block b, int64_t child, int64_t distance, block room) {
    block message = block_take(&room, rows_of_branch(up, child, distance), b.cols);
    receive_block(up->peers, process_at(up, child), CHANNEL_PIVOTS, message);
    block stack = stack_up(b, message, &room);
    to_vectors(up, stack, 2 * distance, room);
    unstack(stack, b, message);
    send_block(up->peers, process_at(up, child), CHANNEL_PIVOTS, message);
}

static void at_root(const climb *up, block b, block room) {
    block stack = stack_up(up->top, b, &room);
    dlai_block_geqrt3(stack, up->t);
    unstack(stack, up->top, b);
}

/* Replaces `b`, which stands for the rows of `distance` processes from this one on, by its part of the
 * vectors. */
static void to_vectors(const climb *up, block b, int64_t distance, block room) {
    int64_t place = (up->peers.rank - up->root + up->peers.size) % up->peers.size;
    if (distance >= up->peers.size && b.rows <= 2 * b.cols)
        at_root(up, b, room);
    else if (b.rows > b.cols)
        through_leaves(up, b, distance, room);
    else if (place & distance)
        through_parent(up, b, place - distance, room);
    else
        with_child(up, b, place + distance, distance, room);
}

void dlai_panel_qr(block room, view a, block t) {
    block mine = view_local(a);
    int64_t width = mine.cols;
    dlai_block_fill(t, 0);
    if (!takes_tsqr(a.rows) || (a.rows.procs == 1 && width == 1)) {
        dlai_block_geqrt3(mine, t);
        return;
    }
    climb up = {.peers = row_peers(a), .rows = a.rows, .root = axis_owner(a.rows, 0), .t = t};
    up.top = block_take(&room, width, width);
    up.product = block_take(&room, width, width);
    up.row = block_take(&room, 1, width);
    axis top_rows = axis_part(a.rows, 0, width);
    dlai_gather_to_owner(up.peers, top_rows, mine, up.top);
    to_vectors(&up, block_rows(mine, axis_count(top_rows), mine.rows), 1, room);
    if (axis_run_end(top_rows, 0) < width)
        replicate(up.peers, up.root, up.top);
    replicate(up.peers, up.root, t);
    dlai_pick_owned(top_rows, up.top, mine);
}

bool dlai_panel_qr_by_gram(block room, view a, block t) {
    block mine = view_local(a);
    int64_t width = mine.cols;
    if (a.rows.length < 4 * width || width == 1)
        return false;
    climb up = {row_peers(a), a.rows, axis_owner(a.rows, 0),
                .top = block_rows(mine, 0, axis_local(a.rows, width))};
    block below = block_rows(mine, up.top.rows, mine.rows), inverse = block_take(&room, width, width);
    block message = block_take(&room, 2 * width * width + 1, 1), parts = message;
    block s = block_take(&parts, width, width);
    up.t = block_take(&parts, width, width);
    form_gram(below, s);
    sum_to(up.peers, up.root, s);
    if (up.peers.rank == up.root) {
        bool orthogonal = dlai_block_gram_factor(s, inverse, up.t) <= MOST_ERROR_GROWTH;
        dlai_block_fill(up.t, 0);
        dlai_block_fill(parts, orthogonal);
        if (orthogonal) {
            at_root(&up, s, room);
            dlai_block_trmm(UPPER, 1, inverse, s);
        }
    }
    replicate(up.peers, up.root, message);
    if (dlai_block_get(parts, 0, 0) == 0)
        return false;
    block_trmm_right(UPPER, 1, s, below);
    block_copy(up.t, t);
    return true;
}
