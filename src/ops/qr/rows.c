/* The second factorization that wide and deficient factors need, which their handle keeps. */
#include "dist/move/transfer.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/algebra.h"
#include <stdatomic.h>

/* R^H or L, within the rank. */
static view rows_as_columns(const dla_factors *f) {
    bool upper = method_reflects(f->kind) || f->options.triangle == DLA_UPPER;
    return view_cols(upper ? view_adjoint(factors_as_qr(f)) : f->matrix.view, 0, f->rank);
}

/* One allocation: the struct, the scales, the entries and tau. NULL after a failure. */
static row_factors *allocate(call *c, view shape) {
    int64_t rank = shape.cols.length, count = shape.ld * axis_count(shape.cols);
    int64_t head_bytes = round_up((int64_t)sizeof(row_factors) + rank * (int64_t)sizeof(double), 64);
    row_factors *z = dlai_call_allocate(c, 1, head_bytes + (count + rank) * type_size(shape.type));
    if (!z)
        return NULL;
    block room = block_packed(shape.type, (char *)z + head_bytes, count + rank, 1);
    z->room.scales = (double *)(z + 1);
    z->packed = view_packed(shape, shape.rows, shape.cols, room);
    z->tau = block_rows(room, count, count + rank);
    return z;
}

/* A step. */
static void factor(call *c, view columns, row_factors *z) {
    RELEASE_ON_RETURN(c);
    view_copy(c, columns, z->packed);
    view_fill(c, region_strict(false), z->packed, 0);
    headroom room = dlai_make_headroom(c, z->packed, NULL);
    z->room.needed = room.needed;
    if (room.needed)
        block_copy(block_of_doubles(room.scales, z->tau.rows), block_of_doubles(z->room.scales, z->tau.rows));
    dlai_geqrf(c, z->packed, z->tau, &(progress_state){0});
}

/* A step. The handle gets them on all ranks or on none. Of threads that share it, the first to finish wins.
 */
static row_factors make(call *c, const dla_factors *f) {
    view columns = rows_as_columns(f);
    row_factors shape = {dlai_shape_beside(factors_as_qr(f), columns.rows.length, f->rank),
                         .tau = block_packed(columns.type, NULL, f->rank, 1)};
    if (call_prepares(c)) {
        factor(c, columns, &shape);
        return shape;
    }
    row_factors *made = allocate(c, shape.packed), *none = NULL;
    if (dlai_call_agree(c))
        factor(c, columns, made);
    if (!dlai_call_agree(c) || !atomic_compare_exchange_strong(&((dla_factors *)f)->rows, &none, made))
        dlai_free(made);
    return call_ok(c) ? *f->rows : shape;
}

row_factors dlai_row_factors(call *c, const dla_factors *f, dla_op op) {
    const row_factors *kept = f->rows;
    row_factors z = kept ? *kept : make(c, f);
    if (op == DLA_TRANS) {
        z.packed = view_conjugate(z.packed);
        z.tau = block_conjugate(z.tau);
    }
    return z;
}
