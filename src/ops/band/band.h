/* What the parts of this family share, and what they supply to the storage kind. */
#pragma once

#include "dist/handles/factors.h"
#include "ops/shared/algebra.h"

/* Begins a call whose first operand must be a band matrix, and the second, if it has a name, a dense one. */
bool dlai_band_begin(call *c, const char *name, const dla_matrix *a, const char *other_name,
                     const dla_matrix *other);

/* How many diagonals a triangle has beside the main one; -1 for a dense matrix. */
int64_t dlai_band_width(const dla_matrix *a, dla_triangle part);

/* Steps. The second gives every rank one triangle of a Hermitian matrix as the lower one, in LAPACK's
 * storage. */
void dlai_band_to_dense(call *c, const dla_matrix *a, view dense);
void dlai_band_replicate(call *c, const dla_matrix *a, dla_triangle part, block lower);

/* These are as in storage_kind. */
bool dlai_band_check_finite(call *c, const char *name, region r, const dla_matrix *a);

void dlai_band_scale(dla_scalar alpha, const dla_matrix *a);

void dlai_band_add(call *c, dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta,
                   const dla_matrix *b);

void dlai_band_multiply(call *c, const dla_matrix *a, const product *p);

double dlai_band_norm(call *c, dla_norm_kind kind, structure of_a, const dla_matrix *a);

void dlai_band_tally(call *c, tally kind, const dla_matrix *a, weighting w, double *first, double *second);

void dlai_band_weigh(const dla_matrix *from, weighting w, const dla_matrix *to);

dla_factors *dlai_band_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                        const dla_factor_options *options);
