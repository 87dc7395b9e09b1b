#include "factors.h"

#include "bands.h"
#include "matrices.h"
#include "report.h"
#include <math.h>
#include <stdlib.h>

/* With the multiple of n^3 / 3 operations that each takes on a square matrix. */
static const struct {
    const char *name;
    double cost;
} methods[] = {{"none", 0},
               [DLA_LU] = {"lu", 2},
               [DLA_CHOLESKY] = {"cholesky", 1},
               [DLA_CHOLESKY_PIVOTED] = {"pivoted cholesky", 1},
               [DLA_LDLT] = {"ldl", 1},
               [DLA_LDLH] = {"ldl", 1},
               [DLA_QR] = {"qr", 4},
               [DLA_QR_PIVOTED] = {"pivoted qr", 4},
               [DLA_TRIANGULAR] = {"triangular", 0},
               [DLA_LQ] = {"lq", 4}};

const char *method_name(dla_method method) {
    return methods[method].name;
}

double factor_operations(dla_method method, const dla_matrix *a, int64_t columns_done) {
    double shorter = fmin((double)dla_matrix_rows(a), (double)dla_matrix_cols(a));
    double longer = fmax((double)dla_matrix_rows(a), (double)dla_matrix_cols(a));
    return shorter * shorter * (methods[method].cost * shorter / 3 + 2 * (longer - shorter)) *
           pow(1 - (double)columns_done / fmax(1, shorter), 3);
}

/* The symmetric methods read one triangle, so they would take any matrix for another. */
static dla_method fit_method(invocation *in, const dla_matrix *a, dla_method asked) {
    if (asked == DLA_QR || asked == DLA_QR_PIVOTED || asked == DLA_LQ ||
        (!asked && dla_matrix_rows(a) != dla_matrix_cols(a)))
        return asked ? asked : DLA_QR;
    if (!check_square(in, "A", a) || asked == DLA_LU || is_band(a))
        return DLA_LU;
    double forgiven = asked ? rounding_asymmetry(a) : 0;
    if (asymmetry(in, "A", DLA_CONJ_TRANS, a) <= forgiven)
        return asked == DLA_LDLT && is_complex(dla_matrix_type(a)) ? DLA_LDLH : asked ? asked : DLA_CHOLESKY;
    if (asked && (asked == DLA_CHOLESKY || asymmetry(in, "A", DLA_TRANS, a) > forgiven))
        give_up(in, EXIT_USAGE, "A is not symmetric or Hermitian, as --method %s needs", method_name(asked));
    return asked ? asked : DLA_LU;
}

/* A solution that is known shows growth in the elimination, which the condition number does not. Each unknown
 * is in the units of its column: `units` gets their norms. */
static dla_matrix *trial_solution(invocation *in, const dla_matrix *a, dla_vector *units) {
    dla_type type = dla_matrix_type(a);
    dla_matrix *known = new_matrix(in, type, dla_matrix_cols(a), 1), *sizes = dla_vector_matrix(units);
    dla_local entries, norms;
    if (!known || !succeeded(in, dla_matrix_fill_random(known, 1)) ||
        !succeeded(in,
                   is_band(a) ? dla_matrix_fill_constant(sizes, 1) : dla_col_norms(DLA_NORM_MAX, a, units)) ||
        !succeeded(in, dla_matrix_local(known, &entries)) || !succeeded(in, dla_matrix_local(sizes, &norms)))
        return NULL;
    int64_t parts = is_complex(type) ? 2 : 1;
    double least = (is_single(type) ? FLT_MIN : DBL_MIN) / epsilon_of(type);
    for (int64_t i = 0; i < parts * entries.rows * entries.cols; i++) {
        double norm = fmin(1 / least, fmax(least, get_part(type, norms.data, i - i % parts)));
        set_part(type, norms.data, i - i % parts, norm);
        set_part(type, entries.data, i, get_part(type, entries.data, i) / norm);
    }
    return known;
}

static double trial_error(invocation *in, const dla_factors *factors, const dla_matrix *known,
                          const dla_vector *units, const dla_matrix *b) {
    dla_matrix *x = new_matrix(in, dla_matrix_type(b), dla_matrix_rows(known), 1);
    double error = INFINITY;
    dla_status status = x ? dla_solve(factors, DLA_NO_TRANS, b, x) : DLA_OK;
    if (status == DLA_ERR_DEVICE)
        succeeded(in, status);
    if (x && status == DLA_OK && succeeded(in, dla_add(DLA_NO_TRANS, -1, known, 1, x)) &&
        succeeded(in, dla_scale_rows(units, x)))
        succeeded(in, dla_norm(DLA_NORM_MAX, x, &error));
    return error;
}

static factored factor_and_try(invocation *in, dla_matrix *a, dla_method method, dla_vector *units) {
    factored f = {.rcond = NAN, .error = NAN};
    dla_type type = dla_matrix_type(a);
    dla_method chosen = in->exit_status ? method : fit_method(in, a, method);
    dla_matrix *known = trial_solution(in, a, units), *b = new_matrix(in, type, dla_matrix_rows(a), 1);
    double norm;
    if (!b || !succeeded(in, dla_norm(DLA_NORM_ONE, a, &norm)) ||
        !succeeded(in, dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, known, 0, b)))
        return f;
    double start = dla_seconds();
    f.status = dla_factor(a, chosen, &(dla_factor_options){.restore = !method && chosen == DLA_CHOLESKY},
                          &f.factors);
    if (f.status == DLA_ERR_NOT_DEFINITE && !method)
        f.status = dla_factor(a, is_complex(type) ? DLA_LDLH : DLA_LDLT, NULL, &f.factors);
    f.seconds = dla_seconds() - start;
    if (f.status == DLA_ERR_SINGULAR)
        f.rcond = 0;
    else if (succeeded(in, f.status) && dla_matrix_rows(a) >= dla_matrix_cols(a) &&
             (!isfinite(norm) || dla_matrix_rows(a) > dla_matrix_cols(a) ||
              succeeded(in, dla_rcond(f.factors, DLA_NORM_ONE, norm, &f.rcond))))
        f.error = trial_error(in, f.factors, known, units, b);
    return f;
}

factored factor_matrix(invocation *in, dla_matrix *a, dla_method method) {
    dla_matrix *column = new_matrix(in, dla_matrix_type(a), dla_matrix_cols(a), 1);
    dla_vector *units = NULL;
    if (column)
        succeeded(in, dla_matrix_view_col(column, 0, &units));
    factored f = factor_and_try(in, a, method, units);
    dla_vector_destroy(units);
    return f;
}

/* The same numbers are factors in a wider type too. */
static dla_factors *widen(invocation *in, const dla_factors *factors, dla_type type) {
    const dla_matrix *packed = dla_factors_matrix(factors);
    dla_type narrow = dla_matrix_type(packed);
    dla_matrix *whole = dla_packed_structure(packed)
                            ? new_matrix(in, narrow, dla_matrix_rows(packed), dla_matrix_cols(packed))
                            : NULL;
    if (whole)
        succeeded(in, dla_packed_to_dense(packed, whole));
    dla_matrix *wide = copy_matrix(in, whole ? whole : packed, type);
    size_t count = (size_t)dla_matrix_cols(packed) + 1;
    int *pivots = calloc(count, sizeof *pivots);
    dla_scalar *scalars = calloc(2 * count, sizeof *scalars);
    dla_factors *widened = NULL;
    if (wide && has_memory(in, pivots && scalars, "the pivots") &&
        succeeded(in, dla_factors_unwrap(factors, DLA_AS_LAPACK, pivots, scalars))) {
        int64_t step = is_complex(type) && !is_complex(narrow) ? 2 : 1;
        for (int64_t i = 0; i < (int64_t)count * (is_complex(narrow) ? 2 : 1); i++)
            set_part(type, scalars + count, step * i, get_part(narrow, scalars, i));
        succeeded(in, dla_factors_wrap(wide, dla_factors_method(factors),
                                       &(dla_factor_options){.triangle = dla_factors_triangle(factors)},
                                       DLA_AS_LAPACK, pivots, scalars + count, dla_factors_rank(factors),
                                       &widened));
    }
    free(pivots);
    free(scalars);
    return widened;
}

dla_status solve_with_factors(invocation *in, const dla_factors *factors, const dla_matrix *b,
                              dla_matrix *x) {
    dla_type type = dla_matrix_type(b);
    dla_factors *widened =
        type == dla_matrix_type(dla_factors_matrix(factors)) ? NULL : widen(in, factors, type);
    dla_status status = in->exit_status ? DLA_OK : dla_solve(widened ? widened : factors, DLA_NO_TRANS, b, x);
    dla_factors_destroy(widened);
    return status;
}
