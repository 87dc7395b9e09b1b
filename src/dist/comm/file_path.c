#include "dist/comm/file_path.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static bool fail_with(int cause) {
    errno = cause;
    return false;
}

const char *dlai_split_path(const char *path, char folder[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    snprintf(folder, PATH_MAX, "%.*s", slash ? (int)(slash + 1 - path) : 2, slash ? path : "./");
    return slash ? slash + 1 : path;
}

/* Such a link shows the name that the file had when it was opened, and is not to be followed by that. */
static bool find_descriptor(const char *folder, const char *name, path_end *end) {
    char real[PATH_MAX], own[PATH_MAX];
    end->is_descriptor = realpath(folder, real) && fnmatch("/proc/[0-9]*/fd", real, 0) == 0;
    if (end->is_descriptor && realpath("/proc/self", own) && strncmp(real, own, strlen(own)) == 0 &&
        real[strlen(own)] == '/')
        end->own_descriptor = (int)strtol(name, NULL, 10);
    return end->is_descriptor;
}

bool dlai_follow_path(const char *path, path_end *end) {
    *end = (path_end){.own_descriptor = -1};
    end->exists = stat(path, &end->status) == 0;
    if (!end->exists && (errno != ENOENT || !*path))
        return false;
    snprintf(end->path, sizeof end->path, "%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char folder[PATH_MAX], text[PATH_MAX] = "";
        const char *name = dlai_split_path(end->path, folder);
        if (readlink(end->path, text, sizeof text - 1) < 0 || find_descriptor(folder, name, end))
            return true;
        if (snprintf(end->path, sizeof end->path, "%s%s", *text == '/' ? "" : folder, text) >= PATH_MAX)
            return fail_with(ENAMETOOLONG);
    }
    return fail_with(ELOOP);
}

bool dlai_is_writable(const path_end *end) {
    if (S_ISDIR(end->status.st_mode))
        return fail_with(EISDIR);
    if (end->own_descriptor >= 0)
        return (fcntl(end->own_descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY || fail_with(EBADF);
    if (S_ISSOCK(end->status.st_mode))
        return fail_with(ENXIO);
    return !end->exists || faccessat(AT_FDCWD, end->path, W_OK, AT_EACCESS) == 0;
}

/* Opening a descriptor's path anew fails for a socket, and for a pipe that another user has made. */
int dlai_open_to_read(const char *path) {
    path_end end;
    if (dlai_follow_path(path, &end) && end.own_descriptor >= 0 && !S_ISREG(end.status.st_mode))
        return fcntl(end.own_descriptor, F_DUPFD_CLOEXEC, 0);
    return open(path, O_RDONLY | O_CLOEXEC);
}

int dlai_open_to_write(const char *path) {
    path_end end;
    if (!dlai_follow_path(path, &end) || !dlai_is_writable(&end))
        return -1;
    if (end.own_descriptor == STDOUT_FILENO || end.own_descriptor == STDERR_FILENO)
        fflush(end.own_descriptor == STDOUT_FILENO ? stdout : stderr); /* what was printed comes first */
    if (end.own_descriptor >= 0)
        return fcntl(end.own_descriptor, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CLOEXEC | (is_stream(&end) ? O_APPEND : O_CREAT | O_TRUNC), 0666);
}

int dlai_open_scratch(void) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/dla-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

void dlai_alias_of(int descriptor, char alias[ALIAS_BYTES]) {
    snprintf(alias, ALIAS_BYTES, "/dev/fd/%d", descriptor);
}
