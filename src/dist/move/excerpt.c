/* Whole rectangles travel, with whatever the other half keeps in them, and the diagonal is minded locally. */
#include "dist/move/excerpt.h"

#include "dist/handles/region.h"
#include "dist/move/transfer.h"

excerpt dlai_excerpt_plan(call *c, const dla_matrix *a, int64_t rows, int64_t cols) {
    view v = a->view;
    dlai_transfer_prepare(c, v.type, v.type);
    return (excerpt){a, view_scratch_on(c, v.grid, v.type, rows, cols),
                     view_scratch_on(c, v.grid, v.type, rows, cols)};
}

static void move_region(call *c, const excerpt *e, halves h, region r, span rows, span cols, bool storing) {
    for (int which = 0; which < 2; which++) {
        int64_t start = halves_start(h, which);
        span i = span_overlap(rows, (span){start, start + h.part[which].rows.length});
        span j = span_overlap(cols, (span){start, start + h.part[which].cols.length});
        int64_t height = span_length(i), width = span_length(j);
        if (height <= 0 || width <= 0)
            continue;
        view stored = view_part(h.part[which], i.start - start, j.start - start, height, width);
        view room = view_part(e->room, i.start - rows.start, j.start - cols.start, height, width);
        view spare = view_part(e->spare, i.start - rows.start, j.start - cols.start, height, width);
        view_copy(c, stored, spare);
        region_add(region_from(r, i.start, j.start), 1, view_local(storing ? room : spare), 0,
                   storing ? spare : room);
        if (storing)
            view_copy(c, spare, stored);
    }
}

view dlai_excerpt_load(call *c, const excerpt *e, span rows, span cols) {
    structure form = e->a->form;
    halves h = dlai_packed_halves(e->a);
    view room = excerpt_room(e, rows, cols);
    dlai_block_fill(view_local(room), 0);
    move_region(c, e, h, region_triangle(h.lower), rows, cols, false);
    if (is_mirrored(form))
        move_region(c, e, halves_op(mirror_op(form), h), region_strict(!h.lower), rows, cols, false);
    span both = span_overlap(rows, cols);
    block entry;
    for (int64_t i = both.start; i < both.end && form.kind == STRUCTURE_HERMITIAN; i++)
        if (view_holds(room, i - rows.start, i - cols.start, &entry))
            dlai_block_make_real(entry);
    return room;
}

void dlai_excerpt_store(call *c, const excerpt *e, span rows, span cols) {
    halves h = dlai_packed_halves(e->a);
    move_region(c, e, h, region_triangle(h.lower), rows, cols, true);
}
