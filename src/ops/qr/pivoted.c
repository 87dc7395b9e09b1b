/* QR with column pivoting, blocked as by Quintana-Ortí, Sun and Bischof, SIAM J. Sci. Comput. 19(5), 1998:
 * within a panel the columns are owed V F^H, and only the pivot column and the pivot row are brought up to
 * date.
 *
 * A pivot column is only swapped to the front of its own process's columns. One permutation at the end sends
 * all columns to their places. */
#include "core/progress.h"
#include "dist/move/election.h"
#include "dist/move/messages.h"
#include "dist/move/relayout.h"
#include "ops/blas/blas.h"
#include "ops/qr/column_norms.h"
#include "ops/qr/panel.h"

enum { SHORT_SUM = 128, MOST_HALVINGS = 24 };

typedef struct pivoted_plan {
    view a;
    block tau;
    int32_t *order, *slots; /* by final column */
    column_norms norms;
    block v; /* by local row, and then tau */
    block f; /* by local column, and then V^H v */
    block conjugates, owed, halves;
    election election;
    int64_t *finished_on; /* by process column */
    block tree;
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

/* A candidate's size is its norm, which is infinite if it has to be computed anew, and its index is its
 * column in the original. It carries its noise over its norm, and where it is kept until the end: in its
 * process's first unfinished column. */
enum { NOISE, SLOT, CARRIED };

static double carried(const pivoted_plan *p, int which) {
    return creal(dlai_block_get(p->election.entries, which, 0));
}

/* Also finds this process's own best column. */
static candidate elect(pivoted_plan *p, int64_t *nominee) {
    candidate mine = NO_CANDIDATE;
    for (int64_t j = p->norms.finished, count = axis_count(p->a.cols); j < count; j++) {
        candidate next = {dlai_comparable_norm(&p->norms, j), .index = p->norms.origins[j]};
        if (candidate_beats(next, mine)) {
            mine = next;
            *nominee = j;
        }
    }
    dlai_block_set(p->election.entries, NOISE, 0,
                   mine.index < 0 ? 0 : dlai_relative_noise(&p->norms, *nominee));
    dlai_block_set(p->election.entries, SLOT, 0, (double)axis_global(p->a.cols, p->norms.finished));
    return dlai_elect(&p->election, col_peers(p->a), mine);
}

/* Makes the local column `pivot` into reflector k, the panel's j-th. */
static void reflect_pivot(pivoted_plan *p, int64_t pivot, int64_t k, int64_t j) {
    block mine = view_local(p->a);
    int64_t front = p->norms.finished;
    block owed = adjoint_of_row(p, block_part(p->f, pivot, 0, 1, j));
    if (pivot != front) {
        dlai_block_swap(column_at(mine, pivot), column_at(mine, front));
        block_copy(block_part(p->f, front, 0, 1, j), block_part(p->f, pivot, 0, 1, j));
    }
    block column = block_cols(unfinished(p, k), 0, 1);
    dlai_norms_retire(&p->norms, pivot);
    dlai_block_gemm(-1, v_from(p, k, 0, j), owed, 1, column);
    dlai_panel_qr(p->tree, view_part(p->a, k, axis_global(p->a.cols, front), p->a.rows.length - k, 1),
                  block_part(p->v, mine.rows, j, 1, 1));
    block_copy(column, v_from(p, k, j, j + 1));
    if (axis_owns(p->a.rows, k))
        dlai_block_set(v_from(p, k, j, j + 1), 0, 0, 1);
}

static void share_reflector(pivoted_plan *p, candidate winner, int64_t k, int64_t j) {
    block message = block_cols(block_rows(p->v, axis_local(p->a.rows, k), p->v.rows), j, j + 1);
    replicate(col_peers(p->a), winner.rank, message);
    block_copy(block_rows(message, message.rows - 1, message.rows), block_rows(p->tau, k, k + 1));
    p->order[k] = (int32_t)winner.index;
    p->slots[k] = (int32_t)carried(p, SLOT);
}

/* Adds the column f = tau (A^H v - F V^H v) to F. The owner of row k finishes that row, and tells the others
 * the norms that remain. */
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
    sum_to(peers, owner, block_part(p->f, p->norms.finished, j, f.rows + j, 1));
    if (owner == p->a.rows.me) {
        block owed = block_rows(p->owed, 0, rest.cols);
        dlai_block_gemm(-1, f_of_unfinished(p, 0, j), overlaps, 1, f);
        dlai_block_gemm(1, f_of_unfinished(p, 0, j + 1),
                        adjoint_of_row(p, block_rows(v_from(p, k, 0, j + 1), 0, 1)), 0, owed);
        dlai_norms_finish_row(&p->norms, k, block_rows(rest, 0, 1), owed, pivot_noise);
    }
    replicate(peers, owner, f);
    dlai_norms_share(&p->norms, owner);
}

/* Returns where the panel ends: early, if a norm has to be computed anew. */
static int64_t factor_panel(pivoted_plan *p, int64_t start) {
    int64_t k = start;
    for (; k < min64(start + p->v.cols, p->tau.rows); k++) {
        int64_t nominee = 0;
        candidate winner = elect(p, &nominee);
        if (isinf(winner.size) && k > start)
            break;
        if (winner.rank == p->a.cols.me)
            reflect_pivot(p, nominee, k, k - start);
        share_reflector(p, winner, k, k - start);
        account_for_reflector(p, k, k - start, carried(p, NOISE));
    }
    return k;
}

/* The columns of a wide matrix that were never pivots follow those that were. */
static void list_leftovers(pivoted_plan *p) {
    axis cols = p->a.cols;
    int64_t next = p->tau.rows;
    for (int64_t k = 0; k < p->tau.rows; k++)
        p->finished_on[axis_owner(cols, p->slots[k])]++;
    for (int64_t slot = 0; slot < cols.length; slot++) {
        if (axis_local_on_owner(cols, slot) >= p->finished_on[axis_owner(cols, slot)]) {
            p->order[next] = axis_owns(cols, slot) ? p->norms.origins[axis_local(cols, slot)] : 0;
            p->slots[next++] = (int32_t)slot;
        }
    }
    sum_across(col_peers(p->a), block_of_indices(p->order + p->tau.rows, cols.length - p->tau.rows));
}

static void triangularize(pivoted_plan *p) {
    dlai_norms_start(&p->norms);
    for (int64_t start = 0, end; start < p->tau.rows; start = end) {
        dlai_norms_refresh(&p->norms, start, unfinished(p, start));
        end = factor_panel(p, start);
        dlai_block_gemm(-1, v_from(p, end, 0, end - start), block_adjoint(f_of_unfinished(p, 0, end - start)),
                        1, unfinished(p, end));
        dlai_report_columns(dlai_staged_task() ? NULL : "factor", p->a.rows.length, p->a.cols.length, end);
    }
    list_leftovers(p);
}

void dlai_geqp3(call *c, view original, block tau, int32_t *order, const headroom *room, deflation *rule) {
    RELEASE_ON_RETURN(c);
    relayout layout = relayout_of(c, original);
    view a = layout.working;
    int64_t cols = axis_count(a.cols);
    int64_t width = min64(diagonal_length(a), dlai_tuning.pivoted_qr_panel);
    pivoted_plan p = {a, tau, .norms = dlai_norms_plan(c, a, room, rule)};
    p.order = order;
    p.slots = dlai_call_scratch(c, a.cols.length, sizeof *p.slots);
    p.finished_on = dlai_call_zeros(c, a.cols.procs, sizeof *p.finished_on);
    p.halves = block_scratch(c, a.type, max64(cols, width), rule ? MOST_HALVINGS : 0);
    p.v = block_scratch(c, a.type, axis_count(a.rows) + 1, width);
    p.f = block_scratch(c, a.type, cols + width, width);
    p.conjugates = block_scratch(c, a.type, width, 1);
    p.owed = block_scratch(c, a.type, cols, 1);
    p.election = dlai_election_plan(c, DLA_F64, CARRIED);
    p.tree = dlai_panel_tree_scratch(c, a, 1);
    if (call_runs(c) && a.rows.me >= 0)
        triangularize(&p);
    if (call_runs(c) && rule)
        rule->noise = largest_of_all(c->comm, rule->noise);
    dlai_permute_rows(c, p.slots, false, view_transpose(a));
    dlai_relayout_store(c, layout);
}
