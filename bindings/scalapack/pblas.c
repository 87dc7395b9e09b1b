/* The level 3 PBLAS. dla refuses an output that overlaps an input, a scalar that differs between processes
 * and a zero on the diagonal, so ScaLAPACK gets those. */
#include "request.h"
#include "scan.h"

#include <complex.h>

/* The sizes are those of op(A). */
static const operand *declare_input(request *r, submatrix a, const char *op, int rows, int cols) {
    bool plain = is_one_of(op, "N");
    return declare(r, a, plain ? rows : cols, plain ? cols : rows);
}

/* With alpha = 0 the PBLAS only scale the output, each process by itself. */
static bool accept_product(request *r, dla_scalar alpha, work w) {
    return alpha != 0 && accept_if_all_take_part(r, w);
}

bool serve_gemm(request *r, void *arguments) {
    const gemm_arguments *x = arguments;
    const operand *a = declare_input(r, x->a, x->op_a, *x->m, *x->k);
    const operand *b = declare_input(r, x->b, x->op_b, *x->k, *x->n);
    const operand *c = declare(r, x->c, *x->m, *x->n);
    dla_scalar alpha = number_at(x->alpha, r->type);
    return is_one_of(x->op_a, "NTC") && is_one_of(x->op_b, "NTC") &&
           accept_product(r, alpha, (work){PRODUCT, {*x->m, *x->n, *x->k}}) &&
           has_computed(dla_gemm(op_named(x->op_a), op_named(x->op_b), alpha, a->matrix, b->matrix,
                                 number_at(x->beta, r->type), c->matrix));
}

bool serve_rank_update(request *r, void *arguments) {
    const rank_k_arguments *x = arguments;
    bool hermitian = r->routine->family == HERK || r->routine->family == HER2K;
    const operand *a = declare_input(r, x->a, x->op, *x->n, *x->k);
    const operand *b = x->b.data == ABSENT ? NULL : declare_input(r, x->b, x->op, *x->n, *x->k);
    operand *c = declare(r, x->c, *x->n, *x->n);
    c->triangular = true;
    dla_type scalars = hermitian ? real_type(r->type) : r->type;
    dla_scalar alpha = number_at(x->alpha, b ? r->type : scalars), beta = number_at(x->beta, scalars);
    const char *ops = hermitian ? "NC" : is_complex(r->type) ? "NT" : "NTC";
    if (!is_one_of(x->uplo, "UL") || !is_one_of(x->op, ops) ||
        !accept_product(r, alpha, (work){RANK_K_UPDATE, {*x->n, *x->n, *x->k}}))
        return false;
    dla_triangle part = triangle_named(x->uplo);
    dla_op op = op_named(x->op);
    if (b)
        return has_computed(hermitian
                                ? dla_her2k(part, op, alpha, a->matrix, b->matrix, creal(beta), c->matrix)
                                : dla_syr2k(part, op, alpha, a->matrix, b->matrix, beta, c->matrix));
    return has_computed(hermitian ? dla_herk(part, op, creal(alpha), a->matrix, creal(beta), c->matrix)
                                  : dla_syrk(part, op, alpha, a->matrix, beta, c->matrix));
}

bool serve_symm(request *r, void *arguments) {
    const symm_arguments *x = arguments;
    dla_side side = is_one_of(x->side, "L") ? DLA_LEFT : DLA_RIGHT;
    int order = side == DLA_LEFT ? *x->m : *x->n;
    operand *a = declare(r, x->a, order, order);
    const operand *b = declare(r, x->b, *x->m, *x->n), *c = declare(r, x->c, *x->m, *x->n);
    a->triangular = true;
    dla_scalar alpha = number_at(x->alpha, r->type);
    return is_one_of(x->side, "LR") && is_one_of(x->uplo, "UL") &&
           accept_product(r, alpha, (work){SYMMETRIC_PRODUCT, {*x->m, *x->n, order}}) &&
           has_computed((r->routine->family == HEMM ? dla_hemm : dla_symm)(
               side, triangle_named(x->uplo), alpha, a->matrix, b->matrix, number_at(x->beta, r->type),
               c->matrix));
}

/* Between matrices that are dealt out alike, the PBLAS send nothing, and dla has nothing to gain. */
bool serve_geadd(request *r, void *arguments) {
    const geadd_arguments *x = arguments;
    const char *op = x->op == ABSENT ? r->routine->implied_op : x->op;
    const operand *a = declare_input(r, x->a, op, *x->m, *x->n), *c = declare(r, x->c, *x->m, *x->n);
    dla_scalar alpha = number_at(x->alpha, r->type);
    work_kind kind = is_one_of(op, "N") && operands_are_alike(a, c) ? NO_SIZE : SUM;
    return is_one_of(op, "NTC") && accept_product(r, alpha, (work){kind, {*x->m, *x->n, 1}}) &&
           has_computed(dla_add(op_named(op), alpha, a->matrix, number_at(x->beta, r->type), c->matrix));
}

bool serve_triangular(request *r, void *arguments) {
    const triangular_arguments *x = arguments;
    bool solving = r->routine->family == TRSM;
    dla_side side = is_one_of(x->side, "L") ? DLA_LEFT : DLA_RIGHT;
    int order = side == DLA_LEFT ? *x->m : *x->n;
    operand *a = declare(r, x->a, order, order);
    const operand *b = declare(r, x->b, *x->m, *x->n);
    a->triangular = true;
    dla_scalar alpha = number_at(x->alpha, r->type);
    if (!is_one_of(x->side, "LR") || !is_one_of(x->uplo, "UL") || !is_one_of(x->op, "NTC") ||
        !is_one_of(x->diagonal, "UN") ||
        !accept_product(
            r, alpha,
            solving ? triangular_solve(*x->m, *x->n, order, r->place.procs[side == DLA_LEFT ? COLS : ROWS])
                    : (work){TRIANGULAR_PRODUCT, {*x->m, *x->n, order}}))
        return false;
    dla_triangle part = triangle_named(x->uplo);
    dla_diagonal diagonal = diagonal_named(x->diagonal);
    return (solving || (is_finite_triangle(a, part, diagonal) && is_finite(b))) &&
           has_computed((solving ? dla_trsm : dla_trmm)(side, part, op_named(x->op), diagonal, alpha,
                                                        a->matrix, b->matrix));
}
