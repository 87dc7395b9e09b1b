/* Matrix and vector handles. */
#pragma once

#include "dist/handles/band.h"
#include "dist/handles/epoch.h"
#include "dist/handles/view.h"

/* What a matrix shares with its views and factors. */
typedef struct storage {
    _Atomic int references;
    dla_grid *grid;
    void *owned;          /* NULL for the caller's array */
    _Atomic bool is_lent; /* the program has been given a pointer into it */
    epoch *epochs;        /* of all views */
    band *band;           /* NULL if the matrix is dense; else its view has the sizes, but no data */
    workspace kept;       /* all of a band matrix's memory */
} storage;

enum { MATRIX_TAG = 0x646c614d, VECTOR_TAG = 0x646c6156 };

struct dla_matrix {
    uint32_t tag;
    bool lent; /* part of another handle, so dla_matrix_destroy() ignores it */
    storage *storage;
    view view;
    epoch *epoch; /* begun on this handle, or NULL */
};

struct dla_vector {
    uint32_t tag;
    bool is_row;
    dla_matrix matrix;
};

static inline bool matrix_is_valid(const dla_matrix *a) {
    return a && a->tag == MATRIX_TAG;
}

/* NULL unless it is a valid band matrix. */
static inline band *matrix_band(const dla_matrix *a) {
    return matrix_is_valid(a) ? a->storage->band : NULL;
}

static inline bool matrix_is_dense(const dla_matrix *a) {
    return matrix_is_valid(a) && !a->storage->band;
}

/* As view_holds() and view_owner(), for either kind of storage. */
static inline bool matrix_holds(const dla_matrix *a, int64_t row, int64_t col, block *entry) {
    return matrix_band(a) ? band_holds(matrix_band(a), row, col, entry)
                          : view_holds(a->view, row, col, entry);
}

static inline int matrix_owner(const dla_matrix *a, int64_t row, int64_t col) {
    return matrix_band(a) ? band_owner(matrix_band(a), row) : view_owner(a->view, row, col);
}

static inline view vector_column(const dla_vector *x) {
    return x->is_row ? view_transpose(x->matrix.view) : x->matrix.view;
}

/* A rows x cols matrix without storage, after checking the arguments and sharing them. */
bool dlai_matrix_describe(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                          const dla_layout *layout, view *shape);

/* These fill a zeroed handle, which may be NULL after a failure. The first two give it zeroed entries. */
void dlai_matrix_allocate(call *c, dla_matrix *a, view shape);
void dlai_matrix_allocate_like(call *c, dla_matrix *a, view model, dla_type type);
void dlai_matrix_adopt(call *c, dla_matrix *a, view wrapped);
void dlai_matrix_share(dla_matrix *a, const dla_matrix *parent, view part);

/* Empties a handle without freeing it. */
void dlai_matrix_clear(dla_matrix *a);

/* Ends a call that makes a matrix: hands it over if all ranks succeeded, and destroys it if not. */
dla_status dlai_matrix_deliver(call *c, dla_matrix *made, dla_matrix **result);

/* The rest of dla_matrix_wrap(), in a call that has begun. */
dla_status dlai_matrix_wrap(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                            const dla_layout *layout, void *data, int64_t ld, dla_matrix **a);
