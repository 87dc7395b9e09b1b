/* Halves the matrix down to leaves, which the ranks take turns to give to LAPACK, and merges back up. */
#include "dist/move/transfer.h"
#include "ops/condensed/merge.h"

typedef struct divider {
    call *c;
    division problem;
    int64_t leaf_order;
    span *leaves;
    int64_t leaf_count;
    double *leaf_right, *leaf_left;
    condensed_work work;
    merger merger;
} divider;

static int64_t split_of(const divider *v, span range) {
    return range.start + span_length(range) / 2 + v->problem.bidiagonal;
}

static span first_half(const divider *v, span range) {
    return (span){range.start, split_of(v, range) - v->problem.bidiagonal};
}

static span second_half(const divider *v, span range) {
    return (span){split_of(v, range), range.end};
}

static void divide(divider *v, span range) {
    if (span_length(range) <= v->leaf_order) {
        v->leaves[v->leaf_count++] = range;
        return;
    }
    condensed t = v->problem.matrix;
    int64_t last = split_of(v, range) - 1;
    block entry;
    if (!v->problem.bidiagonal) {
        t.d[last] -= fabs(t.e[last]);
        t.d[last + 1] -= fabs(t.e[last]);
    } else if (v->problem.left.grid) {
        span row = {last, last + 1};
        span half = {range.start, last + 1};
        dlai_block_fill(view_local(view_spans(v->problem.left, row, half)), 0);
        dlai_block_fill(view_local(view_spans(v->problem.left, half, row)), 0);
        if (view_holds(v->problem.left, last, last, &entry))
            dlai_block_set(entry, 0, 0, 1);
    }
    divide(v, first_half(v, range));
    divide(v, second_half(v, range));
}

static block left_of(const divider *v, span leaf) {
    return block_packed(DLA_F64, v->leaf_left, span_length(leaf), span_length(leaf));
}

static block right_of(const divider *v, span leaf) {
    int64_t order = span_length(columns_of_part(&v->problem, leaf));
    block stored = block_packed(DLA_F64, v->leaf_right, order, order);
    return v->problem.bidiagonal ? block_transpose(stored) : stored;
}

static void solve_leaf(const divider *v, span leaf) {
    condensed part = {span_length(leaf), v->problem.matrix.d + leaf.start, v->problem.matrix.e + leaf.start};
    bool converged = v->problem.bidiagonal
                         ? dlai_bidiagonal_vectors(part, left_of(v, leaf), right_of(v, leaf), v->work)
                         : dlai_tridiagonal_vectors(part, right_of(v, leaf), v->work);
    if (!converged)
        dlai_fail(&v->c->failure, DLA_ERR_NO_CONVERGENCE, "LAPACK's iteration did not converge");
}

static void scatter(call *c, block whole, int root, view q, span range) {
    dlai_transfer(c, 1, endpoint_of_array(c, whole, root), 0, endpoint_on_grid(view_spans(q, range, range)));
}

static void solve_leaves(const divider *v) {
    comm all = v->c->comm;
    for (int64_t i = 0; i < v->leaf_count; i++) {
        int root = (int)(i % all.size);
        if (root == 0 && i + all.rank < v->leaf_count)
            solve_leaf(v, v->leaves[i + all.rank]);
        span leaf = v->leaves[i];
        replicate(all, root, block_of_doubles(v->problem.matrix.d + leaf.start, span_length(leaf)));
        scatter(v->c, right_of(v, leaf), root, v->problem.right, columns_of_part(&v->problem, leaf));
        if (v->problem.left.grid)
            scatter(v->c, left_of(v, leaf), root, v->problem.left, leaf);
    }
}

static void conquer(divider *v, span range, span wanted) {
    if (span_length(range) <= v->leaf_order)
        return;
    span halves[] = {first_half(v, range), second_half(v, range)};
    for (int i = 0; i < 2; i++)
        conquer(v, halves[i], (span){0, span_length(halves[i])});
    dlai_merge(&v->merger, range, split_of(v, range), wanted);
}

void dlai_divide_and_conquer(call *c, const division *problem) {
    RELEASE_ON_RETURN(c);
    int64_t n = problem->matrix.n;
    int64_t order = min64(n, dlai_tuning.divide_leaf);
    divider v = {c, *problem, order, .leaves = dlai_call_scratch(c, n, sizeof(span))};
    v.leaf_right = dlai_call_scratch(c, (order + 1) * (order + 1), sizeof(double));
    v.leaf_left = dlai_call_scratch(c, problem->bidiagonal ? order * order : 0, sizeof(double));
    v.work.numbers = dlai_call_scratch(c, condensed_work_numbers(order), sizeof(double));
    v.work.integers = dlai_call_scratch(c, condensed_work_integers(order), sizeof(int32_t));
    if (n > order)
        v.merger = dlai_merger_plan(c, problem);
    dlai_transfer_prepare(c, DLA_F64, problem->right.type);
    if (call_prepares(c))
        return;
    divide(&v, (span){0, n});
    solve_leaves(&v);
    conquer(&v, (span){0, n}, problem->wanted);
}
