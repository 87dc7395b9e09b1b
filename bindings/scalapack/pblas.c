/* The level 3 PBLAS. */
#include "pblas.h"

#include "request.h"
#include <complex.h>

/* One call to dla, whose output is the last operand. */
typedef struct product {
    dla_status (*run)(const struct product *p, operand *operands);
    dla_side side;
    dla_triangle part;
    dla_op op, op_b;
    dla_diagonal diagonal;
    dla_scalar alpha, beta;
} product;

/* dla refuses an output that overlaps an input, as A^T A does when it goes into A's unused triangle. */
static void run_product(request *r, product p, dla_triangle written) {
    operand *output = &r->operands[r->operand_count - 1];
    dla_status status = p.run(&p, r->operands);
    if (status == DLA_ERR_ARGUMENT) {
        operand_displace(output);
        status = p.run(&p, r->operands);
    }
    spoil_unless(status, written, output->matrix);
}

/* The sizes are those of op(A). */
static void declare_input(request *r, submatrix a, const char *op, int rows, int cols) {
    bool plain = is_one_of(op, "N");
    declare(r, a, plain ? rows : cols, plain ? cols : rows, READ);
}

static dla_status gemm(const product *p, operand *o) {
    return dla_gemm(p->op, p->op_b, p->alpha, o[0].matrix, o[1].matrix, p->beta, o[2].matrix);
}

void serve_gemm(request *r, void *arguments) {
    const gemm_arguments *x = arguments;
    declare_input(r, x->a, x->op_a, *x->m, *x->k);
    declare_input(r, x->b, x->op_b, *x->k, *x->n);
    declare(r, x->c, *x->m, *x->n, WRITTEN);
    if (!is_one_of(x->op_a, "NTC") || !is_one_of(x->op_b, "NTC") || !accept_if_legal(r))
        return;
    product p = {gemm, .op = op_named(x->op_a), .op_b = op_named(x->op_b)};
    p.alpha = shared_number(r->grid, x->alpha, r->type);
    p.beta = shared_number(r->grid, x->beta, r->type);
    run_product(r, p, BOTH_TRIANGLES);
}

static dla_status syrk(const product *p, operand *o) {
    return dla_syrk(p->part, p->op, p->alpha, o[0].matrix, p->beta, o[1].matrix);
}

static dla_status herk(const product *p, operand *o) {
    return dla_herk(p->part, p->op, creal(p->alpha), o[0].matrix, creal(p->beta), o[1].matrix);
}

static void serve_rank_k(request *r, const rank_k_arguments *x, product p, const char *ops,
                         dla_type scalars) {
    declare_input(r, x->a, x->op, *x->n, *x->k);
    declare(r, x->c, *x->n, *x->n, WRITTEN);
    if (!is_one_of(x->uplo, "UL") || !is_one_of(x->op, ops) || !accept_if_legal(r))
        return;
    p.part = triangle_named(x->uplo);
    p.op = op_named(x->op);
    p.alpha = shared_number(r->grid, x->alpha, scalars);
    p.beta = shared_number(r->grid, x->beta, scalars);
    run_product(r, p, p.part);
}

void serve_syrk(request *r, void *arguments) {
    serve_rank_k(r, arguments, (product){.run = syrk}, is_complex(r->type) ? "NT" : "NTC", r->type);
}

void serve_herk(request *r, void *arguments) {
    serve_rank_k(r, arguments, (product){.run = herk}, "NC", real_type(r->type));
}

static dla_matrix *unknowns(dla_side side, dla_matrix *b, int64_t start, int64_t end) {
    return side == DLA_LEFT ? view_of(b, start, 0, end - start, dla_matrix_cols(b))
                            : view_of(b, 0, start, dla_matrix_rows(b), end - start);
}

dla_status solve_triangular(dla_side side, dla_triangle part, dla_op op, dla_diagonal diagonal,
                            dla_scalar alpha, dla_matrix *a, dla_matrix *b) {
    bool forward = ((part == DLA_LOWER) == (op == DLA_NO_TRANS)) == (side == DLA_LEFT);
    int64_t start = 0, end = dla_matrix_rows(a);
    dla_status status = dla_trsm(side, part, op, diagonal, alpha, a, b);
    while (status == DLA_ERR_SINGULAR) {
        int64_t zero = start + dla_error_row();
        dla_matrix *lost = forward ? unknowns(side, b, zero, end) : unknowns(side, b, start, zero + 1);
        spoil(BOTH_TRIANGLES, lost);
        dla_matrix_destroy(lost);
        start = forward ? start : zero + 1;
        end = forward ? zero : end;
        dla_matrix *triangle = view_of(a, start, start, end - start, end - start);
        dla_matrix *rest = unknowns(side, b, start, end);
        status = dla_trsm(side, part, op, diagonal, alpha, triangle, rest);
        dla_matrix_destroy(triangle);
        dla_matrix_destroy(rest);
    }
    return status;
}

static dla_status trmm(const product *p, operand *o) {
    return dla_trmm(p->side, p->part, p->op, p->diagonal, p->alpha, o[0].matrix, o[1].matrix);
}

static dla_status trsm(const product *p, operand *o) {
    return solve_triangular(p->side, p->part, p->op, p->diagonal, p->alpha, o[0].matrix, o[1].matrix);
}

static void serve_triangular(request *r, const triangular_arguments *x, product p) {
    p.side = is_one_of(x->side, "L") ? DLA_LEFT : DLA_RIGHT;
    int order = p.side == DLA_LEFT ? *x->m : *x->n;
    declare(r, x->a, order, order, READ);
    declare(r, x->b, *x->m, *x->n, WRITTEN);
    if (!is_one_of(x->side, "LR") || !is_one_of(x->uplo, "UL") || !is_one_of(x->op, "NTC") ||
        !is_one_of(x->diagonal, "UN") || !accept_if_legal(r))
        return;
    p.part = triangle_named(x->uplo);
    p.op = op_named(x->op);
    p.diagonal = diagonal_named(x->diagonal);
    p.alpha = shared_number(r->grid, x->alpha, r->type);
    run_product(r, p, BOTH_TRIANGLES);
}

void serve_trmm(request *r, void *arguments) {
    serve_triangular(r, arguments, (product){.run = trmm});
}

void serve_trsm(request *r, void *arguments) {
    serve_triangular(r, arguments, (product){.run = trsm});
}
