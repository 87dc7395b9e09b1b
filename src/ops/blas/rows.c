/* Scaling and permuting a view's rows. */
#include "dist/move/rows.h"
#include "core/settings.h"
#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include <string.h>

void dlai_scale_rows(block factors, bool divide, view a) {
    for (span run = axis_next_run(a.rows, 0); run.start < run.end; run = axis_next_run(a.rows, run.end))
        dlai_block_scale_rows(block_rows(factors, run.start, run.end), divide,
                              view_local(view_rows(a, run.start, run.end)));
}

typedef struct row_scaling {
    job job;
    call *c;
    view factors, nearby, a;
    bool divide;
} row_scaling;

static void scale(job *self) {
    const row_scaling *s = (row_scaling *)self;
    view_copy(s->c, s->factors, s->nearby);
    dlai_block_scale_rows(view_local(s->nearby), s->divide, view_local(s->a));
}

job *dlai_scale_rows_prepare(call *c, view factors, bool divide, view a) {
    view model = {.type = a.type, .grid = a.grid};
    if (!type_is_complex(factors.type))
        model.type = type_is_single(a.type) ? DLA_F32 : DLA_F64;
    view nearby = view_scratch(c, model, a.rows, grid_whole_axis(a.grid, 1));
    dlai_transfer_prepare(c, factors.type, model.type);
    row_scaling *s = dlai_call_scratch(c, 1, sizeof *s);
    if (s)
        *s = (row_scaling){{scale}, c, factors, nearby, a, divide};
    return (job *)s;
}

typedef struct row_permutation {
    job job;
    const int32_t *order;
    bool inverse;
    view a;
    row_exchange exchange;
    bool *placed;
    block spare[2];
} row_permutation;

static void exchange(job *self) {
    row_permutation *s = (row_permutation *)self;
    dlai_rows_plan(&s->exchange, 0, s->a.rows.length, s->inverse ? NULL : s->order,
                   s->inverse ? s->order : NULL);
    dlai_rows_permute(&s->exchange, view_local(s->a));
}

static block row_at(block a, int64_t i) {
    return block_rows(a, i, i + 1);
}

static void follow_cycle(const row_permutation *s, block a, int64_t first) {
    int held = 0;
    block_copy(row_at(a, first), s->spare[held]);
    for (int64_t i = first; !s->placed[i]; i = s->order[i]) {
        int64_t next = s->order[i];
        if (s->inverse) {
            block_copy(row_at(a, next), s->spare[!held]);
            block_copy(s->spare[held], row_at(a, next));
            held = !held;
        } else {
            block_copy(next == first ? s->spare[held] : row_at(a, next), row_at(a, i));
        }
        s->placed[i] = true;
    }
}

/* For rows that are contiguous in memory and stay on their process. */
static void follow_cycles(job *self) {
    const row_permutation *s = (row_permutation *)self;
    block a = view_local(s->a);
    memset(s->placed, 0, (size_t)a.rows * sizeof *s->placed);
    for (int64_t first = 0; first < a.rows; first++)
        if (!s->placed[first] && s->order[first] != first)
            follow_cycle(s, a, first);
}

job *dlai_permute_rows_prepare(call *c, const int32_t *order, bool inverse, view a) {
    row_permutation *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    *s = (row_permutation){.job = {exchange}, .order = order, .inverse = inverse, .a = a};
    if (a.transposed && a.rows.procs == 1) {
        s->job.run = follow_cycles;
        s->placed = dlai_call_scratch(c, a.rows.length, sizeof *s->placed);
        for (int i = 0; i < 2; i++)
            s->spare[i] = block_transpose(block_scratch(c, a.type, axis_count(a.cols), 1));
    } else {
        s->exchange = dlai_rows_prepare(c, a, a.rows.length, dlai_tuning.permute_width, false);
    }
    return &s->job;
}
