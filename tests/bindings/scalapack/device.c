/* Usage: ROUTINE ORDER [WORK]
 * A ScaLAPACK program that checks one call. With WORK, the last rank's stand-in fails after so much of it. */
#include "arrays.h"
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);

typedef void routine(const void *first, ...);
routine pdgemm_, pdgesv_, pdgeqrf_;

/* Each leaves A X = B, but for QR, which is there to fail. */
static bool is_right(const char *name, int n) {
    array a = random_array(n, n, GENERAL, 1), factors = copy_of(a);
    array b = random_array(n, n, GENERAL, 2), x = copy_of(b);
    int info = 0, length = n * n;
    if (strcmp(name, "gemm") == 0)
        pdgemm_("N", "N", &n, &n, &n, scalar(1), WHOLE(a), WHOLE(x), scalar(0), WHOLE(b));
    else if (strcmp(name, "gesv") == 0)
        pdgesv_(&n, &n, WHOLE(factors), room_for((size_t)n), WHOLE(x), &info);
    else
        pdgeqrf_(&n, &n, WHOLE(factors), room_for((size_t)n), room_for((size_t)length), &length, &info);
    puts("returned");
    return !info && discrepancy(times(a, ALL, times(x, ALL, probe(n))), times(b, ALL, probe(n))) < 30;
}

int main(int argc, char **argv) {
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    chosen = (setting){.type = DOUBLE, .block = 64};
    Cblacs_get(-1, 0, &chosen.context);
    Cblacs_gridinit(&chosen.context, "Row", 1, ranks);
    Cblacs_gridinfo(chosen.context, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
    bool (*fail_work)(int64_t);
    *(void **)&fail_work = dlsym(RTLD_DEFAULT, "stand_in_fail_work");
    if (argc > 3 && chosen.me[1] == ranks - 1)
        fail_work(strtol(argv[3], NULL, 10));
    bool right = is_right(argv[1], (int)strtol(argv[2], NULL, 10));
    MPI_Finalize();
    return right ? 0 : 2;
}
