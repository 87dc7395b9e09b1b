/* A ScaLAPACK program for 5 ranks, on each kind of BLACS grid. It is linked with the layer. */
#include "arrays.h"
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridmap(int *context, const int *map, int ld, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);
int Csys2blacs_handle(MPI_Comm communicator);
void Cblacs_exit(int keep_mpi);

typedef void routine(const void *first, ...);
routine pdgesv_, pdgetrf_, pdgecon_, pdpotrf_, pdgemr2d_;

static const int N = 23, NRHS = 3;
static int everyone;
static int communicators; /* that have been duplicated, by dla or the BLACS */
static bool none_left;

__attribute__((visibility("default"))) int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    communicators++;
    return none_left ? MPI_ERR_INTERN : PMPI_Comm_dup(comm, newcomm);
}

static void check(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "failed on a %d x %d grid: %s\n", chosen.procs[0], chosen.procs[1], what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static bool is_member(void) {
    return chosen.me[0] >= 0;
}

static void choose(int context, int block) {
    chosen = (setting){.type = DOUBLE, .context = context, .block = block};
    Cblacs_gridinfo(context, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
}

static void check_solve(void) {
    array a = random_array(N, N, GENERAL, 1), factors = copy_of(a);
    array b = random_array(N, NRHS, GENERAL, 2), x = copy_of(b);
    int info = 0;
    if (is_member())
        pdgesv_(&N, &NRHS, WHOLE(factors), room_for((size_t)N), WHOLE(x), &info);
    vector v = probe(NRHS);
    check(info == 0 && discrepancy(times(a, ALL, times(x, ALL, v)), times(b, ALL, v)) < 30, "pdgesv");
}

/* The estimate that ScaLAPACK's pdgecon makes from the layer's factors, for a norm of 1. */
static double inverse_norm(void) {
    enum { ROOM = 1000 };
    array a = random_array(N, N, DEFINITE, 1);
    double rcond;
    int info;
    pdgetrf_(&N, &N, WHOLE(a), room_for((size_t)N), &info);
    pdgecon_("1", &N, WHOLE(a), scalar(1), &rcond, room_for(ROOM), &(int){ROOM}, room_for(ROOM), &(int){ROOM},
             &info, (size_t)1);
    check(info == 0, "pdgecon");
    return 1 / rcond;
}

static void check_info(void) {
    array a = zero_array(N, N, chosen.block);
    int info;
    pdgetrf_(&N, &N, WHOLE(a), room_for((size_t)N), &info);
    check(info == 1, "a zero pivot");
    pdgetrf_(&N, &(int){-1}, WHOLE(a), room_for((size_t)N), &info);
    check(info == -2, "a negative size");
    pdpotrf_("X", &N, WHOLE(a), &info, (size_t)1);
    check(info == -1, "a wrong letter");
    a.descriptor[5]++;
    pdgetrf_(&N, &N, WHOLE(a), room_for((size_t)N), &info);
    check(info == -606, "blocks that are not square");
}

static void check_copy_from_everyone(void) {
    setting target = chosen;
    choose(everyone, 2);
    array a = random_array(N, N, GENERAL, 3);
    vector expected = times(a, ALL, probe(N));
    chosen = target;
    array b = zero_array(N, N, chosen.block);
    pdgemr2d_(&N, &N, WHOLE(a), WHOLE(b), &everyone);
    check(discrepancy(times(b, ALL, probe(N)), expected) < 30, "pdgemr2d");
}

static void try_context(int context, double expected_norm) {
    choose(context, 4);
    check_solve();
    check_copy_from_everyone();
    if (is_member()) {
        check(fabs(inverse_norm() / expected_norm - 1) < 1e-10, "the condition estimate");
        check_info();
        Cblacs_gridexit(context);
    }
    release_all();
}

static int grid_from(int handle, const char *order, int rows, int cols) {
    Cblacs_gridinit(&handle, order, rows, cols);
    return handle;
}

/* Returns how many communicators the layer duplicated. */
static int solve_in(int context) {
    int before = communicators;
    choose(context, 4);
    check_solve();
    release_all();
    return communicators - before;
}

/* The ranks take part in different numbers of grids, so they drop them at different times. */
static void try_many_contexts(int world) {
    enum { COUNT = 30 };
    int alike[COUNT], unlike[COUNT];
    for (int i = 0; i < COUNT; i++) {
        alike[i] = grid_from(world, "Col", 2, 2);
        check(solve_in(alike[i]) == 0 || i == 0, "contexts that are alike share dla's communicators");
    }
    for (int i = 0; i < 2 * COUNT; i++) {
        int map[] = {i % 5, (i + 1 + i / 5 % 3) % 5, (i + 4) % 5};
        if (i < COUNT) {
            unlike[i] = world;
            Cblacs_gridmap(&unlike[i], map, 1, 1, 2 + i / 15);
        }
        solve_in(unlike[i < COUNT ? i : 7 * i % COUNT]);
    }
}

int main(int argc, char **argv) {
    int rank, world;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Cblacs_get(-1, 0, &world);
    everyone = grid_from(world, "Row", 1, 5);
    choose(everyone, 4);
    double norm = inverse_norm();
    check(norm > 0.1 / sqrt(N) && norm < 1, "the norm of the inverse");

    /* Each context takes the number of the one before. */
    try_context(grid_from(world, "Row", 2, 2), norm);
    try_context(grid_from(world, "Col", 2, 2), norm);
    try_context(grid_from(world, "Row", 3, 1), norm);
    int mapped = world;
    Cblacs_gridmap(&mapped, (int[]){4, 0, 3, 1}, 2, 2, 2);
    try_context(mapped, norm);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, rank >= 2, -rank, &reversed);
    try_context(rank >= 2 ? grid_from(Csys2blacs_handle(reversed), "Row", 1, 3) : -1, norm);
    try_many_contexts(world);
    int last = grid_from(world, "Row", 5, 1);
    none_left = true;
    check(solve_in(last) > 0, "the layer has found no communicator left");
    Cblacs_exit(0);
    return 0;
}
