/* Handles for programs that mix C and Fortran. C can destroy an object that both know, so the allocator
 * reports what it frees, and the handles of whatever lay there go stale. */
#include "core/memory.h"
#include "handles.h"

#include <dla/fortran.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* An object's first byte and one of its handles; or, with handle 0, memory to look for objects in. */
typedef struct span {
    uintptr_t start, end;
    int handle;
} span;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *shared; /* a tree of spans */

static int compare(const void *left, const void *right) {
    const span *a = left, *b = right;
    if (a->end <= b->start || b->end <= a->start)
        return a->start < b->start ? -1 : 1;
    return a->handle && b->handle ? (a->handle > b->handle) - (a->handle < b->handle) : 0;
}

static void forget_within(const void *start, const void *end) {
    span freed = {(uintptr_t)start, (uintptr_t)end, 0};
    pthread_mutex_lock(&lock);
    for (void *node; (node = tfind(&freed, &shared, compare));) {
        span *gone = *(span **)node;
        dlaf_handle_forget(gone->handle);
        tdelete(gone, &shared, compare);
        free(gone);
    }
    pthread_mutex_unlock(&lock);
}

/* False if there is no memory. */
static bool watch(const void *object, int handle) {
    span *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (span){(uintptr_t)object, (uintptr_t)object + 1, handle};
    dlai_observe_frees(forget_within);
    pthread_mutex_lock(&lock);
    void *node = tsearch(added, &shared, compare);
    if (!node || *(span **)node != added)
        free(added);
    pthread_mutex_unlock(&lock);
    return node != NULL;
}

static int handle_of(handle_kind kind, void *object) {
    int handle = dlaf_handle_share(kind, object, false, 0);
    return handle && watch(object, handle) ? handle : 0;
}

static void *object_of(handle_kind kind, int handle) {
    entry e = dlaf_handle_find(handle);
    return e.object && e.kind == kind && watch(e.object, handle) ? e.object : NULL;
}

int dla_grid_c2f(dla_grid *grid) {
    return handle_of(HANDLE_GRID, grid);
}

dla_grid *dla_grid_f2c(int handle) {
    return object_of(HANDLE_GRID, handle);
}

int dla_matrix_c2f(dla_matrix *a) {
    return handle_of(HANDLE_MATRIX, a);
}

dla_matrix *dla_matrix_f2c(int handle) {
    return object_of(HANDLE_MATRIX, handle);
}

int dla_vector_c2f(dla_vector *x) {
    return handle_of(HANDLE_VECTOR, x);
}

dla_vector *dla_vector_f2c(int handle) {
    return object_of(HANDLE_VECTOR, handle);
}

int dla_factors_c2f(dla_factors *factors) {
    return handle_of(HANDLE_FACTORS, factors);
}

dla_factors *dla_factors_f2c(int handle) {
    return object_of(HANDLE_FACTORS, handle);
}
