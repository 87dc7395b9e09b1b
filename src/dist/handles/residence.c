#include "dist/handles/residence.h"

#include "core/device/bus.h"
#include "core/device/launch.h"
#include "dist/handles/epoch.h"

#include <pthread.h>
#include <string.h>

/* Its columns follow. While an epoch of remote access is open, calls work on the host's copy, and send
 * what they write. */
typedef struct residence {
    mirror mirror;
    storage *storage;
    const session *holder; /* under the lock */
    const call *user;
    bool is_programs; /* the array on the device */
} residence;

/* Only on a single process can threads share a matrix. They take turns. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t let_go = PTHREAD_COND_INITIALIZER;

enum { MOST_REACHED = 32 };

static bool is_used_by(const mirror *m, const call *c) {
    return m->is_home && ((const residence *)m)->user == c;
}

static bool are_free(residence *const *list, int count) {
    for (int i = 0; i < count; i++)
        if (list[i]->holder)
            return false;
    return true;
}

/* The program may have written to its array, but the epochs' entries are newer on the host. */
static void fetch_around(const residence *r, rectangle all, const epoch *e) {
    if (is_void(all.rows) || is_void(all.cols))
        return;
    if (!e) {
        const block *sides = r->mirror.sides;
        dlai_download(COPYING, block_within(sides[ON_DEVICE], all), block_within(sides[ON_HOST], all));
        return;
    }
    rectangle kept = dlai_mirror_cover(&r->mirror, r->is_programs ? e->exposed : e->covered);
    span rows = span_overlap(all.rows, kept.rows), cols = span_overlap(all.cols, kept.cols);
    if (is_void(rows) || is_void(cols)) {
        fetch_around(r, all, e->next);
        return;
    }
    fetch_around(r, (rectangle){all.rows, {all.cols.start, cols.start}}, e->next);
    fetch_around(r, (rectangle){all.rows, {cols.end, all.cols.end}}, e->next);
    fetch_around(r, (rectangle){{all.rows.start, rows.start}, cols}, e->next);
    fetch_around(r, (rectangle){{rows.end, all.rows.end}, cols}, e->next);
}

static void enter(const call *c, residence *r) {
    const storage *s = r->storage;
    block host = r->mirror.sides[ON_HOST];
    r->user = c;
    r->mirror.is_on_host = s->epochs;
    if (s->is_lent)
        dlai_gpu->drain(dlai_session->queue);
    if (s->is_lent && s->epochs) {
        fetch_around(r, all_of(&r->mirror), s->epochs);
        dlai_await_downloads();
    }
    if (dlai_tuning.spoils_copies && !s->epochs)
        memset(host.data, 0xff, (size_t)((host.cols - 1) * host.ld + host.rows));
    dlai_mirror_link(&r->mirror, s->epochs ? -1 : ON_HOST);
}

/* A call that has to wait gives up what it holds, so that two never wait for each other. */
void dlai_reach_residence(call *c, storage *s) {
    residence *wanted[MOST_REACHED] = {s->residence};
    int count = 1;
    if (!dlai_call_hold_gpu(c, &c->failure) || block_is_empty(s->residence->mirror.sides[ON_HOST]))
        return;
    pthread_mutex_lock(&lock);
    if (s->residence->holder == dlai_session) {
        count = 0;
    } else if (s->residence->holder) {
        pthread_mutex_unlock(&lock);
        for (mirror *m = dlai_session->mirrors; m && count < MOST_REACHED; m = m->next)
            if (is_used_by(m, c))
                wanted[count++] = (residence *)m;
        dlai_send_residents_home(c);
        pthread_mutex_lock(&lock);
    }
    while (!are_free(wanted, count))
        pthread_cond_wait(&let_go, &lock);
    for (int i = 0; i < count; i++)
        wanted[i]->holder = dlai_session;
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < count; i++)
        enter(c, wanted[i]);
}

void dlai_send_residents_home(call *c) {
    for (mirror *m = dlai_session->mirrors; m; m = m->next)
        if (is_used_by(m, c))
            dlai_mirror_use(m, ON_DEVICE, TO_READ);
    dlai_await_device();
    pthread_mutex_lock(&lock);
    for (mirror *m = dlai_session->mirrors; m; m = m->next) {
        residence *r = (residence *)m;
        if (is_used_by(m, c)) {
            dlai_mirror_unlink(m);
            r->user = NULL;
            r->holder = NULL;
        }
    }
    pthread_cond_broadcast(&let_go);
    pthread_mutex_unlock(&lock);
}

void dlai_residence_begin_epoch(const storage *s) {
    if (!s->residence || !s->residence->user)
        return;
    dlai_mirror_use(&s->residence->mirror, ON_HOST, TO_READ);
    s->residence->mirror.is_on_host = true;
}

void dlai_residence_fence(const storage *s, const epoch *e) {
    if (s->residence && s->is_lent)
        block_fetch(e->covered, TO_UPDATE);
}

/* The program's array may be gone. It has what the last fence had. */
void dlai_residence_end_epoch(storage *s, const epoch *e) {
    if (!s->residence || s->residence->is_programs || s->references == 0)
        return;
    call c;
    dlai_call_begin_local(&c, __func__);
    dlai_reach_residence(&c, s);
    block_fetch(e->covered, TO_UPDATE);
    call_settle(&c);
}

bool dlai_is_programs_array(const storage *s) {
    return s->residence ? s->residence->is_programs : !s->owned;
}

static residence *make_residence(call *c, const dla_matrix *a, block device) {
    block host = block_as_bytes(view_local(a->view));
    residence *r = dlai_call_allocate(c, 1, (int64_t)sizeof *r + host.cols * (int64_t)sizeof(column_state));
    if (r)
        *r = (residence){
            {.sides = {host, block_as_bytes(device)}, .columns = (column_state *)(r + 1), .is_home = true},
            .storage = a->storage};
    return r;
}

void dlai_residence_free(residence *r) {
    if (r->user) {
        dlai_await_device();
        dlai_mirror_unlink(&r->mirror);
    }
    if (!r->is_programs && r->mirror.sides[ON_DEVICE].data && !dlai_choose_gpu(0))
        dlai_gpu->release(r->mirror.sides[ON_DEVICE].data, false);
    dlai_free(r);
}

/* Returns it without its memory on the device if there is no room. */
static residence *try_to_house(call *c, const dla_matrix *a) {
    block device = mirror_shape(view_local(a->view));
    residence *r = make_residence(c, a, device);
    int64_t bytes = device.ld * device.cols;
    if (r && dlai_call_try_gpu(c) && !block_is_empty(device) &&
        !(r->mirror.sides[ON_DEVICE].data = dlai_gpu->allocate(bytes, false)))
        dlai_gpu_lacks(c, bytes);
    return r;
}

void dlai_move_to_device(call *c, dla_matrix *a, bool is_zero) {
    if (!call_ok(c) || !matrix_is_dense(a) || !a->storage->wants_device)
        return;
    a->storage->wants_device = false;
    residence *r = try_to_house(c, a);
    if (!dlai_call_agree(c) || c->gpu.verdict == GPU_LACKING) {
        if (r)
            dlai_residence_free(r);
        return;
    }
    a->storage->residence = r;
    a->view.on_device = true;
    if (block_is_empty(r->mirror.sides[ON_HOST]))
        return;
    r->user = c;
    r->holder = dlai_session;
    dlai_mirror_link(&r->mirror, is_zero ? ON_HOST : ON_DEVICE);
    if (is_zero)
        dlai_device_fill(view_local(a->view), 0);
}

bool dlai_check_memory_of(call *c, const void *data, bool on_device) {
    if (!c->group->cluster.has_gpus)
        return !on_device || dlai_fail(&c->failure, DLA_ERR_DEVICE,
                                       "the layout's memory is DLA_MEMORY_DEVICE, but the grid has no GPUs");
    int holder = data && !dlai_choose_gpu(0) ? dlai_gpu->holder_of(data, on_device) : -1;
    if (!on_device && holder >= 0)
        return REFUSE(c, "data is on a GPU, where only dla_matrix_wrap() with DLA_MEMORY_DEVICE takes it");
    if (on_device && data && holder != dlai_gpu_index())
        return REFUSE(c, "data is not in the memory of GPU %d, which this process uses", dlai_gpu_index());
    return call_ok(c);
}

void dlai_wrap_device_array(call *c, dla_matrix *a, view wrapped) {
    if ((uintptr_t)wrapped.data % (uintptr_t)type_size(wrapped.type) != 0)
        REFUSE(c, "an array of %s on a GPU must start at a multiple of %d bytes", type_name(wrapped.type),
               (int)type_size(wrapped.type));
    dlai_matrix_allocate(c, a, wrapped);
    if (!call_ok(c) || !dlai_call_hold_gpu(c, &c->failure))
        return;
    storage *s = a->storage;
    s->wants_device = false;
    s->is_lent = true;
    s->residence = make_residence(c, a, view_local(wrapped));
    if (s->residence)
        s->residence->is_programs = a->view.on_device = true;
}

block dlai_lent_block(const dla_matrix *a) {
    storage *s = a->storage;
    block mine = view_local(a->view);
    s->is_lent = true;
    if (!s->residence)
        return mine;
    const block *sides = s->residence->mirror.sides;

    int64_t offset = block_is_empty(mine) ? 0 : mine.data - sides[ON_HOST].data, host_ld = sides[ON_HOST].ld;
    mine.data = block_is_empty(mine) ? NULL : block_at(sides[ON_DEVICE], offset % host_ld, offset / host_ld);
    mine.ld = sides[ON_DEVICE].ld / type_size(mine.type);
    return mine;
}
