/* QR and least squares. */
#include "pblas.h"
#include "request.h"

#include <dla/qr.h>
#include <string.h>
#include <sys/param.h>

void serve_geqrf(request *r, void *arguments) {
    geqrf_arguments *x = arguments;
    operand *a = declare(r, x->a, *x->m, *x->n, WRITTEN);
    if (!accept_after_query(r, &(work_demand){&x->work, r->type, AS_QUERIED}, 1, x->info))
        return;
    axis cols = a->axes[COLS];
    int64_t size = dla_type_size(r->type);
    int skipped = held_before(cols, cols.start);
    char *tau = (char *)x->tau + skipped * size;
    dla_factors *factors;
    spoil_unless(dla_factor(a->matrix, DLA_QR, NULL, &factors), BOTH_TRIANGLES, a->matrix);
    if (factors)
        require(dla_factors_unwrap(factors, DLA_AS_SCALAPACK, NULL, tau));
    else
        memset(tau, 0, (size_t)((held_before(cols, cols.start + MIN(*x->m, *x->n)) - skipped) * size));
    dla_factors_destroy(factors);
}

/* Step by step, because p?gels leaves the residual's components below the solution. */
static dla_status solve_with_tall(dla_matrix *a, bool overdetermined, dla_matrix *b) {
    dla_factors *factors;
    dla_status status = dla_factor(a, DLA_QR, NULL, &factors);
    if (!succeeded(status))
        return status;
    int64_t m = dla_matrix_rows(a), n = dla_matrix_cols(a), count = dla_matrix_cols(b);
    dla_matrix *triangle = view_of(a, 0, 0, n, n);
    dla_matrix *top = view_of(b, 0, 0, n, count), *bottom = view_of(b, n, 0, m - n, count);
    status = overdetermined ? dla_qr_apply_q(factors, DLA_LEFT, DLA_CONJ_TRANS, b)
                            : dla_matrix_fill_constant(bottom, 0);
    if (status == DLA_OK)
        status = solve_triangular(DLA_LEFT, DLA_UPPER, overdetermined ? DLA_NO_TRANS : DLA_CONJ_TRANS,
                                  DLA_NON_UNIT, 1, triangle, top);
    if (status == DLA_OK && !overdetermined)
        status = dla_qr_apply_q(factors, DLA_LEFT, DLA_NO_TRANS, b);
    dla_matrix_destroy(triangle);
    dla_matrix_destroy(top);
    dla_matrix_destroy(bottom);
    dla_factors_destroy(factors);
    return status;
}

/* The LQ factors of A, as p?gelqf stores them, are the adjoint of its adjoint's QR factors. */
static dla_status solve_with_wide(dla_matrix *a, bool overdetermined, dla_matrix *b) {
    dla_layout layout;
    dla_matrix *adjoint;
    require(dla_matrix_layout(b, &layout));
    layout.block_cols = 0;
    require(dla_matrix_create(dla_matrix_grid(a), dla_matrix_type(a), dla_matrix_cols(a), dla_matrix_rows(a),
                              &layout, &adjoint));
    require(dla_transpose(DLA_CONJ_TRANS, a, adjoint));
    dla_status status = solve_with_tall(adjoint, overdetermined, b);
    if (succeeded(status))
        require(dla_transpose(DLA_CONJ_TRANS, adjoint, a));
    dla_matrix_destroy(adjoint);
    return status;
}

void serve_gels(request *r, void *arguments) {
    gels_arguments *x = arguments;
    operand *a = declare(r, x->a, *x->m, *x->n, WRITTEN);
    operand *b = declare(r, x->b, MAX(*x->m, *x->n), *x->nrhs, WRITTEN);
    if (!accept_after_query(r, &(work_demand){&x->work, r->type, AS_QUERIED}, 1, x->info) || *x->nrhs == 0)
        return;
    double largest;
    require(dla_norm(DLA_NORM_MAX, a->matrix, &largest));
    bool plain = is_one_of(x->op, "N");
    dla_status status = largest == 0     ? dla_matrix_fill_constant(b->matrix, 0)
                        : *x->m >= *x->n ? solve_with_tall(a->matrix, plain, b->matrix)
                                         : solve_with_wide(a->matrix, !plain, b->matrix);
    spoil_unless(status, BOTH_TRIANGLES, b->matrix);
}
