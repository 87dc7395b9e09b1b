/* What factors consist of: their properties, their permutation and the factors themselves as matrices. */
#include "dist/handles/factors.h"
#include "dist/handles/operands.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/order.h"

dla_method dla_factors_method(const dla_factors *factors) {
    return factors_are_valid(factors) ? factors->kind : 0;
}

dla_triangle dla_factors_triangle(const dla_factors *factors) {
    return factors_are_valid(factors) ? factors->options.triangle : 0;
}

const dla_matrix *dla_factors_matrix(const dla_factors *factors) {
    return factors_are_valid(factors) ? &factors->matrix : NULL;
}

int64_t dla_factors_rank(const dla_factors *factors) {
    return factors_are_valid(factors) ? factors->rank : -1;
}

/* An upper LDL takes its steps from the last index back. */
static void apply_swaps(const dla_factors *f, int64_t *order) {
    int64_t steps = diagonal_length(f->matrix.view);
    bool lower = f->kind == DLA_LU || f->options.triangle == DLA_LOWER;
    for (int64_t step = 0; step < steps; step++) {
        int64_t i = position_of_step(lower, steps, step);
        int64_t partner = swap_partner(f->pivots[i]);
        int64_t held = order[i];
        order[i] = order[partner];
        order[partner] = held;
    }
}

dla_status dla_factors_permutation(const dla_factors *factors, int64_t *order) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (!dlai_check_matrix(&c, "factors", dlai_factors_operand(factors)))
        return dlai_call_end(&c);
    view a = factors->matrix.view;
    int64_t count = method_is_qr(factors->kind) ? a.cols.length : a.rows.length;
    if (count > 0 && dlai_check_pointer(&c, "order", order)) {
        for (int64_t i = 0; i < count; i++)
            order[i] = method_reveals_rank(factors->kind) ? factors->pivots[i] : i;
        if (factors->kind == DLA_LU || method_is_ldl(factors->kind))
            apply_swaps(factors, order);
    }
    return dlai_call_end(&c);
}

/* A factor is a region of a view, with or without ones on the diagonal, and zeros elsewhere. */
typedef struct recipe {
    view source;
    region taken;
    bool unit;
} recipe;

static recipe triangle_of(view source, bool lower, bool unit) {
    return (recipe){source, unit ? region_strict(lower) : region_triangle(lower), unit};
}

static recipe identity_like(view a) {
    int64_t n = diagonal_length(a);
    return (recipe){view_part(a, 0, 0, n, n), {REGION_LOWER, n}, true};
}

static recipe recipe_for(const dla_factors *f, dla_part part) {
    view a = f->matrix.view;
    bool left = part == DLA_PART_LEFT;
    bool lower = f->options.triangle == DLA_LOWER;
    if (part == DLA_PART_MIDDLE || (f->kind == DLA_TRIANGULAR && left != lower))
        return identity_like(a);
    if (f->kind == DLA_LQ)
        return triangle_of(view_cols(a, 0, diagonal_length(a)), true, false);
    if (method_is_ldl(f->kind))
        return triangle_of(left ? a : view_op(f->kind == DLA_LDLH ? DLA_CONJ_TRANS : DLA_TRANS, a),
                           left == lower, true);
    if (f->kind != DLA_LU && !method_is_qr(f->kind))
        return triangle_of(left == lower ? a : view_adjoint(a), left, false);
    return triangle_of(left ? view_cols(a, 0, diagonal_length(a)) : view_rows(a, 0, diagonal_length(a)), left,
                       left);
}

static void set_if_held(view v, int64_t row, int64_t col, dla_scalar value) {
    block entry;
    if (view_holds(v, row, col, &entry))
        dlai_block_set(entry, 0, 0, value);
}

/* `d` lies as the factors do. */
static void write_block_diagonal(const dla_factors *f, view d) {
    bool lower = f->options.triangle == DLA_LOWER;
    for (int64_t i = 0; i < d.rows.length; i++) {
        block entry;
        if (view_holds(f->matrix.view, i, i, &entry))
            set_if_held(d, i, i, dlai_block_get(entry, 0, 0));
    }
    for (int64_t i = 0; i < d.rows.length; i++) {
        if (f->pivots[i] >= 0)
            continue;
        dla_scalar stored = dlai_block_get(f->scalars, i + !lower, 0);
        set_if_held(d, i + lower, i + !lower, stored);
        set_if_held(d, i + !lower, i + lower, f->kind == DLA_LDLH ? conj(stored) : stored);
        i++;
    }
}

static void finish_part(const dla_factors *f, dla_part part, bool unit, view made) {
    if (unit)
        dlai_fill_diagonal(made, 1);
    if (part == DLA_PART_MIDDLE && method_is_ldl(f->kind))
        write_block_diagonal(f, made);
    if (part != DLA_PART_MIDDLE && f->kind == DLA_CHOLESKY_PIVOTED) /* LAPACK leaves the remainder there */
        dlai_block_fill(view_local(view_spans(made, (span){f->rank, made.rows.length},
                                              (span){f->rank, made.cols.length})),
                        0);
}

dla_status dla_factors_part(const dla_factors *factors, dla_part part, dla_matrix **factor) {
    call c;
    dla_matrix *made = NULL;
    recipe how = {0};

    if (BEGIN_WITH(&c, {"factors", dlai_factors_operand(factors)}) && dlai_check_not_stale(&c, factors) &&
        dlai_check_choice(&c, "part", (int)part, DLA_PART_LEFT, DLA_PART_RIGHT) &&
        dlai_check_pointer(&c, "factor", factor)) {
        if (method_reflects(factors->kind) &&
            part == (factors->kind == DLA_LQ ? DLA_PART_RIGHT : DLA_PART_LEFT))
            REFUSE(&c, "Q is not stored as a matrix; the calls of dla/qr.h form it or apply it");
        how = recipe_for(factors, part);
        made = dlai_call_allocate(&c, 1, sizeof *made);
        dlai_matrix_allocate(
            &c, made, view_part(factors->matrix.view, 0, 0, how.source.rows.length, how.source.cols.length));
    }
    while (dlai_next_pass(&c))
        dlai_add(&c, how.taken, 1, how.source, 0, made->view);
    if (call_ok(&c))
        finish_part(factors, part, how.unit, made->view);
    return dlai_matrix_deliver(&c, made, factor);
}
