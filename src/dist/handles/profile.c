#include "dist/handles/profile.h"

#include "core/device/session.h"
#include "core/meter.h"
#include "core/timeline.h"
#include "dist/comm/file_path.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct wishes {
    bool table, trace;
    double elapsed; /* on rank 0's timeline */
    failure failure;
} wishes;

typedef struct table_row {
    char name[48];
    dla_counters sum;
    int64_t ranks, most_calls;
    double most_seconds, most_computing;
} table_row;

static bool started, wants_table, wants_trace;
static comm reporters;
static FILE *timeline; /* the trace on rank 0, and a temporary file on the others */
static double origin;

static void merge_row(table_row *table, const table_row *row) {
    table_row *kept = table;
    while (kept < table + MAX_OPERATIONS - 1 && kept->ranks > 0 && strcmp(kept->name, row->name) != 0)
        kept++;
    memcpy(kept->name, row->name, sizeof row->name);
    dlai_counters_add(&kept->sum, &row->sum);
    kept->ranks++;
    kept->most_calls = max64(kept->most_calls, row->sum.calls);
    kept->most_seconds = fmax(kept->most_seconds, row->sum.compute_seconds + row->sum.wait_seconds);
    kept->most_computing = fmax(kept->most_computing, row->sum.compute_seconds);
}

static void print_table(const table_row *table, int ranks) {
    bool has_gpus = dlai_gpu != NULL;
    fprintf(stderr, "dla profile of %d rank%s\n%-26s %7s %9s %9s %9s %9s %10s %10s %10s %9s%s\n", ranks,
            ranks > 1 ? "s" : "", "operation", "calls", "seconds", "computing", "waiting", "imbalance",
            "GFLOP", "messages", "MB sent", "peak MB", has_gpus ? "  GPU GFLOP     bus MB" : "");
    for (const table_row *row = table; row < table + MAX_OPERATIONS && row->ranks > 0; row++) {
        double computing = row->sum.compute_seconds / (double)row->ranks;
        fprintf(stderr, "%-26s %7" PRId64 " %9.3f %9.3f %9.3f %9.2f %10.3f %10" PRId64 " %10.2f %9.1f",
                row->name, row->most_calls, row->most_seconds, computing,
                row->sum.wait_seconds / (double)row->ranks,
                computing > 0 ? row->most_computing / computing : 1, row->sum.flops / 1e9, row->sum.messages,
                (double)row->sum.bytes_sent / 1e6, (double)row->sum.peak_bytes / 1e6);
        if (has_gpus)
            fprintf(stderr, " %10.3f %10.2f", row->sum.device_flops / 1e9,
                    (double)row->sum.device_bytes / 1e6);
        fputc('\n', stderr);
    }
}

/* One after the other, so that rank 0 needs no memory per rank. */
static void hand_over(comm members, int rank, void *data, int64_t bytes) {
    if (rank > 0)
        comm_swap(members, CHANNEL_TILES, 0, data, members.rank == rank ? bytes : 0, rank, data,
                  members.rank == 0 ? bytes : 0);
}

static void collect_table(comm members) {
    static table_row table[MAX_OPERATIONS];
    memset(table, 0, sizeof table);
    for (int rank = members.rank; rank < (members.rank == 0 ? members.size : members.rank + 1); rank++) {
        for (int i = 0;; i++) {
            const char *name = dla_counters_operation(i);
            table_row row = {0};
            snprintf(row.name, sizeof row.name, "%s", name ? name : "");
            dla_counters_get(name, &row.sum);
            hand_over(members, rank, &row, sizeof row);
            if (!row.name[0])
                break;
            merge_row(table, &row);
        }
    }
    if (members.rank == 0 && table[0].ranks > 0)
        print_table(table, members.size);
    dla_counters_reset();
}

static void collect_timelines(comm members) {
    static struct {
        size_t length;
        char text[1 << 16];
    } piece;
    bool sending = members.rank > 0 && timeline;
    static long sent_before;
    if (sending)
        fseek(timeline, sent_before, SEEK_SET);
    for (int rank = (int)max64(1, members.rank); rank < (members.rank == 0 ? members.size : members.rank + 1);
         rank++) {
        do {
            piece.length = sending ? fread(piece.text, 1, sizeof piece.text, timeline) : 0;
            hand_over(members, rank, &piece, sizeof piece);
            if (members.rank == 0 && timeline)
                fwrite(piece.text, 1, piece.length, timeline);
        } while (piece.length > 0);
    }
    if (sending)
        sent_before = ftell(timeline);
}

void dlai_profile_collect(comm members) {
    bool was_metering = atomic_exchange(&dlai_metering, false);
    if (wants_table)
        collect_table(members);
    if (wants_trace)
        collect_timelines(members);
    dlai_metering = was_metering;
}

static void finish(void) {
    dlai_profile_collect(reporters);
    dlai_timeline_stop();
    if (timeline) {
        fputs("\n]}\n", timeline);
        bool damaged = ferror(timeline);
        if (fclose(timeline) != 0 || damaged)
            fprintf(stderr, "dla: rank %d could not write all of its trace\n", reporters.rank);
    }
    dlai_comm_free(&reporters);
    timeline = NULL;
    started = wants_table = wants_trace = false;
}

static FILE *open_trace(const char *path) {
    int descriptor = dlai_open_to_write(path);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

static wishes read_environment(void) {
    const char *profile = getenv("DLA_PROFILE");
    const char *path = getenv("DLA_TRACE");
    wishes asked = {.table = profile && *profile && strcmp(profile, "0") != 0, .trace = path && *path};
    timeline = asked.trace ? open_trace(path) : NULL;
    if (timeline)
        fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":0,\"args\":{\"sort_"
              "index\":0}}",
              timeline);
    else if (asked.trace)
        dlai_fail(&asked.failure, DLA_ERR_IO, "cannot write DLA_TRACE's file %s: %s", path, strerror(errno));
    return asked;
}

static void start_recording(const wishes *asked, int rank) {
    wants_table = asked->table;
    wants_trace = asked->trace;
    origin = dla_seconds() - asked->elapsed;
    if (wants_trace && rank > 0 && !(timeline = tmpfile()))
        fprintf(stderr, "dla: rank %d has no temporary file for its trace: %s\n", rank, strerror(errno));
    if (timeline)
        dlai_timeline_start(timeline, rank, origin);
    if (wants_table || wants_trace)
        dla_counters_enable(true);
}

/* The reduction has all ranks leave at nearly the same moment, which aligns their clocks. */
static void share_wishes(comm members, wishes *asked) {
    dlai_comm_broadcast(members, 0, asked, sizeof *asked);
    if (asked->trace)
        dlai_comm_allreduce(members, REDUCE_OR, DLA_BYTE, &(char){0}, 1);
}

bool dlai_profile_start(failure *f, comm everyone) {
    if (started)
        return true;
    wishes asked = everyone.rank == 0 ? read_environment() : (wishes){0};
    share_wishes(everyone, &asked);
    if (asked.failure.status != DLA_OK) {
        *f = asked.failure;
        return false;
    }
    started = asked.table || asked.trace;
    if (started) {
        reporters = dlai_comm_duplicate(everyone);
        start_recording(&asked, everyone.rank);
        dlai_comm_at_stop(finish);
    }
    return true;
}

void dlai_profile_extend(comm grown) {
    wishes asked = {wants_table, wants_trace, .elapsed = dla_seconds() - origin};
    share_wishes(grown, &asked);
    if (!started)
        start_recording(&asked, grown.rank);
    started = wants_table || wants_trace;
}
