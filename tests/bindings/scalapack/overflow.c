/* A ScaLAPACK program for 2 ranks, linked with the layer, whose workspaces ScaLAPACK cannot count in 32 bits.
 */
#include "arrays.h"
#include <math.h>
#include <mpi.h>
#include <stdio.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);

typedef void routine(const void *first, ...);
routine pdsyevd_, pdsyev_, pzheev_, pzheevd_, pdsyevr_, pdgesvd_, pdhseqr_, pdgeqrf_;

#define LENGTHS (size_t)1, (size_t)1, (size_t)1
static const int QUERY = -1;
static int failures;

static void expect(bool holds, const char *what, int n) {
    if (!holds)
        fprintf(stderr, "%s fails at order %d\n", what, n);
    failures += !holds;
}

/* Either ScaLAPACK's answer, which holds a share of the vectors, or beyond its range the layer's few entries.
 */
static void check_answer(const char *name, int n, double answer, int info) {
    expect(info == 0 && (n < 30000 ? answer >= 0.4 * n * n : answer == 8), name, n);
}

/* A query reads no entry. */
static void ask_for_workspaces(int n) {
    array a = {.descriptor = {1, chosen.context, n, n, 64, 64, 0, 0, n}};
    double work[16], rwork[8], unused[8];
    int iwork[8], info = 99, one = 1;
    pdsyevd_("V", "L", &n, WHOLE(a), unused, WHOLE(a), work, &QUERY, iwork, &QUERY, &info, LENGTHS);
    check_answer("pdsyevd", n, *work, info);
    pdsyev_("V", "L", &n, WHOLE(a), unused, WHOLE(a), work, &QUERY, &info, LENGTHS);
    check_answer("pdsyev", n, *work, info);
    pzheev_("V", "L", &n, WHOLE(a), unused, WHOLE(a), work, &QUERY, rwork, &QUERY, &info, LENGTHS);
    check_answer("pzheev", n, *work, info);
    pzheevd_("V", "L", &n, WHOLE(a), unused, WHOLE(a), work, &QUERY, rwork, &QUERY, iwork, &QUERY, &info,
             LENGTHS);
    check_answer("pzheevd", n, *rwork, info);
    pdsyevr_("V", "A", "L", &n, WHOLE(a), unused, unused, &one, &n, iwork + 6, iwork + 7, unused, WHOLE(a),
             work, &QUERY, iwork, &QUERY, &info, LENGTHS);
    check_answer("pdsyevr", n, *work, info);
    pdgesvd_("V", "V", &n, &n, WHOLE(a), unused, WHOLE(a), WHOLE(a), work, &QUERY, &info, LENGTHS);
    check_answer("pdgesvd", n, *work, info);
    if (n < 30000) /* ScaLAPACK's own answer reads H */
        return;
    pdhseqr_("S", "I", &n, &one, &n, unused, a.descriptor, unused, unused, unused, a.descriptor, work, &QUERY,
             iwork, &QUERY, &info, LENGTHS);
    check_answer("pdhseqr", n, *work, info);
}

/* A workspace holds a panel, so huge blocks make it overflow on a matrix that a test can afford. */
static void solve_in_huge_blocks(int n) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = copy_of(a);
    double work[8], *values = room_for((size_t)n);
    int iwork[8], info = 99, length = 8;
    pdsyevd_("V", "L", &n, WHOLE(spent), values, WHOLE(z), work, &length, iwork, &length, &info, LENGTHS);
    vector v = probe(n);
    expect(info == 0 && discrepancy(times(a, ALL, times(z, ALL, v)), times(z, ALL, weighted(values, v))) < 30,
           "pdsyevd", n);
    spent = copy_of(a);
    pdgeqrf_(&n, &n, WHOLE(spent), values, work, &(int){-12345}, &info);
    expect(info == 0 && discrepancy(adjoint_times(a, ALL, times(a, ALL, v)),
                                    adjoint_times(spent, UPPER, times(spent, UPPER, v))) < 30,
           "pdgeqrf", n);
    if (a.held[1] > 0)
        *(double *)a.data = NAN;
    pdgeqrf_(&n, &n, WHOLE(a), values, work, &length, &info);
    expect(info == -9, "refusing NaN by LWORK's position", n);
    release_all();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    chosen = (setting){.type = DOUBLE, .block = 1 << 24};
    Cblacs_get(-1, 0, &chosen.context);
    Cblacs_gridinit(&chosen.context, "Row", 1, 2);
    Cblacs_gridinfo(chosen.context, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
    const int orders[] = {2000, 25000, 70000, 93000, 131100, 500000};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        ask_for_workspaces(orders[i]);
    solve_in_huge_blocks(200);
    MPI_Finalize();
    return failures > 0;
}
