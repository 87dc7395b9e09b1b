/* The arithmetic does not depend on when messages arrive, under the default settings. A BLAS may happen to
 * round the slices of a product alike, so the shapes that it is given are compared as well as the bits. */
#include "check.h"

#include <dlfcn.h>

enum { N = 1603 };

static int polls_to_deny;
static uint64_t digest;

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    static int denied;
    if (denied++ < polls_to_deny) {
        *flag = 0;
        return MPI_SUCCESS;
    }
    denied = 0;
    return PMPI_Test(request, flag, status);
}

static void note(uint64_t word) {
    digest = (digest ^ word) * 0x100000001b3U;
}

typedef void gemm_function(int order, int op_a, int op_b, int m, int n, int k, float alpha, const float *a,
                           int lda, const float *b, int ldb, float beta, float *c, int ldc);
__attribute__((visibility("default"))) gemm_function cblas_sgemm;

static int products;

void cblas_sgemm(int order, int op_a, int op_b, int m, int n, int k, float alpha, const float *a, int lda,
                 const float *b, int ldb, float beta, float *c, int ldc) {
    static gemm_function *real;
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "cblas_sgemm");
    products++;
    note((uint64_t)m << 40 | (uint64_t)n << 20 | (uint64_t)k);
    real(order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

static void note_entries(dla_matrix *a) {
    dla_local mine;
    OK(dla_matrix_local(a, &mine));
    for (int64_t j = 0; j < mine.cols; j++)
        for (int64_t i = 0; i < mine.rows; i++)
            note(((const uint32_t *)mine.data)[i + j * mine.ld]);
}

static void factor(dla_matrix *a, dla_method method, dla_matrix *inverse) {
    dla_factors *factors;
    OK(dla_matrix_fill_random(a, 3));
    OK(dla_shift_diagonal(method == DLA_CHOLESKY ? N : 0, a));
    OK(dla_factor(a, method, NULL, &factors));
    note_entries(a);
    if (inverse) {
        OK(dla_inverse(factors, inverse));
        note_entries(inverse);
    }
    dla_factors_destroy(factors);
}

static uint64_t digest_of_run(dla_matrix *a, dla_matrix *b, int delay) {
    polls_to_deny = delay;
    digest = 0;
    OK(dla_matrix_fill_random(a, 1));
    OK(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, a, 0, b));
    OK(dla_gemm_using(DLA_ALGORITHM_FOX, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, a, 1, b));
    OK(dla_syrk(DLA_LOWER, DLA_NO_TRANS, 1, a, 1, b));
    OK(dla_shift_diagonal(N, a));
    OK(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 1, a, b));
    note_entries(b);
    factor(a, DLA_LU, b);
    factor(a, DLA_CHOLESKY, b);
    factor(a, DLA_QR, NULL);
    return digest;
}

int main(int argc, char **argv) {
    dla_matrix *a, *b;
    OK(dla_init(&argc, &argv));
    OK(dla_matrix_create(dla_world(), DLA_F32, N, N, NULL, &a));
    OK(dla_matrix_create_like(a, DLA_DEFAULT_TYPE, &b));
    uint64_t prompt = digest_of_run(a, b, 0);
    CHECK(products > 0);
    CHECK(digest_of_run(a, b, 200) == prompt);
    OK(dla_grid_set_broadcast(dla_world(), DLA_SCOPE_ALL, DLA_BROADCAST_RING));
    CHECK(digest_of_run(a, b, 3 * dla_grid_rank(dla_world())) == prompt);
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
    return (int)dla_finalize();
}
