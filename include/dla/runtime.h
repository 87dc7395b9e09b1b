/** @file
 * Starting and ending the library, errors, and progress reports.
 *
 * A failure is a status. Only where the ranks can no longer agree on one, as when MPI fails in a message, the
 * library prints the cause and ends the job.
 *
 * Threads may call at once on different groups if MPI provides MPI_THREAD_MULTIPLE, and in the serial library
 * on different matrices. A collective call that MPI's level does not allow, or whose group another thread is
 * using, gives DLA_ERR_STATE on its own rank alone. See dla_grid_duplicate().
 */
#ifndef DLA_RUNTIME_H
#define DLA_RUNTIME_H

#include <dla/types.h>

/** Starts the library, and MPI if the caller has not. Both arguments may be NULL. Calls nest. Collective
 * over all processes if it starts MPI, else local.
 *
 * - DLA_ERR_STATE: MPI has ended, and cannot start again.
 * - DLA_ERR_ARGUMENT: the variable DLA_GRID is malformed, or differs between ranks.
 * - DLA_ERR_UNSUPPORTED: the ranks run different versions, or represent numbers differently.
 * - DLA_ERR_IO: DLA_TRACE's file cannot be written, or DLA_MACHINE's cannot be read.
 * - DLA_ERR_FORMAT: DLA_MACHINE's file is not a profile.
 *
 * If the caller has started MPI, the first collective call gives the last four instead. */
DLA_API dla_status dla_init(int *argc, char ***argv);

/** Undoes one dla_init(). The last one ends MPI if dla_init() started it, and is then collective.
 * Afterwards, handles that descend from dla_world() can only be queried and destroyed.
 *
 * - DLA_ERR_STATE: there is no dla_init() to undo; or the library has ended, but an abandoned epoch of remote
 *   access has lost transfers.
 * - DLA_ERR_ARGUMENT: other ranks are in another call over the world, which fails too. dla keeps running. */
DLA_API dla_status dla_finalize(void);

/** Prints the cause on stderr and ends the whole job with a failure. It is for an error that one rank alone
 * knows of, while the others may be waiting. Local. */
DLA_API __attribute__((noreturn)) void dla_abort(const char *cause);

/** This thread's last failure in a sentence, or "". Valid until its next failure. Local. */
DLA_API const char *dla_error_message(void);

/** The row of the matrix in which this thread's last failure lies, or -1. Local. */
DLA_API int64_t dla_error_row(void);

/** The column of the matrix in which this thread's last failure lies, or -1. Local. */
DLA_API int64_t dla_error_col(void);

/** The linked library's version, such as "0.2.0". Local. */
DLA_API const char *dla_version(void);

/** The linked library's backend: "serial" or "mpi". Local. */
DLA_API const char *dla_backend(void);

/** Bytes in one element of the type, or 0 if it is no type. Local. */
DLA_API int64_t dla_type_size(dla_type type);

/** The number of threads that this process's BLAS uses, or 0 if the BLAS does not tell. Local. */
DLA_API int dla_blas_threads(void);

/** Seconds on this process's monotonic clock, for timing. Local. */
DLA_API double dla_seconds(void);

/** Told that `fraction` of `task` ("factor", "eigen", "svd", "iterate", "read", "write", "resume", "warning")
 * is done. The fraction never falls, and is 1 when the task has succeeded. It must not call dla or
 * communicate. Returning nonzero before the end, on any rank, cancels DLA_LU, DLA_CHOLESKY, DLA_QR or DLA_LQ:
 * within a few panels all ranks get DLA_ERR_CANCELLED, with the number of columns done as its position, no
 * factors and a spoilt matrix. It cancels "eigen", "svd" and "iterate" too, and LDL with checkpoints. Other
 * tasks go on. In a factorization, a rank beyond the matrix's grid hears only 0 and 1, and cannot stop the
 * work early. An exception or a longjmp out of it ends the job, if the call has several ranks. */
typedef int (*dla_progress_fn)(void *context, const char *task, double fraction);

/** Sets this thread's progress callback; NULL removes it. Ranks need not set the same one. Local. */
DLA_API void dla_set_progress(dla_progress_fn progress, void *context);

#endif
