#include "core/kernels.h"

#include <float.h>
#include <math.h>

const kernels *dlai_kernels(dla_type type) {
    static const kernels table[] = {
        [DLA_F32] = {&dlai_blas_s, &dlai_loops_s, &dlai_entries_s, FLT_MIN, FLT_MAX},
        [DLA_F64] = {&dlai_blas_d, &dlai_loops_d, &dlai_entries_d, DBL_MIN, DBL_MAX},
        [DLA_C64] = {&dlai_blas_c, &dlai_loops_c, &dlai_entries_c, FLT_MIN, FLT_MAX},
        [DLA_C128] = {&dlai_blas_z, &dlai_loops_z, &dlai_entries_z, DBL_MIN, DBL_MAX},
    };
    return &table[type];
}

bool dlai_has_safe_reciprocal(dla_type type, dla_scalar value) {
    double size = scalar_size(value);
    double smallest = dlai_kernels(type)->smallest;
    return size >= smallest && size <= 0.5 / smallest;
}

static bool overflows_float(double part) {
    return isfinite(part) && isinf((float)part);
}

const char *dlai_unfit_for(dla_type type, dla_scalar value) {
    if (!type_is_complex(type) && cimag(value) != 0)
        return "has an imaginary part, which has no place in";
    if (type_is_single(type) && (overflows_float(creal(value)) || overflows_float(cimag(value))))
        return "is too large for";
    return NULL;
}
