/* The served routines. Each struct of arguments holds pointers alone, in ScaLAPACK's order, so that it can
 * be passed on as it is. A member that some routine lacks is ABSENT. */
#pragma once

#include <dla/types.h>
#include <stddef.h>

extern int absent_argument;
#define ABSENT ((void *)&absent_argument)

typedef struct request request;
typedef void server(request *r, void *arguments);

typedef struct routine {
    const char *symbol;
    dla_type type;
    server *serve;
    void *_Atomic original;
    int64_t computed, passed_on;
    double seconds;
    struct routine *next_called;
} routine;

/* Serves a call, or passes it on to ScaLAPACK if there is nothing to compute. */
void dispatch(routine *called, void *arguments, size_t size);

typedef struct submatrix {
    void *data;
    const int *row, *col, *descriptor;
} submatrix;

typedef struct work_array {
    void *data;
    const int *length;
} work_array;

typedef struct gemm_arguments {
    const char *op_a, *op_b;
    const int *m, *n, *k;
    const void *alpha;
    submatrix a, b;
    const void *beta;
    submatrix c;
} gemm_arguments;
server serve_gemm;

typedef struct rank_k_arguments {
    const char *uplo, *op;
    const int *n, *k;
    const void *alpha;
    submatrix a;
    const void *beta;
    submatrix c;
} rank_k_arguments;
server serve_syrk, serve_herk;

typedef struct triangular_arguments {
    const char *side, *uplo, *op, *diagonal;
    const int *m, *n;
    const void *alpha;
    submatrix a, b;
} triangular_arguments;
server serve_trmm, serve_trsm;

typedef struct gemr2d_arguments {
    const int *m, *n;
    submatrix a, b;
    const int *context;
} gemr2d_arguments;
server serve_gemr2d;

typedef struct getrf_arguments {
    const int *m, *n;
    submatrix a;
    int *pivots, *info;
} getrf_arguments;
server serve_getrf;

typedef struct solve_arguments {
    const char *option; /* op or uplo */
    const int *n, *nrhs;
    submatrix a;
    int *pivots;
    submatrix b;
    int *info;
} solve_arguments;
server serve_getrs, serve_gesv, serve_potrs, serve_posv;

typedef struct getri_arguments {
    const int *n;
    submatrix a;
    int *pivots;
    work_array work, iwork;
    int *info;
} getri_arguments;
server serve_getri;

typedef struct triangle_arguments {
    const char *uplo, *diagonal;
    const int *n;
    submatrix a;
    int *info;
} triangle_arguments;
server serve_potrf, serve_potri, serve_trtri;

typedef struct geqrf_arguments {
    const int *m, *n;
    submatrix a;
    void *tau;
    work_array work;
    int *info;
} geqrf_arguments;
server serve_geqrf;

typedef struct gels_arguments {
    const char *op;
    const int *m, *n, *nrhs;
    submatrix a, b;
    work_array work;
    int *info;
} gels_arguments;
server serve_gels;

typedef struct eigen_work {
    work_array work, rwork, iwork;
} eigen_work;

typedef struct heevd_arguments {
    const char *job, *uplo;
    const int *n;
    submatrix a;
    void *values;
    submatrix z;
    eigen_work room;
    int *info;
} heevd_arguments;
server serve_heevd;

typedef struct expert_arguments {
    const int *form;
    const char *job, *range, *uplo;
    const int *n;
    submatrix a, b;
    const void *lower, *upper;
    const int *first, *last;
    const void *tolerance;
    int *found, *vectors_found;
    void *values;
    const void *orfac;
    submatrix z;
    eigen_work room;
    int *failed, *clusters;
    void *gaps;
    int *info;
} expert_arguments;
server serve_heevx_or_hegvx;

typedef struct gesvd_arguments {
    const char *job_u, *job_vh;
    const int *m, *n;
    submatrix a;
    void *values;
    submatrix u, vh;
    work_array work;
    void *rwork;
    int *info;
} gesvd_arguments;
server serve_gesvd;
