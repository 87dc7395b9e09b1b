/* One merge of divide and conquer: from the decompositions of two halves to that of the whole. */
#pragma once

#include "core/spectrum/secular.h"
#include "ops/condensed/spectrum.h"

/* Columns count from the merge's first. */
typedef struct rotation {
    int32_t kept, dropped;
    double c, s;
} rotation;

/* A new column: that of a root of the secular equation, or else an old one. */
typedef struct outcome {
    double value;
    int32_t root; /* or -1 */
    int32_t column;
} outcome;

/* How the new vectors follow from the old. The matrix that multiplies them is never stored or sent: each
 * process generates the columns that it needs. */
typedef struct recipe {
    int64_t split; /* the old vectors are block diagonal, and the first block has this order */
    const rotation *rotations;
    int64_t rotation_count;
    secular equation;
    const int32_t *columns; /* by pole */
    const secular_root *roots;
    const double *factors; /* by root: what normalizes its vector */
    bool left;             /* a left singular vector's entry for the first pole is -factor */
    const outcome *outcomes;
    span wanted;
} recipe;

/* Applies recipes in place, to one strip of rows at a time. */
typedef struct combiner {
    block strip, panel, product, distant;
    int32_t *places;  /* by column: where it lies in the strip, or -1 if it is zero there */
    int32_t *targets; /* by place: where its column is to go, or -1 */
    secular active;   /* the poles whose columns are not zero in the strip */
    bool has_first_pole;
    secular_root *roots; /* of one panel */
    double *factors, *vector;
} combiner;

/* For square parts of real views, of which this process holds up to `rows` whole rows. */
combiner dlai_combiner_plan(call *c, dla_type type, int64_t n, int64_t rows);

/* Local. */
void dlai_combine(combiner *w, const recipe *r, view q);

typedef struct merger {
    comm team;        /* the ranks that hold the merge's rows, in their order */
    division problem; /* with square real views, in slabs of rows */
    struct old_value *olds;
    rotation *rotations;
    outcome *outcomes;
    secular equation;
    int32_t *columns;
    secular_root *roots;
    double *weights, *factors, *scratch;
    combiner combiner;
} merger;

merger dlai_merger_plan(call *c, const division *problem);

/* Collective over the team. The second half starts at `split`. In a bidiagonal matrix, the row before it is
 * in neither half. */
void dlai_merge(merger *m, comm team, span range, int64_t split, span wanted);

/* A part of a bidiagonal matrix has one more column than rows, unless it is the last. */
static inline span columns_of_part(const division *problem, span range) {
    return (span){range.start, range.end + (problem->bidiagonal && range.end < problem->matrix.n)};
}
