#include "dist/move/transposer.h"

#include "dist/handles/device.h"
#include "dist/move/messages.h"
#include <string.h>

typedef enum pass { MEASURING, PACKING, UNPACKING, RETURNING, ADDING } pass;

transposer dlai_transposer_plan(call *c, view target, int64_t width) {
    int64_t rows = axis_count(target.cols);
    transposer x = {.result = panel_scratch(c, target.type, rows, width)};
    x.box = block_scratch(c, target.type, target.rows.procs > 1 ? rows : 0, width).data;
    x.starts = dlai_call_scratch(c, target.rows.procs + 1, sizeof *x.starts);
    x.parts = dlai_call_zeros(c, target.rows.procs, sizeof *x.parts);
    return x;
}

/* Visits the result's runs of rows that have one owner in the panel, and advances that owner's start. */
static void walk(transposer *x, view panel, view result, pass what) {
    for (span run = axis_next_run(result.rows, 0); run.start < run.end;
         run = axis_next_run(result.rows, run.end)) {
        run.end = min64(run.end, axis_run_end(panel.rows, run.start));
        int owner = axis_owner(panel.rows, run.start);
        view to = view_rows(result, run.start, run.end);
        block boxed = view_local(
            view_packed(to, to.rows, to.cols, block_packed(to.type, x->box + x->starts[owner], 0, 0)));
        x->starts[owner] += block_bytes(boxed);
        if (what == PACKING && owner == panel.rows.me)
            block_copy(view_local(view_rows(panel, run.start, run.end)), boxed);
        if (what == UNPACKING)
            block_copy(owner == panel.rows.me ? view_local(view_rows(panel, run.start, run.end)) : boxed,
                       view_local(to));
        if (what == RETURNING)
            block_copy(view_local(to), boxed);
        if (what == ADDING && owner == panel.rows.me)
            dlai_block_add(1, boxed, 1, view_local(view_rows(panel, run.start, run.end)));
    }
}

/* After a walk, each start is the next one's. */
static void rewind_starts(transposer *x, int procs) {
    memmove(x->starts + 1, x->starts, (size_t)procs * sizeof *x->starts);
    x->starts[0] = 0;
}

/* Sets the starts, and returns how many processes own some of the result's rows. */
static int measure(transposer *x, view panel, view result) {
    int procs = panel.rows.procs, owners = 0;
    memset(x->starts, 0, (size_t)procs * sizeof *x->starts);
    walk(x, panel, result, MEASURING);
    for (int p = 0; p < procs; p++) {
        owners += x->starts[p] > 0;
        x->starts[p] += p > 0 ? x->starts[p - 1] : 0;
    }
    rewind_starts(x, procs);
    return owners;
}

/* If all rows have one owner, as on a square grid, its message is the result. */
static void exchange(call *c, transposer x, view panel, view result) {
    ON_HOST_UNTIL_RETURN();
    block_fetch(view_local(panel), TO_READ);
    int procs = panel.rows.procs, owners = measure(&x, panel, result);
    x.box = owners == 1 ? x.result.data : x.box;
    walk(&x, panel, result, PACKING);
    rewind_starts(&x, procs);
    for (int p = 0; p < procs; p++)
        broadcast_start(c, &x.parts[p], panel.grid, panel.rows.over, p,
                        block_of_records(x.box + x.starts[p], x.starts[p + 1] - x.starts[p], 1));
    for (int p = 0; p < procs; p++)
        dlai_broadcast_finish(c, &x.parts[p]);
    if (owners > 1)
        walk(&x, panel, result, UNPACKING);
}

static view by_rows(view panel, axis cols, block room) {
    return view_packed((view){.type = panel.type, .grid = panel.grid, .transposed = true}, cols, panel.cols,
                       room);
}

view dlai_transpose_panel(call *c, transposer *x, view source, axis cols) {
    view result = by_rows(source, cols, x->result);
    if (source.rows.procs > 1)
        exchange(c, *x, source, result);
    else
        dlai_pick_owned(cols, view_local(source), view_local(result));
    return result;
}

void dlai_add_transposed(transposer *x, block parts, axis cols, view sum) {
    ON_HOST_UNTIL_RETURN();
    view mine = by_rows(sum, cols, parts);
    transposer back = *x;
    int procs = sum.rows.procs;
    if (measure(&back, sum, mine) == 1) {
        back.box = parts.data;
    } else {
        walk(&back, sum, mine, RETURNING);
        rewind_starts(&back, procs);
    }
    for (int p = 0; p < procs; p++)
        if (back.starts[p] < back.starts[p + 1])
            sum_to(row_peers(sum), p,
                   block_packed(sum.type, back.box + back.starts[p],
                                (back.starts[p + 1] - back.starts[p]) / type_size(sum.type), 1));
    walk(&back, sum, mine, ADDING);
}
