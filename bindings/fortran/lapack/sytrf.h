/* sytrf_rk's storage, which is dla's, and sytrf's. */
#pragma once

#include <dla/dla.h>

/* Converts the factors and their pivots, where no pair has two swaps. `beside` is sytrf_rk's E. Collective.
 */
dla_status dlaf_store_as_sytrf(dla_matrix *a, dla_triangle triangle, int *pivots, const void *beside);
