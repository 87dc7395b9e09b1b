/* The layer is two libraries. The front exports ScaLAPACK's names and links nothing, so that preloading it
 * cannot change which MPI, BLAS or ScaLAPACK a program gets. It loads the engine, which links dla. */
#pragma once

#include "routines.h"
#include <stdbool.h>

/* The address of a function in the program's own libraries, or NULL. */
typedef void *finder(const char *symbol);

typedef struct engine {
    /* Returns false unless it finds the BLACS. */
    bool (*start)(finder *find);
    /* Serves a call or passes it on. */
    void (*answer)(routine *called, void *arguments, size_t size);
} engine;

extern const engine dla_scalapack_engine __attribute__((visibility("default")));
