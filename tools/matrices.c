#include "matrices.h"

#include "files.h"
#include "report.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>

enum { MAX_MATRICES = 32 };

static dla_matrix *matrices[MAX_MATRICES];
static int matrix_count;

static dla_matrix **next_slot(void) {
    assert(matrix_count < MAX_MATRICES);
    return &matrices[matrix_count++];
}

static dla_matrix *read_shaped(invocation *in, const char *path, array *shape) {
    return *next_slot() = in->exit_status == 0 ? read_file(in, path, shape) : NULL;
}

dla_matrix *read_matrix(invocation *in, const char *path) {
    return read_shaped(in, path, &(array){0});
}

dla_matrix *read_right_side(invocation *in, const char *path, int64_t rows, bool *is_flat) {
    array shape = {0};
    dla_matrix *b = read_shaped(in, path, &shape);
    bool lies_down = shape.may_be_flat && shape.rows == 1 && shape.cols == rows && rows > 1;
    *is_flat = shape.is_flat || lies_down;
    if (!b || !lies_down)
        return b;
    dla_matrix *column = new_matrix(in, shape.type, rows, 1);
    return column && succeeded(in, dla_transpose(DLA_TRANS, b, column)) ? column : NULL;
}

dla_matrix *new_matrix(invocation *in, dla_type type, int64_t rows, int64_t cols) {
    dla_matrix **a = next_slot();
    if (in->exit_status == 0)
        succeeded(in, dla_matrix_create(in->grid, type, rows, cols, &in->layout, a));
    return *a;
}

dla_matrix *copy_matrix(invocation *in, const dla_matrix *a, dla_type type) {
    dla_matrix *copy = new_matrix(in, type, dla_matrix_rows(a), dla_matrix_cols(a));
    return copy && succeeded(in, dla_redistribute(a, copy)) ? copy : NULL;
}

dla_type common_type(dla_type first, dla_type second) {
    return type_of(is_single(first) && is_single(second), is_complex(first) || is_complex(second));
}

bool unify_types(invocation *in, dla_matrix **a, dla_matrix **b) {
    dla_type first = dla_matrix_type(*a);
    dla_type second = dla_matrix_type(*b);
    dla_type common = common_type(first, second);
    if (first != common)
        *a = copy_matrix(in, *a, common);
    if (second != common)
        *b = copy_matrix(in, *b, common);
    return in->exit_status == 0;
}

/* Not by a norm, which can overflow where a complex entry's parts do not. */
bool is_finite(invocation *in, const dla_matrix *a) {
    dla_local own;
    if (in->exit_status != 0 || !succeeded(in, dla_matrix_local(a, &own)))
        return true;
    dla_type type = dla_matrix_type(a);
    int64_t parts = is_complex(type) ? 2 : 1;
    int32_t found = false;
    for (int64_t j = 0; j < own.cols; j++)
        for (int64_t i = parts * j * own.ld; i < parts * (j * own.ld + own.rows); i++)
            found |= !isfinite(get_part(type, own.data, i));
    return !succeeded(in, dla_grid_max(in->grid, DLA_SCOPE_ALL, DLA_I32, &found, 1)) || !found;
}

bool check_input(invocation *in, const char *name, const dla_matrix *a) {
    if (!is_finite(in, a))
        give_up(in, EXIT_USAGE, "%s has an entry that is not finite", name);
    return in->exit_status == 0;
}

bool check_overflow(invocation *in, const char *name, const dla_matrix *a) {
    if (a && !is_finite(in, a))
        give_up(in, EXIT_NUMERICAL, "there is an overflow in %s; scale the input", name);
    return in->exit_status == 0;
}

bool check_square(invocation *in, const char *name, const dla_matrix *a) {
    if (dla_matrix_rows(a) != dla_matrix_cols(a))
        give_up(in, EXIT_USAGE, "%s is %" PRId64 " x %" PRId64 "; it must be square", name,
                dla_matrix_rows(a), dla_matrix_cols(a));
    return in->exit_status == 0;
}

double asymmetry(invocation *in, const char *name, dla_op op, const dla_matrix *a) {
    double found = INFINITY;
    dla_status status = check_square(in, name, a) ? dla_asymmetry(op, a, &found) : DLA_OK;
    if (status == DLA_ERR_NOT_FINITE)
        give_up(in, EXIT_USAGE, "%s has an entry that is not finite", name);
    else
        succeeded(in, status);
    return in->exit_status == 0 ? found : INFINITY;
}

void destroy_matrices(void) {
    while (matrix_count > 0)
        dla_matrix_destroy(matrices[--matrix_count]);
}
