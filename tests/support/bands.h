/* Seeded band matrices, and their dense references. */
#pragma once

#include "support/samples.h"
#include <dla/band.h>

typedef struct band_sample {
    dla_type type;
    int64_t lower, upper;
    dense values; /* zero outside the band */
} band_sample;

band_sample random_band(dla_type type, int64_t n, int64_t lower, int64_t upper);

/* Often tridiagonal, and often long enough for every rank to get a part once the thresholds are shrunk. */
band_sample draw_band(void);

/* LAPACK's band storage in the sample's type, with `corner` where it is unused. */
void *band_array(band_sample s, int64_t ld, dla_scalar corner);

/* A band matrix with the sample's entries, on a drawn grid if that is NULL. */
dla_matrix *place_band(dla_grid *grid, band_sample s);

dense values_of_band(const dla_matrix *a);
