/* Usage: PROGRAM record|compare FOLDER small|large ROUNDS SEED [CASE|ROUTINE]
 * Each round calls every routine, with one flaw after another: small in every precision, large in one. */
#include "routines.h"

#include <ctype.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);

/* At the large size the layer serves a real call on two ranks by default. */
static const struct {
    const char *name;
    trial *run;
    int large;
} trials[] = {{"gemm", try_gemm, 590},    {"symm", try_symm, 850},     {"hemm", try_hemm, 850},
              {"syrk", try_syrk, 1000},   {"herk", try_herk, 1000},    {"syr2k", try_syr2k, 1000},
              {"her2k", try_her2k, 1000}, {"trmm", try_trmm, 1260},    {"trsm", try_trsm, 400},
              {"geadd", try_geadd, 780},  {"tran", try_tran, 780},     {"gemr2d", try_gemr2d, 320},
              {"getrf", try_getrf, 210},  {"getrs", try_getrs, 780},   {"gesv", try_gesv, 210},
              {"getri", try_getri, 590},  {"potrf", try_potrf, 1260},  {"potrs", try_potrs, 780},
              {"posv", try_posv, 1260},   {"potri", try_potri, 590},   {"trtri", try_trtri, 590},
              {"trtrs", try_trtrs, 400},  {"geqrf", try_geqrf, 350},   {"geqpf", try_geqpf, 350},
              {"gelqf", try_gelqf, 350},  {"unmqr", try_unmqr, 350},   {"ungqr", try_ungqr, 370},
              {"gels", try_gels, 350},    {"heev", try_heev, 130},     {"heevd", try_heevd, 130},
              {"heevr", try_heevr, 130},  {"heevx", try_heevx, 130},   {"hegvx", try_hegvx, 130},
              {"hegst", try_hegst, 740},  {"hengst", try_hengst, 740}, {"gesvd", try_gesvd, 50},
              {"gehrd", try_gehrd, 290},  {"unmhr", try_unmhr, 360},   {"hseqr", try_hseqr, 290},
              {"lahqr", try_lahqr, 290},  {"*", try_liberties, 590}};

enum { TRIALS = sizeof trials / sizeof *trials, PRECISIONS = 4, FLAWS = OUT_OF_MEMORY + 1 };
enum { LD = 8 };

static void make_illegal(int *size, array *a) {
    int pick = draw(0, 7);
    bool is_eigensolver = strncmp(chosen.name, "heev", 4) == 0 || strcmp(chosen.name, "hegvx") == 0;
    /* ScaLAPACK's eigensolvers hang if some ranks alone object. */
    bool here = is_chosen_rank() || is_eigensolver;
    /* On every rank a smaller size is legal, and p?heevd itself is wrong on a leading submatrix. */
    bool smaller = pick == 1 && here && *size > 1 && !(is_complex() && strcmp(chosen.name, "heevd") == 0);
    *size = pick == 0 ? -1 : smaller ? *size - 1 : pick == 2 && here ? 0 : *size;
    a->descriptor[LD] = pick == 3 && here ? 0 : a->descriptor[LD];
    a->row += pick == 4 ? 3 : 0;
    /* After an illegal size or descriptor, these compare across ranks an option that they have not set. */
    chosen.blames_by_chance = pick <= 4 && (is_eigensolver || strcmp(chosen.name, "gels") == 0);
}

void spoil(int *size, array *const *operands) {
    int count = 0;
    while (operands[count])
        count++;
    array *a = operands[draw(0, count - 1)];
    int row = draw(0, a->size[0] - 1), col = draw(0, a->size[1] - 1);
    int successes = draw(0, 1) ? draw(0, 15) : draw(0, 60), failures = draw(0, 1) ? 1 : 1000;
    if (chosen.flaw == NOT_FINITE)
        set_entries(a, row, col, draw(0, 2) ? NAN : INFINITY);
    else if (chosen.flaw == ILLEGAL && size)
        make_illegal(size, a);
    else if (chosen.flaw == OUT_OF_MEMORY && is_chosen_rank())
        starve_dla(successes, failures);
}

static void run_case(int number, bool large, unsigned seed, int ranks) {
    int which = number / PRECISIONS % TRIALS, round = number / PRECISIONS / TRIALS;
    chosen = (setting){number, trials[which].name, (precision)(number % PRECISIONS),
                       .flaw = (flaw)(round % FLAWS)};
    if (large && (which + round) % PRECISIONS != (int)chosen.type)
        return;
    seed_case(seed);
    chosen.block = large ? draw(20, 70) : draw(1, 7);
    chosen.least_size = large ? trials[which].large * (is_complex() ? 3 : 4) / 4 : 1;
    chosen.most_size = large ? chosen.least_size + 20 : 40;
    int rows = draw(1, ranks < 3 ? ranks : 3),
        cols = draw(0, 2) || large ? ranks / rows : draw(1, ranks / rows);
    Cblacs_get(-1, 0, &chosen.context);
    Cblacs_gridinit(&chosen.context, draw_letter("RC"), rows, cols);
    int context = chosen.context;
    if (context < 0)
        return;
    Cblacs_gridinfo(context, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
    trials[which].run();
    starve_dla(0, 0);
    end_case();
    Cblacs_gridexit(context);
}

static int number_in(const char *text) {
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc < 6)
        MPI_Abort(MPI_COMM_WORLD, 2);
    open_record(argv[2], rank, strcmp(argv[1], "compare") == 0);
    for (int number = 0; number < number_in(argv[4]) * TRIALS * PRECISIONS; number++)
        if (argc == 6 ||
            (isdigit(*argv[6]) ? number == number_in(argv[6])
                               : strcmp(argv[6], trials[number / PRECISIONS % TRIALS].name) == 0))
            run_case(number, strcmp(argv[3], "large") == 0, (unsigned)number_in(argv[5]), ranks);
    int differences = close_record();
    MPI_Finalize();
    return differences > 0;
}
