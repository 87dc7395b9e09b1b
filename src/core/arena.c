#include "core/arena.h"

/* AddressSanitizer is told where each piece ends. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 64 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) (void)0
enum { GAP = 0 };
#endif

void *dlai_arena_take(arena *a, int64_t bytes) {
    int64_t start = a->used;
    int64_t end = bytes > INT64_MAX / 2 - start ? INT64_MAX : start + round_up(bytes, 64) + GAP;
    if (!a->memory) {
        a->used = end;
        a->size = max64(a->size, end);
    }
    if (!a->memory || end > a->size)
        return NULL;
    a->used = end;
    ASAN_POISON_MEMORY_REGION(a->memory + start, (size_t)(end - start));
    ASAN_UNPOISON_MEMORY_REGION(a->memory + start, (size_t)bytes);
    return a->memory + start;
}

void dlai_arena_release(arena *a, int64_t used) {
    if (a->memory)
        ASAN_POISON_MEMORY_REGION(a->memory + used, (size_t)(a->used - used));
    a->used = used;
}
