#include "ops/condensed/working.h"

#include "ops/blas/blas.h"
#include "ops/condensed/spectrum.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"

static bool fail_overflow(call *c) {
    return dlai_fail(&c->failure, DLA_ERR_RANGE, "the spectrum overflows; scale the matrix down");
}

static int exponent_for(dla_type type, double largest) {
    int limit = type_is_single(type) ? 120 : 1000; /* the factor must be a normal number */
    return largest > 0 ? (int)max64(-limit, ilogb(largest) - working_exponent(type)) : 0;
}

int dlai_scale_band(block lower) {
    dlai_block_make_real(block_rows(lower, 0, 1));
    int exponent = exponent_for(lower.type, dlai_block_largest_part(lower));
    dlai_block_scale(ldexp(1, -exponent), lower);
    return exponent;
}

bool dlai_copy_scaled(call *c, bool hermitian, view from, view to, int *exponent) {
    region part = hermitian ? region_triangle(true) : region_all();
    dlai_add(c, part, 1, from, 0, to);
    if (hermitian)
        dlai_make_diagonal_real(c, to);
    if (call_prepares(c))
        return true;
    double largest = dlai_largest_part(c, part, to);
    if (!isfinite(largest))
        return fail_overflow(c);
    *exponent = exponent_for(to.type, largest);
    dlai_region_scale(part, ldexp(1, -*exponent), to);
    return true;
}

bool dlai_unscale(call *c, int exponent, int64_t count, double *values) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = ldexp(values[i], exponent);
        if (!isfinite(values[i]))
            return fail_overflow(c);
    }
    return true;
}

/* The first few entries nearly always tell. */
static bool is_small(block column) {
    double limit = ldexp(GRADING, working_exponent(column.type));
    return dlai_block_largest_part(block_rows(column, 0, min64(4, column.rows))) < limit &&
           dlai_block_largest_part(column) < limit;
}

bool dlai_has_small_line(bool hermitian, block a) {
    for (int64_t i = 0; i < max64(a.rows, a.cols); i++) {
        bool col = i < a.cols && is_small(block_rows(column_at(a, i), hermitian ? i : 0, a.rows));
        bool row = i < a.rows && (col || !hermitian) &&
                   is_small(block_rows(column_at(block_transpose(a), i), 0, hermitian ? i : a.cols));
        if (hermitian ? col && row : col || row)
            return true;
    }
    return false;
}
