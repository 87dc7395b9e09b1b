/* The BLAS for a triangle in two halves: once on each corner, and a product for the side between them. */
#include "ops/blas/blas.h"
#include "ops/blas/methods.h"

/* The side takes the rows of one corner to those of the other. This is the first. */
static int source_of(halves h) {
    return !h.lower;
}

static void add_side(call *c, dla_scalar alpha, halves h, view b, view sum) {
    dlai_gemm(c, alpha, halves_side(h), halves_rows(h, source_of(h), b), 1,
              halves_rows(h, !source_of(h), sum));
}

void dlai_multiply_halves(call *c, const product *p, structure_kind kind, halves h) {
    structure form = {kind, {.lower = h.lower}};
    for (int i = 0; i < 2 - is_undivided(h); i++) {
        product corner = {p->alpha, p->beta, halves_corner(h, i), halves_rows(h, i, p->b),
                          halves_rows(h, i, p->c)};
        if (is_mirrored(form))
            dlai_symm(c, &corner, form);
        else
            dlai_masked_product(c, &(masked_product){corner, .of_a = region_triangle(h.lower)});
    }
    if (is_undivided(h))
        return;
    add_side(c, p->alpha, h, p->b, p->c);
    if (is_mirrored(form))
        add_side(c, p->alpha, halves_op(mirror_op(form), h), p->b, p->c);
}

void dlai_trsm_halves(call *c, bool unit, halves t, view b) {
    triangle shape = {t.lower, unit};
    if (is_undivided(t)) {
        dlai_trsm(c, shape, t.part[0], b);
        return;
    }
    int first = source_of(t);
    dlai_trsm(c, shape, halves_corner(t, first), halves_rows(t, first, b));
    add_side(c, -1, t, b, b);
    dlai_trsm(c, shape, halves_corner(t, !first), halves_rows(t, !first, b));
}

void dlai_trmm_halves(call *c, bool unit, dla_scalar alpha, halves t, view b) {
    triangle shape = {t.lower, unit};
    if (is_undivided(t)) {
        dlai_trmm(c, shape, alpha, t.part[0], b);
        return;
    }
    int last = source_of(t);
    dlai_trmm(c, shape, alpha, halves_corner(t, !last), halves_rows(t, !last, b));
    add_side(c, alpha, t, b, b);
    dlai_trmm(c, shape, alpha, halves_corner(t, last), halves_rows(t, last, b));
}

void dlai_rank_update_halves(call *c, const product *p, structure_kind kind, halves sum, bool twice) {
    structure form = {kind, {.lower = sum.lower}};
    for (int i = 0; i < 2 - is_undivided(sum); i++)
        dlai_rank_update(c,
                         &(product){p->alpha, p->beta, halves_rows(sum, i, p->a), halves_rows(sum, i, p->b),
                                    halves_corner(sum, i)},
                         form, twice);
    if (is_undivided(sum))
        return;
    int cols = source_of(sum);
    dlai_gemm(c, p->alpha, halves_rows(sum, !cols, p->a),
              structure_mirror(form, halves_rows(sum, cols, p->b)), p->beta, halves_side(sum));
    if (twice)
        dlai_gemm(c, kind == STRUCTURE_HERMITIAN ? conj(p->alpha) : p->alpha, halves_rows(sum, !cols, p->b),
                  structure_mirror(form, halves_rows(sum, cols, p->a)), 1, halves_side(sum));
}

/* The rows or columns that a part has from `first` on, counted from there. */
static span reach(halves h, int which, axis x, int64_t first) {
    int64_t start = halves_start(h, which) - first;
    return (span){start, start + x.length};
}

static span common(int64_t length, span x, span y) {
    return span_overlap((span){0, length}, span_overlap(x, y));
}

static view part_at(spot s, int which, span rows, span cols) {
    int64_t start = halves_start(s.h, which);
    return view_part(s.h.part[which], s.row + rows.start - start, s.col + cols.start - start,
                     span_length(rows), span_length(cols));
}

void dlai_copy_halves(call *c, region r, int64_t height, int64_t width, spot from, spot to) {
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            view source = from.h.part[i], target = to.h.part[j];
            span rows =
                common(height, reach(from.h, i, source.rows, from.row), reach(to.h, j, target.rows, to.row));
            span cols =
                common(width, reach(from.h, i, source.cols, from.col), reach(to.h, j, target.cols, to.col));
            if (span_length(rows) > 0 && span_length(cols) > 0)
                dlai_add(c, region_from(r, rows.start, cols.start), 1, part_at(from, i, rows, cols), 0,
                         part_at(to, j, rows, cols));
        }
    }
}
