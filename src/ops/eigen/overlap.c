/* Canonical orthogonalization: with B = U diag(s) U^H, X = U diag(s)^-1/2 without the small s. */
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/eigen/orientation.h"
#include "ops/eigen/solver.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

int64_t dlai_orthogonalize(call *c, view b, double tolerance, view x) {
    RELEASE_ON_RETURN(c);
    int64_t n = b.rows.length, kept = 0;
    double *values = dlai_call_scratch(c, n, sizeof *values), epsilon = 2 * unit_roundoff(b.type);
    block factors = block_scratch(c, real_type_of(b.type), n, 1);
    if (!dlai_eigh(c, b, values, x))
        return 0;
    dlai_reverse_rows(c, view_transpose(x));
    if (call_prepares(c) || n == 0)
        return 0;
    double largest = values[n - 1];
    if (values[0] < -fmax(tolerance, 4 * (double)n * epsilon) * largest) {
        dlai_fail(&c->failure, DLA_ERR_NOT_DEFINITE,
                  "b is not positive semidefinite: its eigenvalues go from %g to %g", values[0], largest);
        return dlai_call_agree(c);
    }
    dlai_block_fill(factors, 0);
    for (; kept < n && values[n - 1 - kept] > fmax(tolerance, sqrt((double)n) * epsilon) * largest; kept++)
        dlai_block_set(factors, kept, 0, 1 / sqrt(values[n - 1 - kept]));
    dlai_scale_rows(factors, false, view_transpose(x));
    return kept;
}

dla_status dla_orthogonalizer(const dla_matrix *b, dla_matrix *x, const dla_eigh_options *options,
                              int64_t *kept) {
    call c;
    eigensolver e = {.c = &c};
    int64_t count = 0;
    if (BEGIN_WITH(&c, {"b", b}, {"x", x}) && dlai_eigen_take_matrix(&e, "b", b, options) &&
        dlai_check_pointer(&c, "kept", kept))
        dlai_check_size(&c, "x", x->view, e.order, e.order);
    dlai_stages_begin("eigen");
    while (dlai_next_pass(&c)) {
        view basis = view_scratch_on(&c, x->view.grid, e.a.type, e.order, e.order);
        count = dlai_orthogonalize(&c, e.a, e.options.overlap_tolerance, basis);
        if (!c.agreed && dlai_may_write(&c, x))
            view_copy(&c, basis, x->view);
    }
    if (call_ok(&c))
        *kept = count;
    return call_end_stages(&c);
}

dla_status dla_eigh_projected(const dla_matrix *a, const dla_matrix *basis, double *values,
                              dla_matrix *vectors, const dla_eigh_options *options, int64_t *found) {
    call c;
    pencil p = {.form = DLA_FORM_AX_LBX};
    eigensolver e = {&c, .pencil = &p};
    if (BEGIN_WITH(&c, {"a", a}, {"basis", basis}, {vectors ? "vectors" : NULL, vectors}) &&
        dlai_eigen_take_matrix(&e, "a", a, options) &&
        dlai_check_size(&c, "basis", basis->view, e.order, min64(e.order, basis->view.cols.length)) &&
        check_finite(&c, "basis", basis->view) &&
        (!vectors ||
         dlai_check_apart(&c, "basis", view_local(basis->view), "vectors", view_local(vectors->view)))) {
        p.basis = basis->view;
        e.order = p.basis.cols.length;
        dlai_eigen_take_outputs(&e, values, vectors);
    }
    return dlai_eigen_finish(&e, values, found);
}
