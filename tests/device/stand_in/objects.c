/* The list of live objects, and the libraries' handles. */
#include "stand_in_internal.h"

object *live_objects;

static const char *const kind_names[] = {"device allocation", "pinned allocation", "stream",       "event",
                                         "cuBLAS handle",     "cuSOLVER handle",   "set of params"};

cudaError_t create(object_kind kind, const void *result, object **made) {
    REQUIRE(result, "the result's address is NULL");
    if (!device_count())
        return cudaErrorNoDevice;
    if (strikes(&state.allocations_left))
        return cudaErrorMemoryAllocation;
    *made = zeroed(1, sizeof **made);
    **made = (object){.next = live_objects, .kind = kind, .device = current_device};
    live_objects = *made;
    state.counts.live_objects++;
    return cudaSuccess;
}

object *find(object_kind kind, const void *handle) {
    for (object *o = live_objects; o; o = o->next)
        if (o->kind == kind && handle == (o->address ? (void *)o->address : o))
            return o;
    misuse("%p is not a live %s", handle, kind_names[kind]);
}

object *find_on_device(object_kind kind, const void *handle) {
    object *o = find(kind, handle);
    REQUIRE(o->device == current_device, "the %s belongs to device %d, but %d is current", kind_names[kind],
            o->device, current_device);
    return o;
}

void destroy(object *o) {
    object **link = &live_objects;
    while (*link != o)
        link = &(*link)->next;
    *link = o->next;
    state.counts.live_objects--;
    /* A stream's work and the events recorded on it outlive it. */
    if (o->kind != STREAM)
        free(o);
}

/* Both libraries wait for the device as they release a handle. */
static void destroy_handle(object_kind kind, const void *handle) {
    object *o = find_on_device(kind, handle);
    state.counts.waits++;
    finish_device(o->device);
    destroy(o);
}

static void set_stream(object_kind kind, const void *handle, cudaStream_t stream) {
    object *o = find(kind, handle);
    REQUIRE(!stream || find_stream(stream)->device == o->device, "the stream belongs to another device");
    o->stream = stream;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    ENTER();
    object *made;
    cudaError_t error = create(BLAS_HANDLE, handle, &made);
    if (error)
        return error == cudaErrorNoDevice ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_ALLOC_FAILED;
    *handle = (cublasHandle_t)made;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    ENTER();
    destroy_handle(BLAS_HANDLE, handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    ENTER();
    set_stream(BLAS_HANDLE, handle, stream);
    return CUBLAS_STATUS_SUCCESS;
}

static cusolverStatus_t solver_status(cudaError_t error) {
    return error == cudaErrorNoDevice ? CUSOLVER_STATUS_NOT_INITIALIZED : CUSOLVER_STATUS_ALLOC_FAILED;
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) {
    ENTER();
    object *made;
    cudaError_t error = create(SOLVER_HANDLE, handle, &made);
    if (error)
        return solver_status(error);
    *handle = (cusolverDnHandle_t)made;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
    ENTER();
    destroy_handle(SOLVER_HANDLE, handle);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
    ENTER();
    set_stream(SOLVER_HANDLE, handle, stream);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t *params) {
    ENTER();
    object *made;
    cudaError_t error = create(PARAMS, params, &made);
    if (error)
        return solver_status(error);
    *params = (cusolverDnParams_t)made;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) {
    ENTER();
    destroy(find(PARAMS, params));
    return CUSOLVER_STATUS_SUCCESS;
}
