/* What each part does alone. */
#include "ops/band/factors.h"

static bool is_inner(const band *shape) {
    return shape->part > 0 && shape->part < shape->parts - 1;
}

/* Returns the height of the factors. */
static int64_t choose_method(band_factors *f) {
    band_elimination *e = &f->part.elimination;
    if (f->definite) {
        e->method = e->lower != 1         ? BAND_DEFINITE
                    : f->shape.parts == 1 ? TRIDIAGONAL_DEFINITE
                                          : TRIDIAGONAL_DEFINITE_PART;
        return e->lower == 1 ? PTTRF_HEIGHT : e->lower + 1;
    }
    bool is_tridiagonal = e->lower == 1 && e->upper == 1 && !is_inner(&f->shape);
    e->method = is_tridiagonal ? TRIDIAGONAL_PIVOTED : BAND_PIVOTED;
    return is_tridiagonal ? GTTRF_HEIGHT : 2 * e->lower + e->upper + 1;
}

void dlai_band_plan_part(call *c, const dla_matrix *handle, band_factors *f) {
    const band *shape = &f->shape;
    band_part *p = &f->part;
    band_elimination *e = &p->elimination;
    int64_t width = separator_width(f);
    span cols = band_span(shape, shape->part, (cut){shape->n, f->after, -f->before});
    span rows = f->definite ? cols : band_rows(shape);
    p->backwards = shape->part > 0 && !is_inner(shape);
    p->first_row = p->backwards ? rows.end - 1 : rows.start;
    p->first_col = p->backwards ? cols.end - 1 : cols.start;
    *e = (band_elimination){.rows = span_length(rows), .cols = span_length(cols)};
    e->lower = f->definite || is_inner(shape) ? width : p->backwards ? f->after : f->before;
    e->upper = width - e->lower;
    e->balanced_from = is_inner(shape) ? 0 : max64(0, e->cols - 1);
    e->factors = band_kept_block(c, handle, choose_method(f), e->rows);
    e->steps = dlai_band_keep(c, handle, f->definite ? 0 : e->rows, type_size(e->factors.type));
    p->tail_start = max64(0, e->cols - width);
    p->tail = band_kept_block(c, handle, e->rows - p->tail_start, shape->parts > 1 ? width : 0);
    p->spike = band_kept_block(c, handle, e->rows, is_inner(shape) ? width : 0);
    int64_t remaining = p->tail.cols + p->spike.cols;
    p->remainder = band_kept_block(c, handle, f->definite ? remaining : e->rows - e->cols, remaining);
}

static int64_t direction_of(const band_part *p) {
    return p->backwards ? -1 : 1;
}

/* The matrix as the elimination sees it. The definite kernels read the lower triangle. */
static band_source source_of(const band_factors *f, const band *a) {
    const band_part *p = &f->part;
    block first = {0};
    band_holds(a, p->first_row, p->first_col, &first);
    int64_t down = direction_of(p);
    int64_t across = down * (a->stored.ld - 1);
    bool mirrored = f->definite && p->backwards == (f->triangle == DLA_LOWER);
    first.conjugated = mirrored;
    return (band_source){first, mirrored ? across : down, mirrored ? down : across};
}

/* Zero if another part holds it. */
static dla_scalar own_entry(const band_factors *f, const band *a, int64_t row, int64_t col) {
    bool mirrored = f->definite && (f->triangle == DLA_LOWER ? row < col : row > col);
    block entry;
    if (!band_holds(a, mirrored ? col : row, mirrored ? row : col, &entry))
        return 0;
    dla_scalar value = dlai_block_get(entry, 0, 0);
    return mirrored ? conj(value) : f->definite && row == col ? creal(value) : value;
}

static int64_t remainder_col(const band_factors *f, int64_t j) {
    bool is_later = !f->part.backwards && j < f->part.tail.cols;
    return separator_start(f, f->shape.part + is_later) + j % separator_width(f);
}

/* `columns` becomes L^-1 times the remainder's columns from `col` on. Its rows begin at `first`. */
static void carry_along(const band_factors *f, const band *a, int64_t first, int64_t col, block columns) {
    const band_part *p = &f->part;
    dlai_block_fill(columns, 0);
    for (int64_t j = 0; j < columns.cols; j++) {
        for (int64_t i = 0; i < min64(columns.rows, 2 * separator_width(f)); i++) {
            int64_t row = p->first_row + direction_of(p) * (first + i);
            dlai_block_set(columns, i, j, own_entry(f, a, row, remainder_col(f, col + j)));
        }
    }
    dlai_block_band_solve_lower(&p->elimination, first, columns);
}

/* Returns the first doubtful pivot, or -1. */
static int64_t eliminate(const band_factors *f, const band *a) {
    const band_part *p = &f->part;
    int64_t per_multiplier = (f->definite ? 1 : 2) * separator_width(f) + 1;
    count_flops(a->stored.type,
                (double)(p->elimination.cols * p->elimination.lower) * (double)per_multiplier);
    int64_t doubtful = dlai_block_band_factor(&p->elimination, source_of(f, a));
    if (doubtful < 0 || !f->definite) {
        carry_along(f, a, p->tail_start, 0, p->tail);
        carry_along(f, a, 0, p->tail.cols, p->spike);
    }
    return doubtful;
}

/* LAPACK multiplies by each pivot's reciprocal, or divides by a formula that may overflow. */
static bool has_unsafe_pivot(const band_part *p, int64_t doubtful) {
    for (int64_t j = doubtful; doubtful >= 0 && j < p->elimination.cols; j++) {
        dla_scalar pivot = dlai_block_band_pivot(&p->elimination, j);
        if (pivot != 0 && !has_safe_reciprocal(p->elimination.factors.type, pivot))
            return true;
    }
    return false;
}

bool dlai_band_has_grown(block entries, double largest, int64_t width) {

    double allowed = fmin((double)(16 + width) * largest, type_largest(entries.type));
    return dlai_block_find_outlier(entries, 0, 0, allowed) < entries.cols;
}

/* Under partial pivoting U can grow exponentially with the bandwidth, and a spike with its length. */
static bool part_has_grown(const band_part *p, block original) {
    const band_elimination *e = &p->elimination;
    int64_t width = e->lower + e->upper;
    bool u_can_grow = e->lower > 1 && width > HARMLESS_WIDTH;
    if (!u_can_grow && block_is_empty(p->spike))
        return false;
    double largest = dlai_block_largest_part(original);
    return dlai_band_has_grown(p->spike, largest, width) ||
           (u_can_grow &&
            (dlai_band_has_grown(block_part(e->factors, 0, 0, width + 1, e->cols), largest, 4 * width) ||
             dlai_band_has_grown(p->tail, largest, 4 * width)));
}

/* A sample of the matrix's columns mostly spares a pass over them all. */
static bool needs_reflectors(const band_part *p, const band *a) {
    enum { STRIDE = 64 };
    block sample = a->stored;
    sample.cols = ceil_div(sample.cols, STRIDE);
    sample.ld *= STRIDE;
    return part_has_grown(p, sample) && part_has_grown(p, a->stored);
}

/* The rows of the tail and the spike that belong to U. */
static block upper_tail(const band_part *p) {
    return block_rows(p->tail, 0, p->elimination.cols - p->tail_start);
}

static block upper_spike(const band_part *p) {
    return block_rows(p->spike, 0, p->elimination.cols);
}

/* border -= [tail spike]^H x, where x holds the rows from `first` on. */
static void subtract_from_border(const band_part *p, int64_t first, block x, block border) {
    int64_t count = p->elimination.cols;
    dlai_block_gemm(-1, block_adjoint(upper_tail(p)), block_rows(x, p->tail_start - first, count - first), 1,
                    block_rows(border, 0, p->tail.cols));
    dlai_block_gemm(-1, block_adjoint(block_rows(p->spike, first, count)), block_rows(x, 0, count - first), 1,
                    block_rows(border, p->tail.cols, p->remainder.cols));
}

static void form_remainder(const band_factors *f, const band *a) {
    const band_part *p = &f->part;
    block by_tail = block_cols(p->remainder, 0, p->tail.cols);
    block by_spike = block_cols(p->remainder, p->tail.cols, p->remainder.cols);
    if (!f->definite) {
        block_copy(block_rows(p->tail, p->tail.rows - by_tail.rows, p->tail.rows), by_tail);
        block_copy(block_rows(p->spike, p->elimination.cols, p->spike.rows), by_spike);
        return;
    }
    for (int64_t j = 0; j < p->remainder.cols; j++)
        for (int64_t i = 0; i < p->remainder.rows; i++)
            dlai_block_set(p->remainder, i, j, own_entry(f, a, remainder_col(f, i), remainder_col(f, j)));
    subtract_from_border(p, p->tail_start, p->tail, by_tail);
    subtract_from_border(p, 0, p->spike, by_spike);
}

void dlai_band_factor_part(band_factors *f, const band *a, bad_pivots *bad) {
    band_part *p = &f->part;
    if (p->elimination.cols == 0)
        return;
    int64_t doubtful = eliminate(f, a);
    if (!f->definite && has_unsafe_pivot(p, doubtful)) {
        p->elimination.method = BAND_DIVIDING;
        doubtful = eliminate(f, a);
    }
    if (!f->definite && needs_reflectors(p, a)) {
        p->elimination.method = BAND_REFLECTED;
        doubtful = eliminate(f, a);
    }
    if (f->definite && doubtful >= 0) {
        bad->vanishing = p->first_col + direction_of(p) * doubtful;
        return;
    }
    for (int64_t j = doubtful; doubtful >= 0 && j < p->elimination.cols; j++)
        note_pivot(bad, p->first_col + direction_of(p) * j, dlai_block_band_pivot(&p->elimination, j));
    form_remainder(f, a);
}

/* The rows of x that stand for the remainder's equations, or for the separator that this part owns. */
static block shared_rows(const band_factors *f, space in, block x) {
    const band_part *p = &f->part;
    int64_t count = in == EQUATIONS ? p->remainder.rows : p->backwards ? 0 : p->tail.cols;
    return block_rows(x, p->elimination.cols, p->elimination.cols + count);
}

static void turn_round(const band_part *p, space in, block x) {
    if (p->backwards)
        dlai_block_reverse_rows(
            block_rows(x, 0, in == EQUATIONS ? p->elimination.rows : p->elimination.cols));
}

void dlai_band_part_up(const band_factors *f, space up, block x, block border) {
    const band_part *p = &f->part;
    turn_round(p, up, x);
    if (up == EQUATIONS || f->definite)
        dlai_block_band_solve_lower(&p->elimination, 0, x);
    else
        dlai_block_band_solve(&p->elimination, BAND_U_ADJOINT, x);
    block shared = shared_rows(f, up, x);
    dlai_block_fill(border, 0);
    block_copy(shared, block_rows(border, 0, shared.rows));
    if (up == UNKNOWNS)
        subtract_from_border(p, 0, x, border);
}

void dlai_band_part_down(const band_factors *f, space down, block x, block border) {
    const band_part *p = &f->part;
    block shared = shared_rows(f, down, x);
    block_copy(block_rows(border, 0, shared.rows), shared);
    if (down == UNKNOWNS) {
        dlai_block_gemm(-1, upper_tail(p), block_rows(border, 0, p->tail.cols), 1,
                        block_rows(x, p->tail_start, p->elimination.cols));
        dlai_block_gemm(-1, upper_spike(p), block_rows(border, p->tail.cols, p->remainder.cols), 1,
                        block_rows(x, 0, p->elimination.cols));
    }
    dlai_block_band_solve(&p->elimination, down == UNKNOWNS ? BAND_U : BAND_L_ADJOINT, x);
    turn_round(p, down, x);
}
