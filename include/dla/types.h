/** @file
 * Handles, scalars and the enumerations that several topics share.
 */
#ifndef DLA_TYPES_H
#define DLA_TYPES_H

#include <stdint.h>

/** Changes when programs that were linked with an older library would break. */
#define DLA_VERSION_MAJOR 0
/** Changes when the interface grows. */
#define DLA_VERSION_MINOR 2
/** Changes with any other release. */
#define DLA_VERSION_PATCH 0

#ifdef __cplusplus
extern "C++" {
#include <complex>
}
typedef std::complex<double> dla_scalar;
#define DLA_API extern "C" __attribute__((visibility("default")))
#else
/** A scalar of any precision; in C++, a `std::complex<double>`. A real matrix refuses one with an imaginary
 * part. */
typedef double _Complex dla_scalar;
/** Marks the functions that the libraries export. */
#define DLA_API extern __attribute__((visibility("default")))
#endif

typedef struct dla_grid dla_grid;       /**< A group of processes, arranged in rows and columns. */
typedef struct dla_matrix dla_matrix;   /**< A matrix on a grid, or a view of part of one. */
typedef struct dla_vector dla_vector;   /**< A vector on a grid, or a row or column of a matrix. */
typedef struct dla_factors dla_factors; /**< A factorization, ready to solve with. */

/** What a call returns. dla_error_message() names the cause. */
typedef enum dla_status {
    DLA_OK = 0,                 /**< Success. */
    DLA_ERR_ARGUMENT = 1,       /**< An argument is invalid, or differs between ranks. */
    DLA_ERR_MEMORY = 2,         /**< Some rank cannot get the memory. */
    DLA_ERR_SINGULAR = 3,       /**< The matrix is singular, exactly or to working precision. */
    DLA_ERR_NOT_DEFINITE = 4,   /**< The matrix is not positive definite. */
    DLA_ERR_NOT_FINITE = 5,     /**< An entry is NaN or infinite. */
    DLA_ERR_RANGE = 6,          /**< A value does not fit the type that has to hold it. */
    DLA_ERR_STALE = 7,          /**< The factors' storage has been overwritten. */
    DLA_ERR_STATE = 8,          /**< The library or MPI is not running, or the call does not suit an epoch. */
    DLA_ERR_CALLBACK = 9,       /**< The caller's function reported a failure. */
    DLA_ERR_IO = 10,            /**< A file cannot be opened, read or written. */
    DLA_ERR_FORMAT = 11,        /**< A file's contents are malformed or cut short. */
    DLA_ERR_UNSUPPORTED = 12,   /**< The request is beyond a stated limit of this version. */
    DLA_ERR_COMMUNICATION = 13, /**< MPI cannot start, or cannot make a communicator or copies. */
    DLA_ERR_NO_CONVERGENCE = 14, /**< An iteration did not converge. */
    DLA_ERR_CANCELLED = 15,      /**< The progress callback asked to stop. */
    DLA_ERR_DEVICE = 16          /**< A GPU has failed, or one that is needed cannot be used. */
} dla_status;

/** The type of the elements. Matrices and vectors take the four floating-point ones. */
typedef enum dla_type {
    DLA_DEFAULT_TYPE = 0, /**< Where a function allows it: the type of the model matrix or the file. */
    DLA_F32 = 1,          /**< float */
    DLA_F64 = 2,          /**< double */
    DLA_C64 = 3,          /**< float _Complex */
    DLA_C128 = 4,         /**< double _Complex */
    DLA_I32 = 5,          /**< int32_t, for a grid's broadcasts and reductions */
    DLA_I64 = 6,          /**< int64_t, likewise */
    DLA_BYTE = 7          /**< for a grid's broadcasts */
} dla_type;

/* The ranges of the next four are disjoint, so that arguments in the wrong order are refused. */

/** What op(A) stands for. */
typedef enum dla_op {
    DLA_NO_TRANS = 0,  /**< A */
    DLA_TRANS = 1,     /**< A^T */
    DLA_CONJ_TRANS = 2 /**< A^H */
} dla_op;

/** One triangle of a matrix. */
typedef enum dla_triangle {
    DLA_LOWER = 11, /**< The diagonal and what lies below it. */
    DLA_UPPER = 12  /**< The diagonal and what lies above it. */
} dla_triangle;

/** Where A stands in a product with B. */
typedef enum dla_side {
    DLA_LEFT = 21, /**< A B */
    DLA_RIGHT = 22 /**< B A */
} dla_side;

/** A triangular matrix's diagonal. */
typedef enum dla_diagonal {
    DLA_NON_UNIT = 31, /**< It is stored. */
    DLA_UNIT = 32      /**< It is all ones, and is not read. */
} dla_diagonal;

/** As the root of a scatter or gather: every rank has, or gets, the whole array. */
#define DLA_ALL_RANKS (-1)

#endif
