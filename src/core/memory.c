#include "core/memory.h"

#include "core/limits.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20, SMALLEST_SPARE = 32 << 10, ALL_SPARES = 16 << 20 };

/* Sits just before the memory that is handed out. */
typedef struct allocation {
    void *base;
    int64_t bytes;
    struct allocation *older;
} allocation;

static _Atomic int64_t held, peak;
static _Atomic free_observer on_free;
static _Thread_local int64_t successes_left = -1;
static _Thread_local bool failure_lasts, has_failed;

/* Recent workspace, newest first. The C library would give it back to the kernel, and a loop of small calls
 * would spend a third of its time on page faults. A thread takes the whole list to work on it. */
static allocation *_Atomic spares;

static void free_list(allocation *list) {
    for (allocation *older; list; list = older) {
        older = list->older;
        free(list->base);
    }
}

void dlai_drop_spares(void) {
    free_list(atomic_exchange(&spares, NULL));
}

/* Only the exact size will do, so that a sanitizer still knows where the memory ends. */
static void *take_spare(int64_t bytes) {
    allocation *list = atomic_exchange(&spares, NULL);
    allocation **link = &list;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->older;
    allocation *found = *link;
    if (found)
        *link = found->older;
    free_list(atomic_exchange(&spares, list));
#ifdef __SANITIZE_ADDRESS__
    if (found)
        ASAN_UNPOISON_MEMORY_REGION(found->base, (size_t)bytes); /* it may have been an arena */
#endif
    return found ? found->base : NULL;
}

static void keep_spare(allocation *spare) {
    spare->older = atomic_exchange(&spares, NULL);
    allocation **link = &spare->older;
    for (int64_t kept = spare->bytes; *link && (kept += (*link)->bytes) <= ALL_SPARES;)
        link = &(*link)->older;
    free_list(*link);
    *link = NULL;
    free_list(atomic_exchange(&spares, spare));
}

static bool is_spare_size(int64_t bytes) {
    return bytes >= SMALLEST_SPARE && bytes <= ALL_SPARES;
}

/* Under `ulimit -v` or `-d`, a spare may be just what the program's next allocation lacks. */
static bool is_address_space_limited(void) {
    struct rlimit space, data;
    return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

static char *align_up(char *address, uintptr_t alignment) {
    return address + (alignment - (uintptr_t)address % alignment) % alignment;
}

/* Row swaps touch a page per entry, and a first touch costs a fault per page. */
static void prefer_huge_pages(char *start, int64_t bytes) {
    if (bytes < 2 * (int64_t)HUGE_PAGE)
        return;
    char *first = align_up(start, HUGE_PAGE);
    madvise(first, (size_t)((start + bytes - first) / HUGE_PAGE * HUGE_PAGE), MADV_HUGEPAGE);
}

void *dlai_allocate(int64_t bytes, bool zeroed) {
    if ((has_failed && failure_lasts) || (successes_left >= 0 && successes_left-- == 0)) {
        has_failed = true;
        return NULL;
    }
    /* The kernel would promise more than it has, and kill the process later. */
    if (bytes < 0 || bytes > dlai_host_memory() - held)
        return NULL;
    size_t padded = (size_t)bytes + sizeof(allocation) + ALIGNMENT - 1;
    if (bytes > ALL_SPARES)
        dlai_drop_spares(); /* memory matters now, and page faults do not */
    char *base = !zeroed && is_spare_size((int64_t)padded) ? take_spare((int64_t)padded) : NULL;
    if (!base)
        base = zeroed ? calloc(1, padded) : malloc(padded);
    if (!base)
        return NULL;
    void *memory = align_up(base + sizeof(allocation), ALIGNMENT);
    ((allocation *)memory)[-1] = (allocation){.base = base, .bytes = (int64_t)padded};
    prefer_huge_pages(memory, bytes);
    int64_t now = atomic_fetch_add(&held, (int64_t)padded) + (int64_t)padded;
    if (now > peak)
        peak = now;
    return memory;
}

void dlai_free(void *memory) {
    if (!memory)
        return;
    allocation *header = (allocation *)memory - 1;
    free_observer observer = on_free;
    if (observer)
        observer(memory, (char *)header->base + header->bytes);
    held -= header->bytes;
    free(header->base);
}

void dlai_observe_frees(free_observer observer) {
    on_free = observer;
}

void dlai_workspace_adopt(workspace *w, void *memory) {
    allocation *header = (allocation *)memory - 1;
    header->older = w->newest;
    w->newest = header;
}

void dlai_workspace_free(workspace *w) {
    dlai_workspace_rewind(w, (workspace){0});
}

void dlai_workspace_rewind(workspace *w, workspace earlier) {
    bool has_kept = false;
    while (w->newest != earlier.newest) {
        allocation *header = w->newest;
        w->newest = header->older;
        held -= header->bytes;
        has_kept = has_kept || is_spare_size(header->bytes);
        if (is_spare_size(header->bytes))
            keep_spare(header);
        else
            free(header->base);
    }
    if (has_kept && is_address_space_limited())
        dlai_drop_spares();
}

int64_t dlai_host_memory(void) {
    return dlai_limits()->least_memory;
}

int64_t dlai_bytes_held(void) {
    return held;
}

int64_t dlai_take_peak_bytes(void) {
    return atomic_exchange(&peak, dlai_bytes_held());
}

bool dlai_fail_allocation_after(int64_t successes, bool lasting) {
    bool was_armed = successes_left >= 0;
    successes_left = successes;
    failure_lasts = lasting;
    has_failed = false;
    return was_armed;
}
