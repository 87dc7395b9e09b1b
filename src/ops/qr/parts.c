/* The fronts that hand out Q and R. */
#include "dist/handles/factors.h"
#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "dist/move/transfer.h"
#include "ops/qr/headroom.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/algebra.h"

static bool begin(call *c, const char *name, const dla_factors *f, operand output) {
    if (!BEGIN_AS(c, name, {"factors", dlai_factors_operand(f)}, output))
        return false;
    if (!method_reflects(f->kind))
        return REFUSE(c, "the factors are not those of DLA_QR, DLA_QR_PIVOTED or DLA_LQ");
    return dlai_check_not_stale(c, f) && dlai_check_apart(c, "the factors", view_local(f->matrix.view),
                                                          output.name, view_local(output.matrix->view));
}

dla_status dla_qr_apply_q(const dla_factors *factors, dla_side side, dla_op op, dla_matrix *c) {
    call this_call;
    if (begin(&this_call, __func__, factors, (operand){"c", c}) &&
        dlai_check_choice(&this_call, "side", (int)side, DLA_LEFT, DLA_RIGHT) &&
        dlai_check_op(&this_call, "op", op)) {
        view v = factors_as_qr(factors);
        dlai_check_size(&this_call, "c", c->view, side == DLA_LEFT ? v.rows.length : c->view.rows.length,
                        side == DLA_LEFT ? c->view.cols.length : v.rows.length);
    }
    while (next_pass_writing(&this_call, c)) {
        /* C op(Q) is the transpose of op(Q)^T C^T, and LQ's Q is the adjoint of the reflectors' product. */
        bool right = side == DLA_RIGHT, lq = factors->kind == DLA_LQ;
        bool transposing = ((op != DLA_NO_TRANS) != right) != lq, conjugating = (op == DLA_CONJ_TRANS) != lq;
        relayout target = relayout_of(&this_call, c->view);
        view vectors = right ? view_transpose(target.working) : target.working, v = factors_as_qr(factors);
        headroom room = dlai_make_headroom(&this_call, vectors, NULL);
        dlai_reflect(&this_call, transposing ? DLA_TRANS : DLA_NO_TRANS, conjugating ? view_conjugate(v) : v,
                     conjugating ? block_conjugate(factors->scalars) : factors->scalars, vectors);
        dlai_headroom_undo(&room, region_all(), vectors, NULL);
        dlai_relayout_store(&this_call, target);
    }
    return dlai_call_end(&this_call);
}

dla_status dla_qr_form_q(const dla_factors *factors, dla_matrix *q) {
    call c;
    if (begin(&c, __func__, factors, (operand){"q", q})) {
        int64_t order = factors_as_qr(factors).rows.length;
        dlai_check_size(&c, "q", q->view, factors->kind == DLA_LQ ? min64(order, q->view.rows.length) : order,
                        factors->kind == DLA_LQ ? order : min64(order, q->view.cols.length));
    }
    while (next_pass_writing(&c, q)) {
        relayout target = dlai_relayout_plan(&c, q->view);
        if (factors->kind == DLA_LQ)
            dlai_form_q(&c, view_transpose(factors->matrix.view), block_conjugate(factors->scalars),
                        view_transpose(target.working));
        else
            dlai_form_q(&c, factors->matrix.view, factors->scalars, target.working);
        dlai_relayout_store(&c, target);
    }
    return dlai_call_end(&c);
}

dla_status dla_qr_form_r(const dla_factors *factors, dla_matrix *r) {
    call c;
    if (begin(&c, __func__, factors, (operand){"r", r}) &&
        (factors->kind != DLA_LQ || REFUSE(&c, "LQ has no R; dla_factors_part() gives L"))) {
        view a = factors->matrix.view;
        dlai_check_size(&c, "r", r->view, min64(a.rows.length, r->view.rows.length), a.cols.length);
    }
    while (next_pass_writing(&c, r)) {
        int64_t rows = min64(r->view.rows.length, r->view.cols.length);
        view_copy(&c, view_rows(factors->matrix.view, 0, rows), view_rows(r->view, 0, rows));
        view_fill(&c, region_strict(true), r->view, 0);
    }
    return dlai_call_end(&c);
}
