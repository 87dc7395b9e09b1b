#include "io/shared_file.h"

#include "io/lines.h"
#include "io/same_file.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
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

/* If rank 0 has found the file, another that does not lacks the file system. Opening a pipe would wait. */
static file join(call *c, const char *path, const char *name, bool writing, struct stat *found) {
    bool exists = stat(path, found) == 0;
    if (!exists && c->comm.rank == 0)
        dlai_fail(&c->failure, DLA_ERR_IO, "cannot open %s: %s", name, strerror(errno));
    else if (!exists)
        dlai_fail(&c->failure, DLA_ERR_IO,
                  "rank %d cannot reach %s: %s; it must be on a file system that all ranks share",
                  c->comm.rank, name, strerror(errno));
    else if (!S_ISREG(found->st_mode))
        dlai_fail(&c->failure, DLA_ERR_IO,
                  "%s is a directory, pipe or device; this format needs a regular file", name);
    return call_ok(c) ? dlai_file_open(&c->failure, path, name, writing) : (file){0};
}

bool dlai_input_open(call *c, file *input, const char *path, int spooled, int64_t *size, void *head,
                     int64_t room) {
    *input = (file){0};
    if (!dlai_call_agree(c))
        return false;
    char alias[ALIAS_BYTES];
    dlai_alias_of(spooled, alias);
    const char *source = spooled >= 0 ? alias : path;
    path_end end;
    bool alone = c->comm.rank == 0 && dlai_follow_path(source, &end) && end.is_descriptor;
    dlai_comm_broadcast(c->comm, 0, &alone, sizeof alone);
    struct stat found = {0};
    if (c->comm.rank == 0 || !alone)
        *input = join(c, source, path, false, &found);
    input->name = path;
    input->alone = alone;
    if (!(alone ? dlai_call_agree(c) : dlai_check_same_file(c, input, &found)))
        return false;
    *size = found.st_size;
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
    if (!dlai_call_agree(c))
        return false;
    if (c->comm.rank == 0)
        dlai_replacement_open(&c->failure, r, path, false);
    if (!dlai_call_agree(c))
        return false;
    dlai_comm_broadcast(c->comm, 0, &r->staged, sizeof r->staged);
    dlai_comm_broadcast(c->comm, 0, r->draft.path, sizeof r->draft.path);
    if (c->comm.rank == 0 || r->staged == STAGED_BESIDE)
        output->file = join(c, r->draft.path, path, true, &(struct stat){0});
    output->file.alone = r->staged == STAGED_APART;
    return dlai_call_agree(c);
}

bool dlai_output_close(call *c, shared_output *output) {
    dlai_file_close(&output->file);
    dlai_call_agree(c);
    dlai_replacement_close(&c->failure, &output->replacement);
    return dlai_call_agree(c);
}

bool dlai_output_try(call *c, const char *path) {
    shared_output output;
    dlai_output_open(c, &output, path);
    dlai_file_close(&output.file);
    dlai_call_agree(c);
    dlai_replacement_discard(&output.replacement);
    return call_ok(c);
}
