#pragma once

#include "twin.h"
#include <dla/mpi.h>

/* MPI_COMM_NULL, which dla refuses, where MPI itself would end the job. */
static inline MPI_Comm dlaf_communicator(twin *t, int handle) {
    int started, ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return MPI_COMM_NULL;
    MPI_Comm communicator = MPI_Comm_f2c(handle);
    if (communicator)
        return communicator;
    dlaf_fail(t, DLA_ERR_ARGUMENT, "%d is not the handle of a communicator", handle);
    return MPI_COMM_NULL;
}
