/* Rank 0 parses the file as a stream, and the router takes the entries to their owners. */
#include "core/progress.h"
#include "dist/handles/operands.h"
#include "dist/move/router.h"
#include "io/market.h"
#include "io/numbers.h"
#include "io/warning.h"
#include <inttypes.h>

typedef struct loose_entry {
    int32_t row, col;
    int64_t line; /* negative for the mirror image of the line's entry */
    dla_scalar value;
} loose_entry;

typedef struct loader {
    call *c;
    const char *path;
    market_header header;
    const dla_matrix *a;
    block stored;
    uint8_t *listed; /* where entries have mirror images: for each local one, whether it and its image are
                        listed */
} loader;

enum { PROGRESS_INTERVAL = 1 << 16 };

/* Packed storage has only one of the two places. */
static bool meets_its_mirror(loader *l, const loose_entry *e, block entry) {
    int64_t bit = 2 * ((entry.data - l->stored.data) / type_size(entry.type)) + (e->line < 0);
    l->listed[bit / 8] |= (uint8_t)(1 << bit % 8);
    return (e->line < 0 || matrix_is_packed(l->a)) && l->listed[bit / 8] >> (bit ^ 1) % 8 & 1;
}

static void store_entry(void *context, void *record) {
    loader *l = context;
    const loose_entry *e = record;
    failure *f = &l->c->failure;
    block entry;
    if (!call_ok(l->c) || !dlai_check_in_band(l->c, l->a, e->row, e->col, e->value) ||
        !matrix_holds(l->a, e->row, e->col, &entry))
        return;
    dla_scalar value = e->value;
    if (l->header.format == DLA_FORMAT_COORDINATE)
        value += dlai_block_get(entry, 0, 0);
    const char *unfit = dlai_unfit_for(entry.type, value);
    if (!scalar_is_finite(value) && scalar_is_finite(e->value) &&
        scalar_is_finite(dlai_block_get(entry, 0, 0)))
        unfit = "is too large for";
    if (unfit)
        dlai_fail_at(f, DLA_ERR_RANGE, e->row, e->col, "the entry %s %s", unfit, type_name(entry.type));
    else if (l->listed && meets_its_mirror(l, e, entry))
        dlai_fail(f, DLA_ERR_FORMAT, "(%d, %d) and (%d, %d) are both listed; a %s file holds one of the two",
                  e->row + 1, e->col + 1, e->col + 1, e->row + 1, dlai_symmetry_words[l->header.symmetry]);
    else
        dlai_block_set(entry, 0, 0, value);
    if (!call_ok(l->c))
        dlai_blame_line(f, l->path, imaxabs(e->line));
}

static void post(router *r, const dla_matrix *a, loose_entry e) {
    *(loose_entry *)dlai_router_add(r, matrix_owner(a, e.row, e.col)) = e;
}

static void post_all(loader *l, market_parser *p, router *r) {
    dla_symmetry symmetry = l->header.symmetry;
    while (call_ok(l->c) && dlai_market_next(p)) {
        loose_entry e = {(int32_t)p->row, (int32_t)p->col, p->lines->number, p->value};
        post(r, l->a, e);
        if (symmetry != DLA_GENERAL && e.row != e.col)
            post(r, l->a, (loose_entry){e.col, e.row, -e.line, mirrored_value(symmetry, e.value)});
        if (p->done % PROGRESS_INTERVAL == 0 && p->done < l->header.entries)
            dlai_progress("read", (double)p->done / (double)l->header.entries);
    }
}

void dlai_market_load(call *c, const char *path, const market_header *h, market_parser *p, dla_matrix *a) {
    loader l = {.c = c, .path = path, .header = *h, .a = a};
    if (call_ok(c))
        l.stored = matrix_stored(a);
    if (h->format == DLA_FORMAT_COORDINATE && h->symmetry != DLA_GENERAL)
        l.listed = dlai_call_zeros(c, ceil_div(l.stored.ld * l.stored.cols, 4), 1);
    router r = dlai_router_plan(c, sizeof(loose_entry), store_entry, NULL, &l);
    if (!dlai_call_agree(c)) {
        if (c->failure.status == DLA_ERR_MEMORY)
            dlai_blame_line(&c->failure, path, h->line);
        return;
    }
    if (c->comm.rank == 0)
        post_all(&l, p, &r);
    dlai_router_finish(&r);
    dlai_comm_broadcast(c->comm, 0, &p->may_be_cut, sizeof p->may_be_cut);
    dlai_forget_warning();
    if (p->may_be_cut)
        dlai_warn("%.1024s ends without a newline, so it may be cut short in its last number", path);
}

void dlai_market_read(call *c, const char *path, line_reader *lines, dla_grid *grid, dla_type type,
                      const dla_layout *layout, structure form, dla_matrix *a) {
    locale_t previous = dlai_enter_c_locale(&c->failure);
    market_parser parser = {0};
    if (lines)
        dlai_market_start(&parser, lines);
    if (dlai_call_agree(c)) {
        market_header h = parser.header;
        dlai_comm_broadcast(c->comm, 0, &h, sizeof h);
        view shape;
        if (dlai_matrix_describe(c, grid, market_type(&h, type), h.rows, h.cols, layout, &shape))
            matrix_allocate_as(c, a, shape, form);
        dlai_market_load(c, path, &h, &parser, a);
    }
    dlai_leave_c_locale(previous);
}
