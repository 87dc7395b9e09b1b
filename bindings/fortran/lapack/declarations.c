#include "lapack/declarations.h"

#include "own.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    declaration declared;
    struct node *next;
} node;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static node *nodes;

/* dla_finalize() fails if the others still need this rank. The launcher ends a job that a rank leaves like
 * this. */
static bool finalize_or_complain(void) {
    bool needed = dla_world() && dla_finalize() != DLA_OK && dla_world();
    if (needed)
        fprintf(stderr, "dla: rank %d has stopped while others are calling dla\n",
                dla_grid_rank(dla_world()));
    return !needed;
}

/* glibc tells the status, so that a rank that stops with an error need not wait, and lets it be changed. */
#ifdef __GLIBC__
static void finalize_at_exit(int status, void *unused) {
    (void)unused;
    if (status == EXIT_SUCCESS && !finalize_or_complain())
        exit(EXIT_FAILURE);
}
#define AT_EXIT() on_exit(finalize_at_exit, NULL)
#else
static void finalize_at_exit(void) {
    finalize_or_complain();
}
#define AT_EXIT() atexit(finalize_at_exit)
#endif

dla_grid *dlaf_running_world(twin *t) {
    pthread_mutex_lock(&lock);
    if (!dla_world()) {
        dlaf_note(t, dla_init(NULL, NULL));
        if (dla_world())
            AT_EXIT();
    }
    pthread_mutex_unlock(&lock);
    return dla_world();
}

declaration dlaf_declaration_at(const void *address) {
    uintptr_t at = (uintptr_t)address;
    declaration found = {0};
    pthread_mutex_lock(&lock);
    for (const node *n = nodes; n && found.start != at; n = n->next)
        if (at == n->declared.start || (at > n->declared.start && at < n->declared.end))
            found = n->declared;
    pthread_mutex_unlock(&lock);
    return found;
}

/* Puts `added`, unless it is NULL, in the place of the array's declaration. Tells whether there was one. */
static bool replace(const void *data, node *added) {
    pthread_mutex_lock(&lock);
    node **link = &nodes;
    while (*link && (*link)->declared.start != (uintptr_t)data)
        link = &(*link)->next;
    node *old = *link;
    *link = old ? old->next : NULL;
    if (added) {
        added->next = nodes;
        nodes = added;
    }
    pthread_mutex_unlock(&lock);
    if (!old)
        return false;
    dla_matrix_destroy(old->declared.matrix);
    free(old);
    return true;
}

static bool is_serial(void) {
    return strcmp(dla_backend(), "serial") == 0;
}

/* Gives every rank a failure that one has found. */
static void agree(twin *t, dla_grid *grid) {
    int32_t worst = (int32_t)t->status;
    dlaf_note(t, dla_grid_max(grid, DLA_SCOPE_ALL, DLA_I32, &worst, 1));
    if (worst != DLA_OK)
        dlaf_fail(t, (dla_status)worst,
                  "another rank's array is too narrow for its part, or it has no memory");
}

dla_status dlaf_distribute(twin *t, dla_grid *grid, dla_type type, int rows, int cols,
                           const dla_layout *layout, const void *passed, int ld, int data_cols) {
    if (!grid) /* also with the serial library, so that the calls which follow find it running on both */
        grid = dlaf_running_world(t);
    bool on_device = layout && layout->memory == DLA_MEMORY_DEVICE;
    if (on_device)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "LAPACK's argument lists take arrays in the host's memory");
    if (is_serial())
        return t->status;
    void *data = on_device ? NULL : dlaf_kept_whole(t, "the array", passed);
    if (data)
        data = dlaf_kept(t, "the array", passed, type, dlaf_part(grid, rows, cols, layout), &ld);
    dlaf_proceed(t);
    dla_matrix *a = NULL;
    dla_local local;
    dlaf_note(t, dla_matrix_wrap(grid, type, rows, cols, layout, data, ld, &a));
    if (!a || dla_matrix_local(a, &local) != DLA_OK)
        return t->status;
    node *added = malloc(sizeof *added);
    if (!added)
        dlaf_fail(t, DLA_ERR_MEMORY, "cannot get the memory for a declaration");
    int needed = local.cols > 0 ? (int)local.cols : 1; /* an empty array would share another's address */
    if (data_cols < needed)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "the array has %d columns, and this rank needs %d", data_cols, needed);
    agree(t, grid);
    if (!added || t->status != DLA_OK) {
        free(added);
        dla_matrix_destroy(a);
        return t->status;
    }
    uintptr_t start = (uintptr_t)data;
    uintptr_t bytes = (uintptr_t)ld * (uintptr_t)data_cols * (uintptr_t)dla_type_size(type);
    added->declared = (declaration){a, start, start + bytes, ld};
    replace(data, added);
    return DLA_OK;
}

dla_status dlaf_undistribute(twin *t, const void *passed) {
    actual x;
    dlaf_take(t, &x, passed);
    return is_serial() || replace(x.data, NULL)
               ? DLA_OK
               : dlaf_fail(t, DLA_ERR_ARGUMENT, "the array is not declared distributed");
}
