/* The runtime's copies and fills. */
#include "stand_in_internal.h"

static operand block(const char *name, const void *address, size_t pitch, size_t width, size_t height,
                     bool written) {
    REQUIRE(pitch >= width, "%s has a pitch of %zu and a width of %zu", name, pitch, width);
    return (operand){.name = name,
                     .address = address,
                     .width = width,
                     .height = height,
                     .pitch = pitch,
                     .alignment = 1,
                     .written = written};
}

static size_t checked_pitch(size_t pitch) {
    REQUIRE(pitch <= INT32_MAX, "a pitch of %zu exceeds the device's limit", pitch);
    return pitch;
}

static bool is_on_device(const void *address) {
    const object *owner = owner_of(address);
    return owner && owner->kind == DEVICE_MEMORY;
}

static void run_copy(const work *w) {
    copy_operand(&w->operands[B], &w->operands[A]);
}

static work plan_copy(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                      enum cudaMemcpyKind kind, place host) {
    REQUIRE((unsigned)kind <= cudaMemcpyDefault, "kind is %d", (int)kind);
    work w = {.run = run_copy,
              .operands = {block("src", src, spitch, width, height, READ),
                           block("dst", dst, dpitch, width, height, WRITTEN)}};
    bool inferred = kind == cudaMemcpyDefault, within = kind == cudaMemcpyDeviceToDevice;
    bool from_device = inferred ? is_on_device(src) : within || kind == cudaMemcpyDeviceToHost;
    bool to_device = inferred ? is_on_device(dst) : within || kind == cudaMemcpyHostToDevice;
    w.operands[A].where = from_device ? DEVICE : host;
    w.operands[B].where = to_device ? DEVICE : host;
    if (from_device != to_device && !state.failed)
        *(to_device ? &state.counts.bytes_to_device : &state.counts.bytes_to_host) +=
            (int64_t)(width * height);
    return w;
}

static cudaError_t start(cudaStream_t stream, work w) {
    submit(stream, &w);
    return sticky_error();
}

/* Replaces the source by a private copy, so that the caller may reuse it. */
static void stage(work *w) {
    operand *source = &w->operands[A], staged = *source;
    locate(source, current_device);
    staged.address = staged.bytes = w->staged = zeroed(source->width * source->height, 1);
    staged.pitch = source->width;
    copy_operand(&staged, source);
    *source = staged;
}

/* These copies use the default stream. Despite their name, two kinds may return before their data has
 * arrived: those within the device, and those to it from pageable memory. */
static cudaError_t copy_synchronously(work w) {
    bool from_device = w.operands[A].where == DEVICE, to_device = w.operands[B].where == DEVICE;
    if (from_device && to_device)
        return start(NULL, w);
    state.counts.waits++;
    finish_stream(NULL);
    bool staged = to_device && !owner_of(w.operands[A].address) && !state.failed;
    if (staged)
        stage(&w);
    submit(NULL, &w);
    if (!staged)
        finish_stream(NULL);
    return sticky_error();
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    ENTER();
    return copy_synchronously(plan_copy(dst, count, src, count, count, 1, kind, HOST));
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    ENTER();
    return copy_synchronously(
        plan_copy(dst, checked_pitch(dpitch), src, checked_pitch(spitch), width, height, kind, HOST));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    ENTER();
    return start(stream, plan_copy(dst, count, src, count, count, 1, kind, PINNED));
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    ENTER();
    return start(stream, plan_copy(dst, checked_pitch(dpitch), src, checked_pitch(spitch), width, height,
                                   kind, PINNED));
}

static void run_fill(const work *w) {
    fill_operand(&w->operands[A], w->fill);
}

static work plan_fill(void *address, size_t pitch, int value, size_t width, size_t height) {
    return (work){.run = run_fill,
                  .fill = value,
                  .operands = {block("devPtr", address, pitch, width, height, WRITTEN)}};
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    ENTER();
    return start(stream, plan_fill(devPtr, count, value, count, 1));
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    ENTER();
    return start(stream, plan_fill(devPtr, checked_pitch(pitch), value, width, height));
}
