#include "ops/foreign/reductions.h"

#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/eigen/solver.h"
#include "ops/schur/form.h"
#include "ops/shared/algebra.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"

dla_status dlai_layer_hegst(dla_eigh_form form, dla_triangle part, dla_matrix *a, const dla_matrix *factor) {
    call c;
    region used = region_triangle(part == DLA_LOWER);
    if (BEGIN_WITH(&c, {"a", a}, {"factor", factor}) &&
        dlai_check_apart(&c, "a", view_local(a->view), "factor", view_local(factor->view)) &&
        dlai_check_finite_in(&c, "a", used, a->view) &&
        dlai_check_finite_in(&c, "factor", used, factor->view))
        dlai_check_diagonal_nonzero(&c, "factor", factor);
    while (next_pass_writing(&c, a)) {
        /* An upper triangle's transpose poses the conjugate problem. */
        view l = part == DLA_LOWER ? factor->view : view_transpose(factor->view);
        view lower = part == DLA_LOWER ? a->view : view_transpose(a->view);
        view working = form == DLA_FORM_AX_LBX ? lower : view_scratch(&c, lower, lower.rows, lower.cols);
        if (form != DLA_FORM_AX_LBX)
            dlai_add(&c, region_triangle(true), 1, lower, 0, working);
        dlai_hegst(&c, form, l, working);
        if (form != DLA_FORM_AX_LBX)
            dlai_add(&c, region_triangle(true), 1, working, 0, lower);
        dlai_make_diagonal_real(&c, a->view);
    }
    return dlai_call_end(&c);
}

dla_status dlai_layer_gehrd(dla_matrix *a, int64_t start, int64_t end, void *tau) {
    call c;
    if (!BEGIN_WITH(&c, {"a", a}) || !check_finite(&c, "a", a->view))
        return call_refuse(&c);
    schur_form f = dlai_schur_plan(&c, a->view, false, VALUES_ALONE);
    while (next_pass_writing(&c, a)) {
        dlai_schur_load(&f, a->view, (view){0});
        dlai_hessenberg(&c, f.a, (span){start, end}, block_packed(a->view.type, tau, end - start - 1, 1));
        /* The reflectors have no scale, so all else is scaled back. */
        view reduced = view_spans(f.a, (span){0, end}, (span){start, end});
        dlai_scale_by_power(&c, (region){REGION_UPPER, start + 1}, reduced, f.exponents[0]);
        view others[] = {view_cols(f.a, 0, start), view_cols(f.a, end, f.n),
                         view_spans(f.a, (span){end, f.n}, (span){start, end})};
        for (int i = 0; i < 3; i++)
            dlai_scale_by_power(&c, region_all(), others[i], f.exponents[0]);
        view_copy(&c, f.a, a->view);
    }
    return dlai_call_end(&c);
}
