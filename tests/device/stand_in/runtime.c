/* The choice of device, and errors. */
#include "stand_in_internal.h"

_Thread_local int current_device;
static _Thread_local cudaError_t last_error;

int device_count(void) {
    int64_t count = setting("STAND_IN_DEVICES", 1);
    REQUIRE(count <= MAX_DEVICES, "STAND_IN_DEVICES exceeds %d", MAX_DEVICES);
    return (int)count;
}

cudaError_t noted(cudaError_t error) {
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t sticky_error(void) {
    return state.failed ? cudaErrorLaunchFailure : cudaSuccess;
}

static cudaError_t presence(void) {
    return noted(device_count() ? cudaSuccess : cudaErrorNoDevice);
}

cudaError_t cudaGetDeviceCount(int *count) {
    ENTER();
    REQUIRE(count, "count is NULL");
    *count = device_count();
    return presence();
}

cudaError_t cudaSetDevice(int device) {
    ENTER();
    if (device < 0 || device >= device_count())
        return noted(device_count() ? cudaErrorInvalidDevice : cudaErrorNoDevice);
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    ENTER();
    REQUIRE(device, "device is NULL");
    if (device_count())
        *device = current_device;
    return presence();
}

cudaError_t cudaGetLastError(void) {
    ENTER();
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return state.failed ? sticky_error() : error;
}

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return "no error";
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorNoDevice:
        return "there is no CUDA device";
    case cudaErrorInvalidDevice:
        return "no device has that number";
    case cudaErrorLaunchFailure:
        return "work failed on the device";
    default:
        return "unknown error";
    }
}

const char *cublasGetStatusString(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS:
        return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED:
        return "cuBLAS could not start";
    case CUBLAS_STATUS_ALLOC_FAILED:
        return "out of memory";
    case CUBLAS_STATUS_EXECUTION_FAILED:
        return "work failed on the device";
    default:
        return "unknown status";
    }
}
