/* Streams and events. Work runs only when a wait needs it. */
#include "stand_in_internal.h"

static object default_streams[MAX_DEVICES];
static object *streams; /* destroyed ones too */

object *find_stream(cudaStream_t stream) {
    if (stream && stream != cudaStreamLegacy) /* NOLINT(performance-no-int-to-ptr): NVIDIA's constant */
        return find(STREAM, stream);
    default_streams[current_device].device = current_device;
    return &default_streams[current_device];
}

static void append(object *stream, const work *w) {
    work *copy = zeroed(1, sizeof *copy);
    *copy = *w;
    copy->function = state.function;
    *(stream->first ? &stream->last->next : &stream->first) = copy;
    stream->last = copy;
    stream->queued++;
}

/* Lists a stream once, at its first use. */
static object *listed(object *stream) {
    const object *s = streams;
    while (s && s != stream)
        s = s->next_stream;
    if (!s) {
        stream->next_stream = streams;
        streams = stream;
    }
    return stream;
}

static void locate_all(work *w, int device) {
    for (int i = 0; i < OPERANDS; i++)
        locate(&w->operands[i], device);
}

bool submit(cudaStream_t stream, work *w) {
    object *s = listed(find_stream(stream));
    REQUIRE(s->device == current_device, "the stream belongs to device %d, but %d is current", s->device,
            current_device);
    locate_all(w, s->device);
    check_overlaps(w);
    if (!state.failed)
        append(s, w);
    return !state.failed;
}

cublasStatus_t launch_blas(cublasHandle_t handle, work *w) {
    if (!submit(find_on_device(BLAS_HANDLE, handle)->stream, w))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    state.counts.launches++;
    return CUBLAS_STATUS_SUCCESS;
}

static void perform(work *w, int device) {
    state.failed = state.failed || strikes(&state.work_left);
    if (state.failed)
        return;
    const char *waiter = state.function;
    state.function = w->function;
    locate_all(w, device);
    w->run(w);
    state.function = waiter;
}

static const mark *first_unmet_wait(mark goal) {
    const work *w = goal.stream->first;
    for (int64_t count = goal.stream->done; count < goal.count; count++, w = w->next)
        if (!w->run && w->awaited.stream && w->awaited.stream->done < w->awaited.count)
            return &w->awaited;
    return NULL;
}

/* What the stream waits for runs first, so that it overtakes all that it does not wait for itself. That shows
 * an overwrite of data that is still to be read. A wait names only earlier work, so the recursion ends. */
static void reach(mark goal) {
    for (const mark *unmet; goal.stream && (unmet = first_unmet_wait(goal));)
        reach(*unmet);
    for (object *s = goal.stream; s && s->done < goal.count; s->done++) {
        work *w = s->first;
        if (w->run)
            perform(w, s->device);
        s->first = w->next;
        free(w->staged);
        free(w);
    }
}

static mark end_of(object *stream) {
    return (mark){stream, stream->queued};
}

void finish_stream(cudaStream_t stream) {
    reach(end_of(find_stream(stream)));
}

void finish_device(int device) {
    for (object *s = streams; s; s = s->next_stream)
        if (s->device == device)
            reach(end_of(s));
}

void finish_all(void) {
    for (object *s = streams; s; s = s->next_stream)
        reach(end_of(s));
}

void finish_uses(const object *memory) {
    for (object *s = streams; s; s = s->next_stream) {
        int64_t count = s->done, last_use = 0;
        for (const work *w = s->first; w; w = w->next) {
            count++;
            for (int i = 0; i < OPERANDS; i++)
                if ((uintptr_t)w->operands[i].address - (uintptr_t)memory->address < memory->size)
                    last_use = count;
        }
        reach((mark){s, last_use});
    }
}

static cudaError_t host_wait(mark goal) {
    state.counts.waits++;

    reach(goal);
    return sticky_error();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags) {
    ENTER();
    REQUIRE(flags == cudaStreamNonBlocking, "only non-blocking streams are modelled");
    object *made;
    cudaError_t error = create(STREAM, pStream, &made);
    if (!error)
        *pStream = (cudaStream_t)listed(made);
    return noted(error);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    ENTER();
    destroy(find(STREAM, stream));
    return sticky_error();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    ENTER();
    return host_wait(end_of(find_stream(stream)));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    ENTER();
    REQUIRE(flags == cudaEventWaitDefault, "flags is %u outside a capture", flags);
    object *s = listed(find_stream(stream));
    work wait = {.awaited = find(EVENT, event)->record};

    append(s, &wait);
    return sticky_error();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) {
    ENTER();
    REQUIRE(!(flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming)), "flags is %u", flags);
    object *made;
    cudaError_t error = create(EVENT, event, &made);
    if (!error)
        *event = (cudaEvent_t)made;
    return noted(error);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    ENTER();
    destroy(find(EVENT, event));
    return sticky_error();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    ENTER();
    object *e = find(EVENT, event), *s = find_stream(stream);
    REQUIRE(e->device == s->device, "the event and the stream belong to different devices");
    e->record = end_of(s);
    return sticky_error();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    ENTER();
    return host_wait(find(EVENT, event)->record);
}

cudaError_t cudaDeviceSynchronize(void) {
    ENTER();
    state.counts.waits++;
    finish_device(current_device);
    return noted(device_count() ? sticky_error() : cudaErrorNoDevice);
}

int64_t stand_in_pending(void) {
    ENTER();
    int64_t count = 0;
    for (const object *s = streams; s; s = s->next_stream)
        for (const work *w = s->first; w; w = w->next)
            count += w->run != NULL;
    return count;
}
