/* What a GPU's library gives the base library, which looks it up by DRIVER_SYMBOL. Blocks are in the device's
 * memory, unless it says otherwise. */
#pragma once

#include "core/block/block.h"

#define DRIVER_SYMBOL "dlai_driver"

/* One thread's streams, events and handles. After its first error it does nothing more. */
typedef struct device_queue device_queue;

/* Work in a lane runs in order, some time after it was asked for. */
typedef enum lane { COMPUTING, COPYING, LANES } lane;
enum { QUEUE_EVENTS = 32, DEVICE_ALIGNMENT = 256 };

typedef enum solver_routine {
    SOLVER_GETRF,
    SOLVER_GETRS,
    SOLVER_POTRF,
    SOLVER_GEQRF,
    SOLVER_HEEVD,
    SOLVER_GESVD
} solver_routine;

/* One of LAPACK's routines, on untransposed blocks. Its workspace depends on their shapes alone. */
typedef struct solver_job {
    solver_routine routine;
    block a, b, vh; /* b is the right-hand sides, or U */
    bool lower, vectors;
    dla_op op;
    void *list; /* 64-bit pivots from 1, tau, or the real values */
    int *info;
    block work, host_work; /* bytes */
} solver_job;

typedef struct device_driver {
    const char *version; /* dla's, of which both libraries must be */
    /* These two return NULL, or why they failed. The first sets a count of at least one. */
    const char *(*count)(int *devices);
    const char *(*select)(int device);
    /* The device that an address belongs to, or -1. */
    int (*holder_of)(const void *address, bool wanted_on_device);
    /* On the selected device, or pinned on the host. NULL if there is no room. */
    void *(*allocate)(int64_t bytes, bool pinned);
    void (*release)(void *memory, bool pinned);

    /* NULL if the host has no memory. Any other failure is the queue's error. */
    device_queue *(*open)(void);
    void (*close)(device_queue *q);
    const char *(*error)(const device_queue *q);

    /* An event stands for the work that its lane had been given. A lane follows it, and the host awaits it.
     */
    void (*record)(device_queue *q, lane l, int event);
    void (*follow)(device_queue *q, lane l, int event);
    void (*await)(device_queue *q, int event);
    /* Awaits all work on the device, the program's own too. */
    void (*drain)(device_queue *q);
    /* Between untransposed blocks, of which one may be in pinned memory. */
    void (*copy)(device_queue *q, lane l, block from, block to);

    /* The others compute. They are the block operations, where no block is empty or conjugated without being
     * transposed, and the result is untransposed. */
    void (*zero)(device_queue *q, block b);
    /* to = alpha A + beta B, where `to` may be an untransposed A or B. */
    void (*add)(device_queue *q, dla_scalar alpha, block a, dla_scalar beta, block b, block to);
    void (*copy_row)(device_queue *q, block from, block to);
    void (*swap_rows)(device_queue *q, block x, block y);
    /* Through room for its entries. */
    void (*copy_triangle)(device_queue *q, bool lower, block from, void *room, block to);
    /* Of a real column. It waits. */
    double (*sum_sizes)(device_queue *q, block column);
    void (*gemm)(device_queue *q, dla_scalar alpha, block a, block b, dla_scalar beta, block c);
    void (*triangular)(device_queue *q, bool solving, bool on_right, triangle shape, dla_scalar alpha,
                       block t, block b);
    void (*symm)(device_queue *q, bool hermitian, bool on_right, bool lower, dla_scalar alpha, block a,
                 block b, dla_scalar beta, block c);
    void (*rank_update)(device_queue *q, bool hermitian, bool lower, dla_scalar alpha, block a,
                        const block *b, dla_scalar beta, block c);
    /* The bytes that a job needs on the device and on the host, unless its size is refused. */
    bool (*measure)(device_queue *q, const solver_job *job, int64_t bytes[2]);
    void (*solve)(device_queue *q, const solver_job *job);
} device_driver;
