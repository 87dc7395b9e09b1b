/* Band factors. Two neighbouring parts share a separator: the columns that the rows of both reach. Each part
 * eliminates its other columns alone, and is left with a remainder in the columns of its separators, the
 * later one first. Remainders are merged in pairs, up a tree, and each merge eliminates one separator. */
#pragma once

#include "dist/handles/factors.h"

/* A part's own work. The last of several runs backwards, so that both ends meet their separator last. */
typedef struct band_part {

    band_elimination elimination;
    bool backwards;
    int64_t first_row, first_col; /* where the elimination starts */
    /* L^-1 times the columns of the separator that it meets last, from the first row that they can fill; and
     * times those of the one that it starts from, if any, which fill all rows. */
    block tail, spike;
    int64_t tail_start;
    block remainder;
} band_part;

/* Rows or columns of a remainder, and where they go in a front. */
typedef struct piece {
    int64_t from, to, count;
} piece;

typedef struct placement {
    piece pieces[2];
} placement;

/* Equations and unknowns. A definite matrix numbers them alike. */
typedef enum space { EQUATIONS, UNKNOWNS } space;

typedef struct band_merge {
    int partner;              /* the part whose remainder joins this one's */
    placement own[2], its[2]; /* by space */
    block front;              /* the shared separator's columns, then the later one's, then the earlier's */
    void *steps;              /* getrf's swaps, or the reflectors' tau */
    bool reflected;           /* because elimination let the entries grow */
} band_merge;

enum { MAX_MERGES = 31 };

/* Eliminating this many columns of a band, or of a front, grows its entries by a few hundred at most. */
enum { HARMLESS_WIDTH = 10 };

typedef struct band_factors {
    band shape; /* without entries */

    bool definite;
    dla_triangle triangle;
    int64_t before, after; /* a separator's columns on each side of the boundary between its parts */
    band_part part;
    int merge_count;
    band_merge merges[MAX_MERGES];
    int parent; /* the part that takes the last remainder, or -1 */
} band_factors;

static inline band_factors *band_factors_of(const dla_factors *f) {
    return (band_factors *)f->matrix.storage->band;
}

static inline int64_t separator_width(const band_factors *f) {
    return f->before + f->after;
}

static inline int64_t separator_start(const band_factors *f, int later_part) {
    return band_part_start(&f->shape, later_part) - f->before;
}

static inline int64_t placement_size(placement p) {
    return p.pieces[0].count + p.pieces[1].count;
}

/* The first column whose pivot is zero or, for a definite matrix, not positive; and the first that overflows.
 * Each is INT64_MAX if there is none. */
typedef struct bad_pivots {
    int64_t vanishing, overflowing;
} bad_pivots;

static inline void note_pivot(bad_pivots *bad, int64_t col, dla_scalar pivot) {
    if (pivot == 0 && bad->vanishing == INT64_MAX) /* later ones may only follow from it */
        bad->vanishing = col;
    else if (!scalar_is_finite(pivot))
        bad->overflowing = min64(bad->overflowing, col);
}

/* These lay out this process's share of the factors, in the handle's storage. */
void dlai_band_plan_part(call *c, const dla_matrix *handle, band_factors *f);
void dlai_band_plan_tree(call *c, const dla_matrix *handle, band_factors *f);

void dlai_band_factor_part(band_factors *f, const band *a, bad_pivots *bad);

/* `buffer` has room for a remainder, and lasts until this returns. */
void dlai_band_factor_tree(band_factors *f, block buffer, bad_pivots *bad);

/* As dlai_block_band_pivot(), for a column of the shared separator. */
dla_scalar dlai_band_front_pivot(const band_factors *f, const band_merge *m, int64_t col);

/* Whether they exceed the largest part before elimination by more than is usual for that width. */
bool dlai_band_has_grown(block entries, double largest, int64_t width);

/* A solve goes up the tree in one space and comes down in another: from the equations to the unknowns for LU,
 * the other way for its adjoint, and among the unknowns for Cholesky. */
typedef struct band_route {
    space up, down;
} band_route;

/* `x` holds this part's rows, and `border` what belongs to its remainder's rows or columns. */
void dlai_band_part_up(const band_factors *f, space up, block x, block border);
void dlai_band_part_down(const band_factors *f, space down, block x, block border);

/* Replaces `border` by the solution's. `fronts` has three separators' rows for each merge, and `buffer` room
 * for a border. */
void dlai_band_solve_tree(const band_factors *f, band_route route, block border, block fronts, block buffer);

/* The most rows or columns of a remainder that this process meets. */
static inline int64_t border_size(const band_factors *f) {
    return f->shape.part < 0 ? 0 : min64(2, f->shape.parts - 1) * separator_width(f);
}

void dlai_band_solve(call *c, const dla_factors *f, dla_op op, view x);
