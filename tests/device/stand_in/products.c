/* cuBLAS's products and triangular solves. */
#include "stand_in_internal.h"

#include <cblas.h>

#define OP(op) ((op) == CUBLAS_OP_N ? CblasNoTrans : (op) == CUBLAS_OP_T ? CblasTrans : CblasConjTrans)
#define SIDE (w->side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight)
#define UPLO (w->uplo == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper)
#define DIAG (w->diag == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit)

#define GEMM(p)                                                                                              \
    cblas_##p##gemm(CblasColMajor, OP(w->op_a), OP(w->op_b), w->m, w->n, w->k, w->alpha.p, MATRIX(A),        \
                    MATRIX(B), w->beta.p, MATRIX(C))
#define TRIANGULAR(f, p)                                                                                     \
    f(CblasColMajor, SIDE, UPLO, OP(w->op_a), DIAG, w->m, w->n, w->alpha.p, MATRIX(A), MATRIX(C))
#define SYMMETRIC(f, p)                                                                                      \
    f(CblasColMajor, SIDE, UPLO, w->m, w->n, w->alpha.p, MATRIX(A), MATRIX(B), w->beta.p, MATRIX(C))
#define RANK_K(f, p)                                                                                         \
    f(CblasColMajor, UPLO, OP(w->op_a), w->n, w->k, w->alpha.p, MATRIX(A), w->beta.p, MATRIX(C))
#define RANK_2K(f, p, q)                                                                                     \
    f(CblasColMajor, UPLO, OP(w->op_a), w->n, w->k, w->alpha.p, MATRIX(A), MATRIX(B), w->beta.q, MATRIX(C))
#define TRSM(p) TRIANGULAR(cblas_##p##trsm, p)
#define TRMM(p) TRIANGULAR(cblas_##p##trmm, p)
#define SYMM(p) SYMMETRIC(cblas_##p##symm, p)
#define HEMM(p) SYMMETRIC(cblas_##p##hemm, p)
#define SYRK(p) RANK_K(cblas_##p##syrk, p)
#define SYR2K(p) RANK_2K(cblas_##p##syr2k, p, p)

static void run_gemm(const work *w) {
    BY_TYPE(w->type, GEMM, GEMM);
}

static void run_trsm(const work *w) {
    BY_TYPE(w->type, TRSM, TRSM);
}

static void run_trmm(const work *w) {
    copy_operand(&w->operands[C], &w->operands[B]);
    BY_TYPE(w->type, TRMM, TRMM);
}

static void run_symm(const work *w) {
    BY_TYPE(w->type, SYMM, SYMM);
}

static void run_hemm(const work *w) {
    BY_TYPE(w->type, SYMM, HEMM);
}

static void run_syrk(const work *w) {
    BY_TYPE(w->type, SYRK, SYRK);
}

static void run_syr2k(const work *w) {
    BY_TYPE(w->type, SYR2K, SYR2K);
}

static void run_herk(const work *w) {
    w->type == CUDA_C_32F ? RANK_K(cblas_cherk, s) : RANK_K(cblas_zherk, d);
}

static void run_her2k(const work *w) {
    w->type == CUDA_C_32F ? RANK_2K(cblas_cher2k, c, s) : RANK_2K(cblas_zher2k, z, d);
}

/* Starts the description of work whose result is C. */
static work plan(void (*run)(const work *), cudaDataType type, int m, int n, const void *c, int ldc) {
    work w = {.run = run, .type = type, .m = dimension("m", m), .n = dimension("n", n)};
    w.operands[C] = matrix(run == run_trsm ? "B" : "C", type, c, CUBLAS_OP_N, m, n, ldc, WRITTEN);
    return w;
}

static cublasStatus_t gemm(cublasHandle_t handle, work w, cublasOperation_t transa, cublasOperation_t transb,
                           int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                           const void *beta) {
    w.op_a = checked_op(transa);
    w.op_b = checked_op(transb);
    w.k = dimension("k", k);
    w.alpha = captured("alpha", w.type, alpha);
    w.beta = captured("beta", w.type, beta);
    w.operands[A] = matrix("A", w.type, a, transa, w.m, k, lda, READ);
    w.operands[B] = matrix("B", w.type, b, transb, k, w.n, ldb, READ);
    /* Some of the host's kernels would multiply NaN by a zero alpha. */
    if (get_entry(w.type, &w.alpha, 0) == 0)
        w.k = 0;
    return launch_blas(handle, &w);
}

/* Adds a square A that acts from one side. */
static work sided(work w, cublasSideMode_t side, cublasFillMode_t uplo, const void *alpha, const void *a,
                  int lda) {
    REQUIRE(side == CUBLAS_SIDE_LEFT || side == CUBLAS_SIDE_RIGHT, "side is %d", (int)side);
    int order = side == CUBLAS_SIDE_LEFT ? w.m : w.n;
    w.side = side;
    w.uplo = checked_uplo(uplo);
    w.alpha = captured("alpha", w.type, alpha);
    w.operands[A] = matrix("A", w.type, a, CUBLAS_OP_N, order, order, lda, READ);
    return w;
}

static cublasStatus_t triangular(cublasHandle_t handle, work w, cublasOperation_t trans,
                                 cublasDiagType_t diag, const void *b, int ldb) {
    REQUIRE(diag == CUBLAS_DIAG_UNIT || diag == CUBLAS_DIAG_NON_UNIT, "diag is %d", (int)diag);
    w.op_a = checked_op(trans);
    w.diag = diag;
    w.operands[B] = matrix("B", w.type, b, CUBLAS_OP_N, w.m, w.n, ldb, READ);
    w.in_place[B] = b == w.operands[C].address && ldb == w.operands[C].ld;
    return launch_blas(handle, &w);
}

static cublasStatus_t symmetric(cublasHandle_t handle, work w, const void *b, int ldb, const void *beta) {
    w.beta = captured("beta", w.type, beta);
    w.operands[B] = matrix("B", w.type, b, CUBLAS_OP_N, w.m, w.n, ldb, READ);
    return launch_blas(handle, &w);
}

static cublasStatus_t update(cublasHandle_t handle, work w, cublasFillMode_t uplo, cublasOperation_t trans,
                             int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                             const void *beta) {
    bool hermitian = w.run == run_herk || w.run == run_her2k;
    cudaDataType real = real_type(w.type);
    REQUIRE(w.type == real || trans != (hermitian ? CUBLAS_OP_T : CUBLAS_OP_C), "trans must be N or %c",
            hermitian ? 'C' : 'T');
    w.uplo = checked_uplo(uplo);
    w.op_a = checked_op(trans);
    w.k = dimension("k", k);
    w.alpha = captured("alpha", w.run == run_herk ? real : w.type, alpha);
    w.beta = captured("beta", hermitian ? real : w.type, beta);
    w.operands[A] = matrix("A", w.type, a, trans, w.n, k, lda, READ);
    if (w.run == run_syr2k || w.run == run_her2k)
        w.operands[B] = matrix("B", w.type, b, trans, w.n, k, ldb, READ);
    return launch_blas(handle, &w);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_SYMMETRIC(P, name, T, type)                                                                   \
    cublasStatus_t cublas##P##name(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,      \
                                   int m, int n, const T *alpha, const T *a, int lda, const T *b, int ldb,   \
                                   const T *beta, T *c, int ldc) {                                           \
        ENTER();                                                                                             \
        return symmetric(handle, sided(plan(run_##name, type, m, n, c, ldc), side, uplo, alpha, a, lda), b,  \
                         ldb, beta);                                                                         \
    }

#define DEFINE_UPDATES(P, name, T, R, type)                                                                  \
    cublasStatus_t cublas##P##name##k(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, \
                                      int n, int k, const R *alpha, const T *a, int lda, const R *beta,      \
                                      T *c, int ldc) {                                                       \
        ENTER();                                                                                             \
        return update(handle, plan(run_##name##k, type, n, n, c, ldc), uplo, trans, k, alpha, a, lda, NULL,  \
                      0, beta);                                                                              \
    }                                                                                                        \
    cublasStatus_t cublas##P##name##2k(cublasHandle_t handle, cublasFillMode_t uplo,                         \
                                       cublasOperation_t trans, int n, int k, const T *alpha, const T *a,    \
                                       int lda, const T *b, int ldb, const R *beta, T *c, int ldc) {         \
        ENTER();                                                                                             \
        return update(handle, plan(run_##name##2k, type, n, n, c, ldc), uplo, trans, k, alpha, a, lda, b,    \
                      ldb, beta);                                                                            \
    }

#define DEFINE_PRODUCTS(P, T, type)                                                                          \
    cublasStatus_t cublas##P##gemm(cublasHandle_t handle, cublasOperation_t transa,                          \
                                   cublasOperation_t transb, int m, int n, int k, const T *alpha,            \
                                   const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc) { \
        ENTER();                                                                                             \
        return gemm(handle, plan(run_gemm, type, m, n, c, ldc), transa, transb, k, alpha, a, lda, b, ldb,    \
                    beta);                                                                                   \
    }                                                                                                        \
    cublasStatus_t cublas##P##trsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,      \
                                   cublasOperation_t trans, cublasDiagType_t diag, int m, int n,             \
                                   const T *alpha, const T *a, int lda, T *b, int ldb) {                     \
        ENTER();                                                                                             \
        return triangular(handle, sided(plan(run_trsm, type, m, n, b, ldb), side, uplo, alpha, a, lda),      \
                          trans, diag, b, ldb);                                                              \
    }                                                                                                        \
    cublasStatus_t cublas##P##trmm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,      \
                                   cublasOperation_t trans, cublasDiagType_t diag, int m, int n,             \
                                   const T *alpha, const T *a, int lda, const T *b, int ldb, T *c,           \
                                   int ldc) {                                                                \
        ENTER();                                                                                             \
        return triangular(handle, sided(plan(run_trmm, type, m, n, c, ldc), side, uplo, alpha, a, lda),      \
                          trans, diag, b, ldb);                                                              \
    }                                                                                                        \
    DEFINE_SYMMETRIC(P, symm, T, type)                                                                       \
    DEFINE_UPDATES(P, syr, T, T, type)
/* NOLINTEND(bugprone-macro-parentheses) */

ALL_TYPES(DEFINE_PRODUCTS)
DEFINE_SYMMETRIC(C, hemm, cuComplex, CUDA_C_32F)
DEFINE_SYMMETRIC(Z, hemm, cuDoubleComplex, CUDA_C_64F)
DEFINE_UPDATES(C, her, cuComplex, float, CUDA_C_32F)
DEFINE_UPDATES(Z, her, cuDoubleComplex, double, CUDA_C_64F)
