/** @file
 * What each operation has cost this process.
 *
 * Counting is off until dla_counters_enable(), DLA_PROFILE or DLA_TRACE turns it on.
 */
#ifndef DLA_COUNTERS_H
#define DLA_COUNTERS_H

#include <dla/types.h>

/** The costs of calls. A collective message counts as the data that this process gives to it and takes from
 * it, whichever way MPI routes them. */
typedef struct dla_counters {
    int64_t calls;          /**< Calls made. */
    int64_t messages;       /**< Messages sent, and collective messages taken part in. */
    int64_t bytes_sent;     /**< Bytes that this process sent. */
    int64_t bytes_received; /**< Bytes that it received. */
    int64_t peak_bytes;     /**< The most memory that dla held during a call, matrices included. */
    double flops;           /**< Real operations in the local kernels; a complex multiply-add is eight. */
    double compute_seconds; /**< The calls' time outside communication. */
    double wait_seconds;    /**< The rest of their time. */
    double device_flops;    /**< Those of the flops that a GPU did. */
    int64_t device_bytes;   /**< Bytes moved between the host and its GPU. */
    int64_t reserved[6];    /**< For later versions. */
} dla_counters;

/** Turns counting on, or with 0 off, for all threads. The counts stay. Local. */
DLA_API void dla_counters_enable(int enabled);

/** Forgets all counts. Local. */
DLA_API void dla_counters_reset(void);

/** The counts of the function with this name, such as "dla_gemm", or with NULL or "" those of all functions.
 * They are zero if it has not been counted. Local. */
DLA_API dla_status dla_counters_get(const char *operation, dla_counters *counters);

/** The name of each function that has been counted, from index 0 on, and then NULL. Local. */
DLA_API const char *dla_counters_operation(int index);

#endif
