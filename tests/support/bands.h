/* Seeded band matrices, and their dense references. */
#pragma once

#include "support/samples.h"

typedef struct band_sample {
    dla_type type;
    int64_t lower, upper;
    dense values; /* zero outside the band */
} band_sample;

band_sample random_band(dla_type type, int64_t n, int64_t lower, int64_t upper);

/* Often tridiagonal, and often long enough for every rank to get a part once the thresholds are shrunk. */
band_sample draw_band(void);

/* Well conditioned, but in need of pivoting. */
band_sample draw_general_band(void);

/* Makes one triangle that of a definite matrix, which it returns, and puts NaN in the other. */
dense make_definite_band(band_sample *stored, dla_triangle part);

band_sample toeplitz(dla_type type, int64_t n, double below, double on, double above);

/* LAPACK's band storage in the sample's type, with `corner` where it is unused. */
void *band_array(band_sample s, int64_t ld, dla_scalar corner);

/* A band matrix with the sample's entries, on a drawn grid if that is NULL. */
dla_matrix *place_band(dla_grid *grid, band_sample s);

dense values_of_band(const dla_matrix *a);
