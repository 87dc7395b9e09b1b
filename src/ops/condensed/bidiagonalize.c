/* Householder bidiagonalization with one pass over the matrix, one sum and one broadcast per column. With H =
 * I - tau u u^H from the previous column, and G = I - sigma v v^H, each step on what is left of the matrix is
 *
 *     y = tau A^H u, so that H^H A = A - u y^H
 *     (e, sigma, v) = larfg(r), for the first row of that, conjugated
 *     x = sigma (H^H A) v, so that H^H A G = A - u y^H - x v^H
 *     (d, tau, u) = larfg of the first column of that, below its first row.
 *
 * The current matrix is A - X Y^H, where X = [u x ...] and Y = [y v ...] hold the steps since the last
 * update. Processes own whole columns. A column's product with u gives its entry r of the row that the right
 * reflector will be made from, so the column times r can be added up while it is still in cache; the
 * reflector's scaling follows afterwards (Howell and others, ACM TOMS 34, 2008). */
#include "dist/move/messages.h"
#include "ops/condensed/reduction.h"

typedef struct bidiagonalizer {
    condensation problem;
    int32_t *col_indices;
    block x, y;      /* whole, and by local column */
    int64_t pending; /* how many of their columns are yet to be subtracted */
    block row, coefficients, spare;
    block message;
} bidiagonalizer;

/* What lies from row `first` on, and to the right of that column. */
typedef struct trailing {
    int64_t first;
    view a;
    const int32_t *col_indices;
    block x, y;
    block message, row, product, column; /* whole vectors: the last three are the parts of the first */
} trailing;

static block below_first(block b) {
    return block_rows(b, 1, b.rows);
}

static trailing trailing_from(const bidiagonalizer *b, int64_t first) {
    view a = b->problem.a;
    int64_t left = axis_local(a.cols, first + 1);
    trailing s = {first, view_spans(a, (span){first, a.rows.length}, (span){first + 1, a.cols.length}),
                  .col_indices = b->col_indices + left};
    s.x = block_rows(b->x, first, b->x.rows);
    s.y = block_rows(b->y, left, b->y.rows);
    s.message = block_reshape(b->message, 2 * s.x.rows + s.a.cols.length, 1);
    s.row = block_rows(s.message, 0, s.a.cols.length);
    s.product = block_rows(s.message, s.row.rows, s.row.rows + s.x.rows);
    s.column = block_rows(s.message, s.row.rows + s.x.rows, s.message.rows);
    return s;
}

/* Applies the left reflector, and adds this process's share of the first row r, conjugated, and of A r. */
static void add_row_and_product(const bidiagonalizer *b, const trailing *s, dla_scalar tau) {
    int64_t k = b->pending;
    two_sided_pass pass = {view_local(s->a),   column_at(s->x, k),
                           column_at(s->y, k), block_rows(b->row, 0, s->y.rows),
                           s->product,         tau,
                           s->first % 2};
    block coefficients = block_rows(b->coefficients, 0, k);
    dlai_block_gemm(1, block_adjoint(block_cols(s->x, 0, k)), pass.u, 0, coefficients);
    dlai_block_gemm(-tau, block_cols(s->y, 0, k), coefficients, 0, pass.y);
    block_copy(block_adjoint(block_part(s->x, 0, 0, 1, k)), coefficients);
    block_copy(block_adjoint(block_rows(pass.a, 0, 1)), pass.r);
    dlai_block_gemm(-1, block_cols(s->y, 0, k), coefficients, 1, pass.r);
    dlai_block_two_sided_pass(&pass);
    coefficients = block_rows(b->coefficients, 0, k + 1);
    dlai_block_gemm(1, block_adjoint(block_cols(s->y, 0, k + 1)), pass.r, 0, coefficients);
    dlai_block_gemm(-1, block_cols(s->x, 0, k + 1), coefficients, 1, s->product);
    dlai_block_scatter_rows(pass.r, s->col_indices, s->first + 1, true, s->row);
}

/* a = A(:, 0) - X Y(0, :)^H. */
static void add_column(const bidiagonalizer *b, const trailing *s) {
    block coefficients = block_rows(b->coefficients, 0, b->pending + 1);
    block_copy(block_adjoint(block_part(s->y, 0, 0, 1, coefficients.rows)), coefficients);
    block_copy(column_at(view_local(s->a), 0), s->column);
    dlai_block_gemm(-1, block_cols(s->x, 0, coefficients.rows), coefficients, 1, s->column);
}

/* Turns the column into u, and puts tau before it for the other ranks. */
static void make_left_reflector(const bidiagonalizer *b, int64_t index, block tau_and_column) {
    dla_scalar tau;
    b->problem.result.d[index] = dlai_block_larfg(below_first(tau_and_column), &tau);

    dlai_block_set(b->problem.tau, index, 0, tau);
    dlai_block_set(tau_and_column, 0, 0, tau);
}

/* v = (r - beta e0) / (r(0) - beta), so x = sigma (A r - beta a) / (r(0) - beta). Then a - x gives the next
 * u. */
static void finish_step(const bidiagonalizer *b, const trailing *s) {
    dla_type type = s->a.type;
    dla_scalar leading = dlai_block_get(s->row, 0, 0);
    dla_scalar tau;
    double beta = dlai_block_larfg(s->row, &tau);
    /* Such a row is negligible, and its product has lost digits to underflow. */
    if (fabs(beta) < type_smallest(type) / pow(unit_roundoff(type), 2))
        tau = 0;
    block unscaled = block_rows(b->spare, 0, s->product.rows);
    block_copy(s->product, unscaled);
    dlai_block_fill(s->product, 0);
    if (tau != 0) {
        dlai_block_axpy(-beta, s->column, unscaled);
        dlai_block_axpy(tau / (leading - beta), unscaled, s->product);
        dlai_block_axpy(-1, s->product, s->column);
    }
    b->problem.result.e[s->first] = beta;
    dlai_block_set(b->problem.tau, s->first, 1, tau);
    make_left_reflector(b, s->first + 1, s->column);
}

/* Stores the u that follows tau in `received`, and returns tau. */
static dla_scalar enter_left_reflector(const bidiagonalizer *b, int64_t index, block received) {
    view a = b->problem.a;
    block u = below_first(received);
    block_copy(u, block_part(b->x, index, b->pending, u.rows, 1));
    if (axis_owns(a.cols, index))
        block_copy(u, view_local(view_part(a, index, index, u.rows, 1)));
    return dlai_block_get(received, 0, 0);
}

static dla_scalar start(const bidiagonalizer *b) {
    view a = b->problem.a;
    block message = block_reshape(b->message, a.rows.length + 1, 1);
    if (axis_owns(a.cols, 0)) {
        block_copy(column_at(view_local(a), 0), below_first(message));
        make_left_reflector(b, 0, message);
    }
    replicate(col_peers(a), axis_owner(a.cols, 0), message);
    return enter_left_reflector(b, 0, message);
}

/* Applies the left reflector that starts in row `first`, makes and applies the right one, and makes the next.
 */
static dla_scalar step(bidiagonalizer *b, int64_t first, dla_scalar tau) {
    trailing s = trailing_from(b, first);
    int leader = axis_owner(s.a.cols, 0);
    block summed = block_rows(s.message, 0, s.row.rows + s.product.rows);
    dlai_block_fill(summed, 0);
    add_row_and_product(b, &s, tau);
    sum_to(col_peers(s.a), leader, summed);
    if (leader == s.a.cols.me) {
        add_column(b, &s);
        finish_step(b, &s);
    }
    replicate(col_peers(s.a), leader, s.message);
    block mine = view_local(s.a);
    block v = column_at(s.y, b->pending + 1);
    block_copy(s.product, column_at(s.x, b->pending + 1));
    dlai_block_gather_rows(s.row, s.col_indices, first + 1, v);
    block_copy(block_adjoint(v), block_rows(mine, 0, 1));
    b->pending += 2;
    if (b->pending == b->x.cols) {
        dlai_block_gemm(-1, below_first(s.x), block_adjoint(s.y), 1, below_first(mine));
        b->pending = 0;
    }
    return enter_left_reflector(b, first + 1, s.column);
}

void dlai_bidiagonalize_by_columns(call *c, const condensation *problem) {
    RELEASE_ON_RETURN(c);
    view a = problem->a;
    block mine = view_local(a);
    int64_t width = 2 * dlai_tuning.reduction_panel;
    bidiagonalizer b = {*problem, .col_indices = global_indices(c, a.cols)};
    b.x = block_scratch(c, a.type, mine.rows, width);
    b.y = block_scratch(c, a.type, mine.cols, width);
    b.row = block_scratch(c, a.type, mine.cols, 1);
    b.coefficients = block_scratch(c, a.type, width, 1);
    b.spare = block_scratch(c, a.type, mine.rows, 1);
    b.message = block_scratch(c, a.type, mine.rows, 3);
    if (call_prepares(c))
        return;
    dla_scalar tau = a.rows.me >= 0 ? start(&b) : 0;
    for (int64_t first = 0; first + 1 < a.cols.length && proceeds_at(c, a, first); first++)
        if (a.rows.me >= 0)
            tau = step(&b, first, tau);
}
