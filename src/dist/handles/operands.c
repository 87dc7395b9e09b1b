#include "dist/handles/operands.h"

#include "core/block/watch.h"
#include "dist/handles/residence.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool check_handle(call *c, const char *name, const dla_matrix *a) {
    if (!dlai_check_pointer(c, name, a))
        return false;
    return matrix_is_valid(a) || REFUSE(c, "%s is not a handle of the kind that this function takes", name);
}

bool dlai_check_matrix(call *c, const char *name, const dla_matrix *a) {
    return check_handle(c, name, a) &&
           (matrix_is_dense(a) ||
            dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                      matrix_band(a)
                          ? "band storage is not supported for %s; dla_band_to_dense() converts a band matrix"
                          : "packed storage is not supported for %s; dla_packed_to_dense() converts a packed "
                            "matrix",
                      name));
}

bool dlai_check_stored_triangle(call *c, const char *name, const dla_matrix *a, dla_triangle part) {
    if (matrix_is_packed(a) && a->form.shape.lower != (part == DLA_LOWER))
        return REFUSE(c, "%s is packed, and stores its %s triangle", name,
                      part == DLA_LOWER ? "upper" : "lower");
    return call_ok(c);
}

const dla_matrix *dlai_vector_operand(const dla_vector *x) {
    static const dla_matrix invalid = {0};
    return !x ? NULL : x->tag == VECTOR_TAG ? &x->matrix : &invalid;
}

static uint64_t axis_digest(uint64_t digest, axis x) {
    return mix_bits(mix_bits(mix_bits(digest + (uint64_t)x.block) + (uint64_t)x.offset) + (uint64_t)x.procs);
}

void dlai_share_view(call *c, const char *name, view v) {
    dlai_call_share_of(c, "the number of rows", name, v.rows.length);
    dlai_call_share_of(c, "the number of columns", name, v.cols.length);
    dlai_call_share_digest(c, "a type or layout",
                           axis_digest(axis_digest(mix_bits(2 * v.type + v.on_device), v.rows), v.cols));
}

static bool is_in_epoch(const dla_matrix *a) {
    for (const epoch *e = a->storage->epochs; e; e = e->next)
        if (e == a->epoch || dlai_blocks_overlap(e->exposed, view_local(a->view)))
            return true;
    return false;
}

bool dlai_check_outside_epochs(call *c, const operand *operands) {
    for (const operand *o = operands; o->name; o++) {
        call_reach(c, o->matrix);
        if (matrix_is_valid(o->matrix) && is_in_epoch(o->matrix))
            return dlai_fail(&c->failure, DLA_ERR_STATE,
                             "%s is in an epoch of remote access; call dla_access_end() first", o->name);
    }
    return call_ok(c);
}

bool dlai_call_begin_on_largest(call *c, const char *name, const operand *operands) {
    const dla_grid *largest = NULL;
    for (const operand *o = operands; o->name; o++)
        if (matrix_is_valid(o->matrix) && dla_grid_size(o->matrix->view.grid) > dla_grid_size(largest))
            largest = o->matrix->view.grid;
    if (largest)
        return dlai_call_begin(c, name, largest) && dlai_check_outside_epochs(c, operands);
    dlai_call_begin_local(c, name);
    return dlai_check_matrix(c, operands->name, operands->matrix);
}

static void share_band(call *c, const band *b) {
    uint64_t widths = mix_bits(mix_bits((uint64_t)b->lower) + (uint64_t)b->upper);
    dlai_call_share_digest(c, "a storage kind or bandwidth", mix_bits(widths + (uint64_t)b->parts));
}

static bool admit(call *c, operand o, bool any_kind) {
    const dla_matrix *a = o.matrix;
    if (!(any_kind ? check_handle : dlai_check_matrix)(c, o.name, a) ||
        !dlai_call_admit(c, o.name, a->view.grid, false))
        return false;
    dlai_share_view(c, o.name, a->view);
    dlai_call_share_digest(c, "where a view begins", a->origin);
    if (matrix_band(a))
        share_band(c, matrix_band(a));
    if (matrix_is_packed(a))
        dlai_call_share_digest(c, "a storage kind or structure",
                               mix_bits(2 * a->form.kind + a->form.shape.lower));
    return true;
}

bool dlai_admit_operand(call *c, operand o, bool any_kind) {
    return call_ok(c) && dlai_check_outside_epochs(c, (const operand[]){o, {NULL, NULL}}) &&
           admit(c, o, any_kind);
}

bool dlai_call_begin_with(call *c, const char *name, unsigned bands, unsigned packed,
                          const operand *operands) {
    dlai_call_begin_on_largest(c, name, operands);
    for (const operand *o = operands; o->name; o++) {
        if (!admit(c, *o, (matrix_band(o->matrix) ? bands : packed) >> (o - operands) & 1))
            return false;
        dla_type type = o->matrix->view.type;
        if (type != operands->matrix->view.type)
            return REFUSE(c, "%s is %s but %s is %s; dla_redistribute() converts", operands->name,
                          type_name(operands->matrix->view.type), o->name, type_name(type));
    }
    return true;
}

bool dlai_check_element_type(call *c, dla_type type) {
    if (!type_is_floating(type))
        return REFUSE(c, "the type is %s; it must be DLA_F32, DLA_F64, DLA_C64 or DLA_C128", type_name(type));
    return call_ok(c);
}

bool dlai_check_op(call *c, const char *name, dla_op op) {
    return dlai_check_choice(c, name, (int)op, DLA_NO_TRANS, DLA_CONJ_TRANS);
}

static uint64_t part_digest(double part) {
    uint64_t bits = 1;
    if (!isnan(part))
        memcpy(&bits, &(double){part + 0.0}, sizeof bits);
    return mix_bits(bits);
}

bool dlai_check_fit(call *c, const char *name, dla_scalar value, dla_type type) {
    const char *problem = dlai_unfit_for(type, value);
    return problem ? REFUSE(c, "%s %s %s", name, problem, type_name(type)) : call_ok(c);
}

bool dlai_check_scalar(call *c, const char *name, dla_scalar value, dla_type type) {
    dlai_call_share_digest(c, name, mix_bits(part_digest(creal(value))) + part_digest(cimag(value)));
    return dlai_check_fit(c, name, value, type);
}

bool dlai_check_size(call *c, const char *name, view v, int64_t rows, int64_t cols) {
    if (v.rows.length != rows || v.cols.length != cols)
        return REFUSE(c, "%s is %" PRId64 " x %" PRId64 "; it must be %" PRId64 " x %" PRId64, name,
                      v.rows.length, v.cols.length, rows, cols);
    return call_ok(c);
}

bool dlai_check_square(call *c, const char *name, view v) {
    if (v.rows.length != v.cols.length)
        return REFUSE(c, "%s is %" PRId64 " x %" PRId64 "; it must be square", name, v.rows.length,
                      v.cols.length);
    return call_ok(c);
}

static bool within(axis x, int64_t start, int64_t length) {
    return start >= 0 && length >= 0 && length <= x.length - start;
}

bool dlai_check_part(call *c, view v, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    if (!within(v.rows, row, rows) || !within(v.cols, col, cols))
        return REFUSE(c,
                      "%" PRId64 " x %" PRId64 " entries from (%" PRI_INDEX ", %" PRI_INDEX
                      ") do not fit in a %" PRId64 " x %" PRId64 " matrix",
                      rows, cols, row, col, v.rows.length, v.cols.length);
    return call_ok(c);
}

bool dlai_check_in_band(call *c, const dla_matrix *a, int64_t row, int64_t col, dla_scalar value) {
    const band *b = matrix_band(a);
    if (b && value != 0 && !band_includes(b, row, col) && band_part_of_row(b, row) == b->part)
        return dlai_fail_at(&c->failure, DLA_ERR_ARGUMENT, row, col,
                            "entry (%" PRI_INDEX ", %" PRI_INDEX ") is outside the band, so it must be zero",
                            row, col);
    return call_ok(c);
}

bool dlai_check_array(call *c, const void *data, int64_t rows, int64_t cols, int64_t ld) {
    if (rows == 0 || cols == 0)
        return call_ok(c);
    if (ld < rows || ld > INT64_MAX / type_size(DLA_C128) / cols)
        return REFUSE(c, "ld is %" PRId64 " for an array of %" PRId64 " rows", ld, rows);
    return dlai_check_pointer(c, "data", data);
}

bool dlai_check_apart(call *c, const char *input_name, block input, const char *output_name, block output) {
    if (dlai_blocks_overlap(input, output))
        return REFUSE(c, "%s overlaps %s", output_name, input_name);
    return call_ok(c);
}

bool dlai_agree_to_write(call *c, const dla_matrix *output) {
    dlai_call_agree(c);
    return dlai_may_write(c, output);
}

bool dlai_may_write(call *c, const dla_matrix *output) {
    if (call_ok(c) && call_runs(c) && output)
        dlai_note_write(view_local(matrix_entries(output)));
    return call_ok(c);
}
