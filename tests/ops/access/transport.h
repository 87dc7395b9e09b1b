#pragma once

#include "core/settings.h"
#include "ops/access/access.h"

static inline void serve_nobody(void *context) {
    (void)context;
}

/* An MPI that has windows on every transport need not. */
static inline bool can_do_without_windows(void) {
    service idle = {.serve = serve_nobody};
    bool can = dlai_service_start(&idle);
    dlai_service_stop(&idle);
    return can;
}
