/* The band route of dla solve. */
#pragma once

#include "command.h"

static inline bool is_band(const dla_matrix *a) {
    return dla_band_lower(a) >= 0;
}

/* For the caller to destroy. NULL after a failure, if the file has to be read dense, and if the band is not
 * `demanded` and does not pay. */
dla_matrix *read_band(invocation *in, const char *path, dla_type type, bool demanded);

double band_operations(const dla_matrix *a, dla_method method, int64_t right_hand_sides);
void report_band(invocation *in, const dla_matrix *a, const char *factorization);
