/* A writer locks an empty file whose name follows from the target's, and the draft's name adds a random part
 * to that. So the next writer finds what a killed one left without listing the folder. The draft itself
 * cannot bear the lock: on NFS, flock() would block the locks that MPI-IO takes on it. */
#include "io/draft.h"

#include "dist/comm/file_path.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum { SLOTS_SWEPT = 8, LONGEST_WRITE_SECONDS = 24 * 3600 };

static bool still_names(const char *path, int descriptor) {
    struct stat named, opened;
    return lstat(path, &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_ino == opened.st_ino;
}

/* The name is short, so that it fits wherever the target's does. */
static void name_lock(draft *d, const char *target, int slot) {
    char folder[PATH_MAX];
    const char *name = dlai_split_path(target, folder);
    snprintf(d->lock_path, sizeof d->lock_path, "%s.dla-%08lx-%d", folder,
             crc32_z(0, (const Bytef *)name, strlen(name)), slot);
}

static void remove_drafts_of(const char *lock_path) {
    char folder[PATH_MAX];
    const char *name = dlai_split_path(lock_path, folder);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, name, strlen(name)) == 0 && entry->d_name[strlen(name)] == '-')
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

/* Where the lock cannot be tried, as on a file system without locks, only its age tells. */
static void remove_if_abandoned(const char *lock_path) {
    struct stat found;
    if (lstat(lock_path, &found) != 0)
        return;
    int lock = open(lock_path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool taken = lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0;
    if (taken ? still_names(lock_path, lock)
              : errno != EWOULDBLOCK && errno != ENOENT &&
                    time(NULL) - found.st_mtime > LONGEST_WRITE_SECONDS) {
        remove_drafts_of(lock_path);
        unlink(lock_path);
    }
    if (lock >= 0)
        close(lock);
}

static bool take_lock(draft *d, const char *target) {
    for (int slot = 0; slot < SLOTS_SWEPT; slot++) {
        name_lock(d, target, slot);
        remove_if_abandoned(d->lock_path);
    }
    for (int slot = 0;; slot++) {
        name_lock(d, target, slot);
        d->lock = open(d->lock_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (d->lock < 0 && errno != EEXIST)
            return false;
        if (d->lock < 0)
            continue;
        flock(d->lock, LOCK_EX);
        if (still_names(d->lock_path, d->lock))
            return true;
        close(d->lock);
    }
}

/* Not mkstemp(), whose files ignore the umask. */
int dlai_draft_create(draft *d, const char *target, mode_t mode) {
    uint64_t token;
    d->lock = -1;
    if (getrandom(&token, sizeof token, 0) != sizeof token || !take_lock(d, target))
        return -1;
    snprintf(d->path, sizeof d->path, "%s-%016" PRIx64, d->lock_path, token);
    int descriptor = open(d->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int cause = errno;
    if (descriptor < 0)
        dlai_draft_end(d);
    errno = cause;
    return descriptor;
}

void dlai_draft_end(draft *d) {
    if (d->lock < 0)
        return;
    unlink(d->path);
    if (still_names(d->lock_path, d->lock))
        unlink(d->lock_path);
    close(d->lock);
    d->lock = -1;
}
