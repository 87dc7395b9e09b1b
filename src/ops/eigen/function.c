/* A function of a Hermitian matrix, as X f(Lambda) X^H. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/eigen/solver.h"
#include "ops/shared/weights.h"

typedef struct evaluation {
    call *c;
    const spectral_function *f;
    const double *values;
    dla_scalar *results;
    block weights;
} evaluation;

static void call_function(void *state) {
    const evaluation *v = state;
    call *c = v->c;
    if (v->f->function(v->f->context, v->weights.rows, v->values, v->results) != 0)
        dlai_fail(&c->failure, DLA_ERR_CALLBACK, "the function reported a failure");
    for (int64_t i = 0; i < v->weights.rows && call_ok(c); i++) {
        const char *problem = scalar_is_finite(v->results[i]) ? dlai_unfit_for(v->weights.type, v->results[i])
                                                              : "is not finite in";
        if (problem)
            dlai_fail(&c->failure, DLA_ERR_CALLBACK, "the function's result for the eigenvalue %g %s %s",
                      v->values[i], problem, type_name(v->weights.type));
    }
}

/* Returns whether the results are real. */
static bool evaluate(evaluation *v) {
    dlai_call_back(v->c, call_function, v);
    if (!dlai_agree_to_write(v->c, v->f->result))
        return false;
    block results = block_packed(DLA_C128, v->results, v->weights.rows, 1);
    replicate(v->c->comm, 0, results);
    dlai_block_convert(results, v->weights);
    bool is_real = true;
    for (int64_t i = 0; i < results.rows; i++)
        is_real = is_real && cimag(v->results[i]) == 0;
    return is_real;
}

void dlai_apply_function(call *c, const spectral_function *f, const double *values, view vectors) {
    RELEASE_ON_RETURN(c);
    int64_t count = vectors.cols.length;
    view weighted = view_scratch(c, vectors, vectors.rows, vectors.cols), result = f->result->view;
    evaluation v = {c, f, values, dlai_call_zeros(c, count, sizeof(dla_scalar)),
                    block_scratch(c, vectors.type, count, 1)};
    bool is_real = call_runs(c) && evaluate(&v);
    if (!call_ok(c))
        return;
    view_copy(c, vectors, weighted);
    if (call_runs(c))
        dlai_scale_rows(v.weights, false, view_transpose(weighted));
    if (is_real || call_prepares(c)) {
        dlai_gemmt(c, true, 1, weighted, view_adjoint(vectors), 0, result);
        dlai_mirror(c, HERMITIAN_LOWER, result);
    }
    if (!is_real && type_is_complex(result.type))
        dlai_gemm(c, 1, weighted, view_adjoint(vectors), 0, result);
}

dla_status dla_eigh_function(const dla_matrix *a, dla_spectrum_fn function, void *context, dla_matrix *result,
                             const dla_eigh_options *options) {
    eigensolver e = {0};
    call *c = &e.c;
    spectral_function f = {function, context, result};
    if (BEGIN_WITH(c, {"a", a}, {"result", result}) && (function || REFUSE(c, "function is NULL")) &&
        dlai_eigen_take_matrix(&e, a, options) &&
        dlai_check_size(c, "result", result->view, e.a.rows.length, e.a.rows.length)) {
        e.vectors =
            view_scratch_on(c, result->view.grid, e.a.type, e.a.rows.length, dlai_eigen_most_wanted(&e));
        e.function = &f;
    }
    return dlai_eigen_finish(&e, NULL, NULL);
}
