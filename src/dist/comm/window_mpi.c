/* Windows on MPI. Each is in one passive epoch on all ranks for its whole life. */
#include "dist/comm/window.h"

#include "core/meter.h"
#include "core/settings.h"
#include "dist/comm/comm_mpi.h"
#include <string.h>

typedef union window_handle {
    uintptr_t bits;
    MPI_Win native;
} window_handle;

static MPI_Win native(window w) {
    return (window_handle){.bits = w.handle}.native;
}

/* Where only some ranks have the window, it stays unused: freeing it would take all of them. */
static window adopt(comm c, int code, const char *function, MPI_Win made, int turn) {
    int error = dlai_mpi_outcome(c, code, function).error;
    dlai_turn_end(&turn);
    if (error != MPI_SUCCESS)
        return (window){0};
    MUST(MPI_Win_set_errhandler(made, MPI_ERRORS_RETURN));
    MUST(MPI_Win_lock_all(MPI_MODE_NOCHECK, made));
    window_handle handle = {0};
    handle.native = made;
    return (window){handle.bits, true};
}

window dlai_window_expose(comm c, void *base, int64_t bytes) {
    int turn;
    if (!dlai_turn_take(c, &turn))
        return (window){0};
    MPI_Win made = MPI_WIN_NULL;
    int code = MPI_Win_create(bytes ? base : NULL, bytes, 1, MPI_INFO_NULL, native_comm(c), &made);
    return adopt(c, code, "MPI_Win_create", made, turn);
}

window dlai_window_of_words(comm c, int count) {
    int turn;
    if (!dlai_turn_take(c, &turn))
        return (window){0};
    MPI_Win made = MPI_WIN_NULL;
    uint64_t *words = NULL;
    size_t bytes = (size_t)count * sizeof *words;
    int code = MPI_Win_allocate((MPI_Aint)bytes, sizeof *words, MPI_INFO_NULL, native_comm(c), &words, &made);
    window w = adopt(c, code, "MPI_Win_allocate", made, turn);
    if (w.open) {
        memset(words, 0, bytes);
        dlai_window_flush(w);
    }
    return w;
}

void dlai_window_close(window *w) {
    MPI_Win closed = native(*w);
    if (w->open) {
        MUST(MPI_Win_unlock_all(closed));
        MUST(MPI_Win_free(&closed));
    }
    w->open = false;
}

static int next_bytes(int64_t left) {
    return (int)min64(left, dlai_tuning.message_bytes);
}

void dlai_window_put(window w, int rank, int64_t offset, const void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += next_bytes(bytes - done)) {
        int count = next_bytes(bytes - done);
        MUST(MPI_Put((const char *)data + done, count, MPI_BYTE, rank, offset + done, count, MPI_BYTE,
                     native(w)));
    }
}

void dlai_window_get(window w, int rank, int64_t offset, void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += next_bytes(bytes - done)) {
        int count = next_bytes(bytes - done);
        MUST(MPI_Get((char *)data + done, count, MPI_BYTE, rank, offset + done, count, MPI_BYTE, native(w)));
    }
}

void dlai_window_release_buffers(window w) {
    MUST(MPI_Win_flush_local_all(native(w)));
}

void dlai_window_flush(window w) {
    MUST(MPI_Win_flush_all(native(w)));
    MUST(MPI_Win_sync(native(w)));
}

uint64_t dlai_window_add(window w, int rank, int word, uint64_t step) {
    uint64_t previous = 0;
    MUST(MPI_Fetch_and_op(&step, &previous, MPI_UINT64_T, rank, word, MPI_SUM, native(w)));
    MUST(MPI_Win_flush(rank, native(w)));
    return previous;
}

/* An accumulate without a request may stay in a buffer until the next flush. */
request dlai_window_add_start(window w, int rank, int word, uint64_t step[2]) {
    any_handle started = {0};
    MUST(MPI_Rget_accumulate(&step[0], 1, MPI_UINT64_T, &step[1], 1, MPI_UINT64_T, rank, word, 1,
                             MPI_UINT64_T, MPI_SUM, native(w), &started.request));
    return (request){started.bits, true};
}

bool dlai_comm_probe(comm c, int from, channel line) {
    int found = 0;
    if (c.size > 1)
        MUST(MPI_Iprobe(from, (int)line, native_comm(c), &found, MPI_STATUS_IGNORE));
    return found;
}

int dlai_comm_probe_any(comm c, channel line, int64_t *bytes) {
    int found = 0, count = 0;
    MPI_Status status;
    MUST(MPI_Iprobe(MPI_ANY_SOURCE, (int)line, native_comm(c), &found, &status));
    if (!found)
        return -1;
    MUST(MPI_Get_count(&status, MPI_BYTE, &count));
    *bytes = count;
    return status.MPI_SOURCE;
}

request dlai_comm_max_start(comm c, int64_t *numbers, int count) {
    any_handle started = {0};
    count_traffic(1, count * (int64_t)sizeof *numbers, count * (int64_t)sizeof *numbers);
    MUST(
        MPI_Iallreduce(MPI_IN_PLACE, numbers, count, MPI_INT64_T, MPI_MAX, native_comm(c), &started.request));
    return (request){started.bits, true};
}
