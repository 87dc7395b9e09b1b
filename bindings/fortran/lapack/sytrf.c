/* sytrf keeps all of D in the matrix, and applies no swap to the columns that were finished before it. */
#include "lapack/sytrf.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct steps {
    int64_t count, bytes;
    bool lower;
    const int *pivots;
} steps;

static int64_t position(const steps *s, int64_t step) {
    return s->lower ? step : s->count - 1 - step;
}

/* Negative pivots come in pairs. */
static bool begins_pair(const steps *s, int64_t step) {
    int64_t run = 0;
    while (run <= step && s->pivots[position(s, step - run)] < 0)
        run++;
    return run % 2;
}

static void restore_column(const steps *s, int64_t col, char *entries, const char *beside) {
    int64_t own = position(s, col);
    bool paired = begins_pair(s, own);
    size_t bytes = (size_t)s->bytes;
    for (int64_t step = s->count - 1; step > own + paired; step--) {
        int64_t row = position(s, step);
        char *here = entries + row * s->bytes, *there = entries + (abs(s->pivots[row]) - 1) * s->bytes;
        dla_scalar held;
        memcpy(&held, here, bytes);
        memmove(here, there, bytes);
        memcpy(there, &held, bytes);
    }
    if (paired)
        memcpy(entries + position(s, own + 1) * s->bytes, beside + col * s->bytes, bytes);
}

/* Each rank holds whole columns. */
static dla_status restore_columns(const steps *s, dla_matrix *a, const void *beside) {
    dla_local mine;
    dla_status status = dla_matrix_local(a, &mine);
    for (int64_t j = 0; status == DLA_OK && mine.rows > 0 && j < mine.cols; j++)
        restore_column(s, dla_matrix_global_col(a, j), (char *)mine.data + j * mine.ld * s->bytes, beside);
    return status;
}

static dla_status restore_copy(const steps *s, dla_matrix *a, const void *beside) {
    dla_grid *grid = dla_matrix_grid(a), *row = NULL;
    dla_matrix *copy = NULL;
    dla_status status = dla_grid_create(grid, 1, dla_grid_size(grid), &row);
    if (status == DLA_OK)
        status = dla_matrix_create(row, dla_matrix_type(a), s->count, s->count, NULL, &copy);
    if (status == DLA_OK)
        status = dla_redistribute(a, copy);
    if (status == DLA_OK)
        status = restore_columns(s, copy, beside);
    if (status == DLA_OK)
        status = dla_redistribute(copy, a);
    dla_matrix_destroy(copy);
    dla_grid_destroy(row);
    return status;
}

dla_status dlaf_store_as_sytrf(dla_matrix *a, dla_triangle triangle, int *pivots, const void *beside) {
    steps s = {dla_matrix_rows(a), dla_type_size(dla_matrix_type(a)), triangle == DLA_LOWER, pivots};
    dla_status status =
        (dla_grid_rows(dla_matrix_grid(a)) == 1 ? restore_columns : restore_copy)(&s, a, beside);
    for (int64_t step = 0; step < s.count; step++)
        if (pivots[position(&s, step)] < 0) {
            pivots[position(&s, step)] = pivots[position(&s, step + 1)];
            step++;
        }
    return status;
}
