/* Controls the stand-in for the CUDA runtime, cuBLAS and cuSOLVER.
 *
 * The stand-in computes on the host, as late as CUDA allows, so that a missing wait gives wrong results. The
 * host faults if it touches device memory. Misuse prints "stand-in: <function>: <cause>" and aborts.
 *
 * STAND_IN_DEVICES is the number of GPUs (default 1), and STAND_IN_MEMORY the bytes of each (default 8 GiB).
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)

typedef struct stand_in_counts {
    int64_t bytes_to_device, bytes_to_host;
    int64_t waits;        /* calls that may block the host, frees and the destruction of handles among them */
    int64_t launches;     /* computations of cuBLAS and cuSOLVER */
    int64_t solver_calls; /* computations of cuSOLVER */
    int64_t device_bytes; /* live device memory */
    int64_t live_objects; /* device and pinned allocations, streams, events, handles and params */
} stand_in_counts;

void stand_in_count(stand_in_counts *counts);
/* How many computations, copies and fills have been asked for, and have not run. */
int64_t stand_in_pending(void);

/* After so many successes, one creation of an object runs out of memory. A negative number disarms. Returns
 * whether the previous fault was still armed. */
bool stand_in_fail_allocation(int64_t successes);

/* After so many computations, copies and fills have run, the rest are dropped, and every wait, launch and
 * copy fails. Frees and destroys still release their objects. A negative number disarms and clears the error.
 * Returns whether the previous fault was still armed. */
bool stand_in_fail_work(int64_t successes);

/* Sets each device's capacity. A negative number restores STAND_IN_MEMORY's. */
void stand_in_limit_memory(int64_t bytes);

#pragma GCC visibility pop
