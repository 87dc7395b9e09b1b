/** @file
 * Matrix Market files and printing. All are collective; rank 0 alone touches the file or stream.
 */
#ifndef DLA_IO_H
#define DLA_IO_H

#include <dla/matrix.h>
#include <stdio.h>

/** Makes a matrix from a Matrix Market file, gzipped or not. DLA_DEFAULT_TYPE gives DLA_C128 for a complex
 * file and DLA_F64 for any other. Errors name the file, the line and the cause. */
DLA_API dla_status dla_matrix_read(dla_grid *grid, const char *path, dla_type type, const dla_layout *layout,
                                   dla_matrix **a);

typedef enum dla_file_format {
    DLA_FORMAT_ARRAY = 0,     /**< Every entry, column by column. */
    DLA_FORMAT_COORDINATE = 1 /**< The nonzero entries with their positions. */
} dla_file_format;

typedef enum dla_file_field {
    DLA_FIELD_DEFAULT = 0, /**< Real or complex, as the matrix is. */
    DLA_FIELD_REAL = 1,
    DLA_FIELD_COMPLEX = 2,
    DLA_FIELD_INTEGER = 3,
    DLA_FIELD_PATTERN = 4 /**< Positions without values; coordinate format only. */
} dla_file_field;

typedef enum dla_symmetry {
    DLA_GENERAL = 0,
    DLA_SYMMETRIC = 1,
    DLA_SKEW_SYMMETRIC = 2,
    DLA_HERMITIAN = 3
} dla_symmetry;

/** NULL and zero mean the defaults. A matrix that lacks the stated field or symmetry is refused. */
typedef struct dla_write_options {
    dla_file_format format;
    dla_file_field field;
    dla_symmetry symmetry;
    int32_t reserved[13]; /**< Must be zero. */
} dla_write_options;

/** Writes a Matrix Market file that reads back exactly, gzipped if the name ends in ".gz". An existing file
 * is replaced only by a complete one. */
DLA_API dla_status dla_matrix_write(const dla_matrix *a, const char *path, const dla_write_options *options);

/** Prints the title, unless it is NULL, and the entries row by row. A NULL stream is stdout. */
DLA_API dla_status dla_matrix_print(const dla_matrix *a, const char *title, FILE *stream);

#endif
