/* cuBLAS's entrywise work: sums, copies, swaps and packing. */
#include "stand_in_internal.h"

#include <math.h>

static void *entry_at(const work *w, int slot, int64_t index) {
    return (char *)BYTES(slot) + (size_t)index * size_of(w->type);
}

/* The schoolbook product, as on a device: a complex factor of one turns an infinity's other part into NaN. */
static double complex term(const work *w, double complex factor, int slot, cublasOperation_t op, int64_t i,
                           int64_t j) {
    int64_t ld = w->operands[slot].ld;
    double complex x = get_entry(w->type, BYTES(slot), op == CUBLAS_OP_N ? i + j * ld : j + i * ld);
    double re = creal(x), im = op == CUBLAS_OP_C ? -cimag(x) : cimag(x);
    return __builtin_complex(creal(factor) * re - cimag(factor) * im,
                             creal(factor) * im + cimag(factor) * re);
}

static void run_geam(const work *w) {
    double complex alpha = get_entry(w->type, &w->alpha, 0), beta = get_entry(w->type, &w->beta, 0);
    for (int64_t j = 0; j < w->n; j++)
        for (int64_t i = 0; i < w->m; i++) {
            double complex sum = alpha == 0 ? 0 : term(w, alpha, A, w->op_a, i, j);
            if (beta != 0)
                sum += term(w, beta, B, w->op_b, i, j);
            set_entry(w->type, BYTES(C), i + j * w->operands[C].ld, sum);
        }
}

/* A zero factor excuses the matrix, but not its leading dimension or the rules for working in place. */
static void add_term(work *w, int slot, const scalar *factor, cublasOperation_t op, const void *x, int ld) {
    operand o = matrix(slot == A ? "A" : "B", w->type, x, op, w->m, w->n, ld, READ);
    w->in_place[slot] = x && x == w->operands[C].address;
    REQUIRE(!w->in_place[slot] || (op == CUBLAS_OP_N && ld == w->operands[C].ld),
            "%s is C, but is transposed or has another leading dimension", o.name);
    if (get_entry(w->type, factor, 0) != 0)
        w->operands[slot] = o;
}

static cublasStatus_t geam(cublasHandle_t handle, cudaDataType type, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, const void *alpha, const void *a, int lda,
                           const void *beta, const void *b, int ldb, void *c, int ldc) {
    work w = {.run = run_geam,
              .type = type,
              .m = dimension("m", m),
              .n = dimension("n", n),
              .op_a = checked_op(transa),
              .op_b = checked_op(transb),
              .alpha = captured("alpha", type, alpha),
              .beta = captured("beta", type, beta)};
    w.operands[C] = matrix("C", type, c, CUBLAS_OP_N, m, n, ldc, WRITTEN);
    add_term(&w, A, &w.alpha, transa, a, lda);
    add_term(&w, B, &w.beta, transb, b, ldb);
    return launch_blas(handle, &w);
}

static operand vector(const char *name, cudaDataType type, const void *x, int n, int inc, bool written) {
    REQUIRE(inc != 0 && inc != INT32_MIN, "the increment of %s is %d", name, inc);
    operand o = matrix(name, type, x, CUBLAS_OP_N, 1, dimension("n", n), abs(inc), written);
    o.ld = inc;
    return o;
}

/* A negative increment starts at the far end. */
static void *element(const work *w, int slot, int64_t i) {
    int64_t inc = w->operands[slot].ld;
    return entry_at(w, slot, (inc > 0 ? i : i + 1 - w->n) * inc);
}

/* A copy, or a swap if x is written too. */
static void run_transfer(const work *w) {
    size_t size = size_of(w->type);
    for (int64_t i = 0; i < w->n; i++) {
        scalar old;
        void *x = element(w, A, i), *y = element(w, B, i);
        memcpy(&old, y, size);
        memcpy(y, x, size);
        if (w->operands[A].written)
            memcpy(x, &old, size);
    }
}

static cublasStatus_t transfer(cublasHandle_t handle, cudaDataType type, int n, const void *x, int incx,
                               void *y, int incy, bool x_written) {
    work w = {.run = run_transfer,
              .type = type,
              .n = n,
              .operands = {vector("x", type, x, n, incx, x_written), vector("y", type, y, n, incy, WRITTEN)}};
    return launch_blas(handle, &w);
}

static void run_packing(const work *w) {
    bool lower = w->uplo == CUBLAS_FILL_MODE_LOWER, unpack = w->operands[A].written;
    for (int64_t j = 0, at = 0; j < w->n; j++) {
        int64_t length = lower ? w->n - j : j + 1;
        void *full = entry_at(w, A, (lower ? j : 0) + j * w->operands[A].ld), *packed = entry_at(w, B, at);
        memcpy(unpack ? full : packed, unpack ? packed : full, (size_t)length * size_of(w->type));
        at += length;
    }
}

static cublasStatus_t packing(cublasHandle_t handle, cudaDataType type, cublasFillMode_t uplo, int n,
                              const void *a, int lda, const void *ap, bool a_written) {
    work w = {.run = run_packing, .type = type, .uplo = checked_uplo(uplo), .n = dimension("n", n)};
    w.operands[A] = matrix("A", type, a, CUBLAS_OP_N, n, n, lda, a_written);
    w.operands[B] = array("AP", ap, (size_t)n * ((size_t)n + 1) / 2, size_of(type), !a_written);
    return launch_blas(handle, &w);
}

static void run_asum(const work *w) {
    double sum = 0;
    for (int64_t i = 0; i < w->n; i++)
        sum += fabs(creal(get_entry(w->type, element(w, A, i), 0)));
    set_entry(w->type, BYTES(B), 0, sum);
}

static cublasStatus_t asum(cublasHandle_t handle, cudaDataType type, int n, const void *x, int incx,
                           void *result) {
    /* cuBLAS would answer zero, which no caller wants. */
    REQUIRE(incx > 0, "the increment of x is %d", incx);
    work w = {.run = run_asum,
              .type = type,
              .n = n,
              .operands = {vector("x", type, x, n, incx, READ),
                           array("result", result, 1, size_of(type), WRITTEN)}};
    w.operands[B].where = HOST;
    launch_blas(handle, &w);
    state.counts.waits++;
    finish_stream(find(BLAS_HANDLE, handle)->stream);
    return state.failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_MOVES(P, T, type)                                                                             \
    cublasStatus_t cublas##P##geam(cublasHandle_t handle, cublasOperation_t transa,                          \
                                   cublasOperation_t transb, int m, int n, const T *alpha, const T *a,       \
                                   int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {             \
        ENTER();                                                                                             \
        return geam(handle, type, transa, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc);                \
    }                                                                                                        \
    cublasStatus_t cublas##P##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y, int incy) {     \
        ENTER();                                                                                             \
        return transfer(handle, type, n, x, incx, y, incy, READ);                                            \
    }                                                                                                        \
    cublasStatus_t cublas##P##swap(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy) {           \
        ENTER();                                                                                             \
        return transfer(handle, type, n, x, incx, y, incy, WRITTEN);                                         \
    }                                                                                                        \
    cublasStatus_t cublas##P##trttp(cublasHandle_t handle, cublasFillMode_t uplo, int n, const T *a,         \
                                    int lda, T *ap) {                                                        \
        ENTER();                                                                                             \
        return packing(handle, type, uplo, n, a, lda, ap, READ);                                             \
    }                                                                                                        \
    cublasStatus_t cublas##P##tpttr(cublasHandle_t handle, cublasFillMode_t uplo, int n, const T *ap, T *a,  \
                                    int lda) {                                                               \
        ENTER();                                                                                             \
        return packing(handle, type, uplo, n, a, lda, ap, WRITTEN);                                          \
    }

#define DEFINE_ASUM(P, T, type)                                                                              \
    cublasStatus_t cublas##P##asum(cublasHandle_t handle, int n, const T *x, int incx, T *result) {          \
        ENTER();                                                                                             \
        return asum(handle, type, n, x, incx, result);                                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ALL_TYPES(DEFINE_MOVES)
REAL_TYPES(DEFINE_ASUM)
