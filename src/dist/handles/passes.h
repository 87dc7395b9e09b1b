/* Scratch, and how an algorithm is prepared and run.
 *
 *     while (dlai_next_pass(&c))
 *         algorithm(&c, ...);
 *
 * goes through the algorithm twice. The first pass prepares: it only measures the scratch that is taken. Then
 * the arena is allocated, the ranks agree, and the second pass runs.
 *
 * A *step* is a function that may be called in both. It touches entries or communicates only if call_runs(),
 * and its results mean nothing otherwise. While preparing, it must take at least the scratch that it will
 * take when it runs. It gives that back as it returns, unless its comment says that the scratch lasts. */
#pragma once

#include "dist/handles/call.h"

/* False after a failure, on which the ranks have then agreed, and after the second pass. */
bool dlai_next_pass(call *c);

static inline bool call_prepares(const call *c) {
    return c->phase == PHASE_PREPARING;
}

static inline bool call_runs(const call *c) {
    return !call_prepares(c);
}

/* Whether a step may take a copy that it could do without. If memory is then short on any rank, all prepare
 * again and are told no. */
bool dlai_call_permits_copy(call *c);

/* Whether a step that reports progress may leave some of its grid's ranks idle. If any rank then turns out to
 * have a callback, which is to hear the reports and may cancel, all prepare again and are told no. */
bool dlai_call_permits_idling(call *c);

/* Zeroed memory for the caller to free. */
void *dlai_call_allocate(call *c, int64_t count, int64_t size);

/* Uninitialized or zeroed, until it is released. In the passes it comes from the arena, and is NULL in the
 * first. Before them, it is allocated at once. */
void *dlai_call_scratch(call *c, int64_t count, int64_t size);
void *dlai_call_zeros(call *c, int64_t count, int64_t size);

/* Has `tile_buffers` hold at least so many bytes when the call runs. */
void dlai_call_reserve_tiles(call *c, int64_t bytes);

static inline scratch_mark call_mark(const call *c) {
    return (scratch_mark){c->workspace,
                          c->arena.used,
                          c->tile_buffers,
                          c->tile_bytes,
                          {c->gpu.used, c->gpu.records.used, c->gpu.newest, c->gpu.serves}};
}

void dlai_call_release(call *c, scratch_mark earlier);

typedef struct marked_call {
    call *c;
    scratch_mark earlier;
} marked_call;

static inline void release_marked(const marked_call *m) {
    dlai_call_release(m->c, m->earlier);
}

/* Releases the scratch that is taken from here on, when the function returns. */
#define RELEASE_ON_RETURN(c)                                                                                 \
    __attribute__((cleanup(release_marked), unused)) const marked_call marked = {c, call_mark(c)}

typedef struct frugal_call {
    call *c;
    bool applies, has_optional_copy, forgoes_copies;
} frugal_call;

static inline frugal_call begin_frugality(call *c, bool applies) {
    frugal_call before = {c, applies, c->has_optional_copy, c->forgoes_copies};
    c->forgoes_copies = c->forgoes_copies || applies;
    return before;
}

static inline void end_frugality(const frugal_call *before) {
    before->c->forgoes_copies = before->forgoes_copies;
    if (before->applies)
        before->c->has_optional_copy = before->has_optional_copy;
}

/* If the condition holds, permits no copies until the function returns. */
#define FRUGAL_UNTIL_RETURN(c, condition)                                                                    \
    __attribute__((cleanup(end_frugality), unused)) const frugal_call frugal = begin_frugality(c, condition)

/* The last call in which a step took more than it had prepared. It got its memory, but tests allow none. */
extern const char *_Atomic dlai_overrunning_call;
