/* On 6 x 6 ranks, the busiest has no more traffic in Cholesky and gemm than in ScaLAPACK's with blocks of 32.
 */
#include "traffic.h"

#include <stdlib.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void pdpotrf_(const char *part, const int *n, void *a, const int *row, const int *col, const int *layout,
              int *info, size_t length);
void pdgemm_(const char *op_a, const char *op_b, const int *m, const int *n, const int *k,
             const double *alpha, const void *a, const int *a_row, const int *a_col, const int *a_layout,
             const void *b, const int *b_row, const int *b_col, const int *b_layout, const double *beta,
             void *c, const int *c_row, const int *c_col, const int *c_layout);

static const int N = 768, BLOCK = 32, FIRST = 1;

/* The agreement on the arguments, which ScaLAPACK's gemm does without. */
static const double AGREEMENT_BYTES = 2048;

static dla_local local_of(const dla_matrix *a) {
    dla_local local = {0};
    must(dla_matrix_local(a, &local));
    return local;
}

static bool is_no_more(const char *name, traffic ours, traffic theirs, double allowance) {
    if (dla_grid_rank(dla_world()) == 0)
        printf("%-9s %.0f messages and %.0f bytes; ScaLAPACK %.0f and %.0f\n", name, ours.messages,
               ours.bytes, theirs.messages, theirs.bytes);
    return ours.bytes > 0 && ours.messages <= theirs.messages && ours.bytes <= theirs.bytes + allowance;
}

int main(void) {
    start_counting();
    dla_grid *world = dla_world();
    int context, info;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row", dla_grid_rows(world), dla_grid_cols(world));
    dla_matrix *ours[3], *theirs[3];
    for (int i = 0; i < 3; i++) {
        must(dla_shift_diagonal(N, ours[i] = random_matrix(world, N, N, 0)));
        must(dla_shift_diagonal(N, theirs[i] = random_matrix(world, N, N, BLOCK)));
    }
    const int layout[] = {1, context, N, N, BLOCK, BLOCK, 0, 0, (int)local_of(theirs[0]).ld};
    void *a = local_of(theirs[0]).data, *b = local_of(theirs[1]).data, *c = local_of(theirs[2]).data;

    take_traffic(NULL);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, ours[0], ours[1], 0, ours[2]));
    traffic sent = take_traffic(NULL);
    pdgemm_("N", "N", &N, &N, &N, &(double){1}, a, &FIRST, &FIRST, layout, b, &FIRST, &FIRST, layout,
            &(double){0}, c, &FIRST, &FIRST, layout);
    bool holds = is_no_more("gemm", sent, take_traffic(NULL), AGREEMENT_BYTES);

    dla_factors *factors;
    must(dla_factor(ours[0], DLA_CHOLESKY, NULL, &factors));
    sent = take_traffic(NULL);
    pdpotrf_("L", &N, a, &FIRST, &FIRST, layout, &info, 1);
    holds = is_no_more("Cholesky", sent, take_traffic(NULL), 0) && holds && info == 0;
    dla_factors_destroy(factors);
    for (int i = 0; i < 3; i++) {
        dla_matrix_destroy(ours[i]);
        dla_matrix_destroy(theirs[i]);
    }
    must(dla_finalize());
    return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}
