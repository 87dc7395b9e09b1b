/* Each kind of product, as a BLAS call on one process and otherwise in terms of the masked product. */
#include "dist/handles/region.h"
#include "dist/move/staircase.h"
#include "ops/blas/methods.h"

typedef struct local_product {
    job job;
    call *c;
    masked_product m;
    structure form; /* of A or C, for the kernels that take one */
} local_product;

static job *local_job(call *c, void (*run)(job *), const masked_product *m, structure form) {
    local_product *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (local_product){{run}, c, *m, form};
    return (job *)plan;
}

static bool adds_nothing(const product *p) {
    return p->alpha == 0 || view_is_empty(p->a) || view_is_empty(p->b);
}

static bool is_local(const product *p) {
    return views_on_one_process(p->a, p->c) && views_on_one_process(p->b, p->c);
}

static void only_scale(job *self) {
    const masked_product *m = &((local_product *)self)->m;
    dlai_region_scale(m->of_c, m->p.beta, m->p.c);
}

static void multiply_locally(job *self) {
    const local_product *plan = (local_product *)self;
    const masked_product *m = &plan->m;
    const product *p = &m->p;
    if (m->of_a.kind != REGION_ALL) {
        only_scale(self);
        dlai_multiply_region(plan->c, m->of_a, m->edge, p->alpha, p->a, view_local(p->b), view_local(p->c));
    } else if (m->of_c.kind != REGION_ALL) {
        only_scale(self);
        dlai_update_region(plan->c, m->of_c, p->alpha, view_local(p->a), view_local(p->b), p->c);
    } else {
        dlai_block_gemm(p->alpha, view_local(p->a), view_local(p->b), p->beta, view_local(p->c));
    }
}

job *dlai_masked_product_prepare(call *c, const masked_product *m) {
    if (!adds_nothing(&m->p) && !is_local(&m->p))
        return dlai_blas_distributed.product(c, m);
    return local_job(c, adds_nothing(&m->p) ? only_scale : multiply_locally, m, (structure){0});
}

job *dlai_gemm_prepare(call *c, const product *p) {
    return dlai_masked_product_prepare(c, &(masked_product){.p = *p});
}

job *dlai_gemmt_prepare(call *c, const product *p, bool lower) {
    return dlai_masked_product_prepare(c, &(masked_product){.p = *p, .of_c = region_triangle(lower)});
}

static masked_product triangular_product(const product *p, triangle shape) {
    return (masked_product){
        .p = *p, .of_a = region_triangle(shape.lower), .edge = shape.unit ? EDGE_ONES : EDGE_AS_STORED};
}

static void call_trmm(job *self) {
    const local_product *plan = (local_product *)self;
    dlai_block_trmm(plan->form.shape, plan->m.p.alpha, view_local(plan->m.p.a), view_local(plan->m.p.c));
}

job *dlai_trmm_prepare(call *c, const triangular_system *s) {
    masked_product m = triangular_product(&(product){s->alpha, 0, s->t, s->b, s->b}, s->shape);
    if (is_local(&m.p))
        return local_job(c, call_trmm, &m, (structure){STRUCTURE_TRIANGULAR, s->shape});
    return dlai_masked_product_prepare(c, &m);
}

static void call_symm(job *self) {
    const local_product *plan = (local_product *)self;
    const product *p = &plan->m.p;
    dlai_block_symm(plan->form.kind == STRUCTURE_HERMITIAN, plan->form.shape.lower, p->alpha,
                    view_local(p->a), view_local(p->b), p->beta, view_local(p->c));
}

/* For one column, symm would spend most of its time packing A. */
static bool suits_symm(const product *p) {
    return is_local(p) && !adds_nothing(p) && p->c.cols.length > 1 && !p->a.conjugated && !p->b.conjugated &&
           p->a.transposed == p->c.transposed && p->b.transposed == p->c.transposed;
}

job *dlai_structured_product_prepare(call *c, const product *p, structure of_a) {
    if (of_a.kind == STRUCTURE_GENERAL)
        return dlai_gemm_prepare(c, p);
    masked_product stored = triangular_product(p, of_a.shape);
    if (of_a.kind == STRUCTURE_TRIANGULAR)
        return dlai_masked_product_prepare(c, &stored);
    if (suits_symm(p))
        return local_job(c, call_symm, &stored, of_a);
    stored.edge = of_a.kind == STRUCTURE_HERMITIAN ? EDGE_REAL_PARTS : EDGE_AS_STORED;
    masked_product mirrored = {.p = {p->alpha, 1, structure_mirror(of_a, p->a), p->b, p->c},
                               .of_a = region_strict(!of_a.shape.lower)};
    job *first = dlai_masked_product_prepare(c, &stored);
    return dlai_sequence_prepare(c, first, dlai_masked_product_prepare(c, &mirrored));
}

static void call_rank_update(const local_product *plan, const block *b) {
    const product *p = &plan->m.p;
    if (!block_is_empty(view_local(p->c)))
        dlai_block_rank_update(plan->form.kind == STRUCTURE_HERMITIAN, plan->form.shape.lower, p->alpha,
                               view_local(p->a), b, p->beta, view_local(p->c));
}

static void call_syrk(job *self) {
    call_rank_update((local_product *)self, NULL);
}

static void call_syr2k(job *self) {
    block b = view_local(((local_product *)self)->m.p.b);
    call_rank_update((local_product *)self, &b);
}

static bool suits_syrk(const product *p, structure of_c) {
    bool conjugated = p->a.transposed && of_c.kind == STRUCTURE_HERMITIAN && type_is_complex(p->c.type);
    return is_local(p) && !adds_nothing(p) && !p->c.transposed && p->a.transposed == p->b.transposed &&
           p->a.conjugated == conjugated && p->b.conjugated == conjugated;
}

static void make_diagonal_real(job *self) {
    dlai_make_diagonal_real(((local_product *)self)->m.p.c);
}

job *dlai_rank_update_prepare(call *c, const product *p, structure of_c, bool twice) {
    masked_product whole = {.p = {p->alpha, p->beta, p->a, twice ? p->b : p->a, p->c}};
    if (suits_syrk(&whole.p, of_c))
        return local_job(c, twice ? call_syr2k : call_syrk, &whole, of_c);
    bool hermitian = of_c.kind == STRUCTURE_HERMITIAN;
    masked_product first = {.p = {p->alpha, p->beta, p->a, structure_mirror(of_c, whole.p.b), p->c},
                            .of_c = region_triangle(of_c.shape.lower),
                            .b_mirrors_a = !twice};
    job *work = dlai_masked_product_prepare(c, &first);
    if (twice) {
        product second = {hermitian ? conj(p->alpha) : p->alpha, 1, p->b, structure_mirror(of_c, p->a), p->c};
        work = dlai_sequence_prepare(c, work, dlai_gemmt_prepare(c, &second, of_c.shape.lower));
    }
    if (!hermitian)
        return work;
    /* Before, because the old imaginary parts may be anything; after, because the new ones are rounding
     * errors. */
    job *cleaning = local_job(c, make_diagonal_real, &whole, of_c);
    return dlai_sequence_prepare(c, cleaning, dlai_sequence_prepare(c, work, cleaning));
}
