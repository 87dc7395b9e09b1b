/* Devices, memory, streams and copies, on the CUDA runtime. */
#include "cuda/queue.h"

#include <stdio.h>
#include <stdlib.h>

void dlai_cuda_note(device_queue *q, const char *routine, cudaError_t status) {
    if (status != cudaSuccess)
        snprintf(q->error, sizeof q->error, "%s: %s", routine, cudaGetErrorString(status));
}

void dlai_cublas_note(device_queue *q, const char *routine, cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        snprintf(q->error, sizeof q->error, "%s: %s", routine, cublasGetStatusString(status));
}

void dlai_cusolver_note(device_queue *q, const char *routine, cusolverStatus_t status) {
    if (status != CUSOLVER_STATUS_SUCCESS)
        snprintf(q->error, sizeof q->error, "%s: cuSOLVER's status %d", routine, (int)status);
}

/* The runtime also keeps the error, where the program's own checks would find it. */
static const char *cause_of(cudaError_t status) {
    if (status == cudaSuccess)
        return NULL;
    cudaGetLastError();
    return cudaGetErrorString(status);
}

static const char *count(int *devices) {
    cudaError_t status = cudaGetDeviceCount(devices);
    return cause_of(status == cudaSuccess && *devices < 1 ? cudaErrorNoDevice : status);
}

static const char *select_device(int device) {
    return cause_of(cudaSetDevice(device));
}

/* Managed memory serves as either side's. */
static int holder_of(const void *address, bool wanted_on_device) {
    struct cudaPointerAttributes found;
    if (cause_of(cudaPointerGetAttributes(&found, address)))
        return -1;
    return found.type == cudaMemoryTypeDevice || (found.type == cudaMemoryTypeManaged && wanted_on_device)
               ? found.device
               : -1;
}

static void release(void *memory, bool pinned) {
    if (memory)
        cause_of((pinned ? cudaFreeHost : cudaFree)(memory));
}

/* cuBLAS and cuSOLVER load their kernels as they first need them, and would fail in mid-call on a full
 * device. */
static void *allocate(int64_t bytes, bool pinned) {
    enum { HEADROOM = 512 << 20 };
    size_t left = 0, total;
    void *memory = NULL;
    if (!pinned && (cause_of(cudaMemGetInfo(&left, &total)) || left < (size_t)bytes + HEADROOM))
        return NULL;
    return cause_of((pinned ? cudaMallocHost : cudaMalloc)(&memory, (size_t)bytes)) ? NULL : memory;
}

/* The streams do not wait for the program's default stream. */
static device_queue *open_queue(void) {
    device_queue *q = calloc(1, sizeof *q);
    if (!q)
        return NULL;
    for (int i = 0; i < LANES; i++)
        CUDA(q, cudaStreamCreateWithFlags, &q->streams[i], cudaStreamNonBlocking);
    for (int i = 0; i < QUEUE_EVENTS; i++)
        CUDA(q, cudaEventCreateWithFlags, &q->events[i], cudaEventDisableTiming);
    CUBLAS(q, cublasCreate, &q->blas);
    CUBLAS(q, cublasSetStream, q->blas, q->streams[COMPUTING]);
    CUSOLVER(q, cusolverDnCreate, &q->solver);
    CUSOLVER(q, cusolverDnSetStream, q->solver, q->streams[COMPUTING]);
    CUSOLVER(q, cusolverDnCreateParams, &q->parameters);
    return q;
}

static void finish_streams(device_queue *q) {
    for (int i = 0; i < LANES; i++)
        if (q->streams[i])
            cause_of(cudaStreamSynchronize(q->streams[i]));
}

static void close_queue(device_queue *q) {
    finish_streams(q);
    if (q->parameters)
        cusolverDnDestroyParams(q->parameters);
    if (q->solver)
        cusolverDnDestroy(q->solver);
    if (q->blas)
        cublasDestroy(q->blas);
    for (int i = 0; i < QUEUE_EVENTS && q->events[i]; i++)
        cudaEventDestroy(q->events[i]);
    for (int i = 0; i < LANES && q->streams[i]; i++)
        cudaStreamDestroy(q->streams[i]);
    cudaGetLastError();
    free(q);
}

static const char *error_of(const device_queue *q) {
    return q->error[0] ? q->error : NULL;
}

static void record(device_queue *q, lane l, int event) {
    CUDA(q, cudaEventRecord, q->events[event], q->streams[l]);
}

static void follow(device_queue *q, lane l, int event) {
    CUDA(q, cudaStreamWaitEvent, q->streams[l], q->events[event], 0);
}

/* After an error, earlier work may still be using memory that is about to be freed. */
static void await_event(device_queue *q, int event) {
    CUDA(q, cudaEventSynchronize, q->events[event]);
    if (q->error[0])
        finish_streams(q);
}

static void drain(device_queue *q) {
    UNLESS_FAILED(q, dlai_cuda_note(q, "cudaDeviceSynchronize", cudaDeviceSynchronize()));
}

/* A pitch is limited to 2^31 - 1 bytes. */
static bool goes_by_columns(block bytes) {
    return bytes.cols == 1 || bytes.ld > INT32_MAX;
}

static void copy(device_queue *q, lane l, block from, block to) {
    from = block_as_bytes(from);
    to = block_as_bytes(to);
    if (!goes_by_columns(from) && !goes_by_columns(to))
        CUDA(q, cudaMemcpy2DAsync, to.data, (size_t)to.ld, from.data, (size_t)from.ld, (size_t)to.rows,
             (size_t)to.cols, cudaMemcpyDefault, q->streams[l]);
    else
        for (int64_t j = 0; j < to.cols; j++)
            CUDA(q, cudaMemcpyAsync, block_at(to, 0, j), block_at(from, 0, j), (size_t)to.rows,
                 cudaMemcpyDefault, q->streams[l]);
}

static void zero(device_queue *q, block b) {
    b = block_as_bytes(b);
    if (!goes_by_columns(b))
        CUDA(q, cudaMemset2DAsync, b.data, (size_t)b.ld, 0, (size_t)b.rows, (size_t)b.cols,
             q->streams[COMPUTING]);
    else
        for (int64_t j = 0; j < b.cols; j++)
            CUDA(q, cudaMemsetAsync, block_at(b, 0, j), 0, (size_t)b.rows, q->streams[COMPUTING]);
}

__attribute__((visibility("default"))) const device_driver dlai_driver = {
    .version = DLA_VERSION_TEXT,
    .count = count,
    .select = select_device,
    .holder_of = holder_of,
    .allocate = allocate,
    .release = release,
    .open = open_queue,
    .close = close_queue,
    .error = error_of,
    .record = record,
    .follow = follow,
    .await = await_event,
    .drain = drain,
    .copy = copy,
    .zero = zero,
    .add = dlai_cuda_add,
    .copy_row = dlai_cuda_copy_row,
    .swap_rows = dlai_cuda_swap_rows,
    .copy_triangle = dlai_cuda_copy_triangle,
    .sum_sizes = dlai_cuda_sum_sizes,
    .gemm = dlai_cuda_gemm,
    .triangular = dlai_cuda_triangular,
    .symm = dlai_cuda_symm,
    .rank_update = dlai_cuda_rank_update,
    .measure = dlai_cuda_measure,
    .solve = dlai_cuda_solve,
};
