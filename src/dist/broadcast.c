#include "dist/broadcast.h"

#include "core/settings.h"

void dlai_broadcast_start(call *c, broadcast *b, dla_grid *grid, direction over, int root, void *data,
                          int64_t bytes) {
    comm peers = grid->peers[over];
    if (peers.size == 1 || bytes == 0)
        return;
    *b = (broadcast){.next = c->in_flight, .in_flight = true, .is_root = peers.rank == root};
    c->in_flight = b;
    b->whole = dlai_comm_broadcast_start(peers, root, data, bytes);
}

bool dlai_broadcasts_poll(call *c) {
    for (broadcast **link = &c->in_flight; *link;) {
        broadcast *b = *link;
        b->in_flight = !dlai_comm_test(&b->whole);
        if (b->in_flight)
            link = &b->next;
        else
            *link = b->next;
    }
    return c->in_flight != NULL;
}

void dlai_broadcast_await(call *c, broadcast *b) {
    if (!b->is_root)
        dlai_broadcast_finish(c, b);
}

void dlai_broadcast_finish(call *c, broadcast *b) {
    while (b->in_flight)
        dlai_broadcasts_poll(c);
}

void dlai_gemm_polling(call *c, dla_scalar alpha, block a, block b, dla_scalar beta, block product) {
    /* Each slice packs the other operand anew, so the longer side is the one to cut. */
    if (product.rows > product.cols) {
        dlai_gemm_polling(c, alpha, block_transpose(b), block_transpose(a), beta, block_transpose(product));
        return;
    }
    int64_t flops_per_col = max64(1, (type_is_complex(a.type) ? 8 : 2) * a.rows * a.cols);
    int64_t width =
        round_up(ceil_div(dlai_tuning.slice_flops, flops_per_col), dlai_tuning.smallest_block * 3 / 2);
    for (int64_t start = 0, end; start < product.cols; start = end) {
        end = dlai_broadcasts_poll(c) && start + width * 3 / 2 < product.cols ? start + width : product.cols;
        dlai_block_gemm(alpha, a, block_cols(b, start, end), beta, block_cols(product, start, end));
    }
}
