/** @file
 * Files of matrices and of factors, and printing. Every rank passes the same path.
 * Rank 0 alone touches a Matrix Market file, a pipe or a descriptor's path such as /dev/stdout. The other
 * files are read and written by all ranks, and must be on a file system that they share. An existing file is
 * replaced only once the new one is complete, and keeps its owner, group and permissions.
 */
#ifndef DLA_IO_H
#define DLA_IO_H

#include <dla/matrix.h>
#include <stdio.h>

/** Makes a matrix from a Matrix Market file, gzipped or not, or from NumPy's .npy, where one dimension gives
 * a column. DLA_DEFAULT_TYPE keeps the precision of a floating-point .npy file, and otherwise gives
 * DLA_C128 for a complex file and DLA_F64 for any other. Errors name the file, the place and the cause.
 * Collective.
 *
 * - DLA_ERR_IO: the file cannot be opened or read, or differs between ranks.
 * - DLA_ERR_FORMAT: it is malformed or cut short.
 * - DLA_ERR_RANGE: the entry at the position does not fit the type.
 * - DLA_ERR_UNSUPPORTED: the name ends in ".npz" or ".npy.gz". */
DLA_API dla_status dla_matrix_read(dla_grid *grid, const char *path, dla_type type, const dla_layout *layout,
                                   dla_matrix **a);

/** What this thread's last dla_matrix_read(), dla_matrix_read_band() or call with checkpoints has to tell
 * beside its status, or "": that the file ends without a newline and may be cut short, or why the latest
 * failed checkpoint failed. It is the same on every rank. A progress callback may call this. Local. */
DLA_API const char *dla_file_warning(void);

/** How a Matrix Market file lists the entries. */
typedef enum dla_file_format {
    DLA_FORMAT_ARRAY = 0,     /**< Every entry, column by column. */
    DLA_FORMAT_COORDINATE = 1 /**< The nonzero entries with their positions. */
} dla_file_format;

/** What a Matrix Market file holds for an entry. */
typedef enum dla_file_field {
    DLA_FIELD_DEFAULT = 0, /**< Real or complex, as the matrix is. */
    DLA_FIELD_REAL = 1,    /**< One number. */
    DLA_FIELD_COMPLEX = 2, /**< The real and the imaginary part. */
    DLA_FIELD_INTEGER = 3, /**< A whole number. */
    DLA_FIELD_PATTERN = 4  /**< Positions without values; coordinate format only. */
} dla_file_field;

/** The symmetry that lets a Matrix Market file hold one triangle. */
typedef enum dla_symmetry {
    DLA_GENERAL = 0,        /**< None. */
    DLA_SYMMETRIC = 1,      /**< A = A^T */
    DLA_SKEW_SYMMETRIC = 2, /**< A = -A^T */
    DLA_HERMITIAN = 3       /**< A = A^H */
} dla_symmetry;

/** Options of dla_matrix_write(). NULL and zero mean the defaults. A matrix that lacks the stated field or
 * symmetry is refused. */
typedef struct dla_write_options {
    dla_file_format format; /**< For Matrix Market. */
    dla_file_field field;   /**< For Matrix Market. */
    dla_symmetry symmetry;  /**< For Matrix Market. */
    int c_order;            /**< For .npy. Nonzero: row by row instead of in Fortran order. */
    int flat;               /**< For .npy. Nonzero: a single row or column gets one dimension. */
    int reserved[11];       /**< Must be zero. */
} dla_write_options;

/** Writes a file that reads back exactly: NumPy's if the name ends in ".npy", and otherwise Matrix Market,
 * gzipped if it ends in ".gz". Collective.
 *
 * - DLA_ERR_IO: the file cannot be written.
 * - DLA_ERR_UNSUPPORTED: the name is that of another format, such as ".csv", ".mat", ".h5" or ".npz". */
DLA_API dla_status dla_matrix_write(const dla_matrix *a, const char *path, const dla_write_options *options);

/** Gives the error that dla_matrix_write() would give for the path and the options, and changes nothing. It
 * is for finding out before the work. Collective. */
DLA_API dla_status dla_matrix_check_write(dla_grid *grid, const char *path, const dla_write_options *options);

/** Writes factors of any method, with checksums. Collective.
 *
 * - DLA_ERR_IO: the file cannot be written.
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_factors_save(const dla_factors *factors, const char *path);

/** As dla_matrix_check_write(), for dla_factors_save() and for checkpoints. Collective. */
DLA_API dla_status dla_factors_check_save(dla_grid *grid, const char *path);

/** Reads factors that were saved on any grid or backend, into storage of their own in the given layout.
 * Collective.
 *
 * - DLA_ERR_IO: the file cannot be opened or read, or differs between ranks.
 * - DLA_ERR_FORMAT: it is damaged or cut short. */
DLA_API dla_status dla_factors_load(dla_grid *grid, const char *path, const dla_layout *layout,
                                    dla_factors **factors);

/** Prints the title, unless it is NULL, and the entries row by row. A NULL stream is stdout. Collective.
 *
 * - DLA_ERR_IO: the stream cannot be written. */
DLA_API dla_status dla_matrix_print(const dla_matrix *a, const char *title, FILE *stream);

#endif
