#include "request.h"

#include "grids.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

operand *declare(request *r, submatrix given, int rows, int cols) {
    operand *a = &r->operands[r->operand_count++];
    *a = operand_describe(given, rows, cols);
    if (a == r->operands) {
        r->context = a->context;
        r->place = (place){{a->axes[ROWS].procs, a->axes[COLS].procs}, {a->axes[ROWS].me, a->axes[COLS].me}};
    }
    return a;
}

void request_close(request *r) {
    for (int i = 0; i < r->matrix_count; i++)
        dla_matrix_destroy(r->matrices[i]);
    for (int i = 0; i < r->memory_count; i++)
        free(r->memory[i]);
    for (int i = 0; i < r->operand_count; i++)
        if (r->operands[i].matrix)
            dla_matrix_destroy(r->operands[i].matrix);
}

bool has_computed(dla_status status) {
    return has_succeeded(status) || status == DLA_ERR_RANGE;
}

void *borrow_memory(request *r, int64_t count, int64_t size) {
    void *memory = r->memory[r->memory_count++] = calloc((size_t)count + 1, (size_t)size);
    return holds_everywhere(r->context, memory) ? memory : NULL;
}

dla_matrix *borrow_part(request *r, dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    dla_matrix **view = &r->matrices[r->matrix_count++];
    return holds_everywhere(r->context, dla_matrix_view(a, row, col, rows, cols, view) == DLA_OK) ? *view
                                                                                                  : NULL;
}

/* Between matrices that are laid out alike. Unlike dla_redistribute(), it cannot lack memory. */
static void copy_locally(const dla_matrix *source, dla_matrix *target) {
    dla_local from, to;
    dla_matrix_local(source, &from);
    dla_matrix_local(target, &to);
    int64_t size = dla_type_size(dla_matrix_type(source));
    for (int64_t j = 0; j < from.cols && from.rows > 0; j++)
        memcpy((char *)to.data + j * to.ld * size, (char *)from.data + j * from.ld * size,
               (size_t)(from.rows * size));
}

dla_matrix *save(request *r, const operand *a) {
    dla_matrix **saved = &r->matrices[r->matrix_count++];
    if (dla_matrix_create_like(a->matrix, DLA_DEFAULT_TYPE, saved) == DLA_OK)
        copy_locally(a->matrix, *saved);
    return *saved;
}

void restore(const operand *a, const dla_matrix *saved) {
    copy_locally(saved, a->matrix);
}

bool open_operands(request *r) {
    dla_grid *grid = grid_within(r->context, r->place.procs, NULL);
    if (!grid)
        return false;
    r->objection = !wake_blas() || r->objection;
    for (int i = 0; i < r->operand_count; i++) {
        operand_open(&r->operands[i], grid, r->type);
        r->objection = r->objection || !r->operands[i].matrix;
    }
    return holds_everywhere(r->context, !r->objection);
}

/* This goes by global arguments alone, so all callers find the same without a message. */
static bool is_candidate(const request *r, work w) {
    bool candidate = is_worth_serving(w, r->type, r->place);
    for (int i = 0; candidate && i < r->operand_count; i++)
        candidate = operand_has_layout(&r->operands[i]) && r->operands[i].context == r->context;
    return candidate;
}

/* Whether no process objects, and all have candidates within their arrays and of the same sizes. */
static bool all_agree(const request *r, bool candidate) {
    int largest[1 + 4 * MAX_OPERANDS] = {r->objection || !candidate};
    for (int i = 0; candidate && i < r->operand_count; i++) {
        largest[0] = largest[0] || !operand_is_in_bounds(&r->operands[i]);
        for (int j = ROWS; j <= COLS; j++) {
            largest[1 + 4 * i + 2 * j] = r->operands[i].axes[j].count;
            largest[2 + 4 * i + 2 * j] = INT_MAX - r->operands[i].axes[j].count;
        }
    }
    keep_largest(r->context, largest, sizeof largest / sizeof *largest);
    bool agreed = !largest[0];
    for (int i = 1; i < 1 + 4 * MAX_OPERANDS; i += 2)
        agreed = agreed && (largest[i] == 0 || largest[i] == INT_MAX - largest[i + 1]);
    return agreed;
}

bool accept_if_all_take_part(request *r, work w) {
    if (!is_candidate(r, w))
        return false;
    bool covered = false;
    for (int i = 0; i < r->operand_count; i++)
        covered = covered || operand_covers_grid(&r->operands[i]);
    return covered && all_agree(r, true) && open_operands(r);
}

/* Even small calls vote: sizes that differ between processes are an error that ScaLAPACK reports. */
bool wins_vote(const request *r, work w) {
    return r->place.me[ROWS] >= 0 && all_agree(r, is_candidate(r, w));
}

bool original_accepts(request *r, int *info) {
    *info = 0;
    call_fortran(r->routine->original, r->arguments, r->size);
    r->is_answered = *info != 0;
    return !r->is_answered;
}

bool accept_after_empty_call(request *r, work w, const int **size, int *info) {
    static const int zero = 0;
    if (!wins_vote(r, w))
        return false;
    const int *given = *size;
    *size = &zero;
    bool legal = original_accepts(r, info);
    *size = given;
    return legal && open_operands(r);
}
