/* What the trials share. */
#pragma once

#include "arrays.h"
#include "by_precision.h"
#include "trials.h"
#include <mpi.h>

/* Runs the statement that follows once, between two readings of the clock. */
#define TIMED(result)                                                                                        \
    for (bool due = start_together(result); due; (result)->seconds += MPI_Wtime(), due = false)

static inline bool start_together(outcome *result) {
    MPI_Barrier(MPI_COMM_WORLD);
    result->seconds = -MPI_Wtime();
    return true;
}

/* More than any of the routines asks for. Pages that are not used cost nothing. */
typedef struct workspace {
    void *work, *rwork, *iwork;
    int length;
} workspace;

static inline workspace ample_workspace(int n) {
    int padded = n + chosen.block * (chosen.procs[0] + chosen.procs[1]);
    int length = 4 * padded * (padded / (chosen.procs[0] * chosen.procs[1]) + 2 * chosen.block + 16);
    return (workspace){room_for((size_t)length), room_for((size_t)length), room_for((size_t)length), length};
}

static inline void *row_numbers(int n) {
    return room_for((size_t)n + (size_t)chosen.block);
}

static inline double solve_residual(array a, part used, array x, array b) {
    vector v = probe(b.size[1]);
    return discrepancy(times(a, used, times(x, ALL, v)), times(b, ALL, v));
}
