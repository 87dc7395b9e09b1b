/* Rectangular full packed storage (Gustavson, Wasniewski, Dongarra and Langou, ACM TOMS 37, 2010). For the
 * lower triangle L, which is the transpose of an upper one, and h = ceil(n / 2), the store is (n + 1) x h.
 * From its row 1 on it holds L's first h columns, and above them the transpose of L's remaining triangle. */
#include "dist/handles/operands.h"

/* The first columns lie as a dense matrix's would. */
void dlai_packed_allocate(call *c, dla_matrix *a, view shape, structure form) {
    int64_t n = shape.rows.length;
    if (!dlai_check_square(c, "a packed matrix", shape))
        return;
    if (n == MAX_DIMENSION)
        dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "a packed matrix's order must be below %d",
                  MAX_DIMENSION);
    view store = shape;
    store.rows = axis_part(shape.rows, shape.rows.block * shape.rows.procs - 1, n + 1);
    store.cols = axis_part(shape.cols, 0, ceil_div(n, 2));
    dlai_matrix_allocate(c, a, store);
    if (!call_ok(c))
        return;
    a->storage->packed = a->view;
    a->view = shape;
    a->view.data = NULL;
    a->view.ld = 1;
    a->view.on_device = false;
    a->form = form;
}

bool dlai_check_structure(call *c, dla_structure kind, dla_triangle part, structure *form) {
    *form = (structure){STRUCTURE_SYMMETRIC + (kind - DLA_STRUCTURE_SYMMETRIC), {.lower = part == DLA_LOWER}};
    return dlai_check_choice(c, "structure", (int)kind, DLA_STRUCTURE_SYMMETRIC, DLA_STRUCTURE_TRIANGULAR) &&
           dlai_check_choice(c, "triangle", (int)part, DLA_LOWER, DLA_UPPER);
}

halves dlai_packed_halves(const dla_matrix *a) {
    view store = a->storage->packed;
    int64_t n = a->view.rows.length, rest = n - store.cols.length;
    halves h = {{view_rows(store, 1, n + 1), view_transpose(view_part(store, 0, 0, rest, rest))}, true};
    return halves_op(a->form.shape.lower ? DLA_NO_TRANS : DLA_TRANS, h);
}

void dlai_packed_keep_hermitian(const dla_matrix *a) {
    block entry;
    for (int64_t i = 0; a->form.kind == STRUCTURE_HERMITIAN && i < a->view.rows.length; i++)
        if (matrix_holds(a, i, i, &entry))
            dlai_block_set(entry, 0, 0, creal(dlai_block_get(entry, 0, 0)));
}

void dlai_packed_place(const dla_matrix *a, int64_t *row, int64_t *col) {
    int64_t half = a->storage->packed.cols.length, i = max64(*row, *col), j = min64(*row, *col);
    *row = j < half ? i + 1 : j - half;
    *col = j < half ? j : i - half;
}

void dlai_packed_position(const dla_matrix *a, int64_t *row, int64_t *col) {
    int64_t half = a->storage->packed.cols.length;
    int64_t place[2] = {*row > *col ? *row - 1 : *col + half, *row > *col ? *col : *row + half};
    *row = place[!a->form.shape.lower];
    *col = place[a->form.shape.lower];
}

/* For an odd n, the top of the store's last column is unused. */
bool dlai_packed_next_part(const dla_matrix *a, local_part *p) {
    view store = a->storage->packed;
    int64_t rest = a->view.rows.length - store.cols.length;
    for (; (p->next_col = axis_next_owned(store.cols, p->next_col)) < store.cols.length;
         p->next_col++, p->next_row = 0) {
        int64_t col = p->next_col;
        span run = axis_next_run(store.rows, max64(p->next_row, col < rest ? 0 : col + 1));
        if (span_length(run) == 0)
            continue;
        p->next_row = run.end = run.start <= col ? min64(run.end, col + 1) : run.end;
        int64_t first[2] = {run.start, col}, last[2] = {run.end - 1, col};
        dlai_packed_position(a, &first[0], &first[1]);
        dlai_packed_position(a, &last[0], &last[1]);
        p->rows = (span){first[0], last[0] + 1};
        p->cols = (span){first[1], last[1] + 1};
        p->entries = block_reshape(view_local(view_spans(store, run, (span){col, col + 1})),
                                   span_length(p->rows), span_length(p->cols));
        return true;
    }
    return false;
}
