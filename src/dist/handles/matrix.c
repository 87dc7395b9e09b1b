#include "dist/handles/matrix.h"

#include "core/blas_reach.h"
#include "dist/handles/operands.h"
#include "dist/handles/residence.h"
#include <inttypes.h>

static bool check_dimension(call *c, const char *name, int64_t length) {
    if (length > MAX_DIMENSION)
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "%" PRId64 " %s are more than the limit of %d",
                         length, name, MAX_DIMENSION);
    return length >= 0 ? call_ok(c) : REFUSE(c, "the number of %s is %" PRId64, name, length);
}

static bool resolve_block(call *c, const char *name, int64_t otherwise, int64_t *size) {
    if (*size < 0)
        return REFUSE(c, "the layout's %s is %" PRId64, name, *size);
    *size = *size ? min64(*size, MAX_DIMENSION) : dlai_block_setting(&c->failure);
    *size = *size ? *size : otherwise;
    return call_ok(c);
}

static bool resolve(call *c, int grid_rows, int grid_cols, int64_t rows, int64_t cols, dla_layout *layout) {
    int longer_side = (int)max64(grid_rows, grid_cols);
    __typeof__(dlai_default_block) *block_for = layout->memory ? dlai_device_block : dlai_default_block;
    return check_dimension(c, "rows", rows) && check_dimension(c, "columns", cols) &&
           dlai_check_reserved(c, "the layout", layout->reserved, sizeof layout->reserved) &&
           dlai_check_index(c, "the layout's memory", layout->memory, DLA_MEMORY_DEVICE + 1) &&
           dlai_check_index(c, "the layout's first_row", layout->first_row, grid_rows) &&
           dlai_check_index(c, "the layout's first_col", layout->first_col, grid_cols) &&
           resolve_block(c, "block_rows", block_for(rows, cols, longer_side), &layout->block_rows) &&
           resolve_block(c, "block_cols", block_for(cols, rows, longer_side), &layout->block_cols);
}

dla_status dla_layout_resolve(int grid_rows, int grid_cols, int64_t rows, int64_t cols, dla_layout *layout) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (grid_rows < 1 || grid_cols < 1)
        REFUSE(&c, "a grid cannot be %d x %d", grid_rows, grid_cols);
    if (dlai_check_pointer(&c, "layout", layout)) {
        dla_layout resolved = *layout;
        if (resolve(&c, grid_rows, grid_cols, rows, cols, &resolved))
            *layout = resolved;
    }
    return dlai_call_end(&c);
}

static bool lay_out(call *c, const dla_grid *grid, int64_t rows, int64_t cols, const dla_layout *layout,
                    view *shape) {
    dla_layout resolved = layout ? *layout : (dla_layout){0};
    if (!resolve(c, dla_grid_rows(grid), dla_grid_cols(grid), rows, cols, &resolved))
        return false;
    shape->rows = grid_axis(grid, OVER_ROWS, rows, resolved.block_rows, resolved.first_row);
    shape->cols = grid_axis(grid, OVER_COLS, cols, resolved.block_cols, resolved.first_col);
    shape->on_device = resolved.memory == DLA_MEMORY_DEVICE;
    return true;
}

dla_status dla_layout_local_size(const dla_grid *grid, int64_t rows, int64_t cols, const dla_layout *layout,
                                 int64_t *local_rows, int64_t *local_cols) {
    call c;
    view shape;
    dlai_call_begin_local(&c, __func__);
    if (dlai_check_grid(&c, grid) && dlai_check_pointer(&c, "local_rows", local_rows) &&
        dlai_check_pointer(&c, "local_cols", local_cols) && lay_out(&c, grid, rows, cols, layout, &shape)) {
        *local_rows = axis_count(shape.rows);
        *local_cols = axis_count(shape.cols);
    }
    return dlai_call_end(&c);
}

bool dlai_matrix_describe(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                          const dla_layout *layout, view *shape) {
    *shape = (view){.type = type, .grid = grid};
    if (!dlai_check_element_type(c, type) || !lay_out(c, grid, rows, cols, layout, shape))
        return false;
    dlai_share_view(c, "the matrix", *shape);
    return true;
}

void dlai_matrix_share(dla_matrix *a, const dla_matrix *parent, view part) {
    a->tag = MATRIX_TAG;
    a->storage = parent->storage;
    a->storage->references++;
    a->view = part;
    a->form = parent->form;
}

void dlai_matrix_adopt(call *c, dla_matrix *a, view wrapped) {
    int64_t entries = call_ok(c) && axis_count(wrapped.rows) ? wrapped.ld * axis_count(wrapped.cols) : 0;
    if (entries > blas_reach())
        dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                  "a local array of %" PRId64 " entries is more than the reference BLAS's limit of %" PRId64,
                  entries, blas_reach());
    storage *s = dlai_call_allocate(c, 1, sizeof *s);
    if (!s)
        return;
    s->grid = wrapped.grid;
    dlai_grid_retain(s->grid);
    dlai_matrix_share(a, &(dla_matrix){.storage = s}, wrapped);
}

/* Tall columns start on cache lines, and an odd number of lines apart, so that the entries of a row do not
 * compete for a few cache sets. */
int64_t dlai_padded_ld(int64_t rows, int64_t cols, dla_type type) {
    int64_t line = 64 / type_size(type);
    int64_t padded = (ceil_div(rows, line) | 1) * line;
    return rows >= 32 * line && cols > 1 && padded <= MAX_DIMENSION ? padded : max64(1, rows);
}

void dlai_matrix_allocate(call *c, dla_matrix *a, view shape) {
    bool wants_device = shape.on_device && shape.grid->group->cluster.has_gpus;
    shape.on_device = false;
    shape.ld = own_ld(shape);
    shape.data = dlai_call_allocate(c, own_entries(shape), type_size(shape.type));
    dlai_matrix_adopt(c, a, shape);
    if (!call_ok(c)) {
        dlai_free(shape.data);
        return;
    }
    a->storage->owned = shape.data;
    a->storage->wants_device = wants_device;
}

void dlai_matrix_allocate_like(call *c, dla_matrix *a, view model, dla_type type) {
    model.type = type == DLA_DEFAULT_TYPE ? model.type : type;
    dlai_call_share(c, "type", model.type);
    if (dlai_check_element_type(c, model.type))
        dlai_matrix_allocate(c, a, model);
}

void dlai_matrix_clear(dla_matrix *a) {
    if (a->epoch)
        a->epoch->hooks->abandon(a->epoch);
    storage *s = a->storage;
    if (s && --s->references == 0) {
        while (s->epochs)
            s->epochs->hooks->lose_storage(s->epochs);
        dlai_grid_release(s->grid);
        if (s->residence)
            dlai_residence_free(s->residence);
        dlai_free(s->owned);
        dlai_workspace_free(&s->kept);
        dlai_free(s);
    }
    *a = (dla_matrix){0};
}

static dla_status deliver(call *c, dla_matrix *made, bool is_zero, dla_matrix **result) {
    if (dlai_call_agree(c) && c->group)
        dlai_move_to_device(c, made, is_zero);
    if (!call_settle(c) && made) {
        dlai_matrix_clear(made);
        dlai_free(made);
        made = NULL;
    }
    if (result)
        *result = made;
    return dlai_call_end(c);
}

dla_status dlai_matrix_deliver(call *c, dla_matrix *made, dla_matrix **result) {
    return deliver(c, made, false, result);
}

dla_status dlai_matrix_deliver_zeros(call *c, dla_matrix *made, dla_matrix **result) {
    return deliver(c, made, true, result);
}

dla_status dlai_matrix_wrap(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                            const dla_layout *layout, void *data, int64_t ld, dla_matrix **a) {
    dla_matrix *made = NULL;
    view v;
    if (dlai_check_pointer(c, "a", a) && dlai_matrix_describe(c, grid, type, rows, cols, layout, &v)) {
        block local = view_local(v);
        dlai_check_array(c, data, local.rows, local.cols, ld);
        v.data = data;
        v.ld = block_is_empty(local) ? max64(1, local.rows) : ld;
        if (v.ld > MAX_DIMENSION)
            dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "ld is more than the limit of %d", MAX_DIMENSION);
        made = dlai_call_allocate(c, 1, sizeof *made);
        if (call_ok(c) && dlai_check_memory_of(c, block_is_empty(local) ? NULL : data, v.on_device))
            (v.on_device ? dlai_wrap_device_array : dlai_matrix_adopt)(c, made, v);
    }
    return dlai_matrix_deliver(c, made, a);
}
