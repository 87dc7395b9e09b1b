#include "core/timeline.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static FILE *events;
static int own_rank;
static double time_zero;
static _Atomic int threads_seen;
static _Thread_local int thread_number = -1;

void dlai_timeline_start(FILE *file, int rank, double origin) {
    events = file;
    own_rank = rank;
    time_zero = origin;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    host[strspn(host, "-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz")] = '\0';
    fprintf(events,
            ",\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank %d on %s\"}}",
            rank, rank, host);
}

void dlai_timeline_stop(void) {
    events = NULL;
}

/* Whole numbers are written alike in every locale. */
static int64_t microseconds(double time) {
    return (int64_t)(1e6 * fmax(0, time - time_zero));
}

void dlai_timeline_add(const char *name, double start, double end, const dla_counters *cost) {
    if (!events)
        return;
    if (thread_number < 0)
        thread_number = threads_seen++;
    char details[192] = "";
    if (cost)
        snprintf(details, sizeof details,
                 ",\"args\":{\"flops\":%.0f,\"messages\":%" PRId64 ",\"bytes_sent\":%" PRId64
                 ",\"bytes_received\":%" PRId64 "}",
                 cost->flops, cost->messages, cost->bytes_sent, cost->bytes_received);
    fprintf(
        events,
        ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 ",\"dur\":%" PRId64 "%s}",
        name, own_rank, thread_number, microseconds(start), microseconds(end) - microseconds(start), details);
}
