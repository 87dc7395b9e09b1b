/* The speeds that the cost model assumes, and the profile that holds measured ones. */
#pragma once

#include "core/error.h"

typedef struct link_speed {
    double latency;   /* seconds for an empty message */
    double bandwidth; /* bytes per second */
} link_speed;

typedef struct machine {
    double flops;       /* per second, of one rank's dgemm */
    link_speed host;    /* between ranks of one host, which is also how fast memory is copied */
    link_speed network; /* between hosts */
} machine;

/* The defaults, but for what the profile says that DLA_MACHINE names. */
machine dlai_machine_read(failure *f);

/* Writes a profile. Speeds of zero are left out. A failure leaves its cause in errno. */
bool dlai_machine_print(int descriptor, machine m);
