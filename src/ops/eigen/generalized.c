/* With B = L L^H, a generalized problem is the standard one of L^-1 A L^-H or of L^H A L. */
#include "core/settings.h"
#include "dist/handles/operands.h"
#include "ops/algorithms.h"
#include "ops/cholesky/cholesky.h"
#include "ops/eigen/solver.h"
#include "ops/shared/triangles.h"

typedef struct pencil {
    job job;
    call *c;
    dla_eigh_form form;
    view l;
    job *factor, *transform;
} pencil;

static view adjoint(view v) {
    return view_op(DLA_CONJ_TRANS, v);
}

static view conjugated(view v) {
    return view_transpose(adjoint(v));
}

static job *prepare_mirror(call *c, view a) {
    return dlai_mirror_prepare(c, (structure){STRUCTURE_HERMITIAN, LOWER}, a);
}

/* A = T A T^H, or with T's inverse if `apply` solves. */
static job *prepare_congruence(call *c, job *(*apply)(call *, const triangular_system *), triangle shape,
                               view t, view a) {
    job *work = prepare_mirror(c, a);
    work = dlai_sequence_prepare(c, work, apply(c, &(triangular_system){1, shape, t, a}));
    return dlai_sequence_prepare(c, work,
                                 apply(c, &(triangular_system){1, shape, conjugated(t), view_transpose(a)}));
}

/* The lower triangle of A = L^-1 A L^-H. Two solves take 2 n^3 operations; halving once leaves 1.25 n^3, and
 * twice 1.06 n^3. */
static job *prepare_division(call *c, view l, view a, int halvings) {
    int64_t n = a.rows.length;
    if (halvings == 0 || n < dlai_tuning.hegst_leaf || !call_ok(c))
        return prepare_congruence(c, dlai_trsm_prepare, LOWER, l, a);
    span first = {0, min64(n - 1, round_up(n / 2, dlai_tuning.smallest_block))};
    span second = {first.end, n};
    view l11 = view_spans(l, first, first), l21 = view_spans(l, second, first),
         l22 = view_spans(l, second, second);
    view a11 = view_spans(a, first, first), a21 = view_spans(a, second, first),
         a22 = view_spans(a, second, second);
    view y = view_scratch(c, a21, a21.rows, a21.cols);
    job *steps[9];
    steps[0] = prepare_division(c, l11, a11, halvings - 1);
    steps[1] = prepare_mirror(c, a11);
    steps[2] = dlai_trsm_prepare(c, &(triangular_system){1, LOWER, conjugated(l11), view_transpose(a21)});
    steps[3] = dlai_gemm_prepare(c, &(product){-0.5, 0, l21, a11, y});
    steps[4] = steps[6] = dlai_add_prepare(c, region_all(), 1, y, 1, a21);
    steps[5] = dlai_rank_update_prepare(c, &(product){-1, 1, a21, l21, a22},
                                        (structure){STRUCTURE_HERMITIAN, LOWER}, true);
    steps[7] = dlai_trsm_prepare(c, &(triangular_system){1, LOWER, l22, a21});
    steps[8] = prepare_division(c, l22, a22, halvings - 1);
    for (size_t i = 1; i < sizeof steps / sizeof steps[0]; i++)
        steps[0] = dlai_sequence_prepare(c, steps[0], steps[i]);
    return steps[0];
}

static job *prepare_transform(const pencil *p, view a, view standard) {
    call *c = p->c;
    job *copy = dlai_add_prepare(c, region_triangle(true), 1, a, 0, standard);
    return dlai_sequence_prepare(c, copy,
                                 p->form == DLA_FORM_AX_LBX ? prepare_division(c, p->l, standard, 2)
                                                            : prepare_congruence(c, dlai_trmm_prepare, UPPER,
                                                                                 adjoint(p->l), standard));
}

static job *prepare_back_transform(eigensolver *e, view found) {
    const pencil *p = e->context;
    if (p->form == DLA_FORM_BAX_LX)
        return dlai_trmm_prepare(&e->c, &(triangular_system){1, LOWER, p->l, found});
    return dlai_trsm_prepare(&e->c, &(triangular_system){1, UPPER, adjoint(p->l), found});
}

static void run(job *self) {
    const pencil *p = (pencil *)self;
    if (p->factor) {
        job_run(p->factor);
        if (!dlai_call_agree(p->c)) {
            dlai_failure_prefix(&p->c->failure, "b: ");
            return;
        }
    }
    job_run(p->transform);
}

static bool check_pencil(eigensolver *e, dla_eigh_form form, view b) {
    return dlai_check_choice(&e->c, "form", (int)form, DLA_FORM_AX_LBX, DLA_FORM_BAX_LX) &&
           dlai_check_size(&e->c, "b", b, e->a.rows.length, e->a.rows.length);
}

static void pose(eigensolver *e, pencil *p) {
    view standard = dlai_working_matrix(&e->c, e->a.grid, e->a.type, e->a.rows.length, e->a.rows.length);
    p->transform = prepare_transform(p, e->a, standard);
    e->a = standard;
    e->prelude = &p->job;
    e->prepare_sequel = prepare_back_transform;
    e->context = p;
}

dla_status dla_eigh_generalized(dla_eigh_form form, const dla_matrix *a, const dla_matrix *b, double *values,
                                dla_matrix *vectors, const dla_eigh_options *options, int64_t *found) {
    eigensolver e = {0};
    call *c = &e.c;
    pencil p = {.job = {run}, .c = c, .form = form};
    if (BEGIN_WITH(c, {"a", a}, {"b", b}, {vectors ? "vectors" : NULL, vectors}) &&
        dlai_eigen_take_matrix(&e, a, options) && dlai_eigen_take_outputs(&e, values, vectors) &&
        check_pencil(&e, form, b->view) &&
        dlai_check_finite_lower(c, "b", view_as_lower(b->view, e.options.triangle))) {
        p.l = dlai_working_matrix(c, e.a.grid, e.a.type, e.a.rows.length, e.a.rows.length);
        job *copy = dlai_add_prepare(c, region_triangle(true), 1,
                                     hermitian_as_lower(b->view, e.options.triangle), 0, p.l);
        p.factor = dlai_sequence_prepare(c, copy, dlai_cholesky_prepare(c, p.l, false));
        pose(&e, &p);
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
    eigensolver e = {0};
    pencil p = {.job = {run}, .c = &e.c, .form = form};
    if (BEGIN_WITH(&e.c, {"a", a}, {"b", dlai_factors_operand(b)}, {vectors ? "vectors" : NULL, vectors}) &&
        dlai_eigen_take_matrix(&e, a, options) && dlai_eigen_take_outputs(&e, values, vectors) &&
        check_pencil(&e, form, b->matrix.view) && check_factors(&e.c, b, vectors)) {
        p.l = hermitian_as_lower(b->matrix.view, b->options.triangle);
        pose(&e, &p);
    }
    return dlai_eigen_finish(&e, values, found);
}
