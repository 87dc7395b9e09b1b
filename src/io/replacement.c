#include "io/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool dlai_fail_to_write(failure *f, const char *path) {
    return dlai_fail(f, DLA_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

/* Not mkstemp(), whose files ignore the umask. The name is short, so that it fits wherever the target's does.
 */
static int create_beside_target(replacement *r) {
    const char *slash = strrchr(r->target, '/');
    int folder_length = slash ? (int)(slash + 1 - r->target) : 0;
    for (int attempt = 0;; attempt++) {
        snprintf(r->temporary, sizeof r->temporary, "%.*s.dla-%d-%d", folder_length, r->target, getpid(),
                 attempt);
        int descriptor = open(r->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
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
    if (close(r->descriptor) != 0)
        dlai_fail_to_write(f, r->path);
    if (replaces && f->status == DLA_OK && rename(r->temporary, r->target) != 0)
        dlai_fail_to_write(f, r->path);
    if (replaces && f->status != DLA_OK)
        unlink(r->temporary);
    r->descriptor = -1;
}
