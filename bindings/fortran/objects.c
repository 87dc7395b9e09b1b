/* Handles as arguments and results. */
#include "own.h"

#include <stdlib.h>

static const char *const kind_names[] = {"a grid",   "a matrix", "a vector", "factors",
                                         "a layout", "options",  "a report"};

/* Every C function refuses this as a handle. NULL would not do, since some take that to mean "none". */
static max_align_t no_object[32];

static entry checked_entry(twin *t, const char *name, handle_kind kind, int handle) {
    entry e = dlaf_handle_find(handle);
    if (!e.object)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "%s is %d, which is no handle or has been destroyed; it must name %s",
                  name, handle, kind_names[kind]);
    else if (e.kind != kind)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "%s is the handle of %s; it must name %s", name, kind_names[e.kind],
                  kind_names[kind]);
    return e.kind == kind ? e : (entry){0};
}

static const dla_matrix *operand_of(entry e) {
    switch (e.kind) {
    case HANDLE_MATRIX:
        return e.object;
    case HANDLE_VECTOR:
        return dla_vector_matrix(e.object);
    case HANDLE_FACTORS:
        return dla_factors_matrix(e.object);
    default:
        return NULL;
    }
}

void *dlaf_object(twin *t, const char *name, handle_kind kind, const int *handle, bool optional) {
    if (!handle || (optional && *handle == 0))
        return NULL;
    entry e = checked_entry(t, name, kind, *handle);
    if (!e.object)
        return kind <= HANDLE_FACTORS ? no_object : NULL;
    const dla_matrix *operand = operand_of(e);
    if (!t->lender)
        t->lender = e.handle;
    if (!t->first)
        t->first = operand;
    if (operand) {
        t->last = operand;
        t->type = dla_matrix_type(operand);
    }
    return e.object;
}

static void destroy(handle_kind kind, void *object) {
    if (kind == HANDLE_GRID)
        dla_grid_destroy(object);
    else if (kind == HANDLE_MATRIX)
        dla_matrix_destroy(object);
    else if (kind == HANDLE_VECTOR)
        dla_vector_destroy(object);
    else if (kind == HANDLE_FACTORS)
        dla_factors_destroy(object);
    else
        free(object);
}

static int checked_handle(twin *t, int handle, const void *object) {
    if (object && !handle)
        dlaf_fail(t, DLA_ERR_MEMORY, "cannot get the memory for another handle");
    return handle;
}

int dlaf_adopt(twin *t, handle_kind kind, void *object) {
    int handle = checked_handle(t, dlaf_handle_add(kind, object), object);
    if (!handle)
        destroy(kind, object);
    return handle;
}

int dlaf_borrow(twin *t, handle_kind kind, const void *object, int lender) {
    return checked_handle(t, dlaf_handle_share(kind, (void *)object, true, lender), object);
}

void *dlaf_surrender(twin *t, const char *name, handle_kind kind, int *handle) {
    entry e = *handle ? checked_entry(t, name, kind, *handle) : (entry){0};
    if (!e.object)
        return NULL;
    *handle = 0;
    if (e.borrowed)
        return NULL;
    dlaf_handle_forget(e.handle);
    return e.object;
}

void dlaf_retire(twin *t, int *handle) {
    if (t->status != DLA_OK)
        return;
    dlaf_handle_forget(*handle);
    *handle = 0;
}

dla_vector *dlaf_index_vector(twin *t, const char *name, const int *handle) {
    dla_vector *map = dlaf_object(t, name, HANDLE_VECTOR, handle, false);
    if (dla_vector_length(map) < 0)
        return map;
    dla_status status = dla_vector_create_like(map, DLA_DEFAULT_TYPE, &t->index_vector);
    if (status == DLA_OK)
        status = dla_matrix_fill_constant(dla_vector_matrix(t->index_vector), -1);
    if (status == DLA_OK)
        status = dla_axpy(1, map, t->index_vector);
    dlaf_note(t, status);
    t->abandoned |= status != DLA_OK; /* on every rank alike */
    return t->index_vector;
}

dla_grid *dlaf_world(twin *t) {
    if (!dla_world())
        dlaf_fail(t, DLA_ERR_STATE, "dla_init has not been called");
    return dla_world();
}

dla_status dlaf_finalize(const twin *t) {
    (void)t;
    const dla_grid *world = dla_world();
    dla_status status = dla_finalize();
    if (world && !dla_world()) /* spawned grids have ended */
        dlaf_handle_forget_lent_grids(world);
    return status;
}

dla_status dlaf_matrix_local(twin *t, const dla_matrix *a, int64_t *address, int64_t *rows, int64_t *cols,
                             int64_t *ld) {
    dla_local local;
    dlaf_note(t, dla_matrix_local(a, &local));
    if (t->status != DLA_OK)
        return t->status;
    /* An empty array needs an address as well. */
    *address = (intptr_t)(local.data ? local.data : no_object);
    *rows = local.rows;
    *cols = local.cols;
    *ld = local.ld;
    return DLA_OK;
}

/* DLA_DEFAULT_TYPE asks for a plain address. */
dla_status dlaf_typed_local(twin *t, const dla_matrix *a, dla_type type, int64_t *address, int64_t *rows,
                            int64_t *cols, int64_t *ld) {
    dla_layout layout;
    if (type != DLA_DEFAULT_TYPE && type != t->type)
        return dlaf_fail(t, DLA_ERR_ARGUMENT, "the pointer's type is not the matrix's");
    if (type != DLA_DEFAULT_TYPE && dla_matrix_layout(a, &layout) == DLA_OK && layout.memory)
        return dlaf_fail(t, DLA_ERR_ARGUMENT,
                         "a is on a GPU, where an array pointer cannot reach; ask for a type(c_ptr)");
    return dlaf_matrix_local(t, a, address, rows, cols, ld);
}
