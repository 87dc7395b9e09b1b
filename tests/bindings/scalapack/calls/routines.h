/* A random call of each served routine. */
#pragma once

#include "outputs.h"
#include "unchanged/by_precision.h"

/* The hidden lengths of Fortran's strings. */
#define LENGTHS (size_t)1, (size_t)1, (size_t)1

/* Gives the case's flaw to one of the operands, which end with NULL, if it is one that any call can have.
 * `size` is an argument that ScaLAPACK checks together, or NULL for the PBLAS, which abort instead. */
void spoil(int *size, array *const *operands);
#define SPOIL(size, ...) spoil(size, (array *[]){__VA_ARGS__, NULL})

typedef void trial(void);
trial try_gemm, try_symm, try_hemm, try_syrk, try_herk, try_syr2k, try_her2k, try_geadd, try_tran, try_trmm,
    try_trsm, try_gemr2d, try_getrf, try_getrs, try_gesv, try_getri, try_potrf, try_potrs, try_posv,
    try_potri, try_trtri, try_trtrs, try_geqrf, try_geqpf, try_gelqf, try_unmqr, try_ungqr, try_gels,
    try_heev, try_heevd, try_heevr, try_heevx, try_hegst, try_hengst, try_gehrd, try_unmhr, try_hseqr,
    try_lahqr, try_hegvx, try_gesvd;

/* Calls that ScaLAPACK tolerates, although its manual does not promise to. */
trial try_liberties;
