/* A ScaLAPACK program that knows nothing of dla. `compare` runs it with and without the layer. */
#include "arrays.h"
#include "trials.h"
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_exit(int keep_mpi);

static const char letters[] = "sdcz";
static int rank;

static _Noreturn void stop(int status, const char *message) {
    if (rank == 0)
        fprintf(stderr, "%s\n", message);
    MPI_Finalize();
    exit(status);
}

static void require_usage(bool kept) {
    if (!kept)
        stop(2,
             "usage: dla-bench-unchanged [-t s|d|c|z] [-p GRID-ROWS] [-b BLOCK] [-k RIGHT-HAND-SIDES]\n"
             "           [-m MILLISECONDS] [ROUTINE:]N...\n"
             "Times a routine, such as gesv, or all of them, at order N. Each is repeated until it has had\n"
             "the milliseconds, and its best time is printed.");
}

static int positive(const char *text) {
    char *end;
    long value = strtol(text, &end, 10);
    require_usage(!*end && value > 0 && value <= 1000000);
    return (int)value;
}

static void measure(const trial *t, int n, double enough) {
    double best = INFINITY, began = MPI_Wtime(), times[2] = {0};
    while (times[1] < enough) {
        outcome result = {0};
        t->run(n, &result);
        release_all();
        if (result.info != 0 || !(result.residual < 30)) {
            fprintf(stderr, "%s:%d: INFO is %d and the residual %g\n", t->name, n, result.info,
                    result.residual);
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        }
        MPI_Allreduce((double[]){result.seconds, MPI_Wtime() - began}, times, 2, MPI_DOUBLE, MPI_MAX,
                      MPI_COMM_WORLD);
        best = fmin(best, times[0]);
    }
    if (rank == 0)
        printf("p%c%s %d %.6f\n", letters[chosen.type], t->name, n, best);
}

static void measure_named(char *word, double enough) {
    char *colon = strchr(word, ':');
    int n = positive(colon ? colon + 1 : word), matches = 0;
    if (colon)
        *colon = '\0';
    const trial *const families[] = {products, systems, spectra};
    for (int i = 0; i < 3; i++) {
        for (const trial *t = families[i]; t->name; t++) {
            if (!colon || strcmp(t->name, word) == 0) {
                measure(t, n, enough);
                matches++;
            }
        }
    }
    require_usage(matches > 0);
}

int main(int argc, char **argv) {
    int size, rows = 1, milliseconds = 100;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    chosen = (setting){.type = DOUBLE, .block = 64, .nrhs = 1};
    for (int option; (option = getopt(argc, argv, ":t:p:b:k:m:")) != -1;) {
        require_usage(option != '?' && option != ':');
        if (option == 't') {
            require_usage(strlen(optarg) == 1 && strchr(letters, *optarg));
            chosen.type = (precision)(strchr(letters, *optarg) - letters);
        } else {
            *(option == 'p'   ? &rows
              : option == 'b' ? &chosen.block
              : option == 'k' ? &chosen.nrhs
                              : &milliseconds) = positive(optarg);
        }
    }
    require_usage(optind < argc);
    if (size % rows != 0)
        stop(2, "the grid's rows do not divide the number of ranks");
    Cblacs_get(-1, 0, &chosen.context);
    Cblacs_gridinit(&chosen.context, "Row", rows, size / rows);
    Cblacs_gridinfo(chosen.context, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
    for (int i = optind; i < argc; i++)
        measure_named(argv[i], milliseconds * 1e-3);
    Cblacs_exit(0);
    return 0;
}
