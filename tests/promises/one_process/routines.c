/* On a grid of one process, each operation hands its whole matrix to LAPACK's routine. This program stands
 * between the library and LAPACKE. */
#include <dla/dla.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300 };

static const char *awaited = "";
static bool reached;

#define PASS_ON(name, ...)                                                                                   \
    __typeof__(LAPACKE_d##name##_work) *real;                                                                \
    *(void **)&real = dlsym(RTLD_NEXT, __func__);                                                            \
    reached = reached || (n == N && strcmp(awaited, #name) == 0);                                            \
    return real(matrix_layout, __VA_ARGS__)

int LAPACKE_dgetrf_work(int matrix_layout, int m, int n, double *a, int lda, int *ipiv) {
    PASS_ON(getrf, m, n, a, lda, ipiv);
}

int LAPACKE_dgetrs_work(int matrix_layout, char trans, int n, int nrhs, const double *a, int lda,
                        const int *ipiv, double *b, int ldb) {
    PASS_ON(getrs, trans, n, nrhs, a, lda, ipiv, b, ldb);
}

int LAPACKE_dgetri_work(int matrix_layout, int n, double *a, int lda, const int *ipiv, double *work,
                        int lwork) {
    PASS_ON(getri, n, a, lda, ipiv, work, lwork);
}

int LAPACKE_dpotrf_work(int matrix_layout, char uplo, int n, double *a, int lda) {
    PASS_ON(potrf, uplo, n, a, lda);
}

int LAPACKE_dpstrf_work(int matrix_layout, char uplo, int n, double *a, int lda, int *piv, int *rank,
                        double tol, double *work) {
    PASS_ON(pstrf, uplo, n, a, lda, piv, rank, tol, work);
}

int LAPACKE_dsytrf_rk_work(int matrix_layout, char uplo, int n, double *a, int lda, double *e, int *ipiv,
                           double *work, int lwork) {
    PASS_ON(sytrf_rk, uplo, n, a, lda, e, ipiv, work, lwork);
}

int LAPACKE_dgeqrf_work(int matrix_layout, int m, int n, double *a, int lda, double *tau, double *work,
                        int lwork) {
    PASS_ON(geqrf, m, n, a, lda, tau, work, lwork);
}

int LAPACKE_dgeqp3_work(int matrix_layout, int m, int n, double *a, int lda, int *jpvt, double *tau,
                        double *work, int lwork) {
    PASS_ON(geqp3, m, n, a, lda, jpvt, tau, work, lwork);
}

int LAPACKE_dsyevd_work(int matrix_layout, char jobz, char uplo, int n, double *a, int lda, double *w,
                        double *work, int lwork, int *iwork, int liwork) {
    PASS_ON(syevd, jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork);
}

int LAPACKE_dgesdd_work(int matrix_layout, char jobz, int m, int n, double *a, int lda, double *s, double *u,
                        int ldu, double *vt, int ldvt, double *work, int lwork, int *iwork) {
    PASS_ON(gesdd, jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork);
}

int LAPACKE_dgees_work(int matrix_layout, char jobvs, char sort, LAPACK_D_SELECT2 select, int n, double *a,
                       int lda, int *sdim, double *wr, double *wi, double *vs, int ldvs, double *work,
                       int lwork, int *bwork) {
    PASS_ON(gees, jobvs, sort, select, n, a, lda, sdim, wr, wi, vs, ldvs, work, lwork, bwork);
}

int LAPACKE_dgges3_work(int matrix_layout, char jobvsl, char jobvsr, char sort, LAPACK_D_SELECT3 selctg,
                        int n, double *a, int lda, double *b, int ldb, int *sdim, double *alphar,
                        double *alphai, double *beta, double *vsl, int ldvsl, double *vsr, int ldvsr,
                        double *work, int lwork, int *bwork) {
    PASS_ON(gges3, jobvsl, jobvsr, sort, selctg, n, a, lda, b, ldb, sdim, alphar, alphai, beta, vsl, ldvsl,
            vsr, ldvsr, work, lwork, bwork);
}

static dla_grid *grid;
static dla_matrix *a, *x, *y;

static void await(const char *routine) {
    awaited = routine;
    reached = false;
}

static void check(dla_status status, bool by_lapack) {
    if (status == DLA_OK && reached == (by_lapack && dla_grid_row(grid) == 0))
        return;
    fprintf(stderr, "%s was%s called: %s\n", awaited, reached ? "" : " not", dla_error_message());
    exit(1);
}

#define CALLS(routine, call) (await(routine), check(call, true))
#define AVOIDS(routine, call) (await(routine), check(call, false))

/* Either triangle stands for a definite matrix. */
static void refill(void) {
    AVOIDS("", dla_matrix_fill_random(a, 1));
    AVOIDS("", dla_shift_diagonal(N, a));
}

static int ignore_progress(void *context, const char *task, double fraction) {
    (void)context, (void)task, (void)fraction;
    return 0;
}

static void check_factorizations(void) {
    static const char *const routines[] = {
        [DLA_LU] = "getrf",        [DLA_CHOLESKY] = "potrf", [DLA_CHOLESKY_PIVOTED] = "pstrf",
        [DLA_LDLT] = "sytrf_rk",   [DLA_LDLH] = "sytrf_rk",  [DLA_QR] = "geqrf",
        [DLA_QR_PIVOTED] = "geqp3"};
    dla_factors *f;
    for (dla_method method = DLA_LU; method <= DLA_QR_PIVOTED; method++) {
        dla_set_progress(ignore_progress, NULL);
        refill();
        AVOIDS(routines[method], dla_factor(a, method, NULL, &f));
        dla_factors_destroy(f);
        dla_set_progress(NULL, NULL);
        refill();
        CALLS(routines[method], dla_factor(a, method, NULL, &f));
        if (method == DLA_LU) {
            CALLS("getrs", dla_solve(f, DLA_TRANS, x, y));
            CALLS("getri", dla_inverse(f, x));
        }
        dla_factors_destroy(f);
    }
}

static void check_spectra(void) {
    double values[N];
    AVOIDS("", dla_matrix_fill_random(a, 2));
    CALLS("syevd", dla_eigh(a, values, x, NULL, NULL));
    CALLS("syevd", dla_eigh(a, values, NULL, &(dla_eigh_options){.triangle = DLA_UPPER}, NULL));
    AVOIDS("syevd",
           dla_eigh(a, values, x, &(dla_eigh_options){.subset = DLA_SUBSET_INDEX, .count = 3}, NULL));
    CALLS("gesdd", dla_svd(a, values, x, y));
    CALLS("gesdd", dla_svd(a, values, NULL, NULL));
    CALLS("gees", dla_schur(a, x, y, NULL, NULL, NULL));
    CALLS("gees", dla_eig(a, NULL, NULL, NULL, values, NULL));
    CALLS("gges3", dla_qz(a, y, NULL, NULL, NULL, x, NULL, NULL, NULL, NULL));
}

int main(int argc, char **argv) {
    check(dla_init(&argc, &argv), false);
    check(dla_grid_create(dla_world(), 1, 1, &grid), false);
    dla_matrix **matrices[] = {&a, &x, &y};
    for (int i = 0; i < 3; i++)
        check(dla_matrix_create(grid, DLA_F64, N, N, NULL, matrices[i]), false);
    check_factorizations();
    check_spectra();
    for (int i = 0; i < 3; i++)
        dla_matrix_destroy(*matrices[i]);
    dla_grid_destroy(grid);
    return dla_finalize() != DLA_OK;
}
