#include "formats/system.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

bool follow_links(const char *path, char end[PATH_MAX]) {
    snprintf(end, PATH_MAX, "%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char copy[PATH_MAX], text[PATH_MAX] = "";
        const char *folder = dirname(memcpy(copy, end, sizeof copy));
        struct statfs system;
        if (statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            return true;
        if (readlink(end, text, sizeof text - 1) < 0 ||
            snprintf(end, PATH_MAX, "%s/%s", *text == '/' ? "" : folder, text) >= PATH_MAX)
            break;
    }
    return false;
}

bool open_scratch(scratch *s, const char *neighbour) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, neighbour ? "%s-XXXXXX" : "%s/dla-XXXXXX",
             neighbour           ? neighbour
             : folder && *folder ? folder
                                 : P_tmpdir);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    unlink(path);
    snprintf(s->path, sizeof s->path, "/dev/fd/%d", descriptor);
    s->stream = fdopen(descriptor, "w+b");
    if (!s->stream)
        close(descriptor);
    return s->stream;
}

void close_scratch(scratch *s) {
    close_after(s->stream, true);
    s->stream = NULL;
}

bool copy_bytes(FILE *from, FILE *to, int64_t most) {
    char chunk[1 << 16];
    for (size_t got = 1; most > 0 && got > 0; most -= (int64_t)got) {
        got = fread(chunk, 1, most < (int64_t)sizeof chunk ? (size_t)most : sizeof chunk, from);
        if (fwrite(chunk, 1, got, to) != got)
            return false;
    }
    return !ferror(from) && fflush(to) == 0;
}

bool copy_file(const char *from, const char *to) {
    FILE *source = fopen(from, "rbe");
    FILE *copy = source ? fopen(to, "wbe") : NULL;
    return close_after(source, close_after(copy, copy && copy_bytes(source, copy, INT64_MAX)));
}

bool close_after(FILE *stream, bool worked) {
    int cause = errno;
    bool closed = stream && fclose(stream) == 0;
    if (!worked)
        errno = cause;
    return worked && closed;
}
