/* p?gemr2d, whose matrices lie in two contexts within a third. A process knows only those that it is in.
 * Unless the matrix is empty, ScaLAPACK needs all of the third. */
#include "grids.h"
#include "request.h"

typedef struct testimonies {
    axis about[2][2];
} testimonies;

/* Outside a context, nothing but the descriptor's context entry need be set. ScaLAPACK ignores the kind. */
static void declare_if_member(request *r, submatrix given, int rows, int cols) {
    static const int nowhere[9] = {DENSE, -1}, one = 1;
    bool member = place_in(given.descriptor[1]).me[ROWS] >= 0, known = member && given.descriptor[0] == DENSE;
    const operand *a = declare(r, known ? given : (submatrix){NULL, &one, &one, nowhere}, rows, cols);
    if (member && !(known && operand_has_layout(a) && operand_is_in_bounds(a) && a->axes[ROWS].source >= 0 &&
                    a->axes[COLS].source >= 0))
        r->objection = true;
}

/* Tells the processes outside an operand's context what its members say. Returns NULL unless each position
 * has one. `map` has room for all of the processes. */
static dla_grid *find_grid(request *r, const testimonies *all, int size, int which, int *map) {
    const axis *first = NULL;
    int members = 0;
    for (int rank = 0; rank < size; rank++) {
        const axis *axes = all[rank].about[which];
        first = first || axes[ROWS].me < 0 ? first : axes;
        members += axes[ROWS].me >= 0;
        map[rank] = -1;
    }
    if (!first || members != first[ROWS].procs * first[COLS].procs)
        return NULL;
    int procs[2] = {first[ROWS].procs, first[COLS].procs};
    for (int rank = 0; rank < size; rank++) {
        const axis *axes = all[rank].about[which];
        if (axes[ROWS].me < 0)
            continue;
        int position = axes[ROWS].me + axes[COLS].me * procs[ROWS];
        if (axes[ROWS].procs != procs[ROWS] || axes[COLS].procs != procs[COLS] || map[position] >= 0)
            return NULL;
        map[position] = rank;
    }
    axis *mine = r->operands[which].axes;
    for (int i = ROWS; i <= COLS; i++) {
        if (mine[i].me < 0) {
            mine[i] = first[i];
            mine[i].me = -1;
        }
    }
    return grid_within(r->context, procs, map);
}

bool serve_gemr2d(request *r, void *arguments) {
    const gemr2d_arguments *x = arguments;
    place whole = r->place = place_in(*x->context);
    if (whole.me[ROWS] < 0 || !is_worth_serving((work){COPY, {*x->m, *x->n, 1}}, r->type, whole))
        return false;
    declare_if_member(r, x->a, *x->m, *x->n);
    declare_if_member(r, x->b, *x->m, *x->n);
    r->context = *x->context;
    r->place = whole;
    int size = whole.procs[ROWS] * whole.procs[COLS];
    testimonies *all = borrow_memory(r, size, sizeof(testimonies) + sizeof(int));
    if (!all || !holds_everywhere(r->context, !r->objection))
        return false;
    operand *a = &r->operands[0], *b = &r->operands[1];
    testimonies mine = {{{a->axes[ROWS], a->axes[COLS]}, {b->axes[ROWS], b->axes[COLS]}}};
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, communicator_of(r->context));
    dla_grid *from = find_grid(r, all, size, 0, (int *)(all + size));
    dla_grid *to = find_grid(r, all, size, 1, (int *)(all + size));
    if (!from || !to)
        return false;
    operand_open(a, from, r->type);
    operand_open(b, to, r->type);
    return holds_everywhere(r->context, a->matrix && b->matrix) &&
           has_computed(dla_redistribute(a->matrix, b->matrix));
}
