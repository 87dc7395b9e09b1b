/* QR with column pivoting, blocked as by Quintana-Ortí, Sun and Bischof, SIAM J. Sci. Comput. 19(5), 1998:
 * within a panel the columns are owed V F^H, and only the pivot column and the pivot row are brought up to
 * date.
 *
 * A pivot column is only swapped to the front of its own process's columns. One permutation at the end sends
 * all columns to their places. */
#include "core/settings.h"
#include "dist/move/relayout.h"
#include "ops/algorithms.h"
#include "ops/qr/column_norms.h"
#include "ops/qr/panel.h"
#include "ops/shared/diagonal.h"

enum { SHORT_SUM = 128, MOST_HALVINGS = 24 };

typedef struct candidate {
    double norm;  /* negative if the process has no columns left; infinite if it has to be computed anew */
    double noise; /* relative to the norm */
    int64_t origin;
    int64_t slot; /* the process's first unfinished column, where the pivot is kept until the end */
} candidate;

typedef struct pivoted_plan {
    job job;
    call *c;
    relayout layout;
    view a;
    block tau;
    int32_t *order, *slots; /* by final column */
    column_norms norms;
    block v; /* by local row, and then tau */
    block f; /* by local column, and then V^H v */
    block conjugates, owed, halves;
    candidate *candidates;
    panel_tree tree;
    job *homecoming;
} pivoted_plan;

static block unfinished(const pivoted_plan *p, int64_t row) {
    block mine = view_local(p->a);
    return block_cols(block_rows(mine, axis_local(p->a.rows, row), mine.rows), p->norms.finished, mine.cols);
}

static block v_from(const pivoted_plan *p, int64_t row, int64_t start, int64_t end) {
    return block_cols(block_rows(p->v, axis_local(p->a.rows, row), axis_count(p->a.rows)), start, end);
}

static block f_of_unfinished(const pivoted_plan *p, int64_t start, int64_t end) {
    return block_cols(block_rows(p->f, p->norms.finished, axis_count(p->a.cols)), start, end);
}

/* As a column of its own, so that a product with it is one of a matrix and a vector. */
static block adjoint_of_row(const pivoted_plan *p, block row) {
    block column = block_rows(p->conjugates, 0, row.cols);
    block_copy(block_adjoint(row), column);
    return column;
}

static bool beats(double norm, int64_t origin, const candidate *best) {
    return norm > best->norm || (norm == best->norm && origin < best->origin);
}

/* out = tau A^H v. For deflation the rows are halved, so that rounding errors do not grow with their number.
 */
static void project(const pivoted_plan *p, dla_scalar tau, block a, block v, block out, int depth) {
    if (!p->norms.rule || a.rows <= SHORT_SUM) {
        dlai_block_gemm(tau, block_adjoint(a), v, 0, out);
        return;
    }
    int64_t half = a.rows / 2;
    block second = block_part(p->halves, 0, depth, out.rows, 1);
    project(p, tau, block_rows(a, 0, half), block_rows(v, 0, half), out, depth + 1);
    project(p, tau, block_rows(a, half, a.rows), block_rows(v, half, a.rows), second, depth + 1);
    dlai_block_add(1, second, 1, out);
}

/* Returns the process column with the largest norm, and this one's own best column. */
static int elect(pivoted_plan *p, int64_t *nominee) {
    candidate *mine = &p->candidates[p->a.cols.me];
    *mine = (candidate){.norm = -1, .slot = axis_global(p->a.cols, p->norms.finished)};
    for (int64_t j = p->norms.finished, count = axis_count(p->a.cols); j < count; j++) {
        double norm = dlai_comparable_norm(&p->norms, j);
        if (beats(norm, p->norms.origins[j], mine)) {
            *mine = (candidate){norm, dlai_relative_noise(&p->norms, j), p->norms.origins[j], mine->slot};
            *nominee = j;
        }
    }
    dlai_comm_allgather(row_peers(view_transpose(p->a)), p->candidates, sizeof *mine);
    int winner = 0;
    for (int i = 1; i < p->a.cols.procs; i++)
        if (beats(p->candidates[i].norm, p->candidates[i].origin, &p->candidates[winner]))
            winner = i;
    return winner;
}

/* Makes the local column `pivot` into reflector k, the panel's j-th. */
static void reflect_pivot(pivoted_plan *p, int64_t pivot, int64_t k, int64_t j) {
    block mine = view_local(p->a);
    int64_t front = p->norms.finished;
    block owed = adjoint_of_row(p, block_part(p->f, pivot, 0, 1, j));
    if (pivot != front) {
        dlai_block_swap(block_cols(mine, pivot, pivot + 1), block_cols(mine, front, front + 1));
        block_copy(block_part(p->f, front, 0, 1, j), block_part(p->f, pivot, 0, 1, j));
    }
    block column = block_cols(unfinished(p, k), 0, 1);
    dlai_norms_retire(&p->norms, pivot);
    dlai_block_gemm(-1, v_from(p, k, 0, j), owed, 1, column);
    dlai_panel_qr(p->tree, axis_part(p->a.rows, k, p->a.rows.length - k), column,
                  block_part(p->v, mine.rows, j, 1, 1));
    block_copy(column, v_from(p, k, j, j + 1));
    if (axis_owns(p->a.rows, k))
        dlai_block_set(v_from(p, k, j, j + 1), 0, 0, 1);
}

static void share_reflector(pivoted_plan *p, int owner, int64_t k, int64_t j) {
    block message = block_cols(block_rows(p->v, axis_local(p->a.rows, k), p->v.rows), j, j + 1);
    dlai_comm_broadcast(row_peers(view_transpose(p->a)), owner, message.data, block_bytes(message));
    block_copy(block_rows(message, message.rows - 1, message.rows), block_rows(p->tau, k, k + 1));
    p->order[k] = (int32_t)p->candidates[owner].origin;
    p->slots[k] = (int32_t)p->candidates[owner].slot;
}

/* Adds column j to F. The owner of row k finishes that row, and tells the others the norms that remain. */
static void account_for_reflector(pivoted_plan *p, int64_t k, int64_t j, double pivot_noise) {
    block rest = unfinished(p, k);
    if (rest.cols == 0)
        return;
    comm peers = row_peers(p->a);
    int owner = axis_owner(p->a.rows, k);
    block f = f_of_unfinished(p, j, j + 1);
    block overlaps = block_part(p->f, axis_count(p->a.cols), j, j, 1);
    dla_scalar tau = dlai_block_get(p->tau, k, 0);
    project(p, tau, rest, v_from(p, k, j, j + 1), f, 0);
    project(p, tau, v_from(p, k, 0, j), v_from(p, k, j, j + 1), overlaps, 0);
    dlai_comm_reduce(peers, owner, REDUCE_SUM, f.type, f.data, f.rows + j);
    if (owner == p->a.rows.me) {
        block owed = block_rows(p->owed, 0, rest.cols);
        dlai_block_gemm(-1, f_of_unfinished(p, 0, j), overlaps, 1, f);
        dlai_block_gemm(1, f_of_unfinished(p, 0, j + 1),
                        adjoint_of_row(p, block_rows(v_from(p, k, 0, j + 1), 0, 1)), 0, owed);
        dlai_norms_finish_row(&p->norms, k, block_rows(rest, 0, 1), owed, pivot_noise);
    }
    dlai_comm_broadcast(peers, owner, f.data, block_bytes(f));
    dlai_norms_share(&p->norms, owner);
}

/* Returns where the panel ends: early, if a norm has to be computed anew. */
static int64_t factor_panel(pivoted_plan *p, int64_t start) {
    int64_t k = start;
    for (; k < min64(start + p->v.cols, p->tau.rows); k++) {
        int64_t nominee = 0;
        int winner = elect(p, &nominee);
        if (isinf(p->candidates[winner].norm) && k > start)
            break;
        if (winner == p->a.cols.me)
            reflect_pivot(p, nominee, k, k - start);
        share_reflector(p, winner, k, k - start);
        account_for_reflector(p, k, k - start, p->candidates[winner].noise);
    }
    return k;
}

/* The columns of a wide matrix that were never pivots follow those that were. */
static void list_leftovers(pivoted_plan *p) {
    axis cols = p->a.cols;
    comm peers = row_peers(view_transpose(p->a));
    int64_t next = p->tau.rows;
    p->candidates[cols.me].slot = axis_global(cols, p->norms.finished);
    dlai_comm_allgather(peers, p->candidates, sizeof *p->candidates);
    for (int64_t slot = 0; slot < cols.length; slot++) {
        if (slot >= p->candidates[axis_owner(cols, slot)].slot) {
            p->order[next] = axis_owns(cols, slot) ? p->norms.origins[axis_local(cols, slot)] : 0;
            p->slots[next++] = (int32_t)slot;
        }
    }
    dlai_comm_allreduce(peers, REDUCE_SUM, DLA_I32, p->order + p->tau.rows, cols.length - p->tau.rows);
}

static void triangularize(pivoted_plan *p) {
    dlai_norms_start(&p->norms);
    for (int64_t start = 0, end; start < p->tau.rows; start = end) {
        dlai_norms_refresh(&p->norms, start, unfinished(p, start));
        end = factor_panel(p, start);
        dlai_block_gemm(-1, v_from(p, end, 0, end - start), block_adjoint(f_of_unfinished(p, 0, end - start)),
                        1, unfinished(p, end));
        dlai_qr_progress("factor", p->a, end);
    }
    list_leftovers(p);
}

static void run(job *self) {
    pivoted_plan *p = (pivoted_plan *)self;
    dlai_relayout_load(p->c, &p->layout);
    if (p->a.rows.me >= 0)
        triangularize(p);
    dlai_tell_idle_ranks(p->c, p->a.grid, p->slots, p->a.cols.length * (int64_t)sizeof *p->slots);
    if (p->norms.rule)
        dlai_comm_allreduce(p->c->comm, REDUCE_MAX, DLA_F64, &p->norms.rule->noise, 1);
    job_run(p->homecoming);
    dlai_relayout_store(p->c, &p->layout);
    dlai_tell_idle_ranks(p->c, p->a.grid, p->tau.data, block_bytes(p->tau));
    dlai_tell_idle_ranks(p->c, p->a.grid, p->order, p->a.cols.length * (int64_t)sizeof *p->order);
}

job *dlai_pivoted_qr_prepare(call *c, view a, block tau, int32_t *order, const headroom *room,
                             deflation *rule) {
    pivoted_plan *p = dlai_call_scratch(c, 1, sizeof *p);
    if (!p)
        return NULL;
    *p = (pivoted_plan){.job = {run}, .c = c, .layout = dlai_relayout_plan(c, a), .tau = tau};
    a = p->a = p->layout.working;
    int64_t cols = axis_count(a.cols);
    int64_t width = min64(diagonal_length(a), dlai_tuning.pivoted_qr_panel);
    p->order = order;
    p->slots = dlai_call_scratch(c, a.cols.length, sizeof *p->slots);
    p->norms = dlai_norms_prepare(c, a, room, rule);
    p->halves = block_scratch(c, a.type, max64(cols, width), rule ? MOST_HALVINGS : 0);
    p->v = block_scratch(c, a.type, axis_count(a.rows) + 1, width);
    p->f = block_scratch(c, a.type, cols + width, width);
    p->conjugates = block_scratch(c, a.type, width, 1);
    p->owed = block_scratch(c, a.type, cols, 1);
    p->candidates = dlai_call_scratch(c, a.cols.procs, sizeof *p->candidates);
    p->tree = dlai_panel_tree_prepare(c, a, 1);
    p->homecoming = dlai_permute_rows_prepare(c, p->slots, false, view_transpose(a));
    return &p->job;
}
