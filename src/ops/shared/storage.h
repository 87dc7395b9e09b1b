/* The one dispatch between dense, band and packed matrices. */
#pragma once

#include "dist/move/slab.h"
#include "ops/shared/algebra.h"
#include "ops/shared/method.h"

/* What a square matrix is found to be. */
typedef struct survey {
    bool lower, upper; /* triangular */
    bool symmetric, hermitian, positive_diagonal;
    double gaps[2]; /* as by dlai_block_compare() with the transpose, if both are within the tolerance */
} survey;

typedef struct storage_kind {
    /* These are local. */
    void (*fill)(const dla_matrix *a, dla_scalar off_diagonal, dla_scalar on_diagonal);
    void (*scale)(dla_scalar alpha, const dla_matrix *a);
    bool (*check_finite)(call *c, const char *name, region r, const dla_matrix *a);
    /* The most entries that a row stores. */
    int64_t (*row_length)(const dla_matrix *a);
    /* Fills a zeroed handle with zeros that lie as the model's entries do. */
    void (*allocate_like)(call *c, dla_matrix *a, const dla_matrix *model, dla_type type);

    /* Scratch for columns that `a` multiplies or gives; `a` may be that of factors. Arrays by row or by
     * column of `a` lie as those by row of these do (weights.h). */
    view (*vectors)(call *c, const dla_matrix *a, dla_type type, int64_t rows, int64_t cols);
    /* For a kind that makes those slab views: the plan to load and store them. */
    slab (*plan_slab)(call *c, const dla_matrix *a);

    /* As dlai_tally() and dlai_weigh(). Both are collective over the call. */
    void (*tally)(call *c, tally kind, const dla_matrix *a, weighting w, double *first, double *second);
    void (*weigh)(const dla_matrix *from, weighting w, const dla_matrix *to);

    /* Steps. The product's left factor is a view of `a`. */
    void (*multiply)(call *c, const dla_matrix *a, const product *p);
    /* B = alpha op(A) + beta B, for two of this kind and one size. */
    void (*add)(call *c, dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta,
                const dla_matrix *b);
    double (*norm)(call *c, dla_norm_kind kind, structure of_a, const dla_matrix *a);
    /* Mirrored entries may differ by the tolerance. */
    survey (*survey)(call *c, const dla_matrix *a, double tolerance);

    /* Fills a zeroed handle with the whole matrix that one triangle stands for. It makes its own passes. */
    void (*complete)(call *c, const dla_matrix *a, structure of_a, dla_matrix *whole);

    /* As dlai_factors_allocate(). The second checks the entries that the method needs to be finite. */
    dla_factors *(*allocate_factors)(call *c, const dla_matrix *a, dla_method kind,
                                     const dla_factor_options *options);
    void (*scan)(call *c, factoring *work);
    const factorization *methods[DLA_LQ + 1]; /* NULL for those that it lacks */
    const char *lack;                         /* the message for them */
    bool factors_in_place;
} storage_kind;

extern const storage_kind dlai_dense_storage, dlai_band_storage, dlai_packed_storage;

static inline const storage_kind *storage_of(const dla_matrix *a) {
    return matrix_band(a)        ? &dlai_band_storage
           : matrix_is_packed(a) ? &dlai_packed_storage
                                 : &dlai_dense_storage;
}

static inline const factorization *method_of(const dla_factors *f) {
    return storage_of(&f->matrix)->methods[f->kind];
}

/* For a method that is among the choices. */
static inline bool check_storage_takes(call *c, const dla_matrix *a, dla_method kind) {
    return storage_of(a)->methods[kind]
               ? call_ok(c)
               : dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "%s", storage_of(a)->lack);
}
