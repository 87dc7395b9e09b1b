#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/functions/triangular.h"
#include "ops/shared/method.h"
#include "ops/shared/scan.h"

void dlai_change_basis(call *c, bool adjoint, view u, view x, view v) {
    RELEASE_ON_RETURN(c);
    view half = view_scratch(c, x, x.rows, x.cols);
    dlai_gemm(c, 1, adjoint ? view_adjoint(u) : u, x, 0, half);
    dlai_gemm(c, 1, half, adjoint ? v : view_adjoint(v), 0, x);
}

void dlai_deliver(call *c, const char *name, view result, const dla_matrix *output) {
    if (dlai_agree_on_range(c, name, region_all(), result) && dlai_may_write(c, output))
        view_copy(c, result, output->view);
}

bool dlai_begin_function(call *c, const char *name, const char *task, const dla_matrix *a,
                         const dla_matrix *x) {
    if (!BEGIN_AS(c, name, {"a", a}, {"x", x}) || !dlai_check_square(c, "a", a->view) ||
        !dlai_check_size(c, "x", x->view, a->view.rows.length, a->view.rows.length) ||
        !check_finite(c, "a", a->view))
        return false;
    dlai_stages_begin(task);
    return true;
}

dla_factors *dlai_divider_plan(call *c, view m) {
    dla_factors *f = dlai_call_zeros(c, 1, (int64_t)sizeof *f + m.rows.length * (int64_t)sizeof *f->pivots);
    if (f) {
        f->kind = DLA_LU;
        f->pivots = (int32_t *)(f + 1);
        f->matrix.view = m;
    }
    return f;
}

void dlai_divide(call *c, dla_factors *of_m, view x) {
    dlai_lu.factor(c, &(factoring){.f = of_m});
    if (dlai_call_agree(c))
        dlai_lu.solve(c, of_m, DLA_NO_TRANS, x);
}
