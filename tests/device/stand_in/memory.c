/* Device and pinned memory. */
#include "stand_in_internal.h"

#include <sys/mman.h>
#include <unistd.h>

/* The guard is an inaccessible gap after each mapping, so that no allocation starts where another ends. */
enum { TILE = 4 << 20, GUARD = 1 << 16 };

static char *reserve(size_t size) {
    void *address = mmap(NULL, size + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(address != MAP_FAILED, "the host cannot reserve %zu bytes", size);
    return address;
}

static int poison_file(void) {
    static int file = -1;
    if (file < 0) {
        file = memfd_create("stand-in", MFD_CLOEXEC);
        REQUIRE(file >= 0 && !ftruncate(file, TILE), "the host cannot make a file in memory");
        void *tile = mmap(NULL, TILE, PROT_WRITE, MAP_SHARED, file, 0);
        REQUIRE(tile != MAP_FAILED, "the host cannot map a file in memory");
        memset(tile, 0xFF, TILE);
        munmap(tile, TILE);
    }
    return file;
}

/* Private views of one file make every byte 0xFF without touching a page. */
static char *poisoned(size_t size) {
    char *bytes = reserve(size);
    for (size_t at = 0; at < size; at += TILE) {
        void *view = mmap(bytes + at, size - at < TILE ? size - at : TILE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, poison_file(), 0);
        REQUIRE(view != MAP_FAILED, "the host cannot map %zu bytes", size);
    }
    return bytes;
}

/* OpenBLAS 0.3.21's complex gemv reads one column beyond a matrix. */
static size_t with_slack(const object *o) {
    return o->size + (o->kind == DEVICE_MEMORY ? TILE : 0);
}

static int64_t capacity(void) {
    return state.capacity >= 0 ? state.capacity : setting("STAND_IN_MEMORY", INT64_C(8) << 30);
}

static size_t free_bytes(void) {
    int64_t left = capacity();
    for (const object *o = live_objects; o; o = o->next)
        if (o->kind == DEVICE_MEMORY && o->device == current_device)
            left -= (int64_t)o->size;
    return left > 0 ? (size_t)left : 0;
}

static bool fits(object_kind kind, size_t size) {
    return size <= (kind == PINNED_MEMORY ? (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE)
                                          : free_bytes());
}

static cudaError_t allocate(object_kind kind, void **result, size_t size) {
    object *o;
    cudaError_t error = create(kind, result, &o);
    if (error)
        return noted(error);
    if (!size || !fits(kind, size)) {
        destroy(o);
        *result = NULL;
        return noted(size ? cudaErrorMemoryAllocation : cudaSuccess);
    }
    o->size = size;
    o->bytes = poisoned(with_slack(o));
    *result = o->address = kind == DEVICE_MEMORY ? reserve(size) : o->bytes;
    if (kind == DEVICE_MEMORY)
        state.counts.device_bytes += (int64_t)size;
    return cudaSuccess;
}

/* A free may wait for the whole device, but need not, so only the memory's own users run. */
static cudaError_t release(object_kind kind, const void *address) {
    if (!address)
        return noted(device_count() ? sticky_error() : cudaErrorNoDevice);
    object *o = find(kind, address);
    state.counts.waits++;
    finish_uses(o);
    munmap(o->bytes, with_slack(o) + GUARD);
    if (kind == DEVICE_MEMORY) {
        munmap(o->address, o->size + GUARD);
        state.counts.device_bytes -= (int64_t)o->size;
    }
    destroy(o);
    return sticky_error();
}

object *owner_of(const void *address) {
    for (object *o = live_objects; o; o = o->next)
        if ((uintptr_t)address - (uintptr_t)o->address < o->size)
            return o;
    return NULL;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    ENTER();
    *free = free_bytes();
    *total = (size_t)capacity();
    return noted(device_count() ? cudaSuccess : cudaErrorNoDevice);
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    ENTER();
    return allocate(DEVICE_MEMORY, devPtr, size);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    ENTER();
    return allocate(PINNED_MEMORY, ptr, size);
}

cudaError_t cudaFree(void *devPtr) {
    ENTER();
    return release(DEVICE_MEMORY, devPtr);
}

cudaError_t cudaFreeHost(void *ptr) {
    ENTER();
    return release(PINNED_MEMORY, ptr);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    ENTER();
    REQUIRE(attributes, "attributes is NULL");
    if (!device_count())
        return noted(cudaErrorNoDevice);
    const object *o = owner_of(ptr);
    bool on_device = o && o->kind == DEVICE_MEMORY;
    *attributes = (struct cudaPointerAttributes){.type = on_device ? cudaMemoryTypeDevice
                                                         : o       ? cudaMemoryTypeHost
                                                                   : cudaMemoryTypeUnregistered,
                                                 .device = o ? o->device : cudaInvalidDeviceId,
                                                 .devicePointer = o ? (void *)ptr : NULL,
                                                 .hostPointer = on_device ? NULL : (void *)ptr};
    return cudaSuccess;
}
