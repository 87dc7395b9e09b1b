/* A stack of scratch in one allocation. Without memory it only measures how high it gets. */
#pragma once

#include "core/common.h"

typedef struct arena {
    char *memory; /* or NULL */
    int64_t used;
    int64_t size; /* the memory's, or the most that has been used; INT64_MAX stands for any more */
} arena;

/* Cache-line aligned, or NULL if it measures or is full. */
void *dlai_arena_take(arena *a, int64_t bytes);

/* Gives back all that was taken since `used` was that. */
void dlai_arena_release(arena *a, int64_t used);
