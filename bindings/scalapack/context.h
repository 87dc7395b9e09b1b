/* The program's ScaLAPACK and the contexts of its BLACS. */
#pragma once

#include "engine.h"
#include <dla/mpi.h>

bool connect_to_scalapack(finder *find);

/* Calls the routine of that name, such as "getrs", and type. */
void call_scalapack(dla_type type, const char *name, const void *arguments, size_t size);

enum { ROWS, COLS };

/* Where this process sits in a context. Everything is -1 if it has no place there. */
typedef struct place {
    int procs[2], me[2];
} place;

place place_in(int context);

/* The BLACS's own, in which ranks go row by row. */
MPI_Comm communicator_of(int context);

/* These two are collective over the context, and make no communicator. The numbers must not be negative. */
void keep_largest(int context, int *numbers, int count);
bool holds_everywhere(int context, bool condition);
