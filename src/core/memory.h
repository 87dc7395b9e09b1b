/* The one allocator. It counts what dla holds, and tests can make it fail. */
#pragma once

#include "core/common.h"

/* Cache-line aligned, or NULL. Zeroed pages are not touched until they are used. */
void *dlai_allocate(int64_t bytes, bool zeroed);
void dlai_free(void *memory);

/* Tells a binding of each later dlai_free(), so that its handles can end with their objects. */
typedef void (*free_observer)(const void *start, const void *end);
void dlai_observe_frees(free_observer observer);

/* Allocations that are freed together. */
typedef struct workspace {
    struct allocation *newest;
} workspace;

void dlai_workspace_adopt(workspace *w, void *memory);
void dlai_workspace_free(workspace *w);

/* Frees what was adopted since `earlier` was copied from it. */
void dlai_workspace_rewind(workspace *w, workspace earlier);

/* Up to 16 MB of freed workspace are kept for the next calls, and do not count as held. */
void dlai_drop_spares(void);

/* The host's memory, or the least limit of this process's control groups. */
int64_t dlai_host_memory(void);
int64_t dlai_bytes_held(void);

/* The most that was held since the previous call. */
int64_t dlai_take_peak_bytes(void);

/* Makes this thread's allocation after the next `successes` fail and, if `lasting`, all later ones; a
 * negative number disarms it. Returns whether the previous one was still armed. */
bool dlai_fail_allocation_after(int64_t successes, bool lasting);
