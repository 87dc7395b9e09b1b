/* The one product that all others are built from, and the algorithms for operands on several processes. */
#pragma once

#include "ops/shared/algebra.h"

/* A product that reads only a region of a square A, or writes only a region of C, or neither. With a region
 * of A, C may be B. */
typedef struct masked_product {
    product p;
    region of_a, of_c;
    edge_rule edge; /* of A's region */
    dla_algorithm algorithm;
    bool b_mirrors_a; /* B is A transposed, and perhaps conjugated */
} masked_product;

void dlai_masked_product(call *c, const masked_product *m);

/* The transpose of a product without a region of A. */
static inline masked_product masked_product_transpose(const masked_product *m) {
    const product *p = &m->p;
    return (masked_product){
        .p = {p->alpha, p->beta, view_transpose(p->b), view_transpose(p->a), view_transpose(p->c)},
        .of_c = region_transpose(m->of_c),
        .b_mirrors_a = m->b_mirrors_a};
}

/* These are steps. The first picks one of the others. */
void dlai_product_distributed(call *c, const masked_product *m);

/* Any product. */
void dlai_product_keeping_c(call *c, const masked_product *m);

/* Without a region of C. */
void dlai_product_keeping_a(call *c, const masked_product *m);

/* Without a region of A. */
void dlai_product_inner(call *c, const masked_product *m);

/* Without regions. */
void dlai_product_fox(call *c, const product *p);

/* Without a region of A. An operand that does not line up with C is copied first. */
void dlai_product_rotating(call *c, const masked_product *m);

/* The same product with such operands, which are only shapes where they would be copies. */
product dlai_lined_up(const product *p, bool copied[2]);

/* C is cut into `rows` x `cols` parts and the inner dimension into `layers`, for as many ranks. */
typedef struct lattice {
    int rows, cols, layers;
} lattice;

/* One of those cuts, in blocks like the operand's own. */
static inline axis lattice_axis(axis own, int procs) {
    int64_t size = min64(own.procs > 1 ? own.block : own.length, ceil_div(own.length, procs));
    return (axis){own.length, size, size == own.block ? own.offset % (size * procs) : 0,
                  procs,      -1,   OVER_NOTHING};
}

/* Without regions, for an untransposed C. */
void dlai_product_replicated(call *c, const product *p, lattice shape);

/* C += alpha A B within its region, for this process's rows of A and columns of B. The first also applies
 * beta. */
void dlai_add_panel_product(call *c, const masked_product *m, bool is_first, block a, block b);

/* Whether each process holds whole columns of the view, and no two the same. */
static inline bool columns_are_whole(view v) {
    return v.rows.procs == 1 && v.cols.procs == grid_positions(v.grid);
}
