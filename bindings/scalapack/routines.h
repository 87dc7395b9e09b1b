/* The served routines. Each struct of arguments holds pointers alone, in ScaLAPACK's order, so that it can
 * be passed on as it is. A member that some routine lacks is ABSENT. */
#pragma once

#include <dla/types.h>
#include <stddef.h>

#define ABSENT ((void *)1) /* NOLINT(performance-no-int-to-ptr) */

typedef enum family {
    GEMM,
    SYRK,
    HERK,
    SYR2K,
    HER2K,
    SYMM,
    HEMM,
    GEADD,
    TRMM,
    TRSM,
    GEMR2D,
    GETRF,
    GETRS,
    GESV,
    GETRI,
    POTRF,
    POTRS,
    POSV,
    POTRI,
    TRTRI,
    TRTRS,
    GEQRF,
    GEQPF,
    GELQF,
    UNMQR,
    UNGQR,
    GELS,
    HEEV,
    HEEVD,
    HEEVR,
    EIGEN_EXPERT,
    HEGST,
    GESVD,
    GEHRD,
    HSEQR,
    LAHQR
} family;

typedef struct routine {
    const char *symbol;
    dla_type type;
    family family;
    const char *implied_op; /* of p?tran and its like */
    void *_Atomic original;
    int64_t computed, passed_on;
    double seconds;
    struct routine *next_called;
} routine;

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

typedef struct rank_k_arguments {
    const char *uplo, *op;
    const int *n, *k;
    const void *alpha;
    submatrix a, b;
    const void *beta;
    submatrix c;
} rank_k_arguments;

typedef struct symm_arguments {
    const char *side, *uplo;
    const int *m, *n;
    const void *alpha;
    submatrix a, b;
    const void *beta;
    submatrix c;
} symm_arguments;

typedef struct geadd_arguments {
    const char *op;
    const int *m, *n;
    const void *alpha;
    submatrix a;
    const void *beta;
    submatrix c;
} geadd_arguments;

typedef struct triangular_arguments {
    const char *side, *uplo, *op, *diagonal;
    const int *m, *n;
    const void *alpha;
    submatrix a, b;
} triangular_arguments;

typedef struct gemr2d_arguments {
    const int *m, *n;
    submatrix a, b;
    const int *context;
} gemr2d_arguments;

typedef struct getrf_arguments {
    const int *m, *n;
    submatrix a;
    int *pivots, *info;
} getrf_arguments;

typedef struct solve_arguments {
    const char *option; /* op or uplo */
    const int *n, *nrhs;
    submatrix a;
    int *pivots;
    submatrix b;
    int *info;
} solve_arguments;

typedef struct getri_arguments {
    const int *n;
    submatrix a;
    int *pivots;
    work_array work, iwork;
    int *info;
} getri_arguments;

typedef struct triangle_arguments {
    const char *uplo, *diagonal;
    const int *n;
    submatrix a;
    int *info;
} triangle_arguments;

typedef struct trtrs_arguments {
    const char *uplo, *op, *diagonal;
    const int *n, *nrhs;
    submatrix a, b;
    int *info;
} trtrs_arguments;

/* Of p?geqrf, p?geqpf, p?gelqf and p?ungqr. */
typedef struct qr_arguments {
    const int *m, *n, *k;
    submatrix a;
    int *pivots;
    void *tau;
    work_array work, rwork;
    int *info;
} qr_arguments;

/* And of p?unmhr, which has ILO and IHI in place of K. */
typedef struct unmqr_arguments {
    const char *side, *op;
    const int *m, *n, *k, *low, *high;
    submatrix a;
    void *tau;
    submatrix c;
    work_array work;
    int *info;
} unmqr_arguments;

typedef struct gels_arguments {
    const char *op;
    const int *m, *n, *nrhs;
    submatrix a, b;
    work_array work;
    int *info;
} gels_arguments;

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

typedef struct hegst_arguments {
    const int *form;
    const char *uplo;
    const int *n;
    submatrix a, b;
    void *scale;
    work_array work;
    int *info;
} hegst_arguments;

typedef struct gehrd_arguments {
    const int *n, *low, *high;
    submatrix a;
    void *tau;
    work_array work;
    int *info;
} gehrd_arguments;

/* Of p?hseqr, whose jobs are letters, and of p?lahqr, whose jobs are LOGICAL. */
typedef struct schur_arguments {
    const void *job, *job_z;
    const int *n, *low, *high;
    void *h;
    const int *h_descriptor;
    void *values, *imaginary_parts;
    const int *low_z, *high_z;
    void *z;
    const int *z_descriptor;
    work_array work, iwork;
    int *info;
} schur_arguments;
