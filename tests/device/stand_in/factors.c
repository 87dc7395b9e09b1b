/* cuSOLVER's computations. LAPACKE's _work functions are used because the others refuse NaN. */
#include "stand_in_internal.h"

#include <lapacke.h>
#include <math.h>

#define UPLO (w->uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U')

#define GETRF(p) LAPACKE_##p##getrf_work(LAPACK_COL_MAJOR, w->m, w->n, MATRIX(A), pivots)
#define GETRS(p)                                                                                             \
    LAPACKE_##p##getrs_work(LAPACK_COL_MAJOR, "NTC"[w->op_a], w -> n, w -> k, MATRIX(A), pivots, MATRIX(B))
#define POTRF(p) LAPACKE_##p##potrf_work(LAPACK_COL_MAJOR, UPLO, w->n, MATRIX(A))
#define GEQRF(p)                                                                                             \
    LAPACKE_##p##geqrf_work(LAPACK_COL_MAJOR, w->m, w->n, MATRIX(A), BYTES(VALUES), space, length)
#define EIGEN(f, ...)                                                                                        \
    f(LAPACK_COL_MAJOR, w->job, UPLO, w->n, MATRIX(A), BYTES(VALUES), __VA_ARGS__, integers, length)
#define SYEVD(p) EIGEN(LAPACKE_##p##syevd_work, space, length)
#define HEEVD(p) EIGEN(LAPACKE_##p##heevd_work, space, length, reals, length)
#define SVD(f, ...)                                                                                          \
    f(LAPACK_COL_MAJOR, w->job, w->job_vt, w->m, w->n, MATRIX(A), BYTES(VALUES), MATRIX(B), MATRIX(C),       \
      __VA_ARGS__)
#define REAL_SVD(p) SVD(LAPACKE_##p##gesvd_work, space, length)
#define COMPLEX_SVD(p) SVD(LAPACKE_##p##gesvd_work, space, length, reals)

static void poison(const work *w, int slot) {
    fill_operand(&w->operands[slot], 0xFF);
}

static void conclude(const work *w, lapack_int info) {
    REQUIRE(info >= 0, "LAPACK refuses argument %d", (int)-info);
    *(int *)BYTES(INFO) = (int)info;
    poison(w, DEVICE_SPACE);
    poison(w, HOST_SPACE);
}

static lapack_int eliminate_without_pivots(const work *w) {
    int64_t ld = w->operands[A].ld;
    void *a = BYTES(A);
    for (int64_t k = 0; k < w->m && k < w->n; k++) {
        double complex pivot = get_entry(w->type, a, k + k * ld);
        if (pivot == 0)
            return (lapack_int)k + 1;
        for (int64_t i = k + 1; i < w->m; i++) {
            double complex factor = get_entry(w->type, a, i + k * ld) / pivot;
            set_entry(w->type, a, i + k * ld, factor);
            for (int64_t j = k + 1; j < w->n; j++)
                set_entry(w->type, a, i + j * ld,
                          get_entry(w->type, a, i + j * ld) - factor * get_entry(w->type, a, k + j * ld));
        }
    }
    return 0;
}

void run_getrf(const work *w) {
    int64_t *wide = BYTES(VALUES);
    lapack_int *pivots = zeroed((size_t)w->n, sizeof *pivots);
    conclude(w, wide ? BY_TYPE(w->type, GETRF, GETRF) : eliminate_without_pivots(w));
    for (int i = 0; wide && i < w->m && i < w->n; i++)
        wide[i] = pivots[i];
    free(pivots);
}

void run_getrs(const work *w) {
    const int64_t *wide = BYTES(VALUES);
    lapack_int *pivots = zeroed((size_t)w->n, sizeof *pivots);
    for (int i = 0; i < w->n; i++) {
        REQUIRE(wide[i] >= 1 && wide[i] <= w->n, "ipiv[%d] is %lld", i, (long long)wide[i]);
        pivots[i] = (lapack_int)wide[i];
    }
    conclude(w, BY_TYPE(w->type, GETRS, GETRS));
    free(pivots);
}

void run_potrf(const work *w) {
    conclude(w, BY_TYPE(w->type, POTRF, POTRF));
}

/* Nothing is promised for entries that are not finite, or whose `power` leaves the range. They get the least
 * helpful answer: NaN, and no complaint. */
static bool spoiled(const work *w, bool triangle, int power) {
    bool sound = true, lower = triangle && UPLO == 'L', upper = triangle && !lower;
    double limit = ldexp(1, (w->type == CUDA_R_32F || w->type == CUDA_C_32F ? 126 : 1022) / power),
           largest = 0;
    for (int64_t j = 0; j < w->n; j++)
        for (int64_t i = lower ? j : 0; i < (upper ? j + 1 : w->m); i++) {
            double complex x = get_entry(w->type, BYTES(A), i + j * w->operands[A].ld);
            double size = fabs(creal(x)) + (triangle && i == j ? 0 : fabs(cimag(x)));
            sound = sound && size < limit;
            largest = fmax(largest, size);
        }
    if (sound && (largest == 0 || largest > 1 / limit))
        return false;
    for (int slot = A; slot <= VALUES; slot++)
        poison(w, slot);
    conclude(w, 0);
    return true;
}

void run_geqrf(const work *w) {
    if (spoiled(w, false, 2))
        return;
    int length = dimension("LAPACK's workspace", 64 * (int64_t)w->n + 1);
    void *space = zeroed((size_t)length, size_of(w->type));
    conclude(w, BY_TYPE(w->type, GEQRF, GEQRF));
    free(space);
}

void run_syevd(const work *w) {
    if (spoiled(w, true, 4))
        return;
    int64_t n = w->n;
    int length = dimension("LAPACK's workspace", 3 + 64 * n + (w->job == 'V' ? 2 * n * n : 0));
    void *space = zeroed((size_t)length, size_of(w->type)), *reals = zeroed((size_t)length, sizeof(double));
    lapack_int *integers = zeroed((size_t)length, sizeof *integers);
    conclude(w, BY_TYPE(w->type, SYEVD, HEEVD));
    /* cuSOLVER spares neither triangle. */
    if (w->job == 'N')
        poison(w, A);
    free(space);
    free(reals);
    free(integers);
}

void run_gesvd(const work *w) {
    if (spoiled(w, false, 4))
        return;
    int length = dimension("LAPACK's workspace", 1 + 64 * ((int64_t)w->m + w->n) + (int64_t)w->n * w->n);
    void *space = zeroed(2 * (size_t)length, size_of(w->type)),
         *reals = zeroed(5 * (size_t)w->n, sizeof(double));
    conclude(w, BY_TYPE(w->type, REAL_SVD, COMPLEX_SVD));
    if (w->job != 'O' && w->job_vt != 'O')
        poison(w, A);
    free(space);
    free(reals);
}
