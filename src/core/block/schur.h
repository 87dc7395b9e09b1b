/* The work on a diagonal window of a Hessenberg or Schur form, and on blocks of the latter. Blocks are
 * untransposed. */
#pragma once

#include "core/block/block.h"

/* alpha / beta, where beta is not negative, and is 1 for a single matrix. */
typedef struct eigenvalue {
    dla_scalar alpha;
    double beta;
    int32_t order; /* of the diagonal block that starts here: 1, 2, or 0 in a block's second row */
    int32_t selected;
} eigenvalue;

/* A and B become Q^H A Z and Q^H B Z. A single matrix has an empty B, and Q is Z. Q and Z begin as the
 * identity. */
typedef struct local_pencil {
    block a, b, q, z;
} local_pencil;

/* Whether a subdiagonal entry may be set to zero, from the entries around it. A single matrix also has to
 * pass the test of Ahues and Tisseur, which keeps the digits of small eigenvalues. */
static inline bool splits_at(dla_type type, bool single_matrix, dla_scalar first, dla_scalar above,
                             dla_scalar below, dla_scalar second) {
    double ulp = 2 * unit_roundoff(type), tiny = type_smallest(type) / ulp, size = scalar_size(below);
    if (size <= tiny || size > ulp * (scalar_size(first) + scalar_size(second)))
        return size <= tiny;
    return !single_matrix ||
           size * scalar_size(above) <= ulp * scalar_size(second) * scalar_size(first - second);
}

/* Bulges of two shifts each, which lie two columns apart. One in column j has had its left reflector, on rows
 * j + 1 to j + 3. A pencil's still lacks its right one. A single matrix's lacks it only in row j + 4, and
 * keeps the reflector below the subdiagonal of column j. */
typedef struct chain {
    int64_t count;
    int64_t from, to;         /* the highest one's column; beyond the window's last, they leave it */
    const dla_scalar *shifts; /* unless NULL, they are made at the window's top */
} chain;

void dlai_block_chase_bulges(local_pencil p, chain bulges);

/* How many entries the next two need as `work`. */
static inline int64_t window_work(int64_t order) {
    return (2 * order + 80) * (order + 65);
}

/* Aggressive early deflation. If `spiked`, the first row and column lie beyond the window proper, to which
 * they add the spike. Sets the others' eigenvalues, and returns how many of the last have converged, or -1 if
 * LAPACK's iteration fails. B's diagonal entries up to `negligible` count as zero. */
int64_t dlai_block_deflate(local_pencil p, bool spiked, double negligible, eigenvalue *values, block work);

/* Moves the selected eigenvalues of a Schur form to its top, and updates them all. Returns false if two
 * blocks cannot be swapped. */
bool dlai_block_reorder(local_pencil p, eigenvalue *values, block work);

/* Moves a zero of B's diagonal from that row to the first. If `splits`, it then splits off. */
void dlai_block_raise_infinite(local_pencil p, int64_t row, bool splits);

/* A is one column, which Q takes to a multiple of its first entry. Z keeps B triangular. */
void dlai_block_clear_column(local_pencil p);

/* gees, or gges3. Q and Z may be empty, and need not be set. Returns whether it converged. */
bool dlai_block_gees(local_pencil p, eigenvalue *values, block work);

/* The solution of (beta A - alpha B) x = 0 whose last entries lie in the diagonal block at `row`. */
typedef struct eigenvector {
    dla_scalar alpha;
    double beta;
    double least; /* smaller pivots are raised to it */
    int64_t row;
} eigenvector;

/* A real matrix's vectors have two columns each, for the real and the imaginary part. */
static inline int64_t columns_per_vector(dla_type type) {
    return type_is_complex(type) ? 1 : 2;
}

/* One block of the back-substitution, where A and B are the diagonal blocks from row `first` on. With `lower`
 * they are those of the adjoints, and it goes forwards. X has one row more, which gets the factor by which
 * each vector was scaled to keep it in range. `work` has room for a vector. */
void dlai_block_substitute(block a, block b, bool lower, int64_t first, const eigenvector *vectors, block x,
                           dla_scalar *work);

/* A X + X B = C or, if `discrete`, X - A X B = C, in place. A and B are small, and upper quasi-triangular as
 * they are stored; they may be transposed and conjugated. */
enum { SMALL_EQUATION = 16 };
void dlai_block_small_sylvester(bool discrete, block a, block b, block x);
