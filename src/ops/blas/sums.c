/* Adding one view to a region of another. */
#include "core/settings.h"
#include "dist/handles/region.h"
#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/shared/diagonal.h"

typedef struct addition {
    job job;
    call *c;
    region r;
    dla_scalar alpha, beta;
    view from, to;
    int64_t width;
    char *buffer;
    bool real_diagonal;
} addition;

void dlai_make_diagonal_real(view a) {
    block entries;
    for (span run = {0}; type_is_complex(a.type) && dlai_next_diagonal_run(a, &run, &entries);)
        for (int64_t i = 0; i < entries.rows; i++)
            dlai_block_set(entries, i, 0, creal(dlai_block_get(entries, i, 0)));
}

/* The square that the diagonal crosses goes through the buffer, and the rest straight to its place. */
static void add_strip(const addition *s, span cols) {
    bool lower = s->r.kind == REGION_LOWER;
    int64_t count = s->to.rows.length;
    span some = region_rows(s->r, count, cols);
    span all = region_rows(s->r, count, lower ? (span){cols.end, cols.end} : (span){cols.start, cols.start});
    span crossed = lower ? (span){some.start, all.start} : (span){all.end, some.end};
    view_add(s->c, s->alpha, view_spans(s->from, all, cols), s->beta, view_spans(s->to, all, cols));
    view square = view_spans(s->to, crossed, cols);
    view copy = view_packed(square, square.rows, square.cols, s->buffer);
    view_copy(s->c, view_spans(s->from, crossed, cols), copy);
    region_add(region_from(s->r, crossed.start, cols.start), s->alpha, view_local(copy), s->beta, square);
}

static void run(job *self) {
    const addition *s = (addition *)self;
    if (s->alpha == 0)
        dlai_region_scale(s->r, s->beta, s->to);
    else if (s->r.kind == REGION_ALL)
        view_add(s->c, s->alpha, s->from, s->beta, s->to);
    else if (!s->buffer)
        region_add(s->r, s->alpha, view_local(s->from), s->beta, s->to);
    else
        for (int64_t start = 0; start < s->to.cols.length; start += s->width)
            add_strip(s, (span){start, min64(start + s->width, s->to.cols.length)});
    if (s->real_diagonal)
        dlai_make_diagonal_real(s->to);
}

job *dlai_add_prepare(call *c, region r, dla_scalar alpha, view from, dla_scalar beta, view to) {
    addition *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    *s = (addition){{run}, c,    r,  alpha,
                    beta,  from, to, .width = min64(dlai_tuning.mirror_panel, to.cols.length)};
    if (r.kind != REGION_ALL && !(views_aligned(from, to) && from.transposed == to.transposed))
        s->buffer = block_scratch(c, to.type, s->width, s->width).data;
    dlai_transfer_prepare(c, to.type, to.type);
    return &s->job;
}

job *dlai_mirror_prepare(call *c, structure of_a, view a) {
    job *work = dlai_add_prepare(c, region_strict(!of_a.shape.lower), 1, structure_mirror(of_a, a), 0, a);
    if (work)
        ((addition *)work)->real_diagonal = of_a.kind == STRUCTURE_HERMITIAN;
    return work;
}
