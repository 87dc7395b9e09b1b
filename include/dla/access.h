/** @file
 * Remote access: any rank reads and updates any entries by their global indices, during an epoch.
 *
 * An epoch belongs to the handle that began it, which may be a view or a vector's matrix. Until it ends,
 * other calls refuse its entries with DLA_ERR_STATE, as these functions refuse a handle without an epoch or
 * in the wrong mode. A refused transfer has changed nothing. One thread at a time may use an epoch.
 *
 * Destroying the handle, on any rank, abandons the epoch: the group's next collective call closes it, and
 * fails with DLA_ERR_STATE if that loses transfers to entries that can still be read.
 *
 * In an immediate epoch, a call that reaches another rank's entries may wait until that rank next enters
 * MPI. In a pairwise epoch, each start that names a rank is matched by one post of that rank that names the
 * starter.
 */
#ifndef DLA_ACCESS_H
#define DLA_ACCESS_H

#include <dla/types.h>

/** When an epoch's transfers complete. */
typedef enum dla_access_mode {
    DLA_ACCESS_DEFERRED = 0,  /**< Transfers complete at a fence or the end. */
    DLA_ACCESS_IMMEDIATE = 1, /**< The owner makes no matching call. */
    DLA_ACCESS_PAIRWISE = 2   /**< Named ranks synchronize among themselves. */
} dla_access_mode;

/** Opens an epoch. DLA_ERR_UNSUPPORTED: an MPI other than Open MPI cannot make the window of an immediate
 * one; the matrix stays usable. Collective. */
DLA_API dla_status dla_access_begin(dla_matrix *a, dla_access_mode mode);

/** Completes every rank's transfers and releases its locks, in any mode. Deferred gets see all of the
 * updates that the fence completes. Factors of the matrix are stale if there were any. Collective. */
DLA_API dla_status dla_access_fence(dla_matrix *a);

/** A fence that also closes the epoch. Collective. */
DLA_API dla_status dla_access_end(dla_matrix *a);

/** Copies a rows x cols array of the matrix's type to the entries from (row, col) on. The buffer may be
 * reused at once. Local. */
DLA_API dla_status dla_put(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols,
                           const void *buffer, int64_t ld);

/** Adds the array to those entries. Any ranks may add to one entry at the same time. Local. */
DLA_API dla_status dla_accumulate(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols,
                                  const void *buffer, int64_t ld);

/** Copies those entries to the array: before it returns in an immediate epoch, else at the next fence or
 * dla_access_complete(), until which the buffer must last. Local. */
DLA_API dla_status dla_get(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols, void *buffer,
                           int64_t ld);

/** How an update meets the value that is there. */
typedef enum dla_combination {
    DLA_COMBINE_REPLACE = 0, /**< As dla_put(). */
    DLA_COMBINE_SUM = 1,     /**< As dla_accumulate(). */
    DLA_COMBINE_MAX = 2,     /**< Keeps the larger value; real types only. */
    DLA_COMBINE_MIN = 3      /**< Keeps the smaller value; real types only. */
} dla_combination;

/** As dla_put(), but combines the array with the entries in the given way. Local. */
DLA_API dla_status dla_combine(dla_matrix *a, dla_combination how, int64_t row, int64_t col, int64_t rows,
                               int64_t cols, const void *buffer, int64_t ld);

/** dla_put() for index lists: element (i, j) of the array goes with entry (row_list[i], col_list[j]).
 * Indices may repeat, a NULL list is 0, 1, 2, ..., and the lists may be reused at once. Local. */
DLA_API dla_status dla_put_indexed(dla_matrix *a, const int64_t *row_list, const int64_t *col_list,
                                   int64_t rows, int64_t cols, const void *buffer, int64_t ld);

/** dla_accumulate() for index lists, as in dla_put_indexed(). Local. */
DLA_API dla_status dla_accumulate_indexed(dla_matrix *a, const int64_t *row_list, const int64_t *col_list,
                                          int64_t rows, int64_t cols, const void *buffer, int64_t ld);

/** dla_get() for index lists, as in dla_put_indexed(). Local. */
DLA_API dla_status dla_get_indexed(dla_matrix *a, const int64_t *row_list, const int64_t *col_list,
                                   int64_t rows, int64_t cols, void *buffer, int64_t ld);

/** dla_combine() for index lists, as in dla_put_indexed(). Local. */
DLA_API dla_status dla_combine_indexed(dla_matrix *a, dla_combination how, const int64_t *row_list,
                                       const int64_t *col_list, int64_t rows, int64_t cols,
                                       const void *buffer, int64_t ld);

/** Serves the ranks that are waiting for this one, in any mode; cheap when there are none. Local. */
DLA_API dla_status dla_access_progress(dla_matrix *a);

/** Returns when this rank's updates have reached their owners. For immediate epochs. Not collective. */
DLA_API dla_status dla_access_flush(dla_matrix *a);

/** Adds `step` to the epoch's counter, atomically, and gives its previous value. It starts at 0. For
 * immediate epochs. Not collective. */
DLA_API dla_status dla_access_next(dla_matrix *a, int64_t step, int64_t *previous);

/** Who else may hold a lock. */
typedef enum dla_lock_kind {
    DLA_LOCK_SHARED = 1,   /**< Any other shared holders. */
    DLA_LOCK_EXCLUSIVE = 2 /**< Nobody. */
} dla_lock_kind;

/** Waits for the lock on the entries of one rank; see dla_matrix_owner(). Locks are granted in the order of
 * asking, and hold back other locks only. Take several in ascending order of rank. For immediate epochs.
 * Not collective.
 *
 * - DLA_ERR_STATE: this rank holds the lock already. */
DLA_API dla_status dla_access_lock(dla_matrix *a, dla_lock_kind kind, int owner);

/** Flushes, and releases the lock. For immediate epochs. Not collective.
 *
 * - DLA_ERR_STATE: this rank does not hold it. */
DLA_API dla_status dla_access_unlock(dla_matrix *a, int owner);

/** Opens this rank's entries to the listed ranks, in a pairwise epoch. Local.
 *
 * - DLA_ERR_STATE: an earlier post still lacks its dla_access_wait(). */
DLA_API dla_status dla_access_post(dla_matrix *a, const int *origins, int count);

/** Allows transfers with the entries of the listed ranks, and with this rank's own, in a pairwise epoch.
 * Transfers with others give DLA_ERR_STATE. Local.
 *
 * - DLA_ERR_STATE: an earlier start still lacks its dla_access_complete(). */
DLA_API dla_status dla_access_start(dla_matrix *a, const int *owners, int count);

/** Sends the transfers since the start. It waits only for the answers to gets, which an owner gives in its
 * dla_access_complete(), _wait(), _progress() or _fence(). After DLA_ERR_MEMORY it may be called again. Not
 * collective.
 *
 * - DLA_ERR_STATE: no dla_access_start() is open, or an owner that was to answer has abandoned the epoch. */
DLA_API dla_status dla_access_complete(dla_matrix *a);

/** Returns when the ranks of the post have completed, and their updates are in the local storage, in the
 * order of their ranks. Not collective.
 *
 * - DLA_ERR_STATE: no dla_access_post() is open, or one of its ranks has abandoned the epoch. */
DLA_API dla_status dla_access_wait(dla_matrix *a);

/** to(i) = from(map(i)), outside any epoch. `map` is a real vector of whole numbers, counted from 0, in any
 * layout; they may repeat. `from` and `to` may overlap. Collective.
 *
 * - DLA_ERR_UNSUPPORTED: a DLA_F32 map holds an index of 2^24 or more. */
DLA_API dla_status dla_vector_take(const dla_vector *from, const dla_vector *map, dla_vector *to);

/** to(map(i)) += from(i), with the rules of dla_vector_take(). Collective. */
DLA_API dla_status dla_vector_add_at(const dla_vector *from, const dla_vector *map, dla_vector *to);

#endif
