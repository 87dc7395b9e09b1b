/* With B = L L^H, a generalized problem is the standard one of L^-1 A L^-H or of L^H A L. */
#include "dist/handles/device.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/cholesky/cholesky.h"
#include "ops/eigen/solver.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include "ops/shared/scan.h"

/* A = L^-1 A L^-H, within the lower triangle. Two solves take 2 n^3 operations; halving once leaves 1.25 n^3,
 * and twice 1.06 n^3. */
static void divide_both_sides(call *c, view l, view a, int halvings) {
    RELEASE_ON_RETURN(c);
    int64_t n = a.rows.length;
    if (halvings == 0 || n < dlai_tuning.hegst_leaf) {
        view whole = view_scratch(c, a, a.rows, a.cols);
        dlai_add(c, region_triangle(true), 1, a, 0, whole);
        dlai_mirror(c, HERMITIAN_LOWER, whole);
        dlai_trsm(c, LOWER, l, whole);
        dlai_trsm(c, LOWER, view_conjugate(l), view_transpose(whole));
        /* The mean of the triangles keeps the solves' small residual. Either alone is off by eps cond(B). */
        dlai_add(c, region_triangle(true), 0.5, whole, 0, a);
        dlai_add(c, region_triangle(true), 0.5, view_adjoint(whole), 1, a);
        return;
    }
    span first = {0, min64(n - 1, round_up(n / 2, dlai_tuning.smallest_block))}, second = {first.end, n};
    view l11 = view_spans(l, first, first), l21 = view_spans(l, second, first),
         l22 = view_spans(l, second, second);
    view a11 = view_spans(a, first, first), a21 = view_spans(a, second, first),
         a22 = view_spans(a, second, second);
    divide_both_sides(c, l11, a11, halvings - 1);

    /* With Y = -L21 A11 / 2: A21 = A21 L11^-H + Y, A22 -= A21 L21^H + L21 A21^H, and A21 = L22^-1 (A21 + Y).
     */
    view y = view_scratch(c, a21, a21.rows, a21.cols);
    dlai_trsm(c, LOWER, view_conjugate(l11), view_transpose(a21));
    dlai_symm(c, &(product){-0.5, 0, view_transpose(a11), view_transpose(l21), view_transpose(y)},
              (structure){STRUCTURE_HERMITIAN, UPPER});
    view_add(c, 1, y, 1, a21);
    dlai_rank_update(c, &(product){-1, 1, a21, l21, a22}, HERMITIAN_LOWER, true);
    view_add(c, 1, y, 1, a21);
    dlai_trsm(c, LOWER, l22, a21);
    divide_both_sides(c, l22, a22, halvings - 1);
}

void dlai_hegst(call *c, dla_eigh_form form, view l, view a) {
    bool by_products =
        l.transposed || l.grid != a.grid || DEVICE_SUITS(c->group, product_flops(a, a.rows.length) / 8, &a);
    if (lapack_serves(c, a, (demands){.own_rule = by_products})) {
        dlai_make_diagonal_real(c, a);
        if (call_runs(c))
            dlai_block_hegst(form, view_local(a), view_local(l));
    } else if (form == DLA_FORM_AX_LBX) {
        divide_both_sides(c, l, a, 2);
    } else {
        dlai_mirror(c, HERMITIAN_LOWER, a);
        dlai_trmm(c, UPPER, 1, view_adjoint(l), a);
        dlai_trmm(c, UPPER, 1, view_transpose(l), view_transpose(a));
    }
}

bool dlai_pencil_to_standard(call *c, const pencil *p, view a, view standard) {
    if (p->basis.grid) {
        dlai_congruence(c, a, p->basis, standard);
        return true;
    }
    if (p->b.grid) {
        dlai_add(c, region_triangle(true), 1, p->b, 0, p->l);
        dlai_potrf(c, p->l, &(progress_state){.task = "factor"});
        if (!dlai_call_agree(c)) {
            dlai_failure_prefix(&c->failure, "b: ");
            return false;
        }
    }
    dlai_add(c, region_triangle(true), 1, a, 0, standard);
    dlai_hegst(c, p->form, p->l, standard);
    return true;
}

/* X = basis Y, or in place L Y or L^-H Y. */
void dlai_pencil_vectors(call *c, const pencil *p, view standard, view vectors) {
    if (p->basis.grid)
        dlai_gemm(c, 1, p->basis, standard, 0, vectors);
    else if (p->form == DLA_FORM_BAX_LX)
        dlai_trmm(c, LOWER, 1, p->l, vectors);
    else
        dlai_trsm(c, UPPER, view_adjoint(p->l), vectors);
}

void dlai_pencil_guesses(call *c, const pencil *p, view guesses) {
    if (p->form == DLA_FORM_BAX_LX)
        dlai_trsm(c, LOWER, p->l, guesses);
    else
        dlai_trmm(c, UPPER, 1, view_adjoint(p->l), guesses);
}

static bool check_pencil(eigensolver *e, dla_eigh_form form, view b) {
    return dlai_check_choice(e->c, "form", (int)form, DLA_FORM_AX_LBX, DLA_FORM_BAX_LX) &&
           dlai_check_size(e->c, "b", b, e->a.rows.length, e->a.rows.length);
}

dla_status dla_eigh_generalized(dla_eigh_form form, const dla_matrix *a, const dla_matrix *b, double *values,
                                dla_matrix *vectors, const dla_eigh_options *options, int64_t *found) {
    call this, *c = &this;
    eigensolver e = {.c = c};
    pencil p = {.form = form};
    if (BEGIN_WITH(c, {"a", a}, {"b", b}, {vectors ? "vectors" : NULL, vectors}) &&
        dlai_eigen_take_matrix(&e, "a", a, options) && dlai_eigen_take_outputs(&e, values, vectors) &&
        check_pencil(&e, form, b->view) &&
        dlai_check_finite_in(c, "b", region_triangle(e.options.triangle == DLA_LOWER), b->view)) {
        *(e.options.overlap_tolerance > 0 ? &p.basis : &p.l) =
            view_scratch_on(c, e.a.grid, e.a.type, e.a.rows.length, e.a.rows.length);
        p.b = hermitian_as_lower(b->view, e.options.triangle);
        e.pencil = &p;
    }
    return dlai_eigen_finish(&e, values, found);
}

static bool check_factors(call *c, const dla_factors *b, const dla_matrix *vectors) {
    if (b->kind != DLA_CHOLESKY)
        return REFUSE(c, "b's factors must be those of DLA_CHOLESKY");
    return dlai_check_not_stale(c, b) &&
           (!vectors || dlai_check_apart(c, "b's factors", view_local(b->matrix.view), "vectors",
                                         view_local(vectors->view)));
}

dla_status dla_eigh_factored(dla_eigh_form form, const dla_matrix *a, const dla_factors *b, double *values,
                             dla_matrix *vectors, const dla_eigh_options *options, int64_t *found) {
    call c;
    eigensolver e = {.c = &c};
    pencil p = {.form = form};
    if (BEGIN_WITH(&c, {"a", a}, {"b", dlai_factors_operand(b)}, {vectors ? "vectors" : NULL, vectors}) &&
        dlai_eigen_take_matrix(&e, "a", a, options) && dlai_eigen_take_outputs(&e, values, vectors) &&
        check_pencil(&e, form, b->matrix.view) && check_factors(&c, b, vectors)) {
        p.l = hermitian_as_lower(b->matrix.view, b->options.triangle);
        e.pencil = &p;
    }
    return dlai_eigen_finish(&e, values, found);
}
