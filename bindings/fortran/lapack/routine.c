#include "lapack/routine.h"

#include <ctype.h>
#include <limits.h>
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

operand *dlaf_operand(routine *r, int position, void *data, int rows, int cols, int ld, bool written) {
    operand *x = &r->operands[r->count++];
    *x = (operand){data, rows, cols, ld, position, written, dlaf_declaration_at(data), NULL};
    if (x->declared.matrix)
        check_declared(r, x);
    else if (ld < 1 || ld < rows)
        dlaf_refuse(r, position + 1, "is too small a leading dimension");
    if (x->declared.matrix && !r->grid)
        r->grid = dla_matrix_grid(x->declared.matrix);
    return x;
}

/* One maximum finds the first argument that any rank refuses, and arrays that only some have declared. */
static void agree(routine *r) {
    int32_t votes[1 + 2 * MAX_ARRAYS] = {r->info < 0 ? r->info : INT_MIN};
    for (int i = 0; i < r->count; i++)
        votes[1 + 2 * i + (r->operands[i].declared.matrix != NULL)] = 1;
    if (!dlaf_step(r, dla_grid_max(r->grid, DLA_SCOPE_ALL, DLA_I32, votes, 1 + 2 * r->count)) && !r->info)
        return;
    if (votes[0] != INT_MIN && votes[0] != r->info) {
        r->twin.status = DLA_OK;
        dlaf_refuse(r, -votes[0], "is refused on another rank");
    }
    for (int i = 0; i < r->count; i++)
        if (votes[1 + 2 * i] && votes[2 + 2 * i])
            dlaf_refuse(r, r->operands[i].position, "is a distributed array on some ranks only");
}

static bool is_copy(const routine *r, const operand *x) {
    return !x->declared.matrix && dla_grid_size(r->grid) > 1;
}

static dla_status open_operand(const routine *r, operand *x) {
    if (x->declared.matrix)
        return dla_matrix_view(x->declared.matrix, 0, 0, x->rows, x->cols, &x->matrix);
    if (!is_copy(r, x))
        return dla_matrix_wrap(r->grid, r->type, x->rows, x->cols, NULL, x->data, x->ld, &x->matrix);
    dla_status status = dla_matrix_create(r->grid, r->type, x->rows, x->cols, NULL, &x->matrix);
    return status != DLA_OK ? status : dla_matrix_scatter(x->matrix, DLA_ALL_RANKS, x->data, x->ld);
}

bool dlaf_open(routine *r) {
    if (!r->grid)
        r->grid = dlaf_running_world(&r->twin);
    if (dla_grid_size(r->grid) > 1)
        agree(r);
    for (int i = 0; i < r->count && routine_ok(r); i++)
        dlaf_step(r, open_operand(r, &r->operands[i]));
    return routine_ok(r);
}

bool dlaf_step(routine *r, dla_status status) {
    if (routine_ok(r) && (status == DLA_ERR_SINGULAR || status == DLA_ERR_NOT_DEFINITE))
        r->info = (int)dla_error_col() + 1;
    dlaf_note(&r->twin, status);
    return routine_ok(r);
}

void dlaf_close(routine *r, int *info) {
    bool has_results = routine_ok(r) || r->info > 0;
    for (int i = 0; i < r->count; i++) {
        operand *x = &r->operands[i];
        dla_status status = has_results && x->written && is_copy(r, x)
                                ? dla_matrix_gather(x->matrix, DLA_ALL_RANKS, x->data, x->ld)
                                : DLA_OK;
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
