/* dla starts a call with several agreements and takes its workspace from the heap, which a small call does
 * not earn back. bench/unchanged/compare shows the crossovers. */
#include "worth.h"

#include "arguments.h"
#include <math.h>
#include <sys/param.h>

typedef struct crossover {
    double share; /* of the sizes' product, on each process */
    int thinnest; /* of the sizes */
    double alone; /* the least product on a single process, if that is more */
} crossover;

static const crossover crossovers[] = {[ANY_SIZE] = {0, 1, 0},
                                       [NO_SIZE] = {INFINITY, 1, 0},
                                       [PRODUCT] = {1e8, 128, 0},
                                       [SYMMETRIC_PRODUCT] = {3e8, 128, 0},
                                       [RANK_K_UPDATE] = {8e8, 256, 0},
                                       [TRIANGULAR_PRODUCT] = {1.5e9, 256, 0},
                                       [TRIANGULAR_SOLVE] = {3e7, 64, 0},
                                       [UNSHARED_SOLVE] = {4e9, 64, 0},
                                       [COPY] = {5e4, 1, 0},
                                       [SUM] = {3e5, 64, 0},
                                       [LU] = {4e6, 64, 0},
                                       [CHOLESKY] = {1e9, 1, 0},
                                       [SOLVE] = {1e7, 1, 0},
                                       [INVERSE] = {1e8, 1, 2e9},
                                       [QR] = {2e7, 1, 0},
                                       [REFLECTORS] = {2e7, 64, 0},
                                       [ALL_EIGENVALUES] = {1e6, 1, 0},
                                       [FEW_EIGENVALUES] = {1e9, 1, 0},
                                       [REDUCTION] = {5e8, 1, 0},
                                       [SINGULAR_VALUES] = {2e4, 1, 0},
                                       [SCHUR] = {1e7, 1, 0}};

static bool all_sizes;

__attribute__((constructor)) static void read_setting(void) {
    all_sizes = is_switched_on("DLA_SCALAPACK_ALL_SIZES");
}

bool is_worth_serving(work w, dla_type type, place p) {
    double product = (double)w.sizes[0] * (double)w.sizes[1] * (double)w.sizes[2];
    double weight = !is_complex(type) ? 1 : w.kind == COPY || w.kind == SUM ? 2 : 4;
    int64_t thinnest = MIN(w.sizes[0], MIN(w.sizes[1], w.sizes[2]));
    crossover least = crossovers[all_sizes ? ANY_SIZE : w.kind];
    int procs = p.procs[ROWS] * p.procs[COLS];
    return thinnest >= least.thinnest &&
           weight * product >= MAX(least.share * procs, procs == 1 ? least.alone : 0);
}
