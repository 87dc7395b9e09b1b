/* LAPACK's routines for any precision, between the start of a call and dlaf_close(). */
#pragma once

#include "lapack/routine.h"

/* A workspace and its length, as they were passed. */
typedef struct room {
    void *array;
    int length;
} room;

/* WORK, RWORK and IWORK. The real routines have no RWORK. */
typedef struct rooms {
    room entries, reals, integers;
} rooms;

/* An array and its leading dimension. */
typedef struct columns {
    void *array;
    int ld;
} columns;

void dlaf_gesv(routine *r, int n, int nrhs, void *a, int lda, void *ipiv, void *b, int ldb);
void dlaf_getrf(routine *r, int m, int n, void *a, int lda, void *ipiv);
void dlaf_getrs(routine *r, const char *trans, int n, int nrhs, void *a, int lda, void *ipiv, void *b,
                int ldb);
void dlaf_posv(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb);
void dlaf_potrf(routine *r, const char *uplo, int n, void *a, int lda);
void dlaf_potrs(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb);
void dlaf_gels(routine *r, const char *trans, int m, int n, int nrhs, void *a, int lda, void *b, int ldb,
               room work);
void dlaf_gemm(routine *r, const char *transa, const char *transb, int m, int n, int k, const void *alpha,
               void *a, int lda, void *b, int ldb, const void *beta, void *c, int ldc);
void dlaf_trsm(routine *r, const char *side, const char *uplo, const char *transa, const char *diag, int m,
               int n, const void *alpha, void *a, int lda, void *b, int ldb);
void dlaf_getri(routine *r, int n, void *a, int lda, void *ipiv, room work);
void dlaf_sysv(routine *r, dla_method method, const char *uplo, int n, int nrhs, void *a, int lda, void *ipiv,
               void *b, int ldb, room work);
void dlaf_geqrf(routine *r, int m, int n, void *a, int lda, void *tau, room work);
void dlaf_heevd(routine *r, const char *jobz, const char *uplo, int n, columns a, void *w, rooms work);
void dlaf_hegvd(routine *r, int itype, const char *jobz, const char *uplo, int n, columns a, columns b,
                void *w, rooms work);
void dlaf_gesvd(routine *r, const char *jobu, const char *jobvt, int m, int n, columns a, void *s, columns u,
                columns vt, room work);

/* `w` is WR for a real matrix, and `wi` counts only there. */
void dlaf_geev(routine *r, const char *jobvl, const char *jobvr, int n, columns a, void *w, void *wi,
               columns vl, columns vr, room work);
