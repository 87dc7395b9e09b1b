#include "io/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

line_reader *dlai_lines_open(call *c, const char *path) {
    line_reader *r = dlai_call_zeros(c, 1, sizeof *r);
    if (!r)
        return NULL;
    r->failure = &c->failure;
    r->path = path;
    r->file = gzopen(path, "rbe");
    if (r->file)
        return r;
    dlai_fail(&c->failure, DLA_ERR_IO, "cannot open %s: %s", path, strerror(errno));
    return NULL;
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
        return dlai_fail(r->failure, DLA_ERR_IO, "cannot read %s: %s", r->path, strerror(errno));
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
