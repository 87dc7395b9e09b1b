/* dla starts a call with several agreements and takes its workspace from the heap, which a small call does
 * not earn back. bench/unchanged/compare shows the crossovers. */
#include "worth.h"

#include "arguments.h"
#include <sys/param.h>

typedef struct crossover {
    double share; /* of the sizes' product, on each process */
    int thinnest; /* of the sizes */
} crossover;

static const crossover crossovers[] = {[ANY_SIZE] = {0, 1},
                                       [SYMMETRIC_PRODUCT] = {1e7, 1},
                                       [RANK_2K_UPDATE] = {1e7, 1},
                                       [TRANSPOSE] = {1e7, 1},
                                       [SUM] = {1e7, 1},
                                       [LOCAL_SUM] = {1e7, 1},
                                       [PIVOTED_QR] = {1e7, 1},
                                       [LQ] = {1e7, 1},
                                       [APPLYING_Q] = {1e7, 1},
                                       [FORMING_Q] = {1e7, 1},
                                       [EIGENPAIRS_BY_QR] = {1e7, 1},
                                       [EIGENPAIRS_BY_MRRR] = {1e7, 1},
                                       [EIGENVALUES_ALONE] = {1e7, 1},
                                       [REDUCTION] = {1e7, 1},
                                       [FASTER_REDUCTION] = {1e7, 1},
                                       [HESSENBERG] = {1e7, 1},
                                       [SCHUR] = {1e7, 1},
                                       [SCHUR_BY_DOUBLE_SHIFTS] = {1e7, 1},
                                       [PRODUCT] = {3e7, 128},
                                       [RANK_K_UPDATE] = {2e8, 256},
                                       [TRIANGULAR_PRODUCT] = {2e8, 256},
                                       [TRIANGULAR_SOLVE] = {3e7, 64},
                                       [COPY] = {5e4, 1},
                                       [LU] = {4e6, 64},
                                       [CHOLESKY] = {1e9, 1},
                                       [SOLVE] = {1e7, 1},
                                       [INVERSE] = {2e7, 1},
                                       [QR] = {2e7, 1},
                                       [ALL_EIGENPAIRS] = {1e6, 1},
                                       [FEW_EIGENVALUES] = {1e9, 1},
                                       [SINGULAR_VALUES] = {2e4, 1}};

static bool all_sizes;

__attribute__((constructor)) static void read_setting(void) {
    all_sizes = is_switched_on("DLA_SCALAPACK_ALL_SIZES");
}

bool is_worth_serving(work w, dla_type type, place p) {
    double product = (double)w.sizes[0] * (double)w.sizes[1] * (double)w.sizes[2];
    double weight = !is_complex(type) ? 1 : w.kind >= COPY && w.kind <= LOCAL_SUM ? 2 : 4;
    int64_t thinnest = MIN(w.sizes[0], MIN(w.sizes[1], w.sizes[2]));
    crossover least = all_sizes ? (crossover){0, 1} : crossovers[w.kind];
    return thinnest >= least.thinnest && weight * product >= least.share * p.procs[ROWS] * p.procs[COLS];
}
