/* Buffers that MPI may still use after their owner has gone. */
#pragma once

#include "dist/comm/comm.h"

/* The start of an allocation that holds the requests and their buffers. */
typedef struct in_transit {
    struct in_transit *next;
    request *requests;
    int64_t count;
} in_transit;

/* Tests the requests from the last one down, and returns how many are left. */
int64_t dlai_transit_test(in_transit *t);

/* Takes over a list, and frees each member once its requests have completed. */
void dlai_strays_adopt(in_transit *list);

/* Frees those whose requests have completed, and all when MPI has ended. */
void dlai_strays_collect(void);
