/* The table from INTEGER handles to objects. Any thread may use it. Names with linkage begin with dlaf_. */
#pragma once

#include <stdbool.h>

typedef enum handle_kind {
    HANDLE_GRID,
    HANDLE_MATRIX,
    HANDLE_VECTOR,
    HANDLE_FACTORS,
    HANDLE_LAYOUT,
    HANDLE_OPTIONS,
    HANDLE_REPORT
} handle_kind;

typedef struct handle_entry {
    void *object; /* NULL in a free slot */
    int handle;
    handle_kind kind;
    bool borrowed; /* the program must not destroy the object */
    int lender;    /* the handle that this one ends with, or 0 */
    int lent;      /* the handle that was last borrowed through this one, or 0 */
} entry;

/* Its object is NULL unless the handle is live. */
entry dlaf_handle_find(int handle);

/* These two give 0 for NULL, or if there is no memory. The second reuses a handle that the object has. */
int dlaf_handle_add(handle_kind kind, void *object);
int dlaf_handle_share(handle_kind kind, void *object, bool borrowed, int lender);

void dlaf_handle_forget(int handle);

/* Forgets the grids that the library has lent, but for one. */
void dlaf_handle_forget_lent_grids(const void *kept);
