/* The sweeps on a GPU. DLA_TEST_DEVICE names libdla_cuda, or its twin that is linked with the stand-in. */
#pragma once

#include "dist/handles/residence.h"

/* Before dla_init(), and after dla_finalize(). */
void load_device(void);
void check_device_is_clear(void);

/* Shrinks the thresholds so that small matrices go there. It leaves the sequence of draw() alone. */
void tune_for_device(uint64_t seed, bool shrunk);
/* The thresholds that programs get. */
tuning untuned(void);
/* The host's unless the tests run on a GPU. The same on every rank. */
dla_memory draw_memory(void);

void end_reaching(call *c);

/* Lets block operations find the matrix's entries until the function returns. */
#define REACH_UNTIL_RETURN(a)                                                                                \
    __attribute__((cleanup(end_reaching))) call reaching;                                                    \
    dlai_call_begin_local(&reaching, "a test");                                                              \
    call_reach(&reaching, a)
