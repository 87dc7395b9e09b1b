/* cuSOLVER's generic interface: its checks and its workspaces. A query and its computation share a plan. */
#include "stand_in_internal.h"

static void check_type(const char *name, cudaDataType type, cudaDataType expected) {
    REQUIRE(type == expected, "%s is %d, but A's type calls for %d", name, (int)type, (int)expected);
}

static work plan(void (*run)(const work *), int64_t m, int64_t n, cudaDataType type, const void *a,
                 int64_t lda, cudaDataType compute) {
    work w = {.run = run, .type = type, .m = dimension("m", m), .n = dimension("n", n)};
    check_type("computeType", compute, type);
    w.operands[A] = matrix("A", type, a, CUBLAS_OP_N, w.m, w.n, lda, WRITTEN);
    return w;
}

/* One for each entry of the diagonal. */
static operand values(const work *w, const char *name, const void *address, size_t size) {
    return array(name, address, (size_t)(w->m < w->n ? w->m : w->n), size, WRITTEN);
}

/* The sizes vary with the shape and the jobs, to expose a stale query, and are not round, to expose a caller
 * who places something after them or counts them in entries. */
static size_t device_need(const work *w) {
    size_t vectors = (size_t)(w->job && w->job != 'N') + (size_t)(w->job_vt && w->job_vt != 'N');
    return 260 + (4 + 4 * vectors) * ((size_t)w->m + (size_t)w->n) * size_of(w->type);
}

static size_t host_need(const work *w) {
    return 68 + 8 * (size_t)w->n;
}

static cudaStream_t stream_of(cusolverDnHandle_t handle, cusolverDnParams_t params) {
    if (params)
        find(PARAMS, params);
    return find_on_device(SOLVER_HANDLE, handle)->stream;
}

static cusolverStatus_t query(cusolverDnHandle_t handle, cusolverDnParams_t params, work w,
                              size_t *device_bytes, size_t *host_bytes) {
    stream_of(handle, params);
    REQUIRE(device_bytes && host_bytes, "a size's address is NULL");
    *device_bytes = device_need(&w);
    *host_bytes = host_need(&w);
    return CUSOLVER_STATUS_SUCCESS;
}

static cusolverStatus_t launch(cusolverDnHandle_t handle, cusolverDnParams_t params, work w, int *info) {
    w.operands[INFO] = array("info", info, 1, sizeof *info, WRITTEN);
    if (!submit(stream_of(handle, params), &w))
        return CUSOLVER_STATUS_EXECUTION_FAILED;
    state.counts.launches++;
    state.counts.solver_calls++;
    return CUSOLVER_STATUS_SUCCESS;
}

/* Both workspaces are overwritten when the work runs, so both must last until then. */
static work with_space(work w, void *device, size_t device_bytes, void *host, size_t host_bytes) {
    REQUIRE(device_bytes >= device_need(&w), "bufferOnDevice has %zu bytes of %zu", device_bytes,
            device_need(&w));
    REQUIRE(host_bytes >= host_need(&w), "bufferOnHost has %zu bytes of %zu", host_bytes, host_need(&w));
    w.operands[DEVICE_SPACE] = array("bufferOnDevice", device, device_bytes, 1, WRITTEN);
    w.operands[DEVICE_SPACE].alignment = 16;
    w.operands[HOST_SPACE] = array("bufferOnHost", host, host_bytes, 1, WRITTEN);
    w.operands[HOST_SPACE].where = HOST;
    return w;
}

static work plan_potrf(cublasFillMode_t uplo, int64_t n, cudaDataType type, const void *a, int64_t lda,
                       cudaDataType compute) {
    work w = plan(run_potrf, n, n, type, a, lda, compute);
    w.uplo = checked_uplo(uplo);
    return w;
}

static work plan_geqrf(int64_t m, int64_t n, cudaDataType type, const void *a, int64_t lda,
                       cudaDataType tau_type, const void *tau, cudaDataType compute) {
    work w = plan(run_geqrf, m, n, type, a, lda, compute);
    check_type("dataTypeTau", tau_type, type);
    w.operands[VALUES] = values(&w, "tau", tau, size_of(type));
    return w;
}

static work plan_syevd(cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n, cudaDataType type,
                       const void *a, int64_t lda, cudaDataType w_type, const void *eigenvalues,
                       cudaDataType compute) {
    work w = plan(run_syevd, n, n, type, a, lda, compute);
    REQUIRE(jobz == CUSOLVER_EIG_MODE_VECTOR || jobz == CUSOLVER_EIG_MODE_NOVECTOR, "jobz is %d", (int)jobz);
    check_type("dataTypeW", w_type, real_type(type));
    w.job = jobz == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N';
    w.uplo = checked_uplo(uplo);
    w.operands[VALUES] = values(&w, "W", eigenvalues, size_of(w_type));
    return w;
}

/* U or VT, whose leading dimension is checked even if the job leaves it alone. */
static operand singular_vectors(const work *w, const char *name, signed char job, cudaDataType type,
                                const void *address, int rows, int64_t ld) {
    REQUIRE(job && strchr("ASON", job), "the job for %s is %d", name, job);
    REQUIRE(type == w->type, "%s and A differ in type", name);
    return matrix(name, type, address, CUBLAS_OP_N, rows,
                  job == 'A'   ? rows
                  : job == 'S' ? w->n
                               : 0,
                  ld, WRITTEN);
}

static work plan_gesvd(work w, signed char jobu, signed char jobvt, cudaDataType s_type, const void *s,
                       cudaDataType u_type, const void *u, int64_t ldu, cudaDataType vt_type, const void *vt,
                       int64_t ldvt) {
    REQUIRE(w.m >= w.n, "m is %d, less than n, %d", w.m, w.n);
    REQUIRE(jobu != 'O' || jobvt != 'O', "U and VT cannot both overwrite A");
    check_type("dataTypeS", s_type, real_type(w.type));
    w.job = (char)jobu;
    w.job_vt = (char)jobvt;
    w.operands[VALUES] = values(&w, "S", s, size_of(s_type));
    w.operands[B] = singular_vectors(&w, "U", jobu, u_type, u, w.m, ldu);
    w.operands[C] = singular_vectors(&w, "VT", jobvt, vt_type, vt, w.n, ldvt);
    return w;
}

#define HANDLES cusolverDnHandle_t handle, cusolverDnParams_t params
#define SIZES size_t *device_bytes, size_t *host_bytes
#define SPACES void *device, size_t device_bytes, void *host, size_t host_bytes, int *info
#define QUERY(w) query(handle, params, w, device_bytes, host_bytes)
#define LAUNCH(w) launch(handle, params, with_space(w, device, device_bytes, host, host_bytes), info)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's names are long, or are slots
 * here */
cusolverStatus_t cusolverDnXgetrf_bufferSize(HANDLES, int64_t m, int64_t n, cudaDataType type, const void *a,
                                             int64_t lda, cudaDataType compute, SIZES) {
    ENTER();
    return QUERY(plan(run_getrf, m, n, type, a, lda, compute));
}

cusolverStatus_t cusolverDnXgetrf(HANDLES, int64_t m, int64_t n, cudaDataType type, void *a, int64_t lda,
                                  int64_t *ipiv, cudaDataType compute, SPACES) {
    ENTER();
    work w = plan(run_getrf, m, n, type, a, lda, compute);
    if (ipiv)
        w.operands[VALUES] = values(&w, "ipiv", ipiv, sizeof *ipiv);
    return LAUNCH(w);
}

cusolverStatus_t cusolverDnXgetrs(HANDLES, cublasOperation_t trans, int64_t n, int64_t nrhs,
                                  cudaDataType type, const void *a, int64_t lda, const int64_t *ipiv,
                                  cudaDataType b_type, void *b, int64_t ldb, int *info) {
    ENTER();
    work w = plan(run_getrs, n, n, type, a, lda, type);
    check_type("dataTypeB", b_type, type);
    w.op_a = checked_op(trans);
    w.k = dimension("nrhs", nrhs);
    w.operands[A].written = false;
    w.operands[B] = matrix("B", type, b, CUBLAS_OP_N, w.n, w.k, ldb, WRITTEN);
    w.operands[VALUES] = array("ipiv", ipiv, (size_t)n, sizeof *ipiv, READ);
    return launch(handle, params, w, info);
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(HANDLES, cublasFillMode_t uplo, int64_t n, cudaDataType type,
                                             const void *a, int64_t lda, cudaDataType compute, SIZES) {
    ENTER();
    return QUERY(plan_potrf(uplo, n, type, a, lda, compute));
}

cusolverStatus_t cusolverDnXpotrf(HANDLES, cublasFillMode_t uplo, int64_t n, cudaDataType type, void *a,
                                  int64_t lda, cudaDataType compute, SPACES) {
    ENTER();
    return LAUNCH(plan_potrf(uplo, n, type, a, lda, compute));
}

cusolverStatus_t cusolverDnXgeqrf_bufferSize(HANDLES, int64_t m, int64_t n, cudaDataType type, const void *a,
                                             int64_t lda, cudaDataType tau_type, const void *tau,
                                             cudaDataType compute, SIZES) {
    ENTER();
    return QUERY(plan_geqrf(m, n, type, a, lda, tau_type, tau, compute));
}

cusolverStatus_t cusolverDnXgeqrf(HANDLES, int64_t m, int64_t n, cudaDataType type, void *a, int64_t lda,
                                  cudaDataType tau_type, void *tau, cudaDataType compute, SPACES) {
    ENTER();
    return LAUNCH(plan_geqrf(m, n, type, a, lda, tau_type, tau, compute));
}

cusolverStatus_t cusolverDnXsyevd_bufferSize(HANDLES, cusolverEigMode_t jobz, cublasFillMode_t uplo,
                                             int64_t n, cudaDataType type, const void *a, int64_t lda,
                                             cudaDataType w_type, const void *w, cudaDataType compute,
                                             SIZES) {
    ENTER();
    return QUERY(plan_syevd(jobz, uplo, n, type, a, lda, w_type, w, compute));
}

cusolverStatus_t cusolverDnXsyevd(HANDLES, cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n,
                                  cudaDataType type, void *a, int64_t lda, cudaDataType w_type, void *w,
                                  cudaDataType compute, SPACES) {
    ENTER();
    return LAUNCH(plan_syevd(jobz, uplo, n, type, a, lda, w_type, w, compute));
}

cusolverStatus_t cusolverDnXgesvd_bufferSize(HANDLES, signed char jobu, signed char jobvt, int64_t m,
                                             int64_t n, cudaDataType type, const void *a, int64_t lda,
                                             cudaDataType s_type, const void *s, cudaDataType u_type,
                                             const void *u, int64_t ldu, cudaDataType vt_type, const void *vt,
                                             int64_t ldvt, cudaDataType compute, SIZES) {
    ENTER();
    work w = plan(run_gesvd, m, n, type, a, lda, compute);
    return QUERY(plan_gesvd(w, jobu, jobvt, s_type, s, u_type, u, ldu, vt_type, vt, ldvt));
}

cusolverStatus_t cusolverDnXgesvd(HANDLES, signed char jobu, signed char jobvt, int64_t m, int64_t n,
                                  cudaDataType type, void *a, int64_t lda, cudaDataType s_type, void *s,
                                  cudaDataType u_type, void *u, int64_t ldu, cudaDataType vt_type, void *vt,
                                  int64_t ldvt, cudaDataType compute, SPACES) {
    ENTER();
    work w = plan(run_gesvd, m, n, type, a, lda, compute);
    return LAUNCH(plan_gesvd(w, jobu, jobvt, s_type, s, u_type, u, ldu, vt_type, vt, ldvt));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
