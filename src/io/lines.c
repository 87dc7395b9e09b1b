#include "io/lines.h"

#include "dist/handles/passes.h"
#include "io/delivery.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static bool fail_to(const line_reader *r, const char *action) {
    return dlai_fail(r->failure, DLA_ERR_IO, "cannot %s %s: %s", action, r->path, strerror(errno));
}

/* Takes over the descriptor, which may be -1, in place of any earlier one. */
static bool adopt(line_reader *r, int descriptor) {
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        fail_to(r, "open");
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    gzclose(r->file);
    r->file = file;
    r->descriptor = descriptor;
    r->next = r->end = r->chunk;
    return true;
}

line_reader *dlai_lines_open(call *c, const char *path) {
    line_reader *r = dlai_call_zeros(c, 1, sizeof *r);
    if (!r)
        return NULL;
    r->failure = &c->failure;
    r->path = path;
    return adopt(r, dlai_open_to_read(path)) ? r : NULL;
}

void dlai_lines_close(line_reader *r) {
    if (r)
        gzclose(r->file);
}

void dlai_hide_control_bytes(failure *f) {
    for (char *letter = f->message; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            *letter = '?';
}

bool dlai_blame_line(failure *f, const char *path, int64_t line) {
    dlai_hide_control_bytes(f);
    dlai_failure_prefix(f, "%s:%" PRId64 ": ", path, max64(1, line));
    return false;
}

static bool refill(line_reader *r) {
    int bytes = gzread(r->file, r->chunk, sizeof r->chunk);
    r->next = r->chunk;
    r->end = r->chunk + max64(0, bytes);
    if (bytes > 0)
        return true;
    int code;
    gzerror(r->file, &code);
    if (code == Z_ERRNO)
        return fail_to(r, "read");
    return code != Z_OK && MALFORMED(r, "the gzip data is %s", code == Z_BUF_ERROR ? "cut short" : "damaged");
}

static void drop_byte_order_mark(line_reader *r) {
    static const char mark[] = "\xef\xbb\xbf";
    if (strncmp(r->text, mark, strlen(mark)) == 0)
        memmove(r->text, r->text + strlen(mark), strlen(r->text) + 1 - strlen(mark));
}

bool dlai_lines_next(line_reader *r) {
    size_t length = 0;
    r->number++;
    r->too_long = false;
    r->unfinished = true;
    while (r->unfinished && (r->next < r->end || refill(r))) {
        char letter = *r->next++;
        bool completes_crlf = r->after_cr && letter == '\n';
        r->after_cr = letter == '\r';
        if (letter == '\n' || letter == '\r')
            r->unfinished = completes_crlf;
        else if (letter == '\0')
            return MALFORMED(r, "a zero byte: the file is binary or UTF-16, and must be ASCII or UTF-8 text");
        else if (length < MAX_LINE)
            r->text[length++] = letter;
        else
            r->too_long = true;
    }
    r->text[length] = '\0';
    if (r->number == 1)
        drop_byte_order_mark(r);
    bool found = length > 0 || !r->unfinished;
    r->number -= !found;
    return found && r->failure->status == DLA_OK;
}

bool dlai_lines_begin_with(line_reader *r, const char *bytes) {
    return (r->next < r->end || refill(r)) && (size_t)(r->end - r->next) >= strlen(bytes) &&
           memcmp(r->next, bytes, strlen(bytes)) == 0;
}

static bool is_regular(const line_reader *r) {
    struct stat found;
    return fstat(r->descriptor, &found) == 0 && S_ISREG(found.st_mode);
}

bool dlai_lines_are_plain(line_reader *r) {
    return is_regular(r) && gzdirect(r->file);
}

bool dlai_lines_spool(line_reader *r) {
    int scratch = dlai_open_scratch();
    bool stored = scratch >= 0;
    for (; stored && (r->next < r->end || refill(r)); r->next = r->end)
        stored = dlai_write_all(scratch, r->next, r->end - r->next);
    if (!stored || lseek(scratch, 0, SEEK_SET) != 0)
        fail_to(r, "keep in TMPDIR a copy of");
    return adopt(r, scratch) && r->failure->status == DLA_OK;
}

int64_t dlai_lines_count_ahead(line_reader *r, bool (*counts)(char *text)) {
    if (!is_regular(r) && !dlai_lines_spool(r))
        return 0;
    z_off_t offset = gztell(r->file) - (r->end - r->next);
    int64_t number = r->number;
    bool after_cr = r->after_cr;
    int64_t count = 0;
    while (dlai_lines_next(r))
        count += counts(r->text);
    if (gzrewind(r->file) != 0 || gzseek(r->file, offset, SEEK_SET) != offset)
        fail_to(r, "read");
    r->next = r->end;
    r->number = number;
    r->after_cr = after_cr;
    return count;
}
