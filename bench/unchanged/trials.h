/* One timed call for each served routine. */
#pragma once

typedef struct outcome {
    double seconds; /* on this rank */
    double residual;
    int info;
} outcome;

typedef struct trial {
    const char *name;
    void (*run)(int n, outcome *result);
} trial;

/* Each ends with a NULL name. The complex types run the Hermitian routine in place of a symmetric one. */
extern const trial products[], systems[], spectra[];
