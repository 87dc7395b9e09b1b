/* The process's GPU, and what a thread holds while its calls use it. */
#pragma once

#include "core/block/device.h"
#include "core/device/driver.h"
#include "core/error.h"

/* NULL until a GPU has been chosen. */
extern const device_driver *_Atomic dlai_gpu;

/* Makes one of the host's GPUs this thread's current one: at first by `place`, and then always the same.
 * Returns NULL, or why there is none. */
const char *dlai_choose_gpu(int place);

int dlai_gpu_index(void);

/* Parts of the device's memory for operands without a mirror, and for steps on the way. */
typedef enum staging { STAGE_A, STAGE_B, STAGE_C, STAGE_SPARE, STAGE_TILE, STAGE_TRIANGLE, STAGES } staging;

enum { STAGE_BYTES = 32 << 20, TILE_ORDER = 512, TILE_BYTES = TILE_ORDER * TILE_ORDER * 16 };
enum { STAGING_BYTES = STAGE_TILE * STAGE_BYTES + (STAGES - STAGE_TILE) * TILE_BYTES };
enum { SEGMENTS = 4, SEGMENT_BYTES = 8 << 20, MOST_ARRIVALS = 64, TICKETS = 16 };

/* A queue's events: one for each recent ticket, for each segment and lane, and for the latest upload. */
enum { SEGMENT_EVENTS = TICKETS, UPLOAD_EVENT = SEGMENT_EVENTS + SEGMENTS * LANES };
_Static_assert((int)UPLOAD_EVENT < (int)QUEUE_EVENTS, "too few events");

/* Bytes on their way from the device. */
typedef struct arrival {
    block pinned, target;
    int event;
} arrival;

typedef struct session {
    device_queue *queue;
    char *staging;
    /* The bus: pinned memory, in which each lane fills its own segments in turn. */
    char *pinned;
    int segment[LANES];
    int64_t filled[LANES];
    bool busy[SEGMENTS][LANES];
    int arrival_count;
    arrival arrivals[MOST_ARRIVALS];

    int64_t ticket; /* numbers the stretch of the computing lane that new work joins */
    venue venue;
    struct mirror *mirrors;
    block work, host_work; /* for the next solver's job */
    int users;             /* nested calls */
    struct session *next_idle;
} session;

/* This thread's, or NULL. */
extern _Thread_local session *dlai_session;

/* For a process that has a GPU. After a failure there is nothing to end. */
bool dlai_session_begin(failure *f);
void dlai_session_end(void);
/* Puts the device's error, if it has had one, in place of any other failure. */
void dlai_session_check(failure *f);
/* Frees those that are kept for later calls. */
void dlai_sessions_drop(void);
