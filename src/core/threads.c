#include "core/threads.h"

#include "core/blas_threads.h"
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* The count as the BLAS or dla last set it. Any other count is the program's own choice. */
static _Atomic int unchosen_threads;

int dla_blas_threads(void) {
    return get_blas_threads();
}

__attribute__((constructor)) static void note_initial_threads(void) {
    unchosen_threads = dla_blas_threads();
}

static long largest_variable(const char *const *names) {
    long largest = 0;
    for (; *names; names++) {
        const char *text = getenv(*names);
        largest = text ? max64(largest, strtol(text, NULL, 10)) : largest;
    }
    return largest;
}

void dlai_mark_usable_cores(int32_t users[MAX_CORES]) {
    cpu_set_t mask;
    bool known = sched_getaffinity(0, sizeof mask, &mask) == 0;
    for (size_t core = 0; core < MAX_CORES; core++)
        users[core] = !known || CPU_ISSET(core, &mask);
}

int64_t dlai_launched_on_host(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", NULL};
    return max64(1, largest_variable(names));
}

int dlai_place_on_host(int otherwise) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i]))
            return (int)min64(INT32_MAX, largest_variable((const char *[]){names[i], NULL}));
    return otherwise;
}

void dlai_share_cores(const int32_t users[MAX_CORES], int64_t quota) {
    static const char *const choices[] = {BLAS_THREAD_VARIABLES "OMP_NUM_THREADS", NULL};
    int threads = dla_blas_threads();
    if (threads != unchosen_threads || largest_variable(choices) > 0)
        return;

    int32_t mine[MAX_CORES];
    dlai_mark_usable_cores(mine);
    double share = 1e-6; /* so that three thirds make one */
    for (int core = 0; core < MAX_CORES; core++)
        share += mine[core] ? 1.0 / users[core] : 0;
    /* A grid on part of the job cannot see the host's other ranks, but the launcher has counted them. */
    long host_share = sysconf(_SC_NPROCESSORS_ONLN) / dlai_launched_on_host();
    int allowed = (int)max64(1, min64((int64_t)share, min64(host_share, quota)));
    if (allowed < threads) {
        set_blas_threads(allowed);
        unchosen_threads = allowed;
    }
}

void dlai_restore_threads(int threads) {
    if (dla_blas_threads() == unchosen_threads && threads > unchosen_threads) {
        set_blas_threads(threads);
        unchosen_threads = dla_blas_threads(); /* MKL takes no more than the cores */
    }
}
