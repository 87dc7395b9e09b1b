/* The GPU in the frame of a call. */
#pragma once

#include "core/arena.h"
#include "dist/handles/grid.h"

/* A rank's part in an agreement, of which the highest counts. */
typedef enum gpu_vote { GPU_UNUSED, GPU_USED, GPU_LACKING } gpu_vote;

/* What goes back with the scratch. */
typedef struct gpu_mark {
    int64_t bytes, record_bytes;
    struct attachment *newest;
    bool serves;
} gpu_mark;

typedef struct gpu_use {
    bool has_session;
    bool serves;   /* within USE_DEVICE */
    bool is_asked; /* by a step, in this loop of passes */
    bool lacks, forgoes;
    bool anyone_uses; /* it, as of some agreement */
    gpu_vote verdict; /* of the latest */
    /* A stack on the device, which follows the solvers' workspace, and one for its mirrors' records. */
    char *memory, *host_work;
    int64_t used, size, work_bytes[2];
    arena records;
    struct attachment *newest;
    int outer_venue;
} gpu_use;

struct call;

/* Reads DLA_DEVICE, chooses each rank's GPU, and tells the cluster. Collective; an agreement must follow. */
void dlai_connect_gpus(failure *f, group *g);

/* Returns whether the call has a session. */
bool dlai_call_hold_gpu(struct call *c, failure *f);
/* To lack a session, or room on the device, is a failure if the GPU is required, and else a vote against it.
 * The first returns whether there is a session. */
bool dlai_call_try_gpu(struct call *c);
void dlai_gpu_lacks(struct call *c, int64_t bytes);

/* Between the passes, with their scratch, and after them. */
void dlai_gpu_reserve(struct call *c);
void dlai_gpu_release(struct call *c, gpu_mark earlier);
void dlai_gpu_free(struct call *c);

/* Takes the device's error as the call's failure. */
gpu_vote dlai_gpu_vote(struct call *c);

void dlai_gpu_settle(struct call *c);
