/* The part of the communication interface that reaches a rank which makes no matching call. It is for groups
 * of more than one process. */
#pragma once

#include "dist/comm/comm.h"

/* Memory that is open to all ranks, from its making until it is closed. */
typedef struct window {
    uintptr_t handle;
    bool open;
} window;

/* On the caller's memory, and on zeroed words of the transport's own. If the transport has no windows, none
 * is open on any rank. The ranks must synchronize before they use the window. All three are collective. */
window dlai_window_expose(comm c, void *base, int64_t bytes);
window dlai_window_of_words(comm c, int count);
void dlai_window_close(window *w);

/* These start a transfer. Offsets are in bytes. */
void dlai_window_put(window w, int rank, int64_t offset, const void *data, int64_t bytes);
void dlai_window_get(window w, int rank, int64_t offset, void *data, int64_t bytes);

/* Completes the transfers as far as this rank's buffers go. */
void dlai_window_release_buffers(window w);

/* Completes them at their targets too, and orders this rank's own loads and stores with them. */
void dlai_window_flush(window w);

/* Adds to a word atomically, and returns its previous value. */
uint64_t dlai_window_add(window w, int rank, int word, uint64_t step);

/* The same without waiting. `step` must last until the request is complete, and gets the previous value in
 * its second word. */
request dlai_window_add_start(window w, int rank, int word, uint64_t step[2]);

/* Makes progress, and returns whether a message from that rank is waiting. */
bool dlai_comm_probe(comm c, int from, channel line);

/* Likewise, but from any rank: returns that one, or -1, and gives the message's size. */
int dlai_comm_probe_any(comm c, channel line, int64_t *bytes);

/* Work for other ranks, which is done whenever this process waits in MPI, even in the program's own calls.
 * `serve` must not wait. */
typedef struct service {
    void (*serve)(void *context);
    void *context;
    struct service *next;
} service;

/* Returns false if the transport does not allow that. */
bool dlai_service_start(service *s);
void dlai_service_stop(service *s);

/* Starts to replace each number by its maximum over the ranks. */
request dlai_comm_max_start(comm c, int64_t *numbers, int count);
