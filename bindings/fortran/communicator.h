#pragma once

#include "twin.h"
#include <dla/mpi.h>

/* MPI ends the job if a handle is converted while it is not running. */
static inline bool dlaf_mpi_runs(void) {
    int started, ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

static inline int dlaf_communicator_handle(MPI_Comm communicator) {
    return dlaf_mpi_runs() ? MPI_Comm_c2f(communicator) : 0;
}

/* MPI_COMM_NULL, which dla refuses, where MPI itself would end the job. */
static inline MPI_Comm dlaf_communicator(twin *t, int handle) {
    if (!dlaf_mpi_runs())
        return MPI_COMM_NULL;
    MPI_Comm communicator = MPI_Comm_f2c(handle);
    if (communicator)
        return communicator;
    dlaf_fail(t, DLA_ERR_ARGUMENT, "%d is not the handle of a communicator", handle);
    return MPI_COMM_NULL;
}
