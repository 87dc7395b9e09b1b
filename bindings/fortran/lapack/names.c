/* The names of one precision. The build defines TYPE, IS_COMPLEX, and LOWER and UPPER as in dla_d and DLA_D.
 * It also defines DESCRIBED, which is 1 for the names that dla.inc leads to. Only the first letter of a
 * string counts, so the hidden lengths are left out. */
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
    dlaf_gels(&r, trans, *m, *n, *nrhs, a, *lda, b, *ldb, (room){work, *lwork});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(gemm, GEMM)(const char *transa, const char *transb, const int *m, const int *n,
                                    const int *k, const void *alpha, void *a, const int *lda, void *b,
                                    const int *ldb, const void *beta, void *c, const int *ldc) {
    routine r = BEGIN(gemm);
    dlaf_gemm(&r, transa, transb, *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc);
    dlaf_close(&r, NULL);
}

FORTRAN_ENTRY void NAME(trsm, TRSM)(const char *side, const char *uplo, const char *transa, const char *diag,
                                    const int *m, const int *n, const void *alpha, void *a, const int *lda,
                                    void *b, const int *ldb) {
    routine r = BEGIN(trsm);
    dlaf_trsm(&r, side, uplo, transa, diag, *m, *n, alpha, a, *lda, b, *ldb);
    dlaf_close(&r, NULL);
}

FORTRAN_ENTRY void NAME(getri, GETRI)(const int *n, void *a, const int *lda, void *ipiv, void *work,
                                      const int *lwork, int *info) {
    routine r = BEGIN(getri);
    dlaf_getri(&r, *n, a, *lda, ipiv, (room){work, *lwork});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(geqrf, GEQRF)(const int *m, const int *n, void *a, const int *lda, void *tau,
                                      void *work, const int *lwork, int *info) {
    routine r = BEGIN(geqrf);
    dlaf_geqrf(&r, *m, *n, a, *lda, tau, (room){work, *lwork});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(sysv, SYSV)(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda,
                                    void *ipiv, void *b, const int *ldb, void *work, const int *lwork,
                                    int *info) {
    routine r = BEGIN(sysv);
    dlaf_sysv(&r, DLA_LDLT, uplo, *n, *nrhs, a, *lda, ipiv, b, *ldb, (room){work, *lwork});
    dlaf_close(&r, info);
}

#if IS_COMPLEX
FORTRAN_ENTRY void NAME(hesv, HESV)(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda,
                                    void *ipiv, void *b, const int *ldb, void *work, const int *lwork,
                                    int *info) {
    routine r = BEGIN(hesv);
    dlaf_sysv(&r, DLA_LDLH, uplo, *n, *nrhs, a, *lda, ipiv, b, *ldb, (room){work, *lwork});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(heevd, HEEVD)(const char *jobz, const char *uplo, const int *n, void *a,
                                      const int *lda, void *w, void *work, const int *lwork, void *rwork,
                                      const int *lrwork, void *iwork, const int *liwork, int *info) {
    routine r = BEGIN(heevd);
    dlaf_heevd(&r, jobz, uplo, *n, (columns){a, *lda}, w,
               (rooms){{work, *lwork}, {rwork, *lrwork}, {iwork, *liwork}});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(hegvd, HEGVD)(const int *itype, const char *jobz, const char *uplo, const int *n,
                                      void *a, const int *lda, void *b, const int *ldb, void *w, void *work,
                                      const int *lwork, void *rwork, const int *lrwork, void *iwork,
                                      const int *liwork, int *info) {
    routine r = BEGIN(hegvd);
    dlaf_hegvd(&r, *itype, jobz, uplo, *n, (columns){a, *lda}, (columns){b, *ldb}, w,
               (rooms){{work, *lwork}, {rwork, *lrwork}, {iwork, *liwork}});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(gesvd, GESVD)(const char *jobu, const char *jobvt, const int *m, const int *n,
                                      void *a, const int *lda, void *s, void *u, const int *ldu, void *vt,
                                      const int *ldvt, void *work, const int *lwork, void *rwork, int *info) {
    (void)rwork;
    routine r = BEGIN(gesvd);
    dlaf_gesvd(&r, jobu, jobvt, *m, *n, (columns){a, *lda}, s, (columns){u, *ldu}, (columns){vt, *ldvt},
               (room){work, *lwork});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(geev, GEEV)(const char *jobvl, const char *jobvr, const int *n, void *a,
                                    const int *lda, void *w, void *vl, const int *ldvl, void *vr,
                                    const int *ldvr, void *work, const int *lwork, void *rwork, int *info) {
    (void)rwork;
    routine r = BEGIN(geev);
    dlaf_geev(&r, jobvl, jobvr, *n, (columns){a, *lda}, w, NULL, (columns){vl, *ldvl}, (columns){vr, *ldvr},
              (room){work, *lwork});
    dlaf_close(&r, info);
}
#else
FORTRAN_ENTRY void NAME(syevd, SYEVD)(const char *jobz, const char *uplo, const int *n, void *a,
                                      const int *lda, void *w, void *work, const int *lwork, void *iwork,
                                      const int *liwork, int *info) {
    routine r = BEGIN(syevd);
    dlaf_heevd(&r, jobz, uplo, *n, (columns){a, *lda}, w,
               (rooms){.entries = {work, *lwork}, .integers = {iwork, *liwork}});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(sygvd, SYGVD)(const int *itype, const char *jobz, const char *uplo, const int *n,
                                      void *a, const int *lda, void *b, const int *ldb, void *w, void *work,
                                      const int *lwork, void *iwork, const int *liwork, int *info) {
    routine r = BEGIN(sygvd);
    dlaf_hegvd(&r, *itype, jobz, uplo, *n, (columns){a, *lda}, (columns){b, *ldb}, w,
               (rooms){.entries = {work, *lwork}, .integers = {iwork, *liwork}});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(gesvd, GESVD)(const char *jobu, const char *jobvt, const int *m, const int *n,
                                      void *a, const int *lda, void *s, void *u, const int *ldu, void *vt,
                                      const int *ldvt, void *work, const int *lwork, int *info) {
    routine r = BEGIN(gesvd);
    dlaf_gesvd(&r, jobu, jobvt, *m, *n, (columns){a, *lda}, s, (columns){u, *ldu}, (columns){vt, *ldvt},
               (room){work, *lwork});
    dlaf_close(&r, info);
}

FORTRAN_ENTRY void NAME(geev, GEEV)(const char *jobvl, const char *jobvr, const int *n, void *a,
                                    const int *lda, void *wr, void *wi, void *vl, const int *ldvl, void *vr,
                                    const int *ldvr, void *work, const int *lwork, int *info) {
    routine r = BEGIN(geev);
    dlaf_geev(&r, jobvl, jobvr, *n, (columns){a, *lda}, wr, wi, (columns){vl, *ldvl}, (columns){vr, *ldvr},
              (room){work, *lwork});
    dlaf_close(&r, info);
}
#endif
