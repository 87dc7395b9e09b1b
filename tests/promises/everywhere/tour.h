/* A tour calls every operation once, and compares what each leaves with what it leaves on one process. */
#pragma once

#include "core/block/watch.h"
#include "support/systems.h"

enum { LONGEST_TOUR = 208, LARGEST_ORDER = 64 };

/* What the calls return on every rank. */
typedef struct results {
    dla_scalar scalar;
    double real, values[LARGEST_ORDER];
    int64_t index;
} results;

enum { DEFINITE, UNSYMMETRIC, TARGET, X, Y, OPERANDS };

typedef struct snapshot {
    dense operands[OPERANDS];
    results out;
} snapshot;

/* The inputs of a tour, and what each step made of them on one process. No input comes from the BLAS, so
 * that ranks that round differently still agree on them. */
typedef struct test_problems {
    dla_type type;
    int64_t n;
    dla_triangle part;
    dla_side side;
    dla_op op;
    dla_scalar alpha;
    dense symmetric, hermitian; /* indefinite */
    snapshot start, after[LONGEST_TOUR];
} test_problems;

typedef dla_matrix *matrix_maker(dla_grid *grid, dla_type type, const dla_layout *layout, dense values);

typedef struct test_layout {
    dla_grid *grid;
    dla_layout layout;
    matrix_maker *make;
    bool short_of_memory; /* then each allocation of each step fails in turn */
} test_layout;

typedef struct tour {
    test_problems *plan;
    test_layout where;
    bool records; /* the snapshots, which other tours compare with */
    int step;
    int64_t attempt;
    uint64_t digest;
    dla_matrix *operands[OPERANDS]; /* as at the start before every step, and checked after it */
    watch watches[OPERANDS];        /* as factors would have on them */
    dla_vector *x, *y;
    dla_matrix *work; /* neither reset nor checked, for factors and for vectors whose signs are free */
    results out;
} tour;

#define STEP(t, call)                                                                                        \
    for (begin_step(t); step_repeats(t, call, #call);) {                                                     \
    }
void begin_step(tour *t);
bool step_repeats(tour *t, dla_status status, const char *text);

void call_every_operation(tour *t);

/* Draws the inputs, and has every rank take the tour alone. */
test_problems *plan_tour(dla_type type, int64_t n);

/* Returns a digest of the bits that this rank saw. */
uint64_t take_tour(test_problems *plan, test_layout where);
