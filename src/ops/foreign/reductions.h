/* Two stages that ScaLAPACK offers by themselves. They are exported for the layer of the same version alone.
 * Both are collective, and a refused call has changed nothing. */
#pragma once

#include <dla/eigen.h>

/* As hegst, on one triangle of A, with B's Cholesky factor in the same triangle of `factor`. */
DLA_API dla_status dlai_layer_hegst(dla_eigh_form form, dla_triangle part, dla_matrix *a,
                                    const dla_matrix *factor);

/* As gehrd, within the rows and columns from `start` up to `end`. Every rank gets the end - start - 1
 * scalars. */
DLA_API dla_status dlai_layer_gehrd(dla_matrix *a, int64_t start, int64_t end, void *tau);
