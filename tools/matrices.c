#include "matrices.h"

#include "report.h"
#include <assert.h>
#include <math.h>

enum { MAX_MATRICES = 32 };

static dla_matrix *matrices[MAX_MATRICES];
static int matrix_count;

static dla_matrix **next_slot(void) {
    assert(matrix_count < MAX_MATRICES);
    return &matrices[matrix_count++];
}

dla_matrix *read_matrix(invocation *in, const char *path) {
    dla_matrix **a = next_slot();
    if (in->exit_status == 0 &&
        !succeeded(in, dla_matrix_read(in->grid, path, DLA_DEFAULT_TYPE, &in->layout, a)))
        in->exit_status = EXIT_USAGE;
    if (*a)
        warn(in, dla_file_warning());
    return *a;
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

bool unify_types(invocation *in, dla_matrix **a, dla_matrix **b) {
    dla_type first = dla_matrix_type(*a);
    dla_type second = dla_matrix_type(*b);
    bool is_complex = first >= DLA_C64 || second >= DLA_C64;
    bool is_double = first == DLA_F64 || first == DLA_C128 || second == DLA_F64 || second == DLA_C128;
    dla_type common = is_complex ? (is_double ? DLA_C128 : DLA_C64) : (is_double ? DLA_F64 : DLA_F32);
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
    int64_t parts = type >= DLA_C64 ? 2 : 1;
    bool single = is_single(type);
    int32_t found = false;
    for (int64_t j = 0; j < own.cols; j++)
        for (int64_t i = parts * j * own.ld; i < parts * (j * own.ld + own.rows); i++)
            found |= !isfinite(single ? ((const float *)own.data)[i] : ((const double *)own.data)[i]);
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

bool write_if_asked(invocation *in, const char *flag_name, const dla_matrix *a) {
    const char *path = flag_value(in, flag_name);
    return in->exit_status == 0 && (!path || succeeded(in, dla_matrix_write(a, path, NULL)));
}

void destroy_matrices(void) {
    while (matrix_count > 0)
        dla_matrix_destroy(matrices[--matrix_count]);
}
