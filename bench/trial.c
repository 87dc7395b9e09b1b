#include "bench.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double THRESHOLD = 30;

static double idle_bytes;

static _Noreturn void stop(const char *reason) {
    fprintf(stderr, "dla-bench: %s\n", reason);
    exit(EXIT_FAILURE);
}

void must(dla_status status) {
    if (status != DLA_OK)
        stop(dla_error_message());
}

dla_matrix *trial_adopt(trial *t, dla_matrix *a) {
    if (t->matrix_count == MAX_OPERANDS)
        stop("a row has too many matrices");
    return t->matrices[t->matrix_count++] = a;
}

dla_matrix *trial_matrix(trial *t, int64_t rows, int64_t cols, uint64_t seed) {
    dla_matrix *a;
    must(dla_matrix_create(t->grid, t->row->type, rows, cols, &t->layout, &a));
    /* Zeros are written too, so that neither side's time includes first touching its pages. */
    must(seed ? dla_matrix_fill_random(a, seed) : dla_matrix_fill_constant(a, 0));
    return trial_adopt(t, a);
}

void *trial_memory(trial *t, int64_t count, int64_t size) {
    void *memory = t->allocation_count < MAX_OPERANDS ? calloc((size_t)count + 1, (size_t)size) : NULL;
    if (!memory)
        stop("a row cannot get its memory");
    return t->allocations[t->allocation_count++] = memory;
}

void *local_data(const dla_matrix *a) {
    dla_local local = {0};
    must(dla_matrix_local(a, &local));
    return local.data;
}

static double peak_bytes(void) {
    static const char label[] = "VmHWM:";
    double kilobytes = 0;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            kilobytes = strtod(line + strlen(label), NULL);
    if (status)
        fclose(status);
    return 1024 * kilobytes;
}

/* Some containers refuse this. */
static bool reset_peak(void) {
#ifdef __GLIBC__ /* which keeps freed memory */
    malloc_trim(0);
#endif
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (!control)
        return false;
    fputs("5", control);
    return fclose(control) == 0;
}

void note_idle_memory(void) {
    idle_bytes = reset_peak() ? peak_bytes() : NAN;
}

static int64_t stored_rows(const dla_matrix *a) {
    return dla_band_lower(a) < 0 ? dla_matrix_rows(a) : dla_band_lower(a) + 1 + dla_band_upper(a);
}

static double share_bytes(const trial *t) {
    double bytes = 0;
    for (int i = 0; i < t->matrix_count; i++)
        bytes += (double)(stored_rows(t->matrices[i]) * dla_matrix_cols(t->matrices[i]) *
                          dla_type_size(dla_matrix_type(t->matrices[i])));
    return bytes / dla_grid_size(t->grid);
}

timing run_trial(trial t, bool measures_memory) {
    const row *r = t.row;
    r->prepare(&t);
    if (measures_memory)
        reset_peak();
    must(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    dla_counters_reset();
    double start = dla_seconds();
    (t.is_peer ? r->run_peer : r->run)(&t);
    double measured[3] = {dla_seconds() - start};
    dla_counters cost = {0};
    must(dla_counters_get(NULL, &cost));
    measured[2] = (double)(cost.bytes_sent + cost.bytes_received);
    measured[1] = (peak_bytes() - idle_bytes) / share_bytes(&t);
    must(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, measured, 3));
    double residual = r->residual(&t);
    if (!(residual < THRESHOLD)) {
        fprintf(stderr, "%s by %s has the scaled residual %g\n", r->name, t.is_peer ? r->peer_name : "dla",
                residual);
        stop("a wrong result");
    }
    double flops = r->flops ? r->flops(&t) * (is_complex(r->type) ? 4 : 1) : 0;
    dla_factors_destroy(t.factors);
    while (t.matrix_count > 0)
        dla_matrix_destroy(t.matrices[--t.matrix_count]);
    while (t.allocation_count > 0)
        free(t.allocations[--t.allocation_count]);
    return (timing){measured[0], flops, measured[1], measured[2]};
}
