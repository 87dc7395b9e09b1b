#include "dist/comm/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

file dlai_file_open(failure *f, const char *path, const char *name, bool writing) {
    file opened = {f, name, writing, .handle.pointer = fopen(path, writing ? "r+be" : "rbe")};
    opened.open = opened.handle.pointer || file_fail(&opened, strerror(errno));
    return opened;
}

static bool seek(file *f, int64_t offset) {
    return file_is_usable(f) &&
           (fseeko(f->handle.pointer, offset, SEEK_SET) == 0 || file_fail(f, strerror(errno)));
}

bool dlai_file_read(file *f, int64_t offset, void *data, int64_t bytes) {
    FILE *stream = f->handle.pointer;
    return seek(f, offset) && (fread(data, 1, (size_t)bytes, stream) == (size_t)bytes ||
                               file_fail(f, ferror(stream) ? strerror(errno) : "it ends early"));
}

bool dlai_file_write(file *f, int64_t offset, const void *data, int64_t bytes) {
    return seek(f, offset) && (fwrite(data, 1, (size_t)bytes, f->handle.pointer) == (size_t)bytes ||
                               file_fail(f, strerror(errno)));
}

void dlai_file_close(file *f) {
    FILE *stream = f->handle.pointer;
    if (file_is_usable(f) && f->writing && (fflush(stream) != 0 || fsync(fileno(stream)) != 0))
        file_fail(f, strerror(errno));
    if (f->open && fclose(stream) != 0)
        file_fail(f, strerror(errno));
    f->open = false;
}
