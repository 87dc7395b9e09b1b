/* How much memory a factorization will take: the method prepares its job, which is measured and never run. */
#include "ops/factor/factors.h"

/* The stand-in for the matrix is one column of zeros, repeated by a leading dimension of 0. */
static int64_t rehearse(call *c, view shape, dla_method method, const dla_factor_options *options) {
    dla_matrix stand_in = {0};
    shape.data = dlai_call_zeros(c, axis_count(shape.rows), type_size(shape.type));
    shape.ld = 0;
    dlai_matrix_adopt(c, &stand_in, shape);
    int64_t before = dlai_bytes_held();
    dla_factors *f = call_ok(c) ? dlai_factors_allocate(c, &stand_in, method, options) : NULL;
    if (f)
        f->method->prepare_factor(c, f);
    int64_t bytes = dlai_bytes_held() - before;
    dla_factors_destroy(f);
    dlai_matrix_clear(&stand_in);
    dlai_workspace_free(&c->workspace);
    return bytes;
}

static int64_t bytes_of(view shape) {
    int64_t bytes;
    int64_t elements = axis_count(shape.rows) * axis_count(shape.cols);
    return __builtin_mul_overflow(elements, type_size(shape.type), &bytes) ? INT64_MAX : bytes;
}

dla_status dla_factor_memory(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                             const dla_layout *layout, dla_method method, const dla_factor_options *options,
                             int64_t *matrix_bytes, int64_t *extra_bytes) {
    call c;
    view shape;
    int64_t bytes[2] = {0};
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "matrix_bytes", matrix_bytes) &&
        dlai_check_pointer(&c, "extra_bytes", extra_bytes) &&
        dlai_matrix_describe(&c, grid, type, rows, cols, layout, &shape)) {
        bytes[0] = bytes_of(shape);
        bytes[1] = rehearse(&c, shape, method, options);
    }
    if (dlai_call_agree(&c)) {
        dlai_comm_allreduce(c.comm, REDUCE_MAX, DLA_I64, bytes, 2);
        *matrix_bytes = bytes[0];
        *extra_bytes = bytes[1];
    }
    return dlai_call_end(&c);
}
