#include "io/shared_file.h"

#include "io/lines.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

bool dlai_check_path(call *c, const char *path) {
    if (dlai_check_pointer(c, "path", path))
        dlai_call_share_digest(c, "the path", crc32_z(0, (const Bytef *)path, strlen(path)));
    return call_ok(c);
}

bool dlai_blame_file(call *c, const char *path) {
    dlai_hide_control_bytes(&c->failure);
    dlai_failure_prefix(&c->failure, "%s: ", path);
    return false;
}

static bool fail_irregular(call *c, const char *path) {
    return dlai_fail(&c->failure, DLA_ERR_IO,
                     "%s is a directory, pipe or device; this format needs a regular file", path);
}

/* Rank 0 has found the file, so another that does not lacks the file system. */
static file join(call *c, const char *path, const char *name, bool writing) {
    if (c->comm.rank > 0 && access(path, F_OK) != 0)
        dlai_fail(&c->failure, DLA_ERR_IO,
                  "rank %d cannot reach %s: %s; it must be on a file system that all ranks share",
                  c->comm.rank, name, strerror(errno));
    return call_ok(c) ? dlai_file_open(&c->failure, path, name, writing) : (file){0};
}

bool dlai_input_open(call *c, file *input, const char *path, int64_t *size, void *head, int64_t room) {
    struct stat found = {0};
    *input = (file){0};
    if (c->comm.rank == 0 && call_ok(c)) {
        if (stat(path, &found) != 0)
            dlai_fail(&c->failure, DLA_ERR_IO, "cannot open %s: %s", path, strerror(errno));
        else if (!S_ISREG(found.st_mode))
            fail_irregular(c, path);
    }
    if (!dlai_call_agree(c))
        return false;
    *size = found.st_size;
    *input = join(c, path, path, false);
    memset(head, 0, (size_t)room);
    if (c->comm.rank == 0)
        dlai_file_read(input, 0, head, min64(room, *size));
    dlai_comm_broadcast(c->comm, 0, size, sizeof *size);
    dlai_comm_broadcast(c->comm, 0, head, min64(room, *size));
    return dlai_call_agree(c);
}

bool dlai_check_file_size(call *c, const char *path, int64_t size, int64_t bytes) {
    if (size != bytes)
        return BAD_FILE(
            c, path, "the file is %s: it has %" PRId64 " bytes, and its header promises %s%" PRId64,
            size < bytes ? "cut short" : "too long", size, bytes == INT64_MAX ? "over " : "", bytes);
    return call_ok(c);
}

bool dlai_output_open(call *c, shared_output *output, const char *path) {
    replacement *r = &output->replacement;
    *output = (shared_output){.replacement.descriptor = -1};
    struct stat old;
    if (c->comm.rank == 0 && call_ok(c)) {
        if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
            fail_irregular(c, path);
        else
            dlai_replacement_open(&c->failure, r, path);
    }
    if (!dlai_call_agree(c))
        return false;
    dlai_comm_broadcast(c->comm, 0, r->temporary, sizeof r->temporary);
    output->file = join(c, r->temporary, path, true);
    return dlai_call_agree(c);
}

bool dlai_output_close(call *c, shared_output *output) {
    dlai_file_close(&output->file);
    dlai_call_agree(c);
    dlai_replacement_close(&c->failure, &output->replacement);
    return dlai_call_agree(c);
}
