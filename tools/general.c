/* The general solver of dla eig. */
#include "bands.h"
#include "matrices.h"
#include "report.h"
#include "results.h"
#include "spectra.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef struct eigenpairs {
    int64_t count;
    dla_scalar *values;
    double *betas, *conditions;
    int64_t *order;
    dla_matrix *left, *right, *columns[2]; /* of the values and of the conditions */
} eigenpairs;

/* Returns how many are finite. Those come first. */
static int64_t divide(invocation *in, const eigenpairs *e) {
    int64_t finite = 0;
    for (; finite < e->count && e->betas[finite] > 0; finite++) {
        e->values[finite] /= e->betas[finite];
        if (!isfinite(creal(e->values[finite])) || !isfinite(cimag(e->values[finite])))
            give_up(in, EXIT_NUMERICAL, "there is an overflow in the values; scale the input");
    }
    for (int64_t i = finite; i < e->count; i++)
        e->values[i] = INFINITY;
    return finite;
}

/* The highest were found in descending order. */
static void reverse(invocation *in, const eigenpairs *e, int64_t finite) {
    for (int64_t i = 0; i < e->count; i++)
        e->order[i] = i < finite ? finite - 1 - i : i;
    dla_matrix *results[] = {e->left, e->right, e->columns[0], e->columns[1]};
    for (int i = 0; i < 4; i++)
        if (results[i] && !in->exit_status)
            succeeded(in, (i < 2 ? dla_permute_cols : dla_permute_rows)(DLA_NO_TRANS, e->order, results[i]));
}

static void report_pairs(invocation *in, const eigenpairs *e, bool descending, bool is_pencil) {
    int64_t finite = is_pencil ? divide(in, e) : e->count;
    report_count(in, "values", e->count);
    if (is_pencil)
        report_count(in, "infinite", e->count - finite);
    for (int high = 0; high < 2 && finite > 0; high++) {
        dla_scalar value = e->values[high == descending ? 0 : finite - 1];
        report_number(in, high ? "highest" : "lowest", creal(value));
        report_number(in, high ? "highest_imaginary" : "lowest_imaginary", cimag(value));
    }
    const void *arrays[] = {e->values, e->conditions};
    for (int i = 0; i < 2; i++)
        if (e->columns[i] && !in->exit_status)
            succeeded(in, dla_matrix_scatter(e->columns[i], DLA_ALL_RANKS, arrays[i], e->count));
    if (descending)
        reverse(in, e, finite);
    write_or_print(in, "values", "values", e->columns[0], false);
    write_if_asked(in, "vectors", e->right);
    write_if_asked(in, "left", e->left);
    write_if_asked(in, "conditions", e->columns[1]);
}

static dla_matrix *matrix_if_asked(invocation *in, const char *flag_name, dla_type type, int64_t rows,
                                   int64_t cols) {
    return flag_value(in, flag_name) ? new_matrix(in, type, rows, cols) : NULL;
}

void find_general_eigenpairs(invocation *in, dla_matrix *a, const dla_matrix *b, int64_t count) {
    int64_t n = dla_matrix_rows(a);
    if (flag_value(in, "tolerance") || flag_value(in, "overlap-tolerance"))
        give_up(in, EXIT_USAGE, "--%s is for the Hermitian solver alone",
                flag_value(in, "tolerance") ? "tolerance" : "overlap-tolerance");
    dla_matrix *dense = is_band(a) ? new_matrix(in, dla_matrix_type(a), n, n) : a;
    if (dense && dense != a)
        succeeded(in, dla_band_to_dense(a, dense));
    dla_type type = is_single(dla_matrix_type(a)) ? DLA_C64 : DLA_C128;
    eigenpairs e = {count, .left = matrix_if_asked(in, "left", type, n, count)};
    e.right = matrix_if_asked(in, "vectors", type, n, count);
    e.columns[0] = new_matrix(in, DLA_C128, count, 1);
    e.columns[1] = matrix_if_asked(in, "conditions", DLA_F64, count, 1);
    double *room = new_values(in, 5 * n);
    if (!in->exit_status) {
        e.values = (dla_scalar *)room;
        e.betas = room + 2 * n;
        e.conditions = e.columns[1] ? room + 3 * n : NULL;
        e.order = (int64_t *)(room + 4 * n);
        dla_eig_options o = {.descending = flag_value(in, "highest") != NULL, .count = count};
        report_matrix(in, dense);
        report_text(in, "solver", "general");
        double start = dla_seconds();
        if (succeeded(in,
                      b ? dla_eig_generalized(dense, b, e.values, e.betas, e.left, e.right, e.conditions, &o)
                        : dla_eig(dense, e.values, e.left, e.right, e.conditions, &o))) {
            report_speed(in, dense, start,
                         (b ? 2.5 : 1) * (e.left || e.right || e.conditions ? 25 : 10) * pow((double)n, 3));
            report_pairs(in, &e, o.descending, b);
        }
    }
    free(room);
}
