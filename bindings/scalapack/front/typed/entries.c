/* The exported routines, compiled once per type with PRECISION set to ScaLAPACK's letter for it. They leave
 * out the hidden lengths of Fortran's strings, which C callers do not pass. */
#include "../dispatch.h"

/* Their callers have no header either. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define JOIN_TOKENS(a, b, c, d) a##b##c##d
#define JOIN(a, b, c, d) JOIN_TOKENS(a, b, c, d)
#define QUOTE_TOKEN(a) #a
#define QUOTE(a) QUOTE_TOKEN(a)
#define SYMBOL(name) JOIN(p, PRECISION, name, _)
#define EXPORTED __attribute__((visibility("default")))

#define TYPE (IS_COMPLEX ? (IS_SINGLE ? DLA_C64 : DLA_C128) : (IS_SINGLE ? DLA_F32 : DLA_F64))
#define NAMED(name, ...)                                                                                     \
    { .symbol = QUOTE(name), .type = TYPE, .family = __VA_ARGS__ }
#define ROUTINE(name, ...) NAMED(SYMBOL(name), __VA_ARGS__)
#define ARGUMENTS(type, ...) &(type){__VA_ARGS__}, sizeof(type)

/* Groups of parameters, and the same as members of a struct of arguments. */
#define MATRIX(x) void *x##_data, const int *x##_row, const int *x##_col, const int *x##_descriptor
#define OF(x)                                                                                                \
    { x##_data, x##_row, x##_col, x##_descriptor }
#define NO_MATRIX                                                                                            \
    { ABSENT, ABSENT, ABSENT, ABSENT }
#define WORK(x) void *x##_data, const int *x##_length
#define OF_WORK(x)                                                                                           \
    { x##_data, x##_length }

#define NO_WORK                                                                                              \
    { ABSENT, ABSENT }

#if IS_COMPLEX
#define HERMITIAN(name) JOIN(p, PRECISION, he##name, _)
#define UNITARY(name) JOIN(p, PRECISION, un##name, _)
#define RWORK , WORK(rwork)
#define OF_RWORK OF_WORK(rwork)
#define VALUES void *values /* NOLINT(bugprone-macro-parentheses): a parameter */
#define OF_VALUES values, ABSENT
#define EIGEN_WORK WORK(work), WORK(rwork), WORK(iwork)
#define OF_EIGEN_WORK                                                                                        \
    { OF_WORK(work), OF_WORK(rwork), OF_WORK(iwork) }
#define SVD_WORK WORK(work), void *rwork
#define OF_SVD_WORK OF_WORK(work), rwork
#else
#define HERMITIAN(name) JOIN(p, PRECISION, sy##name, _)
#define UNITARY(name) JOIN(p, PRECISION, or ##name, _)
#define RWORK
#define OF_RWORK NO_WORK
#define VALUES void *values, void *imaginary_parts
#define OF_VALUES values, imaginary_parts
#define EIGEN_WORK WORK(work), WORK(iwork)
#define OF_EIGEN_WORK                                                                                        \
    { OF_WORK(work), NO_WORK, OF_WORK(iwork) }
#define SVD_WORK WORK(work)
#define OF_SVD_WORK OF_WORK(work), ABSENT
#endif

/* What p?heevx and p?hegvx have in common after their matrices. */
#define SELECTION                                                                                            \
    const void *lower, const void *upper, const int *first, const int *last, const void *tolerance,          \
        int *found, int *vectors_found, void *values, const void *orfac, MATRIX(z), EIGEN_WORK, int *failed, \
        int *clusters, void *gaps, int *info
#define OF_SELECTION                                                                                         \
    lower, upper, first, last, tolerance, found, vectors_found, values, orfac, OF(z), OF_EIGEN_WORK, failed, \
        clusters, gaps, info

EXPORTED void SYMBOL(gemm)(const char *op_a, const char *op_b, const int *m, const int *n, const int *k,
                           const void *alpha, MATRIX(a), MATRIX(b), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(gemm, GEMM);
    dispatch(&self, ARGUMENTS(gemm_arguments, op_a, op_b, m, n, k, alpha, OF(a), OF(b), beta, OF(c)));
}

EXPORTED void SYMBOL(syrk)(const char *uplo, const char *op, const int *n, const int *k, const void *alpha,
                           MATRIX(a), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(syrk, SYRK);
    dispatch(&self, ARGUMENTS(rank_k_arguments, uplo, op, n, k, alpha, OF(a), NO_MATRIX, beta, OF(c)));
}

#if IS_COMPLEX
EXPORTED void SYMBOL(herk)(const char *uplo, const char *op, const int *n, const int *k, const void *alpha,
                           MATRIX(a), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(herk, HERK);
    dispatch(&self, ARGUMENTS(rank_k_arguments, uplo, op, n, k, alpha, OF(a), NO_MATRIX, beta, OF(c)));
}
#endif

EXPORTED void SYMBOL(syr2k)(const char *uplo, const char *op, const int *n, const int *k, const void *alpha,
                            MATRIX(a), MATRIX(b), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(syr2k, SYR2K);
    dispatch(&self, ARGUMENTS(rank_k_arguments, uplo, op, n, k, alpha, OF(a), OF(b), beta, OF(c)));
}

EXPORTED void SYMBOL(symm)(const char *side, const char *uplo, const int *m, const int *n, const void *alpha,
                           MATRIX(a), MATRIX(b), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(symm, SYMM);
    dispatch(&self, ARGUMENTS(symm_arguments, side, uplo, m, n, alpha, OF(a), OF(b), beta, OF(c)));
}

EXPORTED void SYMBOL(geadd)(const char *op, const int *m, const int *n, const void *alpha, MATRIX(a),
                            const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(geadd, GEADD);
    dispatch(&self, ARGUMENTS(geadd_arguments, op, m, n, alpha, OF(a), beta, OF(c)));
}

#if IS_COMPLEX
EXPORTED void SYMBOL(her2k)(const char *uplo, const char *op, const int *n, const int *k, const void *alpha,
                            MATRIX(a), MATRIX(b), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(her2k, HER2K);
    dispatch(&self, ARGUMENTS(rank_k_arguments, uplo, op, n, k, alpha, OF(a), OF(b), beta, OF(c)));
}

EXPORTED void SYMBOL(hemm)(const char *side, const char *uplo, const int *m, const int *n, const void *alpha,
                           MATRIX(a), MATRIX(b), const void *beta, MATRIX(c)) {
    static routine self = ROUTINE(hemm, HEMM);
    dispatch(&self, ARGUMENTS(symm_arguments, side, uplo, m, n, alpha, OF(a), OF(b), beta, OF(c)));
}

EXPORTED void SYMBOL(tranu)(const int *m, const int *n, const void *alpha, MATRIX(a), const void *beta,
                            MATRIX(c)) {
    static routine self = ROUTINE(tranu, GEADD, .implied_op = "T");
    dispatch(&self, ARGUMENTS(geadd_arguments, ABSENT, m, n, alpha, OF(a), beta, OF(c)));
}

EXPORTED void SYMBOL(tranc)(const int *m, const int *n, const void *alpha, MATRIX(a), const void *beta,
                            MATRIX(c)) {
    static routine self = ROUTINE(tranc, GEADD, .implied_op = "C");
    dispatch(&self, ARGUMENTS(geadd_arguments, ABSENT, m, n, alpha, OF(a), beta, OF(c)));
}
#else
EXPORTED void SYMBOL(tran)(const int *m, const int *n, const void *alpha, MATRIX(a), const void *beta,
                           MATRIX(c)) {
    static routine self = ROUTINE(tran, GEADD, .implied_op = "T");
    dispatch(&self, ARGUMENTS(geadd_arguments, ABSENT, m, n, alpha, OF(a), beta, OF(c)));
}
#endif

EXPORTED void SYMBOL(trmm)(const char *side, const char *uplo, const char *op, const char *diagonal,
                           const int *m, const int *n, const void *alpha, MATRIX(a), MATRIX(b)) {
    static routine self = ROUTINE(trmm, TRMM);
    dispatch(&self, ARGUMENTS(triangular_arguments, side, uplo, op, diagonal, m, n, alpha, OF(a), OF(b)));
}

EXPORTED void SYMBOL(trsm)(const char *side, const char *uplo, const char *op, const char *diagonal,
                           const int *m, const int *n, const void *alpha, MATRIX(a), MATRIX(b)) {
    static routine self = ROUTINE(trsm, TRSM);
    dispatch(&self, ARGUMENTS(triangular_arguments, side, uplo, op, diagonal, m, n, alpha, OF(a), OF(b)));
}

EXPORTED void SYMBOL(gemr2d)(const int *m, const int *n, MATRIX(a), MATRIX(b), const int *context) {
    static routine self = ROUTINE(gemr2d, GEMR2D);
    dispatch(&self, ARGUMENTS(gemr2d_arguments, m, n, OF(a), OF(b), context));
}

EXPORTED void SYMBOL(getrf)(const int *m, const int *n, MATRIX(a), int *pivots, int *info) {
    static routine self = ROUTINE(getrf, GETRF);
    dispatch(&self, ARGUMENTS(getrf_arguments, m, n, OF(a), pivots, info));
}

EXPORTED void SYMBOL(getrs)(const char *op, const int *n, const int *nrhs, MATRIX(a), int *pivots, MATRIX(b),
                            int *info) {
    static routine self = ROUTINE(getrs, GETRS);
    dispatch(&self, ARGUMENTS(solve_arguments, op, n, nrhs, OF(a), pivots, OF(b), info));
}

EXPORTED void SYMBOL(gesv)(const int *n, const int *nrhs, MATRIX(a), int *pivots, MATRIX(b), int *info) {
    static routine self = ROUTINE(gesv, GESV);
    dispatch(&self, ARGUMENTS(solve_arguments, ABSENT, n, nrhs, OF(a), pivots, OF(b), info));
}

EXPORTED void SYMBOL(getri)(const int *n, MATRIX(a), int *pivots, WORK(work), WORK(iwork), int *info) {
    static routine self = ROUTINE(getri, GETRI);
    dispatch(&self, ARGUMENTS(getri_arguments, n, OF(a), pivots, OF_WORK(work), OF_WORK(iwork), info));
}

EXPORTED void SYMBOL(potrf)(const char *uplo, const int *n, MATRIX(a), int *info) {
    static routine self = ROUTINE(potrf, POTRF);
    dispatch(&self, ARGUMENTS(triangle_arguments, uplo, ABSENT, n, OF(a), info));
}

EXPORTED void SYMBOL(potrs)(const char *uplo, const int *n, const int *nrhs, MATRIX(a), MATRIX(b),
                            int *info) {
    static routine self = ROUTINE(potrs, POTRS);
    dispatch(&self, ARGUMENTS(solve_arguments, uplo, n, nrhs, OF(a), ABSENT, OF(b), info));
}

EXPORTED void SYMBOL(posv)(const char *uplo, const int *n, const int *nrhs, MATRIX(a), MATRIX(b), int *info) {
    static routine self = ROUTINE(posv, POSV);
    dispatch(&self, ARGUMENTS(solve_arguments, uplo, n, nrhs, OF(a), ABSENT, OF(b), info));
}

EXPORTED void SYMBOL(potri)(const char *uplo, const int *n, MATRIX(a), int *info) {
    static routine self = ROUTINE(potri, POTRI);
    dispatch(&self, ARGUMENTS(triangle_arguments, uplo, ABSENT, n, OF(a), info));
}

EXPORTED void SYMBOL(trtri)(const char *uplo, const char *diagonal, const int *n, MATRIX(a), int *info) {
    static routine self = ROUTINE(trtri, TRTRI);
    dispatch(&self, ARGUMENTS(triangle_arguments, uplo, diagonal, n, OF(a), info));
}

EXPORTED void SYMBOL(trtrs)(const char *uplo, const char *op, const char *diagonal, const int *n,
                            const int *nrhs, MATRIX(a), MATRIX(b), int *info) {
    static routine self = ROUTINE(trtrs, TRTRS);
    dispatch(&self, ARGUMENTS(trtrs_arguments, uplo, op, diagonal, n, nrhs, OF(a), OF(b), info));
}

EXPORTED void SYMBOL(geqrf)(const int *m, const int *n, MATRIX(a), void *tau, WORK(work), int *info) {
    static routine self = ROUTINE(geqrf, GEQRF);
    dispatch(&self, ARGUMENTS(qr_arguments, m, n, ABSENT, OF(a), ABSENT, tau, OF_WORK(work), NO_WORK, info));
}

EXPORTED void SYMBOL(geqpf)(const int *m, const int *n, MATRIX(a), int *pivots, void *tau, WORK(work) RWORK,
                            int *info) {
    static routine self = ROUTINE(geqpf, GEQPF);
    dispatch(&self, ARGUMENTS(qr_arguments, m, n, ABSENT, OF(a), pivots, tau, OF_WORK(work), OF_RWORK, info));
}

EXPORTED void SYMBOL(gelqf)(const int *m, const int *n, MATRIX(a), void *tau, WORK(work), int *info) {
    static routine self = ROUTINE(gelqf, GELQF);
    dispatch(&self, ARGUMENTS(qr_arguments, m, n, ABSENT, OF(a), ABSENT, tau, OF_WORK(work), NO_WORK, info));
}

EXPORTED void UNITARY(gqr)(const int *m, const int *n, const int *k, MATRIX(a), void *tau, WORK(work),
                           int *info) {
    static routine self = NAMED(UNITARY(gqr), UNGQR);
    dispatch(&self, ARGUMENTS(qr_arguments, m, n, k, OF(a), ABSENT, tau, OF_WORK(work), NO_WORK, info));
}

EXPORTED void UNITARY(mqr)(const char *side, const char *op, const int *m, const int *n, const int *k,
                           MATRIX(a), void *tau, MATRIX(c), WORK(work), int *info) {
    static routine self = NAMED(UNITARY(mqr), UNMQR);
    dispatch(&self, ARGUMENTS(unmqr_arguments, side, op, m, n, k, ABSENT, ABSENT, OF(a), tau, OF(c),
                              OF_WORK(work), info));
}

EXPORTED void UNITARY(mhr)(const char *side, const char *op, const int *m, const int *n, const int *low,
                           const int *high, MATRIX(a), void *tau, MATRIX(c), WORK(work), int *info) {
    static routine self = NAMED(UNITARY(mhr), UNMQR);
    dispatch(&self, ARGUMENTS(unmqr_arguments, side, op, m, n, ABSENT, low, high, OF(a), tau, OF(c),
                              OF_WORK(work), info));
}

EXPORTED void SYMBOL(gels)(const char *op, const int *m, const int *n, const int *nrhs, MATRIX(a), MATRIX(b),
                           WORK(work), int *info) {
    static routine self = ROUTINE(gels, GELS);
    dispatch(&self, ARGUMENTS(gels_arguments, op, m, n, nrhs, OF(a), OF(b), OF_WORK(work), info));
}

EXPORTED void HERMITIAN(evd)(const char *job, const char *uplo, const int *n, MATRIX(a), void *values,
                             MATRIX(z), EIGEN_WORK, int *info) {
    static routine self = NAMED(HERMITIAN(evd), HEEVD);
    dispatch(&self, ARGUMENTS(heevd_arguments, job, uplo, n, OF(a), values, OF(z), OF_EIGEN_WORK, info));
}

EXPORTED void HERMITIAN(ev)(const char *job, const char *uplo, const int *n, MATRIX(a), void *values,
                            MATRIX(z), WORK(work) RWORK, int *info) {
    static routine self = NAMED(HERMITIAN(ev), HEEV);
    dispatch(&self, ARGUMENTS(heevd_arguments, job, uplo, n, OF(a), values, OF(z),
                              {OF_WORK(work), OF_RWORK, NO_WORK}, info));
}

EXPORTED void HERMITIAN(evr)(const char *job, const char *range, const char *uplo, const int *n, MATRIX(a),
                             const void *lower, const void *upper, const int *first, const int *last,
                             int *found, int *vectors_found, void *values, MATRIX(z), EIGEN_WORK, int *info) {
    static routine self = NAMED(HERMITIAN(evr), HEEVR);
    dispatch(&self, ARGUMENTS(expert_arguments, ABSENT, job, range, uplo, n, OF(a), NO_MATRIX, lower, upper,
                              first, last, ABSENT, found, vectors_found, values, ABSENT, OF(z), OF_EIGEN_WORK,
                              ABSENT, ABSENT, ABSENT, info));
}

EXPORTED void HERMITIAN(evx)(const char *job, const char *range, const char *uplo, const int *n, MATRIX(a),
                             SELECTION) {
    static routine self = NAMED(HERMITIAN(evx), EIGEN_EXPERT);
    dispatch(&self, ARGUMENTS(expert_arguments, ABSENT, job, range, uplo, n, OF(a), NO_MATRIX, OF_SELECTION));
}

EXPORTED void HERMITIAN(gvx)(const int *form, const char *job, const char *range, const char *uplo,
                             const int *n, MATRIX(a), MATRIX(b), SELECTION) {
    static routine self = NAMED(HERMITIAN(gvx), EIGEN_EXPERT);
    dispatch(&self, ARGUMENTS(expert_arguments, form, job, range, uplo, n, OF(a), OF(b), OF_SELECTION));
}

EXPORTED void SYMBOL(gesvd)(const char *job_u, const char *job_vh, const int *m, const int *n, MATRIX(a),
                            void *values, MATRIX(u), MATRIX(vh), SVD_WORK, int *info) {
    static routine self = ROUTINE(gesvd, GESVD);
    dispatch(&self, ARGUMENTS(gesvd_arguments, job_u, job_vh, m, n, OF(a), values, OF(u), OF(vh), OF_SVD_WORK,
                              info));
}

EXPORTED void HERMITIAN(gst)(const int *form, const char *uplo, const int *n, MATRIX(a), MATRIX(b),
                             void *scale, int *info) {
    static routine self = NAMED(HERMITIAN(gst), HEGST);
    dispatch(&self, ARGUMENTS(hegst_arguments, form, uplo, n, OF(a), OF(b), scale, NO_WORK, info));
}

EXPORTED void HERMITIAN(ngst)(const int *form, const char *uplo, const int *n, MATRIX(a), MATRIX(b),
                              void *scale, WORK(work), int *info) {
    static routine self = NAMED(HERMITIAN(ngst), HEGST);
    dispatch(&self, ARGUMENTS(hegst_arguments, form, uplo, n, OF(a), OF(b), scale, OF_WORK(work), info));
}

EXPORTED void SYMBOL(gehrd)(const int *n, const int *low, const int *high, MATRIX(a), void *tau, WORK(work),
                            int *info) {
    static routine self = ROUTINE(gehrd, GEHRD);
    dispatch(&self, ARGUMENTS(gehrd_arguments, n, low, high, OF(a), tau, OF_WORK(work), info));
}

EXPORTED void SYMBOL(lahqr)(const int *wants_form, const int *wants_z, const int *n, const int *low,
                            const int *high, void *h, const int *h_descriptor, VALUES, const int *low_z,
                            const int *high_z, void *z, const int *z_descriptor, WORK(work), WORK(iwork),
                            int *info) {
    static routine self = ROUTINE(lahqr, LAHQR);
    dispatch(&self, ARGUMENTS(schur_arguments, wants_form, wants_z, n, low, high, h, h_descriptor, OF_VALUES,
                              low_z, high_z, z, z_descriptor, OF_WORK(work), OF_WORK(iwork), info));
}

#if !IS_COMPLEX
EXPORTED void SYMBOL(hseqr)(const char *job, const char *job_z, const int *n, const int *low, const int *high,
                            void *h, const int *h_descriptor, VALUES, void *z, const int *z_descriptor,
                            WORK(work), WORK(iwork), int *info) {
    static routine self = ROUTINE(hseqr, HSEQR);
    dispatch(&self, ARGUMENTS(schur_arguments, job, job_z, n, low, high, h, h_descriptor, OF_VALUES, ABSENT,
                              ABSENT, z, z_descriptor, OF_WORK(work), OF_WORK(iwork), info));
}
#endif
