#include "formats/sniff.h"

#include "formats/system.h"
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { HEAD_BYTES = 4096 + 8, FIRST_USER_BLOCK = 512, MAT_HEADER_BYTES = 128 };

typedef struct head {
    char text[HEAD_BYTES + 1];
    ssize_t bytes;
} head;

bool is_regular_file(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode);
}

static void peek_into_file(const char *path, head *h) {
    gzFile stream = gzopen(path, "rbe");
    h->bytes = gzread(stream, h->text, HEAD_BYTES);
    gzclose(stream);
}

static void peek_into_pipe(const char *path, head *h) {
    int source = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), copy[2];
    if (source < 0)
        return;
    struct stat found;
    if (fstat(source, &found) == 0 && S_ISFIFO(found.st_mode) && pipe2(copy, O_CLOEXEC) == 0) {
        poll(&(struct pollfd){source, POLLIN, 0}, 1, -1);
        if (tee(source, copy[1], HEAD_BYTES, 0) > 0)
            h->bytes = read(copy[0], h->text, HEAD_BYTES);
        close(copy[0]);
        close(copy[1]);
    }
    close(source);
}

static bool has_at(const head *h, ssize_t offset, const char *mark) {
    return offset + (ssize_t)strlen(mark) <= h->bytes && memcmp(h->text + offset, mark, strlen(mark)) == 0;
}

/* A pipe may hold only the banner's beginning so far. */
static bool is_market(const head *h) {
    const char *text = h->text + (has_at(h, 0, "\xef\xbb\xbf") ? 3 : 0);
    text += strspn(text, " \t\r\n");
    const char *word = text + strspn(text, "% ");
    return *text == '%' && strncasecmp(word, "MatrixMarket", strnlen(word, strlen("MatrixMarket"))) == 0;
}

static bool is_hdf5(const head *h) {
    for (ssize_t offset = 0; offset < HEAD_BYTES; offset = offset ? 2 * offset : FIRST_USER_BLOCK)
        if (has_at(h, offset, "\x89HDF\r\n\x1a\n"))
            return true;
    return false;
}

static bool has_one_dimension(const head *h) {
    const char *key = memmem(h->text, (size_t)h->bytes, "shape", strlen("shape"));
    const char *comma = key ? strpbrk(key, ",)") : NULL;
    return comma && (*comma == ')' || comma[1 + strspn(comma + 1, " ")] == ')');
}

static format_kind by_contents(array_file *f, const head *h, const file_format *named) {
    bool is_binary = memchr(h->text, 0, (size_t)h->bytes);
    if (has_at(h, 0, "\x93")) {
        f->array.is_flat = has_one_dimension(h);
        return FORMAT_NPY;
    }
    if (is_market(h) || has_at(h, 0, "\x1f\x8b"))
        return FORMAT_MARKET;
    if (has_at(h, 0, "PK\3\4") || has_at(h, 0, "PK\5\6"))
        return FORMAT_NPZ;
    if (is_binary && (has_at(h, MAT_HEADER_BYTES - 2, "IM") || has_at(h, MAT_HEADER_BYTES - 2, "MI")) &&
        !has_at(h, 0, "\x89"))
        return FORMAT_MAT;
    if (is_hdf5(h))
        return FORMAT_HDF5;
    if (has_at(h, 0,
               "\x89"
               "DLAF"))
        fail(f, "the file holds factors, which are for dla solve --factors");
    if (has_at(h, 0, "# Created by Octave"))
        fail(f, "Octave's own text is no table; save with -v7 or -ascii");
    /* MATLAB's save -ascii writes text under .mat too. */
    if (named && named != &formats[FORMAT_CSV] && (is_binary || named != &formats[FORMAT_MAT]))
        return (format_kind)(named - formats);
    if (has_at(h, 0, "\xff\xfe") || has_at(h, 0, "\xfe\xff") ||
        (h->bytes > 3 && !h->text[1] && !h->text[3] && h->text[0] && h->text[2]))
        fail(f, "the text is in UTF-16 or UTF-32; save it as UTF-8");
    else if (is_binary)
        fail(f, "its format is unknown; the formats are %s", known_formats());
    return FORMAT_CSV;
}

format_kind sniff(array_file *f) {
    head h = {0};
    char end[PATH_MAX];
    if (is_regular_file(f->source))
        peek_into_file(f->source, &h);
    else if (follow_links(f->source, end))
        peek_into_pipe(f->source, &h);
    const file_format *named = format_by_name(f->path);
    if (h.bytes > 0)
        return by_contents(f, &h, named);
    return named ? (format_kind)(named - formats) : FORMAT_MARKET;
}
