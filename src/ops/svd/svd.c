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

static bool check_outputs(call *c, view a, const double *values, const dla_matrix *u, const dla_matrix *vh) {
    int64_t count = diagonal_length(a);
    dlai_call_share(c, "the choice of vectors", 2 * (u != NULL) + (vh != NULL));
    return (count == 0 || dlai_check_pointer(c, "values", values)) &&
           (!u || check_vectors(c, "u", u, u->view, a.rows.length, count)) &&
           (!vh || check_vectors(c, "vh", vh, view_transpose(vh->view), a.cols.length, count)) &&
           (!u || !vh || dlai_check_apart(c, "u", view_local(u->view), "vh", view_local(vh->view)));
}

static bool takes_results(const dla_matrix *a, const dla_matrix *output) {
    return output && is_on_one_process(a->view) && is_on_one_process(output->view) &&
           views_on_one_process(a->view, output->view) &&
           !dlai_blocks_overlap(view_local(a->view), view_local(output->view));
}

static void deliver(call *c, view from, dla_matrix *to) {
    if (!to)
        return;
    dlai_may_write(c, to);
    view_copy(c, from, to->view);
}

dla_status dla_svd(const dla_matrix *a, double *values, dla_matrix *u, dla_matrix *vh) {
    call c;

    operand operands[4] = {{"a", a}};
    if (u)
        operands[1] = (operand){"u", u};
    if (vh)
        operands[u ? 2 : 1] = (operand){"vh", vh};
    if (dlai_call_begin_with(&c, __func__, operands) && check_outputs(&c, a->view, values, u, vh))
        check_finite(&c, "a", a->view);
    while (dlai_next_pass(&c)) {
        svd s;
        const svd_outputs *outputs =
            takes_results(a, u) && takes_results(a, vh) ? &(svd_outputs){u, vh} : NULL;
        if (!dlai_svd(&c, a->view, u ? u->view.cols.length : -1, vh ? vh->view.rows.length : -1, outputs, &s))
            continue;
        deliver(&c, s.u, u);
        deliver(&c, view_adjoint(s.v), vh);
        if (s.count > 0 && call_runs(&c))
            memcpy(values, s.values, (size_t)s.count * sizeof *values);
    }
    return dlai_call_end(&c);
}
