/* A function of a Hermitian matrix, as X f(Lambda) X^H. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/eigen/iterations.h"
#include "ops/eigen/solver.h"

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

    evaluation v = {c, f, values, dlai_call_zeros(c, count, sizeof(dla_scalar)),
                    block_scratch(c, vectors.type, count, 1)};
    bool is_real = call_runs(c) ? evaluate(&v) : !type_is_complex(vectors.type);
    if (call_ok(c))
        dlai_density(c, vectors, v.weights, is_real, f->result->view);
}

dla_status dla_eigh_function(const dla_matrix *a, dla_spectrum_fn function, void *context, dla_matrix *result,
                             const dla_eigh_options *options) {
    call this, *c = &this;
    eigensolver e = {.c = c};
    spectral_function f = {function, context, result};
    if (BEGIN_WITH(c, {"a", a}, {"result", result}) && (function || REFUSE(c, "function is NULL")) &&
        dlai_eigen_take_matrix(&e, "a", a, options) &&
        dlai_check_iteration(c, (iteration){e.options.iteration_tolerance, e.options.guesses}, "the call",
                             e.vectors) &&
        dlai_check_size(c, "result", result->view, e.a.rows.length, e.a.rows.length)) {
        e.vectors = view_scratch_on(c, result->view.grid, e.a.type, e.a.rows.length, most_wanted(&e));
        e.function = &f;
    }
    return dlai_eigen_finish(&e, NULL, NULL);
}
