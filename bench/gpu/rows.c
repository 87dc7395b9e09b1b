/* Matrices that live on the GPU, beside cuBLAS and cuSOLVER called directly. The peer needs a single rank,
 * and gets its workspace before the clock starts. */
#include "bench.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <math.h>
#include <stdlib.h>

enum { BY_PANELS = 1 << 8, FROM_HOST = 1 << 9, FLAGS = BY_PANELS | FROM_HOST };
enum { EIGH = 100, SVD };

/* The peer's. */
static struct {
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t parameters;
    void *work, *host_work, *list, *info;
    size_t bytes[2];
} cuda;

static void insist(int status) {
    if (status != 0) {
        fprintf(stderr, "dla-bench: the peer has the status %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static int leading(const dla_matrix *a) {
    dla_local local = {0};
    must(dla_matrix_local(a, &local));
    return (int)local.ld;
}

#define ARRAY(a) local_data(a), leading(a)
#define TYPED_ARRAY(a) CUDA_R_64F, ARRAY(a)

/* Without `runs` it only asks for the workspace. */
#define SOLVE(runs, routine, ...)                                                                            \
    insist((int)((runs) ? routine(cuda.solver, cuda.parameters, __VA_ARGS__, CUDA_R_64F, WORKSPACE)          \
                        : routine##_bufferSize(cuda.solver, cuda.parameters, __VA_ARGS__, CUDA_R_64F,        \
                                               cuda.bytes, cuda.bytes + 1)))
#define WORKSPACE cuda.work, cuda.bytes[0], cuda.host_work, cuda.bytes[1], cuda.info

static int kind_of(const trial *t) {
    return t->row->variant & ~FLAGS;
}

static void call_solver(trial *t, bool runs) {
    int64_t n = t->n;
    if (kind_of(t) == DLA_LU && runs)
        insist((int)cusolverDnXgetrf(cuda.solver, cuda.parameters, n, n, TYPED_ARRAY(t->a), cuda.list,
                                     CUDA_R_64F, WORKSPACE));
    else if (kind_of(t) == DLA_LU)
        insist((int)cusolverDnXgetrf_bufferSize(cuda.solver, cuda.parameters, n, n, TYPED_ARRAY(t->a),
                                                CUDA_R_64F, cuda.bytes, cuda.bytes + 1));
    else if (kind_of(t) == DLA_CHOLESKY)
        SOLVE(runs, cusolverDnXpotrf, CUBLAS_FILL_MODE_LOWER, n, TYPED_ARRAY(t->a));
    else if (kind_of(t) == DLA_QR)
        SOLVE(runs, cusolverDnXgeqrf, n, n, TYPED_ARRAY(t->a), CUDA_R_64F, cuda.list);
    else if (kind_of(t) == EIGH)
        SOLVE(runs, cusolverDnXsyevd, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n, TYPED_ARRAY(t->a),
              CUDA_R_64F, cuda.list);
    else if (kind_of(t) == SVD)
        SOLVE(runs, cusolverDnXgesvd, 'A', 'A', n, n, TYPED_ARRAY(t->a), CUDA_R_64F, cuda.list,
              TYPED_ARRAY(t->b), TYPED_ARRAY(t->c));
}

static void prepare_peer(trial *t) {
    if (!cuda.blas) {
        insist((int)cublasCreate(&cuda.blas));
        insist((int)cusolverDnCreate(&cuda.solver));
        insist((int)cusolverDnCreateParams(&cuda.parameters));
        insist((int)cudaMalloc(&cuda.info, sizeof(int)));
    }
    cuda.bytes[0] = cuda.bytes[1] = 0;
    insist((int)cudaMalloc(&cuda.list, (size_t)t->n * sizeof(double)));
    call_solver(t, false);
    insist((int)cudaMalloc(&cuda.work, cuda.bytes[0] + 1));
    cuda.host_work = trial_memory(t, (int64_t)cuda.bytes[1], 1);
}

/* Returns a copy of its list. */
static void *finish_peer(trial *t) {
    void *list = trial_memory(t, t->n, sizeof(double));
    insist((int)cudaMemcpy(list, cuda.list, (size_t)t->n * sizeof(double), cudaMemcpyDeviceToHost));
    insist((int)cudaFree(cuda.list));
    insist((int)cudaFree(cuda.work));
    return list;
}

/* Only the lower triangle of a symmetric one counts. */
static dla_matrix *operand(trial *t, uint64_t seed) {
    dla_matrix *a = trial_matrix(t, t->n, t->n, seed);
    if (kind_of(t) == DLA_CHOLESKY)
        must(dla_shift_diagonal(2 * sqrt((double)t->n), a));
    return a;
}

static void prepare(trial *t) {
    int device = -1;
    must(dla_grid_device(t->grid, &device));
    insist(device < 0 || (t->is_peer && dla_grid_size(t->grid) > 1));
    t->layout.memory = t->row->variant & FROM_HOST && !t->is_peer ? DLA_MEMORY_HOST : DLA_MEMORY_DEVICE;
    t->a = operand(t, 1);
    t->b = kind_of(t) == 0 || kind_of(t) >= EIGH ? operand(t, 2) : NULL;
    t->c = kind_of(t) == 0 || kind_of(t) == SVD ? operand(t, 0) : NULL;
    t->work = trial_memory(t, t->n, sizeof(double));
    if (t->is_peer)
        prepare_peer(t);
}

static int listen(void *context, const char *task, double fraction) {
    (void)context, (void)task, (void)fraction;
    return 0;
}

/* A progress callback has one rank run the distributed algorithm. */
static void run(trial *t) {
    dla_set_progress(t->row->variant & BY_PANELS ? listen : NULL, NULL);
    must(kind_of(t) == 0      ? dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->a, t->b, 0, t->c)
         : kind_of(t) == EIGH ? dla_eigh(t->a, t->work, t->b, NULL, NULL)
         : kind_of(t) == SVD  ? dla_svd(t->a, t->work, t->b, t->c)
                              : dla_factor(t->a, (dla_method)kind_of(t), NULL, &t->factors));
    dla_set_progress(NULL, NULL);
}

static void run_peer(trial *t) {
    int n = (int)t->n;
    if (kind_of(t) == 0)
        insist((int)cublasDgemm(cuda.blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(double){1}, ARRAY(t->a),
                                ARRAY(t->b), &(double){0}, ARRAY(t->c)));
    call_solver(t, true);
    insist((int)cudaDeviceSynchronize());
}

static dla_matrix *column(trial *t, uint64_t seed) {
    return trial_matrix(t, t->n, 1, seed);
}

static dla_matrix *times(trial *t, dla_op op, const dla_matrix *a, const dla_matrix *x) {
    dla_matrix *y = column(t, 0);
    must(dla_gemm(op, DLA_NO_TRANS, 1, a, x, 0, y));
    return y;
}

/* The first operand as it was, times x. */
static dla_matrix *original_times(trial *t, const dla_matrix *x) {
    dla_matrix *a = operand(t, 1), *y = column(t, 0);
    must(kind_of(t) == DLA_CHOLESKY || kind_of(t) == EIGH
             ? dla_symm(DLA_LEFT, DLA_LOWER, 1, a, x, 0, y)
             : dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, x, 0, y));
    return y;
}

/* The entries are about 1, so a matrix's norm is about n. */
static double distance(trial *t, const dla_matrix *x, const dla_matrix *got, dla_matrix *expected) {
    must(dla_add(DLA_NO_TRANS, -1, got, 1, expected));
    return norm_of(expected) / (norm_of(x) * (double)t->n * (double)t->n * epsilon_of(DLA_F64));
}

static void adopt_factors(trial *t, const void *list) {
    int *pivots = trial_memory(t, t->n, sizeof *pivots);
    for (int64_t i = 0; i < t->n && kind_of(t) == DLA_LU; i++)
        pivots[i] = (int)((const int64_t *)list)[i];
    must(dla_factors_wrap(t->a, (dla_method)kind_of(t), NULL, DLA_AS_LAPACK, pivots, list, -1, &t->factors));
}

static double check(trial *t) {
    const double *list = t->is_peer ? finish_peer(t) : t->work;
    dla_matrix *x = column(t, 3), *y = column(t, 3);
    if (kind_of(t) == 0)
        return distance(t, x, times(t, DLA_NO_TRANS, t->c, x),
                        original_times(t, times(t, DLA_NO_TRANS, t->b, x)));
    if (kind_of(t) >= EIGH) {
        const dla_matrix *left = t->is_peer && kind_of(t) == EIGH ? t->a : t->b;
        dla_matrix *inner =
            kind_of(t) == EIGH ? times(t, DLA_TRANS, left, x) : times(t, DLA_NO_TRANS, t->c, x);
        must(dla_matrix_scatter(y, DLA_ALL_RANKS, list, t->n));
        must(dla_multiply_entries(y, inner));
        return distance(t, x, times(t, DLA_NO_TRANS, left, inner), original_times(t, x));
    }
    if (t->is_peer)
        adopt_factors(t, list);
    must(dla_solve(t->factors, DLA_NO_TRANS, y, x));
    return distance(t, x, y, original_times(t, x));
}

static double flops(const trial *t) {
    double thirds = kind_of(t) == 0 ? 6 : kind_of(t) == DLA_LU ? 2 : kind_of(t) == DLA_QR ? 4 : 1;
    return kind_of(t) >= EIGH ? 0 : thirds * pow((double)t->n, 3) / 3;
}

#define ROW(name, peer, order, kind)                                                                         \
    {                                                                                                        \
        name, peer, DLA_F64, .n = (order), .variant = (kind), .peer_has_no_layout = true, .is_on_gpu = true, \
                             .flops = flops, .prepare = prepare, .run = run, .run_peer = run_peer,           \
                             .residual = check                                                               \
    }

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        ROW("gpu-gemm", "cublasDgemm", 30000, 0),
        ROW("gpu-lu", "cusolverDnXgetrf", 30000, DLA_LU),
        ROW("gpu-cholesky", "cusolverDnXpotrf", 30000, DLA_CHOLESKY),
        ROW("gpu-qr", "cusolverDnXgeqrf", 30000, DLA_QR),
        ROW("gpu-eigh", "cusolverDnXsyevd", 10000, EIGH),
        ROW("gpu-svd", "cusolverDnXgesvd", 4000, SVD),
        ROW("gpu-lu-from-host", "cusolverDnXgetrf", 30000, DLA_LU | FROM_HOST),
        ROW("gpu-lu-panels", "cusolverDnXgetrf", 30000, DLA_LU | BY_PANELS),
        ROW("gpu-cholesky-panels", "cusolverDnXpotrf", 30000, DLA_CHOLESKY | BY_PANELS)};
    register_rows(rows, sizeof rows / sizeof *rows);
}
