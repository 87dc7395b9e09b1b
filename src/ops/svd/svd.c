#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/shared/one_process.h"
#include "ops/shared/scan.h"
#include "ops/svd/solver.h"
#include <inttypes.h>
#include <string.h>

/* `vectors` shows them as columns. */
static bool check_vectors(call *c, const char *name, const dla_matrix *passed, view vectors, int64_t length,
                          int64_t count) {
    if (vectors.rows.length == length && (vectors.cols.length == length || vectors.cols.length == count))
        return true;
    return REFUSE(c,
                  "%s is %" PRId64 " x %" PRId64 "; it must hold %" PRId64 " or %" PRId64
                  " vectors of length %" PRId64,
                  name, passed->view.rows.length, passed->view.cols.length, count, length, length);
}

static bool check_values(call *c, int64_t count, const double *values) {
    return count == 0 || dlai_check_pointer(c, "values", values);
}

bool dlai_svd_begin(call *c, const char *name, const dla_matrix *a, operand first, operand second) {
    operand operands[4] = {{"a", a}};
    if (first.matrix)
        operands[1] = first;
    if (second.matrix)
        operands[first.matrix ? 2 : 1] = second;
    bool begun = dlai_call_begin_with(c, name, 0, 0, operands);
    dlai_stages_begin("svd");
    dlai_call_share(c, "the choice of outputs", 2 * (first.matrix != NULL) + (second.matrix != NULL));
    return begun &&
           (!first.matrix || !second.matrix ||
            dlai_check_apart(c, first.name, view_local(first.matrix->view), second.name,
                             view_local(second.matrix->view))) &&
           check_finite(c, "a", a->view);
}

static bool takes_results(const dla_matrix *a, const dla_matrix *output) {
    return output && is_on_one_process(a->view) && is_on_one_process(output->view) &&
           views_on_one_process(a->view, output->view) &&
           !dlai_blocks_overlap(view_local(a->view), view_local(output->view));
}

static void deliver(call *c, const svd *s, double *values, dla_matrix *u, dla_matrix *vh) {
    if (u && dlai_may_write(c, u))
        view_copy(c, s->u, u->view);
    if (vh && dlai_may_write(c, vh))
        view_copy(c, view_adjoint(s->v), vh->view);
    if (s->count > 0 && call_runs(c))
        memcpy(values, s->values, (size_t)s->count * sizeof *values);
}

static dla_status finish(call *c, const dla_matrix *a, int64_t count, double *values, dla_matrix *u,
                         dla_matrix *vh) {
    for (svd s; dlai_next_pass(c);) {
        svd_request wanted = {count, u ? u->view.cols.length : -1, vh ? vh->view.rows.length : -1,
                              takes_results(a, u) && takes_results(a, vh) ? &(svd_outputs){u, vh} : NULL};
        if (dlai_svd(c, a->view, wanted, &s))
            deliver(c, &s, values, u, vh);
    }
    return call_end_stages(c);
}

dla_status dla_svd(const dla_matrix *a, double *values, dla_matrix *u, dla_matrix *vh) {
    call c;
    int64_t count = 0;
    if (dlai_svd_begin(&c, __func__, a, (operand){"u", u}, (operand){"vh", vh})) {
        view whole = a->view;
        count = diagonal_length(whole);
        if (check_values(&c, count, values) &&
            (!u || check_vectors(&c, "u", u, u->view, whole.rows.length, count)) && vh)
            check_vectors(&c, "vh", vh, view_transpose(vh->view), whole.cols.length, count);
    }
    return finish(&c, a, count, values, u, vh);
}

static bool check_count(call *c, view a, int64_t count) {
    dlai_call_share(c, "count", count);
    return (count >= 0 && count <= diagonal_length(a)) ||
           REFUSE(c, "count is %" PRId64 ", and a has %" PRId64 " singular values", count,
                  diagonal_length(a));
}

dla_status dla_svd_largest(const dla_matrix *a, int64_t count, double *values, dla_matrix *u, dla_matrix *vh,
                           const dla_svd_options *options) {
    call c;
    dla_svd_options o = options ? *options : (dla_svd_options){0};
    bool iterates = dlai_svd_begin(&c, __func__, a, (operand){"u", u}, (operand){"vh", vh}) &&
                    check_count(&c, a->view, count) && check_values(&c, count, values) &&
                    dlai_check_reserved(&c, "the options", o.reserved, sizeof o.reserved) &&
                    (!u || dlai_check_size(&c, "u", u->view, a->view.rows.length, count)) &&
                    (!vh || dlai_check_size(&c, "vh", vh->view, count, a->view.cols.length)) &&
                    dlai_check_iteration(&c, (iteration){o.iteration_tolerance, o.guesses}, "vh",
                                         vh ? view_transpose(vh->view) : (view){0}) &&
                    o.iteration_tolerance > 0 && suits_iteration(count, diagonal_length(a->view));
    bool solved = false;
    for (svd s; iterates && dlai_next_pass(&c);) {
        view guesses = view_cols(view_adjoint((vh ? vh : a)->view), 0, o.guesses);
        if ((solved = dlai_svd_by_iteration(&c, a->view, count, o.iteration_tolerance, guesses, &s)))
            deliver(&c, &s, values, u, vh);
    }
    return solved ? call_end_stages(&c) : finish(&c, a, count, values, u, vh);
}
