/* A ScaLAPACK program for 2 ranks, linked with the layer, that has ever more address space to spare. */
#include "arrays.h"
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);

typedef void routine(const void *first, ...);
routine pdgetrf_, pdgetrs_;

enum { MEGABYTE = 1 << 20 };
static const int ONE = 1;

static void allow(rlim_t more_bytes) {
    char pages[100] = "";
    FILE *usage = fopen("/proc/self/statm", "r");
    struct rlimit space;
    if (!usage || !fgets(pages, sizeof pages, usage) || fclose(usage) != 0 ||
        getrlimit(RLIMIT_AS, &space) != 0)
        abort();
    space.rlim_cur =
        more_bytes ? strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + more_bytes : space.rlim_max;
    setrlimit(RLIMIT_AS, &space);
}

/* Without the layer, the program would still have most of its room after the calls. */
static bool solves_within(rlim_t room, int n) {
    array a = random_array(n, n, GENERAL, 1), factors = copy_of(a);
    array b = random_array(n, 1, GENERAL, 2), x = copy_of(b);
    int info[2], *pivots = room_for((size_t)n);
    allow(room);
    pdgetrf_(&n, &n, WHOLE(factors), pivots, &info[0]);
    pdgetrs_("N", &n, &ONE, WHOLE(factors), pivots, WHOLE(x), &info[1], (size_t)1);
    void *volatile rest = malloc(MIN(room, 16UL * MEGABYTE) - MEGABYTE);
    bool has_rest = rest;
    free(rest);
    allow(0);
    bool solved = discrepancy(times(a, ALL, times(x, ALL, probe(1))), times(b, ALL, probe(1))) < 30;
    release_all();
    if (!solved || info[0] || info[1] || !has_rest)
        fprintf(stderr, "with %lu bytes: INFO %d and %d, %s\n", (unsigned long)room, info[0], info[1],
                solved ? "and the room is gone" : "and a wrong solution");
    return solved && !info[0] && !info[1] && has_rest;
}

int main(int argc, char **argv) {
    mallopt(M_MMAP_THRESHOLD, 32 << 10); /* so that what is freed leaves the address space */
    MPI_Init(&argc, &argv);
    chosen = (setting){.type = DOUBLE, .block = 8};
    Cblacs_get(-1, 0, &chosen.context);
    Cblacs_gridinit(&chosen.context, "Row", 1, 2);
    Cblacs_gridinfo(chosen.context, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
    bool solved = solves_within(1UL << 40, 300); /* the BLAS takes its buffer */
    for (rlim_t room = 3 * MEGABYTE / 2; room < 16UL * MEGABYTE; room += room / 2)
        solved = solves_within(room, 800 + (int)(room >> 17)) && solved;
    MPI_Finalize();
    return !solved;
}
