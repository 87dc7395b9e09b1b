/* Householder tridiagonalization with one pass over the triangle, one sum and one broadcast per column.
 *
 * The current matrix is A - X Y^H, where X = [v w ...] and Y = [w v ...] hold the steps since the last
 * update. Each process adds its share of that matrix times v, and of its first column. The team's first rank
 * turns the sums into w and the next v, so all work with the same bits. */
#include "core/spectral.h"
#include "dist/staircase.h"
#include "ops/eigen/reduction.h"
#include "ops/qr/panel.h"

typedef struct tridiagonalizer {
    job job;
    call *c;
    condensation problem;
    const spectral_kernels *kernel;
    int32_t *row_indices, *col_indices;
    stair *stairs;
    block x, y;      /* by local row and by local column */
    int64_t pending; /* how many of their columns are yet to be subtracted */
    block row_sums, col_sums, coefficients;
    block v; /* whole */
    char *message;
} tridiagonalizer;

/* The local parts of what lies from row and column `first` on. */
typedef struct trailing {
    int64_t first, top, left;
    view a;
    block x, y;
    block product, column; /* the message: whole vectors */
} trailing;

static trailing trailing_from(const tridiagonalizer *t, int64_t first) {
    view a = t->problem.a;
    span rest = {first, a.rows.length};
    trailing s = {first, axis_local(a.rows, first), axis_local(a.cols, first),
                  .a = view_spans(a, rest, rest)};
    s.x = block_rows(t->x, s.top, t->x.rows);
    s.y = block_rows(t->y, s.left, t->y.rows);
    block message = block_packed(a.type, t->message, rest.end - first, 2);
    s.product = column_at(message, 0);
    s.column = column_at(message, 1);
    return s;
}

static void enter_vector(const tridiagonalizer *t, const trailing *s, block whole, int64_t in_x,
                         int64_t in_y) {
    t->kernel->pick(whole, t->row_indices + s->top, s->first, column_at(s->x, in_x));
    t->kernel->pick(whole, t->col_indices + s->left, s->first, column_at(s->y, in_y));
}

static void add_product(const tridiagonalizer *t, const trailing *s) {
    hermitian_pass pass = {view_local(s->a),
                           t->stairs + s->left,
                           s->top,
                           column_at(s->x, t->pending),
                           column_at(s->y, t->pending + 1),
                           block_rows(t->row_sums, s->top, t->x.rows),
                           block_rows(t->col_sums, s->left, t->y.rows),
                           s->first % 2};
    block coefficients = block_rows(t->coefficients, 0, t->pending);
    dlai_block_gemm(1, block_adjoint(block_cols(s->y, 0, t->pending)), pass.x_cols, 0, coefficients);
    dlai_block_gemm(-1, block_cols(s->x, 0, t->pending), coefficients, 0, pass.y_rows);
    dlai_block_fill(pass.y_cols, 0);
    fused_kernels_of(s->a.type)->hermitian(&pass);
    t->kernel->add_at(pass.y_rows, t->row_indices + s->top, s->first, s->product);
    t->kernel->add_at(pass.y_cols, t->col_indices + s->left, s->first, s->product);
}

static void add_column(const tridiagonalizer *t, const trailing *s) {
    block coefficients = block_rows(t->coefficients, 0, t->pending);
    block mine = block_rows(t->row_sums, s->top, t->x.rows);
    dlai_block_copy(block_adjoint(block_part(s->y, 0, 0, 1, t->pending)), coefficients);
    dlai_block_copy(column_at(view_local(s->a), 0), mine);
    dlai_block_gemm(-1, block_cols(s->x, 0, t->pending), coefficients, 1, mine);
    t->kernel->add_at(mine, t->row_indices + s->top, s->first, s->column);
}

/* The product becomes w, and the column below its first entry the next v. */
static void finish_step(const tridiagonalizer *t, const trailing *s, block v) {
    const condensation *p = &t->problem;
    dla_scalar tau = s->first > 0 ? dlai_block_get(p->tau, s->first - 1, 0) : 0;
    block w = s->product;
    block dot = block_rows(t->coefficients, 0, 1);
    block scaled = block_rows(column_at(t->v, 1), 0, w.rows);
    dlai_block_copy(w, scaled);
    dlai_block_fill(w, 0);
    t->kernel->axpy(tau, scaled, w);
    dlai_block_gemm(1, block_adjoint(w), v, 0, dot);
    t->kernel->axpy(-0.5 * tau * dlai_block_get(dot, 0, 0), v, w);
    t->kernel->axpy(-conj(dlai_block_get(w, 0, 0)), v, s->column);
    t->kernel->axpy(-1, w, s->column);
    p->result.d[s->first] = creal(dlai_block_get(s->column, 0, 0));
    p->result.e[s->first] = 0;
    if (w.rows > 1) {
        p->result.e[s->first] = t->kernel->reflector(block_rows(s->column, 1, w.rows), &tau);
        dlai_block_set(p->tau, s->first, 0, tau);
    }
}

/* Applies the reflector that starts in row `first`, and makes the next. */
static void step(tridiagonalizer *t, int64_t first) {
    comm members = t->problem.team->members;
    trailing s = trailing_from(t, first);
    int64_t length = s.column.rows;
    block v = block_part(t->v, 0, 0, length, 1);
    bool owns_column = axis_owns(s.a.cols, 0);
    if (t->pending == t->x.cols) {
        dlai_update_lower(t->c, -1, s.x, block_adjoint(s.y), s.a);
        t->pending = 0;
    }
    enter_vector(t, &s, v, t->pending, t->pending + 1);
    dlai_block_fill(block_packed(v.type, t->message, length, 2), 0);
    add_product(t, &s);
    if (owns_column)
        add_column(t, &s);
    dlai_comm_reduce(members, 0, REDUCE_SUM, v.type, t->message, 2 * length);
    if (members.rank == 0)
        finish_step(t, &s, v);
    dlai_comm_broadcast(members, 0, t->message, 2 * block_bytes(v));
    enter_vector(t, &s, s.product, t->pending + 1, t->pending);
    t->pending += 2;
    if (owns_column)
        t->kernel->pick(s.column, t->row_indices + s.top, first, column_at(view_local(s.a), 0));
    dlai_block_copy(block_rows(s.column, 1, length), block_rows(v, 0, length - 1));
}

static void run(job *self) {
    tridiagonalizer *t = (tridiagonalizer *)self;
    view a = t->problem.a;
    dlai_indices_list(a.rows, t->row_indices);
    dlai_indices_list(a.cols, t->col_indices);
    for (int64_t j = 0; j < t->y.rows; j++)
        t->stairs[j] = (stair){(int32_t)axis_local(a.rows, t->col_indices[j]),
                               (int32_t)axis_local(a.rows, t->col_indices[j] + 1)};
    t->pending = 0;
    dlai_block_fill(t->v, 0); /* the first step has nothing to apply */
    for (int64_t first = 0; first < a.rows.length; first++)
        step(t, first);
}

job *dlai_tridiagonalize_distributed(call *c, const condensation *problem) {
    tridiagonalizer *t = dlai_call_scratch(c, 1, sizeof *t);
    if (!t)
        return NULL;
    view a = problem->a;
    block mine = view_local(a);
    int64_t width = 2 * reduction_steps();
    *t = (tridiagonalizer){.job = {run}, .c = c, .problem = *problem, .kernel = spectral_kernels_of(a.type)};
    t->row_indices = dlai_indices_prepare(c, a.rows);
    t->col_indices = dlai_indices_prepare(c, a.cols);
    t->stairs = dlai_call_scratch(c, mine.cols, sizeof *t->stairs);
    t->x = block_scratch(c, a.type, mine.rows, width);
    t->y = block_scratch(c, a.type, mine.cols, width);
    t->row_sums = block_scratch(c, a.type, mine.rows, 1);
    t->col_sums = block_scratch(c, a.type, mine.cols, 1);
    t->coefficients = block_scratch(c, a.type, width, 1);
    t->v = block_scratch(c, a.type, a.rows.length, 2);
    t->message = block_scratch(c, a.type, a.rows.length, 2).data;
    return &t->job;
}
