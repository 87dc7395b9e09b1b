/* Householder tridiagonalization, as in Golub and Van Loan's section 8.3.1 and LAPACK's latrd. With H = I -
 * tau v v^H from the previous column, each step on what is left of the matrix is
 *
 *     p = A v
 *     w = tau p - (tau / 2) (tau p)^H v v
 *     A = H^H A H = A - v w^H - w v^H
 *     d = A(0, 0), and the next H takes A(1:, 0) to (e, 0, ..., 0).
 *
 * The third line is put off: the current matrix is A - X Y^H, where X = [v w ...] and Y = [w v ...] hold the
 * steps since the last update. So a step is one pass over the triangle.
 *
 * Each process finds its share of p and of the first column. One process column turns their sums into w and
 * the next v, so all work with the same bits. A process only ever holds the entries of a vector that match
 * its rows or its columns; the owners of the diagonal pass them from the one to the other. */
#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "ops/condensed/reduction.h"

typedef struct tridiagonalizer {
    call *c;
    condensation problem;
    stair *stairs;
    int32_t *diagonal_rows, *diagonal_cols; /* the local indices of this process's diagonal entries */
    span diagonal;                          /* those that are left */
    block x, y;                             /* by local row and by local column */
    int64_t pending;                        /* how many of their columns are yet to be subtracted */
    block coefficients;
    block by_row, by_col, on_diagonal; /* two vectors each */
} tridiagonalizer;

/* The local parts of what lies from row and column `first` on. */
typedef struct trailing {
    int64_t first, top, left;
    view a;
    block x, y, by_row, by_col;
    block product, column; /* the two columns of by_row */
} trailing;

static trailing trailing_from(const tridiagonalizer *t, int64_t first) {
    view a = t->problem.a;
    span rest = {first, a.rows.length};
    trailing s = {first, axis_local(a.rows, first), axis_local(a.cols, first),
                  .a = view_spans(a, rest, rest)};
    s.x = block_rows(t->x, s.top, t->x.rows);
    s.y = block_rows(t->y, s.left, t->y.rows);
    s.by_row = block_reshape(t->by_row, s.x.rows, 2);
    s.by_col = block_reshape(t->by_col, s.y.rows, 2);
    s.product = column_at(s.by_row, 0);
    s.column = column_at(s.by_row, 1);
    return s;
}

static block diagonal_entries(const tridiagonalizer *t, int64_t vectors) {
    return block_reshape(t->on_diagonal, span_length(t->diagonal), vectors);
}

/* This process column's share of p = A v - X (Y^H v). The stored triangle gives one part by row and one by
 * column. */
static void find_product(const tridiagonalizer *t, const trailing *s) {
    hermitian_pass pass = {view_local(s->a),
                           t->stairs + s->left,
                           s->top,
                           column_at(s->x, t->pending),
                           column_at(s->y, t->pending + 1),
                           s->product,
                           column_at(s->by_col, 0),
                           s->first % 2};
    block coefficients = block_rows(t->coefficients, 0, t->pending);
    dlai_block_gemm(1, block_adjoint(block_cols(s->y, 0, t->pending)), pass.x_cols, 0, coefficients);
    dlai_block_gemm(-1, block_cols(s->x, 0, t->pending), coefficients, 0, pass.y_rows);
    dlai_block_fill(pass.y_cols, 0);
    dlai_block_hermitian_pass(&pass);
    sum_across(row_peers(s->a), pass.y_cols);
    dlai_block_gather_rows(pass.y_cols, t->diagonal_cols + t->diagonal.start, s->left,
                           diagonal_entries(t, 1));
    dlai_block_scatter_rows(diagonal_entries(t, 1), t->diagonal_rows + t->diagonal.start, s->top, true,
                            s->product);
}

/* a = A(:, 0) - X Y(0, :)^H, on the process column that holds it. */
static void find_column(const tridiagonalizer *t, const trailing *s) {
    if (!axis_owns(s->a.cols, 0)) {
        dlai_block_fill(s->column, 0);
        return;
    }
    block coefficients = block_rows(t->coefficients, 0, t->pending);
    block_copy(block_adjoint(block_part(s->y, 0, 0, 1, t->pending)), coefficients);
    block_copy(column_at(view_local(s->a), 0), s->column);
    dlai_block_gemm(-1, block_cols(s->x, 0, t->pending), coefficients, 1, s->column);
}

/* Zero on the processes that do not hold it, so that a sum shares it. */
static dla_scalar entry_or_zero(const trailing *s, block vector, int64_t index) {
    bool held = index < s->a.rows.length && axis_owns(s->a.rows, index);
    return held ? dlai_block_get(vector, axis_local(s->a.rows, index), 0) : 0;
}

/* w = tau p - (tau / 2) (tau p)^H v v, and a = a - v conj(w(0)) - w, since v(0) = 1. */
static void finish_reflection(const tridiagonalizer *t, const trailing *s) {
    dla_scalar tau = s->first > 0 ? dlai_block_get(t->problem.tau, s->first - 1, 0) : 0;
    block v = column_at(s->x, t->pending);
    block w = s->product;
    block dot = block_rows(t->coefficients, 0, 1);
    dlai_block_scal(tau, w);
    dlai_block_gemm(1, block_adjoint(w), v, 0, dot);
    dla_scalar sums[2] = {dlai_block_get(dot, 0, 0), entry_or_zero(s, w, 0)};
    sum_across(row_peers(s->a), block_packed(DLA_C128, sums, 2, 1));
    dla_scalar shift = -0.5 * tau * sums[0];
    dlai_block_axpy(shift, v, w);
    dlai_block_axpy(-conj(sums[1] + shift), v, s->column);
    dlai_block_axpy(-1, w, s->column);
}

/* d = a(0), and (e, tau, v) = larfg(a(1:)). It is made in double precision, as the reflector of
 * its leading entry and the length of the rest. */
static void make_reflector(const tridiagonalizer *t, const trailing *s) {
    const condensation *p = &t->problem;
    block rest = block_rows(s->column, axis_local(s->a.rows, min64(2, s->a.rows.length)), s->column.rows);
    double length = dlai_block_nrm2(rest);
    dla_scalar sums[3] = {entry_or_zero(s, s->column, 0), entry_or_zero(s, s->column, 1), length * length};
    sum_across(row_peers(s->a), block_packed(DLA_C128, sums, 3, 1));
    p->result.d[s->first] = creal(sums[0]);
    length = sqrt(creal(sums[2]));
    /* Beside the largest entries such a rest is nothing, and its length may have lost digits to underflow. */
    bool negligible = length < (type_is_single(rest.type) ? 0x1p-80 : 0x1p-480);
    sums[2] = negligible ? 0 : length;
    dla_scalar tau;
    p->result.e[s->first] = dlai_block_larfg(block_packed(DLA_C128, sums + 1, 2, 1), &tau);
    dlai_block_set(p->tau, s->first, 0, tau);
    dlai_block_scal(negligible ? 0 : sums[2] / length, rest);
    if (s->a.rows.length > 1 && axis_owns(s->a.rows, 1))
        dlai_block_set(s->column, axis_local(s->a.rows, 1), 0, 1);
}

/* w and the next v, from the entries that match the local rows to those that match the columns. */
static void transpose_to_columns(const tridiagonalizer *t, const trailing *s) {
    dlai_block_fill(s->by_col, 0);
    dlai_block_gather_rows(s->by_row, t->diagonal_rows + t->diagonal.start, s->top, diagonal_entries(t, 2));
    dlai_block_scatter_rows(diagonal_entries(t, 2), t->diagonal_cols + t->diagonal.start, s->left, true,
                            s->by_col);
    sum_across(row_peers(s->a), s->by_col);
}

/* Appends w and the next v to X and Y. Between them, A = A - X Y^H if those are full. */
static void enter_vectors(tridiagonalizer *t, const trailing *s) {
    block_copy(s->product, column_at(s->x, t->pending + 1));
    block_copy(column_at(s->by_col, 0), column_at(s->y, t->pending));
    t->pending += 2;
    if (t->pending == t->x.cols) {
        trailing next = trailing_from(t, s->first + 1);
        update_lower(t->c, -1, next.x, block_adjoint(next.y), next.a);
        t->pending = 0;
    }
    block_copy(s->column, column_at(s->x, t->pending));
    block_copy(column_at(s->by_col, 1), column_at(s->y, t->pending + 1));
    if (!axis_owns(s->a.cols, 0))
        return;
    block_copy(s->column, column_at(view_local(s->a), 0));
    t->diagonal.start += axis_owns(s->a.rows, 0);
}

/* Applies the reflector that starts in row `first`, and makes the next. */
static void step(tridiagonalizer *t, int64_t first) {
    trailing s = trailing_from(t, first);
    comm across = s.a.grid->peers[OVER_COLS];
    int leader = grid_coordinate(s.a.grid, 0, OVER_COLS); /* holds the group's first rank */
    find_column(t, &s);
    find_product(t, &s);
    sum_to(across, leader, s.by_row);
    if (across.rank == leader) {
        finish_reflection(t, &s);
        make_reflector(t, &s);
    }
    replicate(across, leader, s.by_row);
    transpose_to_columns(t, &s);
    enter_vectors(t, &s);
}

static void run(tridiagonalizer *t) {
    view a = t->problem.a;

    for (int32_t j = 0; j < t->y.rows; j++) {
        int64_t col = axis_global(a.cols, j);
        t->stairs[j] = (stair){(int32_t)axis_local(a.rows, col), (int32_t)axis_local(a.rows, col + 1)};
        if (axis_owns(a.rows, col)) {
            t->diagonal_rows[t->diagonal.end] = t->stairs[j].on;
            t->diagonal_cols[t->diagonal.end++] = j;
        }
    }
    dlai_block_fill(column_at(t->x, 0), 0); /* the first step has nothing to apply */
    dlai_block_fill(column_at(t->y, 1), 0);
    for (int64_t first = 0; first < a.rows.length; first++)
        step(t, first);
}

void dlai_tridiagonalize_by_columns(call *c, const condensation *problem) {
    RELEASE_ON_RETURN(c);
    view a = problem->a;
    block mine = view_local(a);
    int64_t width = 2 * dlai_tuning.reduction_panel;
    tridiagonalizer t = {c, *problem, .stairs = dlai_call_scratch(c, mine.cols, sizeof(stair))};
    t.diagonal_rows = dlai_call_scratch(c, mine.cols, sizeof(int32_t));
    t.diagonal_cols = dlai_call_scratch(c, mine.cols, sizeof(int32_t));
    t.x = block_scratch(c, a.type, mine.rows, width);
    t.y = block_scratch(c, a.type, mine.cols, width);
    t.coefficients = block_scratch(c, a.type, width, 1);
    t.by_row = block_scratch(c, a.type, mine.rows, 2);
    t.by_col = block_scratch(c, a.type, mine.cols, 2);
    t.on_diagonal = block_scratch(c, a.type, mine.cols, 2);
    if (call_runs(c))
        run(&t);
}
