/* The Hermitian eigensolver that all of the fronts share. */
#pragma once

#include "dist/handles/matrix.h"
#include "ops/condensed/reduction.h"
#include "ops/eigen/orientation.h"

/* A generalized problem, with B = L L^H; or one within a basis, which may come from B. */
typedef struct pencil {
    dla_eigh_form form;
    view b;        /* in its lower triangle, or without a grid if L or the basis is given */
    view l, basis; /* one of them is without a grid */
} pencil;

typedef struct spectral_function {
    dla_spectrum_fn function;
    void *context;
    const dla_matrix *result;
} spectral_function;

/* A front zeroes it, begins the call and fills in the first fields. */
typedef struct eigensolver {
    call *c;
    dla_eigh_options options;          /* with the triangle filled in */
    view a;                            /* in its lower triangle as seen */
    const dla_matrix *band;            /* if A is one */
    view vectors;                      /* without a grid if none are wanted */
    const dla_matrix *output;          /* if any */
    pencil *pencil;                    /* if any */
    const spectral_function *function; /* if any */

    int64_t order; /* of the standard problem */
    span wanted;
    double *values; /* the wanted ones */
    condensation reduced;
    int exponent; /* by which it is scaled */
    orientation orientation;
    bool minds_grading; /* a steep matrix is not reduced in two stages, but needs another plan */
    bool solved;        /* the values are known, and the standard problem's vectors are these: */
    view solution;
} eigensolver;

static inline int64_t count_of(const eigensolver *e) {
    return span_length(e->wanted);
}

/* The number of eigenvalues that the options can select. */
static inline int64_t most_wanted(const eigensolver *e) {
    return e->options.subset == DLA_SUBSET_INDEX
               ? max64(0, min64(e->options.count, e->order - e->options.first))
               : e->order;
}

/* Checks and shares the options, which may be NULL, and checks the matrix and its entries. */
bool dlai_eigen_take_matrix(eigensolver *e, const char *name, const dla_matrix *a,
                            const dla_eigh_options *options);

/* Checks and shares the outputs. `vectors` may be NULL. */
bool dlai_eigen_take_outputs(eigensolver *e, const double *values, const dla_matrix *vectors);

/* Prepares, agrees, runs and ends the call. Either output may be NULL. */
dla_status dlai_eigen_finish(eigensolver *e, double *values, int64_t *found);

static inline bool needs_another_plan(const eigensolver *e) {
    return e->minds_grading && e->orientation.steep && e->reduced.width > 0;
}

/* Takes the memory of the reduction. */
void dlai_eigen_plan(eigensolver *e);

/* The rest are steps. Those that return whether the call goes on have agreed on that. */

/* The standard problem's lower triangle, scaled as in working.h. */
bool dlai_eigen_load(eigensolver *e, view a);

/* The first writes only to the solver's own storage. The second goes from there, or from a solution, to the
 * results. */
bool dlai_eigen_reduce(eigensolver *e);
void dlai_eigen_conclude(eigensolver *e);

/* All eigenpairs of a finite matrix in its lower triangle, which the vectors may replace. */
bool dlai_eigh(call *c, view a, double *values, view vectors);

/* The same in place, within another stage. */
bool dlai_inner_eigh(call *c, view a, double *values);

/* A step, as hegst on the lower triangle. Unless the form is DLA_FORM_AX_LBX, it overwrites the upper one
 * too. */
void dlai_hegst(call *c, dla_eigh_form form, view l, view a);

/* Before and after the standard problem. The last gives a standard problem's vectors for the pencil's, if
 * that has no basis. */
bool dlai_pencil_to_standard(call *c, const pencil *p, view a, view standard);
void dlai_pencil_vectors(call *c, const pencil *p, view standard, view vectors);
void dlai_pencil_guesses(call *c, const pencil *p, view guesses);
void dlai_apply_function(call *c, const spectral_function *f, const double *values, view vectors);

/* As dla_orthogonalizer(). Returns how many columns are kept. */
int64_t dlai_orthogonalize(call *c, view b, double tolerance, view x);
