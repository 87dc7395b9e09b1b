/* Matrix and vector handles. */
#pragma once

#include "dist/handles/band.h"
#include "dist/handles/epoch.h"
#include "dist/handles/structure.h"
#include <dla/packed.h>

/* What a matrix shares with its views and factors. */
typedef struct storage {
    _Atomic int references;
    dla_grid *grid;
    void *owned;          /* NULL for the caller's array */
    _Atomic bool is_lent; /* the program has been given a pointer into it */
    epoch *epochs;        /* of all views */
    band *band;           /* NULL if the matrix is dense; else its view has the sizes, but no data */
    view packed;          /* the store of a packed matrix, whose own view has no data either; or zeroed */
    workspace kept;       /* all of a band matrix's memory */
    struct residence *residence; /* NULL unless it lives on the GPU */
    bool wants_device;           /* until the call that makes it has moved it there */
} storage;

enum { MATRIX_TAG = 0x646c614d, VECTOR_TAG = 0x646c6156 };

struct dla_matrix {
    uint32_t tag;
    bool lent; /* part of another handle, so dla_matrix_destroy() ignores it */
    storage *storage;
    view view;
    structure form;  /* of a packed matrix */
    uint64_t origin; /* of a view: row * 2^32 + column in the storage, for the ranks to compare */
    epoch *epoch;    /* begun on this handle, or NULL */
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

static inline bool matrix_is_packed(const dla_matrix *a) {
    return matrix_is_valid(a) && a->storage->packed.grid;
}

static inline bool matrix_is_dense(const dla_matrix *a) {
    return matrix_is_valid(a) && !a->storage->band && !matrix_is_packed(a);
}

/* These are for packed matrices. The second takes an entry of either triangle to its place in the store, and
 * the third takes a place back. A part is a piece of one row or column, and contiguous. */
halves dlai_packed_halves(const dla_matrix *a);
void dlai_packed_place(const dla_matrix *a, int64_t *row, int64_t *col);
void dlai_packed_position(const dla_matrix *a, int64_t *row, int64_t *col);
bool dlai_packed_next_part(const dla_matrix *a, local_part *p);

/* Drops the imaginary parts from the diagonal, if the matrix is Hermitian. Local. */
void dlai_packed_keep_hermitian(const dla_matrix *a);

/* A dense matrix's given triangle, or a packed one's own. */
static inline halves matrix_halves(const dla_matrix *a, bool lower) {
    return matrix_is_packed(a) ? dlai_packed_halves(a) : halves_of_view(a->view, lower);
}

/* The same, transposed and conjugated as `seen` is, which comes from the matrix's view. */
static inline halves matrix_halves_as(const dla_matrix *a, view seen, bool lower) {
    if (!matrix_is_packed(a))
        return halves_of_view(seen, lower != seen.transposed);
    halves h = halves_op(seen.conjugated ? DLA_CONJ_TRANS : DLA_NO_TRANS, dlai_packed_halves(a));
    return halves_op(seen.conjugated != seen.transposed ? DLA_TRANS : DLA_NO_TRANS, h);
}

/* The view that holds a dense or packed matrix's entries, and where a region of the matrix lies in it. */
static inline view matrix_entries(const dla_matrix *a) {
    return matrix_is_packed(a) ? a->storage->packed : a->view;
}

static inline region entries_region(const dla_matrix *a, region r) {
    return matrix_is_packed(a) ? region_all() : r;
}

/* All that this process stores, with zeros where that holds no entry. */
static inline block matrix_stored(const dla_matrix *a) {
    return matrix_band(a) ? matrix_band(a)->stored : view_local(matrix_entries(a));
}

/* Which entry is at (i, j) of that. */
static inline void matrix_position(const dla_matrix *a, int64_t i, int64_t j, int64_t *row, int64_t *col) {
    const band *b = matrix_band(a);
    *col = b ? band_cols(b).start + j : axis_global(matrix_entries(a).cols, j);
    *row = b ? *col + i - b->upper : axis_global(matrix_entries(a).rows, i);
    if (matrix_is_packed(a))
        dlai_packed_position(a, row, col);
}

static inline bool is_across_diagonal(const dla_matrix *a, int64_t row, int64_t col) {
    return matrix_is_packed(a) && (a->form.shape.lower ? row < col : row > col);
}

/* As view_holds() and view_owner(), for any kind of storage. */
static inline bool matrix_holds(const dla_matrix *a, int64_t row, int64_t col, block *entry) {
    if (matrix_band(a))
        return band_holds(matrix_band(a), row, col, entry);
    if (is_across_diagonal(a, row, col))
        return false;
    if (matrix_is_packed(a))
        dlai_packed_place(a, &row, &col);
    return view_holds(matrix_entries(a), row, col, entry);
}

static inline int matrix_owner(const dla_matrix *a, int64_t row, int64_t col) {
    if (matrix_is_packed(a))
        dlai_packed_place(a, &row, &col);
    return matrix_band(a) ? band_owner(matrix_band(a), row) : view_owner(matrix_entries(a), row, col);
}

/* As view_next_part(). A band matrix's parts are its columns. */
static inline bool matrix_next_part(const dla_matrix *a, local_part *p) {
    const band *b = matrix_band(a);
    if (!b)
        return matrix_is_packed(a) ? dlai_packed_next_part(a, p) : view_next_part(a->view, p);
    int64_t col = max64(p->cols.end, band_cols(b).start);
    if (col >= band_cols(b).end)
        return false;
    p->cols = (span){col, col + 1};
    p->entries = band_column(b, col, &p->rows);
    return true;
}

/* A view, where a matrix of any storage kind is read or written. */
#define AS_MATRIX(v) (&(const dla_matrix){.view = (v)})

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

static inline void matrix_share_part(dla_matrix *a, const dla_matrix *parent, int64_t row, int64_t col,
                                     int64_t rows, int64_t cols) {
    dlai_matrix_share(a, parent, view_part(parent->view, row, col, rows, cols));
    a->origin = parent->origin + ((uint64_t)row << 32) + (uint64_t)col;
}

/* Empties a handle without freeing it. */
void dlai_matrix_clear(dla_matrix *a);

/* Ends a call that makes a matrix: hands it over if all ranks succeeded, and destroys it if not. */
dla_status dlai_matrix_deliver(call *c, dla_matrix *made, dla_matrix **result);
dla_status dlai_matrix_deliver_zeros(call *c, dla_matrix *made, dla_matrix **result);

/* The rest of dla_matrix_wrap(), in a call that has begun. */
dla_status dlai_matrix_wrap(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                            const dla_layout *layout, void *data, int64_t ld, dla_matrix **a);

/* The leading dimension for storage of dla's own. */
int64_t dlai_padded_ld(int64_t rows, int64_t cols, dla_type type);

/* Uninitialized. Kernels go down several columns at once, so those are padded. */
static inline view padded_scratch(call *c, dla_type type, dla_grid *grid, axis rows, axis cols) {
    int64_t ld = dlai_padded_ld(axis_count(rows), axis_count(cols), type);
    return (view){type,
                  grid,
                  rows,
                  cols,
                  dlai_call_scratch(c, ld * (axis_count(cols) + SPARE_COLS), type_size(type)),
                  .ld = ld};
}

static inline int64_t own_ld(view shape) {
    return dlai_padded_ld(axis_count(shape.rows), axis_count(shape.cols), shape.type);
}

static inline int64_t own_entries(view shape) {
    return axis_count(shape.rows) ? own_ld(shape) * axis_count(shape.cols) : 0;
}

/* Fills a zeroed handle likewise, for a matrix of that shape. It checks that it is square. */
void dlai_packed_allocate(call *c, dla_matrix *a, view shape, structure form);

/* Either of those, as the form says. */
static inline void matrix_allocate_as(call *c, dla_matrix *a, view shape, structure form) {
    if (form.kind == STRUCTURE_GENERAL)
        dlai_matrix_allocate(c, a, shape);
    else
        dlai_packed_allocate(c, a, shape, form);
}

/* Fills a zeroed handle, which may be NULL after a failure. It checks and shares the arguments. */
void dlai_band_allocate(call *c, dla_matrix *a, dla_grid *grid, dla_type type, int64_t n, int64_t lower,
                        int64_t upper);

/* Makes a zeroed handle stand for a band matrix, described by a copy of `shape` at the start of `bytes`
 * zeroed ones. Returns those, or NULL after a failure. */
void *dlai_band_adopt(call *c, dla_matrix *a, const band *shape, int64_t bytes);

/* Zeroed memory that lasts as long as the handle's storage. */
void *dlai_band_keep(call *c, const dla_matrix *a, int64_t count, int64_t size);

static inline block band_kept_block(call *c, const dla_matrix *a, int64_t rows, int64_t cols) {
    dla_type type = a->view.type;
    return block_packed(type, dlai_band_keep(c, a, rows * cols, type_size(type)), rows, cols);
}
