/** @file
 * LU, Cholesky, LDL and QR factorizations that survive a crash.
 *
 * These functions replace the file at `path` by the work done so far whenever `seconds` have passed, with 0
 * as often as they can, and when the progress callback cancels. If the file has contents they go on from it,
 * on any grid and either backend; the matrix must then be the original again, bit for bit. The file stays
 * afterwards.
 *
 * `resumed_from`, unless it is NULL, gets the number of columns that the file had done, or 0. It is set
 * before the progress callback is told that the task "resume" is complete.
 *
 * If a checkpoint cannot be written, the work goes on and the previous checkpoint stays. The progress
 * callback is told the task "warning" at once, and dla_file_warning() has the cause, also after the call.
 *
 * - DLA_ERR_ARGUMENT: the file is a checkpoint of another matrix or method. DLA_ERR_FORMAT: it is damaged, or
 *   no checkpoint. Either way the file and the matrix are left as they are.
 * - DLA_ERR_IO: the file cannot be read, or a trial at the start shows that it cannot be written.
 * - DLA_ERR_UNSUPPORTED: the matrix is not dense, or the method is another one or reveals the rank.
 */
#ifndef DLA_CHECKPOINT_H
#define DLA_CHECKPOINT_H

#include <dla/linsolve.h>

/** dla_factor() with checkpoints. The option `restore` is refused. Collective. dla/checkpoint.h lists the
 * further errors. */
DLA_API dla_status dla_factor_resumable(dla_matrix *a, dla_method method, const dla_factor_options *options,
                                        const char *path, double seconds, int64_t *resumed_from,
                                        dla_factors **factors);

/** dla_linsolve() with checkpoints, without mixed precision, given factors or constraints.
 * Collective. dla/checkpoint.h lists the further errors. */
DLA_API dla_status dla_linsolve_resumable(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                                          const dla_linsolve_options *options, const char *path,
                                          double seconds, int64_t *resumed_from, dla_report *report);

#endif
