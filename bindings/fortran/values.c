/* Numbers, index lists and strings as arguments and results. */
#include "twin.h"

#include <complex.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* Marks the part of a result list that the C function has not written. Among reals, NaN does. */
static const int64_t unwritten = INT64_MIN;

dla_scalar dlaf_element(dla_type type, const void *array, int64_t i) {
    switch (type) {
    case DLA_F32:
        return ((const float *)array)[i];
    case DLA_F64:
        return ((const double *)array)[i];
    case DLA_C64:
        return ((const float complex *)array)[i];
    case DLA_C128:
        return ((const double complex *)array)[i];
    default:
        return 0;
    }
}

void dlaf_set_element(dla_type type, void *array, int64_t i, dla_scalar value) {
    if (type == DLA_F32)
        ((float *)array)[i] = (float)creal(value);
    else if (type == DLA_F64)
        ((double *)array)[i] = creal(value);
    else if (type == DLA_C64)
        ((float complex *)array)[i] = (float complex)value;
    else if (type == DLA_C128)
        ((double complex *)array)[i] = value;
}

dla_type dlaf_real_type(dla_type type) {
    return type == DLA_C64 ? DLA_F32 : type == DLA_C128 ? DLA_F64 : type;
}

static dla_type number_type(const twin *t) {
    return t->caller == FROM_F77 ? t->type : (dla_type)t->caller;
}

dla_scalar dlaf_scalar(const twin *t, const void *value) {
    return dlaf_element(number_type(t), value, 0);
}

double dlaf_real(const twin *t, const void *value) {
    return creal(dlaf_element(dlaf_real_type(number_type(t)), value, 0));
}

void *dlaf_array(twin *t, const char *name, void *array) {
    if (number_type(t) == t->type)
        return array;
    dlaf_fail(t, DLA_ERR_ARGUMENT, "the type of %s is not the matrix's", name);
    return NULL;
}

int dlaf_index(int index) {
    return index - (index > INT_MIN);
}

int64_t *dlaf_indices(twin *t, const int *indices, int64_t count) {
    int64_t *from_zero = dlaf_temporary(t, count, sizeof *from_zero);
    for (int64_t i = 0; from_zero && i < count; i++)
        from_zero[i] = (int64_t)indices[i] - 1;
    return from_zero;
}

char *dlaf_text(twin *t, const char *text, size_t length, bool optional) {
    while (text && length > 0 && text[length - 1] == ' ')
        length--;
    char *copy = !text || (optional && length == 0) ? NULL : dlaf_temporary(t, (int64_t)length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

static int64_t side_length(const twin *t, bool longer) {
    int64_t rows = dla_matrix_rows(t->first);
    int64_t cols = dla_matrix_cols(t->first);
    return (rows > cols) == longer ? rows : cols;
}

double *dlaf_room_for_reals(twin *t, void *destination) {
    if (dlaf_real_type(number_type(t)) == DLA_F64)
        return destination;
    int64_t count = side_length(t, false);
    double *values = dlaf_temporary(t, count, sizeof *values);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = NAN;
    return values;
}

int64_t *dlaf_room_for_indices(twin *t) {
    int64_t count = side_length(t, true);
    int64_t *indices = dlaf_temporary(t, count, sizeof *indices);
    for (int64_t i = 0; indices && i < count; i++)
        indices[i] = unwritten;
    return indices;
}

void dlaf_put_integer(twin *t, int *destination, int64_t value) {
    bool fits = value >= INT_MIN && value <= INT_MAX;
    if (destination && !fits)
        dlaf_fail(t, DLA_ERR_RANGE, "the result, %" PRId64 ", does not fit an INTEGER", value);
    if (destination)
        *destination = fits ? (int)value : -1;
}

static bool overflows_single(double x) {
    return isfinite(x) && isinf((float)x);
}

static void put(twin *t, dla_type type, void *destination, int64_t i, dla_scalar value) {
    if (type == dlaf_real_type(type) && cimag(value) != 0)
        dlaf_fail(t, DLA_ERR_RANGE, "the result has an imaginary part, and its variable is real");
    if (dlaf_real_type(type) == DLA_F32 && (overflows_single(creal(value)) || overflows_single(cimag(value))))
        dlaf_fail(t, DLA_ERR_RANGE, "the result does not fit single precision");
    if (t->status == DLA_OK)
        dlaf_set_element(type, destination, i, value);
}

void dlaf_put_scalar(twin *t, void *destination, dla_scalar value) {
    put(t, number_type(t), destination, 0, value);
}

void dlaf_put_real(twin *t, void *destination, double value) {
    put(t, dlaf_real_type(number_type(t)), destination, 0, value);
}

void dlaf_put_reals(twin *t, void *destination, const double *values) {
    int64_t count = t->status == DLA_OK && values != destination ? side_length(t, false) : 0;
    for (int64_t i = 0; i < count && !isnan(values[i]); i++)
        put(t, DLA_F32, destination, i, values[i]);
}

/* The negative pivots of LDL's 2 x 2 blocks are LAPACK's already. */
void dlaf_put_indices(const twin *t, int *destination, const int64_t *indices) {
    int64_t count = t->status == DLA_OK ? side_length(t, true) : 0;
    for (int64_t i = 0; i < count && indices[i] != unwritten; i++)
        destination[i] = (int)(indices[i] + (indices[i] >= 0));
}

void dlaf_put_text(char *destination, size_t length, const char *text) {
    memset(destination, ' ', length);
    if (text)
        memcpy(destination, text, strnlen(text, length));
}
