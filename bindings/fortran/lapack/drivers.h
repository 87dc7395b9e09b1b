/* LAPACK's routines for any precision, between the start of a call and dlaf_close(). */
#pragma once

#include "lapack/routine.h"

void dlaf_gesv(routine *r, int n, int nrhs, void *a, int lda, void *ipiv, void *b, int ldb);
void dlaf_getrf(routine *r, int m, int n, void *a, int lda, void *ipiv);
void dlaf_getrs(routine *r, const char *trans, int n, int nrhs, void *a, int lda, void *ipiv, void *b,
                int ldb);
void dlaf_posv(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb);
void dlaf_potrf(routine *r, const char *uplo, int n, void *a, int lda);
void dlaf_potrs(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb);
void dlaf_gels(routine *r, const char *trans, int m, int n, int nrhs, void *a, int lda, void *b, int ldb,
               void *work, int lwork);
void dlaf_gemm(routine *r, const char *transa, const char *transb, int m, int n, int k, const void *alpha,
               void *a, int lda, void *b, int ldb, const void *beta, void *c, int ldc);
