#include "handles.h"

#include <dla/grid.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

/* Handles are large and far apart, so that a size or a handle that is off by one is none. A number comes
 * round again after two thousand million others. Its low bits are its slot. */
enum { SMALLEST = 1 << 26, STEP = 1000003, FIRST_CAPACITY = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *slots;
static int capacity, used, newest, last_shared;

static entry *find(int handle) {
    entry *e = capacity ? &slots[handle & (capacity - 1)] : NULL;
    return e && e->object && e->handle == handle ? e : NULL;
}

static bool grow(void) {
    int larger = capacity ? 2 * capacity : FIRST_CAPACITY;
    entry *moved = larger <= INT_MAX / 2 ? calloc((size_t)larger, sizeof *moved) : NULL;
    if (!moved)
        return false;
    for (int i = 0; i < capacity; i++)
        if (slots[i].object)
            moved[slots[i].handle & (larger - 1)] = slots[i];
    free(slots);
    slots = moved;
    capacity = larger;
    return true;
}

static int add(entry e) {
    if (!e.object || (2 * used >= capacity && !grow()))
        return 0;
    do
        newest = (int)(((unsigned)newest + STEP) & INT_MAX);
    while (newest < SMALLEST || slots[newest & (capacity - 1)].object);
    e.handle = newest;
    slots[newest & (capacity - 1)] = e;
    used++;
    return newest;
}

static void forget(entry *e) {
    while (e) {
        entry *lent = find(e->lent);
        e->object = NULL;
        used--;
        e = lent && lent->lender == e->handle ? lent : NULL;
    }
}

static bool names(const entry *e, handle_kind kind, const void *object) {
    return e && e->object == object && e->kind == kind;
}

/* A handle that ends with another lender is of no use. */
static int existing(handle_kind kind, const void *object, const entry *lender) {
    if (lender && names(find(lender->lent), kind, object))
        return lender->lent;
    if (names(find(last_shared), kind, object))
        return last_shared;
    if (lender && kind != HANDLE_GRID) /* it is part of its lender */
        return 0;
    for (int i = 0; i < capacity; i++)
        if (names(&slots[i], kind, object) && !slots[i].lender)
            return last_shared = slots[i].handle;
    return 0;
}

entry dlaf_handle_find(int handle) {
    pthread_mutex_lock(&lock);
    const entry *e = find(handle);
    entry found = e ? *e : (entry){0};
    pthread_mutex_unlock(&lock);
    return found;
}

int dlaf_handle_add(handle_kind kind, void *object) {
    pthread_mutex_lock(&lock);
    int handle = add((entry){.object = object, .kind = kind});
    pthread_mutex_unlock(&lock);
    return handle;
}

int dlaf_handle_share(handle_kind kind, void *object, bool borrowed, int lender) {
    if (!object)
        return 0;
    bool is_world = object == dla_world();
    pthread_mutex_lock(&lock);
    int handle = existing(kind, object, find(lender));
    if (!handle)
        handle = add((entry){object, 0, kind, borrowed || is_world, is_world ? 0 : lender, 0});
    entry *from = find(lender);
    if (from)
        from->lent = handle;
    pthread_mutex_unlock(&lock);
    return handle;
}

void dlaf_handle_forget(int handle) {
    pthread_mutex_lock(&lock);
    forget(find(handle));
    pthread_mutex_unlock(&lock);
}

void dlaf_handle_forget_lent_grids(const void *kept) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < capacity; i++)
        if (slots[i].object && slots[i].object != kept && slots[i].borrowed && !slots[i].lender)
            forget(&slots[i]);
    pthread_mutex_unlock(&lock);
}
