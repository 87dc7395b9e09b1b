#include "core/device/bus.h"

#include "core/meter.h"
#include "core/settings.h"

#include <string.h>

static void copy_on_host(block from, block to) {
    for (int64_t j = 0; j < to.cols; j++)
        memcpy(block_at(to, 0, j), block_at(from, 0, j), (size_t)to.rows);
}

static int segment_event(int segment, lane l) {
    return SEGMENT_EVENTS + segment * LANES + (int)l;
}

static void await_segment(session *s, int event) {
    bool *busy = &s->busy[(event - SEGMENT_EVENTS) / LANES][(event - SEGMENT_EVENTS) % LANES];
    if (*busy)
        dlai_gpu->await(s->queue, event);
    *busy = false;
}

static void deliver(session *s, int count) {
    for (int i = 0; i < count; i++) {
        await_segment(s, s->arrivals[i].event);
        if (!dlai_gpu->error(s->queue))
            copy_on_host(s->arrivals[i].pinned, s->arrivals[i].target);
    }
    s->arrival_count -= count;
    memmove(s->arrivals, s->arrivals + count, (size_t)s->arrival_count * sizeof *s->arrivals);
}

void dlai_await_downloads(void) {
    deliver(dlai_session, dlai_session->arrival_count);
}

static int64_t segment_bytes(void) {
    return min64(SEGMENT_BYTES, dlai_tuning.stage_bytes);
}

/* The device works on the other segments while the host fills or empties one. */
static block take_pinned(session *s, lane l, block like) {
    if (s->filled[l] + block_bytes(like) > segment_bytes()) {
        s->segment[l] = (s->segment[l] + 1) % SEGMENTS;
        s->filled[l] = 0;
        int event = segment_event(s->segment[l], l), waiting = s->arrival_count;
        while (waiting > 0 && s->arrivals[waiting - 1].event != event)
            waiting--;
        deliver(s, waiting);
        await_segment(s, event);
    }
    char *start = s->pinned + (int64_t)(s->segment[l] * LANES + (int)l) * SEGMENT_BYTES + s->filled[l];
    s->filled[l] += round_up(block_bytes(like), 64);
    return block_packed(DLA_BYTE, start, like.rows, like.cols);
}

static void move_piece(session *s, lane l, bool up, block host, block device) {
    if (s->arrival_count == MOST_ARRIVALS)
        dlai_await_downloads();
    block pinned = take_pinned(s, l, host);
    int event = segment_event(s->segment[l], l);
    if (up)
        copy_on_host(host, pinned);
    dlai_gpu->copy(s->queue, l, up ? pinned : device, up ? device : pinned);
    dlai_gpu->record(s->queue, l, event);
    s->busy[s->segment[l]][l] = true;
    if (!up)
        s->arrivals[s->arrival_count++] = (arrival){pinned, host, event};
}

static void move_in_pieces(lane l, bool up, block host, block device) {
    host = block_as_bytes(host);
    device = block_as_bytes(device);
    int64_t height = min64(host.rows, segment_bytes()), width = segment_bytes() / max64(1, height);
    if (is_metering())
        dlai_meter.device_bytes += block_bytes(host);
    for (int64_t j = 0; j < host.cols; j += width) {
        for (int64_t i = 0; i < host.rows; i += height) {
            int64_t rows = min64(height, host.rows - i), cols = min64(width, host.cols - j);
            move_piece(dlai_session, l, up, block_part(host, i, j, rows, cols),
                       block_part(device, i, j, rows, cols));
        }
    }
}

void dlai_upload(lane l, block host, block device) {
    move_in_pieces(l, true, host, device);
}

void dlai_download(lane l, block device, block host) {
    move_in_pieces(l, false, host, device);
}

void dlai_device_mark(void) {
    session *s = dlai_session;
    if (s)
        dlai_gpu->record(s->queue, COMPUTING, (int)(s->ticket++ % TICKETS));
}

/* An old ticket's event has been recorded anew, which only makes the wait longer. */
void dlai_copy_after(int64_t ticket) {
    session *s = dlai_session;
    if (ticket == s->ticket)
        dlai_device_mark();
    if (ticket > 0)
        dlai_gpu->follow(s->queue, COPYING, (int)(max64(ticket, s->ticket - TICKETS) % TICKETS));
}

void dlai_compute_after_copies(void) {
    dlai_gpu->record(dlai_session->queue, COPYING, UPLOAD_EVENT);
    dlai_gpu->follow(dlai_session->queue, COMPUTING, UPLOAD_EVENT);
}

void dlai_await_device(void) {
    session *s = dlai_session;
    dlai_compute_after_copies();
    dlai_device_mark();
    dlai_gpu->await(s->queue, (int)((s->ticket - 1) % TICKETS));
    memset(s->busy, 0, sizeof s->busy);
    for (lane l = COMPUTING; l < LANES; l++)
        s->filled[l] = s->segment[l] = 0;
}
