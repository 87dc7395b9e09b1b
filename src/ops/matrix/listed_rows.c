/* Copying between a matrix and the rows that each rank lists. */
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/move/router.h"
#include <inttypes.h>

enum { WIDEST_SEGMENT = 64 };

/* Consecutive entries of one row, all with the same owner. They follow it in memory. */
typedef struct segment {
    int32_t local_row, local_col, col, length;
    int64_t listed_as;
} segment;

typedef struct listing {
    view matrix;
    block array;
    const int64_t *rows;
    int64_t width;
    router router;
} listing;

static block carried(const listing *l, segment *s) {
    return block_packed(l->matrix.type, s + 1, 1, s->length);
}

static block in_matrix(const listing *l, const segment *s) {
    return block_part(view_local(l->matrix), s->local_row, s->local_col, 1, s->length);
}

static block in_array(const listing *l, const segment *s) {
    return block_part(l->array, s->listed_as, s->col, 1, s->length);
}

static void store_in_matrix(void *context, void *record) {
    dlai_note_write(in_matrix(context, record));
    block_copy(carried(context, record), in_matrix(context, record));
}

static void load_from_matrix(void *context, void *record) {
    block_copy(in_matrix(context, record), carried(context, record));
}

static void store_in_array(void *context, void *record) {
    block_copy(carried(context, record), in_array(context, record));
}

static void prepare(call *c, listing *l, bool scattering) {
    view v = l->matrix;
    if (l->array.rows < 0)
        REFUSE(c, "count is %" PRId64, l->array.rows);
    if (l->array.rows > 0)
        dlai_check_pointer(c, "row_list", l->rows);
    for (int64_t i = 0; i < l->array.rows && call_ok(c); i++)
        dlai_check_position(c, "a listed row", l->rows[i], v.rows.length);
    if (dlai_check_array(c, l->array.data, l->array.rows, l->array.cols, l->array.ld))
        dlai_check_apart(c, "the matrix", view_local(v), "the array", l->array);
    l->width = min64(WIDEST_SEGMENT, min64(v.cols.length, v.cols.procs == 1 ? INT64_MAX : v.cols.block));
    int64_t bytes = round_up((int64_t)sizeof(segment) + l->width * type_size(v.type), 8);
    l->router = scattering ? dlai_router_plan(c, bytes, store_in_matrix, NULL, l)
                           : dlai_router_plan(c, bytes, load_from_matrix, store_in_array, l);
}

static void route_segments(listing *l, bool scattering) {
    view v = l->matrix;
    for (int64_t col = 0, end; col < v.cols.length; col = end) {
        end = min64(col + l->width, axis_run_end(v.cols, col));
        int32_t local_col = (int32_t)axis_local_on_owner(v.cols, col);
        for (int64_t i = 0; i < l->array.rows; i++) {
            segment *s = dlai_router_add(&l->router, view_owner(v, l->rows[i], col));
            *s = (segment){(int32_t)axis_local_on_owner(v.rows, l->rows[i]), local_col, (int32_t)col,
                           (int32_t)(end - col), i};
            if (scattering)
                block_copy(in_array(l, s), carried(l, s));
        }
    }
    dlai_router_finish(&l->router);
}

static dla_status copy_rows(const char *name, bool scattering, const dla_matrix *a, const int64_t *row_list,
                            int64_t count, const void *data, int64_t ld) {
    call c;
    listing l = {.rows = row_list};
    if (BEGIN_AS(&c, name, {"a", a})) {
        l.matrix = a->view;
        l.array = (block){
            .type = a->view.type, .data = (char *)data, .rows = count, .cols = a->view.cols.length, .ld = ld};
        prepare(&c, &l, scattering);
    }
    if (dlai_call_agree(&c)) {
        if (!scattering)
            dlai_note_write(l.array);
        route_segments(&l, scattering);
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_scatter_rows(dla_matrix *a, const int64_t *row_list, int64_t count, const void *data,
                                   int64_t ld) {
    return copy_rows(__func__, true, a, row_list, count, data, ld);
}

dla_status dla_matrix_gather_rows(const dla_matrix *a, const int64_t *row_list, int64_t count, void *data,
                                  int64_t ld) {
    return copy_rows(__func__, false, a, row_list, count, data, ld);
}
