/* A function of a Hermitian matrix, as X f(Lambda) X^H. */
#include "dist/handles/operands.h"
#include "ops/algorithms.h"
#include "ops/eigen/solver.h"

typedef struct evaluation {
    job job;
    eigensolver *e;
    dla_spectrum_fn function;
    void *context;
    const dla_matrix *result;
    view vectors, weighted;
    dla_scalar *results;
    block weights;
    job *hermitian_product, *general_product;
} evaluation;

static void call_function(void *state) {
    const evaluation *v = state;
    call *c = &v->e->c;
    if (v->function(v->context, v->weights.rows, v->e->values, v->results) != 0)
        dlai_fail(&c->failure, DLA_ERR_CALLBACK, "the function reported a failure");
    for (int64_t i = 0; i < v->weights.rows && call_ok(c); i++) {
        const char *problem = scalar_is_finite(v->results[i]) ? dlai_unfit_for(v->weights.type, v->results[i])
                                                              : "is not finite in";
        if (problem)
            dlai_fail(&c->failure, DLA_ERR_CALLBACK, "the function's result for the eigenvalue %g %s %s",
                      v->e->values[i], problem, type_name(v->weights.type));
    }
}

static void run(job *self) {
    const evaluation *v = (evaluation *)self;
    call *c = &v->e->c;
    dlai_call_back(c, call_function, self);
    if (!dlai_agree_to_write(c, v->result))
        return;
    dlai_comm_broadcast(c->comm, 0, v->results, v->weights.rows * (int64_t)sizeof *v->results);
    bool is_real = true;
    for (int64_t i = 0; i < v->weights.rows; i++) {
        dlai_block_set(v->weights, i, 0, v->results[i]);
        is_real = is_real && cimag(v->results[i]) == 0;
    }
    block_copy(view_local(v->vectors), view_local(v->weighted));
    dlai_scale_rows(v->weights, false, view_transpose(v->weighted));
    job_run(is_real ? v->hermitian_product : v->general_product);
}

static job *prepare(eigensolver *e, view found) {
    call *c = &e->c;
    evaluation *v = e->context;
    v->vectors = found;
    v->weighted = view_scratch(c, found, found.rows, found.cols);
    v->results = dlai_call_zeros(c, found.cols.length, sizeof *v->results);
    v->weights = block_scratch(c, found.type, found.cols.length, 1);
    product p = {1, 0, v->weighted, view_op(DLA_CONJ_TRANS, found), v->result->view};
    job *lower = dlai_gemmt_prepare(c, &p, true);
    v->hermitian_product = dlai_sequence_prepare(
        c, lower, dlai_mirror_prepare(c, (structure){STRUCTURE_HERMITIAN, {.lower = true}}, p.c));
    if (type_is_complex(found.type))
        v->general_product = dlai_gemm_prepare(c, &p);
    return &v->job;
}

dla_status dla_eigh_function(const dla_matrix *a, dla_spectrum_fn function, void *context, dla_matrix *result,
                             const dla_eigh_options *options) {
    eigensolver e = {0};
    call *c = &e.c;
    evaluation v = {.job = {run}, .e = &e, .function = function, .context = context, .result = result};
    if (BEGIN_WITH(c, {"a", a}, {"result", result}) && (function || REFUSE(c, "function is NULL")) &&
        dlai_eigen_take_matrix(&e, a, options) &&
        dlai_check_size(c, "result", result->view, e.a.rows.length, e.a.rows.length)) {
        e.vectors =
            dlai_working_matrix(c, result->view.grid, e.a.type, e.a.rows.length, dlai_eigen_most_wanted(&e));
        e.prepare_sequel = prepare;
        e.context = &v;
    }
    return dlai_eigen_finish(&e, NULL, NULL);
}
