/* Blocked back-substitution for (beta A - alpha B) X = 0, where each vector has its own alpha, beta and
 * scale. Left vectors solve the adjoint system, forwards. For each diagonal block, a process column's vectors
 * are shared among its processes, which solve for that block's rows; a product then updates the other rows.
 */
#include "ops/schur/substitution.h"

#include "dist/move/messages.h"
#include "dist/move/spread.h"
#include "dist/move/transfer.h"
#include "ops/blas/methods.h"
#include "ops/shared/weights.h"

typedef struct substitution {
    const schur_form *f;
    bool left;
    const eigenvalue *shifts; /* unless NULL, X is a right-hand side, and these take the eigenvalues' place */
    span rows;                /* beyond which all the vectors are zero */
    view x;                   /* it has all rows */
    int64_t width;            /* of a vector */
    eigenvector *mine;
    spread panels[2];
    block diagonals[2], solved, weighted; /* room */
    dla_scalar *work;
} substitution;

static eigenvector eigenvector_at(const substitution *s, int64_t row) {
    const schur_form *f = s->f;
    eigenvalue v = (s->shifts ? s->shifts : f->values)[row];
    double ulp = 2 * unit_roundoff(f->a.type), size = has_b(f) ? scalar_size(v.alpha) + v.beta : 1;
    size = size > 0 ? size : 1;
    eigenvector x = {(s->left ? conj(v.alpha) : v.alpha) / size, .beta = v.beta / size};
    /* Pivots that are noise become larger than it, which keeps a multiple eigenvalue's vectors apart. A
     * graded matrix's small eigenvalues may be better than its norm suggests. */
    double own = ulp * scalar_size(v.alpha),
           noise = ulp * (x.beta * f->norms[0] + scalar_size(x.alpha) * f->norms[1]);
    x.least = fmax(
        type_smallest(f->a.type) / ulp,
        has_b(f) || s->shifts ? noise : fmax(own, fmin(f->noise, 1024 * fmax(own, ulp * f->least_column))));
    x.row = !s->shifts ? row : s->left ? -1 : f->n;
    return x;
}

/* This process's vectors that are not zero in those rows. */
static span vectors_in(const substitution *s, span rows) {
    int64_t count = axis_count(s->x.cols) / s->width, edge = 0;
    while (edge < count && s->mine[edge].row < (s->left ? rows.end : rows.start))
        edge++;
    return s->left ? (span){0, edge} : (span){edge, count};
}

static block local_rows(axis rows, block mine, span part) {
    return block_rows(mine, axis_local(rows, part.start), axis_local(rows, part.end));
}

/* Gives all of a process column the rows that its processes have of a block, in the top of the packed
 * `whole`.
 */
static void collect(view like, span rows, block mine, block whole) {
    dlai_block_fill(whole, 0);
    dlai_place_owned(axis_part(like.rows, rows.start, span_length(rows)), mine,
                     block_cols(whole, 0, mine.cols));
    merge_across(row_peers(like), whole);
}

/* Returns the block's rows of the vectors, above their scales. */
static block solve_block(const substitution *s, span rows, span vectors, const block diagonals[2], block x) {
    axis all = s->x.rows;
    int64_t share = ceil_div(span_length(vectors), all.procs),
            first = min64(span_length(vectors), all.me * share);
    block solved = block_reshape(s->solved, span_length(rows) + 1, all.procs * share * s->width);
    collect(s->x, rows, local_rows(all, x, rows), solved);
    dlai_block_substitute(diagonals[0], diagonals[1], s->left, rows.start, s->mine + vectors.start + first,
                          block_cols(solved, first * s->width, min64(x.cols, (first + share) * s->width)),
                          s->work);
    gather_shares(row_peers(s->x), block_cols(solved, 0, share * s->width));
    return block_cols(solved, 0, x.cols);
}

/* Each vector times -beta, or times alpha. */
static block weigh(const substitution *s, const eigenvector *vectors, bool by_alpha, block x) {
    block result = block_reshape(s->weighted, x.rows, x.cols);
    for (int64_t j = 0; j < x.cols; j++) {
        dla_scalar factor = by_alpha ? vectors[j / s->width].alpha : -vectors[j / s->width].beta;
        dlai_block_add(s->width == 1 ? factor : creal(factor), column_at(x, j), 0, column_at(result, j));
        if (s->width == 2 && by_alpha)
            dlai_block_add(j % 2 ? cimag(factor) : -cimag(factor), column_at(x, j ^ 1), 1,
                           column_at(result, j));
    }
    return result;
}

static void step(substitution *s, span rows) {
    call *c = s->f->c;
    span rest = s->left ? (span){rows.end, s->rows.end} : (span){s->rows.start, rows.start};
    span reach = {min64(rows.start, rest.start), max64(rows.end, rest.end)}, vectors = vectors_in(s, rows);
    block beside[2], diagonals[2] = {{0}};
    for (int i = 0; i <= has_b(s->f); i++) {
        view t = view_op(s->left ? DLA_CONJ_TRANS : DLA_NO_TRANS, i ? s->f->b : s->f->a);
        dlai_spread_start(c, &s->panels[i], view_spans(t, reach, rows),
                          view_rows(s->x, reach.start, reach.end));
        view panel = dlai_spread_await(c, &s->panels[i]);
        beside[i] = view_local(view_rows(panel, rest.start - reach.start, rest.end - reach.start));
        diagonals[i] = block_reshape(s->diagonals[i], span_length(rows), span_length(rows));
        collect(s->x, rows, view_local(view_rows(panel, rows.start - reach.start, rows.end - reach.start)),
                diagonals[i]);
    }
    block x = block_cols(view_local(s->x), vectors.start * s->width, vectors.end * s->width);
    if (x.cols == 0)
        return;
    block solved = solve_block(s, rows, vectors, diagonals, x);
    for (int64_t j = 0; j < x.cols; j++)
        dlai_block_scale(dlai_block_get(solved, solved.rows - 1, j),
                         local_rows(s->x.rows, column_at(x, j), s->rows));
    solved = block_rows(solved, 0, span_length(rows));
    dlai_pick_owned(axis_part(s->x.rows, rows.start, solved.rows), solved, local_rows(s->x.rows, x, rows));
    for (int i = 0; i <= has_b(s->f); i++)
        dlai_block_gemm(1, beside[i], weigh(s, s->mine + vectors.start, i, solved), 1,
                        local_rows(s->x.rows, x, rest));
}

static void run(substitution *s, const int32_t *listed) {
    const schur_form *f = s->f;
    int64_t size = f->a.rows.block, first = s->rows.start / size, end = ceil_div(s->rows.end, size);
    for (int64_t j = 0; j < axis_count(s->x.cols); j += s->width)
        s->mine[j / s->width] = eigenvector_at(s, listed[axis_global(s->x.cols, j) / s->width]);
    if (!s->shifts)
        dlai_block_fill(view_local(s->x), 0);
    for (int64_t k = 0; k < end - first; k++) {
        int64_t top = size * (s->left ? first + k : end - 1 - k);
        span rows = {max64(s->rows.start, cut_at(f->values, f->n, top)),
                     min64(s->rows.end, cut_at(f->values, f->n, top + size))};
        if (span_length(rows) > 0)
            step(s, rows);
    }
    for (int i = 0; i < 2; i++)
        dlai_spread_finish(f->c, &s->panels[i]);
}

/* A step. */
static void substitute(substitution *s, const int32_t *listed) {
    call *c = s->f->c;
    RELEASE_ON_RETURN(c);
    view a = s->f->a;
    int64_t order = min64(s->f->n, a.rows.block + 1), cols = axis_count(s->x.cols) + s->width * a.rows.procs;
    s->mine = dlai_call_scratch(c, cols, sizeof *s->mine);
    for (int i = 0; i <= has_b(s->f); i++) {
        dlai_spread_plan(c, &s->panels[i], s->left ? view_adjoint(a) : a, s->x, order);
        s->diagonals[i] = block_scratch(c, a.type, order, order);
    }
    s->solved = block_scratch(c, a.type, order + 1, cols);
    s->weighted = block_scratch(c, a.type, order, cols);
    s->work = dlai_call_scratch(c, order, sizeof *s->work);
    if (call_runs(c) && a.rows.me >= 0)
        run(s, listed);
}

/* On many ranks, whole rows would make each receive all of X. Other algorithms than SUMMA would copy M. */
void dlai_multiply_batch(const schur_form *f, view m, view x, view result) {
    RELEASE_ON_RETURN(f->c);
    enum { FEW_RANKS = 4 };
    bool in_place = result.rows.procs <= FEW_RANKS;
    view sum = in_place ? result : view_scratch_on(f->c, f->a.grid, x.type, f->n, x.cols.length);
    dlai_masked_product(f->c, &(masked_product){{1, 0, m, x, sum}, .algorithm = DLA_ALGORITHM_SUMMA});
    view_copy(f->c, sum, result);
}

/* A step. */
static view vectors_scratch(const schur_form *f, int64_t count) {
    int64_t width = columns_per_vector(f->a.type),
            together = width * ceil_div(count, 2 * (int64_t)f->a.cols.procs);
    return view_scratch(f->c, f->a, f->a.rows, grid_axis(f->a.grid, OVER_COLS, count * width, together, 0));
}

/* A step. */
static void transform_back(const substitution *s, view result) {
    dlai_multiply_batch(s->f, view_cols(s->left ? left_vectors(s->f) : s->f->z, s->rows.start, s->rows.end),
                        view_rows(s->x, s->rows.start, s->rows.end), result);
}

void dlai_schur_vectors(const schur_form *f, bool left, int64_t count, const int32_t *rows, view result) {
    RELEASE_ON_RETURN(f->c);
    substitution s = {f, left, .x = vectors_scratch(f, count), .width = columns_per_vector(f->a.type)};
    s.rows = left ? (span){rows[0], f->n} : (span){0, rows[count - 1] + f->values[rows[count - 1]].order};
    substitute(&s, rows);
    transform_back(&s, result);
}

/* A solve with the adjoint and one with beta A - alpha B turn a random vector into its least singular one. */
void dlai_nearest_vectors(const schur_form *f, bool left, const eigenvalue *values, int64_t count,
                          const int32_t *rows, view result) {
    RELEASE_ON_RETURN(f->c);
    view x = vectors_scratch(f, count);
    int64_t width = columns_per_vector(x.type);
    if (call_runs(f->c))
        dlai_fill_random(&(dla_matrix){.view = x}, (uint64_t)rows[0]);
    for (int64_t j = 0; j < count && width == 2 && call_runs(f->c); j++)
        if (values[rows[j]].order == 1)
            dlai_block_fill(view_local(view_cols(x, 2 * j + 1, 2 * j + 2)), 0);
    substitution s = {f, !left, values, {0, f->n}, x, .width = width}, second = s;
    second.left = left;
    substitute(&s, rows);
    substitute(&second, rows);
    transform_back(&second, result);
}
