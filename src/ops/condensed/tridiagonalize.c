/* Householder tridiagonalization, as in Golub and Van Loan's section 8.3.1 and LAPACK's latrd. With H = I -
 * tau v v^H from the previous column, each step on what is left of the matrix is
 *
 *     p = A v
 *     w = tau p - (tau / 2) (tau p)^H v v
 *     A = H^H A H = A - v w^H - w v^H
 *     d = A(0, 0), and the next H takes A(1:, 0) to (e, 0, ..., 0).
 *
 * The third line is put off: the current matrix is A - X Y^H, where X = [v w ...] and Y = [w v ...] hold the
 * steps since the last update. So a step is one pass over the triangle, one sum and one broadcast.
 *
 * Processes own whole columns. Each finds its share of p. The first column's owner turns their sum into w and
 * the next v, so all work with the same bits. */

#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "ops/condensed/reduction.h"

typedef struct tridiagonalizer {
    call *c;
    condensation problem;
    int32_t *col_indices;
    block x, y;      /* whole, and by local column */
    int64_t pending; /* how many of their columns are yet to be subtracted */
    block coefficients, message, by_col;
} tridiagonalizer;

/* What lies from row and column `first` on. */
typedef struct trailing {
    int64_t first, left;
    view a;
    block x, y;
    block message, product, column; /* whole vectors: the last two are the columns of the first */
} trailing;

static trailing trailing_from(const tridiagonalizer *t, int64_t first) {
    view a = t->problem.a;
    span rest = {first, a.rows.length};
    trailing s = {first, axis_local(a.cols, first), .a = view_spans(a, rest, rest)};
    s.x = block_rows(t->x, first, t->x.rows);
    s.y = block_rows(t->y, s.left, t->y.rows);
    s.message = block_reshape(t->message, s.x.rows, 2);
    s.product = column_at(s.message, 0);
    s.column = column_at(s.message, 1);
    return s;
}

/* This process's share of p = A v - X (Y^H v). The stored triangle gives one part by row and one by column.
 */
static void find_product(const tridiagonalizer *t, const trailing *s) {
    hermitian_pass pass = {view_local(s->a),
                           t->col_indices + s->left,
                           s->first,
                           column_at(s->x, t->pending),
                           column_at(s->y, t->pending + 1),
                           s->product,
                           block_rows(t->by_col, 0, s->y.rows),
                           s->first % 2};
    block coefficients = block_rows(t->coefficients, 0, t->pending);
    dlai_block_gemm(1, block_adjoint(block_cols(s->y, 0, t->pending)), pass.x_cols, 0, coefficients);
    dlai_block_gemm(-1, block_cols(s->x, 0, t->pending), coefficients, 0, pass.y_rows);
    dlai_block_fill(pass.y_cols, 0);
    dlai_block_hermitian_pass(&pass);
    dlai_block_scatter_rows(pass.y_cols, t->col_indices + s->left, s->first, true, s->product);
}

/* a = A(:, 0) - X Y(0, :)^H. */
static void find_column(const tridiagonalizer *t, const trailing *s) {
    block coefficients = block_rows(t->coefficients, 0, t->pending);
    block_copy(block_adjoint(block_part(s->y, 0, 0, 1, t->pending)), coefficients);
    block_copy(column_at(view_local(s->a), 0), s->column);
    dlai_block_gemm(-1, block_cols(s->x, 0, t->pending), coefficients, 1, s->column);
}

/* w = tau p - (tau / 2) (tau p)^H v v, and a = a - v conj(w(0)) - w, since v(0) = 1. */
static void finish_reflection(const tridiagonalizer *t, const trailing *s) {
    dla_scalar tau = s->first > 0 ? dlai_block_get(t->problem.tau, s->first - 1, 0) : 0;
    block v = column_at(s->x, t->pending), w = s->product;
    dlai_block_scal(tau, w);
    dlai_block_axpy(-0.5 * tau * dlai_block_dot(block_conjugate(w), v), v, w);
    dlai_block_axpy(-conj(dlai_block_get(w, 0, 0)), v, s->column);
    dlai_block_axpy(-1, w, s->column);
}

/* d = a(0), and (e, tau, v) = larfg(a(1:)). tau takes the place of d. */
static void make_reflector(const condensation *p, const trailing *s) {
    dla_scalar tau = 0;
    p->result.d[s->first] = creal(dlai_block_get(s->column, 0, 0));
    p->result.e[s->first] =
        s->column.rows > 1 ? dlai_block_larfg(block_rows(s->column, 1, s->column.rows), &tau) : 0;
    dlai_block_set(s->column, 0, 0, tau);
}

/* Appends w and the next v to X and Y. Between them, A = A - X Y^H if those are full. */
static void enter_vectors(tridiagonalizer *t, const trailing *s) {
    block_copy(s->product, column_at(s->x, t->pending + 1));
    dlai_block_gather_rows(s->product, t->col_indices + s->left, s->first, column_at(s->y, t->pending));
    t->pending += 2;
    if (t->pending == t->x.cols) {
        trailing next = trailing_from(t, s->first + 1);
        update_lower(t->c, -1, next.x, block_adjoint(next.y), next.a);
        t->pending = 0;
    }
    block_copy(s->column, column_at(s->x, t->pending));
    dlai_block_gather_rows(s->column, t->col_indices + s->left, s->first, column_at(s->y, t->pending + 1));
    if (axis_owns(s->a.cols, 0))
        block_copy(s->column, column_at(view_local(s->a), 0));
}

/* Applies the reflector that starts in row `first`, and makes the next. */
static void step(tridiagonalizer *t, int64_t first) {
    trailing s = trailing_from(t, first);
    int leader = axis_owner(s.a.cols, 0);
    find_product(t, &s);
    sum_to(col_peers(s.a), leader, s.product);
    if (leader == s.a.cols.me) {
        find_column(t, &s);
        finish_reflection(t, &s);
        make_reflector(&t->problem, &s);
    }
    replicate(col_peers(s.a), leader, s.message);
    dlai_block_set(t->problem.tau, first, 0, dlai_block_get(s.column, 0, 0));
    enter_vectors(t, &s);
}

static void run(tridiagonalizer *t) {
    view a = t->problem.a;
    dlai_block_fill(column_at(t->x, 0), 0); /* the first step has nothing to apply */
    dlai_block_fill(column_at(t->y, 1), 0);
    for (int64_t first = 0; first < a.rows.length && proceeds_at(t->c, a, first); first++)
        if (a.rows.me >= 0)
            step(t, first);
}

void dlai_tridiagonalize_by_columns(call *c, const condensation *problem) {
    RELEASE_ON_RETURN(c);
    view a = problem->a;
    block mine = view_local(a);
    int64_t width = 2 * dlai_tuning.reduction_panel;
    tridiagonalizer t = {c, *problem, .col_indices = global_indices(c, a.cols)};
    t.x = block_scratch(c, a.type, mine.rows, width);
    t.y = block_scratch(c, a.type, mine.cols, width);
    t.coefficients = block_scratch(c, a.type, width, 1);
    t.message = block_scratch(c, a.type, mine.rows, 2);
    t.by_col = block_scratch(c, a.type, mine.cols, 1);
    if (call_runs(c))
        run(&t);
}
