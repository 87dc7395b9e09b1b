/* p?gemr2d, whose matrices lie in two contexts within a third. A process knows only those that it is in. */
#include "request.h"

#include <stdlib.h>

typedef struct testimony {
    axis axes[2];
    int objects;
} testimony;

typedef struct testimonies {
    testimony about[2];
} testimonies;

static testimony testify(const operand *a) {
    testimony t = {{a->axes[ROWS], a->axes[COLS]}, false};
    if (t.axes[ROWS].me >= 0)
        t.objects = !operand_is_legal(a) || t.axes[ROWS].source < 0 || t.axes[COLS].source < 0;
    return t;
}

/* Completes the operand from what its members say. Returns NULL unless they are all here and content. */
static dla_grid *find_grid(int context, const testimonies *all, int size, int which, operand *a) {
    const axis *shared = NULL;
    for (int rank = 0; rank < size && !shared; rank++)
        if (all[rank].about[which].axes[ROWS].me >= 0)
            shared = all[rank].about[which].axes;
    if (!shared)
        return NULL;
    int procs[2] = {shared[ROWS].procs, shared[COLS].procs};
    int *map = zeroed((int64_t)procs[ROWS] * procs[COLS], sizeof *map);
    int members = 0;
    bool legal = true;
    for (int rank = 0; rank < size && legal; rank++) {
        const testimony *t = &all[rank].about[which];
        if (t->axes[ROWS].me < 0)
            continue;
        legal = !t->objects && t->axes[ROWS].procs == procs[ROWS] && t->axes[COLS].procs == procs[COLS];
        if (legal)
            map[t->axes[ROWS].me + t->axes[COLS].me * procs[ROWS]] = rank;
        members++;
    }
    dla_grid *grid = legal && members == procs[ROWS] * procs[COLS] ? grid_within(context, procs, map) : NULL;
    free(map);
    for (int i = ROWS; i <= COLS; i++) {
        int me = a->axes[i].me;
        a->axes[i] = shared[i];
        a->axes[i].me = me;
    }
    return grid;
}

/* Outside a context, nothing but the descriptor's context entry need be set. */
static operand *declare_if_member(request *r, submatrix given, int rows, int cols, bool written) {
    static const int nowhere[9] = {1, -1}, one = 1;
    bool member = place_in(given.descriptor[1]).me[ROWS] >= 0;
    return declare(r, member ? given : (submatrix){NULL, &one, &one, nowhere}, rows, cols, written);
}

void serve_gemr2d(request *r, void *arguments) {
    const gemr2d_arguments *x = arguments;
    if (*x->m == 0 || *x->n == 0 || place_in(*x->context).me[ROWS] < 0)
        return;
    operand *a = declare_if_member(r, x->a, *x->m, *x->n, READ);
    operand *b = declare_if_member(r, x->b, *x->m, *x->n, WRITTEN);
    r->grid = grid_of(*x->context);
    int size = dla_grid_size(r->grid);
    testimonies mine = {{testify(a), testify(b)}};
    testimonies *all = zeroed(size, sizeof *all);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, communicator_of(*x->context));
    dla_grid *from = find_grid(*x->context, all, size, 0, a);
    dla_grid *to = find_grid(*x->context, all, size, 1, b);
    free(all);
    if (!from || !to)
        return;
    r->fate = ACCEPTED;
    operand_open(a, from, r->type);
    operand_open(b, to, r->type);
    require(dla_redistribute(a->matrix, b->matrix));
}
