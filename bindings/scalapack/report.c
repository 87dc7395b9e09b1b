#include "report.h"

#include "arguments.h"
#include <dla/mpi.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool wanted;
static int world_rank = -1;
static routine *first_called, **list_end = &first_called;

__attribute__((constructor)) static void read_setting(void) {
    wanted = is_switched_on("DLA_SCALAPACK_REPORT");
}

double report_clock(void) {
    return wanted ? dla_seconds() : 0;
}

void report_call(routine *called, bool computed, bool first_of_grid, double began) {
    if (!wanted)
        return;
    pthread_mutex_lock(&lock);
    if (first_of_grid)
        MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    if (called->computed + called->passed_on == 0) {
        *list_end = called;
        list_end = &called->next_called;
    }
    called->computed += computed;
    called->passed_on += !computed;
    called->seconds += computed ? dla_seconds() - began : 0;
    pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void print_report(void) {
    for (const routine *r = first_called; r && world_rank >= 0; r = r->next_called)
        fprintf(stderr,
                "dla-scalapack: rank %d: %-8.*s %8" PRId64 " served in %10.6f s, %" PRId64 " passed on\n",
                world_rank, (int)strlen(r->symbol) - 1, r->symbol, r->computed, r->seconds, r->passed_on);
}
