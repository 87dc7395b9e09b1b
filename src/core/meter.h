/* Counts work, traffic and waiting for the call that this thread is in. Off, each hook tests one flag. */
#pragma once

#include "core/common.h"
#include <dla/counters.h>
#include <stdatomic.h>

enum { MAX_OPERATIONS = 256 };

extern atomic_bool dlai_metering;

/* Only ever rises; a call's share is the difference between two readings. */
extern _Thread_local dla_counters dlai_meter;

static inline bool is_metering(void) {
    return atomic_load_explicit(&dlai_metering, memory_order_relaxed);
}

/* `flops` is what the work would take in a real type. */
static inline void count_flops(dla_type type, double flops) {
    if (is_metering())
        dlai_meter.flops += type_is_complex(type) ? 4 * flops : flops;
}

/* For the elimination of all columns of a matrix by LU. Cholesky takes half as many, and QR twice. */
static inline double elimination_flops(int64_t rows, int64_t cols) {
    double steps = (double)min64(rows, cols);
    return steps * steps * ((double)max64(rows, cols) - steps / 3);
}

static inline void count_traffic(int64_t messages, int64_t sent, int64_t received) {
    if (!is_metering())
        return;
    dlai_meter.messages += messages;
    dlai_meter.bytes_sent += sent;
    dlai_meter.bytes_received += received;
}

/* Around anything that may wait for another process. */
static inline double wait_begins(void) {
    return is_metering() ? dla_seconds() : -1;
}

void dlai_note_wait(double start);

static inline void wait_ends(double start) {
    if (start >= 0)
        dlai_note_wait(start);
}

typedef struct reading {
    double time; /* negative if counting was off */
    dla_counters meter;
} reading;

static inline void take_reading(reading *r) {
    r->time = wait_begins();
    if (r->time >= 0)
        r->meter = dlai_meter;
}

/* Charges what was counted since the reading to the operation, whose name must last. A local call that has
 * neither computed nor communicated is left out. */
void dlai_charge(const char *operation, const reading *since, bool collective);

void dlai_counters_add(dla_counters *total, const dla_counters *part);
