/* The block diagonal D: its blocks, their inverses, its determinant and its inertia. */
#include "dist/handles/operands.h"
#include "ops/ldl/ldl.h"
#include "ops/shared/diagonal.h"

pivot_block dlai_pivot_pair(dla_scalar first, dla_scalar below, dla_scalar second, bool hermitian) {
    return (pivot_block){2, {{first, hermitian ? conj(below) : below}, {below, second}}};
}

pivot_block dlai_pivot_at(const dla_factors *f, block diagonal, int64_t index) {
    dla_scalar first = dlai_block_get(diagonal, index, 0);
    if (f->pivots[index] >= 0)
        return (pivot_block){1, {{first}}};
    dla_scalar stored = dlai_block_get(f->scalars, factors_are_lower(f) ? index : index + 1, 0);
    dla_scalar below = ldl_conjugates(f) && !factors_are_lower(f) ? conj(stored) : stored;
    return dlai_pivot_pair(first, below, dlai_block_get(diagonal, index + 1, 0), ldl_conjugates(f));
}

/* Divides the block by the size of its dominant entry, which it returns. */
static double normalize(pivot_block *d) {
    dla_scalar dominant = d->entries[d->order - 1][0];
    double size = fmax(fabs(creal(dominant)), fabs(cimag(dominant)));
    for (int i = 0; i < d->order && size > 0; i++)
        for (int j = 0; j < d->order; j++)
            d->entries[i][j] /= size;
    return size;
}

static dla_scalar determinant_of(pivot_block d) {
    return d.order == 1 ? d.entries[0][0]
                        : d.entries[0][0] * d.entries[1][1] - d.entries[0][1] * d.entries[1][0];
}

pivot_inverse dlai_pivot_invert(dla_type type, pivot_block d) {
    enum { MARGIN = 64 }; /* exceeds the inverse of any normalized block */
    double size = normalize(&d);
    if (size == 0)
        return (pivot_inverse){.divisor = 1};
    bool safe = has_safe_reciprocal(type, size / MARGIN) && has_safe_reciprocal(type, size * MARGIN);
    dla_scalar factor = 1 / determinant_of(d) / (safe ? size : 1);
    return (pivot_inverse){{{d.order == 1 ? factor : factor * d.entries[1][1], -factor * d.entries[0][1]},
                            {-factor * d.entries[1][0], factor * d.entries[0][0]}},
                           safe ? 1 : size};
}

/* The permutation is applied on both sides, so its sign cancels. */
determinant dlai_ldl_determinant(call *c, const dla_factors *f) {
    RELEASE_ON_RETURN(c);
    block diagonal = block_scratch(c, f->scalars.type, f->scalars.rows, 1);
    determinant total = {0, 1};
    if (call_prepares(c))
        return total;
    gather_diagonal(c, f->matrix.view, diagonal);
    pivot_block d;
    for (int64_t i = 0; i < diagonal.rows; i += d.order) {
        d = dlai_pivot_at(f, diagonal, i);
        double size = normalize(&d);
        if (size == 0)
            return (determinant){-INFINITY, 0};
        dla_scalar product = total.phase * determinant_of(d);
        total.log_magnitude += d.order * log(size) + log(cabs(product));
        total.phase = product / cabs(product);
    }
    return total;
}

static bool check_has_inertia(call *c, const dla_factors *f) {
    dlai_call_share(c, "the factors' method", f->kind);
    if (f->kind == DLA_LU || f->kind >= DLA_QR)
        return REFUSE(c, "the inertia needs LDL or Cholesky factors");
    if (f->kind == DLA_LDLT && type_is_complex(f->matrix.view.type))
        return REFUSE(c, "a complex symmetric matrix has no inertia; a Hermitian one takes DLA_LDLH");
    return dlai_check_not_stale(c, f);
}

static void deliver(int64_t *wanted, int64_t count) {
    if (wanted)
        *wanted = count;
}

/* A block of order 2 is chosen only where its determinant is negative. */
dla_status dla_inertia(const dla_factors *factors, int64_t *positive, int64_t *negative, int64_t *zero) {
    call c;
    block diagonal = {0};
    if (BEGIN_WITH(&c, {"factors", dlai_factors_operand(factors)}) && check_has_inertia(&c, factors))
        diagonal = block_scratch(&c, factors->matrix.view.type, factors->matrix.view.rows.length, 1);
    if (dlai_call_agree(&c)) {
        gather_diagonal(&c, factors->matrix.view, diagonal);
        int64_t above = 0;
        int64_t below = 0;
        for (int64_t i = 0; i < factors->rank; i++) {
            bool pair = factors->pivots[i] < 0;
            above += pair || creal(dlai_block_get(diagonal, i, 0)) > 0;
            below += pair || creal(dlai_block_get(diagonal, i, 0)) < 0;
            i += pair;
        }
        deliver(positive, above);
        deliver(negative, below);
        deliver(zero, diagonal.rows - above - below);
    }
    return dlai_call_end(&c);
}
