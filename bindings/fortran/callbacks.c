/* C callbacks that call Fortran subroutines. Each of those has a last argument that is 0 on entry. */
#include "own.h"

#include <string.h>

typedef void (*fill_subroutine)(void *, int *, int *, int *, int *, void *, int *, int *);
typedef void (*spectrum_subroutine)(void *, int *, void *, void *, int *);
typedef void (*operator_subroutine)(void *, int *, int *, int *);
typedef void (*progress_subroutine)(void *, const char *, double *, int *, size_t);

static _Thread_local progress_subroutine on_progress;

int dlaf_call_fill(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                   int64_t ld) {
    const twin *t = context;
    int failed = 0;
    ((fill_subroutine)t->callback)(t->context, &(int){(int)row + 1}, &(int){(int)col + 1}, &(int){(int)rows},
                                   &(int){(int)cols}, block, &(int){(int)ld}, &failed);
    return failed;
}

int dlaf_call_spectrum(void *context, int64_t count, const double *values, dla_scalar *results) {
    twin *t = context;
    void *typed_values = dlaf_temporary(t, count, sizeof *values);
    void *typed_results = dlaf_temporary(t, count, sizeof *results);
    if (!typed_values || !typed_results)
        return 1;
    for (int64_t i = 0; i < count; i++) {
        dlaf_set_element(dlaf_real_type(t->type), typed_values, i, values[i]);
        dlaf_set_element(t->type, typed_results, i, 0);
    }
    int failed = 0;
    ((spectrum_subroutine)t->callback)(t->context, &(int){(int)count}, typed_values, typed_results, &failed);
    for (int64_t i = 0; i < count; i++)
        results[i] = dlaf_element(t->type, typed_results, i);
    return failed;
}

int dlaf_call_operator(void *context, const dla_matrix *x, dla_matrix *y) {
    twin *t = context;
    const int lent[2] = {dlaf_borrow(t, HANDLE_MATRIX, x, 0), dlaf_borrow(t, HANDLE_MATRIX, y, 0)};
    int failed = !lent[0] || !lent[1];
    if (!failed)
        ((operator_subroutine)t->callback)(t->context, &(int){lent[0]}, &(int){lent[1]}, &failed);
    for (int i = 0; i < 2; i++)
        dlaf_handle_forget(lent[i]);
    return failed;
}

static int call_progress(void *context, const char *task, double fraction) {
    int cancel = 0;
    on_progress(context, task, &fraction, &cancel, strlen(task));
    return cancel;
}

dla_status dlaf_set_progress(const twin *t, procedure progress, void *context) {
    if (t->status != DLA_OK)
        return t->status;
    on_progress = (progress_subroutine)progress;
    dla_set_progress(progress ? call_progress : NULL, context);
    return DLA_OK;
}

dla_status dlaf_clear_progress(const twin *t) {
    return dlaf_set_progress(t, NULL, NULL);
}
