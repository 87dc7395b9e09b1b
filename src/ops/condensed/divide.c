/* Each rank holds a slab of the vectors' rows. The matrix and the ranks are halved together, so independent
 * merges run side by side, each on the team that holds its rows. A rank halves its own slab down to leaves,
 * which it gives to LAPACK. */
#include "dist/handles/device.h"
#include "dist/handles/matrix.h"
#include "dist/handles/stages.h"
#include "dist/handles/subgrid.h"
#include "dist/move/transfer.h"
#include "ops/condensed/merge.h"

typedef struct divider {
    call *c;
    division problem; /* in slabs */
    int64_t leaf_order;
    double *leaf_right, *leaf_left;
    condensed_work work;
    merger merger;
    bool cancelled; /* by a rank of the latest team */
} divider;

static void solve_leaf(const divider *v, span leaf) {
    const division *p = &v->problem;
    condensed part = {span_length(leaf), p->matrix.d + leaf.start, p->matrix.e + leaf.start};
    span cols = columns_of_part(p, leaf);
    block left = block_packed(DLA_F64, v->leaf_left, part.n, part.n);
    block right = block_packed(DLA_F64, v->leaf_right, span_length(cols), span_length(cols));
    if (!(p->bidiagonal ? dlai_bidiagonal_vectors(part, left, block_transpose(right), v->work)
                        : dlai_tridiagonal_vectors(part, right, v->work)))
        dlai_fail(&v->c->failure, DLA_ERR_NO_CONVERGENCE, "LAPACK's iteration did not converge");
    if (p->left.grid)
        dlai_block_convert(left, view_local(view_spans(p->left, leaf, leaf)));
    block straight = block_packed(DLA_F64, v->leaf_left, right.rows, right.cols);
    block_copy(p->bidiagonal ? block_transpose(right) : right, straight);
    dlai_block_convert(straight, view_local(view_spans(p->right, cols, cols)));
}

/* Makes the halves independent. */
static void tear(const division *p, span range, int64_t split) {
    int64_t last = split - 1;
    block entry;
    if (!p->bidiagonal) {
        p->matrix.d[last] -= fabs(p->matrix.e[last]);
        p->matrix.d[split] -= fabs(p->matrix.e[last]);
    } else if (p->left.grid) {
        span row = {last, split}, half = {range.start, split};
        dlai_block_fill(view_local(view_spans(p->left, row, half)), 0);
        dlai_block_fill(view_local(view_spans(p->left, half, row)), 0);
        if (view_holds(p->left, last, last, &entry))
            dlai_block_set(entry, 0, 0, 1);
    }
}

/* A step, for the ranks whose slabs make up the range. */
static void conquer(divider *v, span ranks, span range, span wanted) {
    const division *p = &v->problem;
    axis slabs = p->right.rows;
    comm team = dlai_team(v->c, p->right.grid, ranks);
    bool alone = span_length(ranks) == 1;
    if (alone && (call_prepares(v->c) || span_length(range) <= v->leaf_order)) {
        if (call_runs(v->c))
            solve_leaf(v, range);
        return;
    }
    int64_t middle = (ranks.start + ranks.end + 1) / 2;
    int64_t split = alone ? range.start + span_length(range) / 2 + p->bidiagonal : middle * slabs.block;
    span sides[] = {{range.start, split - p->bidiagonal}, {split, range.end}};
    span teams[] = {{ranks.start, middle}, {middle, ranks.end}};
    if (call_runs(v->c))
        tear(p, range, split);
    for (int i = 0; i < 2; i++)
        if (alone || (slabs.me >= middle) == i)
            conquer(v, alone ? ranks : teams[i], sides[i], (span){0, span_length(sides[i])});
    if (call_prepares(v->c))
        return;
    if (v->c->anyone_listens) {
        report_stage(pow((double)span_length(range) / (double)slabs.length, 2) / 2);
        v->cancelled = holds_on_any_rank(team, v->cancelled || dlai_cancelled());
    }
    if (!v->cancelled)
        dlai_merge(&v->merger, team, range, split, wanted);
}

/* The vectors themselves serve if they are a real square on the one rank that works. */
static view slabs_for(call *c, dla_grid *line, view vectors, dla_type type, int64_t n) {
    axis rows = grid_axis(line, OVER_ROWS, n, max64(2, ceil_div(n, grid_positions(line))), 0);
    if (vectors.grid == line && grid_positions(line) == 1 && vectors.type == type &&
        vectors.cols.length == n && !vectors.transposed)
        return vectors;
    return padded_scratch(c, type, line, rows, grid_axis_at(line, OVER_COLS, n, 0));
}

static void solve(call *c, const division *slabs) {
    RELEASE_ON_RETURN(c);
    axis rows = slabs->right.rows;
    int64_t order = min64(rows.length, dlai_tuning.divide_leaf);
    if (axis_count(rows) == 0)
        return;
    if (DEVICE_SUITS(c->group, product_flops(slabs->right, rows.length),
                     &(view){slabs->right.type, .rows = rows, .cols = slabs->right.cols}))
        dlai_use_device(c, (view *const[]){NULL}); /* for the strips alone */
    divider v = {c, *slabs, order, .merger = dlai_merger_plan(c, slabs)};
    v.leaf_right = dlai_call_scratch(c, (order + 1) * (order + 1), sizeof(double));
    v.leaf_left = dlai_call_scratch(c, (order + 1) * (order + 1), sizeof(double));
    v.work.numbers = dlai_call_scratch(c, condensed_work_numbers(order), sizeof(double));
    v.work.integers = dlai_call_scratch(c, condensed_work_integers(order), sizeof(int32_t));
    conquer(&v, (span){0, rows.procs > 1 ? ceil_div(rows.length, rows.block) : 1}, (span){0, rows.length},
            slabs->wanted);
}

/* Each rank generates the multipliers for its own slab, which is as much work as multiplying a few rows by
 * them. */
bool dlai_divide_and_conquer(call *c, dla_grid *grid, const division *problem) {
    RELEASE_ON_RETURN(c);
    int64_t n = problem->matrix.n;
    int64_t leaf = dlai_tuning.divide_leaf;
    dla_grid *line = dlai_subgrid(c, grid, ranks_for(grid, n > leaf ? 2 * n / leaf : 1), 1);
    dla_type type = real_type_of((problem->right.grid ? problem->right : problem->left).type);
    division slabs = *problem;
    slabs.right = slabs_for(c, line, problem->right, type, n);
    if (problem->left.grid)
        slabs.left = slabs_for(c, line, problem->left, type, n);
    solve(c, &slabs);
    if (!call_proceeds(c, 1) || !dlai_call_agree(c))
        return false;
    if (call_runs(c))
        replicate(grid->group->all, grid_rank_at(line, 0, 0), block_of_doubles(problem->matrix.d, n));
    if (problem->right.grid)
        view_copy(c, view_cols(slabs.right, problem->wanted.start, problem->wanted.end), problem->right);
    if (problem->left.grid)
        view_copy(c, view_cols(slabs.left, problem->wanted.start, problem->wanted.end), problem->left);
    return true;
}
