/* What the stand-in's files share. All of it needs the lock that ENTER takes. */
#pragma once

#include "stand_in.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

/* Exports each of NVIDIA's functions that is defined here. */
#pragma GCC visibility push(default)
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#pragma GCC visibility pop

/* control.c */

typedef struct shared_state {
    stand_in_counts counts;
    const char *function;                          /* the one to blame for misuse */
    int64_t allocations_left, work_left, capacity; /* negative unless set */
    bool failed;
} shared_state;

extern shared_state state;

int enter(const char *function);
void leave(const int *guard);

/* Holds the lock until the block ends. */
#define ENTER() __attribute__((cleanup(leave), unused)) const int guard = enter(__func__)

__attribute__((format(printf, 1, 2))) _Noreturn void misuse(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : misuse(__VA_ARGS__))

void *zeroed(size_t count, size_t size);
int64_t setting(const char *name, int64_t fallback);

/* Counts an armed fault down, and says whether it strikes now. */
bool strikes(int64_t *left);

/* runtime.c */

enum { MAX_DEVICES = 64 };
extern _Thread_local int current_device;

int device_count(void);

/* Returns the error, and keeps it for cudaGetLastError. */
cudaError_t noted(cudaError_t error);
cudaError_t sticky_error(void);

/* objects.c */

typedef enum object_kind {
    DEVICE_MEMORY,
    PINNED_MEMORY,
    STREAM,
    EVENT,
    BLAS_HANDLE,
    SOLVER_HANDLE,
    PARAMS
} object_kind;

typedef struct work work;
typedef struct object object;

/* The moment at which a stream has done so many pieces of work. */
typedef struct mark {
    object *stream;
    int64_t count;
} mark;

struct object {
    object *next;
    object_kind kind;
    int device;
    char *address, *bytes; /* of memory: what the caller sees, and where the contents are */
    size_t size;
    object *next_stream; /* of a stream, as are the queue and its counts */
    work *first, *last;
    int64_t queued, done;
    mark record;         /* of an event */
    cudaStream_t stream; /* of a handle */
};

extern object *live_objects;

cudaError_t create(object_kind kind, const void *result, object **made);
object *find(object_kind kind, const void *handle);
object *find_on_device(object_kind kind, const void *handle);
void destroy(object *o);

/* memory.c */

/* The allocation that holds the address, or NULL for ordinary host memory. */
object *owner_of(const void *address);

/* entries.c */

/* Named as BLAS's prefixes are, for the macros that paste them. */
typedef union scalar {
    double z[2], d;
    float c[2], s;
} scalar;

#define BY_TYPE(type, REAL, COMPLEX)                                                                         \
    ((type) == CUDA_R_32F   ? REAL(s)                                                                        \
     : (type) == CUDA_R_64F ? REAL(d)                                                                        \
     : (type) == CUDA_C_32F ? COMPLEX(c)                                                                     \
                            : COMPLEX(z))

size_t size_of(cudaDataType type);
cudaDataType real_type(cudaDataType type);
double complex get_entry(cudaDataType type, const void *array, int64_t index);
void set_entry(cudaDataType type, void *array, int64_t index, double complex value);

/* operands.c */

/* HOST is pinned or pageable. */
typedef enum place { DEVICE, PINNED, HOST } place;

/* `height` runs of `width` bytes, `pitch` bytes apart. It is absent if it has no name. */
typedef struct operand {
    const char *name;
    const void *address;
    size_t width, height, pitch, alignment;
    place where;
    bool written;
    int ld;      /* in entries; a vector's increment */
    void *bytes; /* where the host finds the contents */
} operand;

enum { A, B, C, VALUES, INFO, DEVICE_SPACE, HOST_SPACE, OPERANDS };
#define READ false
#define WRITTEN true

struct work {
    work *next;
    const char *function;
    void (*run)(const work *w); /* NULL in a wait for another stream */
    mark awaited;
    operand operands[OPERANDS];
    bool in_place[OPERANDS]; /* whether the operand may be C itself */
    void *staged;            /* freed with the work */
    cudaDataType type;
    int m, n, k;
    scalar alpha, beta;
    cublasOperation_t op_a, op_b;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasDiagType_t diag;
    char job, job_vt;
    int fill;
};

#define BYTES(slot) (w->operands[slot].bytes)
#define MATRIX(slot) BYTES(slot), w->operands[slot].ld

int dimension(const char *name, int64_t value);
cublasOperation_t checked_op(cublasOperation_t op);
cublasFillMode_t checked_uplo(cublasFillMode_t uplo);
scalar captured(const char *name, cudaDataType type, const void *value);

/* The stored matrix is rows by cols after `op`. */
operand matrix(const char *name, cudaDataType type, const void *address, cublasOperation_t op, int rows,
               int cols, int64_t ld, bool written);
operand array(const char *name, const void *address, size_t count, size_t size, bool written);

/* Checks where the operand lies, and sets its bytes. */
void locate(operand *o, int device);
void check_overlaps(const work *w);
void fill_operand(const operand *o, int value);
void copy_operand(const operand *target, const operand *source);

/* streams.c */

/* Checks the work and queues a copy of it. After a device error it only checks, and returns false. */
bool submit(cudaStream_t stream, work *w);
cublasStatus_t launch_blas(cublasHandle_t handle, work *w);

void finish_stream(cudaStream_t stream);
void finish_device(int device);
void finish_uses(const object *memory);
void finish_all(void);
object *find_stream(cudaStream_t stream);

/* Defines a cuBLAS function in each precision. */
#define REAL_TYPES(DEFINE) DEFINE(S, float, CUDA_R_32F) DEFINE(D, double, CUDA_R_64F)
#define ALL_TYPES(DEFINE)                                                                                    \
    REAL_TYPES(DEFINE) DEFINE(C, cuComplex, CUDA_C_32F) DEFINE(Z, cuDoubleComplex, CUDA_C_64F)

/* factors.c */

void run_getrf(const work *w);
void run_getrs(const work *w);
void run_potrf(const work *w);
void run_geqrf(const work *w);
void run_syevd(const work *w);
void run_gesvd(const work *w);
