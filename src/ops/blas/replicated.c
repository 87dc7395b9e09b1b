/* The 2.5D product (Solomonik and Demmel, Euro-Par 2011). Process (i, j, l) gets A(i, l) and B(l, j) straight
 * from their owners and multiplies them, and the layers l are added up into C. With one layer it is a product
 * on fewer ranks, or on one. */
#include "dist/handles/matrix.h"
#include "dist/move/transfer.h"
#include "ops/blas/methods.h"

/* A rank's indices of C's rows, of its columns and of the inner dimension. */
typedef struct cuts {
    axis of[3];
} cuts;

enum { ROWS, COLS, INNER };

/* The ranks of a host get neighbouring places. */
static cuts cuts_at(cuts all, int place) {
    bool takes_part = place < all.of[ROWS].procs * all.of[COLS].procs * all.of[INNER].procs;
    for (int d = INNER; d >= ROWS; place /= all.of[d--].procs)
        all.of[d].me = takes_part ? place % all.of[d].procs : -1;
    return all;
}

/* One face of the lattice, with room for this process's part. */
static endpoint face(call *c, dla_type type, cuts all, int down, int across) {
    holding *holdings = dlai_call_scratch(c, c->comm.size, sizeof *holdings);
    view mine = {.type = type};
    for (int place = 0; place < c->comm.size; place++) {
        int rank = c->group->cluster.by_host[place];
        if (call_prepares(c) && rank != c->comm.rank)
            continue;
        cuts theirs = cuts_at(all, place);
        if (call_runs(c))
            holdings[rank] = (holding){type, false, theirs.of[down], theirs.of[across]};
        if (rank == c->comm.rank)
            mine = padded_scratch(c, type, NULL, theirs.of[down], theirs.of[across]);
    }
    return (endpoint){ENDPOINT_LISTED, mine, .holdings = holdings};
}

void dlai_product_replicated(call *c, const product *p, lattice shape) {
    RELEASE_ON_RETURN(c);
    cuts all = {{lattice_axis(p->c.rows, shape.rows), lattice_axis(p->c.cols, shape.cols),
                 lattice_axis(p->a.cols, shape.layers)}};
    endpoint a = face(c, p->c.type, all, ROWS, INNER), b = face(c, p->c.type, all, INNER, COLS),
             sum = face(c, p->c.type, all, ROWS, COLS);
    dlai_transfer(c, 1, endpoint_on_grid(p->a), 0, a);
    dlai_transfer(c, 1, endpoint_on_grid(p->b), 0, b);
    if (call_runs(c))
        dlai_block_gemm(p->alpha, view_local(a.mine), view_local(b.mine), 0, view_local(sum.mine));
    if (shape.layers > 1)
        view_scale(c, region_all(), p->beta, p->c);
    dlai_transfer(c, 1, sum, shape.layers > 1 ? 1 : p->beta, endpoint_on_grid(p->c));
}
