#include "lapack/routine.h"

#include "lapack/replicas.h"
#include <complex.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* A failure that LAPACK has no INFO for gives this minus its status. */
enum { OTHER_FAILURE = -1000 };

void dlaf_refuse(routine *r, int position, const char *problem) {
    if (routine_ok(r))
        r->info = -position;
    dlaf_fail(&r->twin, DLA_ERR_ARGUMENT, "argument %d %s", position, problem);
}

void dlaf_check_size(routine *r, int position, int size) {
    if (size < 0)
        dlaf_refuse(r, position, "is negative");
}

int dlaf_check_letter(routine *r, int position, const char *argument, const char *letters) {
    const char *found = *argument ? strchr(letters, toupper((unsigned char)*argument)) : NULL;
    if (!found)
        dlaf_refuse(r, position, "is not one of its letters");
    return found ? (int)(found - letters) : 0;
}

dla_op dlaf_check_op(routine *r, int position, const char *trans) {
    return (dla_op)dlaf_check_letter(r, position, trans, "NTC");
}

dla_triangle dlaf_check_triangle(routine *r, int position, const char *uplo) {
    return dlaf_check_letter(r, position, uplo, "LU") ? DLA_UPPER : DLA_LOWER;
}

static void check_declared(routine *r, const operand *x) {
    const dla_matrix *whole = x->declared.matrix;
    if (x->declared.start != (uintptr_t)x->data)
        dlaf_refuse(r, x->position, "lies inside a distributed array; pass the array from its start");
    else if (dla_matrix_type(whole) != r->type)
        dlaf_refuse(r, x->position, "was declared distributed with another type");
    else if (x->rows > dla_matrix_rows(whole) || x->cols > dla_matrix_cols(whole))
        dlaf_refuse(r, x->position, "was declared distributed with a smaller size");
    else if (x->ld != x->declared.ld)
        dlaf_refuse(r, x->position + 1, "is not the leading dimension that was declared");
}

static const char *name_of(int position) {
    static const char names[][sizeof "argument 10"] = {
        "argument 2", "argument 3",  "argument 4",  "argument 5",  "argument 6",  "argument 7", "argument 8",
        "argument 9", "argument 10", "argument 11", "argument 12", "argument 13", "argument 14"};
    return names[position - 2];
}

/* Gives a failure to convert an argument its INFO. */
static void blame(routine *r, int position) {
    if (r->twin.status == DLA_ERR_ARGUMENT && r->info == 0)
        r->info = -position;
}

operand *dlaf_operand(routine *r, int position, const void *passed, int rows, int cols, int ld,
                      bool written) {
    actual array;
    dlaf_take(&r->twin, &array, passed);
    operand *x = &r->operands[r->count++];
    *x = (operand){array.data, rows,    cols, ld,
                   position,   written, rows, .declared = dlaf_declaration_at(array.data)};
    if (x->declared.matrix && array.adjacent != array.size)
        dlaf_refuse(r, position, "is a section of a distributed array; pass the whole array");
    else if (x->declared.matrix)
        check_declared(r, x);
    else if (ld < 1 || ld < rows)
        dlaf_refuse(r, position + 1, "is too small a leading dimension");
    else if (!r->is_query)
        x->data =
            dlaf_storage(&r->twin, name_of(position), passed, r->type, dlaf_span(rows, cols, ld), written);
    blame(r, position);
    if (x->declared.matrix && !r->grid)
        r->grid = dla_matrix_grid(x->declared.matrix);
    return x;
}

void *dlaf_result_list(routine *r, int position, const void *passed, dla_type type, int count) {
    void *list = dlaf_storage(&r->twin, name_of(position), passed, type, r->is_query ? 0 : count, true);
    blame(r, position);
    return list;
}

int *dlaf_pivot_list(routine *r, int position, const void *passed, int count, bool written) {
    actual x;
    dlaf_describe(&x, r->twin.passing, passed);
    if (written && count > 0 && x.category != UNTOLD && !dlaf_unless_literal(&r->twin, passed)) {
        dlaf_refuse(r, position, "is a constant");
        return NULL;
    }
    if (x.rank == 0 && x.category != AN_INTEGER) /* as in a slice of a work array of any type */
        return (int *)(void *)x.data;
    int *pivots = dlaf_ints(&r->twin, name_of(position), passed, count, written);
    blame(r, position);
    return pivots;
}

void dlaf_workspace(routine *r, int position, const void *passed, dla_type type, int length) {
    if (length < 1 && !r->is_query) {
        dlaf_refuse(r, position + 1, "is below 1");
    } else if (type == DLA_I32) {
        int *work = dlaf_pivot_list(r, position, passed, 1, true);
        if (work)
            *work = 1;
    } else {
        void *work = dlaf_storage(&r->twin, name_of(position), passed, type, 1, true);
        blame(r, position);
        if (work)
            dlaf_set_element(type, work, 0, 1);
    }
}

dla_scalar dlaf_coefficient(routine *r, int position, const void *passed) {
    r->twin.type = r->type;
    dla_scalar value = dlaf_scalar(&r->twin, name_of(position), passed);
    blame(r, position);
    return value;
}

static bool is_copy(const routine *r, const operand *x) {
    return !x->declared.matrix && dla_grid_size(r->grid) > 1;
}

/* A maximum of a value and of its negative tells whether all ranks have the same. */
typedef struct ballot {
    int64_t refused, status;
    struct {
        int64_t declared[2], checksum[2];
    } arrays[MAX_ARRAYS];
} ballot;

/* One maximum finds the first argument that any rank refuses, arrays that only some have declared, and
 * others whose values differ. */
static void agree(routine *r) {
    ballot votes = {.refused = r->info < 0 ? r->info : INT_MIN, .status = r->twin.status};
    for (int i = 0; i < r->count; i++) {
        const operand *x = &r->operands[i];
        votes.arrays[i].declared[0] = x->declared.matrix != NULL;
        votes.arrays[i].declared[1] = -votes.arrays[i].declared[0];
        votes.arrays[i].checksum[0] = routine_ok(r) && is_copy(r, x) ? dlaf_replica_checksum(x, r->type) : 0;
        votes.arrays[i].checksum[1] = -votes.arrays[i].checksum[0];
    }
    dla_status status = dla_grid_max(r->grid, DLA_SCOPE_ALL, DLA_I64, &votes, sizeof votes / sizeof(int64_t));
    if (status != DLA_OK) {
        dlaf_step(r, status);
        return;
    }
    if (votes.refused != INT_MIN && votes.refused != r->info) {
        r->twin.status = DLA_OK;
        dlaf_refuse(r, (int)-votes.refused, "is refused on another rank");
    }
    if (votes.status != DLA_OK)
        dlaf_fail(&r->twin, (dla_status)votes.status, "another rank has no memory to copy a section");
    for (int i = 0; i < r->count; i++)
        if (votes.arrays[i].declared[0] != -votes.arrays[i].declared[1])
            dlaf_refuse(r, r->operands[i].position, "is a distributed array on some ranks only");
    for (int i = 0; i < r->count; i++)
        if (votes.arrays[i].checksum[0] != -votes.arrays[i].checksum[1])
            dlaf_refuse(
                r, r->operands[i].position,
                "differs between ranks; an array that is not declared distributed must be the same on all");
}

static dla_status open_operand(const routine *r, operand *x) {
    if (x->declared.matrix)
        return dla_matrix_view(x->declared.matrix, 0, 0, x->rows, x->cols, &x->matrix);
    if (!is_copy(r, x))
        return dla_matrix_wrap(r->grid, r->type, x->rows, x->cols, NULL, x->data, x->ld, &x->matrix);
    dla_status status = dla_matrix_create(r->grid, r->type, x->rows, x->cols, NULL, &x->matrix);
    return status != DLA_OK ? status : dla_matrix_scatter(x->matrix, DLA_ALL_RANKS, x->data, x->ld);
}

/* The C functions ignore those parts too, but only finite ones. */
static void clear_imaginary_nans(const routine *r, const operand *x) {
    dla_local mine;
    if (dla_matrix_local(x->matrix, &mine) != DLA_OK)
        return;
    for (int64_t j = 0; j < mine.cols; j++) {
        int64_t i = dla_matrix_local_row(x->matrix, dla_matrix_global_col(x->matrix, j));
        if (i >= 0 && !isfinite(cimag(dlaf_element(r->type, mine.data, i + j * mine.ld))))
            dlaf_set_element(dlaf_real_type(r->type), mine.data, 2 * (i + j * mine.ld) + 1, 0);
    }
}

bool dlaf_open(routine *r) {
    if (r->is_query)
        return false;
    if (!r->grid)
        r->grid = dlaf_running_world(&r->twin);
    if (dla_grid_size(r->grid) > 1)
        agree(r);
    for (int i = 0; i < r->count && routine_ok(r); i++)
        if (dlaf_step(r, open_operand(r, &r->operands[i])) && r->operands[i].is_hermitian)
            clear_imaginary_nans(r, &r->operands[i]);
    return routine_ok(r);
}

bool dlaf_step(routine *r, dla_status status) {
    if (routine_ok(r) && (status == DLA_ERR_SINGULAR || status == DLA_ERR_NOT_DEFINITE))
        r->info = (int)dla_error_col() + 1;
    else if (routine_ok(r) && status == DLA_ERR_NO_CONVERGENCE)
        r->info = (int)dlaf_at_most(r->operands[0].rows, r->operands[0].cols);
    dlaf_note(&r->twin, status);
    return routine_ok(r);
}

bool dlaf_step_on(routine *r, const operand *x, dla_status status) {
    if (routine_ok(r) && status == DLA_ERR_NOT_FINITE)
        r->info = -x->position;
    return dlaf_step(r, status);
}

bool dlaf_check_finite(routine *r, const operand *x) {
    double largest = 0;
    dla_status status =
        x->triangle ? dla_norm_triangular(DLA_NORM_MAX, x->triangle, DLA_NON_UNIT, x->matrix, &largest)
                    : dla_norm(DLA_NORM_MAX, x->matrix, &largest);
    if (dlaf_step(r, status) && !isfinite(largest))
        dlaf_refuse(r, x->position, "holds NaN or infinity");
    return routine_ok(r);
}

void dlaf_close(routine *r, int *info) {
    bool has_results = !r->is_query && (routine_ok(r) || r->info > 0);
    for (int i = 0; i < r->count; i++) {
        operand *x = &r->operands[i];
        dla_status status = has_results && x->written && is_copy(r, x) ? dlaf_return_replica(x) : DLA_OK;
        if (status != DLA_OK) { /* this outweighs a zero pivot */
            r->twin.status = DLA_OK;
            r->info = 0;
            has_results = dlaf_step(r, status);
        }
        dla_matrix_destroy(x->matrix);
    }
    dlaf_end(&r->twin, info);
    if (info && !routine_ok(r))
        *info = r->info ? r->info : OTHER_FAILURE - (int)r->twin.status;
}
