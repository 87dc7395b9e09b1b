/* A benchmark row, and one timed trial of it. Rows live in rows/ and serial/, and register themselves. */
#pragma once

#include <dla/dla.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_OPERANDS = 16 };

typedef struct trial {
    const struct row *row;
    bool is_peer;
    int64_t m, n, k; /* the row's sizes, scaled by --size */
    dla_grid *grid;
    dla_layout layout; /* the peer's choice, or zero for dla's default */
    dla_matrix *a, *b, *c;
    dla_factors *factors;
    int *pivots;
    void *work; /* for whatever else the row needs */
    dla_matrix *matrices[MAX_OPERANDS];
    void *allocations[MAX_OPERANDS];
    int matrix_count, allocation_count;
} trial;

typedef struct row {
    const char *name, *peer_name;
    dla_type type;
    int64_t m, n, k;
    int variant;                     /* for the row's own use */
    int grid_rows;                   /* holds both sides to that many process rows; 0 leaves it open */
    bool any_type;                   /* --types may change it */
    bool peer_has_no_layout;         /* no grids and blocks are tried for it */
    bool is_on_gpu;                  /* so the CPU's rate is no limit */
    int64_t largest_block;           /* of the peer, if that is below 256 */
    double (*flops)(const trial *t); /* counted as for real numbers; NULL if there are none */
    void (*prepare)(trial *t);       /* untimed */
    void (*run)(trial *t);
    void (*run_peer)(trial *t);
    double (*residual)(trial *t); /* scaled as in LAPACK, so below 30 if all is well */
} row;

/* The array must last. */
void register_rows(const row *added, size_t count);

typedef struct timing {
    double seconds; /* the slowest rank's */
    double flops;
    double peak_ratio; /* resident memory beyond the idle process's, over the rank's share of the operands */
    double bytes;      /* that dla's busiest rank sent and received, if its counters are on */
} timing;

/* Prepares, times and checks one trial. Measuring memory first empties the heap, which slows the trial. */
timing run_trial(trial t, bool measures_memory);
void note_idle_memory(void);

/* Ends the program if the call failed. */
void must(dla_status status);

/* These last until the trial ends. A seed of 0 gives zeros. */
dla_matrix *trial_matrix(trial *t, int64_t rows, int64_t cols, uint64_t seed);
dla_matrix *trial_adopt(trial *t, dla_matrix *a);
void *trial_memory(trial *t, int64_t count, int64_t size);

void *local_data(const dla_matrix *a);
bool is_complex(dla_type type);
double epsilon_of(dla_type type);
double norm_of(const dla_matrix *a);

/* |B - op(A) X| / (|A| |X| n epsilon). Overwrites B. */
double solve_residual(dla_op op, const dla_matrix *a, const dla_matrix *x, dla_matrix *b);
