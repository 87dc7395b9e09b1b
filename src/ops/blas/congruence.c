/* X^H A X and X diag(w) X^H. */
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"
#include "ops/shared/weights.h"
#include <inttypes.h>
#include <string.h>

void dlai_congruence(call *c, view a, view x, view result) {
    RELEASE_ON_RETURN(c);
    view image = view_scratch_on(c, x.grid, x.type, x.rows.length, x.cols.length);
    dlai_symm(c, &(product){1, 0, a, x, image}, HERMITIAN_LOWER);
    dlai_gemmt(c, true, 1, view_adjoint(x), image, 0, result);
}

void dlai_density(call *c, view x, block weights, bool are_real, view result) {
    RELEASE_ON_RETURN(c);
    view weighted = view_scratch(c, x, x.rows, x.cols);
    view_copy(c, x, weighted);
    if (call_runs(c))
        dlai_scale_rows(weights, false, view_transpose(weighted));
    if (are_real || call_prepares(c)) {
        dlai_gemmt(c, true, 1, weighted, view_adjoint(x), 0, result);
        dlai_mirror(c, HERMITIAN_LOWER, result);
    }
    if (!are_real)
        dlai_gemm(c, 1, weighted, view_adjoint(x), 0, result);
}

dla_status dla_congruence(dla_triangle used_triangle, dla_op op, const dla_matrix *a, const dla_matrix *x,
                          dla_matrix *c) {
    call this;
    if (BEGIN_WITH(&this, {"a", a}, {"x", x}, {"c", c}) && check_triangle(&this, used_triangle) &&
        check_update_op(&this, STRUCTURE_HERMITIAN, op, a->view.type) &&
        dlai_check_square(&this, "a", a->view)) {
        int64_t n = a->view.rows.length, order = view_op(op, x->view).rows.length;
        if (dlai_check_size(&this, "x", x->view, op == DLA_NO_TRANS ? order : n,
                            op == DLA_NO_TRANS ? n : order) &&
            dlai_check_size(&this, "c", c->view, order, order))
            check_apart(&this, NAMED(x), NAMED(c));
    }
    while (next_pass_writing(&this, c)) {
        dlai_congruence(&this, hermitian_as_lower(a->view, used_triangle),
                        op == DLA_NO_TRANS ? view_adjoint(x->view) : x->view, c->view);
        dlai_mirror(&this, HERMITIAN_LOWER, c->view);
    }
    return dlai_call_end(&this);
}

static bool check_weights(call *c, view x, int64_t count, const double *weights) {
    dlai_call_share(c, "count", count);
    if (count < 0 || count > x.cols.length)
        return REFUSE(c, "count is %" PRId64 ", and x has %" PRId64 " columns", count, x.cols.length);
    if (count > 0 && !dlai_check_pointer(c, "weights", weights))
        return false;
    uint64_t digest = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!(fabs(weights[i]) <= type_largest(x.type)))
            return REFUSE(c, "weight number %" PRI_INDEX " is %g, which is not finite in %s", i, weights[i],
                          type_name(x.type));
        uint64_t bits;
        memcpy(&bits, &(double){weights[i] + 0}, sizeof bits);
        digest = mix_bits(digest) + bits;
    }
    dlai_call_share_digest(c, "weights", digest);
    return true;
}

dla_status dla_density(const dla_matrix *x, int64_t count, const double *weights, dla_matrix *c) {
    call this;
    if (BEGIN_WITH(&this, {"x", x}, {"c", c}) && check_weights(&this, x->view, count, weights) &&
        dlai_check_size(&this, "c", c->view, x->view.rows.length, x->view.rows.length))
        check_apart(&this, NAMED(x), NAMED(c));
    while (next_pass_writing(&this, c)) {
        block typed = block_scratch(&this, real_type_of(x->view.type), count, 1);
        for (int64_t i = 0; i < count && call_runs(&this); i++)
            dlai_block_set(typed, i, 0, weights[i]);
        dlai_density(&this, view_cols(x->view, 0, count), typed, true, c->view);
    }
    return dlai_call_end(&this);
}
