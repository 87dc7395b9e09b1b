/* The fronts that hand out Q and R. */
#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "dist/move/transfer.h"
#include "ops/factor/factors.h"
#include "ops/qr/headroom.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/scan.h"

static bool begin(call *c, const char *name, const dla_factors *f, operand output) {
    if (!dlai_call_begin_with(c, name,
                              (const operand[]){{"factors", dlai_factors_operand(f)}, output, {NULL, NULL}}))
        return false;
    if (!method_is_qr(f->kind))
        return REFUSE(c, "the factors are not those of DLA_QR or DLA_QR_PIVOTED");
    return dlai_check_not_stale(c, f) && dlai_check_apart(c, "the factors", view_local(f->matrix.view),
                                                          output.name, view_local(output.matrix->view));
}

/* Agrees, and returns the job or NULL. */
static job *prepare_reflection(call *c, const dla_factors *f, reflection r, dla_matrix *output,
                               relayout *target) {
    job *work = NULL;
    call checked = *c;
    do {
        if (call_ok(c)) {
            *target = dlai_relayout_plan(c, output->view);
            work = dlai_reflect_prepare(
                c, &(reflection){f->matrix.view, f->scalars, r.side, r.op, target->working, r.forms_q});
        }
    } while (dlai_agree_or_prepare_again(c, &checked));
    return dlai_may_write(c, output) ? work : NULL;
}

dla_status dla_qr_apply_q(const dla_factors *factors, dla_side side, dla_op op, dla_matrix *c) {
    call this_call;
    if (begin(&this_call, __func__, factors, (operand){"c", c}) &&
        dlai_check_choice(&this_call, "side", (int)side, DLA_LEFT, DLA_RIGHT) &&
        dlai_check_op(&this_call, "op", op)) {
        view v = factors->matrix.view;
        dlai_check_size(&this_call, "c", c->view, side == DLA_LEFT ? v.rows.length : c->view.rows.length,
                        side == DLA_LEFT ? c->view.cols.length : v.rows.length);
    }
    headroom room = {0};
    if (call_ok(&this_call))
        room =
            dlai_headroom_prepare(&this_call, side == DLA_LEFT ? c->view.cols.length : c->view.rows.length);
    relayout target;
    job *work = prepare_reflection(&this_call, factors, (reflection){.side = side, .op = op}, c, &target);
    if (work) {
        dlai_relayout_load(&this_call, &target);
        view vectors = side == DLA_LEFT ? target.working : view_transpose(target.working);
        dlai_headroom_make(&room, vectors, dlai_has_extreme_entries(region_all(), vectors));
        job_run(work);
        dlai_headroom_undo(&room, region_all(), vectors, NULL);
        dlai_relayout_store(&this_call, &target);
    }
    return dlai_call_end(&this_call);
}

dla_status dla_qr_form_q(const dla_factors *factors, dla_matrix *q) {
    call c;
    if (begin(&c, __func__, factors, (operand){"q", q})) {
        view v = factors->matrix.view;
        dlai_check_size(&c, "q", q->view, v.rows.length, min64(v.rows.length, q->view.cols.length));
    }
    relayout target;
    job *work = prepare_reflection(
        &c, factors, (reflection){.side = DLA_LEFT, .op = DLA_NO_TRANS, .forms_q = true}, q, &target);
    if (work) {
        job_run(work);
        dlai_relayout_store(&c, &target);
    }
    return dlai_call_end(&c);
}

dla_status dla_qr_form_r(const dla_factors *factors, dla_matrix *r) {
    call c;
    if (begin(&c, __func__, factors, (operand){"r", r})) {
        view a = factors->matrix.view;
        dlai_check_size(&c, "r", r->view, min64(a.rows.length, r->view.rows.length), a.cols.length);
        dlai_transfer_prepare(&c, a.type, a.type);
    }
    if (dlai_agree_to_write(&c, r)) {
        int64_t rows = min64(r->view.rows.length, r->view.cols.length);
        view_copy(&c, view_rows(factors->matrix.view, 0, rows), view_rows(r->view, 0, rows));
        dlai_region_fill(region_strict(true), r->view, 0);
    }
    return dlai_call_end(&c);
}
