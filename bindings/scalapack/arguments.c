#include "arguments.h"

#include <complex.h>
#include <ctype.h>
#include <dla/runtime.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool is_complex(dla_type type) {
    return type == DLA_C64 || type == DLA_C128;
}

dla_type real_type(dla_type type) {
    return type == DLA_C64 ? DLA_F32 : type == DLA_C128 ? DLA_F64 : type;
}

dla_scalar number_at(const void *address, dla_type type) {
    switch (type) {
    case DLA_F32:
        return *(const float *)address;
    case DLA_F64:
        return *(const double *)address;
    case DLA_C64:
        return *(const float _Complex *)address;
    case DLA_C128:
        return *(const double _Complex *)address;
    default:
        return *(const int *)address;
    }
}

void store_reals(const double *values, int64_t count, dla_type type, void *array) {
    for (int64_t i = 0; i < count; i++) {
        if (real_type(type) == DLA_F32)
            ((float *)array)[i] = (float)values[i];
        else
            ((double *)array)[i] = values[i];
    }
}

void store_numbers(const dla_scalar *values, int64_t count, dla_type type, void *array) {
    for (int64_t i = 0; i < count; i++) {
        void *entry = (char *)array + i * dla_type_size(type);
        if (type == DLA_I32)
            *(int *)entry = (int)creal(values[i]);
        else
            store_reals((double[]){creal(values[i]), cimag(values[i])}, is_complex(type) ? 2 : 1, type,
                        entry);
    }
}

bool is_switched_on(const char *variable) {
    const char *setting = getenv(variable);
    return setting && *setting && strcmp(setting, "0") != 0;
}

bool is_one_of(const char *option, const char *capitals) {
    return *option && strchr(capitals, toupper((unsigned char)*option));
}

dla_op op_named(const char *option) {
    return is_one_of(option, "N") ? DLA_NO_TRANS : is_one_of(option, "T") ? DLA_TRANS : DLA_CONJ_TRANS;
}

dla_triangle triangle_named(const char *option) {
    return is_one_of(option, "U") ? DLA_UPPER : DLA_LOWER;
}

dla_diagonal diagonal_named(const char *option) {
    return is_one_of(option, "U") ? DLA_UNIT : DLA_NON_UNIT;
}

int failed_order(void) {
    return (int)MAX(0, MAX(dla_error_row(), dla_error_col())) + 1;
}
