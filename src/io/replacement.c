#include "io/replacement.h"

#include "io/delivery.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

bool dlai_fail_to_write(failure *f, const char *path) {
    return dlai_fail(f, DLA_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

static bool find_target(failure *f, replacement *r, const char *path) {
    *r = (replacement){.path = path, .descriptor = -1, .draft.lock = -1};
    return (dlai_follow_path(path, &r->target) && dlai_is_writable(&r->target)) ||
           dlai_fail_to_write(f, path);
}

/* Whether the folder keeps its names, though the file may be written. It may be read-only or sticky, or have
 * the file mounted in it. */
static bool name_is_fixed(const replacement *r) {
    return r->target.exists &&
           (errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY || errno == EXDEV);
}

/* A draft stays private until it takes the old file's permissions. */
static bool stage(failure *f, replacement *r) {
    if (!is_stream(&r->target)) {
        r->staged = STAGED_BESIDE;
        r->descriptor = dlai_draft_create(&r->draft, r->target.path, r->target.exists ? 0600 : 0666);
        if (r->descriptor >= 0 || !name_is_fixed(r))
            return r->descriptor >= 0 || dlai_fail_to_write(f, r->path);
    }
    r->staged = STAGED_APART;
    r->descriptor = dlai_open_scratch();
    dlai_alias_of(r->descriptor, r->draft.path);
    return r->descriptor >= 0 || dlai_fail(f, DLA_ERR_IO, "cannot write %s, which needs a file in TMPDIR: %s",
                                           r->path, strerror(errno));
}

bool dlai_replacement_open(failure *f, replacement *r, const char *path, bool in_order) {
    if (!find_target(f, r, path))
        return false;
    if (!in_order || !is_stream(&r->target))
        return stage(f, r);
    r->descriptor = dlai_open_to_write(path);
    return r->descriptor >= 0 || dlai_fail_to_write(f, path);
}

bool dlai_replacement_try(failure *f, const char *path) {
    replacement r;
    bool possible = find_target(f, &r, path) && (is_stream(&r.target) || stage(f, &r));
    dlai_replacement_discard(&r);
    return possible;
}

/* Renaming is the one way that a crash cannot interrupt. Copying serves where it would change the owner. */
static bool deliver(replacement *r) {
    if (r->target.exists && !is_stream(&r->target))
        r->target.exists = stat(r->target.path, &r->target.status) == 0;
    if (r->staged == STAGED_BESIDE && (!r->target.exists || dlai_take_identity(r->descriptor, &r->target))) {
        if (fsync(r->descriptor) != 0)
            return false;
        if (rename(r->draft.path, r->target.path) == 0)
            return dlai_sync_folder(r->target.path);
        if (!name_is_fixed(r))
            return false;
    }
    return dlai_copy_file(r->draft.path, &r->target);
}

void dlai_replacement_close(failure *f, replacement *r) {
    if (r->descriptor >= 0 && r->staged != STAGED_NOWHERE && f->status == DLA_OK && !deliver(r))
        dlai_fail_to_write(f, r->path);
    dlai_replacement_discard(r);
}

/* A failure to close would have shown in the sync, or for a stream in closing the writer's own descriptor. */
void dlai_replacement_discard(replacement *r) {
    if (r->descriptor < 0)
        return;
    close(r->descriptor);
    r->descriptor = -1;
    dlai_draft_end(&r->draft);
}
