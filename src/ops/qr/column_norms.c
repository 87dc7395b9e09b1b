#include "ops/qr/column_norms.h"

#include "dist/move/messages.h"

column_norms dlai_norms_plan(call *c, view a, const headroom *room, deflation *rule) {
    int64_t cols = axis_count(a.cols);
    column_norms n = {a, room, rule, .origins = dlai_call_scratch(c, cols, sizeof(int32_t))};
    double **arrays[] = {&n.norms, &n.exact, &n.noise, &n.full_noise, &n.parts, &n.largest_parts};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = dlai_call_scratch(c, cols, sizeof(double));
    return n;
}

void dlai_norms_start(column_norms *n) {
    n->finished = 0;
    n->smallest_scale = INFINITY;
    for (int64_t j = 0; j < n->a.cols.length && n->room->needed; j++)
        n->smallest_scale = fmin(n->smallest_scale, n->room->scales[j]);
    for (int64_t j = 0; j < axis_count(n->a.cols); j++) {
        n->origins[j] = (int32_t)axis_global(n->a.cols, j);
        n->norms[j] = INFINITY;
        n->noise[j] = 0;
    }
}

static double scale_of(const column_norms *n, int64_t col) {
    return n->room->needed ? n->room->scales[n->origins[col]] : 1;
}

double dlai_comparable_norm(const column_norms *n, int64_t col) {
    return n->room->needed ? n->norms[col] * (n->smallest_scale / scale_of(n, col)) : n->norms[col];
}

double dlai_relative_noise(const column_norms *n, int64_t col) {
    return n->norms[col] > 0 ? n->noise[col] / n->norms[col] : 0;
}

/* Lowers the column's noise to what the rows from that step on can hold, and compares. */
static bool is_noise(column_norms *n, int64_t step, int64_t col) {
    if (step < diagonal_length(n->a))
        n->noise[col] = fmin(n->noise[col], fmin(n->rule->ceilings[step] * scale_of(n, col),
                                                 n->rule->shares[step] * n->full_noise[col]));
    return n->norms[col] <= n->rule->tolerance * n->noise[col];
}

static void deflate(column_norms *n, int64_t step, block rest) {
    for (int64_t j = 0, col = n->finished; j < rest.cols; j++, col++) {
        if (step == 0)
            n->noise[col] = n->full_noise[col] = n->norms[col];
        if (n->noise[col] == 0 || !is_noise(n, step, col))
            continue;
        n->rule->noise = fmax(n->rule->noise, n->noise[col] / scale_of(n, col));
        dlai_block_fill(column_at(rest, j), 0);
        n->norms[col] = n->noise[col] = 0;
    }
}

void dlai_combine_norms(comm peers, double *norms, double *spare, int64_t count) {
    double *largest = spare;
    for (int64_t j = 0; j < count; j++)
        largest[j] = norms[j];
    max_across(peers, block_of_doubles(largest, count));
    for (int64_t j = 0; j < count; j++) {
        double share = norms[j] > 0 ? norms[j] / largest[j] : 0;
        norms[j] = share * share;
    }
    sum_across(peers, block_of_doubles(norms, count));
    for (int64_t j = 0; j < count; j++)
        norms[j] = largest[j] * sqrt(norms[j]);
}

void dlai_norms_refresh(column_norms *n, int64_t step, block rest) {
    double *norms = n->norms + n->finished;
    for (int64_t j = 0; j < rest.cols; j++)
        n->parts[j] = isinf(norms[j]) ? dlai_block_nrm2(column_at(rest, j)) : 0;
    dlai_combine_norms(row_peers(n->a), n->parts, n->largest_parts, rest.cols);
    for (int64_t j = 0; j < rest.cols; j++)
        if (isinf(norms[j]))
            norms[j] = n->exact[n->finished + j] = n->parts[j];
    if (n->rule)
        deflate(n, step, rest);
}

void dlai_norms_retire(column_norms *n, int64_t pivot) {
    int64_t front = n->finished++;
    n->norms[pivot] = n->norms[front];
    n->exact[pivot] = n->exact[front];
    n->noise[pivot] = n->noise[front];
    n->full_noise[pivot] = n->full_noise[front];
    n->origins[pivot] = n->origins[front];
}

/* A column that may have become noise is left for the next refresh. */
void dlai_norms_finish_row(column_norms *n, int64_t step, block row, block owed, double pivot_noise) {
    dlai_block_downdate_norms(row, owed, n->norms + n->finished, n->exact + n->finished);
    for (int64_t j = 0, col = n->finished; j < row.cols && n->rule; j++, col++) {
        if (n->norms[col] == 0)
            continue;
        double inherited = cabs(dlai_block_get(row, 0, j)) * pivot_noise;
        n->noise[col] = fmax(n->noise[col], inherited);
        n->full_noise[col] = fmax(n->full_noise[col], inherited / n->rule->shares[step]);
        if (is_noise(n, step + 1, col))
            n->norms[col] = INFINITY;
    }
}

void dlai_norms_share(column_norms *n, int owner) {
    double *const arrays[] = {n->norms, n->noise, n->full_noise};
    for (int i = 0; i < (n->rule ? 3 : 1); i++)
        replicate(row_peers(n->a), owner,
                  block_of_doubles(arrays[i] + n->finished, axis_count(n->a.cols) - n->finished));
}
