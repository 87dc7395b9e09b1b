#include "io/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

bool dlai_fail_to_write(failure *f, const char *path) {
    return dlai_fail(f, DLA_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

static bool still_names(const char *path, int descriptor) {
    struct stat named, opened;
    return lstat(path, &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_ino == opened.st_ino;
}

/* A writer holds a lock on its temporary file, so one without was left by a killed process. */
static void remove_if_abandoned(const char *path) {
    int descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && still_names(path, descriptor))
        unlink(path);
    close(descriptor);
}

/* Not mkstemp(), whose files ignore the umask. The name is short, so that it fits wherever the target's does,
 * and it follows from the target's, so that the next writer finds what a killed one left. */
static int create_beside_target(replacement *r) {
    const char *slash = strrchr(r->target, '/');
    const char *name = slash ? slash + 1 : r->target;
    for (int attempt = 0;; attempt++) {
        snprintf(r->temporary, sizeof r->temporary, "%.*s.dla-%08lx-%d", (int)(name - r->target), r->target,
                 crc32_z(0, (const Bytef *)name, strlen(name)), attempt);
        remove_if_abandoned(r->temporary);
        int descriptor = open(r->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != EEXIST)
            return -1;
        if (descriptor < 0)
            continue;
        flock(descriptor, LOCK_EX);
        if (still_names(r->temporary, descriptor))
            return descriptor;
        close(descriptor);
    }
}

bool dlai_replacement_open(failure *f, replacement *r, const char *path) {
    r->path = path;
    r->descriptor = -1;
    r->temporary[0] = '\0';
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return dlai_fail_to_write(f, path);
    if (exists && !S_ISREG(old.st_mode)) {
        r->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else if (!exists) {
        snprintf(r->target, sizeof r->target, "%s", path);
        r->descriptor = create_beside_target(r);
    } else if (realpath(path, r->target) && access(path, W_OK) == 0) {
        r->descriptor = create_beside_target(r);
        if (r->descriptor >= 0)
            fchmod(r->descriptor, old.st_mode & 0777);
    }
    return r->descriptor >= 0 || dlai_fail_to_write(f, path);
}

void dlai_replacement_close(failure *f, replacement *r) {
    if (r->descriptor < 0)
        return;
    bool replaces = r->temporary[0] != '\0';
    if (replaces && f->status == DLA_OK && fsync(r->descriptor) != 0)
        dlai_fail_to_write(f, r->path);
    bool ours = replaces && still_names(r->temporary, r->descriptor);
    if (replaces && !ours)
        dlai_fail(f, DLA_ERR_IO, "cannot write %s: another process removed the unfinished file", r->path);
    if (ours && f->status == DLA_OK && rename(r->temporary, r->target) != 0)
        dlai_fail_to_write(f, r->path);
    if (ours && f->status != DLA_OK)
        unlink(r->temporary);
    if (close(r->descriptor) != 0)
        dlai_fail_to_write(f, r->path);
    r->descriptor = -1;
}
