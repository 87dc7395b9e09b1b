/* For the binding that has xSYSV's argument list. */
#pragma once

#include <dla/factor.h>

/* dla_factor() for LDL with plain Bunch-Kaufman pivoting, since sytrf's IPIV cannot hold a rook's two swaps.
 */
dla_status dlai_factor_as_sytrf(dla_matrix *a, dla_method method, const dla_factor_options *options,
                                dla_factors **factors);
