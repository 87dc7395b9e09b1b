/* Numbers and strings as arguments and results. */
#include "twin.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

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

static bool is_floating(dla_type type) {
    return type >= DLA_F32 && type <= DLA_C128;
}

/* Where the caller does not tell, the type is the matrix's or that of the module's specific procedure. */
static dla_type number_type(const twin *t, const actual *x, bool is_real) {
    if (x->category != UNTOLD)
        return dlaf_actual_type(x);
    dla_type type = t->caller == FROM_F77 ? t->type : (dla_type)t->caller;
    return is_real ? dlaf_real_type(type) : type;
}

static const char floating[] = "REAL or COMPLEX, of single or double precision";

static dla_scalar number(twin *t, const char *name, const void *passed, bool is_real) {
    actual x;
    dlaf_describe(&x, t->passing, passed);
    dla_type type = number_type(t, &x, is_real);
    if (!dlaf_check_room(t, name, &x, 1))
        return 0;
    if (x.category == UNTOLD ? type == DLA_I32 : x.category == AN_INTEGER && type != DLA_DEFAULT_TYPE)
        return (double)dlaf_integer_at(&x, 0);
    if (x.category != UNTOLD && !is_floating(type))
        dlaf_refuse_type(t, name, &x,
                         "INTEGER*4 or INTEGER*8, or REAL or COMPLEX of single or double precision");
    bool is_pair = !is_real && x.rank > 0 && x.adjacent == 2 && type == dlaf_real_type(t->type);
    return dlaf_element(is_pair ? t->type : type, x.data, 0);
}

dla_scalar dlaf_scalar(twin *t, const char *name, const void *passed) {
    return number(t, name, passed, false);
}

double dlaf_real(twin *t, const char *name, const void *passed) {
    dla_scalar value = number(t, name, passed, true);
    if (cimag(value) != 0)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "%s has an imaginary part, and must be real", name);
    return creal(value);
}

int dlaf_index(int index) {
    return index - (index > INT_MIN);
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

static bool check_results(twin *t, const char *name, const actual *x, int64_t count) {
    return count <= 0 || ((x->category == UNTOLD || is_floating(dlaf_actual_type(x)) ||
                           dlaf_refuse_type(t, name, x, floating)) &&
                          dlaf_check_room(t, name, x, count));
}

variable dlaf_variable(twin *t, const char *name, const void *passed, bool is_real, bool optional) {
    if (optional && !dlaf_unless_literal(t, passed))
        return (variable){0};
    actual x;
    dlaf_describe(&x, t->passing, passed);
    check_results(t, name, &x, 1);
    return (variable){x.data, number_type(t, &x, is_real)};
}

double *dlaf_reals(twin *t, const char *name, const void *passed, int64_t count) {
    actual x;
    dlaf_take(t, &x, passed);
    double *values = check_results(t, name, &x, count) ? dlaf_temporary(t, count + 1, sizeof *values) : NULL;
    dla_type type = number_type(t, &x, true);
    x.element_bytes = dla_type_size(type);
    for (int64_t i = 0; values && i < count; i++) {
        dla_scalar value = dlaf_element(type, dlaf_locate(&x, i), 0);
        if (cimag(value) != 0) {
            dlaf_fail(t, DLA_ERR_ARGUMENT, "%s has an imaginary part, and must be real", name);
            return NULL;
        }
        values[i] = creal(value);
    }
    return values;
}

/* NaN follows the values that the C function writes. */
double *dlaf_room_for_reals(twin *t, const char *name, const void *passed, int64_t count) {
    actual x;
    dlaf_take(t, &x, dlaf_unless_literal(t, passed));
    double *values = check_results(t, name, &x, count) ? dlaf_temporary(t, count + 1, sizeof *values) : NULL;
    for (int64_t i = 0; values && i <= count; i++)
        values[i] = NAN;
    return values;
}

bool dlaf_is_left_out(const twin *t, const void *passed) {
    return !passed || !dlaf_unless_literal(t, passed);
}

/* NULL if it is left out. */
dla_scalar *dlaf_room_for_scalars(twin *t, const char *name, const void *passed, int64_t count) {
    if (dlaf_is_left_out(t, passed))
        return NULL;
    actual x;
    dlaf_take(t, &x, passed);
    if (count > 0 && x.category != UNTOLD && x.category != A_COMPLEX)
        dlaf_refuse_type(t, name, &x, "COMPLEX, even for a real matrix");
    dla_scalar *values =
        check_results(t, name, &x, count) ? dlaf_temporary(t, count + 1, sizeof *values) : NULL;
    for (int64_t i = 0; values && i <= count; i++)
        values[i] = NAN;
    return values;
}

void dlaf_put_integer(twin *t, int *destination, int64_t value, bool optional) {
    if (!destination || (optional && dlaf_is_constant(destination)))
        return;
    bool fits = value >= INT_MIN && value <= INT_MAX;
    if (!fits)
        dlaf_fail(t, DLA_ERR_RANGE, "the result, %" PRId64 ", does not fit an INTEGER", value);
    *destination = fits ? (int)value : -1;
}

static bool overflows_single(double x) {
    return isfinite(x) && isinf((float)x);
}

/* A singular pencil has its eigenvalues all the same. */
static bool has_results(const twin *t) {
    return t->status == DLA_OK || t->status == DLA_ERR_SINGULAR;
}

static void put(twin *t, dla_type type, void *destination, dla_scalar value) {
    if (dlaf_real_type(type) == DLA_F32 && (overflows_single(creal(value)) || overflows_single(cimag(value))))
        dlaf_fail(t, DLA_ERR_RANGE, "the result does not fit single precision");
    if (has_results(t))
        dlaf_set_element(type, destination, 0, value);
}

/* Whether the variable can take the value: it is complex, or the imaginary part is rounding error. Both
 * bounds lie far above what the order of a sum can change, so that the grid does not decide. All ranks have
 * the same value, but perhaps not the same kind of variable. */
static bool fits_variable(twin *t, dla_type type, dla_scalar value, yardstick error) {
    double epsilon = t->type == DLA_C64 ? FLT_EPSILON : DBL_EPSILON;
    double imaginary = fabs(cimag(value));
    if (imaginary == 0 || isnan(creal(value)) || imaginary <= sqrt(epsilon) * fabs(creal(value)))
        return true;
    bool is_real = type == dlaf_real_type(type);
    if (error == AGAINST_ITSELF)
        return !is_real;
    int32_t real_somewhere = is_real;
    dlaf_note(t, dla_grid_max(dla_matrix_grid(t->first), DLA_SCOPE_ALL, DLA_I32, &real_somewhere, 1));
    if (!real_somewhere)
        return true;
    double first = 0, last = 1;
    dlaf_note(t, dla_norm(error == AGAINST_LARGEST ? DLA_NORM_MAX : DLA_NORM_FROBENIUS, t->first, &first));
    if (error == AGAINST_NORMS)
        dlaf_note(t, dla_norm(DLA_NORM_FROBENIUS, t->last, &last));
    double bound = 100 * epsilon * first * last;
    return !is_real || (isfinite(bound) && imaginary <= bound);
}

void dlaf_put_scalar(twin *t, variable destination, dla_scalar value, yardstick error) {
    if (t->status != DLA_OK || !destination.address)
        return;
    if (!fits_variable(t, destination.type, value, error))
        dlaf_fail(t, DLA_ERR_RANGE, "the result is (%g, %g), and its variable is real", creal(value),
                  cimag(value));
    put(t, destination.type, destination.address, value);
}

void dlaf_put_reals(twin *t, const void *passed, const double *values) {
    if (!values)
        return;
    actual x;
    dlaf_take(t, &x, passed);
    dla_type type = number_type(t, &x, true);
    x.element_bytes = dla_type_size(type);
    for (int64_t i = 0; has_results(t) && !isnan(values[i]); i++)
        put(t, type, dlaf_locate(&x, i), values[i]);
}

void dlaf_put_scalars(twin *t, const void *passed, const dla_scalar *values) {
    if (!values)
        return;
    actual x;
    dlaf_take(t, &x, passed);
    dla_type type = dlaf_real_type(number_type(t, &x, true)) == DLA_F32 ? DLA_C64 : DLA_C128;
    x.element_bytes = dla_type_size(type);
    for (int64_t i = 0; has_results(t) && !isnan(creal(values[i])); i++)
        put(t, type, dlaf_locate(&x, i), values[i]);
}

void dlaf_put_text(char *destination, size_t length, const char *text) {
    memset(destination, ' ', length);
    if (text)
        memcpy(destination, text, strnlen(text, length));
}
