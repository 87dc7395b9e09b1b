#include "formats/draft.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

static DIR *open_folder_of(const char *path) {
    char copy[PATH_MAX + 64];
    snprintf(copy, sizeof copy, "%s", path);
    return opendir(dirname(copy));
}

static const char *last_part(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The names of a killed writer's files, and of libzip's own, all begin as the lock's does. */
static void sweep(const draft *d) {
    const char *lock = last_part(d->lock_path);
    DIR *folder = open_folder_of(d->lock_path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strncmp(entry->d_name, lock, strlen(lock)) == 0 && entry->d_name[strlen(lock)])
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
}

/* A writer removes the lock's file before it lets go, so the next one may have waited for one that is gone.
 */
static bool take_lock(draft *d) {
    const char *name = last_part(d->target);
    snprintf(d->lock_path, sizeof d->lock_path, "%.*s.dla-%08lx.lock", (int)(name - d->target), d->target,
             crc32_z(0, (const Bytef *)name, strlen(name)));
    for (;;) {
        int lock = open(d->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        d->lock = lock < 0 ? NULL : fdopen(lock, "r+");
        if (!d->lock)
            return false;
        bool is_locked = flock(lock, LOCK_EX) == 0;
        struct stat held, named;
        if (!is_locked)
            return true; /* on a file system without locks, the other drafts may be in use */
        if (fstat(lock, &held) == 0 && stat(d->lock_path, &named) == 0 && held.st_ino == named.st_ino) {
            sweep(d);
            return true;
        }
        fclose(d->lock);
    }
}

static bool create_beside(draft *d, mode_t mode) {
    uint64_t token = 0;
    if (getrandom(&token, sizeof token, 0) < 0)
        return false;
    snprintf(d->path, sizeof d->path, "%s-%016" PRIx64, d->lock_path, token);
    int made = open(d->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return made >= 0 && close(made) == 0;
}

/* The owner, group, access list, attributes and mode. */
static bool take_identity(const draft *d) {
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    struct stat old, own;
    if (stat(d->target, &old) != 0)
        return errno == ENOENT;
    if (stat(d->path, &own) != 0 || ((own.st_uid != old.st_uid || own.st_gid != old.st_gid) &&
                                     chown(d->path, old.st_uid, old.st_gid) != 0))
        return false;
    removexattr(d->path, "system.posix_acl_access");
    ssize_t listed = listxattr(d->target, names, sizeof names);
    for (ssize_t at = 0; at < listed; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t bytes = getxattr(d->target, names + at, value, sizeof value);
        if (strstr(names + at, "security.") != names + at &&
            (bytes < 0 || setxattr(d->path, names + at, value, (size_t)bytes, 0) != 0))
            return false;
    }
    return own.st_mode == old.st_mode || chmod(d->path, old.st_mode & 07777) == 0;
}

static bool cannot_be_renamed(void) {
    return errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY || errno == EXDEV;
}

static bool fail_for_archive(array_file *f) {
    return fail_to_write(f, cannot_be_renamed() ? "its folder or its owner does not let it be replaced, and "
                                                  "writing into it would put its other arrays at risk"
                                                : NULL);
}

bool begin_draft(array_file *f, draft *d, bool is_archive) {
    *d = (draft){.is_archive = is_archive};
    bool is_descriptor = follow_links(f->path, d->target);
    struct stat old;
    bool exists = stat(f->path, &old) == 0;
    if (exists ? faccessat(AT_FDCWD, f->path, W_OK, AT_EACCESS) != 0 : errno != ENOENT)
        return fail_to_write(f, NULL);
    if (exists && S_ISDIR(old.st_mode))
        return fail_to_write(f, strerror(EISDIR));
    d->is_stream = exists && (is_descriptor || !S_ISREG(old.st_mode));
    if (d->is_stream) {
        snprintf(d->path, sizeof d->path, "%s", f->path);
        return !is_archive || fail_to_write(f, "an archive must be a regular file");
    }
    if (take_lock(d) && create_beside(d, exists ? 0600 : 0666)) {
        f->has_contents = stat(f->path, &old) == 0 && old.st_size > 0;
        return !is_archive || take_identity(d) || fail_for_archive(f);
    }
    if (exists && is_archive)
        return fail_for_archive(f);
    if (!exists || !cannot_be_renamed() || !open_scratch(&d->apart, NULL))
        return fail_to_write(f, NULL);
    snprintf(d->path, sizeof d->path, "%s", d->apart.path);
    return true;
}

static bool force_to_disk(FILE *stream) {
    return fflush(stream) == 0 && fsync(fileno(stream)) == 0;
}

static bool rename_over(const draft *d) {
    FILE *finished = fopen(d->path, "rbe");
    if (!close_after(finished, finished && take_identity(d) && fsync(fileno(finished)) == 0) ||
        rename(d->path, d->target) != 0)
        return false;
    DIR *folder = open_folder_of(d->target);
    if (folder) {
        fsync(dirfd(folder));
        closedir(folder);
    }
    return true;
}

/* Room is taken before anything changes, and the first byte comes last, so that no reader takes half a copy.
 */
static bool overwrite(FILE *from, FILE *to) {
    struct stat fresh, old;
    if (fstat(fileno(from), &fresh) != 0 || fstat(fileno(to), &old) != 0)
        return false;
    int refusal = posix_fallocate(fileno(to), 0, fresh.st_size);
    if (refusal != 0) {
        errno = ftruncate(fileno(to), old.st_size) == 0 ? refusal : errno;
        return false;
    }
    int first = fgetc(from);
    return fputc(0, to) == 0 && force_to_disk(to) && copy_bytes(from, to, INT64_MAX) &&
           ftruncate(fileno(to), fresh.st_size) == 0 && force_to_disk(to) && fseek(to, 0, SEEK_SET) == 0 &&
           fputc(first, to) == first && force_to_disk(to);
}

bool deliver_draft(array_file *f, draft *d) {
    if (d->is_stream || (!d->apart.stream && rename_over(d)))
        return true;
    if (d->is_archive)
        return fail_for_archive(f);
    FILE *from = d->apart.stream || cannot_be_renamed() ? fopen(d->path, "rbe") : NULL;
    FILE *to = from ? fopen(d->target, "r+be") : NULL;
    return close_after(from, close_after(to, to && overwrite(from, to))) || fail_to_write(f, NULL);
}

void end_draft(draft *d) {
    if (d->lock) {
        if (!d->apart.stream)
            unlink(d->path);
        unlink(d->lock_path);
        fclose(d->lock);
    }
    close_scratch(&d->apart);
}
