#include "core/device/mirror.h"

#include "core/device/bus.h"

#include <string.h>

static bool span_includes(span whole, span part) {
    return whole.start <= part.start && part.end <= whole.end;
}

/* Updates a column's state, and sets what has to be copied for it. */
static void use_column(span stale[2], span rows, bus_end where, intent how, span copied[2]) {
    span *here = &stale[where], *there = &stale[!where], wanted = rows;
    if (how != TO_READ && !is_void(*there))
        wanted = (span){min64(rows.start, there->start), max64(rows.end, there->end)};
    span hit = span_overlap(wanted, *here);
    copied[0] = copied[1] = (span){0};
    if (!is_void(hit)) {
        bool from_start = hit.start - here->start <= here->end - hit.end;
        hit = from_start ? (span){here->start, hit.end} : (span){hit.start, here->end};
        *here = from_start ? (span){hit.end, here->end} : (span){here->start, hit.start};
        *here = is_void(*here) ? (span){0} : *here;
        copied[0] = how == TO_OVERWRITE ? (span){hit.start, min64(hit.end, rows.start)} : hit;
        copied[1] = how == TO_OVERWRITE ? (span){max64(hit.start, rows.end), hit.end} : (span){0};
    }
    if (how != TO_READ)
        *there = wanted;
}

static int64_t latest_ticket(const mirror *m, span cols) {
    int64_t ticket = 0;
    for (int64_t j = cols.start; j < cols.end; j++)
        ticket = max64(ticket, m->columns[j].ticket);
    return ticket;
}

/* Columns in the same state go in one copy. */
static void use(mirror *m, rectangle r, bus_end where, intent how) {
    bool has_copied = false;
    for (span cols = {r.cols.start, r.cols.start}; cols.end < r.cols.end; cols.start = cols.end) {
        span stale[2], copied[2];
        memcpy(stale, m->columns[cols.start].stale, sizeof stale);
        while (cols.end < r.cols.end && memcmp(m->columns[cols.end].stale, stale, sizeof stale) == 0)
            cols.end++;
        use_column(stale, r.rows, where, how, copied);
        for (int64_t j = cols.start; j < cols.end; j++)
            memcpy(m->columns[j].stale, stale, sizeof stale);
        for (int i = 0; i < 2; i++) {
            if (is_void(copied[i]))
                continue;
            if (!has_copied)
                dlai_copy_after(latest_ticket(m, r.cols));
            has_copied = true;
            rectangle part = {copied[i], cols};
            block host = block_within(m->sides[ON_HOST], part),
                  device = block_within(m->sides[ON_DEVICE], part);
            where == ON_HOST ? dlai_download(COPYING, device, host) : dlai_upload(COPYING, host, device);
        }
    }
    if (has_copied)
        where == ON_HOST ? dlai_await_downloads() : dlai_compute_after_copies();
}

static void forget_fetches(mirror *m) {
    m->fetched[0] = m->fetched[1] = (rectangle){0};
    m->glimpsed = (block){0};
}

void dlai_mirror_use(mirror *m, bus_end where, intent how) {
    forget_fetches(m);
    use(m, all_of(m), where, how);
}

/* The rectangle around a block of bytes, which may stick out of the mirror. Only a block that keeps in step
 * with the mirror's columns has a stride on the device; else that is 0. */
static rectangle cover_of(const mirror *m, block b, int64_t *stride) {
    block host = m->sides[ON_HOST];
    int64_t start = (intptr_t)b.data - (intptr_t)host.data, end = start + (b.cols - 1) * b.ld + b.rows;
    *stride = b.ld;
    if (host.cols == 1)
        return (rectangle){{start, end}, {0, 1}};
    int64_t col = start / host.ld - (start % host.ld < 0), row = start - col * host.ld;
    int64_t slope = b.cols == 1 ? 0 : b.ld - host.ld, bottom = row + b.rows + slope * (b.cols - 1);
    *stride = m->sides[ON_DEVICE].ld + slope;
    if ((slope == 0 || slope == b.rows) && bottom <= host.ld)
        return (rectangle){{row, bottom}, {col, col + b.cols}};
    *stride = 0;
    return (rectangle){{0, host.ld}, {col, end <= 0 ? col : ceil_div(end, host.ld)}};
}

rectangle dlai_mirror_cover(const mirror *m, block b) {
    int64_t stride;
    return block_is_empty(b) ? (rectangle){0} : cover_of(m, block_as_bytes(b), &stride);
}

static location locate_in(mirror *m, block b) {
    block bytes = block_as_bytes(b);
    int64_t stride, size = type_size(b.type);
    rectangle r = cover_of(m, bytes, &stride), all = all_of(m);
    location at = {.cover = {span_overlap(r.rows, all.rows), span_overlap(r.cols, all.cols)}};
    at.is_exact = stride > 0 && span_length(r.rows) * span_length(r.cols) == block_bytes(bytes);
    if (stride > 0 && stride % size == 0 && span_includes(all.rows, r.rows) &&
        span_includes(all.cols, r.cols)) {
        at.mirror = m;
        at.device = b;
        at.device.data = block_at(m->sides[ON_DEVICE], r.rows.start, r.cols.start);
        at.device.ld = bytes.cols == 1 ? bytes.rows / size : stride / size;
    }
    return at;
}

location dlai_locate(block b) {
    for (mirror *m = block_is_empty(b) ? NULL : dlai_session->mirrors; m; m = m->next) {
        location at = locate_in(m, b);
        if (at.mirror && !m->is_on_host && at.device.ld <= MAX_DIMENSION)
            return at;
    }
    return (location){0};
}

block dlai_block_at_home(block b) {
    for (mirror *m = dlai_session && b.data && !block_is_empty(b) ? dlai_session->mirrors : NULL; m;
         m = m->next) {
        location at = m->is_home ? locate_in(m, b) : (location){0};
        if (at.mirror)
            return at.device;
    }
    return b;
}

bool dlai_is_current(const location *at, bus_end where) {
    for (int64_t j = at->cover.cols.start; at->mirror && j < at->cover.cols.end; j++)
        if (!is_void(span_overlap(at->mirror->columns[j].stale[where], at->cover.rows)))
            return false;
    return at->mirror || where == ON_HOST;
}

static intent within_cover(const location *at, intent how) {
    return how == TO_OVERWRITE && !at->is_exact ? TO_UPDATE : how;
}

void dlai_bring_to_device(const location *at, intent how) {
    forget_fetches(at->mirror);
    use(at->mirror, at->cover, ON_DEVICE, within_cover(at, how));
}

void dlai_note_device_use(const location *at) {
    for (int64_t j = at->cover.cols.start; j < at->cover.cols.end; j++)
        at->mirror->columns[j].ticket = dlai_session->ticket;
}

void dlai_block_prefetch(block b) {
    location at = works_on_device() ? dlai_locate(b) : (location){0};
    if (at.mirror)
        dlai_bring_to_device(&at, TO_READ);
}

/* A diagonal, or a few rows of a panel, is not worth all that lies between its entries. */
static bool glimpse(const location *at, block b) {
    mirror *m = at->mirror;
    block bytes = block_as_bytes(b), *known = &m->glimpsed;
    if (bytes.data == known->data && bytes.rows == known->rows && bytes.cols <= known->cols &&
        bytes.ld == known->ld)
        return true;
    if (2 * block_bytes(b) > span_length(at->cover.rows) * span_length(at->cover.cols) ||
        dlai_is_current(at, ON_HOST) || !dlai_is_current(at, ON_DEVICE))
        return false;
    dlai_copy_after(latest_ticket(m, at->cover.cols));
    dlai_download(COPYING, block_stored(at->device), block_stored(b));
    dlai_await_downloads();
    *known = bytes;
    return true;
}

void dlai_fetch(block b, intent how) {
    session *s = dlai_session;
    if (!s || s->venue == VENUE_WITHIN_KERNEL || block_is_empty(b))
        return;
    for (mirror *m = s->mirrors; m; m = m->next) {
        location at = locate_in(m, b);
        rectangle r = at.cover, *known = &m->fetched[how != TO_READ];
        if (is_void(r.rows) || is_void(r.cols) ||
            (span_includes(known->rows, r.rows) && span_includes(known->cols, r.cols)) ||
            (how == TO_READ && at.mirror && glimpse(&at, b)))
            continue;
        use(m, r, ON_HOST, within_cover(&at, how));
        *known = r;
    }
}

bool dlai_mirror_link(mirror *m, int stale_side) {
    for (const mirror *other = dlai_session->mirrors; other; other = other->next)
        if (dlai_addresses_overlap(m->sides[ON_HOST], other->sides[ON_HOST]))
            return false;
    column_state first = {.ticket = dlai_session->ticket};
    if (stale_side >= 0)
        first.stale[stale_side] = all_of(m).rows;
    for (int64_t j = 0; j < m->sides[ON_HOST].cols; j++)
        m->columns[j] = first;
    m->next = dlai_session->mirrors;
    dlai_session->mirrors = m;
    forget_fetches(m);
    return true;
}

void dlai_mirror_unlink(const mirror *m) {
    mirror **link = &dlai_session->mirrors;
    while (*link != m)
        link = &(*link)->next;
    *link = m->next;
}
