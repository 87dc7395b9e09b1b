/* On 6 x 6 ranks, the busiest has no more traffic in Cholesky and gemm than in ScaLAPACK's with blocks of 32.
 * Its bytes in the eigensolver and the SVD fall from 2 x 2 ranks to 6 x 6, and stay within a factor of
 * ScaLAPACK's. */
#include "traffic.h"

#include <math.h>
#include <stdlib.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void pdpotrf_(const char *part, const int *n, void *a, const int *row, const int *col, const int *layout,
              int *info, size_t length);
void pdgemm_(const char *op_a, const char *op_b, const int *m, const int *n, const int *k,
             const double *alpha, const void *a, const int *a_row, const int *a_col, const int *a_layout,
             const void *b, const int *b_row, const int *b_col, const int *b_layout, const double *beta,
             void *c, const int *c_row, const int *c_col, const int *c_layout);

#define MATRIX void *, const int *, const int *, const int *
void pdsyevd_(const char *job, const char *part, const int *n, MATRIX, double *values, MATRIX, double *work,
              const int *room, int *integers, const int *integer_room, int *info, size_t, size_t);
void pdgesvd_(const char *left, const char *right, const int *m, const int *n, MATRIX, double *values, MATRIX,
              MATRIX, double *work, const int *room, int *info, size_t, size_t);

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

static void decompose_in_scalapack(bool singular, int context, dla_matrix *const *m, double *values) {
    int room = 4 * N * N, info;
    double *work = malloc(2 * (size_t)room * sizeof *work);
    const int layout[] = {1, context, N, N, BLOCK, BLOCK, 0, 0, (int)local_of(m[0]).ld};
#define WHOLE(i) local_of(m[i]).data, &FIRST, &FIRST, layout
    if (singular)
        pdgesvd_("V", "V", &N, &N, WHOLE(0), values, WHOLE(1), WHOLE(2), work, &room, &info, 1, 1);
    else
        pdsyevd_("V", "L", &N, WHOLE(0), values, WHOLE(1), work, &room, (int *)(work + room), &room, &info, 1,
                 1);
    free(work);
    if (info != 0)
        exit(EXIT_FAILURE);
}

/* On the first side x side ranks. */
static traffic decompose(bool singular, int side, bool by_scalapack) {
    bool member = dla_grid_rank(dla_world()) < side * side;
    int context;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row", side, side);
    dla_grid *grid;
    must(dla_grid_split(dla_world(), member, &grid));
    dla_matrix *m[3];
    for (int i = 0; i < 3; i++)
        m[i] = random_matrix(grid, N, N, by_scalapack ? BLOCK : 0);
    double *values = malloc((size_t)N * sizeof *values);
    take_traffic(NULL);
    if (member && by_scalapack)
        decompose_in_scalapack(singular, context, m, values);
    else if (member)
        must(singular ? dla_svd(m[0], values, m[1], m[2]) : dla_eigh(m[0], values, m[1], NULL, NULL));
    traffic sent = take_traffic(NULL);
    free(values);
    for (int i = 0; i < 3; i++)
        dla_matrix_destroy(m[i]);
    dla_grid_destroy(grid);
    return sent;
}

static bool spectra_scale(void) {
    bool holds = true;
    for (int singular = 0; singular < 2; singular++) {
        double before = INFINITY;
        for (int side = 2; side <= 6; side += 2) {
            traffic ours = decompose(singular, side, false), theirs = decompose(singular, side, true);
            double excess = singular ? 1 : side > 2 ? 0.2 : 0;
            holds = is_no_more(singular ? "SVD" : "eigh", ours, theirs, excess * theirs.bytes) &&
                    ours.bytes < before && holds;
            before = ours.bytes;
        }
    }
    return holds;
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
    holds = spectra_scale() && holds;
    for (int i = 0; i < 3; i++) {
        dla_matrix_destroy(ours[i]);
        dla_matrix_destroy(theirs[i]);
    }
    must(dla_finalize());
    return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}
