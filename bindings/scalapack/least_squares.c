/* Least squares. */
#include "reflectors.h"
#include "scan.h"

#include <dla/qr.h>
#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

/* Returns whether it has written to A. TAU goes with the columns of the whole array. */
static bool factor_qr(const request *r, const operand *a, void *tau, dla_factors **factors) {
    if (!has_succeeded(dla_factor(a->matrix, DLA_QR, NULL, factors)))
        return false;
    axis cols = a->axes[COLS];
    char *first = (char *)tau + held_before(cols, cols.start) * dla_type_size(r->type);
    has_succeeded(dla_factors_unwrap(*factors, DLA_AS_SCALAPACK, NULL, first));
    return true;
}

/* p?gels leaves the residual's components below the solution, so it is followed step by step. */
typedef struct problem {
    const request *r;
    const gels_arguments *x;
    bool overdetermined;
    dla_matrix *b, *top; /* as many rows as A's longer and shorter sides */
    dla_matrix *triangle;
    dla_factors *factors;
    void *tau;
    bool in_place; /* A has been overwritten, so only single steps can still be passed on */
} problem;

#define SPREAD(a) (a).data, (a).row, (a).col, (a).descriptor
#define CALL_SCALAPACK(type, name, ...)                                                                      \
    call_scalapack(type, name, (const void *[]){__VA_ARGS__}, sizeof((const void *[]){__VA_ARGS__}))

static const char *op_letter(dla_type type, bool adjoint) {
    return !adjoint ? "N" : is_complex(type) ? "C" : "T";
}

static bool apply_q(const problem *p, bool adjoint) {
    if (p->factors &&
        has_computed(dla_qr_apply_q(p->factors, DLA_LEFT, adjoint ? DLA_CONJ_TRANS : DLA_NO_TRANS, p->b)))
        return true;
    const gels_arguments *x = p->x;
    dla_type type = p->r->type;
    if (!p->in_place || p->r->overflow.length)
        return false;
    dla_scalar least_room = number_at(x->work.data, type);
    CALL_SCALAPACK(type, is_complex(type) ? "unmqr" : "ormqr", "L", op_letter(type, adjoint), x->m, x->nrhs,
                   x->n, SPREAD(x->a), p->tau, SPREAD(x->b), x->work.data, x->work.length, x->info);
    store_numbers(&least_room, 1, type, x->work.data);
    return true;
}

static bool divide_by_r(const problem *p, bool adjoint) {
    if (has_computed(dla_trsm(DLA_LEFT, DLA_UPPER, adjoint ? DLA_CONJ_TRANS : DLA_NO_TRANS, DLA_NON_UNIT, 1,
                              p->triangle, p->top)))
        return true;
    const gels_arguments *x = p->x;
    dla_type type = p->r->type;
    dla_scalar one = 0;
    store_reals((double[]){1}, 1, type, &one);
    if (p->in_place)
        CALL_SCALAPACK(type, "trsm", "L", "U", op_letter(type, adjoint), "N", x->n, x->nrhs, &one,
                       SPREAD(x->a), SPREAD(x->b));
    return p->in_place;
}

static bool solve(const problem *p) {
    if (p->overdetermined)
        return apply_q(p, true) && divide_by_r(p, false);
    const gels_arguments *x = p->x;
    int rest = abs(*x->m - *x->n), row = *x->b.row + MIN(*x->m, *x->n);
    dla_scalar zero = 0;
    CALL_SCALAPACK(p->r->type, "laset", "A", &rest, x->nrhs, &zero, &zero, x->b.data, &row, x->b.col,
                   x->b.descriptor);
    return divide_by_r(p, true) && apply_q(p, false);
}

static bool solve_with_tall(request *r, problem *p) {
    const gels_arguments *x = p->x;
    axis cols = r->operands[0].axes[COLS];
    p->tau = borrow_memory(r, held_before(cols, cols.start + cols.count), dla_type_size(r->type));
    p->triangle = p->tau ? borrow_view(r, r->operands[0].matrix, *x->n, *x->n) : NULL;
    p->in_place = p->triangle && factor_qr(r, &r->operands[0], p->tau, &p->factors);
    return p->in_place && solve(p);
}

/* The LQ factors of A, as p?gelqf stores them, are the adjoint of its adjoint's QR factors. */
static bool solve_with_wide(request *r, problem *p) {
    dla_matrix *a = r->operands[0].matrix, *adjoint;
    int m = *p->x->m, n = *p->x->n;
    dla_layout layout;
    dla_matrix_layout(p->b, &layout);
    layout.block_cols = 0;
    const dla_matrix *saved = save(r, &r->operands[1]);
    if (!saved || dla_matrix_create(dla_matrix_grid(a), r->type, n, m, &layout, &adjoint) != DLA_OK)
        return false;
    p->triangle = borrow_view(r, adjoint, m, m);
    bool solved = p->triangle && has_computed(dla_transpose(DLA_CONJ_TRANS, a, adjoint)) &&
                  has_computed(dla_factor(adjoint, DLA_QR, NULL, &p->factors)) && solve(p) &&
                  has_computed(dla_transpose(DLA_CONJ_TRANS, adjoint, a));
    if (!solved)
        restore(&r->operands[1], saved);
    dla_matrix_destroy(adjoint);
    return solved;
}

/* p?gels scales the others, and leaves the factors and the residual scaled. */
static bool is_in_mid_range(const request *r, const operand *a, int rows) {
    double least = real_type(r->type) == DLA_F32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    return is_bounded(a, rows, 0.5 / least) && !is_bounded(a, rows, least);
}

bool serve_gels(request *r, void *arguments) {
    gels_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->m, *x->n);
    const operand *b = declare(r, x->b, MAX(*x->m, *x->n), *x->nrhs);
    if (!accept_after_query(r, qr_work(QR, *x->m, *x->n),
                            plain_workspace(r, &x->work, *x->m >= *x->n ? qr_entries(a, a) : 0, x->info)))
        return false;
    bool tall = *x->m >= *x->n;
    problem p = {r,
                 x,
                 is_one_of(x->op, "N") == tall,
                 b->matrix,
                 borrow_view(r, b->matrix, MIN(*x->m, *x->n), *x->nrhs),
                 .in_place = false};
    bool solved = p.top && is_in_mid_range(r, a, *x->m) &&
                  is_in_mid_range(r, b, is_one_of(x->op, "N") ? *x->m : *x->n) &&
                  (tall ? solve_with_tall(r, &p) : solve_with_wide(r, &p));
    dla_factors_destroy(p.factors);
    return solved;
}
