/* The driver for NVIDIA's GPUs, which is all of libdla_cuda. */
#pragma once

#include "core/device/driver.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

/* cuBLAS and cuSOLVER work in the computing lane's stream, and take their scalars from the host. */
struct device_queue {
    cudaStream_t streams[LANES];
    cudaEvent_t events[QUEUE_EVENTS];
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t parameters;
    char error[160];
};

void dlai_cuda_note(device_queue *q, const char *routine, cudaError_t status);
void dlai_cublas_note(device_queue *q, const char *routine, cublasStatus_t status);
void dlai_cusolver_note(device_queue *q, const char *routine, cusolverStatus_t status);

/* These call a routine unless the queue has had an error, and keep its own. */
#define UNLESS_FAILED(q, action) ((q)->error[0] ? (void)0 : (action))
#define CUDA(q, routine, ...) UNLESS_FAILED(q, dlai_cuda_note(q, #routine, routine(__VA_ARGS__)))
#define CUBLAS(q, routine, ...) UNLESS_FAILED(q, dlai_cublas_note(q, #routine, routine(__VA_ARGS__)))
#define CUSOLVER(q, routine, ...) UNLESS_FAILED(q, dlai_cusolver_note(q, #routine, routine(__VA_ARGS__)))

static inline cublasFillMode_t fill_mode(bool lower) {
    return lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

/* The driver's entries that have files of their own. */
#define DRIVER_ENTRY(name) __typeof__(*((device_driver *)0)->name) dlai_cuda_##name
DRIVER_ENTRY(add);
DRIVER_ENTRY(copy_row);
DRIVER_ENTRY(swap_rows);
DRIVER_ENTRY(copy_triangle);
DRIVER_ENTRY(sum_sizes);
DRIVER_ENTRY(gemm);
DRIVER_ENTRY(triangular);
DRIVER_ENTRY(symm);
DRIVER_ENTRY(rank_update);
DRIVER_ENTRY(measure);
DRIVER_ENTRY(solve);
