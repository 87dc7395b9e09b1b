#include "core/meter.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/timeline.h"
#include <pthread.h>
#include <string.h>

/* Polls that follow one another this closely are one wait, and shorter waits are not worth drawing. */
static const double INSTANT = 2e-6;

atomic_bool dlai_metering;
_Thread_local dla_counters dlai_meter;

static _Thread_local double wait_start, wait_end;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *names[MAX_OPERATIONS];
static dla_counters accounts[MAX_OPERATIONS];
static int account_count;

static void close_wait(void) {
    if (wait_end - wait_start > INSTANT)
        dlai_timeline_add("wait", wait_start, wait_end, NULL);
    wait_start = wait_end = 0;
}

void dlai_note_wait(double start) {
    double now = dla_seconds();
    if (wait_end == 0 || start - wait_end > INSTANT) {
        close_wait();
        wait_start = wait_end = start;
    }
    dlai_meter.wait_seconds += now - wait_end;
    wait_end = now;
}

void dlai_counters_add(dla_counters *total, const dla_counters *part) {
    total->calls += part->calls;
    total->messages += part->messages;
    total->bytes_sent += part->bytes_sent;
    total->bytes_received += part->bytes_received;
    total->peak_bytes = max64(total->peak_bytes, part->peak_bytes);
    total->flops += part->flops;
    total->device_flops += part->device_flops;
    total->device_bytes += part->device_bytes;
    total->compute_seconds += part->compute_seconds;
    total->wait_seconds += part->wait_seconds;
}

static void add_to_account(const char *operation, const dla_counters *cost) {
    pthread_mutex_lock(&lock);
    int i = 0;
    while (i < account_count && strcmp(names[i], operation) != 0)
        i++;
    if (i == account_count && i < MAX_OPERATIONS) {
        names[account_count++] = operation;
        accounts[i] = (dla_counters){0};
    }
    if (i < account_count)
        dlai_counters_add(&accounts[i], cost);
    pthread_mutex_unlock(&lock);
}

void dlai_charge(const char *operation, const reading *since, bool collective) {
    dla_counters cost = {.calls = 1,
                         .messages = dlai_meter.messages - since->meter.messages,
                         .bytes_sent = dlai_meter.bytes_sent - since->meter.bytes_sent,
                         .bytes_received = dlai_meter.bytes_received - since->meter.bytes_received,
                         .flops = dlai_meter.flops - since->meter.flops,
                         .device_flops = dlai_meter.device_flops - since->meter.device_flops,
                         .device_bytes = dlai_meter.device_bytes - since->meter.device_bytes,
                         .wait_seconds = dlai_meter.wait_seconds - since->meter.wait_seconds};
    if (!collective && cost.flops == 0 && cost.messages == 0 && cost.wait_seconds == 0)
        return;
    double now = dla_seconds();
    cost.peak_bytes = collective ? dlai_take_peak_bytes() : dlai_bytes_held();
    cost.compute_seconds = fmax(0, now - since->time - cost.wait_seconds);
    close_wait();
    dlai_timeline_add(operation, since->time, now, &cost);
    add_to_account(operation, &cost);
}

void dla_counters_enable(int enabled) {
    dlai_metering = enabled != 0;
}

void dla_counters_reset(void) {
    pthread_mutex_lock(&lock);
    account_count = 0;
    pthread_mutex_unlock(&lock);
}

dla_status dla_counters_get(const char *operation, dla_counters *counters) {
    if (!counters) {
        failure f = {0};
        dlai_fail(&f, DLA_ERR_ARGUMENT, "%s: counters is NULL", __func__);
        return dlai_failure_publish(&f);
    }
    *counters = (dla_counters){0};
    pthread_mutex_lock(&lock);
    for (int i = 0; i < account_count; i++)
        if (!operation || !*operation || strcmp(names[i], operation) == 0)
            dlai_counters_add(counters, &accounts[i]);
    pthread_mutex_unlock(&lock);
    return DLA_OK;
}

const char *dla_counters_operation(int index) {
    pthread_mutex_lock(&lock);
    const char *name = index >= 0 && index < account_count ? names[index] : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}
