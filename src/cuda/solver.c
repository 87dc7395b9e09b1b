/* cuSOLVER's generic routines, whose sizes and pivots have 64 bits. */
#include "cuda/queue.h"

static cudaDataType data_type(dla_type type) {
    static const cudaDataType types[] = {
        [DLA_F32] = CUDA_R_32F, [DLA_F64] = CUDA_R_64F, [DLA_C64] = CUDA_C_32F, [DLA_C128] = CUDA_C_64F};
    return types[type];
}

#define MATRIX(b) type, (b).data, max64(1, (b).ld)

/* Measures or runs a routine. Both take the same arguments first. */
#define SOLVE(routine, ...)                                                                                  \
    (sizes                                                                                                   \
         ? CUSOLVER(q, routine##_bufferSize, q->solver, q->parameters, __VA_ARGS__, type, sizes, sizes + 1)  \
         : CUSOLVER(q, routine, q->solver, q->parameters, __VA_ARGS__, type, WORKSPACE(job)))

#define WORKSPACE(job)                                                                                       \
    (job)->work.data, (size_t)(job)->work.rows, (job)->host_work.data, (size_t)(job)->host_work.rows,        \
        (job)->info

static cublasOperation_t operation(dla_op op, dla_type type) {
    return op == DLA_NO_TRANS                              ? CUBLAS_OP_N
           : op == DLA_CONJ_TRANS && type_is_complex(type) ? CUBLAS_OP_C
                                                           : CUBLAS_OP_T;
}

/* V^H is square. Where U and V^H are not wanted, their leading dimensions are still checked. */
static void decompose(device_queue *q, const solver_job *job, size_t *sizes) {
    block a = job->a, u = job->b, vh = job->vh;
    cudaDataType type = data_type(a.type);
    signed char left = (signed char)(!job->vectors ? 'N' : u.cols == a.rows ? 'A' : 'S');
    u.ld = max64(u.ld, a.rows);
    vh.ld = max64(vh.ld, a.cols);
    SOLVE(cusolverDnXgesvd, left, job->vectors ? 'A' : 'N', a.rows, a.cols, MATRIX(a),
          data_type(real_type_of(a.type)), job->list, MATRIX(u), MATRIX(vh));
}

static void measure_or_solve(device_queue *q, const solver_job *job, size_t *sizes) {
    block a = job->a;
    cudaDataType type = data_type(a.type);
    switch (job->routine) {
    case SOLVER_GETRF:
        if (sizes)
            CUSOLVER(q, cusolverDnXgetrf_bufferSize, q->solver, q->parameters, a.rows, a.cols, MATRIX(a),
                     type, sizes, sizes + 1);
        else
            CUSOLVER(q, cusolverDnXgetrf, q->solver, q->parameters, a.rows, a.cols, MATRIX(a), job->list,
                     type, WORKSPACE(job));
        break;
    case SOLVER_GETRS:
        if (!sizes)
            CUSOLVER(q, cusolverDnXgetrs, q->solver, q->parameters, operation(job->op, a.type), a.rows,
                     job->b.cols, MATRIX(a), job->list, MATRIX(job->b), job->info);
        break;
    case SOLVER_POTRF:
        SOLVE(cusolverDnXpotrf, fill_mode(job->lower), a.rows, MATRIX(a));
        break;
    case SOLVER_GEQRF:
        SOLVE(cusolverDnXgeqrf, a.rows, a.cols, MATRIX(a), type, job->list);
        break;
    case SOLVER_HEEVD:
        SOLVE(cusolverDnXsyevd, job->vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
              fill_mode(job->lower), a.rows, MATRIX(a), data_type(real_type_of(a.type)), job->list);
        break;
    case SOLVER_GESVD:
        decompose(q, job, sizes);
        break;
    }
}

/* A size that cuSOLVER refuses is no error of the device. Its older gesvd has given wrong results without an
 * error once 6 n^2 passed 32 bits. */
bool dlai_cuda_measure(device_queue *q, const solver_job *job, int64_t bytes[2]) {
    size_t sizes[2] = {0, 0};
    bool was_sound = !q->error[0];
    measure_or_solve(q, job, sizes);
    double order = (double)job->a.cols, entries = order * fmax((double)job->a.rows, 6 * order);
    bool is_taken = !q->error[0] && (job->routine != SOLVER_GESVD || entries <= INT32_MAX);
    for (int i = 0; i < 2; i++)
        bytes[i] = is_taken ? (int64_t)sizes[i] : 0;
    if (was_sound)
        q->error[0] = 0;
    return is_taken;
}

void dlai_cuda_solve(device_queue *q, const solver_job *job) {
    measure_or_solve(q, job, NULL);
}
