/* Changing and reusing factors, and packed storage. The peer is dla itself, factoring the dense matrix. */
#include "bench.h"

#include <stdlib.h>

enum { UPDATE, DOWNDATE, APPEND, REMOVE_FIRST, REMOVE_MIDDLE };

/* Of a matrix that is definite, whichever rows and columns it has. The context is the first that is left out.
 */
static int fill_definite(void *context, int64_t top, int64_t col, int64_t rows, int64_t cols, void *block,
                         int64_t ld) {
    const int64_t gap = context ? *(const int64_t *)context : INT64_MAX;
    for (int64_t j = col; j < col + cols; j++)
        for (int64_t i = top; i < top + rows; i++)
            ((double *)block)[i - top + (j - col) * ld] =
                (i == j ? 3 : 1) / (1 + (double)llabs(i + (i >= gap) - j - (j >= gap)));
    return 0;
}

static dla_matrix *definite(trial *t, int64_t n, const int64_t *gap) {
    dla_matrix *a = trial_matrix(t, n, n, 0);
    must(dla_matrix_fill(a, fill_definite, (void *)gap));
    return a;
}

static void factor(trial *t) {
    must(dla_factor(t->a, DLA_CHOLESKY, NULL, &t->factors));
}

static double residual_for(trial *t, const dla_matrix *a) {
    dla_matrix *x = trial_matrix(t, dla_matrix_rows(a), 1, 2);
    must(dla_solve(t->factors, DLA_NO_TRANS, x, x));
    return solve_residual(DLA_NO_TRANS, a, x, trial_matrix(t, dla_matrix_rows(a), 1, 2));
}

static dla_matrix *changed(trial *t) {
    int how = t->row->variant;
    int64_t gap = how == REMOVE_FIRST ? 0 : t->n / 2;
    dla_matrix *a = definite(t,
                             t->n + (how == APPEND  ? t->k
                                     : how > APPEND ? -1
                                                    : 0),
                             how > APPEND ? &gap : NULL);
    if (how < APPEND)
        must(dla_gemm(DLA_NO_TRANS, DLA_TRANS, how == UPDATE ? 1 : -1, t->b, t->b, 1, a));
    return a;
}

static void prepare_change(trial *t) {
    t->b = trial_matrix(t, t->n, t->k, 1);
    must(dla_scale(1 / (double)t->n, t->b));
    t->c = changed(t);
    t->a = t->is_peer ? changed(t) : definite(t, t->n, NULL);
    if (t->row->variant == APPEND) {
        must(dla_matrix_view(t->c, 0, t->n, t->n + t->k, t->k, &t->b));
        trial_adopt(t, t->b);
    }
    if (!t->is_peer)
        factor(t);
}

static void change(trial *t) {
    int how = t->row->variant;
    must(how == UPDATE     ? dla_cholesky_update(t->factors, t->b)
         : how == DOWNDATE ? dla_cholesky_downdate(t->factors, t->b)
         : how == APPEND   ? dla_cholesky_append(t->factors, t->b)
                           : dla_cholesky_remove(t->factors, how == REMOVE_FIRST ? 0 : t->n / 2, 1));
}

static double check_change(trial *t) {
    return residual_for(t, t->c);
}

static double cholesky_flops(const trial *t) {
    return (double)t->n * (double)t->n * (double)t->n / 3;
}

static void prepare_packed(trial *t) {
    if (t->is_peer) {
        t->a = definite(t, t->n, NULL);
        return;
    }
    must(dla_matrix_create_packed(t->grid, DLA_F64, t->n, DLA_STRUCTURE_SYMMETRIC, DLA_LOWER, NULL, &t->a));
    must(dla_matrix_fill(trial_adopt(t, t->a), fill_definite, NULL));
}

static double check_packed(trial *t) {
    return residual_for(t, definite(t, t->n, NULL));
}

/* The factors are those of a matrix that differs by a few percent in norm. */
static void prepare_nearby(trial *t) {
    t->a = definite(t, t->n, NULL);
    t->b = trial_matrix(t, t->n, t->k, 2);
    must(dla_add(DLA_NO_TRANS, 1e-3, t->c = trial_matrix(t, t->n, t->n, 1), 1, t->a));
    must(dla_matrix_fill(t->c, fill_definite, NULL));
    must(dla_factor(t->c, DLA_LU, NULL, &t->factors));
}

static void solve(trial *t) {
    dla_linsolve_options options = {.factors = t->is_peer ? NULL : t->factors,
                                    .no_estimates = t->row->variant};
    must(dla_linsolve(t->a, t->b, t->b, &options, NULL));
}

static void iterate(trial *t) {
    must(dla_gmres(t->a, t->b, t->b, &(dla_iterative_options){t->factors, .tolerance = 1e-12}, NULL));
}

static double check_solution(trial *t) {
    return solve_residual(DLA_NO_TRANS, t->a, t->b, trial_matrix(t, t->n, t->k, 2));
}

#define CHANGE(how, rank)                                                                                    \
    "factoring again", DLA_F64, .n = 4000, .k = (rank), .variant = (how), .peer_has_no_layout = true,        \
                                .prepare = prepare_change, .run = change, .run_peer = factor,                \
                                .residual = check_change
#define NEARBY(how, columns)                                                                                 \
    "dla_linsolve afresh", DLA_F64, .n = 4000, .k = (columns), .peer_has_no_layout = true,                   \
                                    .prepare = prepare_nearby, .run = (how), .run_peer = solve,              \
                                    .residual = check_solution

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"cholesky-update", CHANGE(UPDATE, 1)},
        {"cholesky-update-32", CHANGE(UPDATE, 32)},
        {"cholesky-downdate", CHANGE(DOWNDATE, 1)},
        {"cholesky-append", CHANGE(APPEND, 1)},
        {"cholesky-remove", CHANGE(REMOVE_FIRST, 1)},
        {"cholesky-remove-middle", CHANGE(REMOVE_MIDDLE, 1)},
        {"cholesky-packed", "dense storage", DLA_F64, .n = 8000, .peer_has_no_layout = true,
         .flops = cholesky_flops, .prepare = prepare_packed, .run = factor, .run_peer = factor,
         .residual = check_packed},
        {"solve-nearby", NEARBY(solve, 1)},
        {"solve-nearby-bare", NEARBY(solve, 1), .variant = 1},
        {"gmres", NEARBY(iterate, 1), .variant = 1},
        {"gmres-32", NEARBY(iterate, 32), .variant = 1},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
