/* Giving the caller factors of A itself. The scales are powers of two, so they come out of the factors of
 * R A C exactly, unless that would leave the range. */
#include "ops/linsolve/system.h"

#include "ops/shared/diagonal.h"
#include "ops/shared/order.h"

static span exponents_of(const double *scales, int64_t n) {
    span ends = {scales ? INT32_MAX : 0, scales ? INT32_MIN : 0};
    for (int64_t i = 0; i < n && scales; i++)
        ends = (span){min64(ends.start, ilogb(scales[i])), max64(ends.end, ilogb(scales[i]))};
    return ends;
}

/* Reflectors mix the rows, and band factors are in no order of A's. */
static bool can_unscale(const linear_system *s, const dla_factors *f) {
    if (!storage_of(s->matrix)->factors_in_place || (method_is_qr(f->kind) && s->scales.rows))
        return false;
    span rows = exponents_of(s->scales.rows, f->rank), cols = exponents_of(s->scales.cols, f->rank);
    int64_t room = ilogb(type_largest(f->matrix.view.type));
    return span_length(rows) <= room / 2 &&
           max64(-rows.start, rows.end) + max64(-cols.start, cols.end) <= 3 * room / 4;
}

static void weigh_region(const dla_matrix *a, region r, weighting w) {
    for (local_part p = {0}; matrix_next_part(a, &p);) {
        for (int64_t j = p.cols.start; j < p.cols.end; j++) {
            span rows = span_overlap(region_rows(r, p.rows.end, (span){j, j + 1}), p.rows);
            if (span_length(rows) <= 0)
                continue;
            block entries =
                block_part(p.entries, rows.start - p.rows.start, j - p.cols.start, span_length(rows), 1);
            dlai_block_weigh(entries,
                             (weighting){w.rows ? w.rows + rows.start : NULL, w.cols ? w.cols + j : NULL},
                             false, entries);
        }
    }
}

/* With R in the pivots' order, a unit triangle L becomes R^-1 L R, and what it multiplies takes the rest. */
static void unscale(dla_factors *f, const double *r, const double *r_inverse, const double *c_inverse) {
    const dla_matrix *a = &f->matrix;
    bool lower = f->options.triangle == DLA_LOWER;
    if (method_is_cholesky(f->kind)) {
        weigh_region(a, region_triangle(lower),
                     lower ? (weighting){r_inverse, NULL} : (weighting){NULL, r_inverse});
    } else if (method_is_ldl(f->kind)) {
        weigh_region(a, region_strict(lower), (weighting){r_inverse, r});
        block entries;
        for (span run = {0}; dlai_next_diagonal_run(a->view, &run, &entries);)
            for (int64_t i = run.start; i < run.end; i++)
                dlai_block_scale(r_inverse[i] * r_inverse[i],
                                 block_rows(entries, i - run.start, i - run.start + 1));
        for (int64_t i = 0; i + 1 < f->rank; i++)
            dlai_block_scale(r_inverse[i] * r_inverse[i + 1],
                             block_rows(f->scalars, i + !lower, i + !lower + 1));
    } else {
        if (f->kind == DLA_LU)
            weigh_region(a, region_strict(true), (weighting){r_inverse, r});
        weigh_region(a, region_triangle(f->kind == DLA_TRIANGULAR && lower),
                     (weighting){r_inverse, c_inverse});
    }
}

static void unscale_kept(const linear_system *s) {
    RELEASE_ON_RETURN(s->c);
    dla_factors *f = s->kept;
    int64_t n = f->rank;
    double *r = dlai_call_scratch(s->c, 3 * n, sizeof *r);
    int32_t *order = dlai_call_scratch(s->c, n, sizeof *order);
    if (!dlai_call_agree(s->c))
        return;
    bool swaps = f->kind == DLA_LU || method_is_ldl(f->kind);
    order_after_swaps(f->kind == DLA_LU || f->options.triangle == DLA_LOWER, n, swaps ? n : 0, f->pivots,
                      order);
    for (int64_t i = 0; i < n; i++) {
        r[i] = s->scales.rows ? s->scales.rows[f->kind == DLA_CHOLESKY_PIVOTED ? f->pivots[i] : order[i]] : 1;
        r[n + i] = 1 / r[i];
        r[2 * n + i] = s->scales.cols ? 1 / s->scales.cols[i] : 1;
    }
    unscale(f, r, r + n, r + 2 * n);
}

/* As dla_factor() would make them. If it would fail for the matrix's sake, there are none. */
static void factor_again(linear_system *s) {
    dla_method method = s->kept->kind;
    dla_factors_destroy(s->kept);
    linear_system plain = *s;
    plain.scales = (weighting){0};
    plain.checkpoints = NULL;
    s->kept = dlai_factor_scaled(&plain, method, s->a.type, NULL);
    dla_status status = s->c->failure.status;
    if (status == DLA_ERR_SINGULAR || status == DLA_ERR_NOT_DEFINITE || status == DLA_ERR_RANGE)
        call_forget_failure(s->c);
}

void dlai_give_factors(linear_system *s) {
    bool had_solved = call_ok(s->c);
    if (had_solved && s->kept && (s->scales.rows || s->scales.cols)) {
        if (can_unscale(s, s->kept))
            unscale_kept(s);
        else
            factor_again(s);
    }
    s->solved = s->solved && had_solved == call_ok(s->c);
    if (s->kept)
        dlai_factors_guard(s->kept);
}
