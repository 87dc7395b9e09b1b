/* The names of one precision. The build defines TYPE, and LOWER and UPPER as in dla_d and DLA_D. It also
 * defines DESCRIBED, which is 1 for the names that dla.inc leads to. Only the first letter of a string
 * counts, so the hidden lengths are left out. */
#include "entry.h"
#include "lapack/drivers.h"

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define QUOTE_EXPANDED(a) #a
#define QUOTE(a) QUOTE_EXPANDED(a)
#if DESCRIBED
#define NAME(lower, upper) JOIN(LOWER, lower##_d_)
#else
#define NAME(lower, upper) FORTRAN_NAME(JOIN(LOWER, lower), JOIN(UPPER, upper))
#endif
#define BEGIN(lower)                                                                                         \
    {                                                                                                        \
        .twin = {.name = QUOTE(LOWER) #lower,                                                                \
                 .caller = FROM_F77,                                                                         \
                 .passing = DESCRIBED ? BY_DESCRIPTOR : BY_ADDRESS},                                         \
        .type = TYPE                                                                                         \
    }

FORTRAN_ENTRY void NAME(gesv, GESV)(const int *n, const int *nrhs, void *a, const int *lda, void *ipiv,
                                    void *b, const int *ldb, int *info) {
    routine r = BEGIN(gesv);
    dlaf_gesv(&r, *n, *nrhs, a, *lda, ipiv, b, *ldb);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(getrf, GETRF)(const int *m, const int *n, void *a, const int *lda, void *ipiv,
                                      int *info) {
    routine r = BEGIN(getrf);
    dlaf_getrf(&r, *m, *n, a, *lda, ipiv);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(getrs, GETRS)(const char *trans, const int *n, const int *nrhs, void *a,
                                      const int *lda, void *ipiv, void *b, const int *ldb, int *info) {
    routine r = BEGIN(getrs);
    dlaf_getrs(&r, trans, *n, *nrhs, a, *lda, ipiv, b, *ldb);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(posv, POSV)(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda,
                                    void *b, const int *ldb, int *info) {
    routine r = BEGIN(posv);
    dlaf_posv(&r, uplo, *n, *nrhs, a, *lda, b, *ldb);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(potrf, POTRF)(const char *uplo, const int *n, void *a, const int *lda, int *info) {
    routine r = BEGIN(potrf);
    dlaf_potrf(&r, uplo, *n, a, *lda);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(potrs, POTRS)(const char *uplo, const int *n, const int *nrhs, void *a,
                                      const int *lda, void *b, const int *ldb, int *info) {
    routine r = BEGIN(potrs);
    dlaf_potrs(&r, uplo, *n, *nrhs, a, *lda, b, *ldb);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(gels, GELS)(const char *trans, const int *m, const int *n, const int *nrhs, void *a,
                                    const int *lda, void *b, const int *ldb, void *work, const int *lwork,
                                    int *info) {
    routine r = BEGIN(gels);
    dlaf_gels(&r, trans, *m, *n, *nrhs, a, *lda, b, *ldb, work, *lwork);
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(gemm, GEMM)(const char *transa, const char *transb, const int *m, const int *n,
                                    const int *k, const void *alpha, void *a, const int *lda, void *b,
                                    const int *ldb, const void *beta, void *c, const int *ldc) {
    routine r = BEGIN(gemm);
    dlaf_gemm(&r, transa, transb, *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc);
    dlaf_close(&r, NULL);
}
