#include "io/delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

enum { COPY_BYTES = 1 << 16 };

/* The system sets the attributes named security.* by itself. */
static bool copy_attributes(const char *path, int descriptor) {
    fremovexattr(descriptor, ACCESS_LIST); /* that the folder handed down */
    char *names = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    if (!names)
        return false;
    char *value = names + XATTR_LIST_MAX;
    ssize_t length = listxattr(path, names, XATTR_LIST_MAX);
    bool copied = true;
    for (const char *name = names; name - names < length && copied; name += strlen(name) + 1) {
        if (strncmp(name, "security.", strlen("security.")) == 0)
            continue;
        ssize_t bytes = getxattr(path, name, value, XATTR_SIZE_MAX);
        copied = bytes >= 0 && fsetxattr(descriptor, name, value, (size_t)bytes, 0) == 0;
    }
    free(names);
    return copied;
}

/* Some file systems refuse even a change to what is already so. */
bool dlai_take_identity(int descriptor, const path_end *old) {
    const struct stat *wanted = &old->status;
    struct stat own;
    return fstat(descriptor, &own) == 0 &&
           ((own.st_uid == wanted->st_uid && own.st_gid == wanted->st_gid) ||
            fchown(descriptor, wanted->st_uid, wanted->st_gid) == 0) &&
           copy_attributes(old->path, descriptor) &&
           (own.st_mode == wanted->st_mode || fchmod(descriptor, wanted->st_mode & 07777) == 0);
}

static bool close_after(int descriptor, bool succeeded) {
    int cause = errno;
    bool closed = descriptor >= 0 && close(descriptor) == 0;
    if (!succeeded)
        errno = cause;
    return succeeded && closed;
}

/* A folder that may not be listed cannot be opened, and not every file system syncs folders. */
bool dlai_sync_folder(const char *path) {
    char folder[PATH_MAX];
    dlai_split_path(path, folder);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return descriptor < 0 ||
           close_after(descriptor, fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP);
}

bool dlai_write_all(int descriptor, const char *data, ssize_t bytes) {
    for (ssize_t done = 0; done < bytes;) {
        ssize_t written = write(descriptor, data + done, (size_t)(bytes - done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : written;
    }
    return true;
}

static bool copy_rest(int from, int to) {
    char chunk[COPY_BYTES];
    ssize_t bytes;
    while ((bytes = read(from, chunk, sizeof chunk)) > 0)
        if (!dlai_write_all(to, chunk, bytes))
            return false;
    return bytes == 0;
}

static bool make_room(int descriptor, off_t size) {
    struct stat old;
    if (fstat(descriptor, &old) != 0)
        return false;
    int cause = size > old.st_size ? posix_fallocate(descriptor, old.st_size, size - old.st_size) : 0;
    if (cause != 0 && ftruncate(descriptor, old.st_size) == 0)
        errno = cause;
    return cause == 0;
}

static bool overwrite(int from, int to) {
    struct stat new;
    char first;
    fcntl(to, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK}); /* two writers take turns */
    return fstat(from, &new) == 0 && read(from, &first, 1) == 1 && make_room(to, new.st_size) &&
           dlai_write_all(to, "", 1) && fdatasync(to) == 0 && copy_rest(from, to) &&
           ftruncate(to, new.st_size) == 0 && fdatasync(to) == 0 && pwrite(to, &first, 1, 0) == 1 &&
           fsync(to) == 0;
}

bool dlai_copy_file(const char *source, const path_end *target) {
    int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    int to = is_stream(target) ? dlai_open_to_write(target->path) : open(target->path, O_WRONLY | O_CLOEXEC);
    bool copied = to >= 0 && (is_stream(target) ? copy_rest : overwrite)(from, to);
    return close_after(from, close_after(to, copied));
}
