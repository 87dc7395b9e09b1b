/* Each kind of product, as a BLAS call on one process and otherwise in terms of the masked product. */
#include "dist/handles/device.h"
#include "dist/move/staircase.h"
#include "ops/blas/blas.h"
#include "ops/blas/methods.h"
#include "ops/shared/diagonal.h"

static bool adds_nothing(const product *p) {
    return p->alpha == 0 || view_is_empty(p->a) || view_is_empty(p->b);
}

static bool is_local(const product *p) {
    return views_on_one_process(p->a, p->c) && views_on_one_process(p->b, p->c);
}

static void multiply_locally(call *c, const masked_product *m) {
    const product *p = &m->p;
    block a = view_local(p->a), b = view_local(p->b), sum = view_local(p->c);
    bool is_masked = m->of_a.kind != REGION_ALL || m->of_c.kind != REGION_ALL;
    if (is_masked)
        dlai_region_scale(m->of_c, p->beta, p->c);
    if (m->of_a.kind != REGION_ALL)
        dlai_multiply_region(c, m->of_a, m->edge, p->alpha, p->a, b, sum);
    else if (is_masked)
        dlai_update_region(c, m->of_c, p->alpha, a, b, p->c);
    else
        dlai_block_gemm(p->alpha, a, b, p->beta, sum);
}

void dlai_masked_product(call *c, const masked_product *m) {
    RELEASE_ON_RETURN(c);
    if (adds_nothing(&m->p)) {
        view_scale(c, m->of_c, m->p.beta, m->p.c);
        return;
    }
    masked_product placed = *m;
    USE_DEVICE(c, product_flops(m->p.c, m->p.a.cols.length), &placed.p.c, &placed.p.a, &placed.p.b);
    if (!is_local(&m->p))
        dlai_product_distributed(c, &placed);
    else if (call_runs(c))
        multiply_locally(c, &placed);
}

void dlai_gemm(call *c, dla_scalar alpha, view a, view b, dla_scalar beta, view sum) {
    dlai_masked_product(c, &(masked_product){.p = {alpha, beta, a, b, sum}});
}

void dlai_gemmt(call *c, bool lower, dla_scalar alpha, view a, view b, dla_scalar beta, view sum) {
    dlai_masked_product(c, &(masked_product){{alpha, beta, a, b, sum}, .of_c = region_triangle(lower)});
}

static masked_product triangular_product(const product *p, triangle shape) {
    return (masked_product){
        .p = *p, .of_a = region_triangle(shape.lower), .edge = shape.unit ? EDGE_ONES : EDGE_AS_STORED};
}

void dlai_trmm(call *c, triangle shape, dla_scalar alpha, view t, view b) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, product_flops(b, t.rows.length) / 2, &b, &t);
    masked_product m = triangular_product(&(product){alpha, 0, t, b, b}, shape);
    if (!is_local(&m.p))
        dlai_masked_product(c, &m);
    else if (call_runs(c))
        dlai_block_trmm(shape, alpha, view_local(t), view_local(b));
}

/* For one column, symm would spend most of its time packing A. */
static bool suits_symm(const product *p) {
    return is_local(p) && !adds_nothing(p) && p->c.cols.length > 1 && !p->a.conjugated && !p->b.conjugated &&
           p->a.transposed == p->c.transposed && p->b.transposed == p->c.transposed;
}

/* A symmetric matrix is its stored triangle plus the mirror image of that without the diagonal. */
void dlai_symm(call *c, const product *p, structure of_a) {
    RELEASE_ON_RETURN(c);
    product placed = *p;
    USE_DEVICE(c, product_flops(p->c, p->a.cols.length), &placed.c, &placed.a, &placed.b);
    p = &placed;
    bool hermitian = of_a.kind == STRUCTURE_HERMITIAN;
    masked_product stored = triangular_product(p, of_a.shape);
    stored.edge = hermitian ? EDGE_REAL_PARTS : stored.edge;
    if (!suits_symm(p)) {
        dlai_masked_product(c, &stored);
        dlai_masked_product(c, &(masked_product){{p->alpha, 1, structure_mirror(of_a, p->a), p->b, p->c},
                                                 .of_a = region_strict(!of_a.shape.lower)});
    } else if (call_runs(c)) {
        dlai_block_symm(hermitian, of_a.shape.lower, p->alpha, view_local(p->a), view_local(p->b), p->beta,
                        view_local(p->c));
    }
}

static bool suits_syrk(const product *p, structure of_c) {
    bool conjugated = p->a.transposed && of_c.kind == STRUCTURE_HERMITIAN && type_is_complex(p->c.type);
    return is_local(p) && !adds_nothing(p) && !p->c.transposed && p->a.transposed == p->b.transposed &&
           p->a.conjugated == conjugated && p->b.conjugated == conjugated;
}

void dlai_rank_update(call *c, const product *p, structure of_c, bool twice) {
    RELEASE_ON_RETURN(c);
    product placed = *p;
    USE_DEVICE(c, product_flops(p->c, p->a.cols.length) / (twice ? 1 : 2), &placed.c, &placed.a,
               twice ? &placed.b : NULL);
    p = &placed;
    bool hermitian = of_c.kind == STRUCTURE_HERMITIAN, lower = of_c.shape.lower;
    view b = twice ? p->b : p->a;
    if (suits_syrk(&(product){p->alpha, p->beta, p->a, b, p->c}, of_c)) {
        block second = view_local(b);
        if (call_runs(c))
            dlai_block_rank_update(hermitian, lower, p->alpha, view_local(p->a), twice ? &second : NULL,
                                   p->beta, view_local(p->c));
        return;
    }
    if (hermitian) /* the old imaginary parts may be anything */
        dlai_make_diagonal_real(c, p->c);
    dlai_masked_product(c, &(masked_product){{p->alpha, p->beta, p->a, structure_mirror(of_c, b), p->c},
                                             .of_c = region_triangle(lower),
                                             .b_mirrors_a = !twice});
    if (twice)
        dlai_gemmt(c, lower, hermitian ? conj(p->alpha) : p->alpha, b, structure_mirror(of_c, p->a), 1, p->c);
    if (hermitian) /* the new ones are rounding errors */
        dlai_make_diagonal_real(c, p->c);
}
